"""Round thresholds that keep clear of the values seen."""

import math

import numpy as np

from symrules.relations.keys import Floats


def round_between(low: float, high: float) -> float:
    """The roundest number in the middle of a gap; between whole numbers it may be `low`."""
    is_whole = low.is_integer() and high.is_integer()
    if low < 0 < high or (is_whole and low == 0):
        return 0.0
    middle, first = low / 2 + high / 2, -math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(first, first + 15):
        for cut in (round(middle, digits), round(middle * 2, digits) / 2):
            if low < cut < high and (cut.is_integer() or not is_whole):
                return cut
        if is_whole and round(low, digits) == low:
            return low
    return low


def cuts_at(values: Floats, shares: Floats) -> list[float]:
    """Thresholds that have about these shares of the sorted, finite values at or below them."""
    if not len(values):
        return []
    lows = np.unique(values[(shares * (len(values) - 1)).astype(np.int64)])
    lows = lows[lows < values[-1]]
    return list(
        map(round_between, lows.tolist(), values[values.searchsorted(lows, "right")].tolist())
    )


def sorted_finite(values: Floats) -> Floats:
    return np.sort(values[np.isfinite(values)])
