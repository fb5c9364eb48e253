"""Reading a large, regular stretch of delimited text with polars: a whole file, or a piece."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symrules.data.cells.raw import Numbers, Raw, Style, days_of
from symrules.data.cells.spelling import COMMA, POINT, may_be_gap
from symrules.data.files.blocks import Hint
from symrules.data.files.date_formats import to_moments
from symrules.data.files.layout import Layout
from symrules.data.files.regularity import count_regular_rows, is_plain
from symrules.data.files.stretch import Stretch
from symrules.data.frames.series import from_strings
from symrules.data.frames.threads import map_columns
from symrules.data.table import MISSING_CODE

# Whole numbers are read as text first, since they may be codes such as 007.
_DTYPES = {POINT: pl.Float64, COMMA: pl.String, None: pl.String}
_PLAIN = {None: r"^[+-]?(0|[1-9][0-9]{0,14})$", COMMA: r"^[+-]?[0-9]+(,[0-9]+)?$"}


class Parsed(NamedTuple):
    n_rows: int
    columns: dict[int, Raw]


class Bulk:
    """A reader of these columns, with the arguments of `Format.blocks`."""

    def __init__(
        self, layout: Layout, separator: str, indices: Sequence[int], hints: Mapping[int, Hint]
    ) -> None:
        self._layout, self._separator, self._hints = layout, separator, hints
        self._names = {index: str(layout.positions[index]) for index in indices}
        self._unused = [str(position) for position in layout.unused if position < layout.width]
        self._numeric = {index for index, hint in hints.items() if not hint.date_format}
        self._untidy: set[int] = set()  # numbers that polars could not parse as they stood
        words = (cell for i in self._numeric for cell in dict.fromkeys(layout.sample[i]) if cell)
        gap = next((word for word in map(str, words) if may_be_gap(word)), None)
        self._nulls = {self._names[index]: gap for index in self._numeric} if gap else None

    def read(self, text: Stretch) -> Parsed | None:
        """The rows of a stretch, unless any is irregular."""
        width = self._layout.width
        n_rows = cache(partial(count_regular_rows, text, self._separator, width))
        # polars refuses a long row only if it reads all columns, and sees the row's last cell.
        needs_vetting = len(self._names) < width or text.tail.endswith(self._separator.encode())
        needs_vetting = needs_vetting or not is_plain(text)
        if not text.has_plain_top or (needs_vetting and not n_rows()):
            return None
        found = self._parsed(text)
        # A short row, or an empty one, leaves a blank in the last column.
        if found and (needs_vetting or _has_blank(found.columns[max(found.columns)])):
            return found if n_rows() == found.n_rows else None
        return found

    def _parsed(self, text: Stretch) -> Parsed | None:
        frame = self._frame(text, self._numeric - self._untidy)
        if frame is None:
            frame = self._frame(text, ())
        if frame is None or (n_rows := frame.height - text.n_blank_lines) <= 0:
            return None
        if not _is_null(frame.slice(n_rows)) or not _is_null(frame[self._unused]):
            return None
        frame = frame.head(n_rows)
        # Each column's text is freed for the next one's use.
        columns = ((index, frame.drop_in_place(name)) for index, name in self._names.items())
        raws = map_columns(lambda column: self._column(*column), columns, n_rows)
        return Parsed(n_rows, dict(zip(self._names, raws, strict=True)))

    def _frame(self, text: Stretch, numbers: Iterable[int]) -> pl.DataFrame | None:
        schema: dict[str, Any] = {str(at): pl.String for at in range(self._layout.width)}
        schema |= {self._names[i]: _DTYPES[self._hints[i].decimal_mark] for i in numbers}
        try:
            with text.open() as stream:
                return pl.read_csv(
                    stream,
                    has_header=False,
                    skip_lines=text.n_lines_above,
                    separator=self._separator,
                    schema=schema,
                    columns=sorted(map(int, [*self._names.values(), *self._unused])) or [0],
                    null_values=self._nulls,
                )
        except (pl.exceptions.PolarsError, OSError):
            return None

    def _column(self, index: int, series: pl.Series) -> Raw:
        if series.dtype != pl.String:
            return Numbers(_floats(series))
        if index not in self._hints:
            return from_strings(series, Style.WRITTEN)
        date_format = self._hints[index].date_format
        values = to_moments(series, date_format) if date_format else self._numbers(index, series)
        unread = None
        if values.null_count() > series.null_count():
            unread = from_strings(series.set(values.is_not_null(), None), Style.WRITTEN)
        array = days_of(values.to_numpy()) if date_format else _floats(values)
        return Numbers(array, are_dates=bool(date_format), unread=unread)

    def _numbers(self, index: int, series: pl.Series) -> pl.Series:
        text, mark = series.str.strip_chars(), self._hints[index].decimal_mark
        if mark != POINT:
            text = text.set(~text.str.contains(_PLAIN[mark]), None)
            text = text.str.replace(COMMA, POINT, literal=True) if mark else text
        elif series.cast(_DTYPES[mark], strict=False).null_count() > series.null_count():
            self._untidy.add(index)
        return text.cast(pl.Float64, strict=False)


def _floats(numbers: pl.Series) -> NDArray[np.float64]:
    return numbers.cast(pl.Float64, wrap_numerical=True).fill_null(np.nan).to_numpy()


def _is_null(frame: pl.DataFrame) -> bool:
    return frame.is_empty() or all(series.null_count() == len(series) for series in frame)


def _has_blank(raw: Raw) -> bool:
    if isinstance(raw, Numbers):
        return bool(np.isnan(raw.array).any())
    return raw.codes.min() == MISSING_CODE or not all(str(value).strip() for value in raw.values)
