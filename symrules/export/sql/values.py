"""Names, text and numbers, spelled so that SQLite, DuckDB and PostgreSQL read them alike."""

import math
from collections.abc import Iterable
from fractions import Fraction

from symrules.data.cells.spelling import plain_text
from symrules.errors import RuleError, quoted
from symrules.schema import from_days

DIGITS = "0123456789"

_EXACT_INTEGERS = 2**53
# SQLite reads the first spelling as 0, and PostgreSQL never reaches the second.
_INFINITY = "COALESCE(NULLIF(CAST('Infinity' AS DOUBLE PRECISION), 0), 9e999)"


def identifier(name: str) -> str:
    if not name:
        raise RuleError("SQL cannot name a column whose name is empty; rename the column")
    return _enclosed(name, '"')


def string(text: str) -> str:
    return _enclosed(text, "'")


def strings(texts: Iterable[str]) -> str:
    """The list after IN."""
    return f"({', '.join(map(string, sorted(texts)))})"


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


def date(days: float) -> str:
    """Days since 1970, as date columns are read, with the date in a comment."""
    return f"{number(days)} /* {plain_text(from_days(days))} */"


def as_double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def as_text(expression: str) -> str:
    """MySQL and MariaDB refuse this cast. They must, since to them a quoted name is a string."""
    return f"CAST({expression} AS TEXT)"


def case(branches: Iterable[tuple[str, str]], otherwise: str) -> str:
    """The value of the first branch whose test holds."""
    lines = "".join(f"\n      WHEN {test} THEN {value}" for test, value in branches)
    return f"CASE{lines}\n      ELSE {otherwise} END" if lines else otherwise


def stop(text: str, reason: str) -> str:
    """A number that stops the query, unless `text` is NULL.

    The three databases share no way to raise an error but an overflow. It is made to depend on
    a cell, so that no planner works it out in advance.
    """
    return f"ABS(-9223372036854775807 - LENGTH(SUBSTR({text} || '.', 1, 1))) /* stop: {reason} */"


def is_stored_as_text(cell: str) -> str:
    """Whether a cell is text rather than a number, though they share no function that says so.

    DuckDB and PostgreSQL give '00' the column's type. SQLite ranks all numbers below all text,
    once COALESCE keeps it from converting one side.
    """
    zero = as_text(f"COALESCE(NULLIF({cell}, {cell}), '00')")
    ranks_as_text = f"COALESCE({cell}, NULL) >= ' 0' OR {as_text(cell)} < ' 0'"
    return f"({zero} = '00' AND ({ranks_as_text}))"
