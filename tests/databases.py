"""Running an SQL expression on a table in real SQLite, DuckDB, PostgreSQL and MariaDB."""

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
from time import sleep

import psycopg
import pymysql
from generated import to_rows

from symrules.schema import Kind

TYPES = {
    Kind.NUMBER: "DOUBLE PRECISION",
    Kind.INTEGER: "BIGINT",
    Kind.DATE: "TIMESTAMP",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.TEXT: "TEXT",
}
_MYSQL_TYPES = {"TIMESTAMP": "DATETIME(6)", "REAL": "FLOAT"}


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


def fill(connection, columns, table="cases"):
    """Make a table, in which `n` numbers the rows."""
    is_mysql = isinstance(connection, MariaDB)
    quote, renamed = ("`", _MYSQL_TYPES) if is_mysql else ('"', {})

    def named(name):
        return quote + name.replace(quote, quote * 2) + quote

    types = [f"{named(name)} {renamed.get(t, t)}" for name, (t, _) in columns.items()]
    rows = list(zip(*(cells for _, cells in columns.values()), strict=True))
    mark = "%s" if is_mysql or isinstance(connection, psycopg.Connection) else "?"
    marks = f"({', '.join([mark] * (len(columns) + 1))})"
    connection.execute(f"DROP TABLE IF EXISTS {named(table)}")
    connection.execute(f"CREATE TEMPORARY TABLE {named(table)} (n INTEGER, {', '.join(types)})")
    if rows:
        connection.execute(
            f"INSERT INTO {named(table)} VALUES {', '.join([marks] * len(rows))}",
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
    with _server_folder() as (folder, user):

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


class MariaDB(pymysql.Connection):
    def execute(self, query, values=None):
        cursor = self.cursor()
        cursor.execute(query, values)
        return cursor


@contextmanager
def mariadb():
    """As `postgresql`. Text has the default collation, which is blind to case and accents."""
    server = shutil.which("mariadbd", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    assert server, "MariaDB is not installed"
    with _server_folder() as (folder, user):
        password, port = secrets.token_hex(), _free_port()
        Path(folder, "start.sql").write_text(
            "FLUSH PRIVILEGES;\nCREATE DATABASE tests CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON tests.* TO tests@'127.0.0.1' IDENTIFIED BY '{password}';\n"
        )
        Path(folder, "start.sql").chmod(0o644)
        common = "--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"
        quietly = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        install = ["mariadb-install-db", *common, "--skip-test-db"]
        subprocess.run(install, check=True, **quietly, **user)
        settings = ["--bind-address=127.0.0.1", f"--port={port}", "--skip-name-resolve"]
        settings += [f"--socket={folder}/socket", f"--init-file={folder}/start.sql"]
        with subprocess.Popen([server, *common, *settings], **quietly, **user) as process:
            try:
                while not Path(folder, "socket").exists():
                    assert process.poll() is None, "MariaDB did not start"
                    sleep(0.05)
                account = {"user": "tests", "password": password, "database": "tests"}
                with MariaDB(host="127.0.0.1", port=port, autocommit=True, **account) as connection:
                    yield connection
            finally:
                process.kill()


@contextmanager
def _server_folder():
    """A new folder, and the arguments that run a program as its owner. Servers refuse root."""
    with tempfile.TemporaryDirectory() as folder:
        user = {}
        if os.geteuid() == 0:
            account = pwd.getpwnam("nobody")
            os.chown(folder, account.pw_uid, account.pw_gid)
            user = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        yield folder, user


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
