"""CSV and its kin.

One parser reads a whole file. It is polars if the file is large and regular. Otherwise it is the
`csv` module, which can say what is wrong and where, and spares a small file polars' import.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from symrules.data.files import orange
from symrules.data.files.blocks import Block
from symrules.data.files.header import Row
from symrules.data.files.layout import Layout
from symrules.data.files.options import Options
from symrules.data.files.text import lines, not_text, open_text
from symrules.errors import DataError
from symrules.support.forks import polars_would_hang

SEPARATORS = "\t;,|"  # in order of preference: commas are the likeliest to stand inside a cell
SMALL = 2**19  # bytes; below this, importing polars takes longer than it saves
PIECE = 2**22  # characters for polars at a time; more parse faster, but take more memory

_SAMPLE_LINES = 60
_TRAILING_SPACES = re.compile(r"(?<! ) +$")
_NO_DECIMAL_COMMA = re.compile(r"(?<![0-9]),|,(?![0-9])")
_SEPARATOR_LINE = re.compile(r'\ufeff?"?sep=([\t -!#-~])"?\s*', re.IGNORECASE)


class Delimited(Layout):
    def __init__(self, path: Path, file: str, options: Options) -> None:
        self._path, self.name = path, file
        with open_text(path, file, options.encoding) as stream:
            rest = lines(stream, file)
            top = list(islice(rest, _SAMPLE_LINES))
            if top and "\0" in top[0].rstrip("\0\n"):
                raise not_text(file, options.encoding)
            stated = _SEPARATOR_LINE.fullmatch(top[0]) if top else None
            given = options.separator or (stated[1] if stated else None)
            self._separator, self._quote = _dialect(top, given)
            rows = islice(self._rows(chain(top, rest)), 1 if stated else 0, None)
            first = list(islice(rows, min(3, options.last_row or 3)))
            may_be = self._separator == "\t" and options.header and options.header_row in (None, 1)
            if is_orange := may_be and orange.is_orange(first, path.suffix.lower() == ".tab"):
                options = replace(options, header_row=1, first_row=max(options.first_row or 4, 4))
            super().__init__(chain(first, rows), file, options)
        if is_orange:
            orange.declare(self, *first[1:])
        self.point_is_doubtful = self._separator == ";"

    def blocks(self, indices: Sequence[int]) -> Iterator[Block]:
        read = self._by_polars if self._suits_polars else self._by_csv_module
        return self.without_totals(read(indices))

    @cached_property
    def _suits_polars(self) -> bool:
        is_usual = len(self.names) > 1 and self._separator != " " and self._quote == '"'
        if not is_usual or self._path.stat().st_size <= SMALL or polars_would_hang():
            return False
        from symrules.data.files.bulk import is_regular

        return is_regular(self._pieces(), self._separator, self)

    def _by_csv_module(self, indices: Sequence[int]) -> Iterator[tuple[Block, Row]]:
        with open_text(self._path, self.name, self.options.encoding) as stream:
            rows = islice(self._rows(lines(stream, self.name)), self.last_row)
            yield from self.blocks_of(rows, indices)

    def _by_polars(self, indices: Sequence[int]) -> Iterator[tuple[Block, Row]]:
        from symrules.data.files.bulk import split

        start, positions = self.first_row, [self.positions[index] for index in indices]
        for piece in self._pieces():
            frame = split(piece, self._separator, self.width, positions or [0])
            columns = {index: frame[str(self.positions[index])] for index in indices}
            rows, start = np.arange(start, start + frame.height), start + frame.height
            [last] = self._rows([piece[piece.rfind("\n") + 1 :]], start - 1)
            yield Block(rows, columns), last

    def _pieces(self) -> Iterator[str]:
        """The lines of data, many at a time, without the last line end of each piece."""
        n_left = self.last_row - self.first_row + 1
        with open_text(self._path, self.name, self.options.encoding) as stream:
            rest = lines(stream, self.name)
            for _ in islice(self._rows(rest), self.first_row - 1):
                pass
            while n_left > 0 and (piece := stream.read(PIECE) + next(rest, "")):
                piece = piece.rstrip("\n") if len(piece) < PIECE else piece.removesuffix("\n")
                if self.options.last_row:
                    kept = piece.split("\n")[:n_left]
                    piece, n_left = "\n".join(kept), n_left - len(kept)
                yield piece

    def _rows(self, text: Iterable[str], start: int = 1) -> Iterator[Row]:
        numbers = count(start)
        try:
            for cells in _reader(text, self._separator, self._quote, strict=True):
                yield Row(next(numbers), cells)
        except csv.Error as error:
            fault = "a quote is not closed, or stands inside a quoted cell without being doubled"
            if "limit" in str(error):
                limit = f"the limit of {csv.field_size_limit():,} characters"
                fault = f"a quote is not closed, or a cell is over {limit}"
            raise DataError(f"{self.name}, row {next(numbers)}: {fault}") from None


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
