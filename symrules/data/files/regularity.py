"""Finding out whether polars can be trusted with some delimited text.

polars pads short rows, keeps empty ones, leaves stray quotes undefined, and ends a line only at a
line feed. The checks run on masks with a bit for each byte, a slice of the text at a time.
"""

import numpy as np
from numpy.typing import NDArray

from symrules.data.files.blocks import MAX_LINE
from symrules.data.files.stretch import Stretch, without_blank_lines

Mask = NDArray[np.uint64]

_NEWLINE, _RETURN, _QUOTE = b'\n\r"'


def is_plain(source: Stretch) -> bool:
    """Whether there is no quote, and every return is part of a line end."""
    return not any(_QUOTE in part or _has_lone_return(part) for part in source.slices())


def _has_lone_return(part: bytes) -> bool:
    if _RETURN not in part:
        return False
    octets = np.frombuffer(part, np.uint8)
    return part[-1] == _RETURN or bool(((octets[:-1] == _RETURN) & (octets[1:] != _NEWLINE)).any())


def count_regular_rows(source: Stretch, separator: str, width: int) -> int | None:
    """None unless every row has `width` cells, none is empty, and all quotes are proper.

    Blank lines at the end are allowed, and are not counted.
    """
    n_rows, rest, parts = 0, b"", source.slices()
    while len(rest) <= MAX_LINE:
        part = next(parts, b"")
        data = rest + part
        text = without_blank_lines(data) + b"\n"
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
