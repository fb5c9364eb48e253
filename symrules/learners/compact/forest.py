"""Randomised trees that vote on rows as they grow, and so are never stored.

To draw a split, a node picks two of its rows of different classes, and cuts between them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Flags, Floats, Int32s, Integers, UInt32s
from symrules.support.kernels import kernel

# Many categories are split off one at a time, which would take quadratic time without a limit.
_DEEPEST = 100
# A node scores its splits on this many rows at most. More would choose better, but slowly.
_MOST_SCORED = 256
_HIGHEST_CODE = 2**32 - 1


class TreeData(NamedTuple):
    """What trees grow on. `codes` may go on past the labelled rows, with rows to vote on."""

    codes: UInt32s
    is_ordered: Flags
    labels: Int32s
    n_classes: int


class Splits(NamedTuple):
    """Each split's column, code, and fall in Gini impurity.

    It parts the codes up to `code` from the higher ones, or else that code from all others.
    """

    columns: Integers
    codes: Integers
    gains: Floats


@kernel
def grow_tree(
    data: TreeData, sample: UInt32s, queries: UInt32s, votes: Int32s, tries: int, rng: Generator
) -> Splits:
    """Grow a tree on a shuffled sample until its leaves are pure, and vote on the `queries` rows.

    Each node takes the best of `tries` splits. `sample` and `queries` are left in another order.
    """
    columns, codes = np.empty(len(sample), np.int64), np.empty(len(sample), np.int64)
    gains, n_splits = np.empty(len(sample), np.float64), 0
    spare = np.empty(len(sample) + len(queries), np.uint32)
    scratch = np.zeros((4, max(_MOST_SCORED, data.n_classes)), np.int64)
    pending = [(0, len(sample), 0, len(queries), 0)]
    while pending:
        start, stop, first, last, depth = pending.pop()
        rows, reached = sample[start:stop], queries[first:last]
        gain, column, low, high = _choose_split(data, rows, tries, scratch, rng)
        if gain < 0 or depth == _DEEPEST:
            for row in reached:
                votes[row] = data.labels[rows[0]]
            continue
        middle = start + _partition(data.codes[column], low, high, rows, spare)
        between = first + _partition(data.codes[column], low, high, reached, spare)
        pending.append((start, middle, first, between, depth + 1))
        pending.append((middle, stop, between, last, depth + 1))
        columns[n_splits], gains[n_splits] = column, gain
        codes[n_splits] = low - 1 if high == _HIGHEST_CODE else high
        n_splits += 1
    return Splits(columns[:n_splits], codes[:n_splits], gains[:n_splits])


@kernel
def _choose_split(
    data: TreeData, rows: UInt32s, tries: int, scratch: Integers, rng: Generator
) -> tuple[float, int, int, int]:
    """The gain, column and range of codes of the best split tried; a negative gain for none."""
    codes, is_ordered, labels, _ = data
    best = (-1.0, 0, 0, 0)
    if _other_class(labels, rows, labels[rows[0]], len(rows) - 1) < 0:
        return best
    scored = rows[:_MOST_SCORED]
    places, totals, inside = scratch[0], scratch[1], scratch[2]
    n_classes = _number_classes(labels, scored, places, totals, scratch[3])
    for _ in range(8 * (tries + len(codes))):
        column, one = int(rng.random() * len(codes)), rows[int(rng.random() * len(rows))]
        other = _other_class(labels, rows, labels[one], int(rng.random() * len(rows)))
        values = codes[column]
        low: Any = np.int64(values[one])  # In a kernel, int() would leave it unsigned.
        high: Any = np.int64(values[other])
        if low == high:
            continue
        if not is_ordered[column]:
            high = low
        elif low and high:
            cut = min(low, high) + int(rng.random() * abs(high - low))
            low, high = (1, cut) if low < high else (cut + 1, _HIGHEST_CODE)
        else:
            low = high = 0
        size, spread = 0, 0
        for index, row in enumerate(scored):
            is_inside = (low <= values[row]) & (values[row] <= high)
            inside[np.uint64(places[index])] += is_inside
            size += is_inside
        for place in range(n_classes):
            spread += (inside[place] * len(scored) - totals[place] * size) ** 2
            inside[place] = 0
        gain = len(rows) * spread / max(1, size * (len(scored) - size) * len(scored) ** 2)
        if gain > best[0]:
            best = (gain, column, low, high)
        tries -= 1
        if not tries:
            break
    return best


@kernel
def _other_class(labels: Int32s, rows: UInt32s, label: int, start: int) -> Any:
    """The first row of another class, searching backwards from `start` with wrapping; or -1."""
    for place in range(start, start - len(rows), -1):
        if labels[rows[place]] != label:
            return np.int64(rows[place])
    return -1


@kernel
def _number_classes(
    labels: Int32s, rows: UInt32s, places: Integers, totals: Integers, numbers: Integers
) -> int:
    """Number and count the classes of these rows, so that absent classes cost nothing."""
    n_classes = 0
    for index, row in enumerate(rows):
        if not numbers[labels[row]]:
            totals[n_classes] = 0
            n_classes += 1
            numbers[labels[row]] = n_classes
        places[index] = numbers[labels[row]] - 1
        totals[places[index]] += 1
    for row in rows:
        numbers[labels[row]] = 0
    return n_classes


@kernel
def _partition(values: UInt32s, low: int, high: int, rows: UInt32s, spare: UInt32s) -> int:
    """Move the rows with a code in the range to the front, keeping their order; count them."""
    n_inside = n_outside = 0
    for row in rows:
        is_inside = (low <= values[row]) & (values[row] <= high)
        rows[np.uint64(n_inside)] = spare[np.uint64(n_outside)] = row
        n_inside += is_inside
        n_outside += 1 - is_inside
    outside = rows[n_inside:]
    for place in range(n_outside):
        outside[place] = spare[place]
    return n_inside
