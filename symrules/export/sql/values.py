"""Names, text and numbers, spelled so that every database reads them alike."""

import math
from collections.abc import Iterable
from fractions import Fraction

from symrules.errors import RuleError, quoted

DIGITS = "0123456789"

_EXACT_INTEGERS = 2**53


def enclosed(text: str, quote: str) -> str:
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text):
        raise RuleError(f"SQL cannot hold {quoted(text)}, which has a NUL or half a character")
    return quote + text.replace(quote, quote * 2) + quote


def finite(value: float) -> str:
    return str(int(value)) if abs(value) < _EXACT_INTEGERS and not value % 1 else double(value)


def double(value: float) -> str:
    """With an exponent, since DuckDB reads a number without one as a decimal."""
    digits = repr(float(value))
    # SQLite rounds twice, and can misread digits that lie almost midway between two floats.
    if abs(Fraction(digits) - Fraction(value)) / Fraction(math.ulp(value)) > 0.499:
        digits = f"{value:.18g}"
    return digits if "e" in digits else f"{digits}e0"


def case(branches: Iterable[tuple[str, str]], otherwise: str) -> str:
    """The value of the first branch whose test holds."""
    lines = "".join(f"\n      WHEN {test} THEN {value}" for test, value in branches)
    return f"CASE{lines}\n      ELSE {otherwise} END" if lines else otherwise
