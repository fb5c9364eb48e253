from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from symrules.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder; the result writes a file there."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def run():
    """Run a command in this process, and check its exit status."""

    def run_command(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, [*map(str, arguments)], stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run_command
