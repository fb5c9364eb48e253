"""A user's Prolog goal, put to a program and its data."""

from fractions import Fraction
from typing import Any

from symrules.data.table import Table
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import QUERY_LIBRARY, query_clauses
from symrules.engines.prolog.engine import Compound, Engine, interruptibly, own_engine
from symrules.engines.prolog.jobs import CHUNK_ROWS
from symrules.engines.prolog.knowledge import MAX_BRACKETS, is_too_deep
from symrules.engines.prolog.runner import runner_for
from symrules.errors import PrologError, quoted
from symrules.program import Program
from symrules.schema import Kind, from_days

MAX_INFERENCES = 50_000_000
MAX_INFERENCES_PER_ROW = 20_000
MAX_INFERENCES_PER_CELL = 500  # a row that is read as a list is checked cell by cell
MAX_GOAL_LENGTH = 100_000
_DATA_CLAUSES = """\
case(N, Case) :- symrules_data:case(N, Case).
symrules_column(Column, unread, []) :- symrules_data:data_column(Column).
"""


def solutions(
    program: Program,
    goal: str,
    table: Table | None = None,
    *,
    limit: int | None = None,
    trust: bool = False,
) -> list[dict[str, Any]]:
    """The goal's variables in each solution, as Python values."""
    found = _answers(program, goal, table, limit, trust, as_text=False)
    dates = {name for name, column in program.columns.items() if column.kind is Kind.DATE}
    return [{name: _plain(value, dates) for name, value in solution} for solution in found]


def solution_lines(
    program: Program,
    goal: str,
    table: Table | None = None,
    *,
    limit: int | None = None,
    trust: bool = False,
) -> list[str]:
    """Each solution as Prolog text, such as `X = (a, Y), dif(Y, b)`."""
    return [line or "true" for line in _answers(program, goal, table, limit, trust, as_text=True)]


def _answers(
    program: Program, goal: str, table: Table | None, limit: int | None, trust: bool, as_text: bool
) -> list[Any]:
    if len(goal) > MAX_GOAL_LENGTH or is_too_deep(goal):
        raise PrologError(
            f"a goal may have {MAX_GOAL_LENGTH:,} characters, in {MAX_BRACKETS:,} brackets"
        )
    runner = runner_for(program)
    with own_engine() as engine:
        engine.load(QUERY_LIBRARY)
    runner.admit_lists()
    runner.install("queries", lambda: _DATA_CLAUSES + query_clauses(program))
    trust = trust or any(source.trusted for source in program.knowledge)
    inferences = MAX_INFERENCES
    if table is not None:
        per_row = MAX_INFERENCES_PER_ROW + MAX_INFERENCES_PER_CELL * len(table.cells)
        inferences += per_row * table.n_rows
    most = "infinite" if limit is None else int(limit)
    options = f"options({terms.label(trust)},{most},{inferences},{terms.label(as_text)})"
    rows = None if table is None else runner.rows(table)

    def solve(engine: Engine) -> list[Any]:
        if rows is not None:
            columns = terms.listing(map(terms.atom, rows.table.cells))
            numbers = rows.table.row_numbers
            for start in range(0, max(rows.table.n_rows, 1), CHUNK_ROWS):
                chunk = terms.listing(rows.texts(start, start + CHUNK_ROWS))
                labels = str(numbers[start : start + CHUNK_ROWS].tolist())
                engine.ask("data", "add_cases", columns, labels, chunk)
        text = terms.string(goal.encode(errors="replace").decode())
        return engine.ask("query", "solutions", runner.module, text, options)

    try:
        return interruptibly(solve)
    except PrologError as error:
        raise PrologError(f"cannot answer {quoted(goal.strip()[:200])}: {error}") from None


def _plain(value: Any, dates: set[str]) -> Any:
    """Cases become dicts, and pairs become tuples."""
    if isinstance(value, Compound):
        arguments = tuple(_plain(argument, dates) for argument in value.arguments)
        is_pair = value.name == "-" and len(arguments) == 2
        return arguments if is_pair else Compound(value.name, arguments)
    if not isinstance(value, list):
        return float(value) if isinstance(value, Fraction) and value == float(value) else value
    if value and all(map(_is_binding, value)):
        case = {name: _plain(cell, dates) for name, cell in (item.arguments for item in value)}
        for name in dates & case.keys():
            if isinstance(case[name], int | float) and abs(case[name]) < 700_000:
                case[name] = from_days(case[name])
        if len(case) == len(value):
            return case
    return [_plain(item, dates) for item in value]


def _is_binding(item: Any) -> bool:
    is_equation = isinstance(item, Compound) and item.name == "=" and len(item.arguments) == 2
    return is_equation and isinstance(item.arguments[0], str)
