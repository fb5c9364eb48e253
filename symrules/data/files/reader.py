"""A table in a file: typed by its cells for training, or as a model wants it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from symrules.data.cells.matching import positions
from symrules.data.cells.raw import Raw
from symrules.data.cells.spelling import folded
from symrules.data.cells.unseen import Tally
from symrules.data.files.blocks import Block, Format, check_width, gathered
from symrules.data.files.columns import Columns
from symrules.data.files.delimited import Delimited
from symrules.data.files.options import Options
from symrules.data.frames.series import to_series
from symrules.data.labels import Labels, labels_of, matched_labels
from symrules.data.table import Cells, Table
from symrules.errors import DataError, notice, visible
from symrules.schema import Column, Kind, Reading, Target
from symrules.support.forks import require_polars
from symrules.support.threads import map_columns
from symrules.support.unpacking import PlainFile, read_errors

if TYPE_CHECKING:
    import polars as pl

_ARFF = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


class Source:
    """A CSV, TSV, ARFF, xlsx or Parquet file, or standard input for "-".

    The options are those of `read_table`. In every method, `others` names the model's columns
    that are not wanted, so that none of them is mistaken for a wanted one. Except in training
    and in `batches`, a column is read from the file only once.
    """

    def __init__(self, path: str | os.PathLike[str], **options: Any) -> None:
        self.path = Path(path)
        self.name = "standard input" if str(path) == "-" else visible(str(path))
        self._options = Options.checked(options)
        self._plain = PlainFile(self.path, self.name)
        self._open(self._options)

    def _open(self, options: Options) -> None:
        with read_errors(self.name):
            self._file = open_format(self._plain.path, self.name, options)
        self.names = self._file.names
        self._loaded: Block | None = None
        if not self.names:
            raise DataError(f"{self.name} has no columns")
        check_width(len(self.names), self.name)
        types = zip(self._positions(list(options.types)), options.types.values(), strict=True)
        self._types = {**self._file.kinds, **dict(types)}
        self._gaps: list[list[str]] = [[] for _ in self.names]
        for name, code in options.gap_codes(self.names):
            for index in range(len(self.names)) if name is None else self._positions([name]):
                self._gaps[index] += [code] if code else []

    def whole(self, target: int | None = None) -> Table:
        """Every column, typed by its cells, with a record of how they were read.

        `target` is the position of the labels, whose spellings are matched more loosely.
        """
        indices = self._positions(self.names)  # which refuses a repeated name
        target = indices[self._file.target] if target is None else target
        readings = {index: Reading().with_gaps(self._gaps[index]) for index in indices}
        block = gathered(self._blocks(indices), indices)
        columns = Columns(self._file, readings, is_training=True)
        return self._table(columns.inferred(block, self._types, target), block)

    def training(self, target: str | None = None) -> tuple[Table, Labels]:
        """The inputs and the labels. The default target is the file's own, or the last column."""
        index = self._file.target if target is None else self._positions([target])[0]
        name, table = self.names[index], self.whole(index % len(self.names))
        if table.n_rows == 0:
            raise DataError(f"{self.name} has a header, but no rows")
        if len(self.names) == 1:
            raise DataError(
                f"{self.name} has one column, so there is nothing to learn from; if it should "
                "have more, give --separator, or --header-row N for names below a title"
            )
        left_out = {name, *(self.names[at] for at in self._file.left_out)}
        inputs = table.select(other for other in self.names if other not in left_out)
        return inputs, labels_of(table.cells[name])

    def load(self, names: Iterable[str]) -> None:
        """Read these columns in one pass, for later calls. A name that is absent is passed over."""
        indices = []
        for name in names:
            with suppress(DataError):
                indices += self._positions([name])
        self._load(indices)

    def table(self, wanted: Sequence[Column], others: Iterable[str] = ()) -> Table:
        """The wanted columns, as `conform` gives them."""
        columns = self._located(wanted, others)
        block = self._load(columns)
        table = self._table(self._columns(columns).conformed(block, columns), block)
        Tally(wanted).count(table).report()
        return table

    def labelled(
        self, wanted: Sequence[Column], target: Target, others: Iterable[str] = ()
    ) -> tuple[Table, Labels]:
        """The wanted columns, and the labels as `conform_labels` gives them."""
        others = [*others, target.name, *(column.name for column in wanted)]
        [index] = self._positions([target.name], others)
        block = self._load([index, *self._located(wanted, others)])
        table = self.table(wanted, others)
        raw, origin = self._columns({index: target}).raw(block, index)
        return table, matched_labels(raw, target, origin)

    def raw_columns(self, names: Sequence[str], others: Iterable[str] = ()) -> list[Raw]:
        """These columns, just as the file has them."""
        columns = self._located([Column(name, Kind.TEXT) for name in names], others)
        return list(map(self._load(columns).raw, columns))

    def batches(
        self, wanted: Sequence[Column], kept: Sequence[str] = (), others: Iterable[str] = ()
    ) -> Iterator[tuple[Table, list[Raw]]]:
        """`table`, some rows at a time, with the kept columns just as the file has them.

        `Table.row_numbers` skips a number for each empty row. Notices come after the last batch.
        """
        columns, extra = self._located(wanted, others), self._positions(kept)
        typing = replace(self._columns(columns), all_blocks=self._blocks)
        tally, n_rows, last_row = Tally(wanted), 0, (self._file.first_row or 1) - 1
        for block in self._blocks([*columns, *extra]):
            table = self._table(typing.conformed(block, columns), block, n_rows)
            tally.count(table)
            n_rows, last_row = n_rows + table.n_rows, block.rows[-1]
            yield table, list(map(block.raw, extra))
        tally.report()
        if (n_empty := self._file.last_bare_row - last_row) > 0:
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

    def _columns(self, declared: Mapping[int, Column | Target]) -> Columns:
        """For prediction: options add to the gap codes that the model has."""
        readings = {i: each.reading.with_gaps(self._gaps[i]) for i, each in declared.items()}
        return Columns(self._file, readings)

    def _blocks(self, indices: Iterable[int]) -> Iterator[Block]:
        with read_errors(self.name):
            yield from self._file.blocks(sorted(set(indices)))

    def _load(self, indices: Iterable[int]) -> Block:
        """All the rows, with these columns and any that were loaded before."""
        held = self._loaded.columns if self._loaded else {}
        new = set(indices).difference(held)
        if new or not self._loaded:
            self._loaded = gathered(self._blocks(new), new)
            self._loaded.columns.update(held)
        return self._loaded

    def _table(self, cells: Iterable[Cells], block: Block, n_above: int = 0) -> Table:
        n_rows, first_row = len(block.rows), self._file.first_row
        places = block.rows - first_row if first_row else np.arange(n_above, n_above + n_rows)
        return replace(Table.of(cells, n_rows), numbers=places + 1)


def open_format(path: Path, file: str, options: Options) -> Format:
    """A file as the format that its first bytes show, whose library is imported only now."""
    with path.open("rb") as stream:
        start = stream.read(2**16)
    if start.startswith(_OLD_EXCEL):
        raise DataError(f"{file} is an old or encrypted Excel file; save it as xlsx or CSV")
    if start.startswith(b"PK\x03\x04"):
        from symrules.data.files.workbook import Workbook

        return Workbook(path, file, options)
    if start.startswith(b"PAR1") and b"\0" in start:
        from symrules.data.files.parquet import Parquet

        return Parquet(path, file, options)
    if start and (path.suffix.lower() == ".arff" or _ARFF.match(start)):
        from symrules.data.files.weka import Arff

        return Arff(path, file, options)
    return Delimited(path, file, options)


def read_table(path: str | os.PathLike[str], **options: Any) -> "pl.DataFrame":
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
    require_polars()
    import polars as pl

    table = Source(path, **options).whole()
    columns = map_columns(to_series, table.cells.values(), table.n_rows)
    return pl.DataFrame(dict(zip(table.cells, columns, strict=True)))
