"""Giving a raw column the type that is wanted of it, or naming the cell that does not fit."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells import spelling
from symrules.data.cells.matching import Categories, categories_of
from symrules.data.cells.origin import Origin
from symrules.data.cells.raw import Abridged, Coded, Raw, Scalar, Style, as_coded, days_of
from symrules.data.cells.spelling import Misfit
from symrules.data.table import MISSING_CODE, Cells
from symrules.errors import DataError
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, plain_text, to_days

TRUTH_WORDS = spelling.TRUTH | {"no": False, "yes": True, "n": False, "y": True}
TRUTH_WORDS |= {"f": False, "t": True, "0": False, "1": True, "0.0": False, "1.0": True}
_PLAIN_ISO = re.compile(r"(?a)(?!0000)\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?)?|")


def convert(raw: Raw, column: Column, origin: Origin) -> Cells:
    """The cells of `column`. Categories that it does not list come after its own."""
    if column.kind.is_ordered:
        return Cells(column, _floats(raw, column.kind, origin))
    raw = as_coded(raw)
    texts = each_value(raw, origin, cell_reader(column, origin, raw.style))
    known = BOOLEAN_CATEGORIES if column.kind is Kind.BOOLEAN else column.categories
    codes, categories = raw.recoded(texts, known)
    return Cells(replace(column, categories=categories), codes, declared=column)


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
        else:
            array = raw.numbers
            array[raw.rest] = Coded(raw.codes[raw.rest], ()).mapped(floats, math.nan, np.float64)
    elif (raw.dtype.kind == "M") != (kind is Kind.DATE):
        array = _floats(as_coded(raw), kind, origin)
    elif kind is Kind.DATE:
        array = days_of(raw)
    else:
        array = np.ma.filled(raw.astype(np.float64, order="C", copy=False), math.nan)
    codes = np.array(spelling.gap_numbers(origin.reading, kind))
    if len(codes) and not isinstance(raw, Coded) and raw.dtype == np.float32:
        with np.errstate(over="ignore"):
            codes = codes.astype(np.float32)  # as the column holds -99.9
    return np.where(np.isin(array, codes), math.nan, array) if len(codes) else array


def iso_days(values: Sequence[Scalar]) -> list[float] | None:
    """A short cut for timestamps, which seldom repeat: their days, if all are plain ISO 8601."""
    fits = (v is None or (isinstance(v, str) and _PLAIN_ISO.fullmatch(v)) for v in values)
    if all(fits) and any(values):
        with suppress(ValueError):
            return days_of(np.array(values, "datetime64[ms]")).tolist()
    return None


def each_value(raw: Coded, origin: Origin, read: Callable[[Scalar], Any]) -> list[Any]:
    """Read each distinct value. After a fault, go by rows, to name the first that has one."""
    with suppress(Misfit):
        return list(map(read, raw.values))
    results = [None] * len(raw.values)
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
            return values.pop() if do_agree else origin.chosen(text, found, kind)
    elif isinstance(value, date) == (kind is Kind.DATE):
        try:
            return to_days(value) if isinstance(value, date) else float(value)
        except OverflowError:
            raise Misfit("is outside the years 1 to 9999 in UTC") from None
    raise origin.misfit("a date, such as 2024-03-01" if kind is Kind.DATE else "a number")


def _truth(value: Scalar, origin: Origin) -> str | None:
    """One cell of a Boolean column."""
    if origin.is_gap(value):
        return None
    truth = TRUTH_WORDS.get(spelling.folded(plain_text(value)))
    if truth is None:
        raise origin.misfit("true or false")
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
    text = plain_text(value)
    if text in known.exact:
        return text
    if written and text in spelling.GAPS:
        return None
    if known.names and (code := known.find(value)) is not None:
        return known.names[code]
    return None if written and is_complete and spelling.may_be_gap(text) else text
