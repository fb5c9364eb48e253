"""Whether two models give the same outcome, and the same odds, for every input."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.cases import (
    DOUBTS,
    EXCEPT_ROUNDING,
    Case,
    case_from,
    decide_cases,
    doubt_of,
    print_case,
    print_rule_name,
)
from symrules.analysis.sum_changes import odds_change, sum_difference
from symrules.analysis.trials import variations
from symrules.engines.decisions import Decisions
from symrules.engines.prolog.constraints import ConstraintWriter, another_spelling, gap_codes
from symrules.engines.prolog.engine import ask
from symrules.errors import quoted
from symrules.language.printer import print_label
from symrules.program import Program
from symrules.schema import Column, Kind, Label, category_key, label_key

_TRIALS = 500  # More would show a few more changes to a sum, and slow each answer that stays open.


class Shift(NamedTuple):
    """What each model gives to one case, and by which rule."""

    old: Label
    new: Label
    old_rule: str
    new_rule: str


@dataclass(frozen=True)
class Meaning:
    """Whether two models agree on every input; None if that is left open, by `doubt`.

    `odds` says how the probabilities from a score differ, if they do where no outcome does.
    """

    equivalent: bool | None
    case: Case | None = None
    shift: Shift | None = None
    doubt: str | None = None
    odds: str | None = None
    has_relations: bool = False

    def __str__(self) -> str:
        if self.equivalent:
            return "The models are equivalent: they give the same outcome for every input."
        if self.doubt == DOUBTS["rounding"]:
            return f"The models agree {EXCEPT_ROUNDING}."
        if self.case is None or self.shift is None:
            return f"It is left open whether the models are equivalent, since {self.doubt}."
        old, new, old_rule, new_rule = self.shift
        return (
            f"The models are not equivalent. For {print_case(self.case, self.has_relations)},\n"
            f"the old gives {print_label(old)} by {print_rule_name(old_rule)}, "
            f"and the new gives {print_label(new)} by {print_rule_name(new_rule)}."
        )


def compare_meanings(old: Program, new: Program) -> Meaning:
    inputs = _joint_inputs(old, new)
    for column in inputs:
        kinds = {_family(each.columns.get(column.name, column)) for each in (old, new)}
        if len(kinds) > 1:
            return Meaning(None, doubt=f"they give {quoted(column.name)} different types")
    first = ConstraintWriter(old, inputs)
    second = ConstraintWriter(new, inputs, first)
    rules = first.statements(old.rules), second.statements(new.rules)
    answer = ask("decisions", "difference", first.columns(), *rules, "[]")
    if answer == "none" and old.file.target_score and new.file.target_score:
        answer = sum_difference(first, second)
    if answer == "none":
        for name in (each.name for each in inputs):
            if len({_spelling(p.columns[name]) for p in (old, new) if name in p.columns}) > 1:
                return Meaning(None, doubt=f"they read the cells of {quoted(name)} differently")
        return Meaning(True, odds=odds_change(first, second))
    cases = [case_from(answer.arguments[0], inputs)] if answer.name == "case" else []
    if old.file.target_score or new.file.target_score:
        cases = variations(cases[0] if cases else {}, inputs, [old, new], _TRIALS)
    if cases:
        before, after = (decide_cases(program, cases, inputs) for program in (old, new))
        if before and after and (shifts := shifts_between(before, after)):
            row, has_relations = min(shifts), bool(old.file.relations or new.file.relations)
            return Meaning(False, cases[row], shifts[row], has_relations=has_relations)
    return Meaning(None, doubt=doubt_of(answer, old, new))


def _joint_inputs(old: Program, new: Program) -> list[Column]:
    typed = old.columns | new.columns
    read = (column for program in (old, new) for column in program.inputs(list(typed)))
    names = dict.fromkeys(column.name for column in read)
    return [_joint_column(typed.get(n, old.column(n)), old.column(n), new.column(n)) for n in names]


def _joint_column(column: Column, old: Column, new: Column) -> Column:
    """The column with each value that the two models might read differently."""
    shared = tuple(gap for gap in old.reading.gaps if gap in new.reading.gaps)
    if old.reading.convention != new.reading.convention:
        shared = ()
    column = replace(column, reading=replace(column.reading, gaps=shared))
    if column.kind is not Kind.TEXT:
        return column
    gaps = (gap for gap in old.reading.gaps + new.reading.gaps if gap not in shared)
    texts = dict.fromkeys([*old.categories, *new.categories, *gaps])
    texts |= dict.fromkeys(_other_spellings(old, new, list(texts)))
    is_partial = any(each.is_partial or not each.categories for each in (old, new))
    return replace(column, categories=tuple(texts), is_partial=is_partial)


def _other_spellings(old: Column, new: Column, taken: list[str]) -> Iterator[str]:
    """One more spelling wherever only one model heeds the exact one: for twins or a gap code."""
    before, after = (Counter(map(category_key, each.categories)) for each in (old, new))
    gaps = set(old.reading.gaps) ^ set(new.reading.gaps)
    for text in (*old.categories, *new.categories):
        key = category_key(text)
        if text in gaps or (before[key] > 1) != (after[key] > 1):
            yield another_spelling(text, taken)


def _spelling(column: Column) -> tuple[str | None, frozenset[str]]:
    """What bears on a cell's reading, beyond the values that the solver can tell apart."""
    reading = column.reading
    alone = {gap: replace(column, reading=replace(reading, gaps=(gap,))) for gap in reading.gaps}
    return reading.convention, frozenset(gap for gap in alone if not gap_codes(alone[gap]))


def _family(column: Column) -> Kind:
    return Kind.NUMBER if column.kind is Kind.INTEGER else column.kind


def shifts_between(was: Decisions, now: Decisions) -> dict[int, Shift]:
    """The rows whose outcome differs, by position. Labels of different types differ."""
    numbers: dict[tuple[type, Label], int] = {}

    def numbered(decisions: Decisions) -> NDArray[np.intp]:
        answers, positions = decisions.distinct()
        keys = map(label_key, answers.predictions.tolist())
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])[positions]

    rows = np.flatnonzero(numbered(was) != numbered(now))
    was, now = was.take(rows), now.take(rows)
    columns = was.predictions, now.predictions, was.rule_names, now.rule_names
    return dict(zip(rows.tolist(), map(Shift, *(each.tolist() for each in columns)), strict=True))
