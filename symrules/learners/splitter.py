"""Quick, rough best cuts of many lines of numbers at once, for screening them."""

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Flags, Floats, Integers
from symrules.support.kernels import kernel

Bins = NDArray[np.uint8]

N_BINS = 16  # More find cuts more exactly, and take longer.
_ROWS_PER_BIN = 8  # The values sorted to place the edges. More make the bins more even.


def bin_lines(values: Floats, cuts_at_zero: Flags) -> Bins:
    """Each line of values in bins of about equal size, with gaps in the lowest."""
    some = np.sort(values[:, :: -(-values.shape[1] // (_ROWS_PER_BIN * N_BINS))], axis=1)
    edges = some[:, np.arange(N_BINS - 1) * some.shape[1] // (N_BINS - 1)]
    edges[cuts_at_zero, 0] = 0
    bins = np.zeros(values.shape, np.uint8)
    _count_edges_below(np.ascontiguousarray(values), np.ascontiguousarray(edges), bins)
    return bins


class Splitter:
    """Lines of bins, and the class of each row."""

    def __init__(self, bins: Bins, labels: Integers) -> None:
        self.bins, self._labels = bins, labels
        sizes = np.arange(len(labels) + 1)
        self._x_log_x = sizes * np.log(np.maximum(sizes, 1))

    def best_cuts(self, rows: Integers) -> tuple[Floats, Integers]:
        """For each line, the most log-likelihood that a cut gains, and the last bin below it."""
        _, labels, totals = np.unique(self._labels[rows], return_inverse=True, return_counts=True)
        gains = np.zeros((len(self.bins), N_BINS))
        if len(totals) > 1:
            counts = np.zeros((len(totals), N_BINS), np.int64)
            _cut_likelihoods(self.bins, rows, labels, totals, self._x_log_x, counts, gains)
        return gains.max(axis=1) - gains[:, -1], gains.argmax(axis=1)


@kernel
def _count_edges_below(values: Floats, edges: Floats, bins: Bins) -> None:
    for line in range(len(values)):
        for place in range(edges.shape[1]):
            edge = edges[line, place]
            for row in range(values.shape[1]):
                bins[line, row] += values[line, row] > edge


@kernel
def _cut_likelihoods(
    bins: Bins,
    rows: Integers,
    labels: Integers,
    totals: Integers,
    x_log_x: Floats,
    counts: Integers,
    likelihoods: Floats,
) -> None:
    """Find the log-likelihood of the rows' classes under each cut. The last cut parts nothing."""
    for line in range(len(bins)):
        for place in range(len(rows)):
            counts[np.uint64(labels[place]), bins[line, np.uint64(rows[place])]] += 1
        for cut in range(N_BINS):
            n_below, likelihood = 0, 0.0
            for label in range(len(totals)):
                below = counts[label, cut]
                counts[label, cut] = 0
                if cut + 1 < N_BINS:
                    counts[label, cut + 1] += below
                n_below += below
                likelihood += x_log_x[np.uint64(below)] + x_log_x[np.uint64(totals[label] - below)]
            likelihoods[line, cut] = likelihood - x_log_x[n_below] - x_log_x[len(rows) - n_below]
