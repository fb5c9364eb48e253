"""Names, text, numbers and dates, spelled so that SQLite, DuckDB and PostgreSQL read them alike."""

import math
from datetime import datetime, time
from fractions import Fraction

from symrules.errors import RuleError, quoted
from symrules.rules import Comparison

_EXACT_INTEGERS = 2**53
# SQLite reads the first spelling as 0, and PostgreSQL never reaches the second.
_INFINITY = "COALESCE(NULLIF(CAST('Infinity' AS DOUBLE PRECISION), 0), 9e999)"

# The three share no date function, so this counts days from the digits of the ISO spelling.
# Years start in March, which puts leap days last. The sum is in whole milliseconds, and so exact.
_DAYS = """(SELECT (
    (365 * y + FLOOR(y / 4e0) - FLOOR(y / 1e2) + FLOOR(y / 4e2)
    + FLOOR((153 * m + 2) / 5e0) + d - 719469) * 86400000 + ms) / 86400000
  FROM (SELECT
    {year} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END AS y,
    {month} + CASE WHEN {month} < 3 THEN 9 ELSE -3 END AS m,
    {day} AS d,
    (({hour} * 60 + {minute}) * 60 + {second}) * 1000 + {millisecond} AS ms
  FROM (SELECT {iso} || SUBSTR(' 00:00:00.000', LENGTH({iso}) - 9) AS t) AS iso) AS parts)"""
_DIGITS = {
    "year": (1, 4),
    "month": (6, 2),
    "day": (9, 2),
    "hour": (12, 2),
    "minute": (15, 2),
    "second": (18, 2),
    "millisecond": (21, 3),
}


def identifier(name: str) -> str:
    if not name:
        raise RuleError("SQL cannot name a column whose name is empty; rename the column")
    return _enclosed(name, '"')


def string(text: str) -> str:
    return _enclosed(text, "'")


def _enclosed(text: str, quote: str) -> str:
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text):
        raise RuleError(f"SQL cannot hold {quoted(text)}, which has a NUL or half a character")
    return quote + text.replace(quote, quote * 2) + quote


def number(value: float) -> str:
    if math.isinf(value):
        return _INFINITY if value > 0 else f"-{_INFINITY}"
    return str(int(value)) if abs(value) < _EXACT_INTEGERS and not value % 1 else double(value)


def double(value: float) -> str:
    """With an exponent, since DuckDB reads a number without one as a decimal."""
    digits = repr(float(value))
    # SQLite rounds twice, and can misread digits that lie almost midway between two floats.
    if abs(Fraction(digits) - Fraction(value)) / Fraction(math.ulp(value)) > 0.499:
        digits = f"{value:.18g}"
    return digits if "e" in digits else f"{digits}e0"


def as_double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def without_nan(column: str) -> str:
    """NULL for NaN, which DuckDB and PostgreSQL can store. In SQLite no number equals text."""
    return f"NULLIF({as_double(column)}, 'NaN')"


def days(column: str) -> str:
    """A date column as `schema.to_days` gives it."""
    parts = {
        name: as_double(f"SUBSTR(t, {start}, {size})") for name, (start, size) in _DIGITS.items()
    }
    return " ".join(_DAYS.split()).format(iso=_as_text(column), **parts)


def date_test(column: str, comparison: Comparison, moment: datetime) -> str:
    """Compare a date column with a moment, to the millisecond.

    SQLite compares dates as text, where the spellings of one moment run from the shortest to the
    longest. The others would drop a time of day when the column has none, so then they too are
    given text.
    """
    spelling = moment.isoformat(" ", "milliseconds")
    if moment.time() == time.min:
        shortest = moment.date().isoformat()
    else:
        column, shortest = _as_text(column), spelling.rstrip("0").rstrip(".")
    first, last = string(shortest), string(f"{spelling}999")
    if comparison in ("=", "!="):
        return f"{column} {'NOT ' * (comparison == '!=')}BETWEEN {first} AND {last}"
    return f"{column} {comparison} {first if comparison in ('<', '>=') else last}"


def _as_text(expression: str) -> str:
    return f"CAST({expression} AS VARCHAR)"
