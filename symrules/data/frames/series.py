"""One column of pandas, polars or Arrow, in and out, with as little copying as can be."""

import sys
from typing import Any

import numpy as np

from symrules.data.cells.raw import Coded, Raw, Style, from_array, from_values, moments_of, scalar
from symrules.data.table import EXACT_INTEGERS, Cells
from symrules.errors import DataError, quoted
from symrules.schema import Kind
from symrules.support.forks import polars_would_hang


def is_a(value: object, library: str, class_name: str) -> bool:
    """`isinstance`, without importing a library that the caller has not."""
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))


def raw_column(column: Any, name: str) -> Raw:
    """One column, from whichever library holds it."""
    try:
        if isinstance(column, Coded):
            return column
        if is_a(column, "pandas", "Series"):
            return _from_pandas(column)
        is_arrow = is_a(column, "pyarrow", "ChunkedArray") or is_a(column, "pyarrow", "Array")
        if is_arrow and getattr(column.type, "tz", None):  # polars refuses some zones; all are UTC
            column = column.cast(sys.modules["pyarrow"].timestamp(column.type.unit))
        if is_arrow or is_a(column, "polars", "Series"):
            return _from_polars(column)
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
    if dtype.kind in "iu" and series.hasnans:
        return np.ma.array(series.fillna(0).to_numpy(), mask=series.isna().to_numpy())
    if dtype.kind in "fiu":
        return series.to_numpy(np.float64, na_value=np.nan) if series.hasnans else series.to_numpy()
    if dtype.kind == "b" or pandas.api.types.infer_dtype(series) == "string":
        array = series.to_numpy() if isinstance(dtype, np.dtype) else series.array
        codes, distinct = pandas.factorize(array)
        return Coded(codes, list(map(scalar, distinct.tolist())))
    return from_values(series.tolist())


def _from_polars(column: Any) -> Raw:
    import polars as pl

    from symrules.data.cells.strings import codes_of, from_strings

    dtype = (series := pl.Series(column)).dtype
    if dtype in (pl.Datetime, pl.Date, pl.Duration) or dtype.is_float():
        return from_array(series.to_numpy())
    is_integer = dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128)
    if is_integer and not series.has_nulls():
        return series.to_numpy()
    if dtype.is_decimal():
        floats = series.cast(pl.Float64).to_numpy()
        return from_values(series.to_list()) if np.any(abs(floats) >= EXACT_INTEGERS) else floats
    if not polars_would_hang():
        if is_integer:
            return np.ma.array(series.fill_null(0).to_numpy(), mask=series.is_null().to_numpy())
        if isinstance(dtype, pl.Enum):
            return Coded(codes_of(series), dtype.categories.to_list(), Style.DECLARED)
        if dtype == pl.Boolean:
            return Coded(codes_of(series), (False, True))
        if dtype in (pl.String, pl.Categorical):
            # All categorical columns share one list of categories, so only those in use count.
            style = Style.TYPED if dtype == pl.String else Style.DECLARED
            return from_strings(series.cast(pl.String), style)
    return from_values(series.to_list())


def to_series(cells: Cells) -> Any:
    """A typed column as a series of polars."""
    import polars as pl

    array, kind, names = cells.array, cells.column.kind, cells.column.categories
    if kind is Kind.DATE:
        moments = pl.Series(moments_of(array))
        return moments if np.any(array > np.floor(array)) else moments.cast(pl.Date)
    if kind.is_ordered:
        numbers = pl.Series(array, nan_to_null=True)
        fits = kind is Kind.INTEGER and np.fmax.reduce(np.abs(array), initial=0) < 2**63
        return numbers.cast(pl.Int64, wrap_numerical=True) if fits else numbers
    values, dtype = ((False, True), None) if kind is Kind.BOOLEAN else (names, pl.Enum(names))
    codes = array if array.min(initial=0) < 0 else array.view(np.uint32)  # which gathers faster
    return pl.Series([*values, None], dtype=dtype).gather(codes)  # A gap's code picks the last.
