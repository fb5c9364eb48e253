"""C4.5rules' second step: the subset of one class's rules with the shortest description."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from symrules.search.bitsets import Bits, lowest_bit, popcount, unpack
from symrules.search.examples import Examples
from symrules.search.rule_lists import CodedRule, covers_of

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]

_MOST_ENUMERATED = 10
_CLIMBS = 11
_THEORY_WEIGHT = 0.5
_IMPOSSIBLE = 1e6
_TOLERANCE = 1e-6


class Candidates(NamedTuple):
    """One class's rules. Arrays that tell the two kinds of row apart have negatives first."""

    covers: Bits
    costs: Floats
    is_positive: NDArray[np.uint8]
    weights: Floats
    totals: Floats


def bits_per_test(examples: Examples, redundancy: float) -> Floats:
    """The cost of a test on each column: that of naming the column, and then its value."""
    value_bits = np.zeros(len(examples.columns))
    for column, is_ordered in enumerate(examples.is_ordered):
        weights = np.bincount(examples.codes[column], examples.weights)
        if not is_ordered:
            value_bits[column] = _entropy(weights[1:] / weights.sum())
        elif (n_values := np.count_nonzero(weights)) > 1:
            value_bits[column] = 1 + math.log2(n_values) / 2
    return value_bits + _entropy(value_bits / (value_bits.sum() or 1)) / redundancy


def _entropy(shares: Floats) -> float:
    shares = shares[shares > 0]
    return float(-shares @ np.log2(shares))


def candidates_of(examples: Examples, rules: Sequence[CodedRule], test_bits: Floats) -> Candidates:
    """Prepare rules of one class. The order of a rule's tests is free, so it is not paid for."""
    costs = [
        sum(test_bits[test.column] for test in body) - math.lgamma(len(body)) / math.log(2)
        for body, _ in rules
    ]
    is_positive = (examples.labels == rules[0].label).view(np.uint8)
    totals = np.bincount(is_positive, examples.weights, 2).astype(np.float64)
    covers = covers_of(examples, rules)
    return Candidates(covers, np.array(costs), is_positive, examples.weights, totals)


def best_subset(candidates: Candidates, rng: np.random.Generator) -> Flags:
    """Which rules to keep: the best of all subsets if they are few, else of some hill climbs."""
    n_rules = len(candidates.costs)
    if n_rules <= _MOST_ENUMERATED:
        return (subset_lengths(candidates).argmin() >> np.arange(n_rules) & 1).astype(np.bool_)
    starts, covering = _rules_by_row(candidates)
    subsets = rng.random((_CLIMBS, n_rules)) < np.linspace(0, 1, _CLIMBS)[:, None]
    lengths = [_climb(candidates, starts, covering, subset) for subset in subsets]
    return subsets[np.argmin(lengths)]


def subset_lengths(candidates: Candidates) -> Floats:
    """The description length of every subset, with the first rule as the lowest bit."""
    n_rules, n_rows = len(candidates.costs), len(candidates.weights)
    patterns = np.zeros(n_rows, np.int64)
    for rule, cover in enumerate(candidates.covers):
        patterns += unpack(cover, n_rows) * (1 << rule)
    by_pattern = np.bincount(
        2 * patterns + candidates.is_positive, candidates.weights, 2 << n_rules
    )
    return _enumerate(candidates, by_pattern.reshape(-1, 2))


@njit(cache=True, nogil=True)
def _enumerate(candidates: Candidates, by_pattern: Floats) -> Floats:
    lengths = np.empty(len(by_pattern))
    for subset in range(len(by_pattern)):
        size, theory, negatives, positives = 0, 0.0, 0.0, 0.0
        for rule, cost in enumerate(candidates.costs):
            if subset >> rule & 1:
                size, theory = size + 1, theory + cost - math.log2(size + 1)
        for pattern in range(len(by_pattern)):
            if pattern & subset:
                negatives += by_pattern[pattern, 0]
                positives += by_pattern[pattern, 1]
        lengths[subset] = _length(theory, negatives, positives, candidates.totals)
    return lengths


@njit(cache=True, nogil=True)
def _length(theory: float, negatives: float, positives: float, totals: Floats) -> float:
    """Quinlan's (1995) bits for a theory that covers these rows, and for its exceptions."""
    n, covered = totals[0] + totals[1], negatives + positives
    false_positives, false_negatives = negatives, totals[1] - positives
    half = (false_positives + false_negatives) / 2
    covers_most = covered > n / 2
    inside = _bits(covered, false_positives, half if covers_most else false_positives)
    outside = _bits(n - covered, false_negatives, false_negatives if covers_most else half)
    return _THEORY_WEIGHT * theory + math.log2(n) + inside + outside


@njit(cache=True, nogil=True)
def _bits(n: float, errors: float, expected: float) -> float:
    """The cost of picking out the errors among n rows, by a code that expects so many."""
    if expected <= _TOLERANCE:
        return 0.0 if errors <= _TOLERANCE else _IMPOSSIBLE
    if expected >= n - _TOLERANCE:
        return 0.0 if errors >= n - _TOLERANCE else _IMPOSSIBLE
    return -errors * math.log2(expected / n) - (n - errors) * math.log2(1 - expected / n)


class _Climber(NamedTuple):
    """A subset, with the weight of negatives and positives that flipping each rule would move."""

    subset: Flags
    covered: Floats
    moved: Floats
    n_covering: NDArray[np.int32]
    covering_xor: NDArray[np.int32]


@njit(cache=True, nogil=True)
def _climb(
    candidates: Candidates, starts: Indices, covering: NDArray[np.int32], subset: Flags
) -> float:
    """Change a subset by the best addition or removal while that pays; returns its length."""
    n_rules, n_rows, costs = len(subset), len(candidates.weights), candidates.costs
    counters = np.zeros((2, n_rows), np.int32)
    covered, moved = np.zeros(2), np.zeros((n_rules, 2))
    climber = _Climber(subset, covered, moved, counters[0], counters[1])
    for row in range(n_rows):
        for other in covering[starts[row] : starts[row + 1]]:
            moved[other, candidates.is_positive[row]] += candidates.weights[row]
    size, theory = 0, 0.0
    for rule in range(n_rules):
        if subset[rule]:
            _flip(candidates, starts, covering, climber, rule)
            size, theory = size + 1, theory + costs[rule] - math.log2(size + 1)
    shortest = _length(theory, covered[0], covered[1], candidates.totals)
    while True:
        best, best_theory = -1, 0.0
        for rule in range(n_rules):
            sign = -1 if subset[rule] else 1
            changed = theory + sign * (costs[rule] - math.log2(size + (sign > 0)))
            negatives, positives = (
                covered[0] + sign * moved[rule, 0],
                covered[1] + sign * moved[rule, 1],
            )
            length = _length(changed, negatives, positives, candidates.totals)
            if length < shortest - _TOLERANCE * (1 + _TOLERANCE * abs(shortest)):
                best, best_theory, shortest = rule, changed, length
        if best < 0:
            return shortest
        subset[best] = not subset[best]
        size, theory = size + (1 if subset[best] else -1), best_theory
        _flip(candidates, starts, covering, climber, best)


@njit(cache=True, nogil=True)
def _flip(
    candidates: Candidates,
    starts: Indices,
    covering: NDArray[np.int32],
    climber: _Climber,
    rule: int,
) -> None:
    """Account for a rule that has just joined or left the subset."""
    sign = 1 if climber.subset[rule] else -1
    for index, word in enumerate(candidates.covers[rule]):
        while word:
            row, word = 64 * index + lowest_bit(word), word & (word - np.uint64(1))
            kind, weight = candidates.is_positive[row], sign * candidates.weights[row]
            n_others = climber.n_covering[row] - (sign < 0)
            if n_others == 0:
                climber.covered[kind] += weight
                for place in range(starts[row], starts[row + 1]):
                    climber.moved[covering[place], kind] -= weight * (covering[place] != rule)
            elif n_others == 1:
                climber.moved[climber.covering_xor[row] ^ (rule if sign < 0 else 0), kind] -= weight
            climber.n_covering[row] += sign
            climber.covering_xor[row] ^= rule


@njit(cache=True, nogil=True)
def _rules_by_row(candidates: Candidates) -> tuple[Indices, NDArray[np.int32]]:
    """The rules that cover row r are `covering[starts[r] : starts[r + 1]]`."""
    covers, n_rows, size = candidates.covers, len(candidates.weights), 0
    for cover in covers:
        for word in cover:
            size += popcount(word)
    starts, covering = np.zeros(n_rows + 1, np.int64), np.empty(size + 1, np.int32)
    place = 0
    for row in range(n_rows):
        for rule in range(len(covers)):
            covering[place] = rule
            place += np.int64(covers[rule, row >> 6] >> np.uint64(row & 63) & np.uint64(1))
        starts[row + 1] = place
    return starts, covering
