"""Codes gathered into few enough bins to count quickly, with a way back to each bin's rows."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Array, Flags, Integers, UInt32s
from symrules.learners.examples import Examples
from symrules.learners.intrinsics import prefetch
from symrules.support.kernels import kernel
from symrules.support.threads import map_columns

# Scanning costs a step per bin and refining a step per row of a bin, so a root balances them.
_BINS_PER_ROOT_OF_ROWS = 0.6
# Rows that stay in the cache while their columns are written one by one.
_ROWS_PER_CALL = 2**11
_ROWS_AHEAD = 32  # Fetched early enough to hide the wait for memory, yet still cached when read.


class Bins(NamedTuple):
    """The bins of all columns, numbered end to end. A column's first bin holds its gaps.

    A *fine* bin holds one code. A *coarse* bin holds a run of codes of an ordered column, and
    lists its rows, so that a search can look inside it.

    Attributes
    ----------
    of_row : uint16 or uint32 of shape (n_rows, n_columns)
        Each cell's bin, counted from its column's first.
    first : uint64 of shape (n_columns + 1,)
        Each column's first bin.
    is_ordered : bool of shape (n_columns,)
    extents : int64 of shape (n_bins, 3)
        Each bin's lowest code, and its start and stop in `members`, which are equal if it is fine.
    members : uint32
        The rows of each coarse bin, by rising code.
    """

    of_row: Array
    first: NDArray[np.uint64]
    is_ordered: Flags
    extents: Integers
    members: UInt32s


def make_bins(examples: Examples) -> Bins:
    n_rows, n_levels, is_ordered = examples.n_rows, examples.n_levels, examples.is_ordered
    n_wanted = math.ceil(_BINS_PER_ROOT_OF_ROWS * math.sqrt(n_rows))
    is_coarse = is_ordered & (n_levels > n_wanted)
    place_of = np.where(is_coarse, is_coarse.cumsum() - 1, -1)  # Among the coarse columns.
    coarse_bins = np.empty((is_coarse.sum(), n_rows), np.uint16)
    members = np.empty(coarse_bins.size, np.uint32)

    def extents_of(column: int) -> Integers:
        n_codes, place = n_levels[column] + 1, place_of[column]
        if place < 0:
            return np.arange(n_codes)[:, None] * np.array([1, 0, 0])
        # Two neighbouring bins hold over `width` rows, so there are at most twice `n_wanted`.
        extents, width = np.zeros((2 * n_wanted + 2, 3), np.int64), n_rows / n_wanted
        codes, by_code = examples.codes[column], np.zeros((n_codes, 2), np.uint32)
        n_bins = _cut(codes, width, by_code, extents, coarse_bins[place], members, place * n_rows)
        return extents[:n_bins]

    by_column = map_columns(extents_of, range(len(n_levels)), n_levels.max(initial=0))
    extents = [np.empty((0, 3), np.int64), *by_column]
    sizes = [len(each) for each in extents]
    of_row = np.empty((n_rows, len(n_levels)), np.uint16 if max(sizes) <= 2**16 else np.uint32)
    for start in range(0, n_rows, _ROWS_PER_CALL):
        _interleave(examples.codes, coarse_bins, place_of, of_row, start)
    first = np.cumsum(sizes, dtype=np.uint64)
    return Bins(of_row, first, is_ordered, np.concatenate(extents), members)


@kernel
def _cut(
    codes: Array,
    width: float,
    by_code: UInt32s,
    extents: Integers,
    bins: NDArray[np.uint16],
    members: UInt32s,
    start: int,
) -> int:
    """Cut a column into bins of at most `width` rows, or of one code; return how many.

    Its rows go into `members` from `start`. For that counting sort, `by_code` holds each code's
    bin and next place.
    """
    for row in range(len(codes)):
        prefetch(by_code, 2 * np.int64(codes[min(row + _ROWS_AHEAD, len(codes) - 1)]))
        by_code[codes[row], 1] += 1
    current, opened, place = 0, 0, int(by_code[0, 1])
    by_code[0, 1] = 0
    for code in range(1, len(by_code)):
        n_holders = int(by_code[code, 1])
        if code == 1 or place + n_holders - opened > width:
            current, opened = current + 1, place
            extents[current, 0] = code
        else:
            extents[current, 1], extents[current, 2] = start + opened, start + place + n_holders
        by_code[code, 0], by_code[code, 1] = current, place
        place += n_holders
    for row in range(len(codes)):
        prefetch(by_code, 2 * np.int64(codes[min(row + _ROWS_AHEAD, len(codes) - 1)]))
        bins[row], members[start + by_code[codes[row], 1]] = by_code[codes[row], 0], row
        by_code[codes[row], 1] += 1
    return current + 1


@kernel
def _interleave(
    codes: Array, coarse_bins: NDArray[np.uint16], place_of: Integers, of_row: Array, start: int
) -> None:
    """Write the bins of a block of rows. A column that is not coarse has its codes as bins."""
    for column in range(len(codes)):
        place = place_of[column]
        for row in range(np.uint64(start), np.uint64(min(start + _ROWS_PER_CALL, len(of_row)))):
            of_row[row, column] = codes[column, row] if place < 0 else coarse_bins[place, row]
