"""Typing a file's columns for training, and recording how their cells were read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from symrules.data.cells.categories import words
from symrules.data.cells.conversion import CellError, Origin, convert
from symrules.data.cells.inference import infer, is_plain, typed
from symrules.data.cells.matching import category_key, loose_key
from symrules.data.cells.raw import Coded, Numbers, Raw, Scalar, Style, from_cells
from symrules.data.cells.spelling import GAPS, may_be_gap, tidied
from symrules.data.table import Cells
from symrules.schema import Kind, Reading


class Recorder:
    """The state of one pass over a file. Columns go by their positions.

    `types` are declared. `guesses` are what the columns of a large file start with; their text
    is dropped as it is read, so `watch` must see it first.
    """

    def __init__(self, types: Mapping[int, Kind], guesses: Mapping[int, Kind], target: int) -> None:
        self._types, self._guesses, self._target = types, guesses, target
        self._gap_words: dict[int, set[str]] = defaultdict(set)

    def note_gap_words(self, index: int, cells: Iterable[Scalar]) -> None:
        texts = (tidied(cell) for cell in cells if isinstance(cell, str))
        self._gap_words[index].update(filter(may_be_gap, texts))

    def watch(self, index: int, raw: Raw, origin: Origin) -> None:
        """Note the gaps among a block's cells, and refuse any cell that puts a guess in doubt."""
        coded = raw.unread if isinstance(raw, Numbers) else raw
        if coded is None or coded.style is not Style.WRITTEN:
            return
        self.note_gap_words(index, coded.values)
        if kind := self._guesses.get(index):
            texts = (str(value) for value in coded.values if not origin.is_gap(value))
            if not all(is_plain(text, kind) for text in texts):
                raise CellError("the column must be judged by all its cells", origin.column)

    def columns(self, raws: Iterable[tuple[Raw, Origin]]) -> Iterator[Cells]:
        """Every column, with its reading. Text is settled last, since numbers show what NA is."""
        found, among_numbers = [], set[str]()
        for index, (raw, origin) in enumerate(raws):
            kind = self._types.get(index)
            cells = typed(raw, kind, origin) if kind else infer(raw, origin)
            is_written = isinstance(raw, Coded) and raw.style is Style.WRITTEN
            found.append((cells, origin, is_written and not kind))
            if cells.column.kind.is_ordered:
                among_numbers |= self._gap_words[index] - GAPS
        for index, (cells, origin, may_have_slips) in enumerate(found):
            gaps: list[str] = []
            if cells.column.kind is Kind.TEXT:
                if may_have_slips:
                    key = loose_key if index == self._target else category_key
                    cells, gaps = words(cells, origin, frozenset(among_numbers), key)
                # In a frame or a query, these would otherwise be categories.
                gaps += sorted(self._gap_words[index] & GAPS - {""})
            yield _recorded(cells, origin, gaps)


def with_gaps(reading: Reading, gaps: Iterable[str]) -> Reading:
    return replace(reading, gaps=tuple(dict.fromkeys([*reading.gaps, *gaps])))


def _recorded(cells: Cells, origin: Origin, gaps: list[str]) -> Cells:
    convention = origin.convention.record(cells.column.kind)
    reading = replace(with_gaps(origin.reading, gaps), convention=convention)
    column = replace(cells.column, reading=reading)
    if convention and reading.gaps:  # only now is the value of a code such as 9.999 known
        return convert(from_cells(cells), column, replace(origin, reading=reading))
    return Cells(column, cells.array)
