"""Joining and negating tests, without the parts whose answer is known already."""

import math
import operator
from collections.abc import Iterable
from dataclasses import replace

from symrules.rules import (
    ALWAYS,
    And,
    Compare,
    Comparison,
    Condition,
    Constant,
    Missing,
    Not,
    Or,
    Term,
    all_of,
)

NEVER = Or(())
OPPOSITE: dict[Comparison, Comparison] = {
    "=": "!=",
    "<": ">=",
    ">": "<=",
    "!=": "=",
    ">=": "<",
    "<=": ">",
}
_OPERATORS = {
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
}


def conjunction(conditions: Iterable[Condition]) -> Condition:
    parts = list(conditions)
    return NEVER if NEVER in parts else all_of(parts)


def disjunction(conditions: Iterable[Condition]) -> Condition:
    groups = (each.operands if isinstance(each, Or) else (each,) for each in conditions)
    parts: list[Condition] = []
    for part in (part for group in groups for part in group):
        if parts and (both := _at_least(parts[-1], part)):
            parts[-1] = both
        else:
            parts.append(part)
    return ALWAYS if ALWAYS in parts else parts[0] if len(parts) == 1 else Or(tuple(parts))


def _at_least(first: Condition, second: Condition) -> Condition | None:
    """`a and x > 0`, or `a and x = 0`, as one test. Dividing by zero gives such pairs."""
    match first, second:
        case And((guard, Compare(comparison=">") as test)), And((other_guard, other)):
            if guard is other_guard and other == replace(test, comparison="="):
                return And((guard, replace(test, comparison=">=")))
    return None


def negation(condition: Condition) -> Condition:
    """Holds wherever the condition does not, for whatever reason."""
    match condition:
        case And(()):
            return NEVER
        case Or(()):
            return ALWAYS
        case Not(operand):
            return operand
        case Missing():
            return replace(condition, negated=not condition.negated)
        case Or(operands) if all(isinstance(each, Missing) for each in operands):
            return all_of(map(negation, operands))
    return Not(condition)


def is_known(term: Term) -> Condition:
    return ALWAYS if isinstance(term, Constant) else Missing(term, negated=True, at=term.at)


def compared(left: Term, comparison: Comparison, right: Term) -> Condition:
    match left, right:
        case Constant(first), Constant(second) if type(first) is type(second):
            return ALWAYS if _OPERATORS[comparison](_rank(left), _rank(right)) else NEVER
    left, right = (Constant(math.inf) if _is_nan(side) else side for side in (left, right))
    return Compare(left, comparison, right, at=left.at or right.at)


def _rank(constant: Constant) -> tuple[object, ...]:
    """To DuckDB and PostgreSQL, NaN equals itself and is above every number."""
    return (1,) if _is_nan(constant) else (0, constant.value)


def _is_nan(term: Term) -> bool:
    return isinstance(term, Constant) and term.value != term.value
