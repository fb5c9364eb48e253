"""The terms that a scorecard sums, their values on rows, and which of them are allowed."""

import math
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Flags, Floats
from symrules.learners.bitsets import all_rows, count, pack, passes
from symrules.learners.examples import MISSING, Examples, Operator, Test

SIDES = {Operator.AT_MOST: -1, Operator.AT_LEAST: 1}


class Term(NamedTuple):
    """What a rule's amount multiplies, on the rows that pass its body: 1, or `column - centre`.

    It is 0 on other rows, and where that column is missing. A term with a column is a line.
    A line that is bounded at its own centre is a hinge. Every bound has a `threshold`.
    """

    body: tuple[Test, ...] = ()
    column: int | None = None
    centre: float = 0.0

    @property
    def columns(self) -> list[int]:
        read = {test.column for test in self.body}
        return sorted(read if self.column is None else read | {self.column})

    def without(self, test: Test) -> "Term":
        return self._replace(body=tuple(each for each in self.body if each != test))

    def with_test(self, test: Test) -> "Term":
        """The test replaces any that it cannot go with. On a line's own column it makes a hinge."""
        body = tuple(sorted([*(each for each in self.body if _can_join(each, test)), test]))
        if test.column == self.column and test.threshold is not None:
            return Term(body, self.column, test.threshold)
        return self._replace(body=body)


CONSTANT = Term()


def _can_join(one: Test, other: Test) -> bool:
    """On one column, only the two ends of a range, or two excluded categories, go together."""
    if one.column != other.column:
        return True
    if one.operator is other.operator:
        return one.operator is Operator.NOT_EQUAL and one.code != other.code
    return one.operator in SIDES and other.operator in SIDES


class Design:
    """The values of terms on some rows. It remembers the tests and columns that it has met."""

    def __init__(self, examples: Examples) -> None:
        self.n_rows = examples.n_rows
        self.passes = cache(partial(passes, examples))
        self.numbers = cache(partial(_numbers, examples))

    def covered(self, body: Iterable[Test]) -> Flags:
        rows = np.ones(self.n_rows, np.bool_)
        for test in body:
            rows &= self.passes(test)
        return rows

    def values(self, term: Term) -> Flags | Floats:
        if term.column is None:
            return self.covered(term.body)
        rows = self.covered((*term.body, known(term.column)))
        return (self.numbers(term.column) - term.centre) * rows


def _numbers(examples: Examples, column: int) -> Floats:
    """A column's values, with 0 in the gaps."""
    return np.append(0.0, examples.levels[column])[examples.codes[column]]


def known(column: int) -> Test:
    return Test(column, Operator.NOT_EQUAL, MISSING)


class Constraints:
    """What terms cost, the least support among all the real rows, and the columns' directions."""

    def __init__(self, examples: Examples, min_rows: int, directions: Mapping[int, int]) -> None:
        self._min_rows, self._directions = max(min_rows, 1), directions
        self._cost, self._all_rows = cache(examples.cost), all_rows(examples)
        self._passing = cache(lambda test: pack(passes(examples, test)))

    def cost(self, term: Term) -> int:
        """The conditions that a term counts as."""
        return sum(map(self._cost, term.body)) + (term.column is not None)

    def allow(self, term: Term) -> bool:
        return self.sign(term) is not None and self._support(term) >= self._min_rows

    def sign(self, term: Term) -> int | None:
        """The sign of an amount that keeps every direction: 0 if any does, None if none does.

        Each rule keeps the directions by itself, so their sum does, whatever the other columns.
        """
        signs = {sign for column, sign in self._directions.items() if column == term.column}
        for test in term.body:
            if test.column not in self._directions or test.threshold is None:
                continue
            side = SIDES[test.operator]
            if term.column is None:
                signs.add(side * self._directions[test.column])
            # A line may be bounded only on its own column, and by a jump that goes its own way.
            elif test.column != term.column or side * (test.threshold - term.centre) < 0:
                return None
        return None if len(signs) > 1 else sum(signs)

    def _support(self, term: Term) -> int:
        rows = self._all_rows if term.column is None else self._passing(known(term.column))
        for test in term.body:
            rows = rows & self._passing(test)
        return count(rows)


def rounded(value: float, precision: float) -> float:
    """To a multiple of the largest power of ten that is at most `precision`."""
    return round(float(value), -math.floor(math.log10(precision))) + 0.0
