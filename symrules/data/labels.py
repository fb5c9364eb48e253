"""The target column, whose labels keep the value and the type that they came with."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.conversion import convert, to_category, to_float
from symrules.data.cells.matching import Categories, loose_key
from symrules.data.cells.origin import Origin
from symrules.data.cells.raw import Coded, Raw, Scalar, Style, as_coded, from_cells
from symrules.data.cells.spelling import DATE_ORDERS, Misfit
from symrules.data.frames.series import raw_column
from symrules.data.frames.tables import container, is_sequence
from symrules.data.table import MISSING_CODE, NUMERIC_KINDS, Cells
from symrules.errors import DataError, quoted
from symrules.schema import (
    Column,
    Kind,
    Label,
    Reading,
    Target,
    from_days,
    label_key,
    label_order,
    plain_text,
)

DEFAULT_NAME = "y"


@dataclass(frozen=True, slots=True)
class Labels:
    """Each row's label, as an int32 index into `classes`, with `MISSING_CODE` for a gap."""

    name: str
    classes: tuple[Label, ...]
    indices: NDArray[np.int32]
    reading: Reading = Reading()  # noqa: RUF009 - it is frozen

    def take(self, rows: NDArray[Any] | slice) -> Self:
        return replace(self, indices=self.indices[rows])


def to_labels(y: Any, *, numeric: bool = False) -> Labels:
    """The labels of a series, array or list, with the classes that occur in sorted order.

    With `numeric`, the classes are the distinct values as floats.
    """
    raw, name = _column(y)
    if isinstance(y, Labels):
        return replace(_numbers(raw, Origin(name)), reading=y.reading) if numeric else y
    if numeric:
        return _numbers(raw, Origin(name))
    found = _classes(raw, name)
    return _classes(*_column(found), first=sorted(found.classes, key=label_order))


def labels_of(cells: Cells) -> Labels:
    """The labels of a file's column: whole numbers are ints, and categories keep their order."""
    name, kind, raw = cells.column.name, cells.column.kind, from_cells(cells)
    labels = _numbers(raw, Origin(name)) if kind in NUMERIC_KINDS else _classes(raw, name)
    classes = tuple(map(int, labels.classes)) if kind is Kind.INTEGER else labels.classes
    return replace(labels, classes=classes, reading=cells.column.reading)


def conform_labels(y: Any, target: Target) -> Labels:
    """Labels as a model knows them: its classes first, then any others."""
    raw, _ = _column(y, target.name)
    return matched_labels(raw, target, Origin(target.name, target.reading, raw))


def matched_labels(raw: Raw, target: Target, origin: Origin) -> Labels:
    """A label that is none of the target's classes may still be a spelling of one."""
    if target.is_numeric:
        return replace(_numbers(raw, origin), name=target.name, reading=target.reading)
    coded = as_coded(raw)
    keys, written = set(map(label_key, target.classes)), coded.style is Style.WRITTEN
    known = Categories([plain_text(label) for label in target.classes], loose_key)

    def match(value: Scalar) -> Scalar:
        if (type(value), value) in keys and not origin.is_gap_code(value):
            return value
        text = to_category(value, known, origin, written=written, is_complete=True)
        if text is not None and text not in known.exact and isinstance(value, str):
            respelled = _respelled(value, target, origin)
            text = to_category(respelled, known, origin, written=written, is_complete=True)
        if text in known.exact:
            return target.classes[known.exact[text]]
        return text if text is None or isinstance(value, str) else value

    return replace(_classes(coded, target.name, target.classes, match), reading=target.reading)


def _column(y: Any, name: str | None = None) -> tuple[Raw, str]:
    if isinstance(y, Labels):
        return Coded(y.indices, y.classes), y.name
    if not is_sequence(y) and hasattr(y, "__array__"):
        y = np.asarray(y)
    if not is_sequence(y):
        raise DataError(f"y must be a series, an array or a list of labels, not {type(y).__name__}")
    own_name = getattr(y, "name", None)
    if len(getattr(y, "shape", ())) > 1:
        if (held := container(y)).n_columns != 1:
            raise DataError(f"y must be one column, not {held.n_columns}")
        y, own_name = held.fetch(0), held.names and held.names[0]
    name = name or (own_name if isinstance(own_name, str) and own_name else DEFAULT_NAME)
    return raw_column(y, name), name


def _classes(
    raw: Raw, name: str, first: Iterable[Label] = (), match: Callable[..., Scalar] = lambda v: v
) -> Labels:
    """A class for what each row's value matches, after the classes that come `first`."""
    coded = as_coded(raw)
    pairs = zip(coded.values, coded.counts(), strict=True)
    labels = (_label(match(value), name) if count else None for value, count in pairs)
    keys = [None if label is None else label_key(label) for label in labels]
    indices, distinct = coded.recoded(keys, map(label_key, first))
    return Labels(name, tuple(label for _, label in distinct), indices)


def _numbers(raw: Raw, origin: Origin) -> Labels:
    numbers = convert(raw, Column(origin.column, Kind.NUMBER), origin).array
    distinct, indices = np.unique(numbers, return_inverse=True)
    classes = distinct[~np.isnan(distinct)].tolist()
    for extreme in classes[:1] + classes[-1:]:
        _label(extreme, origin.column)
    indices[indices == len(classes)] = MISSING_CODE
    return Labels(origin.column, tuple(classes), indices.astype(np.int32))


def _label(value: Scalar, name: str) -> Label | None:
    if isinstance(value, float) and math.isinf(value):
        raise DataError(f"the target {quoted(name)} contains infinity; correct or drop those rows")
    return plain_text(value) if isinstance(value, date) else value


def _respelled(text: str, target: Target, origin: Origin) -> Scalar:
    """The number or date that a label such as "1,5" spells, if the classes are of that kind."""
    with suppress(Misfit):
        if target.reading.convention in DATE_ORDERS:
            days = to_float(text, Kind.DATE, origin)
            return None if days is None else from_days(days)
        if all(type(label) in (int, float) for label in target.classes):
            return to_float(text, Kind.NUMBER, origin)
    return text
