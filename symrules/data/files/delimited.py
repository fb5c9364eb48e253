"""CSV and its kin.

One parser reads a whole file. It is polars if the file is large and regular. Otherwise it is the
`csv` module, which can say what is wrong and where, and spares a small file polars' import.
"""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path

from symrules.data.files import orange
from symrules.data.files.blocks import Block
from symrules.data.files.header import Row
from symrules.data.files.layout import Layout
from symrules.data.files.options import Options
from symrules.errors import DataError
from symrules.support.forks import polars_would_hang
from symrules.support.text import lines, not_text

SEPARATORS = "\t;,|"  # in order of preference: commas are the likeliest to stand inside a cell
SMALL = 2**19  # bytes; below this, importing polars takes longer than it saves

_SAMPLE_LINES = 60  # from which the separator is judged
_TRAILING_SPACES = re.compile(r"(?<! ) +$")
_NO_DECIMAL_COMMA = re.compile(r"(?<![0-9]),|,(?![0-9])")
_SEPARATOR_LINE = re.compile(r'\ufeff?"?sep=([\t -!#-~])"?\s*', re.IGNORECASE)


class Delimited(Layout):
    def __init__(self, path: Path, file: str, options: Options) -> None:
        self._path, self.name = path, file
        rest = lines(path, file, options.encoding)
        top = list(islice(rest, _SAMPLE_LINES))
        if top and "\0" in top[0].rstrip("\0\n"):
            raise not_text(file, options.encoding)
        stated = _SEPARATOR_LINE.fullmatch(top[0]) if top else None
        given = options.separator or (stated[1] if stated else None)
        self._separator, self._quote = _dialect(top[(options.header_row or 1) - 1 :] or top, given)
        rows = islice(self._rows(chain(top, rest)), 1 if stated else 0, None)
        first = list(islice(rows, min(3, options.last_row or 3)))
        is_orange = self._separator == "\t" and orange.has_declarations(first, path, options)
        if is_orange:
            options = replace(options, header_row=1, first_row=max(options.first_row or 4, 4))
        super().__init__(chain(first, rows), file, options)
        if is_orange:
            orange.declare(self, *first[1:])
        self.point_is_doubtful = self._separator == ";"

    def blocks(self, indices: Sequence[int]) -> Iterator[Block]:
        text = lines(self._path, self.name, self.options.encoding)
        rows = islice(self._rows(text), self.last_row)
        if self._path.stat().st_size <= SMALL or polars_would_hang():
            return self.without_totals(self.blocks_of(rows, indices))
        from symrules.data.files import bulk

        if self._is_regular:
            return self.without_totals(bulk.blocks(self._path, self._separator, self, indices))
        # Whichever parser splits a large file, polars types its cells.
        return self.without_totals(self.blocks_of(rows, indices, bulk.as_strings))

    @cached_property
    def _is_regular(self) -> bool:
        from symrules.data.files.bulk import is_regular

        is_usual = len(self.names) > 1 and self._separator != " " and self._quote == '"'
        is_utf8 = codecs.lookup(self.options.encoding or "utf-8").name.startswith("utf-8")
        return is_usual and is_utf8 and is_regular(self._path, self._separator, self)

    def _rows(self, text: Iterable[str]) -> Iterator[Row]:
        numbers = count(1)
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
    # Cells often hold spaces. So spaces separate only if they split every line alike, and no
    # other separator fits, apart from commas that may all be decimal commas.
    has_rival = found[0] != "," or any(map(_NO_DECIMAL_COMMA.search, top))
    if not (has_rival and agreement(found)) and agreement(found) < agreement(best(" ")) == 1:
        return best(" ")
    return found if agreement(found) else (",", '"')
