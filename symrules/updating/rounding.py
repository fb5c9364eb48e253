"""The roundest number that does about as well as the best."""

import math
from collections.abc import Callable

# The share of its gain that an edit keeps. Less would give rounder numbers and worse rules.
_KEPT_GAIN = 0.98
_MOST_DIGITS = 15


def roundest(best: float, gain: Callable[[float], float], is_whole: bool) -> float:
    """`best` is the number with the highest gain. Steps of 10, 5, 1, 0.5 and so on are tried."""
    highest = gain(best)
    wanted = highest - (1 - _KEPT_GAIN) * abs(highest)
    leading = math.floor(math.log10(max(abs(best), 1e-100)))
    for power in range(max(leading, 0), leading - _MOST_DIGITS, -1):
        for digit in (5, 1):
            below = math.floor(best / (digit * 10.0**power))
            near = [float(f"{digit * count}e{power}") for count in (below, below + 1)]
            found, number = max((gain(each), each) for each in near)
            if found >= wanted or (is_whole and (power, digit) == (0, 1)):
                return number
    return best
