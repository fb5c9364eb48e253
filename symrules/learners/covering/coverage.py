"""The rows that rules cover, and the positives and negatives among them."""

from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Array, Bits, Floats, Integers
from symrules.learners.examples import Examples, Operator, Test
from symrules.learners.intrinsics import lowest_bit, popcount, within
from symrules.support.kernels import kernel

# The tests of a rule, a row each: column, lowest passing code, highest passing code.
Spans = Integers
NO_TESTS: Spans = np.empty((0, 3), np.int64)
# The highest code of a test that has only a lower bound. Cut to any width, it is still the top.
TOP = 2**32 - 1


class Clause(NamedTuple):
    """A rule under construction: its tests, and the rows of its task that pass them."""

    body: Spans
    cover: Bits


def tests_of(examples: Examples, body: Spans) -> tuple[Test, ...]:
    def test_of(column: int, low: int, high: int) -> Test:
        if not examples.columns[column].kind.is_ordered:
            return Test(column, Operator.EQUAL, low)
        if high == TOP:
            return Test(column, Operator.AT_LEAST, low)
        return Test(column, Operator.AT_MOST, high)

    return tuple(test_of(*span) for span in body.tolist())


@kernel
def narrow(rows: Bits, codes: Array, body: Spans) -> None:
    """Keep only the rows that pass every test."""
    for test in range(len(body)):
        column, low, high = codes[body[test, 0]], body[test, 1], body[test, 2]
        for word in range(len(rows)):
            if rows[word]:
                rows[word] &= within(column, word, low, high)


@kernel
def count_sides(rows: Bits, positives: Bits, weights: Floats) -> tuple[float, float]:
    """The weight of the positive rows, and of the negative."""
    if len(weights) == 0:
        n_rows = n_positives = 0
        for word in range(len(rows)):
            n_rows += popcount(rows[word])
            n_positives += popcount(rows[word] & positives[word])
        return float(n_positives), float(n_rows - n_positives)
    total = p = 0.0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            place = lowest_bit(bits)
            total += weights[64 * word + place]
            p += weights[64 * word + place] * (positives[word] >> np.uint64(place) & np.uint64(1))
            bits &= bits - np.uint64(1)
    return p, total - p


@kernel
def count_prefixes(
    rows: Bits, positives: Bits, weights: Floats, codes: Array, body: Spans, counts: Floats
) -> None:
    """Set `counts[k]` to the (p, n) of the first k tests. Uses up `rows`."""
    for length in range(len(counts)):
        counts[length, 0], counts[length, 1] = count_sides(rows, positives, weights)
        narrow(rows, codes, body[length : length + 1])


@kernel
def count_credits(
    rows: Bits, positives: Bits, weights: Floats, covers: Bits, credits: Floats
) -> None:
    """Set `credits[i]` to the (p, n) that rule i is the first to cover. Uses up `rows`."""
    p, n = count_sides(rows, positives, weights)
    for rule in range(len(covers)):
        for word in range(len(rows)):
            rows[word] &= ~covers[rule, word]
        p_left, n_left = count_sides(rows, positives, weights)
        credits[rule, 0], credits[rule, 1] = p - p_left, n - n_left
        p, n = p_left, n_left
