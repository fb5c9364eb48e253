"""CSV and its kin.

polars reads a large file, or each piece of one, in which every row is regular. The `csv` module
reads the rest, since it can say what is wrong and where, and spares a small file polars' import.
"""

from __future__ import annotations

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from symrules.data.files.blocks import Block, Format, Hint
from symrules.data.files.header import Row
from symrules.data.files.layout import Layout
from symrules.data.files.options import Options
from symrules.data.files.orange import declarations
from symrules.data.files.stretch import Stretch, without_blank_lines
from symrules.data.files.text import is_utf8, lines, not_text, open_text, pieces
from symrules.data.frames.forks import polars_would_hang
from symrules.data.frames.threads import in_threads
from symrules.errors import DataError

if TYPE_CHECKING:
    from symrules.data.files.bulk import Bulk, Parsed

SEPARATORS = "\t;,|"  # in order of preference: commas are the likeliest to stand inside a cell
SMALL = 2**19  # bytes; below this, importing polars takes longer than it saves
_LARGEST_AT_ONCE = 2**29  # bytes; polars holds all of its text cells, at 16 bytes or more each

# Parts in a piece. Long pieces parse faster, but several are in memory at once.
_PIECE, _STREAMED_PIECE = 64, 32
_SAMPLE_LINES = 60
_TRAILING_SPACES = re.compile(r"(?<! ) +$")
_NO_DECIMAL_COMMA = re.compile(r"(?<![0-9]),|,(?![0-9])")
_SEPARATOR_LINE = re.compile(r'\ufeff?"?sep=([\t -!#-~])"?\s*', re.IGNORECASE)


class Delimited(Format):
    def __init__(self, path: Path, file: str, options: Options) -> None:
        self._path, self._file, self._encoding = path, file, options.encoding
        with open_text(path, file, self._encoding) as stream:
            rest = lines(stream, file)
            top = list(islice(rest, _SAMPLE_LINES))
            if top and "\0" in top[0].rstrip("\0\n"):
                raise not_text(file, self._encoding)
            stated = _SEPARATOR_LINE.fullmatch(top[0]) if top else None
            given = options.separator or (stated[1] if stated else None)
            self._separator, self._quote = _dialect(top, given)
            rows = islice(self._rows(chain(top, rest), count(1)), 1 if stated else 0, None)
            first = list(islice(rows, min(3, options.last_row or 3)))
            orange = None
            if self._separator == "\t" and options.header and options.header_row in (None, 1):
                orange = declarations(first, path.suffix.lower() == ".tab")
            if orange:
                options = replace(options, header_row=1, first_row=max(options.first_row or 4, 4))
            self._layout = layout = Layout(chain(first, rows), file, options)
        self.names, self.sample, self.first_row = layout.names, layout.sample, layout.first_row
        if orange:
            index_of = {at: index for index, at in enumerate(layout.positions)}
            self.target = -1 if orange.target is None else index_of.get(orange.target, -1)
            self.left_out = [index_of[at] for at in index_of.keys() & orange.left_out]
            self.kinds = {index_of[at]: orange.kinds[at] for at in index_of.keys() & orange.kinds}
        self._size = path.stat().st_size
        suits_polars = len(self.names) > 1 and self._separator != " " and self._quote == '"'
        self.is_large = self._size > SMALL and suits_polars and not polars_would_hang()
        self.point_is_doubtful = self._separator == ";"

    def n_empty_rows(self, last_row: int) -> int:
        return self._layout.n_empty_rows(last_row)

    def blocks(self, indices: Sequence[int], hints: Mapping[int, Hint]) -> Iterator[Block]:
        bulk = None
        if self.is_large:
            from symrules.data.files.bulk import Bulk

            bulk = Bulk(self._layout, self._separator, indices, hints)
        with open_text(self._path, self._file, self._encoding) as stream:
            line_numbers = count()
            above = (line for line, _ in zip(lines(stream, self._file), line_numbers, strict=False))
            for _ in islice(self._rows(above, count(1)), self._layout.first_row - 1):
                pass
            whole = bulk and self._at_once(bulk, indices, next(line_numbers))
            yield from self._layout.without_totals(whole or self._in_pieces(stream, bulk, indices))

    def _at_once(
        self, bulk: Bulk, indices: Sequence[int], n_lines_above: int
    ) -> list[tuple[Block, Row]]:
        """The file as one block, if all of it is wanted and polars can read it as it stands."""
        is_all = len(indices) == len(self.names) and self._layout.last_row == sys.maxsize
        fits = self._size <= _LARGEST_AT_ONCE and not self.is_streamed
        if not (is_all and fits and is_utf8(self._encoding)):
            return []
        text = Stretch(self._path, n_lines_above)
        found = bulk.read(text)
        return [self._block(found, self._layout.first_row, text)] if found else []

    def _in_pieces(
        self, stream: TextIO, bulk: Bulk | None, indices: Sequence[int]
    ) -> Iterator[tuple[Block, Row]]:
        layout, number = self._layout, self._layout.first_row
        texts = pieces(stream, self._file, _STREAMED_PIECE if self.is_streamed else _PIECE)
        attempts: Iterator[tuple[bytes, Parsed | None]] = ((data, None) for data in texts)
        if bulk:
            attempts = in_threads(lambda data: (data, bulk.read(Stretch(data))), texts)
        for data, found in attempts:
            if found and number + found.n_rows - 1 <= layout.last_row:
                yield self._block(found, number, text := Stretch(data))
                number += found.n_rows + text.n_blank_lines
            else:
                numbers = count(number)
                rows = self._irregular(chain([data], (data for data, _ in attempts)), numbers)
                yield from layout.blocks(rows, indices)
                number = next(numbers)
            if number > layout.last_row:
                return

    def _block(self, found: Parsed, first_row: int, text: Stretch) -> tuple[Block, Row]:
        """What polars read, with the last line for the check on totals."""
        line = without_blank_lines(text.tail)[-csv.field_size_limit() :].rpartition(b"\n")[2]
        cells = _reader([line.decode(errors="replace")], self._separator, self._quote, strict=False)
        rows = np.arange(first_row, first_row + found.n_rows)
        return Block(rows, found.columns), Row(int(rows[-1]), next(cells, []))

    def _irregular(self, texts: Iterator[bytes], numbers: Iterator[int]) -> Iterator[Row]:
        """The rows of the first piece, and of any more into which a quoted cell runs on."""
        is_at_end = False

        def piece_lines() -> Iterator[str]:
            nonlocal is_at_end
            for data in texts:
                piece = io.BytesIO(data)
                for line in piece:
                    is_at_end = piece.tell() == len(data)
                    yield line.decode()

        for row in self._rows(piece_lines(), numbers):
            yield row
            if is_at_end or row.number >= self._layout.last_row:
                return

    def _rows(self, text: Iterable[str], numbers: Iterator[int]) -> Iterator[Row]:
        try:
            for cells in _reader(text, self._separator, self._quote, strict=True):
                yield Row(next(numbers), cells)
        except csv.Error as error:
            fault = "a quote is not closed, or stands inside a quoted cell without being doubled"
            if "limit" in str(error):
                limit = f"the limit of {csv.field_size_limit():,} characters"
                fault = f"a quote is not closed, or a cell is over {limit}"
            raise DataError(f"{self._file}, row {next(numbers)}: {fault}") from None


def _reader(
    text: Iterable[str], separator: str, quote: str, *, strict: bool
) -> Iterator[list[str]]:
    if separator == " ":
        text = (_TRAILING_SPACES.sub("", line) for line in text)
    else:
        padding = re.compile(rf"(?<!{quote}){quote} +(?={re.escape(separator)}|$)")
        text = (padding.sub(quote, line) if f"{quote} " in line else line for line in text)
    return csv.reader(
        text, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _dialect(top: list[str], given: str | None) -> tuple[str, str]:
    """The separator and the quote that split the most lines into the same number of cells."""
    top = list(filter(str.strip, top))

    def agreement(dialect: tuple[str, str]) -> float:
        lengths: list[int] = []
        try:
            # A stray apostrophe is common, so single quotes count only if all are proper.
            lengths.extend(map(len, _reader(top, *dialect, strict=dialect[1] == "'")))
        except csv.Error:
            lengths = lengths if dialect[1] == '"' else []
        split = Counter(length for length in lengths if length > 1)
        if 2 * split.total() <= len(lengths) and lengths[:1] <= [1]:
            return 0
        return max(split.values()) / len(lengths)

    def best(separators: str) -> tuple[str, str]:
        quotes = "\"'" if any("'" in line for line in top) else '"'
        dialects = ((each, quote) for quote in quotes for each in separators if each != quote)
        return max(dialects, key=agreement)

    found = best(given or SEPARATORS)
    if given:
        return found
    # Spaces stand inside cells too, so they must split every line, and have no likely rival.
    has_rival = found[0] != "," or any(map(_NO_DECIMAL_COMMA.search, top))
    if not (has_rival and agreement(found)) and agreement(found) < agreement(best(" ")) == 1:
        return best(" ")
    return found if agreement(found) else (",", '"')
