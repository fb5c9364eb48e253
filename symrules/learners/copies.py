"""Finding rows that are copies, as against rows that are equal because there are few values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.learners.examples import Examples
from symrules.learners.tables import table_of
from symrules.schema import Kind

# Rows are copies if this many times more of them are equal than chance explains. A lower factor
# would mistake correlated columns for copying, and a higher one would miss it in narrow tables.
_BEYOND_CHANCE = 4
# A row that is repeated beyond both limits is a common case and no copy, so folds may share it.
_COMMON_ROWS, _COMMON_SHARE = 10, 0.05
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Any large odd number would do.


def distinct_examples(examples: Examples) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows that copy no earlier one, and the place among them of each row's original."""
    rows, hashes = np.arange(examples.n_rows), np.zeros(examples.n_rows, np.uint64)
    for codes in examples.codes:
        hashes = hashes * _MIXER + codes
    # Most tables have no equal rows, and this tells so without sorting each column.
    if np.diff(np.sort(hashes)).all():
        return rows, rows
    return np.unique(originals(table_of(examples)), return_inverse=True)


def originals(table: Table) -> NDArray[np.intp]:
    """For each row, the first row of which it is a copy, or else itself.

    Where rows are equal by nature, many more are nearly equal: they agree on the first columns,
    and only the rest tell them apart. From those pairs, and the chance of agreeing on the rest,
    comes the number of equal pairs to expect.
    """
    rows = np.arange(table.n_rows)
    numbered = {name: _numbered(cells.array) for name, cells in table.cells.items()}
    varied = [name for name, (_, counts) in numbered.items() if len(counts) > 1]
    columns = sorted((numbered[name] for name in varied), key=lambda column: -len(column[1]))
    groups, sizes = _numbered(np.zeros(table.n_rows))
    agreeing = []  # the pairs of rows that agree on all columns before each
    for codes, counts in columns:
        agreeing.append(_n_pairs(sizes))
        groups, sizes = _numbered(groups * len(counts) + codes)
        if len(sizes) == table.n_rows:
            return rows
    if not columns:
        return rows
    n_equal = _n_pairs(sizes)
    # Nearly equal pairs gather round the common rows, whose values agree more often than most.
    weights = sizes[groups] / np.square(sizes).sum()
    by_pair = [np.square(np.bincount(codes, weights)).sum() for codes, _ in columns]
    on_the_rest = np.cumprod(by_pair[::-1])[::-1]
    on_the_rest[0] = np.prod([_agreement(table.cells[name]) for name in varied])
    expected = ((np.array(agreeing) - n_equal) * on_the_rest / (1 - on_the_rest)).max()
    if n_equal <= _BEYOND_CHANCE * expected + 1:  # One pair can always be chance.
        return rows
    is_common = sizes > max(_COMMON_ROWS, _COMMON_SHARE * table.n_rows)
    first = np.unique(groups, return_index=True)[1]
    return np.where(is_common[groups], rows, first[groups])


def _agreement(cells: Cells) -> float:
    """The chance that two unrelated rows have the same value."""
    values, counts = np.unique(cells.array, return_counts=True)
    chance = float(np.square(counts / len(cells.array)).sum())
    values = values[np.isfinite(values)] / 2  # Halved, so that no difference overflows.
    if cells.column.kind is Kind.NUMBER and len(values) > 2:
        # Copies inflate that chance, but not the precision to which the column was measured.
        return min(chance, 2 * float(np.diff(values).min() / (np.ptp(values) or 1)))
    return chance


def _numbered(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each row's place among the distinct values, and the rows that have each."""
    return np.unique(values, return_inverse=True, return_counts=True)[1:]


def _n_pairs(sizes: NDArray[np.intp]) -> int:
    return int((sizes * (sizes - 1) // 2).sum())
