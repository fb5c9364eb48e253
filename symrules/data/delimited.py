"""CSV and its kin.

polars reads each large piece of text in which every row is regular. The `csv` module reads the
rest, since it can say what is wrong and where, and spares a small file the import of polars.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import TextIO

from symrules.data.blocks import Block, Format
from symrules.data.header import Row
from symrules.data.layout import Layout
from symrules.data.options import Options
from symrules.data.text import lines, not_text, open_text
from symrules.errors import DataError

SEPARATORS = "\t;,|"  # in order of preference: commas are the likeliest to stand inside a cell
PIECE = 2**22  # characters read at a time
SMALL = 2**19  # characters; below this, importing polars takes longer than it saves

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
        self.is_large = path.stat().st_size > SMALL
        self.point_is_doubtful = self._separator == ";"

    def blocks(self, indices: Sequence[int], numeric: Mapping[int, str | None]) -> Iterator[Block]:
        with open_text(self._path, self._file, self._encoding) as stream:
            yield from self._layout.without_totals(self._blocks(stream, indices, numeric))

    def _blocks(
        self, stream: TextIO, indices: Sequence[int], numeric: Mapping[int, str | None]
    ) -> Iterator[tuple[Block, Row]]:
        layout, rest = self._layout, lines(stream, self._file)
        for _ in islice(self._rows(rest, count(1)), layout.first_row - 1):
            pass
        number, bulk = layout.first_row, None
        while number <= layout.last_row and (text := stream.read(PIECE) + next(rest, "")):
            if len(text) > SMALL:
                from symrules.data.bulk import Bulk

                bulk = bulk or Bulk(layout, self._separator, indices, numeric)
                if found := bulk.read(text, number):
                    block, last_line = found
                    number += len(block.rows)
                    yield block, next(self._rows([last_line], count(number - 1)))
                    continue
            numbers = count(number)
            yield from layout.blocks(self._piece(text, rest, numbers), indices)
            number = next(numbers)

    def _piece(self, text: str, rest: Iterator[str], numbers: Iterator[int]) -> Iterator[Row]:
        """The rows that begin in `text`; the last may run on into the rest of the file."""
        piece = io.StringIO(text)
        for row in self._rows(chain(piece, rest), numbers):
            yield row
            if piece.tell() == len(text) or row.number >= self._layout.last_row:
                return

    def _rows(self, text: Iterable[str], numbers: Iterator[int]) -> Iterator[Row]:
        try:
            for cells in _reader(text, self._separator, strict=True):
                yield Row(next(numbers), cells)
        except csv.Error as error:
            fault = "a quote is not closed, or stands inside a quoted cell without being doubled"
            if "limit" in str(error):
                limit = csv.field_size_limit()
                fault = (
                    f"a quote is not closed, or a cell is over the limit of {limit:,} characters"
                )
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
