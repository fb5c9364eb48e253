"""Reading a large, regular piece of delimited text with polars.

polars pads short rows and leaves stray quotes undefined, so a piece is vetted first.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symrules.data.blocks import Block
from symrules.data.containers import from_strings
from symrules.data.layout import Layout
from symrules.data.raw import Numbers, Raw, Style
from symrules.data.spelling import COMMA, POINT

_NEWLINE, _QUOTE = b'\n"'
_DTYPES = {POINT: pl.Float64, COMMA: pl.String, None: pl.Int64}
_PLAIN = {None: r"^[+-]?[0-9]+$", COMMA: r"^[+-]?[0-9]+(,[0-9]+)?$"}


class Bulk:
    """A reader of these columns, with the arguments of `Format.blocks`."""

    def __init__(
        self,
        layout: Layout,
        separator: str,
        indices: Sequence[int],
        numeric: Mapping[int, str | None],
    ) -> None:
        self._layout, self._separator = layout, separator
        self._indices, self._numeric = indices, numeric
        self._untidy: set[int] = set()  # numbers that polars could not parse as they stood

    def read(self, text: str, number: int) -> tuple[Block, str] | None:
        """The rows from this number on, and the text of the last; None if any is irregular."""
        data = text.encode(errors="replace")
        if data.endswith(b"\n\n") or not data.endswith(b"\n"):
            data = data.rstrip(b"\n") + b"\n"
        ends = _row_ends(data, self._separator, self._layout.width)
        if ends is None or number + len(ends) - 1 > self._layout.last_row:
            return None
        frame = self._frame(data, typed=True)
        if frame is None:
            frame = self._frame(data, typed=False)
        if frame is None or frame.height != len(ends):
            return None
        unused = (frame[str(at)] for at in self._layout.unused if at < self._layout.width)
        if any(series.null_count() < frame.height for series in unused):
            return None
        positions = self._layout.positions
        columns = {i: self._column(i, frame[str(positions[i])]) for i in self._indices}
        last_row = data[ends[-2] + 1 if len(ends) > 1 else 0 :].decode()
        return Block(np.arange(number, number + len(ends)), columns), last_row

    def _frame(self, data: bytes, *, typed: bool) -> pl.DataFrame | None:
        layout = self._layout
        schema: dict[str, Any] = {str(at): pl.String for at in range(layout.width)}
        for index, mark in self._numeric.items():
            if typed and index not in self._untidy:
                schema[str(layout.positions[index])] = _DTYPES[mark]
        read = {*(layout.positions[index] for index in self._indices), *layout.unused}
        try:
            return pl.read_csv(
                data,
                has_header=False,
                separator=self._separator,
                schema=schema,
                columns=sorted(at for at in read if at < layout.width) or [0],
            )
        except (pl.exceptions.PolarsError, OSError):
            return None

    def _column(self, index: int, series: pl.Series) -> Raw:
        if series.dtype != pl.String:
            return Numbers(series.to_numpy())
        if index not in self._numeric:
            return from_strings(series, Style.WRITTEN)
        text, mark = series.str.strip_chars(), self._numeric[index]
        if mark != POINT:
            text = text.set(~text.str.contains(_PLAIN[mark]), None).str.replace(
                ",", ".", literal=True
            )
        numbers = text.cast(pl.Float64, strict=False)
        if series.cast(_DTYPES[mark], strict=False).null_count() > series.null_count():
            self._untidy.add(index)
        unread = from_strings(series.set(numbers.is_not_null(), None), Style.WRITTEN)
        return Numbers(numbers.to_numpy(), unread=unread if unread.values else None)


def _row_ends(data: bytes, separator: str, width: int) -> NDArray[np.intp] | None:
    """Where each row ends, if all have `width` cells, none is empty, and quotes are proper."""
    octets = np.frombuffer(data, np.uint8)
    is_end, is_separator = octets == _NEWLINE, octets == ord(separator)
    if _QUOTE in data:
        is_quote = octets == _QUOTE
        quotes, is_edge = np.flatnonzero(is_quote), is_end | is_separator | is_quote
        if len(quotes) % 2 or not (is_edge[quotes[::2] - 1] & is_edge[quotes[1::2] + 1]).all():
            return None
        is_outside = ~np.logical_xor.accumulate(is_quote)
        is_end &= is_outside
        is_separator &= is_outside
    ends = np.flatnonzero(is_end)
    is_even = (np.diff(_count_before(is_separator, ends), prepend=0) == width - 1).all()
    return ends if is_even and not _has_empty_row(data, ends, separator) else None


def _count_before(mask: NDArray[np.bool_], positions: NDArray[np.intp]) -> NDArray[np.int64]:
    """`np.cumsum(mask)` just before each position, computed eight bytes to a bit."""
    packed = np.packbits(mask, bitorder="little")
    words = np.pad(packed, (0, -len(packed) % 8)).view("<u8")
    word, bit = positions >> 6, (positions & 63).astype(np.uint64)
    through_word = np.cumsum(np.bitwise_count(words), dtype=np.int64)[word]
    return through_word - np.bitwise_count(words[word] >> bit)


def _has_empty_row(data: bytes, ends: NDArray[np.intp], separator: str) -> bool:
    blanks = f' \t\n"{separator}'.encode()
    is_blank = np.isin(np.arange(256), list(blanks))
    octets, starts = np.frombuffer(data, np.uint8), np.append(0, ends[:-1] + 1)
    suspects = is_blank[octets[starts]] & is_blank[octets[np.minimum(starts + 1, ends)]]
    spans = zip(starts[suspects].tolist(), ends[suspects].tolist(), strict=True)
    return any(not data[start:end].strip(blanks) for start, end in spans)
