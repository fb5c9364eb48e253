"""Sets of rows as 64-bit words: row r is bit r % 64 of word r // 64, and spare bits are 0."""

from collections.abc import Iterable

import numpy as np

from symrules.learners.arrays import Bits, Flags, Floats, Integers
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.intrinsics import lowest_bit
from symrules.support.kernels import kernel


def pack(mask: Flags) -> Bits:
    """The set of the rows where a mask holds, along its last axis."""
    octets = np.packbits(mask, axis=-1, bitorder="little")
    words = np.zeros((*mask.shape[:-1], (mask.shape[-1] + 63) // 64), np.uint64)
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def unpack(bits: Bits, n_rows: int) -> Flags:
    """The inverse of `pack`."""
    octets = bits.view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=n_rows, bitorder="little").view(np.bool_)


def pad_to_words(rows: Integers, sizes: Integers) -> tuple[Integers, Flags]:
    """Start each group of rows on a new word. Returns the row at each bit, and which have one."""
    is_row = np.tile([True, False], len(sizes)).repeat(
        np.column_stack([sizes, -sizes % 64]).ravel()
    )
    row_of_bit = np.zeros(len(is_row), np.int64)
    row_of_bit[is_row] = rows
    return row_of_bit, is_row


def all_rows(examples: Examples) -> Bits:
    return pack(np.ones(examples.n_rows, np.bool_))


def passes(examples: Examples, test: Test) -> Flags:
    """Whether each row passes a test."""
    codes, code = examples.codes[test.column], int(test.code)
    match test.operator:
        case Operator.EQUAL:
            return codes == code
        case Operator.NOT_EQUAL:
            return (codes != code) & (codes != MISSING)
        case Operator.AT_MOST:
            return (codes <= code) & (codes != MISSING)
        case Operator.AT_LEAST:
            return codes >= max(code, 1)
    return codes == MISSING


def cover(examples: Examples, body: Iterable[Test]) -> Bits:
    """The rows that pass every test."""
    mask = np.ones(examples.n_rows, np.bool_)
    for test in body:
        mask &= passes(examples, test)
    return pack(mask)


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


@kernel
def weigh(bits: Bits, weights: Floats) -> float:
    """The total weight of a set's rows."""
    total = 0.0
    for index, word in enumerate(bits):
        while word:
            total += weights[64 * index + lowest_bit(word)]
            word &= word - np.uint64(1)
    return total
