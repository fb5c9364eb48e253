"""Ordered lists of coded rules: which rule decides each row, and which rules are worth least."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.kernels import kernel
from symrules.learners.bitsets import Bits, lowest_bit, pack, passes, unpack
from symrules.learners.examples import Examples, Operator, Test

Indices = NDArray[np.int64]

_ROUNDING = 1e-9
_UNMATCHED = -1
_DEFAULTS_TRIED = 2


class CodedRule(NamedTuple):
    """Tests that must all hold, and the index of a class."""

    body: tuple[Test, ...]
    label: int


class RuleList(NamedTuple):
    """Rules in order, and the class of the rows that none covers."""

    rules: Sequence[CodedRule]
    default: int

    @property
    def outcomes(self) -> Indices:
        """The class of each rule, and then the default."""
        return np.array([*(rule.label for rule in self.rules), self.default], np.int64)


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
    covers = np.tile(pack(np.ones(examples.n_rows, np.bool_)), (len(rules), 1))
    for cover, rule in zip(covers, rules, strict=True):
        for test in rule.body:
            cover &= passing(test)
    return covers


@kernel
def first_matches(covers: Bits, n_rows: int) -> Indices:
    """The first rule that covers each row, or else the number of rules."""
    matches, matched = np.full(n_rows, len(covers)), np.zeros(covers.shape[1], np.uint64)
    for rule, cover in enumerate(covers):
        for index, word in enumerate(cover):
            word, matched[index] = word & ~matched[index], word | matched[index]
            while word:
                matches[64 * index + lowest_bit(word)] = rule
                word &= word - np.uint64(1)
    return matches


def with_default(examples: Examples, rules: Sequence[CodedRule]) -> RuleList:
    """End rules with the commonest class that they leave uncovered; on a tie, overall."""
    covered = np.bitwise_or.reduce(covers_of(examples, rules))
    weights = np.where(unpack(covered, examples.n_rows), 0, examples.weights)
    uncovered = np.bincount(examples.labels, weights, examples.n_classes)
    return RuleList(rules, int(np.lexsort((-examples.class_weights(), -uncovered))[0]))


def without_harmful(examples: Examples, rule_list: RuleList) -> RuleList:
    """Remove the first rule that hurts more rows than it helps, until there is none."""
    ledger = _Ledger(examples, rule_list)
    while (is_harmful := ledger.is_kept & (ledger.worth < -_ROUNDING)).any():
        ledger.remove(int(is_harmful.argmax()))
    return RuleList(ledger.kept(), rule_list.default)


def within_caps(
    examples: Examples, rule_list: RuleList, max_rules: int, max_conditions: int
) -> RuleList:
    """The list itself if it fits, or else the part of it that seems to err least.

    What a rule is worth depends on the default, so the commonest classes are tried as that too.
    """
    rules = rule_list.rules
    if len(rules) <= max_rules and _sizes(examples, rules).sum() <= max_conditions:
        return rule_list
    rules = [rules[index] for index in np.unique(deciding(examples, rules)) if index < len(rules)]
    commonest = np.argsort(-examples.class_weights(), kind="stable")[:_DEFAULTS_TRIED].tolist()
    trimmed = (
        with_default(examples, _trim(examples, RuleList(rules, default), max_rules, max_conditions))
        for default in dict.fromkeys([rule_list.default, *commonest])
    )
    return min(trimmed, key=lambda each: (_errors(examples, each), len(each.rules)))


def deciding(examples: Examples, rules: Sequence[CodedRule]) -> Indices:
    """The first rule that covers each row, or else the number of rules."""
    return first_matches(covers_of(examples, rules), examples.n_rows)


def _trim(
    examples: Examples, rule_list: RuleList, max_rules: int, max_conditions: int
) -> list[CodedRule]:
    """Remove the rule worth least (per condition, if those are too many) until all fit and pay."""
    ledger, sizes = _Ledger(examples, rule_list), _sizes(examples, rule_list.rules)
    while ledger.is_kept.any():
        is_too_long = sizes @ ledger.is_kept > max_conditions
        worth = np.where(
            sizes > max_conditions, -np.inf, ledger.worth / (sizes if is_too_long else 1)
        )
        least = int(np.where(ledger.is_kept, worth, np.inf).argmin())
        if worth[least] > _ROUNDING and not is_too_long and ledger.is_kept.sum() <= max_rules:
            break
        ledger.remove(least)
    return ledger.kept()


def _sizes(examples: Examples, rules: Sequence[CodedRule]) -> Indices:
    costs = examples.costs.tolist()
    return np.array([sum(costs[test.column] for test in rule.body) for rule in rules], np.int64)


def _errors(examples: Examples, rule_list: RuleList) -> float:
    predicted = rule_list.outcomes[deciding(examples, rule_list.rules)]
    return float(examples.weights @ (predicted != examples.labels))


class _Ledger:
    """What each rule is worth: the rows it helps, less those it hurts, against the next match."""

    def __init__(self, examples: Examples, rule_list: RuleList) -> None:
        self._examples, self._rules = examples, rule_list.rules
        self._covers = covers_of(examples, self._rules)
        self._outcomes = rule_list.outcomes
        self._matches = np.full((2, examples.n_rows), _UNMATCHED)
        self.is_kept = np.ones(len(self._rules), np.bool_)
        self.worth = np.zeros(len(self._rules))
        self._rematch(_UNMATCHED)

    def remove(self, rule: int) -> None:
        self.is_kept[rule] = False
        self._rematch(rule)

    def kept(self) -> list[CodedRule]:
        return [self._rules[index] for index in np.flatnonzero(self.is_kept).tolist()]

    def _rematch(self, gone: int) -> None:
        labels, weights = self._examples.labels, self._examples.weights
        _rematch(
            self._covers,
            self.is_kept,
            self._outcomes,
            labels,
            weights,
            self._matches,
            self.worth,
            gone,
        )


@kernel
def _rematch(
    covers: Bits,
    is_kept: NDArray[np.bool_],
    outcomes: Indices,
    labels: NDArray[np.int32],
    weights: NDArray[np.float64],
    matches: Indices,
    worth: NDArray[np.float64],
    gone: int,
) -> None:
    """Find the first two matches anew for the rows where one was `gone`, and mend `worth`."""
    for row, label in enumerate(labels):
        first, second = matches[0, row], matches[1, row]
        if first != gone and second != gone:
            continue
        if gone == _UNMATCHED:
            first = second = _next_match(covers, is_kept, row, _UNMATCHED)
        elif first == gone:
            first = second
        else:
            worth[first] -= weights[row] * ((outcomes[first] == label) - (outcomes[gone] == label))
        second = _next_match(covers, is_kept, row, second)
        if first < len(covers):
            worth[first] += weights[row] * (
                (outcomes[first] == label) - (outcomes[second] == label)
            )
        matches[0, row], matches[1, row] = first, second


@kernel
def _next_match(covers: Bits, is_kept: NDArray[np.bool_], row: int, after: int) -> int:
    for rule in range(after + 1, len(covers)):
        if is_kept[rule] and covers[rule, row >> 6] >> np.uint64(row & 63) & np.uint64(1):
            return rule
    return len(covers)
