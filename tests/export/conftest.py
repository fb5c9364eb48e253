import pytest
from databases import CONNECT, SERVERS, Target


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(name, marks=[pytest.mark.services] * (name in SERVERS)) for name in CONNECT
    ],
)
def server(request):
    with CONNECT[request.param]() as connection:
        yield connection, request.param


@pytest.fixture(scope="module", params=["portable", "named"])
def database(server, request):
    connection, name = server
    target = Target(connection, name, name if request.param == "named" else None)
    if target.dialect is None:
        target.skip_if_mysql("portable text")
    return target
