"""Finding out whether polars can be trusted with some delimited text.

polars pads short rows, keeps empty ones, leaves stray quotes undefined, and ends a line only at a
line feed. The checks run on masks with a bit for each byte, a slice of the text at a time.
"""

import io
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.data.blocks import MAX_LINE

Mask = NDArray[np.uint64]

SLICE = 2**19  # bytes, which stay in the processor's cache
_NEWLINE, _RETURN, _QUOTE = b'\n\r"'


class Stretch(NamedTuple):
    """The bytes of a stream from `start` on, and what a glance at their two ends shows."""

    stream: BinaryIO
    n_lines_above: int
    start: int
    starts_quoted: bool
    tail: bytes

    @property
    def n_blank_lines(self) -> int:
        """At the end."""
        return max(0, self.tail.count(b"\n", len(self.tail.rstrip(b"\r\n"))) - 1)

    def ends_with(self, text: str) -> bool:
        return self.tail.endswith(text.encode())


def stretch(stream: BinaryIO, n_lines_above: int) -> Stretch | None:
    """What follows some lines, unless polars would count them differently."""
    if any(b"\r" in stream.readline(MAX_LINE).removesuffix(b"\r\n") for _ in range(n_lines_above)):
        return None
    start, starts_quoted = stream.tell(), _QUOTE in stream.read(SLICE)
    stream.seek(max(start, stream.seek(0, io.SEEK_END) - SLICE))
    return Stretch(stream, n_lines_above, start, starts_quoted, stream.read())


def count_regular_rows(source: Stretch, separator: str, width: int) -> int | None:
    """None unless every row has `width` cells, none is empty, and all quotes are proper.

    Blank lines at the end are allowed, and are not counted.
    """
    n_rows, rest = 0, b""
    source.stream.seek(source.start)
    while len(rest) <= MAX_LINE:
        part = source.stream.read(max(SLICE, len(rest)))
        data = rest + part
        text = data.rstrip(b"\r\n") + b"\n"
        found = _delimiters(text, separator)
        if found is None:
            return None
        ends, separators = _positions(found[0]), found[1]
        # The last row may go on in the next part.
        ends = ends[ends < len(text) - 1] if part else ends
        n_cells = np.diff(_count_before(separators, ends), prepend=0) + 1
        if (n_cells != width).any() or _has_empty_row(text, ends, separator):
            return None
        n_rows, taken = n_rows + len(ends), ends[-1] + 1 if len(ends) else 0
        if not part:
            return n_rows if taken == len(text) else None
        rest = data[taken:]
    return None


def _delimiters(text: bytes, separator: str) -> tuple[Mask, Mask] | None:
    """The line feeds and separators outside quotes, unless a quote or a return is astray."""
    octets, flags = np.frombuffer(text, np.uint8), np.zeros(-(-len(text) // 64) * 64, np.bool_)

    def mask_of(byte: int) -> Mask:
        np.equal(octets, byte, out=flags[: len(text)])
        return np.packbits(flags, bitorder="little").view("<u8")

    newlines, separators = mask_of(_NEWLINE), mask_of(ord(separator))
    returns = mask_of(_RETURN) if _RETURN in text else np.zeros_like(newlines)
    if _QUOTE in text:
        quotes = mask_of(_QUOTE)
        outside, plain = ~_parity(quotes), ~(newlines | returns | separators | quotes)
        if (_after(plain) & quotes & ~outside | _after(quotes & outside) & plain).any():
            return None
        newlines, separators = newlines & outside, separators & outside
    return None if (_after(returns) & ~newlines).any() else (newlines, separators)


def _has_empty_row(text: bytes, ends: NDArray[np.intp], separator: str) -> bool:
    blanks = f' \t\r\n"{separator}'.encode()
    is_blank = np.zeros(256, np.bool_)
    is_blank[list(blanks)] = True
    octets, starts = np.frombuffer(text, np.uint8), np.append(0, ends + 1)[:-1]
    first, second = octets.take(starts), octets.take(np.minimum(starts + 1, ends))
    suspects = is_blank.take(first) & is_blank.take(second)
    spans = zip(starts[suspects].tolist(), ends[suspects].tolist(), strict=True)
    return any(not text[start:end].strip(blanks) for start, end in spans)


def _positions(mask: Mask) -> NDArray[np.intp]:
    """Where the bytes of the mask stand, taking the first from every word in each round."""
    words, found = np.flatnonzero(mask != 0), [np.empty(0, np.intp)]
    bits = mask[words]
    while len(words):
        found.append(64 * words + np.bitwise_count(~bits & (bits - 1)))
        bits &= bits - 1
        words, bits = words[bits != 0], bits[bits != 0]
    return np.sort(np.concatenate(found), kind="stable")


def _after(mask: Mask) -> Mask:
    """The bytes that follow those of the mask."""
    moved = mask << np.uint64(1)
    moved[1:] |= mask[:-1] >> 63
    return moved


def _parity(mask: Mask) -> Mask:
    """The bytes up to and including which the mask has an odd number."""
    parity = mask.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        parity ^= parity << shift
    parity[1:] ^= -np.bitwise_xor.accumulate(parity[:-1] >> 63)
    return parity


def _count_before(mask: Mask, positions: NDArray[np.intp]) -> NDArray[np.int64]:
    """How many bytes of the mask come before each position."""
    word, bit = positions >> 6, (positions & 63).astype(np.uint64)
    through_word = np.cumsum(np.bitwise_count(mask), dtype=np.int64)[word]
    return through_word - np.bitwise_count(mask[word] >> bit)
