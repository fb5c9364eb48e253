"""One face for all that holds a table in memory: frames, arrays, lists and dicts."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.raw import (
    Coded,
    Numbers,
    Raw,
    Style,
    from_array,
    from_cells,
    from_values,
    scalar,
    type_name,
)
from symrules.data.table import MISSING_CODE, Table
from symrules.data.threads import map_columns
from symrules.errors import DataError, quoted

if TYPE_CHECKING:
    import polars as pl

_SAMPLE = 500
_EXPECTED = "a data frame, a two-dimensional array, or a list of rows"


@dataclass(frozen=True, slots=True)
class Container:
    """A table whose columns are fetched by position, and only on demand."""

    names: list[str] | None
    n_rows: int
    n_columns: int
    fetch: Callable[[int], Any]

    def columns(self, indices: Sequence[int], names: Sequence[str]) -> Iterator[Raw]:
        """These columns, with the names by which messages call them."""
        fetched = zip(map(self.fetch, indices), names, strict=True)
        return map_columns(lambda pair: raw_column(*pair), fetched, self.n_rows)


def positional_names(n_columns: int) -> list[str]:
    return [f"x{index}" for index in range(n_columns)]


def container(data: Any) -> Container:
    if isinstance(data, Table):
        cells = list(data.cells.values())
        return Container(list(data.cells), data.n_rows, len(cells), lambda i: from_cells(cells[i]))
    if _is(data, "pandas", "DataFrame"):
        return _of_pandas(data)
    if _is(data, "polars", "DataFrame"):
        return Container(data.columns, data.height, data.width, data.to_series)
    if _is(data, "pandas", "Series"):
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


def _is(value: object, library: str, class_name: str) -> bool:
    """`isinstance`, without importing a library that the caller has not."""
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))


def _names(labels: list[Any]) -> list[str] | None:
    """pandas numbers the columns that were given no names."""
    return None if labels and labels == list(range(len(labels))) else list(map(str, labels))


def _of_pandas(frame: Any) -> Container:
    labels = frame.columns.tolist()
    fetch = (lambda i: frame[labels[i]]) if frame.columns.is_unique else lambda i: frame.iloc[:, i]
    return Container(_names(labels), len(frame), len(labels), fetch)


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
    return Container(None, *plain.shape, lambda index: plain[:, index])  # type: ignore[call-arg]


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
        frame = frame.collect()
    if isinstance(frame, nw.DataFrame):
        names = frame.columns
        return Container(names, len(frame), len(names), lambda i: frame[names[i]].to_native())
    if hasattr(data, "__array__"):
        return _of_array(np.asarray(data))
    mend = "; sparse data must be made dense, with toarray()" if hasattr(data, "toarray") else ""
    raise DataError(f"expected {_EXPECTED}, not {type_name(data)}{mend}")


def raw_column(column: Any, name: str) -> Raw:
    """One column, from whichever library holds it."""
    try:
        if isinstance(column, Raw):
            return column
        if _is(column, "pandas", "Series"):
            return _from_pandas(column)
        if _is(column, "polars", "Series"):
            return from_polars(column)
        if _is(column, "pyarrow", "ChunkedArray") or _is(column, "pyarrow", "Array"):
            import polars as pl

            return from_polars(pl.Series(column))
        if isinstance(column, np.ndarray) and column.ndim == 1:
            return from_array(column)
        return from_values(list(column))
    except DataError as error:
        raise DataError(f"column {quoted(name)}: {error}") from None


def _from_pandas(series: Any) -> Raw:
    pandas, dtype = sys.modules["pandas"], series.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        values = list(map(scalar, dtype.categories.tolist()))
        return Coded(series.array.codes, values, Style.DECLARED)
    if isinstance(dtype, pandas.PeriodDtype):
        return _from_pandas(series.dt.start_time)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _from_pandas(series.dt.tz_convert(None))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return from_array(series.to_numpy())
    if dtype.kind in "fiu":
        if not series.hasnans:
            return Numbers(series.to_numpy())
        return _with_gaps(series.to_numpy(np.float64, na_value=np.nan), series)
    if dtype.kind == "b" or pandas.api.types.infer_dtype(series) == "string":
        codes, distinct = pandas.factorize(
            series.to_numpy() if dtype == np.object_ else series.array
        )
        return Coded(codes, list(map(scalar, distinct.tolist())))
    return from_values(series.tolist())


def _with_gaps(floats: NDArray[Any], series: Any) -> Raw:
    """Gaps turn integers into floats, in which long codes would run together."""
    return from_values(series.to_list()) if np.any(np.abs(floats) > 2**53) else Numbers(floats)


def repeated(sample: Iterable[Any]) -> list[str]:
    """The strings in a sample if none occurs just once, for then there may well be no others."""
    counts = Counter(filter(None, sample))
    return [] if 1 in counts.values() else sorted(counts)


def from_strings(series: pl.Series, style: Style, likely: Sequence[str] = ()) -> Coded:
    """If the `likely` values, which are distinct, are all there are, that saves a pass."""
    import polars as pl

    coded = series.cast(pl.Enum(likely), strict=False) if likely else None
    if coded is None or coded.null_count() > series.null_count():
        distinct = series.unique().drop_nulls().sort()
        coded, likely = series.cast(pl.Enum(distinct)), distinct.to_list()
    return Coded(_codes(coded), likely, style)


def from_polars(series: pl.Series) -> Raw:
    import polars as pl

    dtype = series.dtype
    if isinstance(dtype, pl.Enum):
        return Coded(_codes(series), dtype.categories.to_list(), Style.DECLARED)
    if dtype == pl.String:
        sample = series.gather_every(len(series) // _SAMPLE + 1).to_list()
        return from_strings(series, Style.TYPED, repeated(sample))
    if dtype == pl.Categorical:
        # All such columns share one list of categories, so only those in use count.
        distinct = series.unique().drop_nulls()
        names = distinct.cast(pl.String)
        order, physical = names.arg_sort().to_numpy(), _codes(distinct)
        recoding = np.full(physical.max(initial=0) + 2, MISSING_CODE, np.int32)
        recoding[physical[order]] = np.arange(len(order))
        return Coded(recoding.take(_codes(series)), names.sort().to_list(), Style.DECLARED)
    if dtype == pl.Boolean:
        return Coded(_codes(series), (False, True))
    if dtype in (pl.Datetime, pl.Date, pl.Duration):
        return from_array(series.to_numpy())
    if dtype.is_float() or dtype.is_decimal():
        return Numbers(series.cast(pl.Float64).to_numpy())
    if dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128):
        array = series.to_numpy()
        return _with_gaps(array, series) if series.has_nulls() else Numbers(array)
    return from_values(series.to_list())


def _codes(series: pl.Series) -> NDArray[np.int32]:
    import polars as pl

    codes = series.to_physical()
    if codes.has_nulls() or codes.dtype == pl.Boolean:
        codes = codes.cast(pl.Int32).fill_null(MISSING_CODE)
    return codes.to_numpy().astype(np.int32, copy=False)
