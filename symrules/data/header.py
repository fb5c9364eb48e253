"""Finding the header among the first rows of a sheet, below any title."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from symrules.data.conversion import shown
from symrules.data.inference import kind_of
from symrules.data.raw import Scalar
from symrules.data.spelling import may_be_gap, plain_text, tidied
from symrules.errors import DataError
from symrules.schema import Kind

MOST_TITLE_ROWS = 30

_ROWS_COMPARED = 20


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

    def likeness(self, row: Row) -> tuple[int, int]:
        """How many of a row's cells are like the cells below them, and how many plainly not."""
        like = unlike = 0
        for index, text in row.filled.items():
            if index in self._typed and not may_be_gap(text):
                is_typed = kind_of(text) is not Kind.TEXT
                like, unlike = like + is_typed, unlike + (not is_typed)
            else:
                like += text in self._values.get(index, ())
        return like, unlike


def _is_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has words above numbers, and nothing in common with the rows below."""
    like, unlike = Body(below).likeness(row)
    return unlike > 0 and like == 0


def find_header(rows: Sequence[Row]) -> int:
    """The position of the header among rows that are not empty."""
    top = rows[: MOST_TITLE_ROWS + _ROWS_COMPARED]
    fills = [len(row.filled) for row in top]
    least = max(median_low(fills) // 2 + 1, min(2, usual_length(top), median_low(fills) + 1))
    least = min(least, max(fills))
    found = next(index for index, fill in enumerate(fills) if fill >= least)
    for index in range(found + 1, min(len(top), MOST_TITLE_ROWS + 1)):
        # Details of an export, or names for groups of columns, can be as wide as a header.
        stands_apart = top[index].number > top[index - 1].number + 1 and index > found + 1
        is_wider = fills[index] > max(fills[found:index])
        is_candidate = is_wider or (stands_apart and fills[index] >= fills[found])
        if is_candidate and _is_names(top[index], rows[index + 1 :]):
            found = index
    return found


def check_header(header: Row, below: Sequence[Row], file: str) -> None:
    """Refuse a header that is more likely to be data."""
    like, unlike = Body(below).likeness(header)
    texts = list(header.filled.values())
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) <= 4]
    counts_up = len(numbers) > 2 and all(b == a + 1 for a, b in pairwise(numbers))
    if not unlike and 2 * like >= len(texts) and not counts_up:
        raise DataError(
            f"{file}, row {header.number} looks like data ({_excerpt(header)}), not column names; "
            f"use --no-header, or --header-row {header.number} if they are names"
        )


def check_first_row(header: Row, below: Sequence[Row], file: str) -> None:
    """Refuse a row of units, or a second row of names."""
    if len(below) > 1:
        first = below[0]
        like, unlike = Body(below[1:]).likeness(first)
        if like == 0 and (unlike > 1 or unlike == len(first.filled)):
            raise DataError(
                f"{file}, row {first.number} has words ({_excerpt(first)}) above numbers; use "
                f"--first-row {below[1].number} if they are units, or --header-row {first.number} "
                f"if they are the column names, rather than row {header.number}"
            )


def _excerpt(row: Row) -> str:
    texts = list(row.filled.values())
    return ", ".join(map(shown, texts[:3])) + ", ..." * (len(texts) > 3)
