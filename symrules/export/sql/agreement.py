"""Running the exported SQL in SQLite on cells as a user has them, to compare it with Prolog."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.check import Finding, check, faults_first
from symrules.data.cells.origin import shown
from symrules.data.cells.raw import Raw, Scalar, as_coded
from symrules.data.conform import raw_columns
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions
from symrules.engines.inputs import declared_names, input_table
from symrules.engines.related import ready
from symrules.errors import RuleError, quoted
from symrules.export.sql.dialects import PORTABLE
from symrules.export.sql.expression import case_expression, points_expression
from symrules.export.sql.relations import table_name
from symrules.program import Program
from symrules.relations.keys import GAP, Keys, Texts
from symrules.schema import Kind, from_days, plain_text
from symrules.support.wording import counted

_Answer = tuple[int, float]  # a rule's index, and the points
_Rows = Iterable[Sequence[Scalar]]
_REFUSED = (-1, 0.0)
_SQLITE_INTEGERS = range(-(2**63), 2**63)


@dataclass(frozen=True)
class Agreement:
    """The indices of the rows that SQL gives another rule or points, and of those it stops on.

    `first_refused` names the cell that stops it on the first of those.
    """

    differing: NDArray[np.intp]
    refused: NDArray[np.intp]
    first_refused: str = ""


def check_with_sql(program: Program, data: Any, run: Decisions | None = None) -> list[Finding]:
    """`check`'s findings, and the rows of `data` on which SQL disagrees with Prolog's `run`."""
    if data is None:
        return check(program)
    table = run.inputs if run else input_table(program, data)
    findings = check(program, table)
    # Knowledge has no SQL, and rules that may break a ban do not run.
    if program.knowledge or any(each.kind in ("broken_ban", "unproved_ban") for each in findings):
        skipped = "the joins were not run in SQL, as the rules use Prolog or may break a ban"
        return [*findings, Finding("open", skipped)] if program.file.relations else findings
    run = run or Decider(program).in_prolog(table)
    return faults_first([*findings, *_engine_findings(run, data)])


def _engine_findings(decisions: Decisions, data: Any) -> Iterator[Finding]:
    program, table, decided = decisions.program, decisions.inputs, decisions.rules
    program = ready(program, table)
    try:
        agreement = compare(program, data, decided, decisions.points)
    except RuleError as error:
        yield Finding("open", f"Prolog and SQL were not compared, since {error}")
        return
    for first in agreement.refused[:1]:
        message = (
            f"the exported SQL stops on {counted(len(agreement.refused), 'row')}, since it cannot "
            f"read {agreement.first_refused} (row {table.row_numbers[first]}); store the column "
            "as numbers, dates or Booleans"
        )
        yield Finding("sql_refuses", message)
    for first in agreement.differing[:1]:
        message = (
            f"Prolog and SQL disagree on {counted(len(agreement.differing), 'row')}; "
            f"the first is row {table.row_numbers[first]}, which Prolog gives to this rule"
        )
        index = decided[first]
        at, name = program.rules[index].at, program.file.rule_names[index]
        yield Finding("engines_disagree", message, at, name)


def compare(
    program: Program,
    data: Any,
    decided: NDArray[np.integer[Any]],
    points: NDArray[Any] | None = None,
) -> Agreement:
    """Compare the SQL on the raw cells of `data` with the rules `decided`, and the `points`."""
    names = [name for name in program.names_under(program.expressions) if name in program.columns]
    columns = list(map(_stored, raw_columns(data, names, declared_names(program))))
    # SQLite cannot hold two columns whose names differ only in case.
    aliases = {name: f"c{position}" for position, name in enumerate(names)}
    rule = case_expression(program, range(len(program.rules)), identifier=aliases.__getitem__)
    score = "0" if points is None else points_expression(program, identifier=aliases.__getitem__)
    expected = np.column_stack([decided, np.zeros(len(decided)) if points is None else points])
    cells = ", ".join(f"? AS {alias}" for alias in aliases.values()) or "NULL"
    query = f"SELECT {rule}, {score} FROM (SELECT {cells})"
    with closing(sqlite3.connect(":memory:")) as database:
        related = _create_related(database, program)

        def answer(row: Sequence[Scalar]) -> _Answer:
            try:
                return database.execute(query, row).fetchone()
            except (sqlite3.Error, UnicodeEncodeError) as error:
                if any(cell is not None for cell in row):
                    return _REFUSED
                raise RuleError(f"SQLite cannot run the SQL of these rules: {error}") from None

        # A row of gaps fails only if the SQL itself is at fault.
        by_sql = np.full(expected.shape, answer([None] * len(names)), np.float64)
        if columns and len(decided):
            by_sql[:] = list(map(answer, zip(*columns, strict=True)))
        is_refused = by_sql[:, 0] < 0
        refused = np.flatnonzero(is_refused)
        if related and len(kept := np.flatnonzero(~is_refused)):
            # The tables were empty so far, since each query reads the whole of them.
            rows = ([at, *(column[at] for column in columns)] for at in kept.tolist())
            by_sql[kept] = _joined(database, related, f"{rule}, {score}", [*aliases.values()], rows)
        differing = np.flatnonzero((by_sql != expected).any(axis=1) & ~is_refused)
        if not len(refused):
            return Agreement(differing, refused)
        row = [column[refused[0]] for column in columns]
        return Agreement(differing, refused, _culprit(names, row, answer))


def _joined(
    database: sqlite3.Connection,
    inserts: dict[str, _Rows],
    selected: str,
    names: list[str],
    cases: _Rows,
) -> list[_Answer]:
    """Fill the related tables, and answer in one query. Each case starts with its number."""
    table, marks = '"the cases"', ", ?" * len(names)
    try:
        database.execute(f"CREATE TABLE {table} ({', '.join(['place', *names])})")
        for insert, rows in (inserts | {f"INSERT INTO {table} VALUES (?{marks})": cases}).items():
            database.executemany(insert, rows)
        return database.execute(f"SELECT {selected} FROM {table} ORDER BY place").fetchall()
    except (sqlite3.Error, UnicodeEncodeError) as error:
        raise RuleError(f"SQLite cannot run the joins of these rules: {error}") from None


def _create_related(database: sqlite3.Connection, program: Program) -> dict[str, _Rows]:
    """Make empty tables. The result has each one's INSERT, and its rows as symrules read them."""
    inserts: dict[str, _Rows] = {}
    for declared in (each for group in program.file.relations.values() for each in group):
        names = tuple(column.name for column in declared.columns)
        loaded = program.related.relations if program.related else ()
        found = next((r for r in loaded if (r.name, r.columns) == (declared.name, names)), None)
        if found is None:
            continue
        table = table_name(program, declared)
        types = ("TEXT" if (keys > GAP).any() else "NUMERIC" for keys in found.keys)
        columns = ", ".join(map("{} {}".format, map(PORTABLE.identifier, names), types))
        cells = map(partial(_related_cells, program.related.texts), found.keys, found.kinds)
        name, marks = PORTABLE.identifier(table), ", ".join("?" * len(names))
        try:
            database.execute(f"CREATE TABLE {name} ({columns})")
        except (sqlite3.Error, UnicodeEncodeError) as error:
            raise RuleError(f"SQLite cannot hold the relation {quoted(table)}: {error}") from None
        inserts[f"INSERT INTO {name} VALUES ({marks})"] = zip(*cells, strict=True)
    return inserts


def _related_cells(texts: Texts, keys: Keys, kind: Kind) -> list[Scalar]:
    def cell(key: int) -> Scalar:
        if key == GAP:
            return None
        value = texts.value(key)
        if isinstance(value, str):
            return value
        if kind is Kind.DATE:
            return str(from_days(value))
        return value if kind.is_ordered else plain_text(value)

    return list(map(cache(cell), keys.tolist()))


def _culprit(names: list[str], row: list[Scalar], answer: Callable[[list[Scalar]], _Answer]) -> str:
    """The first cell that stops the SQL among gaps alone."""
    for position, cell in enumerate(row):
        if answer([cell if n == position else None for n in range(len(row))]) == _REFUSED:
            return f"{shown(cell)} in column {quoted(names[position])}"
    return "the row"


def _stored(raw: Raw) -> list[Scalar]:
    """A column as SQLite holds it: dates and very long integers as text, and gaps as NULL."""
    coded = as_coded(raw)
    values = [
        str(value)
        if isinstance(value, date) or (type(value) is int and value not in _SQLITE_INTEGERS)
        else value
        for value in coded.values
    ]
    return coded.mapped(values, None, np.object_).tolist()
