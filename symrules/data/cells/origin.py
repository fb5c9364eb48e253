"""Where a column comes from, and so what its cells mean: its gaps, decimal mark and date order.

The choice of a convention rests on an option, the model's record or the column's own cells, never
on another column. In prediction, adding rows may cause or cure an error, but never changes a value.
"""

import re
from collections.abc import Callable, Container, Iterable, Set
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells import spelling
from symrules.data.cells.raw import Raw, Scalar, texts_of
from symrules.data.cells.spelling import COMMA, DAY_FIRST, MONTH_FIRST, POINT, Misfit, Readings
from symrules.errors import quoted
from symrules.schema import Kind, Reading, plain_text

_SHOWN = 60  # characters of a cell in a message
_TAIL_OF_ZEROS = re.compile(r"(?<=[0-9])[.,](?:00?|0{4,})\Z")  # three may be thousands
_DOTTED_DATE = re.compile(r"\d+\.")
_NAMES = {POINT: "a decimal point", COMMA: "a decimal comma"}
_NAMES |= {DAY_FIRST: "the day first", MONTH_FIRST: "the month first"}
# Only a cell that matches its pattern can prove a convention, so the others need no parsing.
_CLUES = {
    POINT: (Kind.NUMBER, re.compile(r"\.|,.*,")),
    COMMA: (Kind.NUMBER, re.compile(r",|\..*\.")),
    DAY_FIRST: (Kind.DATE, re.compile(r"^\W*(?:1[3-9]|[23]\d)[-/.]")),
    MONTH_FIRST: (Kind.DATE, re.compile(r"^\W*\d\d?[-/.] ?(?:1[3-9]|[23]\d)")),
}


@dataclass
class Origin:
    """A column of a `file`, or else of a frame, with what is known of how it is spelled."""

    column: str
    reading: Reading = Reading()  # noqa: RUF009 - it is frozen
    raw: Raw | None = None  # its cells, as evidence of a convention
    file: str = ""
    rows: NDArray[np.int64] | None = None  # each cell's row number in the file
    is_training: bool = False
    given: Set[str] = frozenset()  # the conventions that options name
    point_is_doubtful: bool = False  # in this sort of file, 1.234 often means a thousand and more
    has_comma_nearby: Callable[[], bool] = bool  # whether another column has a decimal comma
    all_evidence: Callable[[], Set[str]] | None = None  # if `raw` is only part of the column
    _used: set[str] = field(default_factory=set)  # the conventions of the cells read so far
    _has_thousands_comma: bool = False

    def cell(self, row: int, value: Scalar) -> str:
        """The start of a message about a cell."""
        number = row + 1 if self.rows is None else self.rows[row]
        place = f"{self.file}, row {number}" if self.file else f"row {number}"
        return f"{place}, column {quoted(self.column)}: {shown(value)}"

    def misfit(self, wanted: str) -> Misfit:
        mend = ", or name it with --missing if it means a gap" if self.file else ""
        return Misfit(f"is not {wanted}; correct it{mend}")

    def to_set(self, kind: Kind) -> str:
        """How a user sets this column's type."""
        if self.file:
            return f"use --type {quoted(f'{self.column}={kind}')}"
        return f"convert the column to {'text' if kind is Kind.TEXT else 'a numeric type'}"

    def is_gap(self, value: Scalar) -> bool:
        """Whether a cell is a gap in a column that is not text."""
        if isinstance(value, str):
            return spelling.may_be_gap(text := spelling.tidied(value)) or self.is_gap_code(text)
        return value is None or self.is_gap_code(value)

    def is_gap_code(self, value: Scalar) -> bool:
        """Whether a cell spells one of the column's own codes; -999.0 spells -999."""
        if not (gaps := self.reading.gaps):
            return False
        text = spelling.tidied(plain_text(value))
        return text in gaps or _TAIL_OF_ZEROS.sub("", text) in gaps

    def chosen(self, text: str, found: Readings, kind: Kind) -> float:
        """One of a cell's readings, where the conventions do not agree on it."""
        convention = min(found) if len(found) == 1 else self._for_ambiguous(text, kind)
        [other] = _pair(kind) - {convention}
        if other in self.given or (self.is_training and other in self._used):
            fault = f"has {_NAMES[convention]}, but is read with {_NAMES[other]}"
            raise Misfit(f"{fault}; correct it, or use {_options(kind)}")
        self._used.add(convention)
        self._has_thousands_comma |= convention == POINT and COMMA in text
        return found[convention]

    def record(self, kind: Kind) -> str | None:
        """What a model must remember of a column that has been read: all but the default."""
        known = self._used if kind is Kind.DATE else {*self._used, *self.given}
        found = min(_pair(kind) & known, default=None) if kind.is_ordered else None
        is_default = found == POINT and not (self.point_is_doubtful or self._has_thousands_comma)
        return None if is_default else found

    def _for_ambiguous(self, text: str, kind: Kind) -> str:
        """The convention for a cell that has two readings."""
        pair, recorded = _pair(kind), self.reading.convention
        if settled := pair & self.given or (self.is_training and pair & self._used):
            return min(settled)
        proved = pair & (self.all_evidence() if self.all_evidence else self._evidence)
        expected = recorded if recorded in pair else None
        if not expected and (default := self._default(text, kind)):
            if default == POINT and not proved and self.has_comma_nearby():
                raise self._ambiguity(kind, ", since another column has a decimal comma")
            expected = None if self.is_training and proved else default
        if expected and (other := proved - {expected}):
            usual = "the model was learned with" if recorded else "the default is"
            conflict = f": {usual} {_NAMES[expected]}, but its column has {_NAMES[min(other)]}"
            raise self._ambiguity(kind, conflict)
        if expected or (self.file and len(proved) == 1):
            return expected or min(proved)
        raise self._ambiguity(kind)

    @cached_property
    def _evidence(self) -> set[str]:
        return evidence(texts_of(self.raw), self.reading.gaps)

    def _default(self, text: str, kind: Kind) -> str | None:
        """What holds where nothing says otherwise: 1.234 is small, and 03.04.2024 is in April."""
        if kind is Kind.DATE:
            return DAY_FIRST if _DOTTED_DATE.match(text) else None
        return None if self.point_is_doubtful or COMMA in text else POINT

    def _ambiguity(self, kind: Kind, reason: str = "") -> Misfit:
        doubt = "the day or the month first" if kind is Kind.DATE else "decimals or thousands"
        mend = "say which" if self.file else f"convert the column to {kind}s, as read_table does"
        return Misfit(f"may have {doubt}{reason}; {mend} with {_options(kind)}")


def evidence(texts: Iterable[str], gaps: Container[str] = ()) -> set[str]:
    """Each convention that is the only one to fit some cell. Gap codes show nothing."""
    texts, proved = [text for text in texts if text not in gaps], set()
    for convention, (kind, clue) in _CLUES.items():
        found = (spelling.readings(spelling.tidied(t), kind) for t in filter(clue.search, texts))
        if any(readings.keys() == {convention} for readings in found):
            proved.add(convention)
    return proved


def shown(value: Scalar) -> str:
    text = plain_text(value)
    return quoted(text if len(text) <= _SHOWN else f"{text[:_SHOWN]}...")


def _pair(kind: Kind) -> set[str]:
    return set(spelling.DATE_ORDERS if kind is Kind.DATE else spelling.DECIMAL_MARKS)


def _options(kind: Kind) -> str:
    return "--date-order dmy or mdy" if kind is Kind.DATE else "--decimal point or comma"
