"""The coded rule list that every learner returns, and which of its rules decides each row."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Bits, Integers
from symrules.learners.bitsets import all_rows, pack, passes, unpack
from symrules.learners.examples import Examples, Operator, Test
from symrules.learners.intrinsics import lowest_bit
from symrules.support.kernels import kernel


class CodedRule(NamedTuple):
    """One or more tests that must all hold, and the index of an outcome."""

    body: tuple[Test, ...]
    label: int


class RuleList(NamedTuple):
    """Rules in order, and the label of the rows that none covers."""

    rules: Sequence[CodedRule]
    default: int

    @property
    def labels(self) -> Integers:
        """The label of each rule, and then the default."""
        return np.array([*(rule.label for rule in self.rules), self.default], np.int64)

    def decide(self, examples: Examples) -> Integers:
        """The position of the first rule that covers each row, or else the number of rules."""
        matches = np.full(examples.n_rows, len(self.rules))
        _find_first_matches(covers_of(examples, self.rules), all_rows(examples), matches)
        return matches

    def predict(self, examples: Examples) -> Integers:
        return self.labels[self.decide(examples)]


def tightest(body: Iterable[Test]) -> tuple[Test, ...]:
    """The same conjunction without the bounds that others imply."""
    kept: dict[tuple[int, ...], Test] = {}
    for test in body:
        if test.operator is Operator.AT_MOST:
            kept[test[:2]] = min(test, kept.get(test[:2], test))
        elif test.operator is Operator.AT_LEAST:
            kept[test[:2]] = max(test, kept.get(test[:2], test))
        else:
            kept[test[:3]] = test
    return tuple(kept.values())


def covers_of(examples: Examples, rules: Sequence[CodedRule]) -> Bits:
    """The rows that each rule covers, of shape (n_rules, n_words)."""
    passing = cache(lambda test: pack(passes(examples, test)))
    covers = np.tile(all_rows(examples), (len(rules), 1))
    for cover, rule in zip(covers, rules, strict=True):
        for test in rule.body:
            cover &= passing(test)
    return covers


def with_default(examples: Examples, rules: Sequence[CodedRule]) -> RuleList:
    """End rules with the commonest class that they leave uncovered; on a tie, overall."""
    covered = np.bitwise_or.reduce(covers_of(examples, rules))
    weights = np.where(unpack(covered, examples.n_rows), 0, examples.weights)
    uncovered = np.bincount(examples.labels, weights, examples.n_classes)
    return RuleList(rules, int(np.lexsort((-examples.class_weights(), -uncovered))[0]))


@kernel
def _find_first_matches(covers: Bits, unmatched: Bits, matches: Integers) -> None:
    for rule in range(len(covers)):
        for index in range(len(unmatched)):
            word = covers[rule, index] & unmatched[index]
            unmatched[index] ^= word
            while word:
                matches[64 * index + lowest_bit(word)] = rule
                word &= word - np.uint64(1)
