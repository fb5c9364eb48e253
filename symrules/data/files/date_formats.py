"""Formats in which polars can read a column of dates, just as `spelling` would cell by cell."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache

import polars as pl

from symrules.data.cells.spelling import DAY_FIRST, MONTH_FIRST

_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d")
_BY_ORDER = {
    DAY_FIRST: ("%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"),
    MONTH_FIRST: ("%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y"),
}
# A format of fixed length is several times as fast, so those come first.
_TIMES = ("", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
_ISO_TIMES = (
    *(f"T%H:%M{rest}" for rest in (":%S", ":%SZ", "", ":%S%.3f", ":%S%.3fZ")),
    *(f"{join}%H:%M:%S%.f{zone}" for zone in ("", "%#z") for join in " T"),
)
_ONE_READING = (
    *(day + time for day in _YEAR_FIRST for time in _TIMES),
    *(_YEAR_FIRST[0] + time for time in _ISO_TIMES),
)
# polars takes the 24 of 24-01-05 for a whole year.
_YEARS_OF_FOUR_DIGITS = datetime(1000, 1, 1), datetime.max


def date_format(cell: str, order: Callable[[], str | None]) -> str | None:
    """A format of this cell's shape. The column's date order is asked for only if it matters."""
    formats = _formats(re.sub("[0-9]", "1", cell))
    return formats.get(None) or (formats.get(order()) if any(formats.values()) else None)


@lru_cache(maxsize=256)
def _formats(shape: str) -> dict[str | None, str | None]:
    """The first format that fits under each date order, or under None if there is no choice."""

    def first(formats: Iterable[str]) -> str | None:
        return next((f for f in formats if not to_moments(pl.Series([shape]), f).has_nulls()), None)

    if found := first(_ONE_READING):
        return {None: found}
    return {
        order: first(day + time for day in days for time in _TIMES)
        for order, days in _BY_ORDER.items()
    }


def to_moments(texts: pl.Series, date_format: str) -> pl.Series:
    """Moments in UTC, and null for any text in another format."""
    moments = texts.str.to_datetime(date_format, time_unit="ms", strict=False, cache=False)
    moments = moments.dt.replace_time_zone(None)
    return moments.set(~moments.is_between(*_YEARS_OF_FOUR_DIGITS), None)
