"""Weighted rows and candidate tests, laid out so that one population count scores 64 rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Bits, Flags, Floats, Integers, UInt32s
from symrules.learners.bitsets import pack, pad_to_words, passes
from symrules.learners.examples import Examples, Operator, Test

_TOTAL_WEIGHT = 2**30  # Whole numbers add up exactly, in any order.
_FORBIDDEN = 2**40  # A cost above any cap.
# The compiled scans take 8 words to a vector, and 4 vectors to a turn of the loop.
_VECTOR_WORDS, _UNROLLED_WORDS = 8, 32


class BitMatrix(NamedTuple):
    """Which rows pass which tests. The rows of one word share a class and a weight.

    Literal 2t is test t, and literal 2t + 1 its negation, which also fails on a missing value.
    Test 0 and any spare tests at the end hold for no row.

    Attributes
    ----------
    by_word, by_test : of shapes (n_words, n_tests) and (n_tests, n_words)
        The rows that pass each test.
    gaps : of shape (n_tests,)
        The test for a missing value in each test's column, or 0.
    costs : of shape (2 * n_tests,)
        The conditions that each literal counts as; more than any cap, if no rule may use it.
    rows, labels, weights : of shape (n_words,)
        The bits that stand for rows, their class, and the weight of each.
    row_of_bit : of shape (64 * n_words,)
        The row that each bit stands for.
    """

    by_word: Bits
    by_test: Bits
    gaps: NDArray[np.uint64]
    costs: Integers
    rows: Bits
    labels: Integers
    weights: UInt32s
    row_of_bit: Integers


def make_bit_matrix(examples: Examples, tests: Sequence[Test]) -> BitMatrix:
    """The tests must be in column order, with any test for a column's gaps before its others."""
    row_of_bit, is_row = _assign_bits(examples)
    by_bit, rows = examples.take(row_of_bit), pack(is_row)
    n_tests = (len(tests) // _UNROLLED_WORDS + 1) * _UNROLLED_WORDS
    by_test = np.zeros((n_tests, len(rows)), np.uint64)
    gaps, costs = np.zeros(n_tests, np.uint64), np.full((n_tests, 2), _FORBIDDEN, np.int64)
    gap_tests, column_costs = {}, examples.costs
    for index, test in enumerate(tests, 1):
        by_test[index] = pack(passes(by_bit, test))
        if test.operator is Operator.IS_MISSING:
            gap_tests[test.column], costs[index, 0] = index, column_costs[test.column]
        else:
            gaps[index], costs[index] = gap_tests.get(test.column, 0), column_costs[test.column]
    shares = (by_bit.weights * is_row).reshape(-1, 64).sum(axis=1) / examples.weights.sum()
    weights = np.ceil(shares * _TOTAL_WEIGHT / np.bitwise_count(rows)).astype(np.uint32)
    labels = by_bit.labels[::64].astype(np.int64)
    return BitMatrix(
        _aligned(by_test.T), by_test, gaps, costs.ravel(), rows, labels, weights, row_of_bit
    )


def restrict(matrix: BitMatrix, is_kept: Flags) -> BitMatrix:
    return matrix._replace(rows=matrix.rows & pack(is_kept[matrix.row_of_bit]))


def weight_of(share: float) -> float:
    """A share of the rows' whole weight, in a matrix's whole-number units."""
    return float(np.ceil(share * _TOTAL_WEIGHT))


def weigh_classes(matrix: BitMatrix, rows: Bits) -> Floats:
    return np.bincount(matrix.labels, np.bitwise_count(rows) * matrix.weights).astype(np.float64)


def literal_test(examples: Examples, tests: Sequence[Test], literal: int) -> Test:
    """The test that a literal stands for."""
    column, operator, code, *_ = test = tests[literal // 2 - 1]
    if literal % 2 == 0:
        return test
    if operator is Operator.AT_MOST:
        return Test(column, Operator.AT_LEAST, code + 1)
    if examples.n_levels[column] == 2:
        return Test(column, Operator.EQUAL, 3 - code)
    return Test(column, Operator.NOT_EQUAL, code)


def _assign_bits(examples: Examples) -> tuple[Integers, Flags]:
    """The row at each bit, and which bits have one. A word's weights are within a factor of 2."""
    order = np.lexsort((examples.weights, examples.labels))
    _, exponents = np.frexp(examples.weights[order])
    changes = (np.diff(examples.labels[order]) != 0) | (np.diff(exponents) != 0)
    sizes = np.diff(np.flatnonzero(np.concatenate([[True], changes, [True]])))
    return pad_to_words(order, sizes)


def _aligned(bits: Bits) -> Bits:
    """A contiguous copy whose vectors do not straddle cache lines."""
    space = np.empty(bits.size + _VECTOR_WORDS, np.uint64)
    start = -(space.ctypes.data // space.itemsize) % _VECTOR_WORDS
    copy = space[start : start + bits.size].reshape(bits.shape)
    copy[:] = bits
    return copy
