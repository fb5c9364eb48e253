"""Counting the categories that a model does not know, for one notice."""

from collections.abc import Iterable

import numpy as np

from symrules.data.conversion import lists_all, shown
from symrules.data.table import Table
from symrules.errors import notice, quoted
from symrules.schema import Column

_EXAMPLES = 3


class Unseen:
    """A tally that keeps only a few examples, so that it stays small over any number of rows."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._examples: dict[str, list[str]] = {}

    def count(self, table: Table, wanted: Iterable[Column]) -> None:
        for column in wanted:
            cells, n_known = table.cells[column.name], len(column.categories)
            categories = cells.column.categories
            if lists_all(column) and n_known < len(categories):
                codes = cells.array[cells.array >= n_known]
                examples = [categories[code] for code in np.unique(codes)[: _EXAMPLES + 1]]
                if examples:
                    self.add(column.name, len(codes), examples)

    def add(self, name: str, n_rows: int, examples: Iterable[str]) -> None:
        self._rows[name] = self._rows.get(name, 0) + n_rows
        self._examples[name] = sorted({*self._examples.get(name, ()), *examples})[: _EXAMPLES + 1]

    def report(self) -> None:
        if self._rows:
            columns = "; ".join(map(self._describe, self._rows))
            notice(f"categories not seen in training equal nothing that a rule names: {columns}")

    def _describe(self, name: str) -> str:
        n_rows, examples = self._rows[name], self._examples[name]
        values = ", ".join(map(shown, examples[:_EXAMPLES])) + ", ..." * (len(examples) > _EXAMPLES)
        return f"{n_rows:,} row{'s' * (n_rows > 1)} in column {quoted(name)} ({values})"


def note_unseen(table: Table, wanted: Iterable[Column]) -> None:
    unseen = Unseen()
    unseen.count(table, wanted)
    unseen.report()
