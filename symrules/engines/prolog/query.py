"""A user's Prolog goal, put to a program and its data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

from symrules.data.table import Table
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import QUERY_LIBRARY, query_clauses
from symrules.engines.prolog.engine import Compound, Engine, interruptibly, own_engine
from symrules.engines.prolog.jobs import CHUNK_ROWS
from symrules.engines.prolog.knowledge import MAX_BRACKETS, is_too_deep
from symrules.engines.prolog.probabilities import probability_clauses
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
_queue_numbers = count(1)


def solutions(
    program: Program,
    goal: str,
    table: Table | None = None,
    *,
    limit: int | None = None,
    trust: bool = False,
) -> list[dict[str, Any]]:
    """The goal's variables in each solution, as Python values."""
    solve = _solver(program, goal, table, limit, trust, as_text=False)
    with _naming(goal):
        found = interruptibly(lambda engine: solve(engine, "solutions"))
    return _as_dicts(program, found)


def stream_solutions(
    program: Program,
    goal: str,
    receive: Callable[[list[Any]], None],
    table: Table | None = None,
    *,
    limit: int | None = None,
    trust: bool = False,
    as_text: bool = False,
) -> None:
    """Give the solutions to `receive` as they are found, several at a time.

    They are as `solutions` gives them or, `as_text`, lines such as `X = (a, Y), dif(Y, b)`.
    """
    solve = _solver(program, goal, table, limit, trust, as_text)
    queue = f"solutions_{next(_queue_numbers)}"

    def ask(predicate: str) -> Any:
        with own_engine() as engine:
            return engine.ask("query", predicate, queue)

    def deliver() -> None:
        while found := ask("take_solutions"):
            receive([line or "true" for line in found] if as_text else _as_dicts(program, found))

    ask("open_queue")
    try:
        with _naming(goal):
            try:
                interruptibly(lambda engine: solve(engine, "send_solutions", queue), None, deliver)
            except PrologError:
                deliver()  # the solutions that came before the error
                raise
            deliver()
    finally:
        ask("close_queue")


class GoalState(NamedTuple):
    """How a text reads so far. With only comments in it, it `is_blank`."""

    has_full_stop: bool
    is_valid: bool
    is_blank: bool


def goal_state(program: Program, text: str) -> GoalState:
    if _is_too_large(text):
        return GoalState(True, False, False)
    module = runner_for(program).module
    with own_engine() as engine:
        ending, reading = engine.ask("query", "goal_state", module, _string(text))
    return GoalState(ending == "stopped", reading == "goal", reading == "blank")


def _is_too_large(goal: str) -> bool:
    return len(goal) > MAX_GOAL_LENGTH or is_too_deep(goal)


def _string(goal: str) -> str:
    return terms.string(goal.encode(errors="replace").decode())


def _solver(
    program: Program, goal: str, table: Table | None, limit: int | None, trust: bool, as_text: bool
) -> Callable[..., Any]:
    """Work for an engine: to load the data, and put the goal to a predicate of query.pl."""
    if _is_too_large(goal):
        raise PrologError(
            f"a goal may have {MAX_GOAL_LENGTH:,} characters, in {MAX_BRACKETS:,} brackets"
        )
    runner = runner_for(program)
    with own_engine() as engine:
        engine.load(QUERY_LIBRARY)
    runner.admit_lists()
    runner.install("data", lambda: _DATA_CLAUSES + probability_clauses(program))
    runner.install("queries", lambda: query_clauses(program))
    trust = trust or any(source.trusted for source in program.knowledge)
    inferences = MAX_INFERENCES
    if table is not None:
        per_row = MAX_INFERENCES_PER_ROW + MAX_INFERENCES_PER_CELL * len(table.cells)
        inferences += per_row * table.n_rows
    most = "infinite" if limit is None else int(limit)
    options = f"options({terms.label(trust)},{most},{inferences},{terms.label(as_text)})"
    rows = None if table is None else runner.rows(table)

    def solve(engine: Engine, predicate: str, *more: str) -> Any:
        if rows is not None:
            columns = terms.listing(map(terms.atom, rows.table.cells))
            numbers = rows.table.row_numbers
            for start in range(0, max(rows.table.n_rows, 1), CHUNK_ROWS):
                chunk = terms.listing(rows.texts(start, start + CHUNK_ROWS))
                labels = str(numbers[start : start + CHUNK_ROWS].tolist())
                engine.ask("data", "add_cases", columns, labels, chunk)
        return engine.ask("query", predicate, runner.module, _string(goal), options, *more)

    return solve


@contextmanager
def _naming(goal: str) -> Iterator[None]:
    try:
        yield
    except PrologError as error:
        raise PrologError(f"cannot answer {quoted(goal.strip()[:200])}: {error}") from None


def _as_dicts(program: Program, found: list[Any]) -> list[dict[str, Any]]:
    dates = {name for name, column in program.columns.items() if column.kind is Kind.DATE}
    return [{name: _plain(value, dates) for name, value in solution} for solution in found]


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
