"""Thresholds that fall between two neighbouring values of a column, without float noise."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from symrules.learners.examples import Examples, Operator, Test
from symrules.schema import MILLISECONDS_PER_DAY, Kind

# A value that needs more digits than these has noise in them, or detail that no reader wants.
_PLAIN_DIGITS = range(7, 13)
# A midpoint is rounded to about a thousandth of the gap. Noise from float32 is far smaller.
_DIGITS_OF_GAP = 4


def midpoint(low: float, high: float, kind: Kind = Kind.NUMBER) -> float | None:
    """The plainest value halfway between `low < high`, or None if none lies strictly between."""
    middle = low / 2 + high / 2
    if not math.isfinite(middle):
        return None
    spellings = _dates_near(middle) if kind is Kind.DATE else _numbers_near(middle, high - low)
    return next((value + 0.0 for value in spellings if low < value < high), None)


def _dates_near(days: float) -> Iterator[float]:
    yield float(round(days))
    yield round(days * MILLISECONDS_PER_DAY) / MILLISECONDS_PER_DAY


def _numbers_near(middle: float, gap: float) -> Iterator[float]:
    digits = math.ceil(math.log10(max(abs(middle) / gap, 10**-_DIGITS_OF_GAP))) + _DIGITS_OF_GAP
    yield float(f"{middle:.{digits}g}") if digits > 0 else 0.0
    yield middle


def plain_bound(value: float, beyond: float) -> float:
    """A bound on `value` without a long tail of digits, moved towards `beyond` but short of it."""
    if value.is_integer() or float(f"{value:.{_PLAIN_DIGITS[-1]}g}") == value:
        return value
    rounding = ROUND_CEILING if beyond > value else ROUND_FLOOR
    rounded = (float(Context(n, rounding).create_decimal(repr(value))) for n in _PLAIN_DIGITS)
    low, high = sorted((value, beyond))
    return next((each for each in rounded if low < each < high), value)


def split_between(examples: Examples, column: int, low: int, high: int) -> tuple[Test, Test]:
    """The tests `x < cut` and `x >= cut`, for a cut halfway between the codes `low < high`.

    Where the values leave no room for one, the cut is the higher value. Levels between the two
    codes, which other rows may hold, fall on the side that the printed cut puts them.
    """
    levels = examples.levels[column]
    below, above = levels.item(low - 1), levels.item(high - 1)
    middle = midpoint(below, above, examples.columns[column].kind)
    cut = above if middle is None else middle
    last_below = low if high == low + 1 else int(levels.searchsorted(cut))
    return (
        Test(column, Operator.AT_MOST, last_below, cut, strict=True),
        Test(column, Operator.AT_LEAST, last_below + 1, cut),
    )
