"""A table in a file: typed by its cells for training, or as a model wants it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.conversion import CellError, Origin, convert
from symrules.data.cells.matching import positions
from symrules.data.cells.raw import Coded, Numbers, Raw, joined
from symrules.data.cells.spelling import folded
from symrules.data.cells.unseen import Tally, note_surprises
from symrules.data.files.blocks import Block
from symrules.data.files.formats import open_format, spooled, unpacked
from symrules.data.files.options import Options
from symrules.data.files.recording import Recorder, with_gaps
from symrules.data.files.survey import Survey
from symrules.data.frames.forks import require_polars
from symrules.data.frames.threads import map_columns
from symrules.data.labels import Labels, labels_of, matched_labels
from symrules.data.table import Cells, Table
from symrules.errors import DataError, notice, visible
from symrules.schema import Column, Kind, Reading, Target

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
            self._unpacked = unpacked(stored, self.name)
        self._stored = Path(self._unpacked.name) if self._unpacked else stored
        self._open(self._options)

    def _open(self, options: Options) -> None:
        with self._reading():
            self._file = open_format(self._stored, self.name, options)
        self.names = self._file.names
        if not self.names:
            raise DataError(f"{self.name} has no columns")
        types = zip(self._positions(list(options.types)), options.types.values(), strict=True)
        self._types = dict(types)
        self._gaps: list[list[str]] = [[] for _ in self.names]
        for name, code in options.gap_codes(self.names):
            for index in range(len(self.names)) if name is None else self._positions([name]):
                self._gaps[index] += [code] if code else []

    def whole(self) -> Table:
        """Every column, typed by its cells, with a record of how they were read."""
        return self._whole(self._file.target % len(self.names))

    def training(self, target: str | None = None) -> tuple[Table, Labels]:
        """The inputs and the labels. The default target is the file's own, or the last column."""
        index = self._file.target if target is None else self._positions([target])[0]
        name, table = self.names[index], self._whole(index % len(self.names))
        if table.n_rows == 0:
            raise DataError(f"{self.name} has a header, but no rows")
        left_out = {name, *(self.names[at] for at in self._file.left_out)}
        inputs = table.select(other for other in self.names if other not in left_out)
        return inputs, labels_of(table.cells[name])

    def table(self, wanted: Sequence[Column], others: Iterable[str] = ()) -> Table:
        """The wanted columns, as `conform` gives them."""
        columns = self._located(wanted, others)
        survey = self._survey(columns)
        table = self._conformed(self._gathered(survey, _kinds(columns)), columns, survey)
        note_surprises(table, wanted)
        return table

    def labelled(
        self, wanted: Sequence[Column], target: Target, others: Iterable[str] = ()
    ) -> tuple[Table, Labels]:
        """The wanted columns, and the labels as `conform_labels` gives them."""
        others = [*others, target.name, *(column.name for column in wanted)]
        [index] = self._positions([target.name], others)
        columns = self._located(wanted, others)
        survey = self._survey({index: target, **columns})
        block = self._gathered(survey, _kinds(columns, [index]))
        table = self._conformed(block, columns, survey)
        note_surprises(table, wanted)
        origin = self._origin(index, block.rows, survey)
        return table, matched_labels(block.columns[index], target, origin)

    def raw_columns(self, names: Sequence[str], others: Iterable[str] = ()) -> list[Raw]:
        """These columns, just as the file has them."""
        columns = self._located([Column(name, Kind.TEXT) for name in names], others)
        block = self._gathered(self._survey(columns), {})
        return [block.columns[index] for index in columns]

    def batches(
        self, wanted: Sequence[Column], kept: Sequence[str] = (), others: Iterable[str] = ()
    ) -> Iterator[tuple[Table, list[Raw]]]:
        """`table`, some rows at a time, with the kept columns just as the file has them.

        `Table.row_numbers` skips a number for each empty row. Notices come after the last batch.
        """
        columns, extra = self._located(wanted, others), self._positions(kept)
        survey, tally, n_rows, last_row = self._survey(columns), Tally(), 0, 0
        self._file.is_streamed = True
        for block in self._blocks([*columns, *extra], survey, _kinds(columns, extra)):
            table = replace(self._conformed(block, columns, survey), first_row=n_rows)
            tally.count(table, wanted)
            n_rows, last_row = n_rows + table.n_rows, block.rows[-1]
            yield table, [block.columns[index] for index in extra]
        tally.report()
        if n_empty := self._file.n_empty_rows(last_row):
            notice(f"{self.name}: empty rows at the end are left out ({n_empty:,})")

    def _positions(self, names: Sequence[str], others: Iterable[str] = ()) -> list[int]:
        return positions(names, self.names, self.name, others)

    def _located(self, wanted: Sequence[Column], others: Iterable[str]) -> dict[int, Column]:
        names = [column.name for column in wanted]
        is_one_name = len(names) == 1 and folded(names[0]) == folded(" ".join(self.names))
        if is_one_name and len(self.names) > 1 and not self._options.separator:
            # The spaces of a lone column, such as "full name", were taken for separators.
            self._open(replace(self._options, separator="\t"))
        return dict(zip(self._positions(names, others), wanted, strict=True))

    def _survey(self, declared: Mapping[int, Column | Target]) -> Survey:
        """For prediction: options add to the gap codes that the model has."""
        readings = {i: with_gaps(each.reading, self._gaps[i]) for i, each in declared.items()}
        return Survey(self._file, self._options, readings, is_training=False)

    def _blocks(
        self, indices: Iterable[int], survey: Survey, kinds: dict[int, Kind]
    ) -> Iterator[Block]:
        with self._reading():
            yield from self._file.blocks(sorted(set(indices)), survey.hints(kinds))

    def _gathered(
        self, survey: Survey, kinds: dict[int, Kind], recorder: Recorder | None = None
    ) -> Block:
        """All the rows. Numbers and dates are converted as they come, so their text is not held."""
        pieces: dict[int, list[Raw]] = {index: [] for index in survey.readings}
        rows = []
        for block in self._blocks(pieces, survey, kinds):
            rows.append(block.rows)
            for index, raw in block.columns.items():
                kind, origin = kinds.get(index, Kind.TEXT), self._origin(index, block.rows, survey)
                if recorder:
                    recorder.watch(index, raw, origin)
                if kind.is_ordered and not _holds(raw, kind):
                    cells = convert(raw, Column(origin.column, kind), origin)
                    raw = Numbers(cells.array, are_dates=kind is Kind.DATE)
                pieces[index].append(raw)
        nothing = [Coded(np.empty(0, np.int32), ())]
        numbers = rows[0] if len(rows) == 1 else np.concatenate([np.empty(0, np.int64), *rows])
        order = list(pieces)
        columns = map_columns(joined, (pieces.pop(i) or nothing for i in order), len(numbers))
        return Block(numbers, dict(zip(order, columns, strict=True)))

    def _whole(self, target: int) -> Table:
        self._positions(self.names)
        readings = {index: with_gaps(Reading(), gaps) for index, gaps in enumerate(self._gaps)}
        types = {**self._file.kinds, **self._types}
        settled = set(types)
        while True:
            survey = Survey(self._file, self._options, readings, is_training=True)
            guesses = {i: kind for i, kind in survey.plain_kinds().items() if i not in settled}
            recorder = Recorder(types, guesses, target)
            for index in guesses:  # polars drops the gap word that it finds among these
                recorder.note_gap_words(index, self._file.sample[index])
            try:
                block = self._gathered(survey, guesses | types, recorder)
            except CellError as error:
                if (index := self.names.index(error.column)) not in guesses:
                    raise
                settled.add(index)  # its first cells misled, so it is judged by all of them
                continue
            raws = ((block.columns.pop(i), self._origin(i, block.rows, survey)) for i in readings)
            return self._table(recorder.columns(raws), block)

    def _conformed(self, block: Block, columns: dict[int, Column], survey: Survey) -> Table:
        cells = (
            convert(block.columns[index], column, self._origin(index, block.rows, survey))
            for index, column in columns.items()
        )
        return self._table(cells, block)

    def _table(self, cells: Iterable[Cells], block: Block) -> Table:
        table, first_row = Table.of(cells, len(block.rows)), self._file.first_row
        return table if first_row is None else replace(table, numbers=block.rows - (first_row - 1))

    def _origin(self, index: int, rows: NDArray[np.int64], survey: Survey) -> Origin:
        reading, convention = survey.readings[index], survey.conventions[index]
        return Origin(self.names[index], self.name, rows, reading, convention)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DataError(f"cannot read {self.name}: {error.strerror or error}") from None


def _kinds(columns: dict[int, Column], verbatim: Sequence[int] = ()) -> dict[int, Kind]:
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
    missing : str, list or dict
        More spellings of a gap: "-999" for all columns; "glucose=0" or {"glucose": 0} for one.
    types : dict
        For any column: "number", "integer", "date", "boolean" or "text".

    Returns
    -------
    polars.DataFrame
        With text as `Enum`, and nulls for gaps.
    """
    from symrules.data.frames.tables import to_polars

    require_polars()
    return to_polars(Source(path, **options).whole())
