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


def _whole_numbers(texts: pl.Series) -> pl.Series:
    """A cast and lengths are much cheaper than a pattern. Codes, such as 007, are left out."""
    lengths = texts.str.len_bytes()
    fits = (lengths < 16) & ((lengths == 1) | ~texts.str.starts_with("0"))
    fits &= ~texts.str.starts_with("-0")  # a cast would lose the sign of -0
    return texts.cast(pl.Int64, strict=False).set(~fits, None).cast(pl.Float64)


def _decimals(mark: str, texts: pl.Series) -> pl.Series:
    texts = texts.str.replace(",", ".", literal=True) if mark == "," else texts
    return texts.cast(pl.Float64, strict=False)


def _days(layout: str, texts: pl.Series) -> pl.Series:
    moments = texts.str.to_datetime(layout, time_unit="ms", strict=False, cache=False)
    return pl.Series(days_of(moments.to_numpy()), nan_to_null=True)


# Each shape with its parser. All cells of a shape have the same type and fit the same conventions.
# A pattern stops where the shape is settled, and leaves the rest of the cell to the parser.
_WHOLE = r"-?[0-9]{1,15}$"
_DAY, _CLOCK = r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}", r"[0-9]{2}:[0-9]{2}:[0-5][0-9]"
_SHAPES: dict[str, Callable[[pl.Series], pl.Series]] = {
    _WHOLE: _whole_numbers,
    **{
        f"-?(?:{digits.replace('.', f'[{mark}]')})": partial(_decimals, mark)
        for mark in ".,"
        for digits in [
            "[1-9][0-9]{0,2}.[0-9]{3}(?:[eE]|$)",  # which may be thousands
            "[0-9]+.(?:[0-9]{4}|[0-9]{1,2}(?:[eE]|$))|(?:0|[0-9]{4,}).[0-9]{3}",
        ]
    },
    f"{_DAY}$": partial(_days, "%Y-%m-%d"),
    **{
        f"{_DAY}{join}{_CLOCK}{fraction}{zone}$": partial(_days, f"%F{join}%T{directive}{zone}")
        for join in " T"
        for fraction, directive in [("", ""), (r"\.[0-9]{1,9}", "%.f")]
        for zone in ("", "Z")
    },
}


def abridged(series: pl.Series, reading: Reading) -> Coded:
    """A file's column, in which the first cell of each common shape stands for the others."""
    sample = "\n".join(_sample(series))
    stripped = "\n".join(map(str.strip, sample.split("\n")))
    if not (shapes := [shape for shape in _SHAPES if re.search(f"(?m)^{shape}", stripped)]):
        return from_strings(series)
    texts = series.str.strip_chars(" ") if stripped != sample else series
    gaps = [*gap_numbers(reading, Kind.NUMBER), *gap_numbers(reading, Kind.DATE)]
    numbers = pl.Series(dtype=pl.Float64).clear(len(series))
    codes, firsts = np.zeros(len(series), np.int32), list[int]()
    for shape in shapes:
        parsed = _SHAPES[shape](texts)
        if shape != _WHOLE:
            parsed = parsed.set(~texts.str.contains(f"^{shape}"), None)
        if gaps:
            parsed = parsed.set(parsed.is_in(gaps) | texts.is_in(reading.gaps), None)
        if (fits := parsed.is_not_null()).any():
            if firsts:
                codes[fits.arg_true()] = len(firsts)
                parsed = parsed.zip_with(fits, numbers)
            numbers = parsed
            firsts.append(int(fits.arg_max() or 0))
    rest = numbers.is_null().arg_true().to_numpy()
    others = from_strings(series.gather(rest))
    codes[rest] = np.where(others.codes == MISSING_CODE, MISSING_CODE, others.codes + len(firsts))
    values = [*(series[row] for row in firsts), *others.values]
    array, in_full = numbers.to_numpy(writable=True), cache(partial(from_strings, series))
    return Abridged(
        codes, values, Style.WRITTEN, numbers=array, firsts=firsts, rest=rest, in_full=in_full
    )


def from_strings(series: pl.Series, style: Style = Style.WRITTEN) -> Coded:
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
