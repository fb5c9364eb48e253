"""Settling a file's decimal mark and date order, from the cells that have only one reading.

A column is settled once, for the whole file, so no row's value depends on its batch.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial

from symrules.data.blocks import Format, Hint
from symrules.data.conversion import usual_convention
from symrules.data.inference import is_code, kind_of
from symrules.data.options import Options
from symrules.data.raw import Coded, Scalar
from symrules.data.spelling import CURRENCY, GAPS, POINT, may_be_gap, readings, tidied
from symrules.schema import Kind


class Conventions:
    """What a file's first cells, or its options, say about how its cells are spelled."""

    def __init__(self, file: Format, options: Options) -> None:
        self._file = file
        self._given = {Kind.NUMBER: options.decimal, Kind.DATE: options.date_order}
        self._missing = set(options.missing)
        self._settled: dict[tuple[int, Kind], str | None] = {}
        self._shared: dict[Kind, str | None] = {}

    def of(self, index: int, kind: Kind, text: str) -> str | None:
        """The convention for a cell of this column; the file is searched ahead if need be."""
        key = index, Kind.DATE if kind is Kind.DATE else Kind.NUMBER
        if key not in self._settled:
            self._settled[key] = self._at_a_glance(*key) or self._search(*key)
        usual = None if self._file.point_is_doubtful else usual_convention(kind, text)
        return self._settled[key] or usual

    def hints(self, ordered: Mapping[int, Kind]) -> dict[int, Hint]:
        """How polars may parse these columns of a large file."""
        if not self._file.is_large:
            return {}
        hints = {}
        for index, kind in ordered.items():
            if kind is not Kind.DATE:
                hints[index] = Hint(decimal_mark=self._decimal_mark(index))
            elif date_format := self._date_format(index):
                hints[index] = Hint(date_format=date_format)
        return hints

    def _decimal_mark(self, index: int) -> str | None:
        mark = self._at_a_glance(index, Kind.NUMBER)
        points = (POINT in str(cell) for cell in self._file.sample[index])
        if mark is None and not self._file.point_is_doubtful and any(points):
            mark = self._settled[index, Kind.NUMBER] = POINT
        return mark

    def _date_format(self, index: int) -> str | None:
        from symrules.data.date_formats import date_format

        cell = str(next((c for c in self._file.sample[index] if not self._is_gap(c)), ""))
        return date_format(cell, partial(self.of, index, Kind.DATE, cell))

    def _at_a_glance(self, index: int, kind: Kind) -> str | None:
        """What the options say, or the first cells of this column, or those of all others."""
        sample = self._file.sample
        if found := self._given[kind] or (_evidence(sample[index], kind) if sample else None):
            return found
        if kind not in self._shared:
            votes = {_evidence(sample[i], kind) for i, k in self._kinds.items() if k is kind}
            votes.discard(None)
            self._shared[kind] = votes.pop() if len(votes) == 1 else None
        return self._shared[kind]

    def _search(self, index: int, kind: Kind) -> str | None:
        for block in self._file.blocks([index], {}):
            raw = block.columns[index]
            if isinstance(raw, Coded) and (found := _evidence(raw.values, kind)):
                return found
        return None

    @cached_property
    def _kinds(self) -> dict[int, Kind]:
        """The columns whose first cells are all numbers, or all dates."""
        found = {}
        for index, cells in enumerate(self._file.sample):
            values = (cell for cell in dict.fromkeys(cells) if not self._is_gap(cell))
            kinds = map(kind_of, values)
            kind = next(kinds, Kind.TEXT)
            if kind.is_ordered and all(other is kind for other in kinds):
                found[index] = kind
        return found

    def _is_gap(self, cell: Scalar) -> bool:
        if isinstance(cell, str):
            return may_be_gap(tidied(cell)) or tidied(cell) in self._missing
        return cell is None

    def plain_kinds(self) -> dict[int, Kind]:
        """The columns of a large file that start with numbers or dates that call for no notice."""
        if not self._file.is_large:
            return {}
        return {index: kind for index, kind in self._kinds.items() if self._is_plain(index, kind)}

    def _is_plain(self, index: int, kind: Kind) -> bool:
        if kind is Kind.DATE:
            return self._date_format(index) is not None
        cells = set(self._file.sample[index])
        return not any(map(is_code, cells)) and not CURRENCY.search("".join(map(str, cells)))

    def gap_words(self) -> frozenset[str]:
        """The words, such as NA, that stand for a gap among the file's numbers and dates."""
        cells = {cell for index in self._kinds for cell in self._file.sample[index]}
        return frozenset(tidied(str(cell)) for cell in cells if self._is_gap(cell)) - GAPS


def _evidence(cells: Iterable[Scalar], kind: Kind) -> str | None:
    """The convention of the first cell that allows only one."""
    for cell in cells:
        if not isinstance(cell, str) or cell.isdigit():
            continue
        if len(found := readings(tidied(cell), kind)) == 1:
            return next(iter(found))
    return None
