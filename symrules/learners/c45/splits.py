"""C4.5's choice of the test at one node of a tree: gain, then gain ratio.

Information is kept as weight times entropy, `w log w - sum(c log c)` over the class weights c,
so that moving one cell of rows across a cut changes two terms.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Array, Flags, Floats, Int32s, Integers, UInt32s
from symrules.learners.examples import MISSING, Examples
from symrules.learners.intrinsics import lowest_bit
from symrules.support.kernels import kernel

NO_COLUMN = -1
_EPSILON = 1e-3  # C4.5's tolerance for gains.
_MANY_VALUES = 0.3  # C4.5 leaves a column with this many values a row out of the average gain.
# In C4.5, each side of a cut needs this share of an average class's weight, up to a limit.
_SIDE_SHARE, _SIDE_AT_MOST = 0.1, 25.0
_ROUNDING = 1e-9
_INVALID = -1.0
_CELL = np.dtype([("code", "u4"), ("label", "u4"), ("weight", "f8")])


class Splitter(NamedTuple):
    """What `choose_test` reads, and its scratch space, which is all 0 between calls."""

    codes: Array
    n_levels: Integers
    is_ordered: Flags
    is_averaged: Flags
    labels: Int32s
    n_classes: int
    min_cases: float
    side_share: float
    x_log_x: Floats
    last_with_code: UInt32s
    codes_seen: NDArray[np.uint64]
    words_seen: NDArray[np.uint64]


def make_splitter(examples: Examples, min_cases: float) -> Splitter:
    n_levels, is_ordered = examples.n_levels, examples.is_ordered
    is_many_valued = ~is_ordered & (n_levels >= _MANY_VALUES * examples.weights.sum())
    whole_numbers = np.arange(examples.n_rows + 1.0)
    highest = int(n_levels.max(initial=0))
    return Splitter(
        codes=examples.codes,
        n_levels=n_levels,
        is_ordered=is_ordered,
        is_averaged=~is_many_valued | is_many_valued.all(),
        labels=examples.labels,
        n_classes=examples.n_classes,
        min_cases=float(min_cases),
        side_share=_SIDE_SHARE / examples.n_classes,
        x_log_x=whole_numbers * np.log2(np.maximum(whole_numbers, 1)),
        last_with_code=np.zeros(highest + 1, np.uint32),
        codes_seen=np.zeros(highest // 64 + 1, np.uint64),
        words_seen=np.zeros(highest // 64**2 + 1, np.uint64),
    )


@kernel
def choose_test(splitter: Splitter, rows: UInt32s, all_weights: Floats) -> tuple[int, int, int]:
    """The best column, or NO_COLUMN; if it is ordered, also the codes on each side of its cut."""
    labels, weights, totals = _gather(splitter, rows, all_weights)
    n_columns, n_classes = len(splitter.n_levels), len(totals)
    gains, splits = np.empty(n_columns), np.empty(n_columns)
    lows, highs = np.empty(n_columns, np.int64), np.empty(n_columns, np.int64)
    cells, links = np.empty(2 * len(rows), _CELL), np.empty(len(rows), np.uint32)
    histogram, sides = np.empty(len(cells)), np.empty((3, n_classes))
    for column in range(n_columns):
        codes, n_bins = splitter.codes[column], (splitter.n_levels[column] + 1) * n_classes
        if n_bins < len(histogram):
            n_cells = _count(codes, rows, labels, weights, n_classes, histogram[:n_bins], cells)
        else:
            n_cells = _sort(splitter, codes, rows, labels, weights, links, cells)
        gains[column], splits[column], lows[column], highs[column] = _score(
            splitter, column, cells[:n_cells], totals, sides
        )
    best = _best_column(gains, splits, splitter.is_averaged)
    return (best, 0, 0) if best == NO_COLUMN else (best, lows[best], highs[best])


@kernel
def _best_column(gains: Floats, splits: Floats, is_averaged: Flags) -> int:
    """The highest gain ratio among the tests of at least average gain."""
    total, count = 0.0, 0
    for column, gain in enumerate(gains):
        if gain != _INVALID and is_averaged[column]:
            total, count = total + gain, count + 1
    best, best_ratio = NO_COLUMN, -_EPSILON
    for column, gain in enumerate(gains):
        if count and gain >= total / count - _EPSILON and splits[column] > _EPSILON:
            ratio = gain / splits[column]
            if ratio > best_ratio + _ROUNDING:
                best, best_ratio = column, ratio
    return best


@kernel
def _gather(
    splitter: Splitter, rows: UInt32s, all_weights: Floats
) -> tuple[UInt32s, Floats, Floats]:
    """The rows' labels and weights, and the class weights, numbering only the classes here."""
    labels, weights = np.empty(len(rows), np.uint32), np.empty(len(rows))
    numbers, totals = np.empty(splitter.n_classes, np.int64), np.empty(splitter.n_classes)
    numbers[:], totals[:], n_classes = -1, 0.0, 0
    for place, row in enumerate(rows):
        label = splitter.labels[row]
        if numbers[label] < 0:
            numbers[label], n_classes = n_classes, n_classes + 1
        labels[place], weights[place] = numbers[label], all_weights[row]
        totals[labels[place]] += weights[place]
    return labels, weights, totals[:n_classes]


@kernel
def _count(
    codes: Array,
    rows: UInt32s,
    labels: UInt32s,
    weights: Floats,
    n_classes: int,
    histogram: Floats,
    cells: Array,
) -> int:
    """Fill a cell for each code and class, in order of code. This suits many rows."""
    histogram[:] = 0.0
    for place in range(len(rows)):
        histogram[np.uint64(codes[rows[place]] * n_classes + labels[place])] += weights[place]
    n_cells = place = 0
    for code in range(len(histogram) // n_classes):
        for label in range(n_classes):
            cell = cells[n_cells]
            cell["code"], cell["label"], cell["weight"] = code, label, histogram[place]
            n_cells += histogram[place] > 0
            place += 1
    return n_cells


@kernel
def _sort(
    splitter: Splitter,
    codes: Array,
    rows: UInt32s,
    labels: UInt32s,
    weights: Floats,
    links: UInt32s,
    cells: Array,
) -> int:
    """Fill a cell for each row, in order of code. This suits few rows and many codes.

    The rows of each code form a linked list, and a two-level bit set gives the codes in order.
    """
    last, seen, words_seen = splitter.last_with_code, splitter.codes_seen, splitter.words_seen
    one = np.uint64(1)
    for place in range(len(rows)):
        code = np.uint64(codes[rows[place]])
        links[place], last[code] = last[code], place + 1
        seen[code >> 6] |= one << (code & 63)
        words_seen[code >> 12] |= one << (code >> 6 & 63)
    n_cells = 0
    for block in range(len(words_seen)):
        words, words_seen[block] = words_seen[block], 0
        while words:
            index, words = 64 * block + lowest_bit(words), words & (words - one)
            word, seen[index] = seen[index], 0
            while word:
                found, word = 64 * index + lowest_bit(word), word & (word - one)
                link, last[found] = last[found], 0
                while link:
                    cell, n_cells = cells[n_cells], n_cells + 1
                    cell["code"], cell["label"] = found, labels[link - 1]
                    cell["weight"], link = weights[link - 1], links[link - 1]
    return n_cells


@kernel
def _score(
    splitter: Splitter, column: int, cells: Array, totals: Floats, sides: Floats
) -> tuple[float, float, int, int]:
    """A column's gain (or _INVALID), its split information, and the codes around its best cut."""
    if cells[0]["code"] == cells[-1]["code"]:
        return _INVALID, 0.0, 0, 0
    table, total, known, known_terms, first = splitter.x_log_x, 0.0, 0.0, 0.0, 0
    for label in range(len(totals)):
        sides[0, label], sides[1, label] = 0.0, totals[label]
    while cells[first]["code"] == MISSING:
        sides[1, cells[first]["label"]] -= cells[first]["weight"]
        first += 1
    for label in range(len(totals)):
        sides[2, label] = _x_log_x(table, sides[1, label])
        known_terms += sides[2, label]
        total, known = total + totals[label], known + sides[1, label]
    if splitter.is_ordered[column]:
        remainder, branch_terms, low, high = _best_cut(
            splitter, cells[first:], sides, known, known_terms
        )
    else:
        remainder, branch_terms = _by_value(splitter, cells[first:], sides[0])
        low = high = 0
    gain = (_x_log_x(table, known) - known_terms - remainder) / total
    if gain <= (0.0 if splitter.is_ordered[column] else -_EPSILON):
        return _INVALID, 0.0, 0, 0
    split = _x_log_x(table, total) - branch_terms - _x_log_x(table, total - known)
    return gain, split / total, low, high


@kernel
def _by_value(splitter: Splitter, cells: Array, counts: Floats) -> tuple[float, float]:
    """The information left by a branch per value (infinite if invalid), and its w log w terms."""
    table, class_terms, branch_terms, weight = splitter.x_log_x, 0.0, 0.0, 0.0
    first = n_large = 0
    for place in range(len(cells)):
        counts[cells[place]["label"]] += cells[place]["weight"]
        weight += cells[place]["weight"]
        if place + 1 == len(cells) or cells[place + 1]["code"] != cells[place]["code"]:
            for other in range(first, place + 1):
                class_terms += _x_log_x(table, counts[cells[other]["label"]])
                counts[cells[other]["label"]] = 0.0
            branch_terms += _x_log_x(table, weight)
            n_large += weight >= splitter.min_cases - _ROUNDING
            first, weight = place + 1, 0.0
    return branch_terms - class_terms if n_large >= 2 else math.inf, branch_terms


@kernel
def _best_cut(
    splitter: Splitter, cells: Array, sides: Floats, known: float, class_terms: float
) -> tuple[float, float, int, int]:
    """As `_by_value` for the cut of most gain, charged for its choice; and the codes around it.

    `sides` holds each class's weight on the left, that on the right, and their c log c terms.
    """
    least = splitter.side_share * known
    least = splitter.min_cases if least <= splitter.min_cases else min(least, _SIDE_AT_MOST)
    least -= _ROUNDING
    table, left, n_cuts = splitter.x_log_x, 0.0, 0
    best, best_terms, best_place = math.inf, 0.0, 0
    for place in range(len(cells) - 1):
        label, weight = cells[place]["label"], cells[place]["weight"]
        left += weight
        if known - left < least:
            break
        sides[0, label] += weight
        sides[1, label] -= weight
        terms = _x_log_x(table, sides[0, label]) + _x_log_x(table, sides[1, label])
        class_terms, sides[2, label] = class_terms + (terms - sides[2, label]), terms
        if left >= least and cells[place]["code"] != cells[place + 1]["code"]:
            n_cuts += 1
            branch_terms = _x_log_x(table, left) + _x_log_x(table, known - left)
            if branch_terms - class_terms < best - _ROUNDING * known:
                best, best_terms, best_place = branch_terms - class_terms, branch_terms, place
    if not n_cuts:
        return math.inf, 0.0, 0, 0
    low, high = int(cells[best_place]["code"]), int(cells[best_place + 1]["code"])
    return best + math.log2(n_cuts), best_terms, low, high


@kernel
def _x_log_x(table: Floats, x: float) -> float:
    if x <= 0.0:
        return 0.0
    if x < len(table) and x == int(x):
        return table[np.uint64(x)]
    return x * math.log2(x)
