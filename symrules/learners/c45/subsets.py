"""C4.5rules' second step: the subset of one class's rules with the shortest description."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Bits, Flags, Floats, Int32s, Integers
from symrules.learners.bitsets import count, unpack
from symrules.learners.examples import Examples
from symrules.learners.intrinsics import lowest_bit
from symrules.learners.rule_lists import CodedRule, covers_of
from symrules.support.kernels import kernel

_MOST_ENUMERATED = 10  # Trying every subset is exact, but each rule more takes four times as long.
_CLIMBS = 11  # They start from 0%, 10%, ... 100% of the rules, as in C4.5rules.
_SHORTLIST = 128  # A longer one follows C4.5rules' climb more exactly, but each step takes longer.
_THEORY_WEIGHT = 0.5  # Tests are redundant, so rules are charged this part of their bits.
_IMPOSSIBLE = 1e6  # The bits charged for errors that the code cannot express.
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


def best_subset(candidates: Candidates, rng: np.random.Generator) -> tuple[Flags, float]:
    """The shortest of all subsets if they are few, else of some hill climbs; and its bits."""
    n_rules = len(candidates.costs)
    if n_rules <= _MOST_ENUMERATED:
        lengths = subset_lengths(candidates)
        return (lengths.argmin() >> np.arange(n_rules) & 1).astype(np.bool_), lengths.min()
    subsets = rng.random((_CLIMBS, n_rules)) < np.linspace(0, 1, _CLIMBS)[:, None]
    lengths = np.array(list(_climbs(candidates, subsets)))
    return subsets[lengths.argmin()], lengths.min()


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


@kernel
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
        exceptions = _exception_bits(negatives, positives, candidates.totals)
        lengths[subset] = _THEORY_WEIGHT * theory + exceptions
    return lengths


@kernel
def _exception_bits(negatives: float, positives: float, totals: Floats) -> float:
    """Quinlan's (1995) cost of the exceptions to a theory that covers these rows."""
    n, covered = totals[0] + totals[1], negatives + positives
    false_positives, false_negatives = negatives, totals[1] - positives
    half = (false_positives + false_negatives) / 2
    covers_most = covered > n / 2
    inside = _bits(covered, false_positives, half if covers_most else false_positives)
    outside = _bits(n - covered, false_negatives, false_negatives if covers_most else half)
    return math.log2(n) + inside + outside


@kernel
def _bits(n: float, errors: float, expected: float) -> float:
    """The cost of picking out the errors among n rows, by a code that expects so many."""
    if expected <= _TOLERANCE:
        return 0.0 if errors <= _TOLERANCE else _IMPOSSIBLE
    if expected >= n - _TOLERANCE:
        return 0.0 if errors >= n - _TOLERANCE else _IMPOSSIBLE
    return -errors * math.log2(expected / n) - (n - errors) * math.log2(1 - expected / n)


class _Climber(NamedTuple):
    """A subset, with the weight that it covers and that flipping each rule would add or remove.

    For each row it counts the subset's rules that cover it, and keeps the XOR of their numbers:
    where the count is 1, that is the rule's own number.
    """

    subset: Flags
    covered: Floats
    moved: Floats
    n_covering: Int32s
    covering_xor: Int32s
    starts: Integers
    covering: Int32s


def _climbs(candidates: Candidates, subsets: Flags) -> Iterator[float]:
    """Change each subset by the best addition or removal while that pays; yields its length.

    One flip changes the worth of the others little. So after all are scored, only a shortlist
    is scored again, for as long as its best is no worse than any other was.
    """
    starts, covering, alone = _rules_by_row(candidates)
    rules = np.arange(len(candidates.costs))
    for subset in subsets:
        counts, xors = np.zeros((2, len(candidates.weights)), np.int32)
        climber = _Climber(subset, np.zeros(2), alone.copy(), counts, xors, starts, covering)
        _add_subset(candidates, climber)
        changes, has_moved = np.empty(len(rules)), True
        while has_moved:
            exceptions = _score_flips(candidates, climber, subset.sum(), rules, changes)
            is_long = len(rules) > _SHORTLIST
            bar = np.partition(changes, _SHORTLIST)[_SHORTLIST] if is_long else np.inf
            has_moved = _flip_best(candidates, climber, subset.sum(), rules[changes <= bar], bar)
        theory = candidates.costs[subset].sum() - math.lgamma(subset.sum() + 1) / math.log(2)
        yield _THEORY_WEIGHT * theory + exceptions


@kernel
def _add_subset(candidates: Candidates, climber: _Climber) -> None:
    for rule in range(len(climber.subset)):
        if climber.subset[rule]:
            _flip(candidates, climber, rule)


@kernel
def _flip_best(
    candidates: Candidates, climber: _Climber, size: int, shortlist: Integers, bar: float
) -> bool:
    """Flip the best rule of a shortlist while it pays and meets the bar; says if any did."""
    changes = np.empty(len(shortlist))
    for n_flips in range(len(shortlist)):
        now = _score_flips(candidates, climber, size, shortlist, changes)
        best = 0
        for place in range(len(changes)):
            best = place if changes[place] < changes[best] else best
        if changes[best] > bar or changes[best] >= -_TOLERANCE * (1 + _TOLERANCE * now):
            return n_flips > 0
        rule = shortlist[best]
        climber.subset[rule] = not climber.subset[rule]
        size += 1 if climber.subset[rule] else -1
        _flip(candidates, climber, rule)
    return True


@kernel
def _score_flips(
    candidates: Candidates, climber: _Climber, size: int, rules: Integers, changes: Floats
) -> float:
    """Find the bits that flipping each of these rules would add; returns the exceptions' bits."""
    subset, moved = climber.subset, climber.moved
    costs, totals = candidates.costs, candidates.totals
    negatives, positives = climber.covered[0], climber.covered[1]
    log_size, log_larger = math.log2(max(size, 1)), math.log2(size + 1)
    now = _exception_bits(negatives, positives, totals)
    for place, rule in enumerate(rules):
        sign, cost = -1 if subset[rule] else 1, costs[rule]
        change = _THEORY_WEIGHT * (log_size - cost if subset[rule] else cost - log_larger)
        if moved[rule, 0] or moved[rule, 1]:
            flipped = negatives + sign * moved[rule, 0], positives + sign * moved[rule, 1]
            change += _exception_bits(flipped[0], flipped[1], totals) - now
        changes[place] = change
    return now


@kernel
def _flip(candidates: Candidates, climber: _Climber, rule: int) -> None:
    """Account for a rule that has just joined or left the subset."""
    subset, covered, moved, n_covering, covering_xor, starts, covering = climber
    sign = 1 if subset[rule] else -1
    for index, word in enumerate(candidates.covers[rule]):
        while word:
            row, word = 64 * index + lowest_bit(word), word & (word - np.uint64(1))
            n_others = n_covering[row] - (sign < 0)
            if n_others <= 1:
                kind, weight = candidates.is_positive[row], sign * candidates.weights[row]
                if n_others:
                    moved[covering_xor[row] ^ (rule if sign < 0 else 0), kind] -= weight
                else:
                    covered[kind] += weight
                    for place in range(starts[row], starts[row + 1]):
                        moved[covering[place], kind] -= weight * (covering[place] != rule)
            n_covering[row] += sign
            covering_xor[row] ^= rule


def _rules_by_row(candidates: Candidates) -> tuple[Integers, Int32s, Floats]:
    """Row r's rules are `covering[starts[r] : starts[r + 1]]`; and what each covers alone."""
    covers, n_rows = candidates.covers, len(candidates.weights)
    starts, alone = np.zeros(n_rows + 1, np.int64), np.zeros((len(covers), 2))
    covering = np.empty(count(covers), np.int32)
    _transpose(candidates, starts, covering, alone)
    return starts, covering, alone


@kernel
def _transpose(candidates: Candidates, starts: Integers, covering: Int32s, alone: Floats) -> None:
    covers, place = candidates.covers, 0
    rules, words = np.empty(len(covers), np.int32), np.empty(len(covers), np.uint64)
    for index in range(covers.shape[1]):
        n_here = 0
        for rule in range(len(covers)):
            if covers[rule, index]:
                rules[n_here], words[n_here], n_here = rule, covers[rule, index], n_here + 1
        for row in range(64 * index, min(64 * index + 64, len(starts) - 1)):
            for here in range(n_here):
                if words[here] >> np.uint64(row & 63) & np.uint64(1):
                    alone[rules[here], candidates.is_positive[row]] += candidates.weights[row]
                    covering[place], place = rules[here], place + 1
            starts[row + 1] = place
