"""The one typed table that learners and engines read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from symrules.rules import Value
from symrules.schema import Column, Kind, from_days

MISSING_CODE = -1
EXACT_INTEGERS = 2**53  # beyond this, two whole numbers may be the same float
NUMERIC_KINDS = (Kind.NUMBER, Kind.INTEGER)


@dataclass(frozen=True, slots=True)
class Cells:
    """A column with its values, in one contiguous array that nobody may write to.

    An ordered column holds float64 with NaN for a gap, and dates as `schema.to_days` gives
    them. Any other holds int32 codes into `column.categories`, with `MISSING_CODE` for a gap;
    a Boolean column's categories are `schema.BOOLEAN_CATEGORIES`.

    `declared` is the model's column, if the cells were read as one. It may list fewer categories.
    If it `is_ordinal`, its categories run from least to greatest, and a learner may test ranges.
    """

    column: Column
    array: NDArray[Any]
    declared: Column | None = None
    is_ordinal: bool = False

    @property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.array) if self.column.kind.is_ordered else self.array >= 0

    def value(self, row: int) -> Value | None:
        """One cell as a rule would write it, or None for a gap."""
        cell, kind = self.array[row], self.column.kind
        if kind.is_ordered:
            if np.isnan(cell):
                return None
            return from_days(cell) if kind is Kind.DATE else float(cell)
        if cell == MISSING_CODE:
            return None
        return bool(cell) if kind is Kind.BOOLEAN else self.column.categories[cell]


@dataclass(frozen=True, slots=True)
class Table:
    """Typed columns by name, in order. It has a length even without columns.

    `numbers` has the `row_numbers`, where they do not simply count from 1.
    `related` is the related data (a `relations.relation.Related`) that the rows refer to.
    """

    cells: dict[str, Cells]
    n_rows: int
    numbers: NDArray[np.int64] | None = None
    related: Any = None

    @classmethod
    def of(cls, cells: Iterable[Cells], n_rows: int) -> Self:
        return cls({each.column.name: each for each in cells}, n_rows)

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(cells.column for cells in self.cells.values())

    @property
    def row_numbers(self) -> NDArray[np.int64]:
        """Each row's number, from 1. An empty row of a file has a number, but is in no table."""
        return np.arange(1, self.n_rows + 1) if self.numbers is None else self.numbers

    def select(self, names: Iterable[str]) -> Self:
        return replace(self, cells={name: self.cells[name] for name in names})

    def take(self, rows: NDArray[np.integer[Any]] | slice) -> Self:
        """The rows at these positions, which keep their numbers."""
        cells = {name: replace(each, array=each.array[rows]) for name, each in self.cells.items()}
        numbers = self.row_numbers[rows]
        return replace(self, cells=cells, n_rows=len(numbers), numbers=numbers)
