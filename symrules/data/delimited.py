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
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from symrules.data.blocks import Block, Format, Hint
from symrules.data.header import Row
from symrules.data.layout import Layout
from symrules.data.options import Options
from symrules.data.stretch import Stretch, without_blank_lines
from symrules.data.text import is_utf8, lines, not_text, open_text, pieces
from symrules.data.threads import in_threads
from symrules.errors import DataError

if TYPE_CHECKING:
    from symrules.data.bulk import Bulk, Parsed

SEPARATORS = "\t;,|"  # in order of preference: commas are the likeliest to stand inside a cell
SMALL = 2**19  # bytes; below this, importing polars takes longer than it saves
_LARGEST_AT_ONCE = 2**29  # bytes; polars holds all of its text cells, at 16 bytes or more each

# Parts in a piece. Long pieces parse faster, but several are in memory at once.
_PIECE, _STREAMED_PIECE = 64, 32
_SAMPLE_LINES = 60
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
            self._separator = options.separator or (stated[1] if stated else _separator(top))
            rows = self._rows(chain(top, rest), count(1))
            self._layout = Layout(islice(rows, 1 if stated else 0, None), file, options)
        self.names, self.sample = self._layout.names, self._layout.sample
        self._size = path.stat().st_size
        self.is_large = self._size > SMALL
        self.point_is_doubtful = self._separator == ";"

    def n_empty_rows(self, n_rows: int, last_row: int) -> int:
        return self._layout.n_empty_rows(n_rows, last_row)

    def blocks(self, indices: Sequence[int], hints: Mapping[int, Hint]) -> Iterator[Block]:
        bulk = None
        if self.is_large:
            from symrules.data.bulk import Bulk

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
        cells = _reader([line.decode(errors="replace")], self._separator, strict=False)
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
            for cells in _reader(text, self._separator, strict=True):
                yield Row(next(numbers), cells)
        except csv.Error as error:
            fault = "a quote is not closed, or stands inside a quoted cell without being doubled"
            if "limit" in str(error):
                limit = f"the limit of {csv.field_size_limit():,} characters"
                fault = f"a quote is not closed, or a cell is over {limit}"
            raise DataError(f"{self._file}, row {next(numbers)}: {fault}") from None


def _reader(text: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    padding = re.compile(rf'(?<!")" +(?={re.escape(separator)}|$)')
    unpadded = (padding.sub('"', line) if '" ' in line else line for line in text)
    return csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(top: list[str]) -> str:
    """The character that splits the most lines into the same number of cells."""

    def agreement(separator: str) -> float:
        lengths: list[int] = []
        with suppress(csv.Error):
            rows = _reader(filter(str.strip, top), separator, strict=False)
            lengths.extend(map(len, rows))
        split = Counter(length for length in lengths if length > 1)
        if 2 * split.total() <= len(lengths) and lengths[:1] <= [1]:
            return 0
        return max(split.values()) / len(lengths)

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) else ","
