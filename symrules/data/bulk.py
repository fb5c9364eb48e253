"""Reading a large, regular piece of delimited text with polars.

polars pads short rows and leaves stray quotes undefined, so pieces are vetted.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symrules.data.layout import Layout
from symrules.data.raw import Numbers, Raw, Style
from symrules.data.series import from_strings, repeated
from symrules.data.spelling import COMMA, POINT

_NEWLINE, _QUOTE = b'\n"'
_DTYPES = {POINT: pl.Float64, COMMA: pl.String, None: pl.Int64}
_PLAIN = {None: r"^[+-]?[0-9]+$", COMMA: r"^[+-]?[0-9]+(,[0-9]+)?$"}


class Parsed(NamedTuple):
    n_rows: int
    columns: dict[int, Raw]


class Bulk:
    """A reader of these columns, with the arguments of `Format.blocks`."""

    def __init__(
        self,
        layout: Layout,
        separator: str,
        indices: Sequence[int],
        numeric: Mapping[int, str | None],
    ) -> None:
        self._layout, self._separator, self._numeric = layout, separator, numeric
        self._names = {index: str(layout.positions[index]) for index in indices}
        self._unused = [str(position) for position in layout.unused if position < layout.width]
        self._likely = {i: repeated(layout.sample[i]) for i in indices if i not in numeric}
        self._untidy: set[int] = set()  # numbers that polars could not parse as they stood

    def read(self, data: bytes) -> Parsed | None:
        """The rows of a piece, unless any is irregular."""
        if data.endswith(b"\n\n") or not data.endswith(b"\n"):
            data = data.rstrip(b"\n") + b"\n"
        frame = self._regular_frame(data)
        if frame is None or any(frame[name].null_count() < frame.height for name in self._unused):
            return None
        columns = {index: self._column(index, frame[name]) for index, name in self._names.items()}
        return Parsed(frame.height, columns)

    def _regular_frame(self, data: bytes) -> pl.DataFrame | None:
        n_rows = cache(partial(_count_regular_rows, data, self._separator, self._layout.width))
        # polars refuses a long row only if it reads all columns.
        needs_vetting = _QUOTE in data or len(self._names) < self._layout.width
        if needs_vetting and n_rows() is None:
            return None
        frame = self._frame(data, self._numeric.keys() - self._untidy)
        if frame is None:
            frame = self._frame(data, ())
        if frame is None or frame.is_empty():
            return None
        # A short row, or an empty one, leaves a blank in the last column.
        if (needs_vetting or _has_blank(frame.to_series(-1))) and n_rows() != frame.height:
            return None
        return frame

    def _frame(self, data: bytes, numbers: Iterable[int]) -> pl.DataFrame | None:
        schema: dict[str, Any] = {str(at): pl.String for at in range(self._layout.width)}
        schema |= {self._names[index]: _DTYPES[self._numeric[index]] for index in numbers}
        read = sorted(map(int, [*self._names.values(), *self._unused])) or [0]
        try:
            return pl.read_csv(
                data, has_header=False, separator=self._separator, schema=schema, columns=read
            )
        except (pl.exceptions.PolarsError, OSError):
            return None

    def _column(self, index: int, series: pl.Series) -> Raw:
        if series.dtype != pl.String:
            return Numbers(series.to_numpy())
        if index not in self._numeric:
            return from_strings(series, Style.WRITTEN, self._likely[index])
        text, mark = series.str.strip_chars(), self._numeric[index]
        if mark != POINT:
            text = text.set(~text.str.contains(_PLAIN[mark]), None)
            text = text.str.replace(COMMA, POINT, literal=True)
        numbers = text.cast(pl.Float64, strict=False)
        if series.cast(_DTYPES[mark], strict=False).null_count() > series.null_count():
            self._untidy.add(index)
        unread = from_strings(series.set(numbers.is_not_null(), None), Style.WRITTEN)
        return Numbers(numbers.to_numpy(), unread=unread if unread.values else None)


def _has_blank(series: pl.Series) -> bool:
    # Text that starts with a space or a tab sorts before all that does not.
    return series.has_nulls() or (series.dtype == pl.String and str(series.min()) < "!")


def _count_regular_rows(data: bytes, separator: str, width: int) -> int | None:
    """None unless every row has `width` cells, none is empty, and all quotes are proper."""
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
    return len(ends) if is_even and not _has_empty_row(data, ends, separator) else None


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
