"""The last touches to a rule list: exact, short thresholds, and no rule without real support."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from symrules.learners.bitsets import Bits, cover, pack, unpack
from symrules.learners.compact.annealing import Listed
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.schema import Kind

_FLOAT_DIGITS = 17


def polish(examples: Examples, rules: Sequence[Listed], default: int, slack: float) -> list[Listed]:
    """Move each threshold to its best place among all values, then shorten it.

    A shorter threshold may cost up to `slack` in the weight of errors.
    """
    right = [pack(examples.labels == default)]
    for body, label in reversed(rules):
        covered = cover(examples, body)
        right.append(covered & pack(examples.labels == label) | ~covered & right[-1])
    reach, polished = cover(examples, ()), []
    for (body, label), right_after in zip(rules, reversed(right[:-1]), strict=True):
        stake = reach & (pack(examples.labels == label) ^ right_after)
        polished.append((_polish_body(examples, body, label, stake, slack), label))
        reach &= ~cover(examples, polished[-1][0])
    return polished


def supported(examples: Examples, rules: Sequence[Listed]) -> Iterator[Listed]:
    """The rules that decide at least one row rightly."""
    reach = cover(examples, ())
    for body, label in rules:
        decided = reach & cover(examples, body)
        if (decided & pack(examples.labels == label)).any():
            reach &= ~decided
            yield body, label


def _polish_body(
    examples: Examples, body: list[Test], label: int, stake: Bits, slack: float
) -> list[Test]:
    body, covers = list(body), [cover(examples, [test]) for test in body]
    for slot, test in enumerate(body):
        if test.operator in (Operator.AT_MOST, Operator.AT_LEAST):
            swayed = np.bitwise_and.reduce([stake, *covers[:slot], *covers[slot + 1 :]])
            rows = np.flatnonzero(unpack(swayed, examples.n_rows))
            gains = np.where(examples.labels[rows] == label, 1, -1) * examples.weights[rows]
            low, high = _best_gap(examples, test, rows, gains, slack)
            body[slot] = _shortest_test(examples, test, low, high)
            covers[slot] = cover(examples, [body[slot]])
    return sorted(body, key=lambda test: test.column)


def _best_gap(
    examples: Examples, test: Test, rows: NDArray[np.intp], gains: NDArray[np.float64], slack: float
) -> tuple[float, float]:
    """Two values between which any cut gains within `slack` of the most."""
    codes = examples.codes[test.column, rows]
    is_known = codes != MISSING
    ends = [1, examples.n_levels[test.column]]
    distinct, places = np.unique(np.concatenate([ends, codes[is_known]]), return_inverse=True)
    below = np.bincount(places[len(ends) :], gains[is_known], len(distinct)).cumsum()[:-1]
    by_cut = below if test.operator is Operator.AT_MOST else -below
    best, worse = by_cut.argmax(), np.flatnonzero(by_cut < by_cut.max() - slack)
    first, last = (
        worse[worse < best].max(initial=-1) + 1,
        worse[worse > best].min(initial=len(below)),
    )
    levels = examples.levels[test.column]
    return float(levels[distinct[first] - 1]), float(levels[distinct[last] - 1])


def _shortest_test(examples: Examples, test: Test, low: float, high: float) -> Test:
    """A test in the same direction that parts `low` from `high` with the fewest digits."""
    is_upper = test.operator is Operator.AT_MOST
    cuts = _plain_values(low, high, examples.columns[test.column].kind, is_upper)
    cut = next(cut for cut in cuts if low <= cut <= high) + 0.0
    goes_below = cut < high if is_upper else cut == low
    n_below = int(examples.levels[test.column].searchsorted(cut, "right" if goes_below else "left"))
    code = n_below if is_upper else n_below + 1
    return Test(test.column, test.operator, code, cut, strict=goes_below != is_upper)


def _plain_values(low: float, high: float, kind: Kind, is_upper: bool) -> Iterator[float]:
    """Finite values near the middle of a gap, plainest first. The last lies in the gap."""
    finite = [end for end in (low, high) if math.isfinite(end)] or [0.0]
    middle = min(max(finite[0] / 2 + finite[-1] / 2, finite[0]), finite[-1])
    if kind is not Kind.NUMBER:
        middle = float(math.floor(middle) if is_upper else math.ceil(middle))
    if kind is Kind.DATE:
        yield middle
    elif low < 0 < high:
        yield 0.0
    else:
        rounded = (float(f"{middle:.{digits}g}") for digits in range(1, _FLOAT_DIGITS + 1))
        yield from filter(math.isfinite, rounded)
    yield finite[0]
