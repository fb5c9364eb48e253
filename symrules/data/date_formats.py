"""Formats in which polars can read a column of dates, just as `spelling` would cell by cell."""

from collections.abc import Callable, Sequence
from datetime import datetime

import polars as pl

from symrules.data.spelling import DAY_FIRST, MONTH_FIRST

_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d")
_BY_ORDER = {DAY_FIRST: ("%d/%m/%Y", "%d-%m-%Y"), MONTH_FIRST: ("%m/%d/%Y", "%m-%d-%Y")}
# A format of fixed length is several times as fast, so those come first.
_TIMES = ("", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
_ISO_TIMES = (
    *(f"T%H:%M{rest}" for rest in (":%S", ":%SZ", "", ":%S%.3f", ":%S%.3fZ")),
    *(f"{join}%H:%M:%S%.f{zone}" for zone in ("", "%#z") for join in " T"),
)
_ONE_READING = (
    *(day + time for day in (*_YEAR_FIRST, "%d.%m.%Y") for time in _TIMES),
    *(_YEAR_FIRST[0] + time for time in _ISO_TIMES),
)
# polars takes the 24 of 24-01-05 for a whole year.
_YEARS_OF_FOUR_DIGITS = datetime(1000, 1, 1), datetime.max


def date_format(cell: str, order: Callable[[], str | None]) -> str | None:
    """A format that fits this cell. The column's date order is asked for only if it matters."""

    def first(formats: Sequence[str]) -> str | None:
        return next((f for f in formats if not to_moments(pl.Series([cell]), f).has_nulls()), None)

    if found := first(_ONE_READING):
        return found
    fitting: dict[str | None, str | None] = {
        name: first([day + time for day in days for time in _TIMES])
        for name, days in _BY_ORDER.items()
    }
    return fitting.get(order()) if any(fitting.values()) else None


def to_moments(texts: pl.Series, date_format: str) -> pl.Series:
    """Moments in UTC, and null for any text in another format."""
    moments = texts.str.to_datetime(date_format, time_unit="ms", strict=False, cache=False)
    moments = moments.dt.replace_time_zone(None)
    return moments.set(~moments.is_between(*_YEARS_OF_FOUR_DIGITS), None)
