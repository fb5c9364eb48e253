"""Tables in memory, whatever holds them: frames, arrays, lists and dicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from symrules.data.cells.inference import infer
from symrules.data.cells.matching import positions
from symrules.data.cells.origin import Origin
from symrules.data.cells.raw import Raw, from_cells
from symrules.data.frames.series import is_a, raw_column
from symrules.data.table import Table
from symrules.errors import DataError
from symrules.support.forks import require_polars
from symrules.support.threads import map_columns

_EXPECTED = "a data frame, a two-dimensional array, or a list of rows"


@dataclass(frozen=True, slots=True)
class Container:
    """A table whose columns are fetched by position, and only on demand."""

    names: list[str] | None
    n_rows: int
    n_columns: int
    fetch: Callable[[int], Any]

    def raw_columns(self, wanted: Sequence[str], order: Sequence[str] = ()) -> Iterator[Raw]:
        """These columns. `order` has all of a model's, which are those of a bare array."""
        if self.n_rows == self.n_columns == 0:
            return (raw_column([], name) for name in wanted)
        if self.names is None and order and len(order) != self.n_columns:
            raise DataError(
                f"the array has {self.n_columns} columns, but the model has {len(order)}; "
                "pass them all in the model's order, or pass a data frame"
            )
        names = (order or positional_names(self.n_columns)) if self.names is None else self.names
        indices = positions(wanted, names, "the table", order)
        fetched = zip(map(self.fetch, indices), wanted, strict=True)
        return map_columns(lambda pair: raw_column(*pair), fetched, self.n_rows)


def to_table(data: Any) -> Table:
    """Type each column by its values. The table may share memory with `data`, which it never
    changes; the columns of a bare array are named x0, x1 and so on.
    """
    if isinstance(data, Table):
        return data
    held = container(data)
    names = positional_names(held.n_columns) if held.names is None else held.names
    return Table.of(map(infer, held.raw_columns(names), map(Origin, names)), held.n_rows)


def positional_names(n_columns: int) -> list[str]:
    return [f"x{index}" for index in range(n_columns)]


def container(data: Any) -> Container:
    if isinstance(data, Table):
        cells = list(data.cells.values())
        return Container(list(data.cells), data.n_rows, len(cells), lambda i: from_cells(cells[i]))
    if is_a(data, "pandas", "DataFrame"):
        labels = data.columns.tolist()
        fetch = (lambda i: data[labels[i]]) if data.columns.is_unique else lambda i: data.iloc[:, i]
        return Container(_names(labels), len(data), len(labels), fetch)
    if is_a(data, "polars", "DataFrame"):
        return Container(data.columns, data.height, data.width, data.to_series)
    if is_a(data, "pandas", "Series"):
        return _of_columns(data.index.tolist(), [[cell] for cell in data.tolist()])
    if isinstance(data, Mapping):
        is_columns = data and all(map(is_sequence, data.values()))
        return _of_columns(list(data), [each if is_columns else [each] for each in data.values()])
    if isinstance(data, np.ndarray):
        return _of_array(data)
    if isinstance(data, list | tuple):
        return _of_rows(data)
    if isinstance(data, str | PathLike):
        raise DataError(f"expected {_EXPECTED}; to use a file, pass read_table(path)")
    return _of_other(data)


def is_sequence(value: object) -> bool:
    if isinstance(value, str | bytes | Mapping):
        return False
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0


def _names(labels: list[Any]) -> list[str] | None:
    """pandas numbers the columns that were given no names."""
    return None if labels and labels == list(range(len(labels))) else list(map(str, labels))


def _of_columns(labels: list[Any], columns: Sequence[Any]) -> Container:
    lengths = set(map(len, columns))
    if len(lengths) > 1:
        raise DataError(f"the columns have from {min(lengths)} to {max(lengths)} values")
    return Container(_names(labels), max(lengths, default=1), len(labels), columns.__getitem__)


def _of_array(array: Any) -> Container:
    if array.dtype.names and array.ndim == 1:
        return _of_columns(list(array.dtype.names), [array[name] for name in array.dtype.names])
    if array.ndim != 2:
        raise DataError(
            f"expected a 2D array, not one of shape {array.shape}. Reshape your data with "
            "array.reshape(1, -1) if it is one row, or array.reshape(-1, 1) if it is one column"
        )
    plain = np.asarray(array) if isinstance(array, np.matrix) else array
    return Container(None, len(plain), plain.shape[1], lambda index: plain[:, index])


def _of_rows(rows: Sequence[Any]) -> Container:
    if all(isinstance(row, Mapping) for row in rows):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        names = _names(keys)
        return Container(names, len(rows), len(keys), lambda i: [row.get(keys[i]) for row in rows])
    if not all(map(is_sequence, rows)):
        raise DataError(f"expected {_EXPECTED}, not a flat list. Reshape your data to [row]")
    rows = list(map(list, rows))
    width = len(rows[0])
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise DataError(f"row {number} has {len(row)} values, but row 1 has {width}")
    return Container(None, len(rows), width, lambda index: [row[index] for row in rows])


def _of_other(data: Any) -> Container:
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        if frame.implementation.is_polars():
            require_polars()
        frame = frame.collect()
    if isinstance(frame, nw.DataFrame):
        names = frame.columns
        return Container(names, len(frame), len(names), lambda i: frame[names[i]].to_native())
    if hasattr(data, "__array__"):
        return _of_array(np.asarray(data))
    mend = "; sparse data must be made dense, with toarray()" if hasattr(data, "toarray") else ""
    raise DataError(f"expected {_EXPECTED}, not {type(data).__name__}{mend}")
