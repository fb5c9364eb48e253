"""RECLA's ways to cut the values of a numeric target into intervals, closed on the right."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Floats, Integers
from symrules.support.kernels import kernel

_ROUNDING = 1e-12


class Targets(NamedTuple):
    """Distinct values in rising order, each with the positive weight of its rows."""

    values: Floats
    weights: Floats

    def bounds(self, cuts: Floats) -> Integers:
        """How many values lie at or below each cut."""
        return self.values.searchsorted(cuts, "right")

    def parts(self, cuts: Floats) -> Iterator[Targets]:
        for start, stop in pairwise([0, *self.bounds(cuts), len(self.values)]):
            yield Targets(self.values[start:stop], self.weights[start:stop])

    def median(self) -> float:
        """The middle value, or the mean of the middle two."""
        cumulative = self.weights.cumsum()
        half = cumulative[-1] / 2
        low, high = cumulative.searchsorted([half * (1 - _ROUNDING), half * (1 + _ROUNDING)])
        return _mean(self.values[low], self.values[high])


def equal_probability(targets: Targets, n_intervals: int) -> Floats:
    """Cuts that share out the rows evenly, spare ones first, and never part equal values."""
    cumulative, steps = np.append(0, targets.weights.cumsum()), np.arange(1, n_intervals)
    size, spare = divmod(cumulative[-1], n_intervals)
    ideal = steps * size + np.minimum(steps, spare)
    above = cumulative.searchsorted(ideal).clip(1, len(targets.values))
    bounds = np.unique(above - (ideal - cumulative[above - 1] < cumulative[above] - ideal))
    return _cuts_at(targets, bounds[(bounds > 0) & (bounds < len(targets.values))])


def equal_width(targets: Targets, n_intervals: int) -> Floats:
    """Evenly spaced cuts, but for the upper cut of each empty interval."""
    lowest, highest = targets.values[[0, -1]]
    cuts = lowest + (highest - lowest) * np.arange(1, n_intervals) / n_intervals
    cuts = cuts[cuts < highest]
    return cuts[np.diff(targets.bounds(cuts), prepend=0) > 0]


def k_means(targets: Targets, cuts: Floats) -> Floats:
    """Shift cuts while that lowers the summed distance from each value to its interval's mean."""
    values = targets.values - targets.values[0]  # Running sums keep more digits near 0.
    weights, moments = (np.append(0, (targets.weights * x).cumsum()) for x in (1, values))
    bounds = np.concatenate([[0], targets.bounds(cuts), [len(values)]])
    while _shift_cuts(values, weights, moments, bounds):
        pass
    return _cuts_at(targets, bounds[1:-1])


@kernel
def _shift_cuts(values: Floats, weights: Floats, moments: Floats, bounds: Integers) -> bool:
    """Try each cut one value to the left, then to the right; returns whether any moved."""
    moved = False
    for cut in range(1, len(bounds) - 1):
        start, now, stop = bounds[cut - 1], bounds[cut], bounds[cut + 1]
        spread = _spread(values, weights, moments, start, now, stop)
        for bound in (now - 1, now + 1):
            if start < bound < stop and (
                _spread(values, weights, moments, start, bound, stop) < spread * (1 - _ROUNDING)
            ):
                bounds[cut], moved = bound, True
                break
    return moved


@kernel
def _spread(
    values: Floats, weights: Floats, moments: Floats, first: int, bound: int, last: int
) -> float:
    """In two intervals, the summed distance to the mean from below, which is half of all."""
    total = 0.0
    for start, stop in ((first, bound), (bound, last)):
        weight = weights[stop] - weights[start]
        if weight > 0:
            mean = (moments[stop] - moments[start]) / weight
            below = start + np.searchsorted(values[start:stop], mean)
            total += mean * (weights[below] - weights[start]) - (moments[below] - moments[start])
    return total


def _cuts_at(targets: Targets, bounds: Integers) -> Floats:
    """Midpoints, or the lower value where two are too close to have one."""
    lows, highs = targets.values[bounds - 1], targets.values[bounds]
    middles = np.array([_mean(low, high) for low, high in zip(lows, highs, strict=True)])
    return np.where(middles < highs, middles, lows)


def _mean(first: float, second: float) -> float:
    """In decimal, so that the mean of 0.1 and 0.2 is 0.15."""
    return float((Decimal(str(first)) + Decimal(str(second))) / 2)


def cheapest(probabilities: Floats) -> Integers:
    """For each row, the interval whose median is nearest on average: the median interval.

    That minimises the expected cost `sum(p[j] * abs(m[i] - m[j]))` for any rising medians m.
    A tie goes to the lower one.
    """
    cumulative = probabilities.cumsum(axis=1)
    return (cumulative >= cumulative[:, -1:] / 2 * (1 - _ROUNDING)).argmax(axis=1)
