"""Sets of rows as 64-bit words: row r is bit r % 64 of word r // 64, and spare bits are 0."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, int64, uint64
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from symrules.kernels import kernel
from symrules.learners.examples import MISSING, Examples, Operator, Test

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


@intrinsic
def within(_: Any, codes: Any, word: Any, low: Any, high: Any) -> Any:
    """For kernels: one word of the set of rows with `low <= codes[row] <= high`.

    `codes` is contiguous, and the bounds are cut to its width. Bits past its end are arbitrary.
    It takes one vector comparison, which the compiler does not find in a loop over 64 rows.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        code = ir.IntType(codes.dtype.bitwidth)
        vector, index = ir.VectorType(code, 64), ir.IntType(64)
        start = builder.mul(arguments[1], index(64))
        source, n_left = builder.gep(array.data, [start]), builder.sub(array.nitems, start)
        padded, is_last = (
            cgutils.alloca_once(builder, vector),
            builder.icmp_signed("<", n_left, index(64)),
        )
        with builder.if_then(is_last, likely=False):
            cgutils.raw_memcpy(builder, padded, source, n_left, code.width // 8)
        address = builder.select(is_last, padded, builder.bitcast(source, padded.type))
        values = builder.load(address, align=1, typ=vector)

        def repeated(bound: Any) -> Any:
            first = builder.insert_element(vector(None), builder.trunc(bound, code), index(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))

        above = builder.icmp_unsigned(">=", values, repeated(arguments[2]))
        below = builder.icmp_unsigned("<=", values, repeated(arguments[3]))
        return builder.bitcast(builder.and_(above, below), index)

    return (uint64(codes, int64, int64, int64), emit) if codes.layout == "C" else None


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


def all_rows(examples: Examples) -> Bits:
    return pack(np.ones(examples.n_rows, np.bool_))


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


@kernel
def weigh(bits: Bits, weights: NDArray[np.float64]) -> float:
    """The total weight of a set's rows."""
    total = 0.0
    for index, word in enumerate(bits):
        while word:
            total += weights[64 * index + lowest_bit(word)]
            word &= word - np.uint64(1)
    return total
