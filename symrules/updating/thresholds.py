"""Moving one threshold of a rule to where it loses least."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple, TypeVar

import numpy as np

from symrules.engines.numpy.evaluator import Evaluator, Floats
from symrules.rules import (
    Aggregate,
    And,
    Between,
    Compare,
    Condition,
    Constant,
    Expression,
    Field,
    Not,
    Or,
    Term,
    Variable,
    children,
    rebuilt,
    walk,
)
from symrules.schema import Kind, from_days, to_days
from symrules.updating.rounding import roundest

_E = TypeVar("_E", bound=Expression)
_DATES = to_days(datetime(1, 1, 2)), to_days(datetime(9999, 12, 30))


class Threshold(NamedTuple):
    """A constant that a term is compared with. A value equal to it counts as below it, or above."""

    term: Term
    constant: Constant
    equal_is_below: bool


def thresholds(condition: Expression) -> Iterator[Threshold]:
    """Those of the condition itself. Any inside a define or a join belongs to that."""
    match condition:
        case And() | Or() | Not():
            for operand in children(condition):
                yield from thresholds(operand)
        case Between():
            for half in condition.halves:
                yield from thresholds(half)
        case Compare(left, "<" | "<=" | ">" | ">=" as comparison, right):
            if isinstance(right, Constant) and _is_of_the_case(left):
                yield Threshold(left, right, comparison in ("<=", ">"))
            elif isinstance(left, Constant) and _is_of_the_case(right):
                yield Threshold(right, left, comparison in ("<", ">="))


def moved(
    body: Condition,
    threshold: Threshold,
    evaluator: Evaluator,
    firing_gains: Floats,
    afresh: bool = False,
) -> Condition | None:
    """The body with a better threshold, if there is one, given what each row gains if it fires.

    `afresh`, the threshold is only a guess: it is rounded by the gain of the whole rule.
    """
    term, constant, equal_is_below = threshold
    if_above, if_below = (
        evaluator.holds(_with_constant(body, constant, Constant(end)))
        for end in (-math.inf, math.inf)
    )
    cells = evaluator.cells(term)
    rows = np.flatnonzero((if_above != if_below) & np.isfinite(cells.array))
    rows = rows[np.argsort(cells.array[rows])]
    values = cells.array[rows]
    steps = np.flatnonzero(values[1:] > values[:-1])
    if not len(steps):
        return None
    totals = np.append(
        0, np.where(if_below[rows], firing_gains[rows], -firing_gains[rows]).cumsum()
    )

    def total(cut: float) -> float:
        return float(totals[values.searchsorted(cut, "right" if equal_is_below else "left")])

    is_date = isinstance(constant.value, datetime)
    now = total(
        to_days(constant.value) if isinstance(constant.value, datetime) else constant.number
    )
    if afresh:
        now -= abs(float(firing_gains[evaluator.holds(body)].sum()))
    # Of equally good cuts, the middle one is the safest.
    best_steps = steps[totals[steps + 1] == totals[steps + 1].max()]
    step = best_steps[len(best_steps) // 2]
    best = float(values[step] / 2 + values[step + 1] / 2)
    if not total(best) > now:
        return None
    is_whole = cells.column.kind is Kind.INTEGER or bool((values == values.round()).all())
    cut = roundest(best, lambda each: total(each) - now, is_whole)
    value = from_days(min(max(cut, _DATES[0]), _DATES[1])) if is_date else cut
    return _with_constant(body, constant, Constant(value))


def _is_of_the_case(term: Expression) -> bool:
    """Whether a term has one value for each row, unlike a variable of a join."""
    if isinstance(term, Aggregate):
        return True
    return not isinstance(term, Variable | Field) and all(map(_is_of_the_case, children(term)))


def _with_constant(expression: _E, old: Constant, new: Constant) -> _E:
    if not any(part is old for part in walk(expression)):
        return expression
    return rebuilt(expression, lambda part: new if part is old else _with_constant(part, old, new))
