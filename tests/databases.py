"""Running an SQL expression on a table in real SQLite, DuckDB and PostgreSQL."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import time
from pathlib import Path

import psycopg
from generated import to_rows

from symrules.schema import Kind

TYPES = {
    Kind.NUMBER: "DOUBLE PRECISION",
    Kind.INTEGER: "BIGINT",
    Kind.DATE: "TIMESTAMP",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.TEXT: "TEXT",
}


def select(connection, expression, table):
    """The expression's value on each row, with the columns typed as a warehouse would have them."""
    rows = to_rows(table)
    columns = {c.name: _stored(c.kind, [row[c.name] for row in rows]) for c in table.columns}
    return select_from(connection, expression, columns)


def select_from(connection, expression, columns):
    """The expression's value on each row of `columns`, which have an SQL type and cells each."""
    fill(connection, columns)
    found = connection.execute(f"SELECT {expression} FROM cases ORDER BY n").fetchall()
    return [value for (value,) in found]


def fill(connection, columns):
    """Make the table `cases`, in which `n` numbers the rows."""
    types = ['"{}" {}'.format(name.replace('"', '""'), t) for name, (t, _) in columns.items()]
    rows = list(zip(*(cells for _, cells in columns.values()), strict=True))
    mark = "%s" if isinstance(connection, psycopg.Connection) else "?"
    marks = f"({', '.join([mark] * (len(columns) + 1))})"
    connection.execute("DROP TABLE IF EXISTS cases")
    connection.execute(f"CREATE TEMPORARY TABLE cases (n INTEGER, {', '.join(types)})")
    connection.execute(
        f"INSERT INTO cases VALUES {', '.join([marks] * len(rows))}",
        [value for n, row in enumerate(rows) for value in (n, *row)],
    )


def _stored(kind, values):
    if kind is Kind.DATE and all(value is None or value.time() == time.min for value in values):
        return "DATE", [value and str(value.date()) for value in values]
    convert = {Kind.DATE: str, Kind.INTEGER: int}.get(kind, lambda value: value)
    return TYPES[kind], [None if value is None else convert(value) for value in values]


@contextmanager
def postgresql():
    """A connection to a new server on loopback, which is then stopped and removed."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *debian]))
    assert initdb, "PostgreSQL is not installed"
    # The server refuses to run as root.
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    user = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}
    with tempfile.TemporaryDirectory() as folder:
        if account:
            os.chown(folder, account.pw_uid, account.pw_gid)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        password, port = secrets.token_hex(), _free_port()
        Path(folder, "password").write_text(password)
        Path(folder, "password").chmod(0o644)
        access = "--username=tests", "--auth=scram-sha-256", "--pwfile=password"
        run("initdb", *access, "--encoding=UTF8", "--no-locale", "--no-sync")
        settings = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off -c jit=off"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", settings)
        try:
            address = f"postgresql://tests:{password}@127.0.0.1:{port}/postgres"
            with psycopg.connect(address, autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
