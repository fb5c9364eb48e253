"""Looking ahead in a file, so that a cell's value does not depend on its batch."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial

from symrules.data.cells.inference import is_plain, kind_of
from symrules.data.cells.raw import Coded
from symrules.data.cells.spelling import COMMA, POINT, Misfit, may_be_gap, tidied
from symrules.data.files.blocks import Format, Hint
from symrules.data.files.conventions import Convention, evidence
from symrules.data.files.options import Options
from symrules.schema import Kind, Reading


class Survey:
    """How some columns of a file are spelled, for one pass over it.

    `readings` has the model's record for each, by position.
    """

    def __init__(
        self, file: Format, options: Options, readings: Mapping[int, Reading], *, is_training: bool
    ) -> None:
        self._file, self.readings = file, readings
        self._evidence: dict[int, set[str]] = {}
        self.conventions = {
            index: Convention(
                in_file=True,
                is_training=is_training,
                given=set(filter(None, (options.decimal, options.date_order))),
                recorded=reading.convention,
                shown=partial(self._shown, index),
                point_is_doubtful=file.point_is_doubtful,
                has_comma_nearby=lambda: self._has_decimal_comma,
            )
            for index, reading in readings.items()
        }

    def plain_kinds(self) -> dict[int, Kind]:
        """The columns of a large file that start with numbers or dates that call for no notice."""
        if not self._file.is_large:
            return {}
        kinds = {index: self._first_kind(index) for index in self.readings}
        return {
            index: kind
            for index, kind in kinds.items()
            if kind.is_ordered and all(is_plain(text, kind) for text in self._first_texts(index))
        }

    def hints(self, kinds: Mapping[int, Kind]) -> dict[int, Hint]:
        """How polars may parse those of these columns that are ordered, in a large file."""
        hints: dict[int, Hint] = {}
        for index, kind in kinds.items() if self._file.is_large else ():
            if kind is Kind.DATE:
                with suppress(Misfit):  # it will be raised again, with the cell's place
                    if date_format := self._date_format(index):
                        hints[index] = Hint(date_format=date_format)
            elif kind.is_ordered:
                mark = self.conventions[index].assumed = self._decimal_mark(index)
                hints[index] = Hint(decimal_mark=mark)
        return hints

    def _decimal_mark(self, index: int) -> str | None:
        """The mark of the column's first cells, if 1.234 and 1,234 would be read by it too."""
        convention, texts = self.conventions[index], self._first_texts(index)
        shown = evidence(texts)
        for mark in (POINT, COMMA):
            if not any(mark in text for text in texts):
                continue
            if convention.given & {POINT, COMMA}:
                is_expected = mark in convention.given
            elif convention.is_training and shown & {POINT, COMMA}:
                is_expected = mark in shown
            elif convention.recorded:
                is_expected = mark == convention.recorded
            elif convention.point_is_doubtful:
                is_expected = mark in shown
            else:
                is_expected = mark == POINT and (POINT in shown or not self._has_decimal_comma)
            if is_expected:
                return mark
        return None

    def _date_format(self, index: int) -> str | None:
        from symrules.data.files.date_formats import date_format

        cell, convention = next(iter(self._first_texts(index)), ""), self.conventions[index]

        def order() -> str:
            convention.used.add(chosen := convention.for_ambiguous(cell, Kind.DATE))
            return chosen

        return date_format(cell, order)

    def _first_texts(self, index: int) -> list[str]:
        """The distinct cells at the top of a column, without its gaps."""
        gaps = self.readings.get(index, Reading()).gaps
        cells = dict.fromkeys(self._file.sample[index])
        texts = (tidied(cell) for cell in cells if isinstance(cell, str))
        return [text for text in texts if not may_be_gap(text) and text not in gaps]

    def _first_kind(self, index: int) -> Kind:
        kinds = set(map(kind_of, self._first_texts(index)))
        return kinds.pop() if len(kinds) == 1 else Kind.TEXT

    @cached_property
    def _has_decimal_comma(self) -> bool:
        """Whether any column starts with numbers that do."""
        return any(
            COMMA in evidence(self._first_texts(index)) and self._first_kind(index) is Kind.NUMBER
            for index in range(len(self._file.sample))
        )

    def _shown(self, index: int) -> set[str]:
        """One pass serves all columns, except that a large file's dates get a cheaper one."""
        if index not in self._evidence:
            is_alone = self._file.is_large and self._first_kind(index) is Kind.DATE
            self._evidence |= self._searched([index] if is_alone else self.readings)
        return self._evidence[index]

    def _searched(self, indices: Iterable[int]) -> dict[int, set[str]]:
        """The evidence of these columns. Gap codes give none, being spelled in any way."""
        shown: dict[int, set[str]] = {index: set() for index in indices}
        for block in self._file.blocks(sorted(shown), {}):
            for index, raw in block.columns.items():
                if isinstance(raw, Coded):
                    gaps = self.readings[index].gaps
                    cells = (value for value in raw.values if value not in gaps)
                    shown[index] = evidence(cells, shown[index])
        return shown
