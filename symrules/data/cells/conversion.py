"""Giving a raw column the type that is wanted of it, or naming the cell that does not fit."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells import spelling
from symrules.data.cells.conventions import Convention, evidence
from symrules.data.cells.matching import Categories, categories_of
from symrules.data.cells.raw import Abridged, Coded, Raw, Scalar, Style, as_coded, iso_days
from symrules.data.cells.spelling import Misfit
from symrules.data.table import MISSING_CODE, Cells
from symrules.errors import DataError, quoted
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Reading

Result = TypeVar("Result")

_SHOWN = 60  # characters of a cell in a message
TRUTH_WORDS = spelling.TRUTH | {"no": False, "yes": True, "n": False, "y": True}
TRUTH_WORDS |= {"f": False, "t": True, "0": False, "1": True, "0.0": False, "1.0": True}
_TAIL_OF_ZEROS = re.compile(r"(?<=[0-9])[.,](?:00?|0{4,})\Z")  # three may be thousands


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a column comes from, and how cells are spelled there.

    `rows` has each cell's row number in the file.
    """

    column: str
    file: str = ""
    rows: NDArray[np.int64] | None = None
    reading: Reading = Reading()  # noqa: RUF009 - it is frozen
    convention: Convention = field(default_factory=Convention)

    @classmethod
    def in_memory(cls, name: str, reading: Reading, raw: Raw | None = None) -> Origin:
        """The origin of a frame's column, or of a lone cell, for a model with this reading."""
        shown = cache(lambda: evidence(raw.texts)) if raw else set
        return cls(name, "", None, reading, Convention(recorded=reading.convention, shown=shown))

    def cell(self, row: int, value: Scalar) -> str:
        """The start of a message about a cell."""
        number = row + 1 if self.rows is None else self.rows[row]
        place = f"{self.file}, row {number}" if self.file else f"row {number}"
        return f"{place}, column {quoted(self.column)}: {shown(value)}"

    def to_set(self, kind: Kind) -> str:
        """How a user sets this column's type."""
        if self.file:
            return f"use --type {quoted(f'{self.column}={kind}')}"
        return f"convert the column to {'text' if kind is Kind.TEXT else 'a numeric type'}"

    def is_gap(self, value: Scalar) -> bool:
        """Whether a cell is a gap in a column that is not text."""
        if isinstance(value, str):
            text = spelling.tidied(value)
            return spelling.may_be_gap(text) or self.is_gap_code(text)
        return value is None or self.is_gap_code(value)

    def is_gap_code(self, value: Scalar) -> bool:
        """Whether a cell spells one of the column's own codes; -999.0 spells -999."""
        if not (gaps := self.reading.gaps):
            return False
        text = spelling.tidied(spelling.plain_text(value))
        return text in gaps or _TAIL_OF_ZEROS.sub("", text) in gaps


def shown(value: Scalar) -> str:
    text = spelling.plain_text(value)
    return quoted(text if len(text) <= _SHOWN else f"{text[:_SHOWN]}...")


def convert(raw: Raw, column: Column, origin: Origin) -> Cells:
    """The cells of `column`. Categories that it does not list come after its own."""
    if column.kind.is_ordered:
        return Cells(column, _floats(raw, column.kind, origin))
    raw = as_coded(raw)
    texts = each_value(raw, origin, cell_reader(column, origin, raw.style))
    known = BOOLEAN_CATEGORIES if column.kind is Kind.BOOLEAN else column.categories
    code_of = categories_of(known).exact
    if new := [text for text in dict.fromkeys(texts) if text is not None and text not in code_of]:
        known = (*known, *new)
        code_of = {name: code for code, name in enumerate(known)}
    codes = raw.recoded([None if text is None else code_of[text] for text in texts])
    return Cells(replace(column, categories=known), codes, declared=column)


def cell_reader(column: Column, origin: Origin, style: Style) -> Callable[[Scalar], Any]:
    """What gives a cell's float or category, or None for a gap. It may raise `Misfit`."""
    if column.kind.is_ordered:
        return lambda value: to_float(value, column.kind, origin)
    if column.kind is Kind.BOOLEAN:
        return lambda value: _truth(value, origin)
    known, written = categories_of(column.categories), style is Style.WRITTEN
    is_complete = lists_all(column)
    return lambda value: to_category(value, known, origin, written=written, is_complete=is_complete)


def _floats(raw: Raw, kind: Kind, origin: Origin) -> NDArray[np.float64]:
    if isinstance(raw, Coded):
        days = iso_days(raw.values) if kind is Kind.DATE else None
        floats = days or each_value(raw, origin, lambda value: to_float(value, kind, origin))
        if not isinstance(raw, Abridged):
            array = raw.mapped(floats, math.nan, np.float64)
        elif floats[: len(raw.firsts)] != raw.numbers[raw.firsts].tolist():  # as when 1.234 is 1234
            return _floats(raw.in_full(), kind, origin)
        elif len(raw.rest) == 0:
            array = raw.numbers
        else:
            array = raw.numbers.copy()
            array[raw.rest] = Coded(raw.codes[raw.rest], ()).mapped(floats, math.nan, np.float64)
    elif raw.are_dates != (kind is Kind.DATE):
        array = _floats(as_coded(raw), kind, origin)
    else:
        array = np.ascontiguousarray(raw.array, np.float64)
    codes = np.array(spelling.gap_numbers(origin.reading, kind))
    if len(codes) and not isinstance(raw, Coded) and raw.array.dtype == np.float32:
        with np.errstate(over="ignore"):
            codes = codes.astype(np.float32)  # as the column holds -99.9
    return np.where(np.isin(array, codes), math.nan, array) if len(codes) else array


def each_value(raw: Coded, origin: Origin, read: Callable[[Scalar], Result]) -> list[Result | None]:
    """Read each distinct value. After a fault, go by rows, to name the first that has one."""
    with suppress(Misfit):
        return list(map(read, raw.values))
    results: list[Result | None] = [None] * len(raw.values)
    codes, rows = np.unique(raw.codes, return_index=True)
    for row, code in sorted(zip(rows.tolist(), codes.tolist(), strict=True)):
        try:
            if code != MISSING_CODE:
                results[code] = read(raw.values[code])
        except Misfit as misfit:
            raise DataError(f"{origin.cell(row, raw.values[code])} {misfit}") from None
    return results


def to_float(value: Scalar, kind: Kind, origin: Origin) -> float | None:
    """One cell of an ordered column. A gap code is a gap however it is spelled."""
    if value is None or origin.is_gap(value):
        return None
    number = _number(value, kind, origin)
    is_code = origin.reading.gaps and number in spelling.gap_numbers(origin.reading, kind)
    return None if is_code else number


def _number(value: str | float | date, kind: Kind, origin: Origin) -> float:
    if isinstance(value, str):
        if found := spelling.readings(text := spelling.tidied(value), kind):
            values = set(found.values())
            do_agree = len(found) > len(values)
            return values.pop() if do_agree else origin.convention.value(text, found, kind)
    elif isinstance(value, date) == (kind is Kind.DATE):
        try:
            return spelling.days(value) if isinstance(value, date) else float(value)
        except OverflowError:
            raise Misfit("is outside the years 1 to 9999 in UTC") from None
    raise Misfit(_is_not(kind, origin))


def _is_not(kind: Kind, origin: Origin) -> str:
    wanted = {Kind.DATE: "a date, such as 2024-03-01", Kind.BOOLEAN: "true or false"}
    mend = ", or name it with --missing if it means a gap" if origin.file else ""
    return f"is not {wanted.get(kind, 'a number')}; correct it{mend}"


def _truth(value: Scalar, origin: Origin) -> str | None:
    """One cell of a Boolean column."""
    if origin.is_gap(value):
        return None
    truth = TRUTH_WORDS.get(spelling.folded(spelling.plain_text(value)))
    if truth is None:
        raise Misfit(_is_not(Kind.BOOLEAN, origin))
    return BOOLEAN_CATEGORIES[truth]


def lists_all(column: Column) -> bool:
    """Whether a category that the column does not list is one that training never saw."""
    return column.kind is Kind.TEXT and bool(column.categories) and not column.is_partial


def to_category(
    value: Scalar, known: Categories, origin: Origin, *, written: bool, is_complete: bool
) -> str | None:
    """One cell of a text column. In a file, a category of the model outranks a gap's spelling."""
    if value is None or origin.is_gap_code(value):
        return None
    if written and isinstance(value, str) and value not in known.exact:
        value = spelling.tidied(value)
    text = spelling.plain_text(value)
    if text in known.exact:
        return text
    if written and text in spelling.GAPS:
        return None
    if known.names and (code := known.find(value)) is not None:
        return known.names[code]
    return None if written and is_complete and spelling.may_be_gap(text) else text
