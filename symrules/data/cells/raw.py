"""A column as it arrives, before it has a type: an array, or codes into its distinct values.

Each distinct value is then parsed once, and numpy spreads the results over the rows.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum, auto
from itertools import count
from numbers import Real
from typing import Any, TypeVar
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import EXACT_INTEGERS, MISSING_CODE, Cells
from symrules.errors import DataError
from symrules.schema import MILLISECONDS_PER_DAY, Kind

Scalar = str | int | float | bool | date | None
Result = TypeVar("Result")

_FIRST_DAY, _LAST_DAY = np.datetime64(date.min), np.datetime64(date.max)


class Style(Enum):
    """What the strings of a column mean, which depends on where they come from."""

    TYPED = auto()  # text is text, exactly as given
    DECLARED = auto()  # the values are categories, in a chosen order
    WRITTEN = auto()  # text may spell a number, a date or a gap


@dataclass(frozen=True, slots=True)
class Coded:
    """Integer codes into `values`, with `MISSING_CODE` for a gap. Values may repeat or be None."""

    codes: NDArray[Any]
    values: Sequence[Scalar]
    style: Style = Style.TYPED
    is_ordinal: bool = False  # whether declared values run from least to greatest

    def mapped(self, results: Sequence[Any], gap: Any, dtype: type[np.generic]) -> NDArray[Any]:
        """Each row's result, given each value's."""
        return np.array([*results, gap], dtype).take(self.codes)

    def recoded(
        self, results: Sequence[Result | None], first: Iterable[Result] = ()
    ) -> tuple[NDArray[np.int32], tuple[Result, ...]]:
        """Each row's code among the distinct results, and those results after any put `first`."""
        distinct = tuple(each for each in dict.fromkeys([*first, *results]) if each is not None)
        code_of: dict[Result | None, int] = {each: code for code, each in enumerate(distinct)}
        codes = [code_of.get(each, MISSING_CODE) for each in results]
        if codes == list(range(len(codes))):
            return np.ascontiguousarray(self.codes, np.int32), distinct
        return self.mapped(codes, MISSING_CODE, np.int32), distinct

    def counts(self) -> list[int]:
        """The rows that hold each value."""
        shifted = np.add(self.codes, 1, dtype=np.intp)
        return np.bincount(shifted, minlength=len(self.values) + 1)[1:].tolist()


@dataclass(frozen=True, slots=True, kw_only=True)
class Abridged(Coded):
    """A long column of a file, whose numbers or dates of one shape share the code of the first."""

    numbers: NDArray[np.float64]  # of every cell that has such a shape
    firsts: list[int]  # the rows of those first cells
    rest: NDArray[Any]  # the rows of the cells that have no such shape
    in_full: Callable[[], Coded]


# An array holds floats, moments, or integers that are masked where they have a gap.
Raw = Coded | np.ndarray


def texts_of(raw: Raw | None) -> list[str]:
    return [each for each in raw.values if isinstance(each, str)] if isinstance(raw, Coded) else []


def as_coded(raw: Raw) -> Coded:
    """The column with a code for each distinct value."""
    if isinstance(raw, Coded):
        return raw.in_full() if isinstance(raw, Abridged) else raw
    if np.ma.is_masked(raw):
        return factorised(raw.tolist())
    distinct, codes = np.unique(np.asarray(raw), return_inverse=True)
    if raw.dtype.kind == "M" and raw.dtype != "datetime64[D]":
        distinct = distinct.astype("datetime64[us]")  # the finest that Python's moments can hold
    return Coded(codes, list(map(scalar, distinct.tolist())))


def scalar(value: Any) -> Scalar:
    """A cell as a plain Python value, or None for a gap."""
    if value is None or type(value) in (str, bool):
        return value
    if type(value) is float:
        return value if value == value else None
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.Interval | pandas.Period):
            return str(value)
    match value:
        case np.datetime64() | np.timedelta64():
            return as_coded(from_array(np.array([value]))).values[0]
        case np.bool_() | np.integer():
            return value.item()
        case Enum():
            return scalar(value.value)
        case str() | time() | UUID():
            return str(value)
        case int() if abs(value) > sys.float_info.max:
            raise DataError("a whole number is too large")
        case int():
            return int(value)
        case Decimal() if value.is_nan():
            return None
        case Decimal() if EXACT_INTEGERS <= abs(float(value)) < 1e100 and value == int(value):
            return int(value)  # a long code, whose last digits a float may lose
        case Real() | Decimal():
            return scalar(float(value))
        case date():
            return value
        case timedelta():
            return value / timedelta(days=1)
    given = type(value).__name__
    raise DataError(f"a cell must be text, a number, a date or a Boolean, not {given}")


def from_values(cells: Sequence[Any], style: Style = Style.TYPED) -> Raw:
    """A column of Python objects."""
    types = set(map(type, cells))
    if types in ({float}, {int}):
        with suppress(OverflowError):
            return np.array(cells, np.float64 if float in types else np.int64)
    if types <= {str, type(None)}:
        return factorised(cells, style)
    # True equals 1 and 1.0, so only their types tell them apart.
    pairs: Any = factorised([(type(cell), cell) for cell in map(scalar, cells)])
    return Coded(pairs.codes, [cell for _, cell in pairs.values], style)


def factorised(cells: Sequence[Any], style: Style = Style.TYPED) -> Coded:
    code_of: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
    return Coded(codes, list(code_of), style)


def from_array(array: NDArray[Any]) -> Raw:
    """A column of a numpy array."""
    kind = array.dtype.kind
    if kind == "O" or isinstance(array, np.ma.MaskedArray):
        return from_values(array.tolist())
    if kind in "UT":  # numpy turns a whole table into text as soon as one column is.
        return from_values(array.tolist(), Style.WRITTEN)
    if kind == "b":
        return Coded(array.astype(np.int32), (False, True))
    if kind not in "fiumM":
        raise DataError(f"values of type {array.dtype} are not supported")
    if kind == "M" and np.any(((days := array.astype("M8[D]")) < _FIRST_DAY) | (days > _LAST_DAY)):
        raise DataError("dates must lie in the years 1 to 9999")
    return array / np.timedelta64(1, "D") if kind == "m" else array


def from_cells(cells: Cells) -> Raw:
    """A column that already has a type."""
    kind = cells.column.kind
    if kind.is_ordered:
        return moments_of(cells.array) if kind is Kind.DATE else cells.array
    if kind is Kind.BOOLEAN:
        return Coded(cells.array, (False, True))
    return Coded(cells.array, cells.column.categories, Style.DECLARED)


def days_of(moments: NDArray[np.datetime64]) -> NDArray[np.float64]:
    return np.asarray(moments, "datetime64[ms]").view("timedelta64[ms]") / np.timedelta64(1, "D")


def moments_of(days: NDArray[np.float64]) -> NDArray[np.datetime64]:
    return np.round(days * MILLISECONDS_PER_DAY).astype("datetime64[ms]")


def joined(pieces: Sequence[Raw]) -> Raw:
    """The pieces of a column, end to end."""
    styles = [piece.style for piece in pieces if isinstance(piece, Coded)]
    if not styles:
        return np.ma.concatenate(pieces)
    codes, values = [], list[Scalar]()
    for piece in map(as_coded, pieces):
        codes.append(np.where(piece.codes < 0, MISSING_CODE, piece.codes + np.int32(len(values))))
        values += piece.values
    return Coded(np.concatenate(codes), values, styles[0])
