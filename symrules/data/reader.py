"""A table in a file: typed by its cells for training, or as a model wants it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.blocks import Block
from symrules.data.conventions import Conventions
from symrules.data.conversion import CellError, Origin, convert
from symrules.data.formats import open_format, spooled
from symrules.data.inference import infer, typed
from symrules.data.labels import Labels, labels_of, matched_labels
from symrules.data.matching import positions
from symrules.data.options import Options
from symrules.data.raw import Coded, Numbers, Raw, joined
from symrules.data.table import Cells, Table
from symrules.data.threads import map_columns
from symrules.data.unseen import Unseen, note_unseen
from symrules.errors import DataError, notice, visible
from symrules.schema import Column, Kind, Target

if TYPE_CHECKING:
    import polars as pl


class Source:
    """A CSV, TSV, ARFF, xlsx or Parquet file, or standard input for "-".

    The options are those of `read_table`. In every method, `others` names the model's columns
    that are not wanted, so that none of them is mistaken for a wanted one.
    """

    def __init__(self, path: str | os.PathLike[str], **options: Any) -> None:
        self.path = Path(path)
        self.name = "standard input" if str(path) == "-" else visible(str(path))
        self._options = Options.checked(options)
        with self._reading():
            stored = self.path.absolute()
            if str(path) == "-" or stored.is_fifo():
                self._copy = spooled(self.path)
                stored = Path(self._copy.name)
            self._file = open_format(stored, self.name, self._options)
        self.names = self._file.names
        if not self.names:
            raise DataError(f"{self.name} has no columns")
        self._conventions = Conventions(self._file, self._options)
        types = self._options.types
        self._types = dict(zip(self._positions(list(types)), types.values(), strict=True))

    def whole(self) -> Table:
        """Every column, typed by its cells."""
        self._positions(self.names)
        guessed = self._conventions.plain_kinds()
        kinds = guessed | self._types
        cells: dict[int, Cells] = {}
        while pending := [index for index in range(len(self.names)) if index not in cells]:
            try:
                cells |= self._typed(pending, {i: kinds[i] for i in pending if i in kinds})
            except CellError as error:
                index = self.names.index(error.column)
                if index not in guessed or index in self._types:
                    raise
                # The column's first cells misled; read it alone, and judge it by all of them.
                cells |= self._typed([index], {})
        return Table.of((cells[index] for index in sorted(cells)), len(cells[0].array))

    def training(self, target: str | None = None) -> tuple[Table, Labels]:
        """The inputs and the labels; the target defaults to the last column."""
        name = self.names[-1 if target is None else self._positions([target])[0]]
        table = self.whole()
        if table.n_rows == 0:
            raise DataError(f"{self.name} has a header, but no rows")
        return table.select(n for n in self.names if n != name), labels_of(table.cells[name])

    def table(self, wanted: Sequence[Column], others: Iterable[str] = ()) -> Table:
        """The wanted columns, as `conform` gives them."""
        return self._table_and_block(wanted, others, [])[0]

    def labelled(
        self, wanted: Sequence[Column], target: Target, others: Iterable[str] = ()
    ) -> tuple[Table, Labels]:
        """The wanted columns, and the labels as `conform_labels` gives them."""
        others = [*others, target.name, *(column.name for column in wanted)]
        [index] = self._positions([target.name], others)
        table, block = self._table_and_block(wanted, others, [index])
        return table, matched_labels(block.columns[index], target, self._origin(index, block.rows))

    def batches(
        self, wanted: Sequence[Column], kept: Sequence[str] = (), others: Iterable[str] = ()
    ) -> Iterator[tuple[Table, list[Raw]]]:
        """`table`, some rows at a time, with the kept columns just as the file has them.

        Notices come once, after the last batch.
        """
        columns, extra = self._located(wanted, others), self._positions(kept)
        unseen, n_rows, last_row = Unseen(), 0, 0
        self._file.is_streamed = True
        for block in self._blocks([*columns, *extra], _kinds(columns, extra)):
            table = replace(self._conformed(block, columns), first_row=n_rows)
            unseen.count(table, wanted)
            n_rows, last_row = n_rows + table.n_rows, block.rows[-1]
            yield table, [block.columns[index] for index in extra]
        unseen.report()
        if n_empty := self._file.n_empty_rows(n_rows, last_row):
            notice(f"{self.name}: empty rows are left out ({n_empty:,})")

    def _table_and_block(
        self, wanted: Sequence[Column], others: Iterable[str], extra: list[int]
    ) -> tuple[Table, Block]:
        columns = self._located(wanted, others)
        block = self._gathered([*columns, *extra], _kinds(columns, extra))
        table = self._conformed(block, columns)
        note_unseen(table, wanted)
        return table, block

    def _positions(self, names: Sequence[str], others: Iterable[str] = ()) -> list[int]:
        return positions(names, self.names, self.name, others)

    def _located(self, wanted: Sequence[Column], others: Iterable[str]) -> dict[int, Column]:
        return dict(zip(self._positions([c.name for c in wanted], others), wanted, strict=True))

    def _blocks(self, indices: Iterable[int], kinds: dict[int, Kind]) -> Iterator[Block]:
        with self._reading():
            hints = self._conventions.hints({i: k for i, k in kinds.items() if k.is_ordered})
            yield from self._file.blocks(sorted(set(indices)), hints)

    def _gathered(self, indices: Iterable[int], kinds: dict[int, Kind]) -> Block:
        """All the rows. Numbers and dates are converted as they come, so their text is not held."""
        pieces: dict[int, list[Raw]] = {index: [] for index in indices}
        rows = []
        for block in self._blocks(pieces, kinds):
            rows.append(block.rows)
            for index, raw in block.columns.items():
                kind = kinds.get(index, Kind.TEXT)
                if kind.is_ordered and not _holds(raw, kind):
                    origin = self._origin(index, block.rows)
                    cells = convert(raw, Column(origin.column, kind), origin)
                    raw = Numbers(cells.array, are_dates=kind is Kind.DATE)
                pieces[index].append(raw)
        nothing = [Coded(np.empty(0, np.int32), ())]
        numbers = rows[0] if len(rows) == 1 else np.concatenate([np.empty(0, np.int64), *rows])
        order = list(pieces)
        columns = map_columns(joined, (pieces.pop(i) or nothing for i in order), len(numbers))
        return Block(numbers, dict(zip(order, columns, strict=True)))

    def _typed(self, indices: list[int], kinds: dict[int, Kind]) -> dict[int, Cells]:
        block, gap_words = self._gathered(indices, kinds), self._conventions.gap_words()
        cells = {}
        for index in indices:
            raw, origin = block.columns.pop(index), self._origin(index, block.rows)
            kind = self._types.get(index)
            cells[index] = typed(raw, kind, origin) if kind else infer(raw, origin, gap_words)
        return cells

    def _conformed(self, block: Block, columns: dict[int, Column]) -> Table:
        cells = (
            convert(block.columns[index], column, self._origin(index, block.rows))
            for index, column in columns.items()
        )
        return Table.of(cells, len(block.rows))

    def _origin(self, index: int, rows: NDArray[np.int64]) -> Origin:
        gaps, convention = frozenset(self._options.missing), partial(self._conventions.of, index)
        return Origin(self.names[index], self.name, rows, gaps, convention)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DataError(f"cannot read {self.name}: {error.strerror or error}") from None


def _kinds(columns: dict[int, Column], verbatim: list[int]) -> dict[int, Kind]:
    return {index: column.kind for index, column in columns.items() if index not in verbatim}


def _holds(raw: Raw, kind: Kind) -> bool:
    return isinstance(raw, Numbers) and not raw.unread and raw.are_dates == (kind is Kind.DATE)


def read_table(path: str | os.PathLike[str], **options: Any) -> pl.DataFrame:
    """Read a CSV, TSV, ARFF, xlsx or Parquet file as the command line does.

    Parameters
    ----------
    path
        The file, or "-" for standard input.
    encoding : str, default UTF-8
    separator : str, default found from the first lines
    sheet : str or int, default the first that holds a table
    header : bool, default True
        Without one, the columns are named x0, x1 and so on.
    header_row, first_row, last_row : int
        The rows of the names, and of the first and last data, counted from 1.
    decimal : {"point", "comma"}
    date_order : {"dmy", "mdy"}
    missing : str or list of str
        More spellings of a gap.
    types : dict
        For any column: "number", "integer", "date", "boolean" or "text".

    Returns
    -------
    polars.DataFrame
        With text as `Enum`, and nulls for gaps.
    """
    from symrules.data.frames import to_polars

    return to_polars(Source(path, **options).whole())
