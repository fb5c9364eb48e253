"""Randomised trees that vote on rows as they grow, and so are never stored.

To draw a split, a node picks two of its rows of different classes, and cuts between them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Flags, Floats, Int32s, Integers, UInt32s
from symrules.support.kernels import inlined_kernel, lean_inner_kernel, lean_kernel

# Many categories are split off one at a time, which would take quadratic time without a limit.
_DEEPEST = 100
# A node scores its splits on this many rows at most. More would choose better, but slowly.
_MOST_SCORED = 96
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


def grow_tree(
    data: TreeData, sample: UInt32s, queries: UInt32s, votes: Int32s, tries: int, rng: Generator
) -> Splits:
    """Grow a tree on a shuffled sample until its leaves are pure, and vote on the `queries` rows.

    Each node takes the best of `tries` splits. `sample` and `queries` are left in another order.
    """
    size = len(sample)
    splits = Splits(np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size))
    spare, pending = np.empty(size + len(queries), np.uint32), np.empty((_DEEPEST + 2, 5), np.int64)
    scratch = np.zeros((6, max(_MOST_SCORED, data.n_classes) + 1), np.uint32)
    pending[0] = 0, size, 0, len(queries), 0
    n_splits = _grow(data, sample, queries, votes, tries, splits, pending, spare, scratch, rng)
    return Splits(splits.columns[:n_splits], splits.codes[:n_splits], splits.gains[:n_splits])


@lean_kernel
def _grow(
    data: TreeData,
    sample: UInt32s,
    queries: UInt32s,
    votes: Int32s,
    tries: int,
    splits: Splits,
    pending: Integers,
    spare: UInt32s,
    scratch: UInt32s,
    rng: Generator,
) -> int:
    """`pending` is a stack of nodes: a span of the sample, a span of the queries, and a depth."""
    n_splits, top = 0, 0
    while top >= 0:
        node = pending[top]
        start, stop, first, last, depth = node[0], node[1], node[2], node[3], node[4]
        rows, reached = sample[start:stop], queries[first:last]
        gain, column, low, high = -1.0, 0, 0, 0
        if depth < _DEEPEST and len(reached):
            n_tries = min(tries, 2 * len(rows) - 3)  # A few rows have few splits to choose from.
            gain, column, low, high = _choose_split(data, rows, n_tries, scratch, rng)
        if gain < 0:
            for place in range(len(reached)):
                votes[reached[place]] = data.labels[rows[0]]
            top -= 1
            continue
        middle = start + _partition(data.codes[column], low, high, rows, spare)
        between = first + _partition(data.codes[column], low, high, reached, spare)
        node[1], node[3], node[4] = middle, between, depth + 1
        node, top = pending[top + 1], top + 1
        node[0], node[1], node[2], node[3], node[4] = middle, stop, between, last, depth + 1
        splits.columns[n_splits], splits.gains[n_splits] = column, gain
        splits.codes[n_splits] = low - 1 if high == _HIGHEST_CODE else high
        n_splits += 1
    return n_splits


@inlined_kernel
def _choose_split(
    data: TreeData, rows: UInt32s, tries: int, scratch: UInt32s, rng: Generator
) -> tuple[float, int, int, int]:
    """The gain, column and range of codes of the best split tried; a negative gain for none."""
    codes, is_ordered, labels, _ = data
    best = (-1.0, 0, 0, 0)
    scored, starts, n_inside, places = scratch[0], scratch[1], scratch[2], scratch[3]
    n_scored = min(len(rows), _MOST_SCORED)
    n_classes = _sort_by_class(labels, rows, n_scored, scratch)
    if n_classes == 1:
        return best
    for _ in range(8 * (tries + len(codes))):
        # One draw has digits enough for the column, the two rows and the cut.
        column, chance = _pick(len(codes), rng.random())
        one, chance = _pick(n_scored, chance)
        start, stop = np.int64(starts[places[one]]), np.int64(starts[places[one] + 1])
        other, chance = _pick(n_scored - (stop - start), chance)
        other += (stop - start) * (other >= start)
        values = codes[column]
        low: Any = np.int64(values[scored[one]])  # In a kernel, int() would leave it unsigned.
        high: Any = np.int64(values[scored[other]])
        if low == high:
            continue
        if not is_ordered[column]:
            high = low
        elif low and high:
            cut = min(low, high) + int(chance * abs(high - low))
            low, high = (1, cut) if low < high else (cut + 1, _HIGHEST_CODE)
        else:
            low = high = 0
        size = 0
        for index in range(n_scored):
            size += _is_within(values[scored[index]], low, high)
            n_inside[index + 1] = size
        spread: Any = 0
        for place in range(n_classes):
            inside = np.int64(n_inside[starts[place + 1]] - n_inside[starts[place]])
            spread += (inside * n_scored - np.int64(starts[place + 1] - starts[place]) * size) ** 2
        gain = len(rows) * spread / max(1, size * (n_scored - size) * n_scored**2)
        if gain > best[0]:
            best = (gain, column, low, high)
        tries -= 1
        if not tries:
            break
    return best


@lean_inner_kernel
def _sort_by_class(labels: Int32s, rows: UInt32s, n_scored: int, scratch: UInt32s) -> int:
    """List the first rows by class, with each one's class and where each class starts.

    Only the classes present are numbered, so absent ones cost nothing. Returns how many they are.
    The lines of `scratch` are the rows, the starts, a running count for `_choose_split`, each
    row's class number, a count by label that is left zero, and the labels present.
    """
    scored, starts, places, counts = scratch[0], scratch[1], scratch[3], scratch[4]
    # The scored rows have two classes if the node does.
    for index in range(1, len(rows)):
        if labels[rows[index]] != labels[rows[0]]:
            if index >= n_scored:
                rows[1], rows[index] = rows[index], rows[1]
            break
    else:
        return 1
    present, n_classes = scratch[5], 0
    for index in range(n_scored):
        label = np.uint32(labels[rows[index]])
        present[n_classes] = label
        n_classes += counts[label] == 0
        counts[label] += 1
    for place in range(n_classes):
        starts[place + 1] = starts[place] + counts[present[place]]
        counts[present[place]] = starts[place]
        for index in range(starts[place], starts[place + 1]):
            places[index] = place
    for index in range(n_scored):
        label = np.uint32(labels[rows[index]])
        scored[counts[label]] = rows[index]
        counts[label] += 1
    for place in range(n_classes):
        counts[present[place]] = 0
    return n_classes


@lean_inner_kernel
def _pick(count: int, chance: float) -> tuple[int, float]:
    """One of so many, and the chance that is left over."""
    picked = int(chance * count)
    return picked, chance * count - picked


@lean_inner_kernel
def _is_within(code: int, low: int, high: int) -> Any:
    return np.uint64(np.int64(code) - low) <= np.uint64(high - low)


@lean_inner_kernel
def _partition(values: UInt32s, low: int, high: int, rows: UInt32s, spare: UInt32s) -> int:
    """Move the rows with a code in the range to the front, keeping their order; count them."""
    n_inside = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[np.uint64(n_inside)] = spare[np.uint64(place - n_inside)] = row
        n_inside += _is_within(values[row], low, high)
    outside = rows[n_inside:]
    for place in range(len(outside)):
        outside[place] = spare[place]
    return n_inside
