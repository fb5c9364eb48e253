"""Processor instructions that numba has no name for. Only kernels can call them."""

from typing import Any

from llvmlite import ir
from numba import boolean, int64, uint64, void
from numba.extending import intrinsic

_ADDRESS = ir.IntType(8).as_pointer()


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The bits set in a uint64, as an int64."""
    return int64(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The place of the lowest bit set in a uint64, as an int64."""

    def emit(context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], context.get_constant(boolean, False))

    return int64(word), emit


@intrinsic
def within(_: Any, codes: Any, word: Any, low: Any, high: Any) -> Any:
    """One word of the set of rows with `low <= codes[row] <= high`.

    `codes` is contiguous, and the bounds are cut to its width. Bits past its end are arbitrary.
    It takes one vector comparison, which the compiler does not find in a loop over 64 rows.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        code = ir.IntType(codes.dtype.bitwidth)
        vector, index = ir.VectorType(code, 64), ir.IntType(64)
        start = builder.mul(arguments[1], index(64))
        source, n_left = builder.gep(array.data, [start]), builder.sub(array.nitems, start)
        is_last = builder.icmp_signed("<", n_left, index(64))
        with builder.goto_entry_block():
            padded = builder.alloca(vector)
            builder.store(vector(None), padded)
        with builder.if_then(is_last, likely=False):
            ends = [builder.bitcast(end, _ADDRESS) for end in (padded, source)]
            memcpy = builder.module.declare_intrinsic("llvm.memcpy", [_ADDRESS, _ADDRESS, index])
            n_bytes, is_volatile = builder.mul(n_left, index(code.width // 8)), ir.IntType(1)(0)
            builder.call(memcpy, [*ends, n_bytes, is_volatile])
        address = builder.select(is_last, padded, builder.bitcast(source, padded.type))
        values = builder.load(address, align=1, typ=vector)

        def repeated(bound: Any) -> Any:
            first = builder.insert_element(vector(None), builder.trunc(bound, code), index(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))

        above = builder.icmp_unsigned(">=", values, repeated(arguments[2]))
        below = builder.icmp_unsigned("<=", values, repeated(arguments[3]))
        return builder.bitcast(builder.and_(above, below), index)

    return (uint64(codes, int64, int64, int64), emit) if codes.layout == "C" else None


@intrinsic
def count_bits(_: Any, records: Any, word: Any, rows: Any, counts: Any) -> Any:
    """Count, bit by bit, the records of the rows in one word of a set. It must not be empty.

    A record is 64 bytes, and bit b of its byte j is added to `counts[64 * b + j]`. Both arrays are
    contiguous and of uint8. The counts stay in registers, which the compiler does not arrange.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, index = ir.VectorType(ir.IntType(8), 64), ir.IntType(64)

        def vectors(place: int) -> Any:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            return builder.bitcast(array.data, vector.as_pointer())

        first = builder.gep(vectors(0), [builder.mul(arguments[1], index(64))])
        homes = [builder.gep(vectors(3), [index(bit)]) for bit in range(8)]
        before = [arguments[2], *(builder.load(home, align=1, typ=vector) for home in homes)]
        entry, loop, end = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        left, *sums = current = [builder.phi(value.type) for value in before]
        row = builder.cttz(left, context.get_constant(boolean, True))
        record = builder.load(builder.gep(first, [row]), align=1, typ=vector)
        after = [builder.and_(left, builder.sub(left, index(1)))]
        for bit, total in enumerate(sums):
            is_set = builder.icmp_unsigned("!=", builder.and_(record, vector(1 << bit)), vector(0))
            after.append(builder.add(total, builder.zext(is_set, vector)))
        for variable, start, step in zip(current, before, after, strict=True):
            variable.add_incoming(start, entry)
            variable.add_incoming(step, loop)
        builder.cbranch(builder.icmp_unsigned("!=", after[0], index(0)), loop, end)
        builder.position_at_end(end)
        for home, total in zip(homes, after[1:], strict=True):
            builder.store(total, home, align=1)

    is_contiguous = records.layout == counts.layout == "C"
    return (void(records, int64, uint64, counts), emit) if is_contiguous else None


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array.flat[index]` of a contiguous array into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), _ADDRESS)
        read, keep_close, is_data = map(ir.IntType(32), (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [_ADDRESS, *[read.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, read, keep_close, is_data])

    return void(array, int64), emit
