"""Whether a rate differs between two samples: by more than chance, and by enough to matter."""

import math
from typing import NamedTuple

import numpy as np

# Cohen's h. This much takes 50% to 55%, 10% to 13% and 1% to 2.2%. Less would raise alarms on
# huge batches that nobody would act on.
_LEAST_EFFECT = 0.1
# A rare event also matters when it doubles or halves, unless it stays rarer than this.
_RAREST = 0.001


class Rate(NamedTuple):
    """The `value` of a rate in a sample that is worth `n_rows` independent rows."""

    value: float
    n_rows: float

    def towards(self, other: "Rate", slack: float) -> "Rate":
        """This rate, moved by at most `slack` towards another."""
        step = min(max(other.value - self.value, -slack), slack)
        return Rate(self.value + step, self.n_rows)


def matters(first: float, second: float) -> bool:
    low, high = sorted((first, second))
    effect = 2 * (math.asin(math.sqrt(high)) - math.asin(math.sqrt(low)))
    return effect >= _LEAST_EFFECT or high >= max(2 * low, _RAREST)


def p_value(first: Rate, second: Rate) -> float:
    """Fisher's exact test, with its smaller tail doubled."""
    low, high = sorted((first, second))
    n_low, n_high = round(low.n_rows), round(high.n_rows)
    if not (n_low and n_high and low.value < high.value):
        return 1.0
    seen = round(low.value * n_low)
    total = seen + round(high.value * n_high)
    # Each count that the lower sample could have, and its hypergeometric chance as a multiple of
    # the one before. scipy.stats has this too, but takes longer to load than monitor to run.
    counts = np.arange(max(0, total - n_high), min(total, n_low) + 1, dtype=np.float64)
    k = counts[:-1]
    ratios = (total - k) * (n_low - k) / ((k + 1) * (n_high - total + k + 1))
    logs = np.append(0, np.cumsum(np.log(ratios)))
    chances = np.exp(logs - logs.max())
    return min(1.0, 2 * float(chances[counts <= seen].sum() / chances.sum()))
