"""Depth-first search of every conjunction of one length, for the minimal rules among them.

Work is counted in words of bits read, so that a search stops at the same place on any machine.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from symrules.learners.arrays import Array, Bits, Floats, Integers
from symrules.learners.brutedl.space import Space
from symrules.learners.intrinsics import lowest_bit, popcount
from symrules.support.kernels import kernel

NONE = -1
MAX_DEPTH = 10  # The room for tests in each stored rule.
# `label` indexes Space.labels, and `tests` is padded with NONE.
FOUND = np.dtype([("tests", "i8", MAX_DEPTH), ("label", "i8"), ("right", "f8"), ("covered", "f8")])

# Scores are grouped in bands by their error. Finer bands skip more rows, but are slower to update.
_BANDS, _BANDS_PER_HALVING = 256, 16
# What these steps are charged against the budget, in words read.
_WORK_PER_RULE, _WORK_PER_CLASS, _WORK_PER_WEIGHTED_WORD = 64, 16, 32
_ROUNDING = 1e-9


class Criteria(NamedTuple):
    """What a search keeps. `critical` is the chi-squared above which two accuracies differ."""

    min_cover: float
    critical: float
    keeps_all: bool
    tests_extensions: bool
    prunes: bool


class Best(NamedTuple):
    """The best rule found for each row, by bit, with its score and the weight that it covers.

    `below[b]` holds the rows whose score lies in band b or lower: a rule can win only those.
    """

    rules: Integers
    scores: Floats
    sizes: Floats
    below: Bits


class Cursor(NamedTuple):
    """Where a search stands: `covers[i]` and `counts[i]` belong to `path[:i]`."""

    path: Integers
    covers: Bits
    counts: Floats


def no_best(space: Space) -> Best:
    n_bits, below = len(space.weights), np.tile(space.all_rows, (_BANDS, 1))
    return Best(np.full(n_bits, NONE), np.zeros(n_bits), np.zeros(n_bits), below)


def start_cursor(space: Space, depth: int) -> Cursor:
    covers = np.tile(space.all_rows, (depth + 1, 1))
    counts = np.zeros((depth + 1, len(space.units)))
    count_classes(space, space.all_rows, space.all_rows, counts[0])
    return Cursor(np.full(depth, NONE), covers, counts)


def work_per_rule(space: Space) -> int:
    per_word = np.where(space.units > 0, 1, _WORK_PER_WEIGHTED_WORD)
    return int(np.diff(space.starts) @ per_word) + _WORK_PER_RULE + _WORK_PER_CLASS * len(per_word)


@kernel
def search_on(
    space: Space,
    criteria: Criteria,
    best: Best,
    cursor: Cursor,
    level: int,
    found: Array,
    n_found: int,
    most_visits: int,
) -> tuple[int, int, int, int]:
    """Visit rules until `found` is full or the visits are spent.

    Returns the level (-1 at the end), the rules now in `found`, the visits made, and the most
    that a search one test deeper would add to them.
    """
    path, covers, counts = cursor
    n_tests, n_classes, last = len(space.bits), len(space.units), len(path) - 1
    visits = deeper = 0
    while level >= 0 and n_found < len(found) and visits < most_visits:
        path[level] += 1
        test = path[level]
        if test == n_tests:
            level -= 1
            continue
        visits += 1
        label, covered = count_classes(space, covers[level], space.bits[test], counts[level + 1])
        right, before = counts[level + 1, label], _total(counts[level])
        if criteria.prunes and not criteria.min_cover <= covered < before - _ROUNDING:
            continue
        cover, may_grow = covers[level + 1], right < covered or not criteria.prunes
        if level < last:
            _intersect(covers[level], space.bits[test], cover)
            bound = (right + 1) / (right + n_classes)  # Its score if it lost only its errors.
            is_unbounded = criteria.keeps_all or not criteria.prunes
            if may_grow and (is_unbounded or _wins(best, cover, bound, math.inf, NONE)):
                path[level + 1], level = test, level + 1
            continue
        if may_grow:
            deeper += n_tests - 1 - test
        statistic = chi_squared(right, covered, counts[level, label], before)
        if covered < criteria.min_cover or statistic <= criteria.critical:
            continue
        score = (right + 1) / (covered + n_classes)
        _intersect(covers[level], space.bits[test], cover)
        if criteria.keeps_all or _wins(best, cover, score, covered, NONE):
            is_admitted, more = _examine(space, criteria, cursor, label, right, covered)
            visits += more
            if is_admitted:
                _record(found[n_found], path, label, right, covered)
                if not criteria.keeps_all:
                    _wins(best, cover, score, covered, n_found)
                n_found += 1
    return level, n_found, visits, deeper


@kernel
def _examine(
    space: Space, criteria: Criteria, cursor: Cursor, label: int, right: float, covered: float
) -> tuple[bool, int]:
    """Whether the cursor's rule is minimal and, if asked, homogeneous; and the visits made."""
    visits = len(cursor.path) - 1
    is_minimal = _is_minimal(space, criteria.critical, cursor, label, right, covered)
    if not is_minimal or not criteria.tests_extensions:
        return is_minimal, visits
    test = differing_extension(space, criteria.critical, cursor.covers[-1], label, right, covered)
    return test == NONE, visits + (len(space.bits) if test == NONE else test + 1)


@kernel
def _record(rule: Any, path: Integers, label: int, right: float, covered: float) -> None:
    rule["label"], rule["right"], rule["covered"] = label, right, covered
    for place in range(MAX_DEPTH):
        rule["tests"][place] = path[place] if place < len(path) else NONE


@kernel
def chi_squared(
    right: float, covered: float, general_right: float, general_covered: float
) -> float:
    """How far a specialisation's accuracy is from that of a more general rule."""
    if covered <= 0 or not _ROUNDING < general_right < general_covered - _ROUNDING:
        return 0.0
    share = general_right / general_covered
    return (right - covered * share) ** 2 / (covered * share * (1 - share))


@kernel
def differing_extension(
    space: Space, critical: float, cover: Bits, label: int, right: float, covered: float
) -> int:
    """The first test that changes a rule's accuracy significantly when added, or NONE."""
    counts = np.empty(len(space.units))
    for test, words in enumerate(space.bits):
        _, narrower = count_classes(space, cover, words, counts)
        if chi_squared(counts[label], narrower, right, covered) > critical:
            return test
    return NONE


@kernel
def count_classes(space: Space, first: Bits, second: Bits, counts: Floats) -> tuple[int, float]:
    """Fill in each class's weight among the rows in both sets; returns the majority and the sum."""
    majority, total = 0, 0.0
    for label, unit in enumerate(space.units):
        words = range(np.uint64(space.starts[label]), np.uint64(space.starts[label + 1]))
        count, weight = 0, 0.0
        if unit:
            for index in words:
                count += popcount(first[index] & second[index])
        else:
            for index in words:
                word = first[index] & second[index]
                while word:
                    weight += space.weights[64 * np.int64(index) + lowest_bit(word)]
                    word &= word - np.uint64(1)
        counts[label] = weight + count * unit
        total += counts[label]
        majority = label if counts[label] > counts[majority] else majority
    return majority, total


@kernel
def _is_minimal(
    space: Space, critical: float, cursor: Cursor, label: int, right: float, covered: float
) -> bool:
    """Whether each test before the last makes a significant difference."""
    path, counts, cover = cursor.path, np.empty(len(space.units)), np.empty_like(space.all_rows)
    for omitted in range(len(path) - 1):
        _intersect(cursor.covers[omitted], space.all_rows, cover)
        for test in path[omitted + 1 : -1]:
            _intersect(cover, space.bits[test], cover)
        _, wider = count_classes(space, cover, space.bits[path[-1]], counts)
        if chi_squared(right, covered, counts[label], wider) <= critical:
            return False
    return True


@kernel
def _wins(best: Best, cover: Bits, score: float, size: float, rule: int) -> bool:
    """Whether a rule outranks the best of some row. Unless it is NONE, it takes every such row.

    Shorter rules and earlier tests are met first, so they keep a row on a tie.
    """
    band, won = _band(score), False
    for index in range(len(cover)):
        word = cover[index] & best.below[band, index]
        while word:
            bit, word = lowest_bit(word), word & (word - np.uint64(1))
            row = 64 * index + bit
            if (score, size) > (best.scores[row], best.sizes[row]):
                if rule == NONE:
                    return True
                for lower in range(_band(best.scores[row]), band):
                    best.below[lower, index] &= ~(np.uint64(1) << np.uint64(bit))
                best.rules[row], best.scores[row], best.sizes[row], won = rule, score, size, True
    return won


@kernel
def _band(score: float) -> int:
    return min(int(-_BANDS_PER_HALVING * math.log2(max(1 - score, _ROUNDING))), _BANDS - 1)


@kernel
def _intersect(first: Bits, second: Bits, both: Bits) -> None:
    for index in range(len(both)):
        both[index] = first[index] & second[index]


@kernel
def _total(counts: Floats) -> float:
    total = 0.0
    for count in counts:
        total += count
    return total
