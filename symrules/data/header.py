"""Finding the header among the first rows of a sheet, below any title."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from symrules.data.conversion import shown
from symrules.data.inference import kind_of
from symrules.data.raw import Scalar
from symrules.data.spelling import may_be_gap, plain_text, tidied
from symrules.errors import DataError, quoted
from symrules.schema import Kind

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
        return all(
            cell is None or (isinstance(cell, str) and not cell.strip()) for cell in self.cells
        )


def usual_length(rows: Iterable[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


class Body:
    """What the rows below a header look like; `typed` has the columns that are not text."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._values: dict[int, list[str]] = {}
        for row in rows[:_ROWS_COMPARED]:
            for index, text in row.filled.items():
                if not may_be_gap(text):
                    self._values.setdefault(index, []).append(text)
        self.typed = {
            index
            for index, texts in self._values.items()
            if 2 * sum(kind_of(text) is not Kind.TEXT for text in texts) > len(texts)
        }

    def is_like(self, index: int, text: str) -> bool:
        """Whether a cell is one of the values below it, or a number above numbers."""
        if index in self.typed and kind_of(text) is not Kind.TEXT:
            return True
        return text in self._values.get(index, ())

    def words_above_numbers(self, row: Row) -> list[int]:
        """The positions of such cells, if the row has nothing in common with those below."""
        cells = row.filled.items()
        if any(self.is_like(index, text) for index, text in cells):
            return []
        return [
            index
            for index, text in cells
            if index in self.typed and (not may_be_gap(text) or not text.strip("-"))
        ]


def find_header(rows: Sequence[Row]) -> int:
    """The position of the header among rows that are not empty."""
    top = rows[: MOST_TITLE_ROWS + _ROWS_COMPARED]
    fills = [len(row.filled) for row in top]
    # A title has one cell, or at any rate under half as many as the rows of the table.
    least = min(max(median_low(fills) // 2 + 1, min(2, usual_length(top))), max(fills))
    found = next(index for index, fill in enumerate(fills) if fill >= least)
    for index in range(found + 1, min(len(top), MOST_TITLE_ROWS + 1)):
        # Details of an export, or names for groups of columns, can be as wide as a header.
        stands_apart = top[index].number > top[index - 1].number + 1 and index > found + 1
        is_wider = fills[index] > max(fills[found:index])
        is_candidate = is_wider or (stands_apart and fills[index] >= fills[found])
        if is_candidate and Body(rows[index + 1 :]).words_above_numbers(top[index]):
            found = index
    return found


def check_header(header: Row, below: Sequence[Row], file: str) -> None:
    """Refuse a header that is more likely to be data."""
    names = header.filled
    numbered = {index: int(text) for index, text in names.items() if _NUMBERED.fullmatch(text)}
    steps = {after - before for before, after in pairwise(numbered.values())}
    if len(numbered) > 2 and len(steps) == 1 and min(steps) > 0:
        # Years, or the numbers that pandas gives to columns.
        names = {index: text for index, text in names.items() if index not in numbered}
    body = Body(below)
    unlike = {index for index, text in names.items() if not body.is_like(index, text)}
    is_above_numbers = any(not may_be_gap(names[index]) for index in unlike & body.typed)
    if 2 * len(unlike) < len(names) and not is_above_numbers:
        excerpt = ", ".join(map(shown, list(header.filled.values())[:3]))
        raise DataError(
            f"{file}, row {header.number} looks like data ({excerpt}), not column names; "
            f"use --no-header, or --header-row {header.number} if they are names"
        )


def check_first_row(header: Row, below: Sequence[Row], file: str) -> None:
    """Refuse a row of units, or a second row of names."""
    words = Body(below[1:]).words_above_numbers(below[0]) if below else []
    if words and len(words) >= min(2, len(below[0].filled)):
        first, name = below[0], header.filled.get(words[0], "")
        raise DataError(
            f"{file}, row {first.number}, column {quoted(name)}: {shown(first.filled[words[0]])} "
            f"is not a number or a date, like those below; use --first-row {below[1].number} if "
            f"the row holds units, or --header-row {first.number} if it holds the column names"
        )
