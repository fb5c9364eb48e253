"""The cases that reasoning finds: read from Prolog, classified, and put into words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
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
from symrules.language.printer import print_name, print_rule, print_value
from symrules.program import Program
from symrules.rules import DEFAULT_NAME, Constant, Relation, Value
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, from_days, to_days

# A value for each column, or None where it is missing.
Case = dict[str, Value | None]

# Why a question was left open, by the reasons of prolog/solver/search.pl.
DOUBTS = {
    "budget": "the search met its budget",
    "knowledge": "it rests on a Prolog predicate",
    "related": "it rests on related data",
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
    if any(program.file.relations for program in programs):
        return DOUBTS["related"]
    return DOUBTS["knowledge" if any(program.knowledge for program in programs) else "arithmetic"]


def case_from(entries: list[Compound], columns: Iterable[Column]) -> Case:
    """A Prolog list of Column=Value, as values of the columns' types."""
    given = {_text(name): value for name, value in (entry.arguments for entry in entries)}
    return {
        each.name: typed_value(given[each.name], each.kind) if each.name in given else None
        for each in columns
    }


def _text(atom: str | bool) -> str:
    return Constant(atom).category


def typed_value(value: Any, kind: Kind) -> Value:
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


def decide_case(
    program: Program, case: Case, columns: Iterable[Column], *, is_real: bool = False
) -> Decisions | None:
    return decide_cases(program, [case], columns, is_real=is_real)


def decide_cases(
    program: Program, cases: Sequence[Case], columns: Iterable[Column], *, is_real: bool = False
) -> Decisions | None:
    """None if the knowledge fails on a case: the solver made it up, so that is no error.

    Such a case has no related rows, unless it `is_real` in all that relational tests read.
    """
    if program.file.relations and not is_real:
        program = _without_related_rows(program)
    cells = (_cells(c, [case[c.name] for case in cases], program.column(c.name)) for c in columns)
    try:
        return Decider(program).in_numpy(Table.of(cells, len(cases)))
    except KnowledgeError:
        return None


def _without_related_rows(program: Program) -> Program:
    from symrules.relations import relation
    from symrules.relations.keys import Texts

    if "_without_rows" not in vars(program):
        empty = tuple(
            relation.Relation.of(each.name, _empty_table(each.columns), Texts(), is_facts=True)
            for each in program.file.statements_of(Relation)
        )
        vars(program)["_without_rows"] = replace(program, related=relation.Related(empty, Texts()))
    emptied: Program = vars(program)["_without_rows"]
    return emptied


def _empty_table(columns: Iterable[Column]) -> Table:
    return Table.of((_cells(column, [], column) for column in columns), 0)


def _cells(column: Column, values: list[Value | None], own: Column) -> Cells:
    """The values as a program reads them, with the gap codes and categories of its `own` column."""
    gaps = {None, *gap_codes(own)}
    held = [to_days(value) if isinstance(value, datetime) else value for value in values]
    if column.kind.is_ordered:
        return Cells(column, np.array([np.nan if each in gaps else each for each in held], float))
    matcher, known = categories_of(own.categories), {}
    for value in dict.fromkeys(held):
        if value is not None and value not in gaps:
            listed = matcher.find(category := Constant(value).category)
            known[value] = category if listed is None else own.categories[listed]
    texts = BOOLEAN_CATEGORIES if column.kind is Kind.BOOLEAN else (*dict.fromkeys(known.values()),)
    codes = [texts.index(known[each]) if each in known else MISSING_CODE for each in held]
    return Cells(Column(column.name, column.kind, texts), np.array(codes, np.int32))


def print_case(case: Mapping[str, Value | None], has_relations: bool = False) -> str:
    known = [print_entry(name, value) for name, value in case.items() if value is not None]
    gaps = [print_entry(name, value) for name, value in case.items() if value is None]
    if len(gaps) > _MOST_NAMED_GAPS:
        gaps = ["every other column is missing" if known else "every column is missing"]
    text = ", ".join(known + gaps) or "any case at all"
    return f"{text}, with no related rows" if has_relations else text


def print_entry(name: str, value: Value | None) -> str:
    is_variable = name.startswith("?") and name[1:].isidentifier()
    shown = name if is_variable else print_name(name)
    return f"{shown} {'is missing' if value is None else f'= {print_value(value)}'}"


def print_rule_name(name: str) -> str:
    return "the default" if name == DEFAULT_NAME else f"rule {print_name(name)}"


def print_default(program: Program) -> str:
    """The last rule. That which a target's score implies is not in the file."""
    if program.file.target_score:
        return f"otherwise {print_name(program.target.name)} is its score"
    return print_rule(program.rules[-1], program.target.name)


def json_case(case: Mapping[str, Value | None]) -> dict[str, Any]:
    return {name: json_value(value) for name, value in case.items()}


def json_value(value: Value | None) -> Any:
    """JSON has neither dates nor infinities, so they go as a rule would spell them."""
    if isinstance(value, datetime) or (isinstance(value, float) and math.isinf(value)):
        return print_value(value)
    if isinstance(value, float) and value.is_integer() and abs(value) <= terms.EXACT_INTEGERS:
        return int(value)
    return value
