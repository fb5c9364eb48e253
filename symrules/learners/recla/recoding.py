"""Learned rules put back to encoded rows: the inverse of decoding, for a learner inside another."""

import operator
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.learners.bitsets import Bits, pack
from symrules.learners.examples import MISSING, Examples
from symrules.learners.rule_lists import first_matches
from symrules.rules import (
    And,
    Between,
    Compare,
    Concept,
    Condition,
    Constant,
    Member,
    Missing,
    Name,
    Not,
    Rule,
)
from symrules.schema import to_days

_COMPARE = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARE |= {">": operator.gt, ">=": operator.ge}


def deciding_rules(examples: Examples, rules: Sequence[Rule]) -> NDArray[np.int64]:
    """The index of the first rule that covers each row; the last rule is the default."""
    columns = {column.name: index for index, column in enumerate(examples.columns)}
    everyone = pack(np.ones(examples.n_rows, np.bool_))

    @cache
    def values_of(name: str) -> NDArray[Any]:
        column = examples.columns[columns[name]]
        is_ordered = column.kind.is_ordered
        return examples.levels[columns[name]] if is_ordered else np.array(column.categories, object)

    def rows_where(name: str, holds: NDArray[np.bool_]) -> Bits:
        return pack(np.append(False, holds)[examples.codes[columns[name]]])

    @cache
    def cover(condition: Condition) -> Bits:
        match condition:
            case And(operands):
                return np.bitwise_and.reduce([everyone, *map(cover, operands)])
            case Between():
                return cover(And(condition.halves))
            case Not(operand):
                return everyone & ~cover(operand)
            case Concept(name):
                return cover(Compare(Name(name), "=", Constant(True)))
            case Missing(Name(name), negated):
                return pack((examples.codes[columns[name]] == MISSING) != negated)
            case Member(Name(name), constants, negated):
                return rows_where(
                    name, np.isin(values_of(name), [*map(_held, constants)]) != negated
                )
            case Compare(Name(name), comparison, Constant() as constant):
                return rows_where(name, _COMPARE[comparison](values_of(name), _held(constant)))
            case Compare(Constant() as constant, comparison, Name(name)):
                return rows_where(name, _COMPARE[comparison](_held(constant), values_of(name)))
        raise AssertionError(f"no learner writes {condition}")

    return first_matches(np.array([cover(rule.body) for rule in rules]), examples.n_rows)


def _held(constant: Constant) -> float | str:
    """A constant as its column holds it."""
    if isinstance(constant.value, datetime):
        return to_days(constant.value)
    return constant.value if isinstance(constant.value, float) else constant.category
