"""Growing a rule: add the test with the highest FOIL gain until no negative is covered.

The search is exact, though it counts rows by bin. The edges of the bins give a gain to beat,
and only a coarse bin that could hold a better test is walked row by row.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from symrules.learners.arrays import Array, Bits, Floats, UInt32s
from symrules.learners.bitsets import count
from symrules.learners.covering.binning import Bins, make_bins
from symrules.learners.covering.coverage import TOP, Spans
from symrules.learners.examples import Examples
from symrules.learners.intrinsics import lowest_bit, popcount, prefetch, within
from symrules.support.kernels import kernel
from symrules.support.threads import THREADS, in_threads

_ONE = np.uint64(1)
_AT_LEAST, _EQUAL, _AT_MOST = 1, 0, -1
# Tests that one call of the kernel may add, so that Ctrl-C is heard.
_TESTS_PER_CALL = 32
# Columns counted in one pass over the rows, so that their bins stay in the cache.
_COLUMNS_PER_PASS = 32
# A covered row's bins are seldom next to the last one's, so they are fetched this far ahead.
_ROWS_AHEAD = 24
# Counting fewer rows than these takes less time than starting threads.
_FEWEST_SHARED = 2**16

# Gain, -column, -code, direction, p. The greatest is the best, and so ties go to the earliest
# column, then the lowest code, then >= before <=.
_Candidate = tuple[float, int, int, int, float]
# The smoothing, the smoothed precision before the test, and its logarithm.
_Baseline = tuple[float, float, float]


class Growth(NamedTuple):
    """`smoothing` is added to p in each precision; growth ends if the best test has a p below
    `min_cover`. The defaults give FOIL's own gain.
    """

    smoothing: float = 0.0
    min_cover: float = 1.0


class _Histogram(NamedTuple):
    """The weight in each bin, and the rows that it counts: for positives, then for negatives.

    It is updated by adding and subtracting only the rows that differ from those.
    """

    counts: Floats
    counted: Bits


class Grower:
    """Grows rules on one set of examples."""

    def __init__(self, examples: Examples, weights: Floats, growth: Growth) -> None:
        self._codes, self._weights, self._bins = examples.codes, weights, make_bins(examples)
        self._growth = float(growth.smoothing), float(growth.min_cover)
        n_bins, n_words = len(self._bins.extents), (examples.n_rows + 63) // 64
        self._pool, self._covered = (
            _Histogram(np.zeros((2, n_bins)), np.zeros((2, n_words), np.uint64)) for _ in range(2)
        )
        self._listed = np.empty(examples.n_rows, np.uint32)
        self._promising = np.empty((2 * n_bins, 5))

    def start_from(self, pool: Bits, positives: Bits) -> None:
        """Prepare to grow on most of `pool`, which changes little from one rule to the next."""
        self._recount(self._pool, pool, positives)
        self._covered.counts[:], self._covered.counted[:] = self._pool

    def grow(self, body: Spans, rows: Bits, positives: Bits) -> Spans:
        """`body` with more tests. `rows` are the growing rows that it covers, and are used up."""
        while True:
            tests = np.empty((_TESTS_PER_CALL, 3), np.int64)
            if len(self._listed) > _FEWEST_SHARED and count(rows) > _FEWEST_SHARED:
                self._recount(self._covered, rows, positives)  # Here threads can share the work.
                tests = tests[:1]
            n_tests = _grow(
                tests, rows, positives, self._weights, self._codes,
                self._bins, *self._covered, self._listed, self._promising, *self._growth,
            )  # fmt: skip
            body = np.concatenate((body, tests[:n_tests]))
            if n_tests < len(tests):
                return body

    def gain(self, p_before: float, n_before: float, p: float, n: float) -> float:
        """In bits, what a test gains that leaves (p, n) of the rows that were covered."""
        return _gain(p, n, _baseline(p_before, n_before, self._growth[0])) / math.log(2)

    def _recount(self, histogram: _Histogram, rows: Bits, positives: Bits) -> None:
        for side in range(2):
            totals, counted = histogram.counts[side], histogram.counted[side]
            n_changes = _list_changes(totals, counted, rows, positives, side, self._listed)
            changes = self._listed[:n_changes]
            source = counted, self._weights, self._bins.of_row, self._bins.first
            if n_changes < _FEWEST_SHARED:
                _add_rows(totals, changes, *source)
            else:
                shares = np.zeros((THREADS, len(totals)))
                parts = zip(shares, np.array_split(changes, THREADS), strict=True)
                jobs = [(*part, *source) for part in parts]
                list(in_threads(lambda job: _add_rows(*job), jobs))
                totals += shares.sum(axis=0)


@kernel
def _grow(
    tests: Spans,
    rows: Bits,
    positives: Bits,
    weights: Floats,
    codes: Array,
    bins: Bins,
    counts: Floats,
    counted: Bits,
    listed: UInt32s,
    promising: Floats,
    smoothing: float,
    min_cover: float,
) -> int:
    """Fill `tests`, narrowing `rows` by each; return how many were worth adding."""
    if len(codes) == 0:
        return 0
    for n_tests in range(len(tests)):
        for side in range(2):
            n_changes = _list_changes(counts[side], counted[side], rows, positives, side, listed)
            changes = listed[:n_changes]
            _add_rows(counts[side], changes, counted[side], weights, bins.of_row, bins.first)
        p = n = 0.0
        for each in range(bins.first[1]):  # Any one column's bins hold all the rows.
            p, n = p + counts[0, each], n + counts[1, each]
        if p == 0 or n == 0:
            return n_tests
        baseline = _baseline(p, n, smoothing)
        best, n_promising = _best_edge(bins, counts, p, n, baseline, promising)
        best = _refine(
            best, promising[:n_promising], bins, codes, counts, counted, weights, baseline
        )
        gain, column, code, direction = best[0], -best[1], -best[2], best[3]
        if gain <= 0 or best[4] < min_cover:
            return n_tests
        low, high = 1 if direction == _AT_MOST else code, TOP if direction == _AT_LEAST else code
        tests[n_tests, 0], tests[n_tests, 1], tests[n_tests, 2] = column, low, high
        tested = codes[column]
        for word in range(len(rows)):
            if rows[word]:
                rows[word] &= within(tested, word, low, high)
    return len(tests)


@kernel
def _list_changes(
    totals: Floats, counted: Bits, rows: Bits, positives: Bits, side: int, listed: UInt32s
) -> int:
    """Make one side of `rows` the counted rows, and list those that `totals` must gain or lose.

    It empties `totals` first if that makes the list shorter, and returns the list's length.
    """
    flip = ~np.uint64(0) if side else np.uint64(0)  # Side 1 is the negatives.
    n_wanted = n_changed = 0
    for word in range(len(rows)):
        wanted = rows[word] & (positives[word] ^ flip)
        n_wanted += popcount(wanted)
        n_changed += popcount(wanted ^ counted[word])
    if n_wanted < n_changed:
        totals.fill(0)
        counted.fill(0)
    n_listed = 0
    for word in range(len(rows)):
        wanted = rows[word] & (positives[word] ^ flip)
        changed, counted[word] = wanted ^ counted[word], wanted
        while changed:
            listed[np.uint64(n_listed)] = 64 * word + lowest_bit(changed)
            n_listed, changed = n_listed + 1, changed & (changed - _ONE)
    return n_listed


@kernel
def _add_rows(
    totals: Floats,
    listed: UInt32s,
    counted: Bits,
    weights: Floats,
    of_row: Array,
    first: NDArray[np.uint64],
) -> None:
    """Add the listed rows to their bins if they are now counted, and take them out if not."""
    for start in range(0, of_row.shape[1], _COLUMNS_PER_PASS):
        stop = min(start + _COLUMNS_PER_PASS, of_row.shape[1])
        for index in range(len(listed)):
            ahead = np.int64(listed[np.uint64(min(index + _ROWS_AHEAD, len(listed) - 1))])
            prefetch(of_row, ahead * of_row.shape[1] + start)
            prefetch(of_row, ahead * of_row.shape[1] + stop - 1)
            row = np.uint64(listed[index])
            sign = 2 * np.int64(counted[row >> np.uint64(6)] >> (row & np.uint64(63)) & _ONE) - 1
            weight = sign * (weights[row] if len(weights) else 1.0)
            for column in range(np.uint64(start), np.uint64(stop)):
                totals[first[column] + of_row[row, column]] += weight


@kernel
def _best_edge(
    bins: Bins, counts: Floats, p_all: float, n_all: float, baseline: _Baseline, promising: Floats
) -> tuple[_Candidate, int]:
    """The best test that cuts between bins, and how many coarse bins might hold a better one.

    Each direction starts from its widest test and drops a bin at a time. A row of `promising` has
    the column, the bin, the direction, and p and n before that bin is dropped.
    """
    best: _Candidate = (0.0, 1, 0, 0, 0.0)
    n_promising = 0
    extents, p_in, n_in = bins.extents, counts[0], counts[1]
    for column in range(len(bins.is_ordered)):
        gaps, stop = np.int64(bins.first[column]), np.int64(bins.first[column + 1])
        if not bins.is_ordered[column]:
            for code in range(1, stop - gaps):
                p, n = p_in[gaps + code], n_in[gaps + code]
                if _may_reach(best[0], p, n, baseline):
                    best = _better(best, (_gain(p, n, baseline), -column, -code, _EQUAL, p))
            continue
        for direction in (_AT_LEAST, _AT_MOST):
            p, n = p_all - p_in[gaps], n_all - n_in[gaps]
            each = np.uint64(gaps + 1 if direction == _AT_LEAST else stop - 1)
            while p > 0 and p * -baseline[2] >= best[0]:  # Even a pure test gains no more.
                if _may_reach(best[0], p, n - n_in[each], baseline) & (p_in[each] > 0):
                    gain, code = _gain(p, n, baseline), extents[each, 0]
                    if extents[each, 1] < extents[each, 2]:
                        code = TOP  # Loses the tie to the exact code, which refining finds.
                        promising[n_promising, 0], promising[n_promising, 1] = column, each
                        promising[n_promising, 2], promising[n_promising, 3] = direction, p
                        promising[n_promising, 4] = n
                        n_promising += 1
                    best = _better(best, (gain, -column, -code, direction, p))
                p, n = p - p_in[each], n - n_in[each]
                each += np.uint64(direction)
    return best, n_promising


@kernel
def _refine(
    best: _Candidate,
    promising: Floats,
    bins: Bins,
    codes: Array,
    counts: Floats,
    counted: Bits,
    weights: Floats,
    baseline: _Baseline,
) -> _Candidate:
    """The best test, after trying each threshold in the bins that could still hold it."""
    members = bins.members
    for entry in range(len(promising)):
        column, each = np.int64(promising[entry, 0]), np.int64(promising[entry, 1])
        direction, p, n = np.int64(promising[entry, 2]), promising[entry, 3], promising[entry, 4]
        if (_gain(p, n - counts[1, each], baseline), -column) < best[:2]:
            continue
        start, stop = bins.extents[each, 1], bins.extents[each, 2]
        previous = -1  # The last covered row dropped.
        for step in range(stop - start):
            row = np.uint64(members[start + step if direction == _AT_LEAST else stop - 1 - step])
            word, place = row >> np.uint64(6), row & np.uint64(63)
            is_positive = np.int64(counted[0, word] >> place & _ONE)
            is_negative = np.int64(counted[1, word] >> place & _ONE)
            if not is_positive | is_negative:
                continue
            if _may_reach(best[0], p, n, baseline):
                code = int(np.int64(codes[column, row]))
                if previous < 0 or codes[column, previous] != code:
                    best = _better(best, (_gain(p, n, baseline), -column, -code, direction, p))
            weight = weights[row] if len(weights) else 1.0
            p, n, previous = p - weight * is_positive, n - weight * is_negative, int(np.int64(row))
    return best


@kernel
def _baseline(p: float, n: float, smoothing: float) -> _Baseline:
    precision = (p + smoothing) / (p + n + smoothing)
    return smoothing, precision, math.log(precision)


@kernel
def _gain(p: float, n: float, baseline: _Baseline) -> float:
    """FOIL's gain in nats: p (log precision after - log precision before)."""
    smoothing, _, log_precision = baseline
    return p * (math.log((p + smoothing) / (p + n + smoothing)) - log_precision)


@kernel
def _may_reach(gain: float, p: float, n: float, baseline: _Baseline) -> bool:
    """False only if (p, n) gains less, by log r <= (r - 1) / sqrt(r), which needs no logarithm."""
    smoothing, precision, _ = baseline
    found, expected = p + smoothing, (p + n + smoothing) * precision
    lift = p * (found - expected)
    return lift * abs(lift) > (1 - 1e-6) * gain * gain * found * expected


@njit(inline="always")
def _better(best: _Candidate, other: _Candidate) -> _Candidate:
    return other if other > best else best
