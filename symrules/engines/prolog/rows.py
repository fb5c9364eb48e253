"""A table as Prolog rows: flat terms with `[]` for a gap."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.engines.prolog import terms
from symrules.engines.prolog.categories import Spell

GAP = "[]"


class Rows:
    """`layout` names the terms. `spelling` gives, for a column's name, how to write a category."""

    def __init__(self, table: Table, layout: str, spelling: Callable[[str], Spell]) -> None:
        self.table = table
        self.layout = layout
        self._spelling = spelling
        self._columns = list(table.cells.values())
        # The gap comes last, where the code -1 finds it.
        self._dictionaries = [
            [*map(spelling(name), cells.column.categories), GAP]
            for name, cells in table.cells.items()
        ]

    def sample(self, size: int) -> "Rows":
        """About `size` rows, evenly spread, since a table may be sorted."""
        every = slice(None, None, max(1, self.table.n_rows // size))
        return Rows(self.table.take(every), self.layout, self._spelling)

    def texts(self, start: int, stop: int) -> list[str]:
        pairs = zip(self._columns, self._dictionaries, strict=True)
        columns = [_cell_texts(cells, words, slice(start, stop)) for cells, words in pairs]
        if not columns:
            return [self.layout] * (min(stop, self.table.n_rows) - start)
        return [row_term(self.layout, row) for row in zip(*columns, strict=True)]

    def matrix(self, start: int, stop: int) -> NDArray[np.float64]:
        """Numbers and codes, of shape (n_columns, n_rows)."""
        matrix = np.empty((len(self._columns), stop - start))
        for line, cells in zip(matrix, self._columns, strict=True):
            line[:] = cells.array[start:stop]
        return matrix

    @cached_property
    def dictionary(self) -> tuple[str, NDArray[np.intp]]:
        """One term with every category, and the argument at which each column's code 0 stands."""
        entries, offsets = [GAP], []
        for cells, words in zip(self._columns, self._dictionaries, strict=True):
            entries.append(GAP)
            offsets.append(0 if cells.column.kind.is_ordered else len(entries) + 1)
            entries += words[:-1]
        return row_term("categories", entries), np.array(offsets, np.intp)

    @property
    def template(self) -> str:
        return row_term(self.layout, [GAP] * len(self._columns))


def row_term(layout: str, cells: Iterable[str]) -> str:
    arguments = ",".join(cells)
    return f"{layout}({arguments})" if arguments else layout


def cell_text(cell: float | str | None) -> str:
    if cell is None:
        return GAP
    return terms.atom(cell) if isinstance(cell, str) else terms.number(cell)


def _cell_texts(cells: Cells, words: list[str], rows: slice) -> list[str]:
    values = cells.array[rows].tolist()
    if cells.column.kind.is_ordered:
        return [terms.number(value) if value == value else GAP for value in values]
    return [words[code] for code in values]
