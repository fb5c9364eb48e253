"""The target column, whose labels keep the value and the type that they came with."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.conversion import Origin, convert, to_category, to_float
from symrules.data.cells.matching import Categories, loose_key
from symrules.data.cells.raw import Coded, Raw, Scalar, Style, as_coded, from_cells, type_name
from symrules.data.cells.spelling import DATE_ORDERS, Misfit, plain_text
from symrules.data.frames.containers import container, is_sequence
from symrules.data.frames.series import raw_column
from symrules.data.table import MISSING_CODE, NUMERIC_KINDS, Cells
from symrules.errors import DataError, quoted
from symrules.schema import Column, Kind, Label, Reading, Target, from_days, label_key

DEFAULT_NAME = "y"


@dataclass(frozen=True, slots=True)
class Labels:
    """Each row's label, as an int32 index into `classes`, with `MISSING_CODE` for a gap."""

    name: str
    classes: tuple[Label, ...]
    indices: NDArray[np.int32]
    reading: Reading = Reading()  # noqa: RUF009 - it is frozen

    def take(self, rows: NDArray[Any] | slice) -> Labels:
        return replace(self, indices=self.indices[rows])


def to_labels(y: Any, *, numeric: bool = False, name: str | None = None) -> Labels:
    """The labels of a series, array or list, with the classes that occur in sorted order.

    With `numeric`, the classes are the distinct values as floats.
    """
    if isinstance(y, Labels) and not numeric:
        return replace(y, name=name or y.name)
    raw, name = _column(y, name)
    labels = numeric_labels(raw, Origin(name)) if numeric else _classes(raw, name)
    return replace(labels, reading=y.reading) if isinstance(y, Labels) else labels


def conform_labels(y: Any, target: Target) -> Labels:
    """Labels as a model knows them: its classes first, then any others."""
    raw, _ = _column(y, target.name)
    return matched_labels(raw, target, Origin.in_memory(target.name, target.reading, raw))


def _column(y: Any, name: str | None) -> tuple[Raw, str]:
    if isinstance(y, Labels):
        return Coded(y.indices, y.classes), name or y.name
    if not is_sequence(y) and hasattr(y, "__array__"):
        y = np.asarray(y)
    if not is_sequence(y):
        raise DataError(f"y must be a series, an array or a list of labels, not {type_name(y)}")
    own_name = getattr(y, "name", None)
    if len(getattr(y, "shape", ())) > 1:
        held = container(y)
        if held.n_columns != 1:
            raise DataError(f"y must be one column, not {held.n_columns}")
        y, own_name = held.fetch(0), held.names and held.names[0]
    name = name or (own_name if isinstance(own_name, str) and own_name else DEFAULT_NAME)
    return raw_column(y, name), name


def _classes(raw: Raw, name: str, *, keep_order: bool = False) -> Labels:
    coded = as_coded(raw)
    pairs = zip(coded.values, coded.counts(), strict=True)
    labels = [_label(value, name) if count else None for value, count in pairs]
    classes = list({label_key(label): label for label in labels if label is not None}.values())
    if not keep_order:
        classes.sort(key=lambda label: (isinstance(label, str), label, type_name(label)))
    return _indexed(coded, labels, classes, name)


def _label(value: Scalar, name: str) -> Label | None:
    if isinstance(value, float) and math.isinf(value):
        raise DataError(f"the target {quoted(name)} contains infinity; correct or drop those rows")
    return plain_text(value) if isinstance(value, date) else value


def _indexed(raw: Coded, labels: list[Label | None], classes: list[Label], name: str) -> Labels:
    """Index the rows by their value's label, adding to `classes` any that it lacks."""
    known = [*classes, *(label for label in labels if label is not None)]
    index_of = {key: index for index, key in enumerate(dict.fromkeys(map(label_key, known)))}
    codes = [None if label is None else index_of[label_key(label)] for label in labels]
    return Labels(name, tuple(label for _, label in index_of), raw.recoded(codes))


def numeric_labels(raw: Raw, origin: Origin) -> Labels:
    numbers = convert(raw, Column(origin.column, Kind.NUMBER), origin).array
    distinct, indices = np.unique(numbers, return_inverse=True)
    classes = distinct[~np.isnan(distinct)].tolist()
    for extreme in classes[:1] + classes[-1:]:
        _label(extreme, origin.column)
    indices[indices == len(classes)] = MISSING_CODE
    return Labels(origin.column, tuple(classes), indices.astype(np.int32))


def labels_of(cells: Cells) -> Labels:
    """The labels of a file's column: whole numbers are ints, and categories keep their order."""
    name, kind = cells.column.name, cells.column.kind
    if kind in NUMERIC_KINDS:
        labels = numeric_labels(from_cells(cells), Origin(name))
    else:
        labels = _classes(from_cells(cells), name, keep_order=True)
    classes = tuple(map(int, labels.classes)) if kind is Kind.INTEGER else labels.classes
    return replace(labels, classes=classes, reading=cells.column.reading)


def matched_labels(raw: Raw, target: Target, origin: Origin) -> Labels:
    """A label that is none of the target's classes may still be a spelling of one."""
    if target.is_numeric:
        return replace(numeric_labels(raw, origin), name=target.name, reading=target.reading)
    coded = as_coded(raw)
    keys, written = set(map(label_key, target.classes)), coded.style is Style.WRITTEN
    known = Categories([plain_text(label) for label in target.classes], loose_key)

    def match(value: Scalar) -> Label | None:
        if (type(value), value) in keys and not origin.is_gap_code(value):
            return _label(value, target.name)
        text = to_category(value, known, origin, written=written, is_complete=True)
        if text is not None and text not in known.exact and isinstance(value, str):
            respelled = _respelled(value, target, origin)
            text = to_category(respelled, known, origin, written=written, is_complete=True)
        if text in known.exact:
            return target.classes[known.exact[text]]
        return text if text is None or isinstance(value, str) else _label(value, target.name)

    pairs = zip(coded.values, coded.counts(), strict=True)
    labels = [match(value) if count else None for value, count in pairs]
    indexed = _indexed(coded, labels, list(target.classes), target.name)
    return replace(indexed, reading=target.reading)


def _respelled(text: str, target: Target, origin: Origin) -> Scalar:
    """The number or date that a label such as "1,5" spells, if the classes are of that kind."""
    with suppress(Misfit):
        if target.reading.convention in DATE_ORDERS:
            days = to_float(text, Kind.DATE, origin)
            return None if days is None else from_days(days)
        if all(type(label) in (int, float) for label in target.classes):
            return to_float(text, Kind.NUMBER, origin)
    return text
