"""Finding the header among the first rows of a sheet, below any title."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from symrules.data.cells.inference import kind_of
from symrules.data.cells.origin import shown
from symrules.data.cells.raw import Scalar
from symrules.data.cells.spelling import may_be_gap, tidied
from symrules.data.files.options import Options
from symrules.errors import DataError, notice, quoted
from symrules.schema import Kind, plain_text

MOST_TITLE_ROWS = 30

_ROWS_COMPARED = 20
_NUMBERED = re.compile("[0-9]{1,4}")


class Row(NamedTuple):
    number: int
    cells: Sequence[Scalar]

    @property
    def filled(self) -> dict[int, str]:
        """The text of the cells that have any, by position."""
        texts = ("" if cell is None else tidied(plain_text(cell)) for cell in self.cells)
        return {index: text for index, text in enumerate(texts) if text}

    @property
    def is_empty(self) -> bool:
        return all(cell is None or (type(cell) is str and not tidied(cell)) for cell in self.cells)


def usual_length(rows: Iterable[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


class Body:
    """What the rows below a header look like."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._values: dict[int, list[str]] = {}
        for row in rows[:_ROWS_COMPARED]:
            for index, text in row.filled.items():
                if not may_be_gap(text):
                    self._values.setdefault(index, []).append(text)
        self._typed = {
            index
            for index, texts in self._values.items()
            if 2 * sum(kind_of(text) is not Kind.TEXT for text in texts) > len(texts)
        }

    def _is_like(self, index: int, text: str) -> bool:
        """Whether a cell is one of the values below it, or a number above numbers."""
        if index in self._typed and kind_of(text) is not Kind.TEXT:
            return True
        return text in self._values.get(index, ())

    def shares_nothing(self, cells: Mapping[int, str]) -> bool:
        return not any(self._is_like(index, text) for index, text in cells.items())

    def words_above_numbers(self, cells: Mapping[int, str]) -> list[int]:
        """Where such cells stand. A dash counts, as it is the unit of a plain number."""
        words = (i for i, text in cells.items() if not may_be_gap(text) or not text.strip("-"))
        return [i for i in words if i in self._typed and not self._is_like(i, cells[i])]

    def could_include(self, cells: Mapping[int, str]) -> bool:
        n_like = sum(self._is_like(index, text) for index, text in cells.items())
        return 2 * n_like > len(cells) and not self.words_above_numbers(cells)


def split_header(head: list[Row], file: str, options: Options) -> tuple[Row | None, list[Row]]:
    """The header, and the rows of data below it."""
    if not options.header:
        return None, head
    is_given = options.header_row is not None
    index = 0 if is_given else _find_header(head)
    header = head[index]
    body = [row for row in head[index + 1 :] if row.number >= (options.first_row or 1)]
    if not is_given:
        _check_header(header, body, file)
    if options.first_row is None:
        _check_first_row(header, body, file)
    if index > 0:
        notice(f"{file}: row {header.number} is taken as the header; --header-row sets another")
    return header, body


def _find_header(rows: Sequence[Row]) -> int:
    """The position of the header among rows that are not empty."""
    top = [row.filled for row in rows[: MOST_TITLE_ROWS + _ROWS_COMPARED]]
    fills = list(map(len, top))
    # A title has one cell, or under half as many as the rows have, and none in the last column.
    width = usual_length(rows)
    least = min(max(median_low(fills) // 2 + 1, min(2, width)), max(fills))
    found = next(i for i, cells in enumerate(top) if len(cells) >= least or width - 1 in cells)
    # Details of an export, or names for groups of columns, can be nearly as wide as a header.
    for index in range(found + 1, min(len(top), MOST_TITLE_ROWS + 1)):
        extra = fills[index] - max(fills[found:index])
        stands_apart = index > found + 1 and rows[index].number > rows[index - 1].number + 1
        if extra > 0 or (extra == 0 and stands_apart):
            body, cells = Body(rows[index + 1 :]), top[index]
            if any(map(body.could_include, top[found + 1 : index])):
                break
            heads_text = extra > 1 and len(rows) > index + 2
            if body.shares_nothing(cells) and (heads_text or body.words_above_numbers(cells)):
                found = index
    return found


def _check_header(header: Row, below: Sequence[Row], file: str) -> None:
    """Refuse a header that is more likely to be data."""
    names = header.filled
    numbered = {index: int(text) for index, text in names.items() if _NUMBERED.fullmatch(text)}
    steps = {after - before for before, after in pairwise(numbered.values())}
    if len(numbered) > 2 and len(steps) == 1 and min(steps) > 0:
        # Years, or the numbers that pandas gives to columns.
        names = {index: text for index, text in names.items() if index not in numbered}
    if Body(below).could_include(names):
        excerpt = ", ".join(map(shown, list(header.filled.values())[:3]))
        raise DataError(
            f"{file}, row {header.number} looks like data ({excerpt}), not column names; "
            f"use --no-header, or --header-row {header.number} if they are names"
        )


def _check_first_row(header: Row, below: Sequence[Row], file: str) -> None:
    """Refuse a row of units, or a second row of names."""
    if len(below) < 2:
        return
    first, cells, body = below[0].number, below[0].filled, Body(below[1:])
    words = body.words_above_numbers(cells)
    if len(words) >= min(2, len(cells)) and body.shares_nothing(cells):
        name = header.filled.get(words[0], "")
        raise DataError(
            f"{file}, row {first}, column {quoted(name)}: {shown(cells[words[0]])} is not a "
            f"number or a date, like those below; use --first-row {below[1].number} if the row "
            f"holds units, or --header-row {first} if it holds the column names"
        )
