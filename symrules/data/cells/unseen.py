"""Counting what a model does not expect of new data: unknown categories, and blank columns."""

from collections.abc import Sequence

import numpy as np

from symrules.data.cells.conversion import lists_all
from symrules.data.cells.matching import Categories, loose_key
from symrules.data.cells.origin import shown
from symrules.data.table import Cells, Table
from symrules.errors import listed, notice, quoted
from symrules.schema import Column

_EXAMPLES = 3
_MOST_COMPARED = 1000  # distinct values of a batch; more are names, which would be slow to compare


class Tally:
    """A tally that keeps only a few examples, so that it stays small over any number of rows."""

    def __init__(self, wanted: Sequence[Column]) -> None:
        self._wanted, self._blank, self._n_rows = wanted, [column.name for column in wanted], 0
        self._unseen: dict[str, tuple[int, list[str]]] = {}  # rows, and examples
        self._near_misses: dict[str, str] = {}

    def count(self, table: Table) -> "Tally":
        self._n_rows += table.n_rows
        self._blank = [name for name in self._blank if _is_blank(table.cells[name])]
        for column in self._wanted:
            cells, n_known = table.cells[column.name], len(column.categories)
            others = cells.column.categories[n_known:]
            if others and column.is_partial and column.name not in self._near_misses:
                self._find_near_miss(column, others[:_MOST_COMPARED])
            elif others and lists_all(column) and len(codes := cells.array[cells.array >= n_known]):
                n_rows, earlier = self._unseen.get(column.name, (0, []))
                examples = {others[code - n_known] for code in np.unique(codes)[: _EXAMPLES + 1]}
                kept = sorted(examples.union(earlier))[: _EXAMPLES + 1]
                self._unseen[column.name] = n_rows + len(codes), kept
        return self

    def _find_near_miss(self, column: Column, others: Sequence[str]) -> None:
        """Note a value such as "Rome." for "Rome", where the model lists only some categories."""
        known = Categories(column.categories, loose_key)
        for text in others:
            if (code := known.find(text)) is not None:
                self._near_misses[column.name] = (
                    f"{shown(text)} in column {quoted(column.name)} does not match "
                    f"{shown(column.categories[code])}; if they are one value, spell them alike"
                )
                return

    def report(self) -> None:
        if columns := "; ".join(map(self._describe, self._unseen)):
            notice(f"categories not seen in training equal nothing that a rule names: {columns}")
        for message in self._near_misses.values():
            notice(message)
        if (blank := self._blank) and self._n_rows > 1:
            subject = f"columns {listed(blank)} are" if blank[1:] else f"column {listed(blank)} is"
            rows = f"all {self._n_rows:,} rows"
            notice(f"{subject} blank in {rows}, so the rules decide as for missing values")

    def _describe(self, name: str) -> str:
        n_rows, examples = self._unseen[name]
        values = ", ".join(map(shown, examples[:_EXAMPLES])) + ", ..." * (len(examples) > _EXAMPLES)
        return f"{n_rows:,} row{'s' * (n_rows > 1)} in column {quoted(name)} ({values})"


def _is_blank(cells: Cells) -> bool:
    """The first cell is tried alone, which nearly always saves a pass over the column."""
    return not (Cells(cells.column, cells.array[:1]).known.any() or cells.known.any())
