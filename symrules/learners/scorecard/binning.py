"""Each column's codes gathered into a few bins, for histograms and trees."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Flags, Integers
from symrules.learners.examples import MISSING, Examples

# More bins find narrower steps and take longer to scan. Thresholds leave the grid when polished.
N_BINS = 128
RARE = N_BINS - 1


@dataclass(frozen=True)
class Bins:
    """Bin 0 holds the gaps. The categories that are too rare for a bin of their own share `RARE`.

    Attributes
    ----------
    of_rows : uint8 of shape (n_columns, n_rows)
    codes : int64 of shape (n_columns, N_BINS)
        A bin's category, or the highest code of an ordered bin.
    """

    of_rows: NDArray[np.uint8]
    codes: Integers
    is_ordered: Flags

    @property
    def n_rows(self) -> int:
        return self.of_rows.shape[1]


def bin_columns(examples: Examples) -> Bins:
    of_rows, is_ordered = np.empty(examples.codes.shape, np.uint8), examples.is_ordered
    codes = np.zeros((len(of_rows), N_BINS), np.int64)
    for column, line in enumerate(examples.codes):
        counts = np.bincount(line)
        counts[MISSING] = 0
        seen = np.flatnonzero(counts)
        if is_ordered[column]:
            kept = seen[_quantiles(counts[seen])]
            bin_of = kept.searchsorted(np.arange(len(counts))) + 1
        else:
            kept = np.sort(seen[np.argsort(-counts[seen], kind="stable")[: RARE - 1]])
            bin_of = np.full(len(counts), RARE)
            bin_of[kept] = np.arange(len(kept)) + 1
        bin_of[MISSING] = MISSING
        of_rows[column], codes[column, 1 : len(kept) + 1] = bin_of[line], kept
    return Bins(of_rows, codes, is_ordered)


def _quantiles(counts: Integers) -> Integers:
    """Where each bin ends. Roots of the counts keep one common value from using up the bins."""
    if len(counts) < RARE:
        return np.arange(len(counts))
    totals = np.sqrt(counts).cumsum()
    return np.unique(totals.searchsorted(np.linspace(0, totals[-1], RARE)[1:]))
