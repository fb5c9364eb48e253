"""The best test to add to a term, for each column, from histograms of the loss's derivatives."""

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Flags, Floats, Integers
from symrules.learners.scorecard.binning import N_BINS, RARE
from symrules.support.kernels import kernel


@kernel
def best_splits(
    bins: NDArray[np.uint8],
    is_ordered: Flags,
    term: NDArray[np.float32],
    residuals: Floats,
    curvatures: Floats,
    ridge: float,
) -> tuple[Floats, Integers]:
    """For each column, the most that a split of the term's rows gains, and the bin that makes it.

    `bins` has shape (n_rows, n_columns). A split parts one bin from the rest or, in an ordered
    column, the known values up to a bin or above it. It gains by giving each part its own amount.
    Ties go to the lowest bin.
    """
    n_columns = len(is_ordered)
    sums, total, mass = np.zeros((n_columns, N_BINS, 2)), 0.0, 0.0
    for row in range(len(term)):
        if term[row]:
            residual, curvature = residuals[row] * term[row], curvatures[row] * term[row] ** 2
            total, mass = total + residual, mass + curvature
            for column in range(n_columns):
                sums[column, bins[row, column], 0] += residual
                sums[column, bins[row, column], 1] += curvature
    gains, places = np.zeros(n_columns), np.zeros(n_columns, np.int64)
    unsplit = total**2 / (mass + ridge)
    for column in range(n_columns):
        part = part_mass = 0.0
        for place in range(RARE):
            if not sums[column, place, 1]:
                continue
            part, part_mass = part + sums[column, place, 0], part_mass + sums[column, place, 1]
            # The gaps go with one side or the other, whichever the test is not on.
            for gaps in range(2 if place and sums[column, 0, 1] else 1):
                one = part + gaps * sums[column, 0, 0]
                one_mass = part_mass + gaps * sums[column, 0, 1]
                gain = one**2 / (one_mass + ridge) + (total - one) ** 2 / (mass - one_mass + ridge)
                if gain - unsplit > gains[column]:
                    gains[column], places[column] = gain - unsplit, place
            if not (place and is_ordered[column]):
                part = part_mass = 0.0
    return gains, places
