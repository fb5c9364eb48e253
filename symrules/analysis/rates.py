"""Whether a rate differs between two samples: by more than chance, and by enough to matter."""

import math
from typing import NamedTuple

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
    from scipy.stats import hypergeom

    low, high = sorted((first, second))
    n_low, n_high = round(low.n_rows), round(high.n_rows)
    if not (n_low and n_high and low.value < high.value):
        return 1.0
    events = round(low.value * n_low), round(high.value * n_high)
    tail = hypergeom.logcdf(events[0], n_low + n_high, sum(events), n_low)
    return min(1.0, 2 * math.exp(tail))
