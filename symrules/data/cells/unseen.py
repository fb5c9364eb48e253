"""Counting what a model does not expect of new data: unknown categories, and blank columns."""

from collections.abc import Iterable

import numpy as np

from symrules.data.cells.conversion import lists_all, shown
from symrules.data.cells.matching import Categories, loose_key
from symrules.data.table import Cells, Table
from symrules.errors import listed, notice, quoted
from symrules.schema import Column

_EXAMPLES = 3
_MOST_COMPARED = 1000  # distinct values of a batch; more are names, which would be slow to compare


class Tally:
    """A tally that keeps only a few examples, so that it stays small over any number of rows."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._examples: dict[str, list[str]] = {}
        self._n_rows = 0
        self._near_misses: dict[str, str] = {}
        self._is_blank: dict[str, bool] = {}

    def count(self, table: Table, wanted: Iterable[Column]) -> None:
        self._n_rows += table.n_rows
        for column in wanted:
            cells, n_known = table.cells[column.name], len(column.categories)
            if self._is_blank.get(column.name, True):
                self._is_blank[column.name] = _is_blank(cells)
            categories = cells.column.categories
            if lists_all(column) and n_known < len(categories):
                codes = cells.array[cells.array >= n_known]
                examples = [categories[code] for code in np.unique(codes)[: _EXAMPLES + 1]]
                if examples:
                    self.add(column.name, len(codes), examples)
            elif column.is_partial and column.name not in self._near_misses:
                self._find_near_miss(column, categories[n_known : n_known + _MOST_COMPARED])

    def _find_near_miss(self, column: Column, others: Iterable[str]) -> None:
        """Note a value such as "Rome." for "Rome", where the model lists only some categories."""
        known = Categories(column.categories, loose_key)
        for text in others:
            if (code := known.find(text)) is not None:
                self._near_misses[column.name] = (
                    f"{shown(text)} in column {quoted(column.name)} does not match "
                    f"{shown(column.categories[code])}; if they are one value, spell them alike"
                )
                return

    def add(self, name: str, n_rows: int, examples: Iterable[str]) -> None:
        self._rows[name] = self._rows.get(name, 0) + n_rows
        self._examples[name] = sorted({*self._examples.get(name, ()), *examples})[: _EXAMPLES + 1]

    def report(self) -> None:
        if self._rows:
            columns = "; ".join(map(self._describe, self._rows))
            notice(f"categories not seen in training equal nothing that a rule names: {columns}")
        for message in self._near_misses.values():
            notice(message)
        blank = [name for name, is_blank in self._is_blank.items() if is_blank]
        if blank and self._n_rows > 1:
            subject = f"columns {listed(blank)} are" if blank[1:] else f"column {listed(blank)} is"
            notice(
                f"{subject} blank in all {self._n_rows:,} rows, so the rules decide as for "
                "missing values"
            )

    def _describe(self, name: str) -> str:
        n_rows, examples = self._rows[name], self._examples[name]
        values = ", ".join(map(shown, examples[:_EXAMPLES])) + ", ..." * (len(examples) > _EXAMPLES)
        return f"{n_rows:,} row{'s' * (n_rows > 1)} in column {quoted(name)} ({values})"


def _is_blank(cells: Cells) -> bool:
    """The first cell is tried alone, which nearly always saves a pass over the column."""
    return not (Cells(cells.column, cells.array[:1]).known.any() or cells.known.any())


def note_surprises(table: Table, wanted: Iterable[Column]) -> None:
    tally = Tally()
    tally.count(table, wanted)
    tally.report()
