"""Running the exported SQL in SQLite, to confirm that it decides as Prolog does."""

import sqlite3
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.errors import RuleError
from symrules.export.sql import case_expression
from symrules.program import Program
from symrules.schema import MILLISECONDS_PER_DAY, Kind

_CHUNK_ROWS = 20_000


def disagreements(
    program: Program, table: Table, decided: NDArray[np.integer[Any]]
) -> NDArray[np.intp]:
    """The indices of the rows that SQL gives to another rule than `decided` does."""
    used = [name for name in program.names_under(program.bodies) if name in table.cells]
    # SQLite cannot hold two columns whose names differ only in case.
    aliases = {name: f"c{position}" for position, name in enumerate(used)}
    expression = case_expression(program, range(len(program.rules)), aliases.__getitem__)
    by_sql = np.empty(table.n_rows, np.intp)
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE cases ({', '.join(['n', *aliases.values()])})")
            for start in range(0, table.n_rows, _CHUNK_ROWS):
                rows = slice(start, start + _CHUNK_ROWS)
                by_sql[rows] = _run(database, expression, table.select(used).take(rows))
    except sqlite3.Error as error:
        raise RuleError(f"SQLite cannot run the SQL of these rules: {error}") from None
    return np.flatnonzero(by_sql != decided)


def _run(database: sqlite3.Connection, expression: str, table: Table) -> list[int]:
    rows = zip(range(table.n_rows), *map(_stored, table.cells.values()), strict=True)
    database.execute("DELETE FROM cases")
    database.executemany(f"INSERT INTO cases VALUES (?{', ?' * len(table.cells)})", rows)
    return [rule for (rule,) in database.execute(f"SELECT {expression} FROM cases ORDER BY n")]


def _stored(cells: Cells) -> list[Any]:
    """A column as SQLite holds it: Booleans as 0 and 1, dates as text, and gaps as NULL."""
    values = cells.array[cells.known]
    if cells.column.kind is Kind.TEXT:
        values = np.array(cells.column.categories, object)[values]
    elif cells.column.kind is Kind.DATE:
        moments = np.rint(values * MILLISECONDS_PER_DAY).astype("datetime64[ms]").tolist()
        values = np.array([str(moment) for moment in moments], object)
    stored = np.full(len(cells.array), None, object)
    stored[cells.known] = values
    return stored.tolist()
