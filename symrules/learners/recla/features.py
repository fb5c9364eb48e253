"""A raw table as the matrix of finite numbers that a scikit-learn classifier needs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from symrules.data.table import Cells, Table
from symrules.learners.arrays import Array, Floats
from symrules.learners.common_categories import common_codes


@dataclass(frozen=True)
class Features:
    """By column, the median that fills its gaps, or the common categories, which go one-hot."""

    learned: dict[str, Any]

    @classmethod
    def of(cls, table: Table) -> Features:
        return cls({name: _summary(cells) for name, cells in table.cells.items()})

    def matrix(self, table: Table) -> Floats:
        """Of shape (n_rows, n_features); one constant feature if there is no other."""
        blocks = [_block(table.cells[name], summary) for name, summary in self.learned.items()]
        matrix = np.hstack([np.empty((table.n_rows, 0)), *blocks])
        return matrix if matrix.shape[1] else np.zeros((table.n_rows, 1))


def _summary(cells: Cells) -> Any:
    if cells.column.kind.is_ordered:
        finite = cells.array[np.isfinite(cells.array)]
        return np.median(finite) if len(finite) else 0.0
    return common_codes(cells)


def _block(cells: Cells, summary: Any) -> Array:
    values = cells.array[:, None]
    if cells.column.kind.is_ordered:
        return np.where(np.isfinite(values), values, summary)
    return values == summary
