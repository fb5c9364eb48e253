"""Running an SQL expression on a table in real SQLite, DuckDB, PostgreSQL and MariaDB."""

import os
import pwd
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import time
from pathlib import Path
from time import sleep

import duckdb
import numpy as np
import psycopg
import pymysql
import pytest
from generated import to_rows
from hypothesis import assume

from symrules import Model
from symrules.data.table import Table
from symrules.export.sql.dialects import dialect_named
from symrules.export.sql.expression import case_expression
from symrules.rules import Direction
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
    return select_from(connection, expression, typed_columns(table))


def typed_columns(table):
    rows = to_rows(table)
    return {c.name: _stored(c.kind, [row[c.name] for row in rows]) for c in table.columns}


def select_from(connection, expression, columns):
    """The expression's value on each row of `columns`, which have an SQL type and cells each."""
    fill(connection, columns)
    found = connection.execute(f"SELECT {expression} FROM cases ORDER BY place").fetchall()
    return [value for (value,) in found]


def fill(connection, columns, table="cases"):
    """Make a table, in which `place` numbers the rows."""
    is_mysql = isinstance(connection, MariaDB)
    quote, renamed = ("`", _MYSQL_TYPES) if is_mysql else ('"', {})

    def named(name):
        return quote + name.replace(quote, quote * 2) + quote

    types = [f"{named(name)} {renamed.get(t, t)}" for name, (t, _) in columns.items()]
    rows = list(zip(*(cells for _, cells in columns.values()), strict=True))
    mark = "%s" if is_mysql or isinstance(connection, psycopg.Connection) else "?"
    marks = f"({', '.join([mark] * (len(columns) + 1))})"
    connection.execute(f"DROP TABLE IF EXISTS {named(table)}")
    connection.execute(f"CREATE TABLE {named(table)} (place INTEGER, {', '.join(types)})")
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


CONNECT = {
    "sqlite": lambda: closing(sqlite3.connect(":memory:")),
    "duckdb": lambda: duckdb.connect(config={"threads": 1}),
    "postgresql": postgresql,
    "mysql": mariadb,
}
SERVERS = ("postgresql", "mysql")
FAILURES = (sqlite3.Error, duckdb.Error, psycopg.Error, pymysql.Error)


@dataclass
class Target:
    """A database, and the dialect in which it is given the rules."""

    connection: object
    name: str
    dialect: str | None

    def execute(self, query):
        return self.connection.execute(query)

    def sql(self, model, column="prediction", **options):
        return model.to_sql(column, self.dialect, **options)

    def by_rule(self, program):
        return case_expression(program, range(len(program.rules)), dialect_named(self.dialect))

    def select(self, expression, table):
        return select(self.connection, expression, table)

    def select_from(self, expression, columns):
        return select_from(self.connection, expression, columns)

    def skip_if_mysql(self, lack):
        if self.name == "mysql":
            pytest.skip(f"MySQL has no {lack}")


def storable(database, case):
    """The case, if the database can name its columns; MySQL gets gaps in place of infinities."""
    program, table = case
    assume(not {"age", "Age"} <= table.cells.keys())
    if database.name != "mysql":
        return case
    assume("🙂" not in {*table.cells, *program.file.scores})
    finite = (
        replace(c, array=np.where(np.isinf(c.array), np.nan, c.array))
        if c.column.kind.is_ordered
        else c
        for c in table.cells.values()
    )
    return program, Table.of(finite, table.n_rows)


def assert_agreement(case, values_of):
    """`values_of` gives a column on each row of the table, as a database works it out."""
    program, table = case
    # Generated directions need not hold, and a model that breaks one does not run.
    kept = tuple(each for each in program.file.statements if not isinstance(each, Direction))
    model = Model(replace(program, file=replace(program.file, statements=kept)))
    assert values_of("rule") == [program.file.rule_names[index] for index in model.decide(table)]
    outcomes = model.predict(table).tolist()
    predictions = values_of("prediction")
    assert [type(o)(p) for o, p in zip(outcomes, predictions, strict=True)] == outcomes
    if program.file.scores:
        assert values_of("points") == model.points(table).tolist()
    if program.file.odds_score:
        expected = model.predict_proba(table)[:, program.odds_classes[0]]
        assert values_of("probability") == pytest.approx(expected.tolist())
