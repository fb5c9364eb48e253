"""Weighted rows and candidate tests as bits, laid out both by test and by row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Bits, Flags, Floats, Int32s, Integers, UInt32s
from symrules.learners.bitsets import pack, pad_to_words
from symrules.learners.derived import Pair, Scale
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.intrinsics import within
from symrules.support.kernels import kernel

BLOCK = 512  # The tests in one record of 64 bytes, which `count_bits` reads at once.
# The price of each condition after the first that one test counts as. A concept, a set or a pair is
# easier to read than its parts would be. As a power of two it keeps sums of prices exact, without
# which refining could go round in circles.
FURTHER_PRICE = 0.5

_TOTAL_WEIGHT = 2**30  # Whole numbers add up exactly, in any order.
_FORBIDDEN = 2**40  # A cost above any cap.
_STEPS_PER_DOUBLING = 3  # Of the weights. More are truer to them, but leave more words part empty.


class BitMatrix(NamedTuple):
    """Which rows pass which tests. The rows of one word share a class and a weight.

    Literal 2t is test t, and literal 2t + 1 its negation, which also fails on a missing value.
    Test 0 holds for no row.

    Attributes
    ----------
    by_test : of shape (n_tests, n_words)
        The rows that pass each test.
    by_row : of shape (n_blocks, 64 * n_words, 64)
        The tests that each row passes: test 64b + j of a block is bit b of byte j.
    gaps : of shape (n_tests,)
        The test for a missing value in each test's column, or 0.
    costs : of shape (2, 2 * n_tests)
        The conditions that each literal counts as, or more than any cap if it is forbidden: in
        a rule for any class but `positive`, and then for that.
    prices : of shape (2 * n_tests,)
        What each literal pays, as a multiple of the price of a plain test.
    rows, real, labels, weights : of shape (n_words,)
        The bits that stand for rows and for real rows, their class, and the weight of each.
    row_of_bit : of shape (64 * n_words,)
        The row that each bit stands for.
    """

    by_test: Bits
    by_row: NDArray[np.uint8]
    gaps: UInt32s
    costs: Integers
    prices: Floats
    positive: int
    rows: Bits
    real: Bits
    labels: Integers
    weights: Int32s
    row_of_bit: Integers


def make_bit_matrix(
    examples: Examples, tests: Sequence[Test], n_real: int, positive: int = 0
) -> BitMatrix:
    """The tests must be in column order, with any test for a column's gaps before its others.

    The first `n_real` rows are real. Directions are those of the class `positive`.
    """
    row_of_bit, is_row, weights = _assign_bits(examples)
    rows, real = pack(is_row), pack(is_row & (row_of_bit < n_real))
    by_test = np.zeros((len(tests) + 1, len(rows)), np.uint64)
    spans = np.array([(test.column, *_span(test)) for test in tests], np.int64).reshape(-1, 3)
    codes = np.ascontiguousarray(examples.codes, np.uint32)
    _fill_tests(codes, row_of_bit, spans, np.empty(len(row_of_bit), np.uint32), by_test[1:])
    by_row = _aligned((-(-len(by_test) // BLOCK), len(row_of_bit), 64))
    _fill_rows(by_test, np.zeros(len(by_row) * BLOCK, np.uint64), by_row)

    gaps, gap_tests = np.zeros(len(by_test), np.uint32), {}
    for index, test in enumerate(tests, 1):
        if test.code == MISSING:
            gap_tests[test.column] = index
        else:
            gaps[index] = gap_tests.get(test.column, 0)
    costs, prices = _costs(examples, tests)
    labels = examples.labels[row_of_bit[::64]].astype(np.int64)
    return BitMatrix(
        by_test, by_row, gaps, costs, prices, positive, rows, real, labels, weights, row_of_bit
    )


def restrict(matrix: BitMatrix, is_kept: Flags) -> BitMatrix:
    return matrix._replace(rows=matrix.rows & pack(is_kept[matrix.row_of_bit]))


def weight_of(share: float) -> float:
    """A share of the rows' whole weight, in a matrix's whole-number units."""
    return float(np.ceil(share * _TOTAL_WEIGHT))


def literal_test(examples: Examples, tests: Sequence[Test], literal: int) -> Test:
    """The test that a literal stands for."""
    column, operator, code, *_ = test = tests[literal // 2 - 1]
    if literal % 2 == 0:
        return test
    if operator is Operator.AT_MOST:
        return Test(column, Operator.AT_LEAST, code + 1)
    if examples.n_levels[column] == 2 and code != MISSING:
        return Test(column, Operator.EQUAL, 3 - code)
    return Test(column, Operator.NOT_EQUAL, code)


def _span(test: Test) -> tuple[int, int]:
    """The lowest and highest code that pass."""
    return 1 if test.operator is Operator.AT_MOST else test.code, test.code


def _costs(examples: Examples, tests: Sequence[Test]) -> tuple[Integers, Floats]:
    """The literals' costs and prices.

    As a column moves in its direction, a rule for the positive class may only start to fire, and
    any other may only stop. So the first rule to fire cannot change from positive to another.
    """
    columns = np.array([test.column for test in tests], np.int64)
    is_gap = np.array([test.code == MISSING for test in tests], np.bool_)
    is_pair = np.array([isinstance(column, Pair) for column in examples.columns])[columns]
    costs = examples.costs[columns].repeat(2)
    for index, test in enumerate(tests):
        if isinstance(examples.columns[test.column], Scale):
            for literal in 2 * index, 2 * index + 1:
                costs[literal] = examples.cost(literal_test(examples, tests, literal + 2))
    prices = 1 + FURTHER_PRICE * np.maximum(costs - 1, 0)
    costs[(is_pair & is_gap).repeat(2)] = _FORBIDDEN
    signs = np.array([examples.directions.get(column.name, 0) for column in examples.columns])
    # 1 where a literal holds for more rows as the positive class gets likelier, and -1 for fewer.
    leanings = np.outer(signs[columns] * ~is_gap, [-1, 1]).ravel()
    by_class = np.where([leanings > 0, leanings < 0], _FORBIDDEN, costs)
    return np.hstack([np.full((2, 2), _FORBIDDEN), by_class]), np.append([1.0, 1.0], prices)


def _assign_bits(examples: Examples) -> tuple[Integers, Flags, Int32s]:
    """The row at each bit, which bits have one, and the weight of each word's rows.

    Rows of one class and of like weight form a group, in which each has their mean weight.
    """
    shares = np.maximum(examples.weights / examples.weights.max(), 1 / _TOTAL_WEIGHT)
    steps = np.rint(-np.log2(shares) * _STEPS_PER_DOUBLING)
    groups = steps.astype(np.int64) * examples.n_classes + examples.labels
    order = np.argsort(groups.astype(np.min_scalar_type(groups.max())), kind="stable")
    sizes, totals = np.bincount(groups), np.bincount(groups, shares)
    means = (totals / totals.sum() / np.maximum(sizes, 1)).astype(np.float32)
    weights = np.ceil(means * _TOTAL_WEIGHT).astype(np.int32).repeat(-(-sizes // 64))
    return *pad_to_words(order, sizes), weights


def _aligned(shape: tuple[int, int, int]) -> NDArray[np.uint8]:
    """Empty records, none of which straddles two cache lines."""
    space = np.empty(size := np.prod(shape) + 64, np.uint8)
    start = -space.ctypes.data % 64
    return space[start : start + size - 64].reshape(shape)


@kernel
def _fill_tests(
    codes: UInt32s, row_of_bit: Integers, spans: Integers, by_bit: UInt32s, by_test: Bits
) -> None:
    """Each span is a column, and the lowest and highest code that pass."""
    for test in range(len(spans)):
        column = spans[test, 0]
        if test == 0 or column != spans[test - 1, 0]:
            for bit in range(len(by_bit)):
                by_bit[bit] = codes[column, np.uint64(row_of_bit[bit])]
        for word in range(by_test.shape[1]):
            by_test[test, word] = within(by_bit, word, spans[test, 1], spans[test, 2])


@kernel
def _fill_rows(by_test: Bits, words: Bits, by_row: NDArray[np.uint8]) -> None:
    for word in range(by_test.shape[1]):
        for test in range(len(by_test)):
            words[test] = by_test[test, word]
        for block in range(len(by_row)):
            for row in range(64):
                for byte in range(64):
                    bits = np.uint64(0)
                    for bit in range(8):
                        passing = words[np.uint64(BLOCK * block + 64 * bit + byte)]
                        bits |= (passing >> np.uint64(row) & np.uint64(1)) << np.uint64(bit)
                    by_row[block, 64 * word + row, byte] = bits
