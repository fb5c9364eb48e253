"""A column as it arrives, before it has a type: numbers, or codes into its distinct values.

Each distinct value is then parsed once, and numpy spreads the results over the rows.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum, auto
from itertools import count
from numbers import Real
from typing import Any, ClassVar
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import EXACT_INTEGERS, MISSING_CODE, Cells
from symrules.errors import DataError
from symrules.schema import MILLISECONDS_PER_DAY, Kind, from_days

Scalar = str | int | float | bool | date | None

_PLAIN_ISO = re.compile(r"(?a)(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)?)?")
_DAY_RANGE = (-719_162, 2_932_897)  # the years 1 to 9999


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

    @property
    def texts(self) -> list[str]:
        return [value for value in self.values if isinstance(value, str)]

    def mapped(self, results: Sequence[Any], gap: Any, dtype: type[np.generic]) -> NDArray[Any]:
        """Each row's result, given each value's."""
        return np.array([*results, gap], dtype).take(self.codes)

    def recoded(self, codes: Sequence[int | None]) -> NDArray[np.int32]:
        """Each row's new code, given each value's; None is a gap."""
        if codes == list(range(len(codes))):
            return np.ascontiguousarray(self.codes, np.int32)
        known = [MISSING_CODE if code is None else code for code in codes]
        return self.mapped(known, MISSING_CODE, np.int32)

    def counts(self) -> list[int]:
        """The rows that hold each value."""
        shifted = np.add(self.codes, 1, dtype=np.intp)
        return np.bincount(shifted, minlength=len(self.values) + 1)[1:].tolist()


@dataclass(frozen=True, slots=True, kw_only=True)
class Abridged(Coded):
    """A long column of a file, whose numbers or dates of one shape share the code of the first.

    `firsts` are the rows of those first cells, and `numbers` has the value of every cell that
    has such a shape, with NaN in the `rest` of the rows. `in_full` gives each distinct text a code.
    """

    numbers: NDArray[np.float64]
    firsts: list[int]
    rest: NDArray[Any]
    in_full: Callable[[], Coded]


@dataclass(frozen=True, slots=True)
class Numbers:
    """Integers or floats, with NaN for a gap."""

    array: NDArray[Any]
    are_dates: bool = False
    are_integers: bool = False  # though gaps have made floats of them
    moments: NDArray[np.datetime64] | None = None  # dates as they came, which may be finer
    texts: ClassVar[Sequence[str]] = ()


Raw = Numbers | Coded


def as_coded(raw: Raw) -> Coded:
    if isinstance(raw, Coded):
        return raw.in_full() if isinstance(raw, Abridged) else raw
    distinct, codes = np.unique(raw.array, return_inverse=True)
    read: Callable[[Any], Scalar] = from_days if raw.are_dates else scalar
    read = int if raw.are_integers else read
    return Coded(codes, [read(value) if value == value else None for value in distinct.tolist()])


def unaltered(raw: Raw) -> Raw:
    """Every cell as it came, where a column holds them in a shorter or a coarser form."""
    if isinstance(raw, Numbers) and raw.moments is not None:
        distinct, codes = np.unique(raw.moments, return_inverse=True)
        # numpy gives nanoseconds as integers, since Python's moments cannot hold them.
        is_finer = distinct.dtype == "datetime64[ns]"
        return Coded(codes, (distinct.astype("datetime64[us]") if is_finer else distinct).tolist())
    return raw.in_full() if isinstance(raw, Abridged) else raw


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
    raise DataError(f"a cell must be text, a number, a date or a Boolean, not {type_name(value)}")


def type_name(value: object) -> str:
    return type(value).__name__


def from_values(cells: Sequence[Any], style: Style = Style.TYPED) -> Raw:
    """A column of Python objects."""
    types = set(map(type, cells))
    if types in ({float}, {int}):
        with suppress(OverflowError):
            return Numbers(np.array(cells, np.float64 if float in types else np.int64))
    if types <= {str, type(None)}:
        return Coded(*_numbered(cells), style)
    return factorised(list(map(scalar, cells)), style)


def factorised(cells: Sequence[Scalar], style: Style = Style.TYPED) -> Coded:
    if len({bool, int, float}.intersection(map(type, cells))) <= 1:
        return Coded(*_numbered(cells), style)
    # True equals 1 and 1.0, so only their types tell them apart.
    codes, pairs = _numbered([(type(cell), cell) for cell in cells])
    return Coded(codes, [cell for _, cell in pairs], style)


def _numbered(keys: Sequence[Any]) -> tuple[NDArray[np.int32], list[Any]]:
    code_of: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(code_of.__getitem__, keys), np.int32, len(keys)), list(code_of)


def from_array(array: NDArray[Any]) -> Raw:
    """A column of a numpy array."""
    if isinstance(array, np.ma.MaskedArray):
        return from_values(array.tolist())
    match array.dtype.kind:
        case "f" | "i" | "u":
            return Numbers(array)
        case "b":
            return Coded(array.astype(np.int32), (False, True))
        case "M":
            return Numbers(days_of(array), are_dates=True, moments=array)
        case "m":
            return Numbers(array / np.timedelta64(1, "D"))
        case "U" | "T":
            # numpy turns a whole table into text as soon as one column is.
            return from_values(array.tolist(), Style.WRITTEN)
        case "O":
            return from_values(array.tolist())
    raise DataError(f"values of type {array.dtype} are not supported")


def iso_days(values: Sequence[Scalar]) -> list[float] | None:
    """A short cut for timestamps, which seldom repeat: their days, if all are plain ISO 8601."""
    fits = (v is None or (isinstance(v, str) and _PLAIN_ISO.fullmatch(v)) for v in values)
    if all(fits) and any(values):
        with suppress(ValueError):
            return days_of(np.array(values, "datetime64[ms]")).tolist()
    return None


def days_of(moments: NDArray[np.datetime64]) -> NDArray[np.float64]:
    days = moments.astype("datetime64[ms]").view(np.int64) / MILLISECONDS_PER_DAY
    days[np.isnat(moments)] = np.nan
    if np.any((days < _DAY_RANGE[0]) | (days >= _DAY_RANGE[1])):
        raise DataError("dates must lie in the years 1 to 9999")
    return days


def from_cells(cells: Cells) -> Raw:
    """A column that already has a type."""
    kind = cells.column.kind
    if kind.is_ordered:
        return Numbers(cells.array, are_dates=kind is Kind.DATE)
    if kind is Kind.BOOLEAN:
        return Coded(cells.array, (False, True))
    return Coded(cells.array, cells.column.categories, Style.DECLARED)


def joined(pieces: Sequence[Raw]) -> Raw:
    """The pieces of a column, end to end."""
    if len(pieces) == 1:
        return pieces[0]
    numbers = [piece for piece in pieces if isinstance(piece, Numbers)]
    if len(numbers) == len(pieces):
        return Numbers(np.concatenate([piece.array for piece in numbers]), numbers[0].are_dates)
    coded = list(map(as_coded, pieces))
    style = next(piece.style for piece in pieces if isinstance(piece, Coded))
    distinct = factorised([value for piece in coded for value in piece.values])
    recodings = np.split(distinct.codes, np.cumsum([len(piece.values) for piece in coded]))
    codes = [
        piece.recoded(recoding.tolist()) for piece, recoding in zip(coded, recodings, strict=False)
    ]
    return Coded(np.concatenate(codes), distinct.values, style)
