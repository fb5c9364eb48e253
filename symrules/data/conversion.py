"""Giving a raw column the type that is wanted of it, or naming the cell that does not fit."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from symrules.data import spelling
from symrules.data.matching import Categories, categories_of
from symrules.data.raw import Coded, Raw, Scalar, Style, as_coded, iso_days
from symrules.data.table import MISSING_CODE, Cells
from symrules.errors import DataError, quoted
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind

Result = TypeVar("Result")

_SHOWN = 60  # characters of a cell in a message
_TRUTH = spelling.TRUTH | {"no": False, "yes": True, "n": False, "y": True}
_TRUTH |= {"f": False, "t": True, "0": False, "1": True, "0.0": False, "1.0": True}
_CONVENTIONS = {
    spelling.POINT: "a decimal point",
    spelling.COMMA: "a decimal comma",
    spelling.DAY_FIRST: "the day first",
    spelling.MONTH_FIRST: "the month first",
}


class CellError(DataError):
    """A cell that does not fit its column."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.args, self.column = (message, column), column


def usual_convention(kind: Kind, text: str) -> str | None:
    """What holds where nothing says otherwise: a point is a decimal point."""
    return spelling.POINT if kind is not Kind.DATE and "," not in text else None


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a column comes from, and how cells are spelled there.

    `convention` gives the decimal mark or date order for a cell that depends on it, or None
    if that is unknown. `rows` has each cell's row number in the file.
    """

    column: str
    file: str = ""
    rows: NDArray[np.int64] | None = None
    gaps: frozenset[str] = frozenset()
    convention: Callable[[Kind, str], str | None] = usual_convention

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
            return spelling.may_be_gap(text) or text in self.gaps
        return value is None


def shown(value: Scalar) -> str:
    text = spelling.plain_text(value)
    return quoted(text if len(text) <= _SHOWN else f"{text[:_SHOWN]}...")


class Misfit(Exception):
    """What is wrong with a value, for a caller who knows where it stands."""


def convert(raw: Raw, column: Column, origin: Origin) -> Cells:
    """The cells of `column`. Categories that it does not list come after its own."""
    kind = column.kind
    if kind.is_ordered:
        return Cells(column, _floats(raw, kind, origin))
    raw = as_coded(raw)
    if kind is Kind.BOOLEAN:
        texts = each_value(raw, origin, lambda value: to_truth(value, origin))
        return _categorical(raw, texts, Column(column.name, kind, BOOLEAN_CATEGORIES))
    return _categorical(raw, category_texts(raw, column, origin), column)


def category_texts(raw: Coded, column: Column, origin: Origin) -> Sequence[str | None]:
    """The category of each value, or None for a gap."""
    known, written = categories_of(column.categories), raw.style is Style.WRITTEN
    if written and not known.names and set(map(type, raw.values)) == {str}:
        # A short cut for identifiers, which come by the million.
        texts = list(map(spelling.tidied, cast(Sequence[str], raw.values)))
        if (spelling.GAPS | origin.gaps).isdisjoint(texts):
            return texts
    is_complete = lists_all(column)
    return [
        to_category(value, known, origin, written=written, is_complete=is_complete)
        for value in raw.values
    ]


def _floats(raw: Raw, kind: Kind, origin: Origin) -> NDArray[np.float64]:
    if isinstance(raw, Coded):
        days = iso_days(raw.values) if kind is Kind.DATE else None
        floats = days or each_value(raw, origin, lambda value: to_float(value, kind, origin))
        array = raw.mapped(floats, math.nan, np.float64)
    elif raw.are_dates != (kind is Kind.DATE):
        array = _floats(as_coded(raw), kind, origin)
    else:
        array = np.ascontiguousarray(raw.array, np.float64)
        if raw.unread:
            array = np.where(raw.unread.codes < 0, array, _floats(raw.unread, kind, origin))
    for gap in origin.gaps:
        # A code such as -999 is a gap however it is spelled.
        if (code := spelling.readings(gap, kind).get(spelling.POINT)) is not None:
            array = np.where(array == code, math.nan, array)
    return array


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
            message = f"{origin.cell(row, raw.values[code])} {misfit}"
            raise CellError(message, origin.column) from None
    return results


def _categorical(raw: Coded, texts: Sequence[str | None], column: Column) -> Cells:
    code_of = categories_of(column.categories).exact
    if new := [text for text in dict.fromkeys(texts) if text is not None and text not in code_of]:
        column = replace(column, categories=(*column.categories, *new))
        code_of = {name: code for code, name in enumerate(column.categories)}
    return Cells(column, raw.recoded([None if text is None else code_of[text] for text in texts]))


def to_float(value: Scalar, kind: Kind, origin: Origin) -> float | None:
    """One cell of an ordered column."""
    if value is None or origin.is_gap(value):
        return None
    if isinstance(value, str):
        return _read(spelling.tidied(value), kind, origin)
    if isinstance(value, date) != (kind is Kind.DATE):
        raise Misfit(_is_not(kind, origin))
    try:
        return spelling.days(value) if isinstance(value, date) else float(value)
    except OverflowError:
        raise Misfit("is outside the years 1 to 9999 in UTC") from None


def _read(text: str, kind: Kind, origin: Origin) -> float:
    found = spelling.readings(text, kind)
    values = set(found.values())
    if not found:
        raise Misfit(_is_not(kind, origin))
    if len(found) > len(values):  # the conventions agree
        return values.pop()
    convention = origin.convention(kind, text)
    if convention in found:
        return found[convention]
    if len(found) > 1:
        raise Misfit(_is_ambiguous(kind, origin))
    if convention and origin.file:
        theirs, own = _CONVENTIONS[convention], _CONVENTIONS[next(iter(found))]
        raise Misfit(f"has {own}, but is read with {theirs}; correct it, or use {_options(kind)}")
    return values.pop()


def _is_not(kind: Kind, origin: Origin) -> str:
    wanted = {Kind.DATE: "a date, such as 2024-03-01", Kind.BOOLEAN: "true or false"}
    mend = ", or name it with --missing if it means a gap" if origin.file else ""
    return f"is not {wanted.get(kind, 'a number')}; correct it{mend}"


def _is_ambiguous(kind: Kind, origin: Origin) -> str:
    doubt = "the day or the month first" if kind is Kind.DATE else "decimals or thousands"
    mend = f"say which with {_options(kind)}" if origin.file else f"convert the column to {kind}s"
    return f"may have {doubt}; {mend}"


def _options(kind: Kind) -> str:
    return "--date-order dmy or mdy" if kind is Kind.DATE else "--decimal point or comma"


def to_truth(value: Scalar, origin: Origin) -> str | None:
    """One cell of a Boolean column."""
    if origin.is_gap(value):
        return None
    truth = _TRUTH.get(spelling.folded(spelling.plain_text(value)))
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
    if value is None:
        return None
    if written and isinstance(value, str) and value not in known.exact:
        value = spelling.tidied(value)
    text = spelling.plain_text(value)
    if text in origin.gaps:
        return None
    if text in known.exact:
        return text
    if written and text in spelling.GAPS:
        return None
    if known.names and (code := known.find(value)) is not None:
        return known.names[code]
    return None if written and is_complete and spelling.may_be_gap(text) else text
