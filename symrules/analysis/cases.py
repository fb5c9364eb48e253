"""The cases that reasoning finds: read from Prolog, classified, and put into words."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import numpy as np

from symrules.data.cells.matching import categories_of
from symrules.data.table import MISSING_CODE, Cells, Table
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import gap_codes
from symrules.engines.prolog.engine import Compound
from symrules.errors import KnowledgeError
from symrules.language.printer import print_name, print_value
from symrules.program import Program
from symrules.rules import DEFAULT_NAME, Constant, Value
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, from_days, to_days

# A value for each column, or None where it is missing.
Case = dict[str, Value | None]

# Why a question was left open, by the reasons of prolog/solver/search.pl.
DOUBTS = {
    "budget": "the search met its budget",
    "knowledge": "it rests on a Prolog predicate",
    "arithmetic": "it rests on arithmetic that is not linear, or on rounding",
    "rounding": "the proof is for exact numbers, and floats can round, overflow or be infinite",
}
EXCEPT_ROUNDING = "except for rounding at the line, overflow or an infinite value"

_MOST_NAMED_GAPS = 5
_FIRST_DAY, _LAST_DAY = to_days(datetime.min), to_days(datetime(datetime.max.year, 12, 31))


def doubt_of(answer: Any, *programs: Program) -> str:
    """Why an answer settles nothing: it is open, or classifying did not bear out its case."""
    if isinstance(answer, Compound) and answer.name == "open":
        return DOUBTS[answer.arguments[0]]
    return DOUBTS["knowledge" if any(program.knowledge for program in programs) else "arithmetic"]


def case_from(entries: list[Compound], columns: Iterable[Column]) -> Case:
    """A Prolog list of Column=Value, as values of the columns' types."""
    given = {_text(name): value for name, value in (entry.arguments for entry in entries)}
    return {
        column.name: _typed(given[column.name], column.kind) if column.name in given else None
        for column in columns
    }


def _text(atom: str | bool) -> str:
    return Constant(atom).category


def _typed(value: Any, kind: Kind) -> Value:
    if kind is Kind.DATE:
        return from_days(min(max(value, _FIRST_DAY), _LAST_DAY))
    if kind is Kind.TEXT:
        return _text(value)
    return bool(value) if kind is Kind.BOOLEAN else float(value)


def case_term(case: Case) -> str:
    return terms.listing(
        f"'='({terms.atom(name)},{terms.value(value)})"
        for name, value in case.items()
        if value is not None
    )


def decide_case(program: Program, case: Case, columns: Iterable[Column]) -> Decisions | None:
    """None if the knowledge fails on the case: the solver made it up, so that is no error."""
    table = Table.of(
        (_cells(each, case[each.name], program.column(each.name)) for each in columns), 1
    )
    try:
        return Decider(program).in_numpy(table)
    except KnowledgeError:
        return None


def _cells(column: Column, value: Value | None, own: Column) -> Cells:
    """The value as a program reads it, with the gap codes and categories of its `own` column."""
    held = to_days(value) if isinstance(value, datetime) else value
    is_missing = held is None or held in gap_codes(own)
    if column.kind.is_ordered:
        return Cells(column, np.array([np.nan if is_missing else held], np.float64))
    if is_missing or value is None:
        return Cells(column, np.array([MISSING_CODE], np.int32))
    category = Constant(value).category
    if (listed := categories_of(own.categories).find(category)) is not None:
        category = own.categories[listed]
    categories = BOOLEAN_CATEGORIES if column.kind is Kind.BOOLEAN else (category,)
    code = np.array([categories.index(category)], np.int32)
    return Cells(Column(column.name, column.kind, categories), code)


def print_case(case: Mapping[str, Value | None]) -> str:
    known = [print_entry(name, value) for name, value in case.items() if value is not None]
    gaps = [print_entry(name, value) for name, value in case.items() if value is None]
    if len(gaps) > _MOST_NAMED_GAPS:
        gaps = ["every other column is missing" if known else "every column is missing"]
    return ", ".join(known + gaps) or "any case at all"


def print_entry(name: str, value: Value | None) -> str:
    return f"{print_name(name)} {'is missing' if value is None else f'= {print_value(value)}'}"


def print_rule_name(name: str) -> str:
    return "the default" if name == DEFAULT_NAME else f"rule {print_name(name)}"


def json_case(case: Mapping[str, Value | None]) -> dict[str, Any]:
    return {name: json_value(value) for name, value in case.items()}


def json_value(value: Value | None) -> Any:
    """JSON has neither dates nor infinities, so they go as a rule would spell them."""
    if isinstance(value, datetime) or (isinstance(value, float) and math.isinf(value)):
        return print_value(value)
    if isinstance(value, float) and value.is_integer() and abs(value) <= terms.EXACT_INTEGERS:
        return int(value)
    return value
