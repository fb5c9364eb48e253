"""1R's division of a column into branches, each of which predicts its commonest class."""

from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Array, Floats, Int32s, Integers
from symrules.learners.examples import MISSING, Examples
from symrules.support.kernels import kernel

# A table of codes by classes beats sorting the rows while it has at most this many cells a row.
_CELLS_PER_ROW = 8


class Buckets(NamedTuple):
    """By rising code: each branch's lowest and highest code, its class, and its rows' weight.

    `gains` is the weight that it gets right, less that which the default would.
    """

    spans: Integers
    labels: Integers
    errors: Floats
    total: Floats
    gains: Floats


def make_buckets(
    examples: Examples, weights: Floats, min_bucket: int, default: int, column: int
) -> Buckets:
    """Gaps and categories stand alone, and ordered values form intervals.

    Ties go to the lowest label. `weights` are as `weights.row_weights` gives them.
    """
    codes, labels, n_classes = examples.codes[column], examples.labels, examples.n_classes
    n_codes = int(examples.n_levels[column]) + 1
    if (n_cells := n_codes * n_classes) <= _CELLS_PER_ROW * len(codes):
        cells, masses = np.empty(min(n_cells, len(codes) + 1), np.int64), np.zeros(n_cells)
        tally = masses if len(weights) else np.zeros(n_cells, np.int32)  # Integers add faster.
        cells = cells[: _tabulate(codes, labels, n_classes, weights, tally, cells, masses)]
    else:
        cells, places = np.unique(codes.astype(np.int64) * n_classes + labels, return_inverse=True)
        masses = np.bincount(places, weights if len(weights) else None).astype(np.float64)
    last_alone = MISSING if examples.columns[column].kind.is_ordered else n_codes
    # Every interval but the last holds `min_bucket`, and the gaps add a branch.
    n_full = int(masses[: len(cells)].sum() / min_bucket)
    room = min(n_codes, n_full + 3) if last_alone == MISSING else n_codes
    spans, sums = np.empty((room, 3), np.int64), np.empty((room, 3))
    held = np.zeros(n_classes)
    n_buckets = _gather(cells, masses, last_alone, min_bucket, default, held, spans, sums)
    spans, sums = spans[:n_buckets].copy(), sums[:n_buckets].copy()
    return Buckets(spans[:, :2], spans[:, 2], sums[:, 0], sums[:, 1], sums[:, 2])


@kernel
def _tabulate(
    codes: Array,
    labels: Int32s,
    n_classes: int,
    weights: Floats,
    tally: Array,
    cells: Integers,
    masses: Floats,
) -> int:
    """List the cells (code * n_classes + label) that hold rows, and their weights; count them."""
    for row in range(len(codes)):
        cell = np.uint64(np.int64(codes[row]) * n_classes + labels[row])
        if len(weights):
            tally[cell] += weights[row]
        else:
            tally[cell] += 1
    n_held = 0
    for each in range(len(masses)):
        cells[n_held], masses[n_held] = each, tally[each]
        n_held += masses[n_held] > 0
    return n_held


@kernel
def _gather(
    cells: Integers,
    masses: Floats,
    last_alone: int,
    min_bucket: int,
    default: int,
    held: Floats,
    spans: Integers,
    sums: Floats,
) -> int:
    """Fill buckets from the left, and fuse neighbours of one class; return how many there are.

    Codes up to `last_alone` join no other. `held` has the open bucket's weight by class.
    """
    n_classes, last, cell = len(held), -1, 0
    while cell < len(cells):
        lowest = highest = cells[cell] // n_classes
        majority, total = 0, 0.0
        while cell < len(cells):
            code, stop, top = cells[cell] // n_classes, cell, cell
            while stop < len(cells) and cells[stop] < (code + 1) * n_classes:
                top = stop if masses[stop] > masses[top] else top
                stop += 1
            joins = held[majority] < min_bucket or cells[top] - code * n_classes == majority
            if code > lowest and (lowest <= last_alone or not joins):
                break
            for each in range(cell, stop):
                label = cells[each] - code * n_classes
                held[label] += masses[each]
                total += masses[each]
                if (held[label], -label) > (held[majority], -majority):
                    majority = label
            highest, cell = code, stop
        if last < 0 or spans[last, 0] <= last_alone or spans[last, 2] != majority:
            last += 1
            spans[last, 0], spans[last, 2], sums[last] = lowest, majority, 0
        spans[last, 1] = highest
        sums[last, 0] += total - held[majority]
        sums[last, 1] += total
        sums[last, 2] += held[majority] - held[default]
        held.fill(0)
    return last + 1
