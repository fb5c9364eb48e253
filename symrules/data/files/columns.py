"""Typing the columns of a file: as a model declares them, or by their cells for training."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from symrules.data.cells.cleaning import cleaned
from symrules.data.cells.conversion import convert
from symrules.data.cells.inference import infer, kind_of, ordinal, typed
from symrules.data.cells.matching import loose_key
from symrules.data.cells.origin import Origin, evidence
from symrules.data.cells.raw import Coded, Raw, Style, from_cells, texts_of
from symrules.data.cells.spelling import COMMA, GAPS, may_be_gap, tidied
from symrules.data.files.blocks import Block, Format
from symrules.data.table import Cells
from symrules.schema import Column, Kind, Reading, category_key
from symrules.support.threads import map_columns


@dataclass
class Columns:
    """Some columns of a file, with the reading of each by its position.

    If they are typed a block at a time, `all_blocks` starts another pass over the file, so that
    a cell such as 1.234 is judged by its whole column and never by its block.
    """

    file: Format
    readings: Mapping[int, Reading]
    is_training: bool = False
    all_blocks: Callable[[Iterable[int]], Iterator[Block]] | None = None

    def raw(self, block: Block, index: int) -> tuple[Raw, Origin]:
        file, reading = self.file, self.readings[index]
        raw = block.raw(index, reading)
        return raw, Origin(
            file.names[index],
            reading,
            raw,
            file.name,
            block.rows,
            is_training=self.is_training,
            given=set(filter(None, (file.options.decimal, file.options.date_order))),
            point_is_doubtful=file.point_is_doubtful,
            has_comma_nearby=lambda: self._has_decimal_comma,
            all_evidence=(lambda: self._evidence[index]) if self.all_blocks else None,
        )

    def conformed(self, block: Block, wanted: Mapping[int, Column]) -> Iterator[Cells]:
        raws = map_columns(partial(self.raw, block), wanted, len(block.rows))
        for (raw, origin), column in zip(raws, wanted.values(), strict=True):
            yield convert(raw, column, origin)

    def inferred(
        self, block: Block, types: Mapping[int, Kind | tuple[str, ...]], target: int
    ) -> Iterator[Cells]:
        """Every column, with its reading. Text is settled last, since numbers show what NA is."""
        found, among_numbers = [], set[str]()
        raws = map_columns(partial(self.raw, block), self.readings, len(block.rows))
        for index, (raw, origin) in enumerate(raws):
            kind = types.get(index)
            is_written = isinstance(raw, Coded) and raw.style is Style.WRITTEN
            if isinstance(kind, tuple):
                cells = ordinal(raw, kind, origin)
            else:
                cells = typed(raw, kind, origin) if kind else infer(raw, origin)
            gap_words = set(filter(may_be_gap, map(tidied, texts_of(raw) if is_written else ())))
            if cells.column.kind.is_ordered:
                among_numbers |= gap_words - GAPS
            found.append((cells, origin, gap_words, is_written and kind is None))
            del block.columns[index]  # to free its text
        for index, (cells, origin, gap_words, may_have_typos) in enumerate(found):
            gaps: list[str] = []
            if cells.column.kind is Kind.TEXT:
                if may_have_typos:
                    key = loose_key if index == target else category_key
                    cells, gaps = cleaned(cells, origin, among_numbers, key)
                # In a frame or a query, these would otherwise be categories.
                gaps += sorted(gap_words & GAPS - {""})
            yield _with_reading(cells, origin, gaps)

    @cached_property
    def _evidence(self) -> dict[int, set[str]]:
        shown: dict[int, set[str]] = {index: set() for index in self.readings}
        for block in self.all_blocks(shown) if self.all_blocks else ():
            for index, reading in self.readings.items():
                shown[index] |= evidence(texts_of(block.raw(index, reading)), reading.gaps)
        return shown

    @cached_property
    def _has_decimal_comma(self) -> bool:
        """Whether any column of the file starts with numbers that have one."""
        for index, cells in enumerate(self.file.sample):
            gaps = self.readings.get(index, Reading()).gaps
            texts = {tidied(cell) for cell in cells if isinstance(cell, str)}
            texts = {text for text in texts if not may_be_gap(text) and text not in gaps}
            if COMMA in evidence(texts) and set(map(kind_of, texts)) == {Kind.NUMBER}:
                return True
        return False


def _with_reading(cells: Cells, origin: Origin, gaps: list[str]) -> Cells:
    convention = origin.record(cells.column.kind)
    reading = replace(origin.reading.with_gaps(gaps), convention=convention)
    column = replace(cells.column, reading=reading)
    if convention and reading.gaps:  # only now is the value of a code such as 9.999 known
        return convert(from_cells(cells), column, replace(origin, reading=reading))
    return replace(cells, column=column)
