"""Codes gathered into few enough bins to count quickly, with a way back to each bin's rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from symrules.search.examples import Examples
from symrules.search.threads import map_columns

# Scanning costs a step per bin and refining a step per row of a bin, so a root balances them.
_BINS_PER_ROOT_OF_ROWS = 1.5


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

    of_row: NDArray[Any]
    first: NDArray[np.uint64]
    is_ordered: NDArray[np.bool_]
    extents: NDArray[np.int64]
    members: NDArray[np.uint32]


def make_bins(examples: Examples) -> Bins:
    n_rows, n_levels, is_ordered = examples.n_rows, examples.n_levels, examples.is_ordered
    n_wanted = math.ceil(_BINS_PER_ROOT_OF_ROWS * math.sqrt(n_rows))
    is_coarse = is_ordered & (n_levels > n_wanted)
    # Any two neighbouring bins overflow one, so there are at most twice as many as wanted.
    most_bins = np.where(is_coarse, 2 * n_wanted + 2, n_levels + 1)
    bin_type = np.uint16 if most_bins.max(initial=0) <= 2**16 else np.uint32
    of_row = np.empty((n_rows, len(n_levels)), bin_type)
    members = np.empty(n_rows * is_coarse.sum(), np.uint32)
    starts = n_rows * (is_coarse.cumsum() - 1)

    def bin_column(column: int) -> NDArray[np.int64]:
        codes, extents = examples.codes[column], np.zeros((most_bins[column], 3), np.int64)
        if not is_coarse[column]:
            of_row[:, column], extents[:, 0] = codes, np.arange(len(extents))
            return extents
        by_code = np.zeros((n_levels[column] + 1, 2), np.uint32)
        n_bins = _cut(codes, n_rows / n_wanted, starts[column], by_code, extents)
        _fill(codes, by_code, of_row, column, members[starts[column] :])
        return extents[:n_bins]

    extents = [np.empty((0, 3), np.int64), *map_columns(bin_column, range(len(n_levels)), n_rows)]
    first = np.cumsum([len(each) for each in extents], dtype=np.uint64)
    return Bins(of_row, first, is_ordered, np.concatenate(extents), members)


@njit(cache=True, nogil=True)
def _cut(
    codes: NDArray[Any],
    width: float,
    start: int,
    by_code: NDArray[np.uint32],
    extents: NDArray[np.int64],
) -> int:
    """Cut the codes into bins of at most `width` rows, or of one code; return how many.

    `by_code` gets each code's bin, and the place of its first row in the column's members.
    """
    for code in codes:
        by_code[code, 1] += 1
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
    return current + 1


@njit(cache=True, nogil=True)
def _fill(
    codes: NDArray[Any],
    by_code: NDArray[np.uint32],
    of_row: NDArray[Any],
    column: int,
    members: NDArray[np.uint32],
) -> None:
    for row in range(len(codes)):
        code = codes[row]
        of_row[row, column], members[by_code[code, 1]] = by_code[code, 0], row
        by_code[code, 1] += 1
