"""Thresholds that fall between two neighbouring values of a column, without float noise."""

import math
from collections.abc import Iterator

from symrules.schema import MILLISECONDS_PER_DAY, Kind
from symrules.search.examples import Examples, Operator, Test

_FLOAT_DIGITS = 17
# How far rounding may move a midpoint, as a share of the gap. Noise from float32 is far smaller.
_TOLERANCE = 1e-3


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
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, _FLOAT_DIGITS + 1))
    return (value for value in rounded if abs(value - middle) <= gap * _TOLERANCE)


def split_between(examples: Examples, column: int, low: int, high: int) -> tuple[Test, Test]:
    """The tests `x < cut` and `x >= cut`, for a cut halfway between the codes `low < high`.

    Where the values leave no room for one, the cut is the higher value. Levels between the two
    codes, which other rows may hold, fall on the side that the printed cut puts them.
    """
    levels = examples.levels[column]
    below, above = float(levels[low - 1]), float(levels[high - 1])
    middle = midpoint(below, above, examples.columns[column].kind)
    cut = above if middle is None else middle
    last_below = int(levels.searchsorted(cut))
    return (
        Test(column, Operator.AT_MOST, last_below, cut, strict=True),
        Test(column, Operator.AT_LEAST, last_below + 1, cut),
    )
