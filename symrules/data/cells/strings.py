"""A long column of polars strings as a raw column, without a Python object for each number."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symrules.data.cells.raw import Abridged, Coded, Style, days_of
from symrules.data.cells.spelling import gap_numbers
from symrules.data.table import MISSING_CODE
from symrules.schema import Kind, Reading

_SAMPLE = 500  # cells that show what is common in a column; they affect only the speed


def _numbers(texts: pl.Series) -> NDArray[np.float64]:
    return texts.cast(pl.Float64, strict=False).to_numpy()


def _comma_numbers(texts: pl.Series) -> NDArray[np.float64]:
    return _numbers(texts.str.replace(",", ".", literal=True))


def _days(layout: str, texts: pl.Series) -> NDArray[np.float64]:
    moments = texts.str.to_datetime(layout, time_unit="ms", strict=False, cache=False)
    return days_of(moments.to_numpy())


# Each shape with its parser. All cells of a shape have the same type and fit the same conventions.
_DAY, _CLOCK = r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}", r"[0-9]{2}:[0-9]{2}:[0-5][0-9]"
_SHAPES: dict[str, Callable[[pl.Series], NDArray[np.float64]]] = {
    r"-?(?:0|[1-9][0-9]{0,14})": _numbers,
    **{
        rf"-?(?:{digits})(?:[eE][+-]?[0-9]{{1,2}})?": parse
        for mark, parse in [(r"\.", _numbers), (",", _comma_numbers)]
        for digits in [
            rf"[1-9][0-9]{{0,2}}{mark}[0-9]{{3}}",  # which may be thousands
            rf"[0-9]+{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})|(?:0|[0-9]{{4,}}){mark}[0-9]{{3}}",
        ]
    },
    _DAY: partial(_days, "%Y-%m-%d"),
    **{
        f"{_DAY}{join}{_CLOCK}{fraction}{zone}": partial(_days, f"%F{join}%T{directive}{zone}")
        for join in " T"
        for fraction, directive in [("", ""), (r"\.[0-9]{1,9}", "%.f")]
        for zone in ("", "Z")
    },
}


def abridged(series: pl.Series, reading: Reading) -> Coded:
    """A file's column, in which the first cell of each common shape stands for the others."""
    sample = "\n".join(_sample(series))
    shapes = [shape for shape in _SHAPES if re.search(f"(?m)^ *{shape} *$", sample)]
    if not shapes:
        return from_strings(series, Style.WRITTEN)
    texts = series.str.strip_chars(" ") if " " in sample else series
    gaps = [*gap_numbers(reading, Kind.NUMBER), *gap_numbers(reading, Kind.DATE)]
    numbers, codes = np.full(len(series), np.nan), np.full(len(series), MISSING_CODE, np.int32)
    firsts: list[int] = []
    for shape in shapes:
        parsed, fits = _SHAPES[shape](texts), texts.str.contains(f"^{shape}$").fill_null(False)
        rows = fits.to_numpy() & ~np.isnan(parsed)
        if gaps:
            rows &= ~np.isin(parsed, gaps) & ~texts.is_in(reading.gaps).fill_null(False).to_numpy()
        if rows.any():
            np.copyto(numbers, parsed, where=rows)
            np.copyto(codes, len(firsts), where=rows)
            firsts.append(int(rows.argmax()))
    rest = np.flatnonzero(codes == MISSING_CODE)
    others = from_strings(series.gather(rest), Style.WRITTEN)
    codes[rest] = np.where(others.codes == MISSING_CODE, MISSING_CODE, others.codes + len(firsts))
    values = [*(series[row] for row in firsts), *others.values]
    in_full = cache(partial(from_strings, series, Style.WRITTEN))
    return Abridged(codes, values, Style.WRITTEN, numbers=numbers, firsts=firsts, in_full=in_full)


def from_strings(series: pl.Series, style: Style) -> Coded:
    """A sample often has all the distinct values, which saves a pass to find them."""
    distinct = sorted(set(_sample(series)))
    coded = series.cast(pl.Enum(distinct), strict=False)
    if coded.null_count() > series.null_count():
        found = series.unique().drop_nulls().sort()
        distinct, coded = found.to_list(), series.cast(pl.Enum(found))
    return Coded(codes_of(coded), distinct, style)


def _sample(series: pl.Series) -> list[str]:
    return series.gather_every(len(series) // _SAMPLE + 1).drop_nulls().to_list()


def codes_of(series: pl.Series) -> NDArray[Any]:
    codes = series.to_physical().cast(pl.Int32, wrap_numerical=True)  # unchecked, so faster
    return (codes.fill_null(MISSING_CODE) if codes.has_nulls() else codes).to_numpy()
