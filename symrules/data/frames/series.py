"""One column of pandas, polars or Arrow as a raw column, with as little copying as can be."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.raw import Coded, Numbers, Raw, Style, from_array, from_values, scalar
from symrules.data.table import EXACT_INTEGERS
from symrules.errors import DataError, quoted
from symrules.support.forks import polars_would_hang

if TYPE_CHECKING:
    import polars as pl


def is_a(value: object, library: str, class_name: str) -> bool:
    """`isinstance`, without importing a library that the caller has not."""
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))


def raw_column(column: Any, name: str) -> Raw:
    """One column, from whichever library holds it."""
    try:
        if isinstance(column, Raw):
            return column
        if is_a(column, "pandas", "Series"):
            return _from_pandas(column)
        if is_a(column, "polars", "Series"):
            return _from_polars(column)
        if is_a(column, "pyarrow", "ChunkedArray") or is_a(column, "pyarrow", "Array"):
            import polars as pl

            if getattr(column.type, "tz", None):  # moments are in UTC; polars refuses some zones
                column = column.cast(sys.modules["pyarrow"].timestamp(column.type.unit))
            return _from_polars(pl.Series(column))
        if isinstance(column, np.ndarray) and column.ndim == 1:
            return from_array(column)
        return from_values(list(column))
    except DataError as error:
        raise DataError(f"column {quoted(name)}: {error}") from None


def _from_pandas(series: Any) -> Raw:
    pandas, dtype = sys.modules["pandas"], series.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        values = list(map(scalar, dtype.categories.tolist()))
        return Coded(series.array.codes, values, Style.DECLARED, bool(dtype.ordered))
    if isinstance(dtype, pandas.PeriodDtype):
        return _from_pandas(series.dt.start_time)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _from_pandas(series.dt.tz_convert(None))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return from_array(series.to_numpy())
    if dtype.kind in "fiu":
        if not series.hasnans:
            return Numbers(series.to_numpy())
        floats = series.to_numpy(np.float64, na_value=np.nan)
        return Numbers(floats) if dtype.kind == "f" else _with_gaps(floats, series)
    if dtype.kind == "b" or pandas.api.types.infer_dtype(series) == "string":
        array = series.to_numpy() if isinstance(dtype, np.dtype) else series.array
        codes, distinct = pandas.factorize(array)
        return Coded(codes, list(map(scalar, distinct.tolist())))
    return from_values(series.tolist())


def _with_gaps(floats: NDArray[Any], series: Any) -> Raw:
    """Gaps turn integers into floats, in which long codes would run together."""
    if np.any(np.abs(floats) >= EXACT_INTEGERS):
        return from_values(series.to_list())
    return Numbers(floats, are_integers=True)


def _from_polars(series: pl.Series) -> Raw:
    import polars as pl

    from symrules.data.cells.strings import codes_of, from_strings

    dtype = series.dtype
    if not (dtype.is_numeric() or dtype.is_temporal()) and polars_would_hang():
        return from_values(series.to_list())
    if isinstance(dtype, pl.Enum):
        return Coded(codes_of(series), dtype.categories.to_list(), Style.DECLARED)
    if dtype == pl.String:
        return from_strings(series, Style.TYPED)
    if dtype == pl.Categorical:
        # All such columns share one list of categories, so only those in use count.
        return from_strings(series.cast(pl.String), Style.DECLARED)
    if dtype == pl.Boolean:
        return Coded(codes_of(series), (False, True))
    if dtype in (pl.Datetime, pl.Date, pl.Duration):
        return from_array(series.to_numpy())
    if dtype.is_float() or dtype.is_decimal():
        floats = series.cast(pl.Float64).to_numpy() if dtype != pl.Float32 else series.to_numpy()
        has_codes = dtype.is_decimal() and np.any(np.abs(floats) >= EXACT_INTEGERS)
        return from_values(series.to_list()) if has_codes else Numbers(floats)
    if dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128):
        array = series.to_numpy()
        return _with_gaps(array, series) if series.has_nulls() else Numbers(array)
    return from_values(series.to_list())
