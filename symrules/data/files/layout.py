"""Which rows and columns of a sheet or a delimited file make up its table."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise

import numpy as np

from symrules.data.cells.origin import shown
from symrules.data.cells.raw import Style, from_values
from symrules.data.files.blocks import Block, Format, check_width, in_batches
from symrules.data.files.header import Row, split_header, usual_length
from symrules.data.files.options import Options
from symrules.data.frames.tables import positional_names
from symrules.errors import DataError

# The layout is judged from the first 60 rows, or from up to 1,000 if they have few cells.
_HEAD_ROWS = range(60, 1000)
_HEAD_CELLS = 5000

_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?(?:totals?|totale|sum|summe|gesamt|average|mean) ?:?")
_as_raw = partial(from_values, style=Style.WRITTEN)


class Layout(Format):
    """A file of rows and cells, in which the place of the table is judged from the first rows."""

    first_row: int

    def __init__(self, rows: Iterable[Row], file: str, options: Options) -> None:
        self.name, self.options = file, options
        self.last_row = options.last_row or sys.maxsize
        head = self._head(rows, options)
        header, body = split_header(head, file, options)
        self.header_row = header.number if header else None
        self.first_row = max(options.first_row or 1, header.number + 1 if header else 1)

        self.width = usual_length(body or head)
        named, extent = (header.filled, len(header.cells)) if header else ({}, self.width)
        used = {at for row in body for at in row.filled if at < extent}.union(named)
        # Without names, an empty column among the others must still count.
        self.positions = sorted(used) if header else list(range(min(used), max(used) + 1))
        self._extent = self.positions[-1] + 1
        # Empty cells at the end of a row may be left out, but only as the header or most rows do.
        self._lengths = {extent, self._extent, max(self.width, self._extent)}
        self._unused = sorted(set(range(max(self._lengths))).difference(self.positions))

        self.names = positional_names(len(self.positions))
        if header:
            self.names = [named.get(at, f"unnamed {at + 1}") for at in self.positions]
        self._body = [self._checked(row) for row in body]
        self.sample = [[row.cells[at] for row in body] for at in self.positions]

    def _head(self, rows: Iterable[Row], options: Options) -> list[Row]:
        head: list[Row] = []
        n_cells = 0
        start = options.header_row or (1 if options.header else options.first_row or 1)
        for row in rows:
            is_enough = len(head) >= _HEAD_ROWS.start and n_cells >= _HEAD_CELLS
            if is_enough or len(head) >= _HEAD_ROWS.stop or row.number > self.last_row:
                break
            if row.number >= start and not row.is_empty:
                check_width(len(row.cells), self.name)
                head.append(row)
                n_cells += len(row.cells)
        if not head:
            raise DataError(f"{self.name} is empty" + f" from row {start}" * (start > 1))
        return head

    def holds_data(self, row: Row) -> bool:
        if not self.first_row <= row.number <= self.last_row:
            return False
        # In a table of one column, a blank line is how a gap is written.
        if len(self.positions) == 1 or not row.is_empty:
            return True
        if len(row.cells) > 1:
            self.last_bare_row = max(self.last_bare_row, row.number)
        return False

    def _checked(self, row: Row) -> Row:
        if len(self.positions) == 1 and row.is_empty:
            return Row(row.number, [""] * self._extent)
        cells = row.cells
        spare = [cells[at] for at in self._unused if at < len(cells)]
        if len(cells) in self._lengths and (not spare or Row(row.number, spare).is_empty):
            return row
        start = shown(next(iter(row.filled.values()), ""))
        place = f"{self.name}, row {row.number} (starting {start})"
        if len(cells) in self._lengths and len(cells) <= self._extent:
            raise DataError(f"{place} has a value in a column without a name; name the column")
        mend = "put double quotes around a cell that holds the separator"
        if len(cells) < self._extent:
            mend = f"complete it or, if the table ends above it, use --last-row {row.number - 1}"
        had = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
        raise DataError(f"{place} has {had}, but the table has {self._extent} columns; {mend}")

    def blocks_of(
        self, rows: Iterable[Row], indices: Sequence[int], column: Callable[..., object] = _as_raw
    ) -> Iterator[tuple[Block, Row]]:
        """Blocks of those rows that hold data, each with its last row."""
        data = map(self._checked, filter(self.holds_data, rows))
        for batch in in_batches(data, self.width):
            cells = list(zip(*(row.cells for row in batch), strict=False))
            columns = {index: column(cells[self.positions[index]]) for index in indices}
            yield Block(np.array([row.number for row in batch]), columns), batch[-1]

    def without_totals(self, blocks: Iterable[tuple[Block, Row]]) -> Iterator[Block]:
        """The same blocks, but the last only once its last row is known not to be a total."""
        for held, following in pairwise(chain(blocks, [None])):
            assert held
            if not following:
                self._check_last_row(held[1])
            yield held[0]

    def _check_last_row(self, row: Row) -> None:
        at, text = next(iter(row.filled.items()), (0, ""))
        if self.options.last_row or not _TOTAL.fullmatch(text):
            return
        above = [other for other in self._body if other.number < row.number]
        if above and all(other.filled.get(at) != text for other in above):
            raise DataError(
                f"{self.name}, row {row.number}: {shown(text)} looks like a row of totals; use "
                f"--last-row {row.number - 1} to drop it, or --last-row {row.number} to keep it"
            )
