"""The tests that an exhaustive search may join, as bit sets over rows sorted by class."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Bits, Floats, Integers
from symrules.learners.bitsets import pack, pad_to_words, passes
from symrules.learners.derived import Gaps
from symrules.learners.examples import Examples, Operator, Test
from symrules.learners.thresholds import split_between

_RARE_SHARE = 0.1  # Of a column's known values.


class Space(NamedTuple):
    """Each class fills whole words, so its rows in any set are a sum of population counts.

    Attributes
    ----------
    bits : of shape (n_tests, n_words)
    all_rows
        All the rows, without the padding between classes.
    labels
        The classes that have rows. The i-th has words `starts[i]` to `starts[i + 1]`.
    units
        The weight that all the rows of a class share, or 0 if theirs differ.
    weights
        The weight of each row, by bit.
    """

    bits: Bits
    all_rows: Bits
    labels: Integers
    starts: Integers
    units: Floats
    weights: Floats


def candidate_tests(examples: Examples, max_cuts: int, max_values: int) -> list[Test]:
    """The tests on every column, in order of column, then value, then operator."""
    tests: list[Test] = []
    for column, is_ordered in enumerate(examples.is_ordered):
        tests_on, most = (_bounds, max_cuts) if is_ordered else (_equalities, max_values)
        tests += tests_on(examples, column, most)
    return tests


def _equalities(examples: Examples, column: int, max_values: int) -> Iterator[Test]:
    weights = np.bincount(examples.codes[column], examples.weights)[1:]
    n_observed = int(np.count_nonzero(weights))
    commonest = np.argsort(-weights, kind="stable")[: min(n_observed, max_values)]
    # To exclude a rare value is only a roundabout `is not missing`, where that is on offer.
    has_flag = Gaps.of(examples.columns[column]) in examples.columns
    for index in sorted(commonest.tolist()):
        yield Test(column, Operator.EQUAL, index + 1)
        if n_observed > 2 and weights[index] >= has_flag * _RARE_SHARE * weights.sum():
            yield Test(column, Operator.NOT_EQUAL, index + 1)


def _bounds(examples: Examples, column: int, max_cuts: int) -> Iterator[Test]:
    """Cuts spread evenly over those that do not fall within a run of one class."""
    codes = examples.codes[column]
    lowest = np.full(int(codes.max()) + 1, examples.n_classes, np.int32)
    highest = np.full_like(lowest, -1)
    np.minimum.at(lowest, codes, examples.labels)
    np.maximum.at(highest, codes, examples.labels)
    observed = np.flatnonzero(highest[1:] >= 0) + 1
    lows, highs = observed[:-1], observed[1:]
    cuts = np.flatnonzero((lowest[lows] != highest[highs]) | (highest[lows] != lowest[highs]))
    if len(cuts) > max_cuts:
        cuts = cuts[(2 * np.arange(max_cuts) + 1) * len(cuts) // (2 * max_cuts)]
    for cut in cuts:
        yield from split_between(examples, column, int(lows[cut]), int(highs[cut]))


def make_space(examples: Examples, tests: list[Test]) -> Space:
    labels, sizes = np.unique(examples.labels, return_counts=True)
    starts = np.append(0, np.cumsum((sizes + 63) // 64))
    rows, is_row = pad_to_words(np.argsort(examples.labels, kind="stable"), sizes)
    padded, all_rows = examples.take(rows), pack(is_row)
    bits = np.empty((len(tests), len(all_rows)), np.uint64)
    for words, test in zip(bits, tests, strict=True):
        words[:] = pack(passes(padded, test)) & all_rows
    by_class = np.split(padded.weights[is_row], np.cumsum(sizes)[:-1])
    units = np.array([own[0] if (own == own[0]).all() else 0.0 for own in by_class])
    return Space(bits, all_rows, labels.astype(np.int64), starts, units, padded.weights)
