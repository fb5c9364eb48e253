"""Sets of rows as 64-bit words: row r is bit r % 64 of word r // 64, and spare bits are 0."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import boolean, int64, njit
from numba.extending import intrinsic
from numpy.typing import NDArray

from symrules.search.examples import MISSING, Examples, Operator, Test

Bits = NDArray[np.uint64]


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """For kernels: the bits set in a uint64, as an int64."""
    return int64(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """For kernels: the place of the lowest bit set in a uint64, as an int64."""

    def emit(context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], context.get_constant(boolean, False))

    return int64(word), emit


def pack(mask: NDArray[np.bool_]) -> Bits:
    """The set of the rows where a mask holds, along its last axis."""
    octets = np.packbits(mask, axis=-1, bitorder="little")
    words = np.zeros((*mask.shape[:-1], (mask.shape[-1] + 63) // 64), np.uint64)
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def unpack(bits: Bits, n_rows: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    octets = bits.view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=n_rows, bitorder="little").view(np.bool_)


def passes(examples: Examples, test: Test) -> NDArray[np.bool_]:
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


@njit(cache=True, nogil=True)
def weigh(bits: Bits, weights: NDArray[np.float64]) -> float:
    """The total weight of a set's rows."""
    total = 0.0
    for index, word in enumerate(bits):
        while word:
            total += weights[64 * index + lowest_bit(word)]
            word &= word - np.uint64(1)
    return total
