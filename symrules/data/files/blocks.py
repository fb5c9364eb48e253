"""What the reader of each file format gives: column names, and the rows a block at a time."""

import codecs
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.raw import Raw, Scalar, factorised, joined, unaltered
from symrules.data.files.options import Options
from symrules.errors import DataError
from symrules.schema import Kind, Reading

MAX_COLUMNS = 100_000
MAX_LINE = 2**24  # characters

_CELLS_PER_BLOCK = 500_000  # more are typed faster, but take more memory

Item = TypeVar("Item")


class Block(NamedTuple):
    """Some rows, by their numbers in the file, and the columns that were asked for.

    A column is `Raw` or, from a large delimited file, a polars series of strings.
    """

    rows: NDArray[np.int64]
    columns: dict[int, Any]

    def raw(self, index: int, reading: Reading) -> Raw:
        if isinstance(column := self.columns[index], Raw):
            return column
        from symrules.data.cells.strings import abridged

        return abridged(column, reading)

    def verbatim(self, index: int) -> Raw:
        """A column just as the file has it."""
        return unaltered(self.raw(index, Reading()))


class Format:
    """An open file.

    Attributes
    ----------
    sample
        The first cells of each column, where cells are spelled out rather than typed.
    first_row
        The number of the first row below the header, if empty rows may be passed over.
    target, left_out, kinds
        What the file itself declares: the column to predict, those not to learn from, and types.
    point_is_doubtful
        Whether the file is of a sort in which 1.234 often means a thousand and more.
    """

    name: str
    options: Options
    names: list[str]
    sample: Sequence[Sequence[Scalar]] = ()
    first_row: int | None = None
    target = -1
    left_out: Collection[int] = ()
    kinds: Mapping[int, Kind] = MappingProxyType({})
    point_is_doubtful = False

    def blocks(self, indices: Sequence[int]) -> Iterator[Block]:
        """The columns at these positions among `names`."""
        raise NotImplementedError

    def n_empty_rows(self, last_row: int) -> int:
        """How many rows of bare separators were passed over below the last row of data."""
        return 0


def gathered(blocks: Iterable[Block], indices: Iterable[int]) -> Block:
    """All the blocks as one."""
    blocks = list(blocks) or [Block(np.empty(0, np.int64), dict.fromkeys(indices, factorised([])))]
    columns = {}
    for index in list(blocks[0].columns):
        pieces = [block.columns.pop(index) for block in blocks]
        is_raw = isinstance(pieces[0], Raw)
        columns[index] = joined(pieces) if is_raw else reduce(lambda a, b: a.append(b), pieces)
    return Block(np.concatenate([block.rows for block in blocks]), columns)


def in_batches(rows: Iterable[Item], width: int) -> Iterator[list[Item]]:
    """As many rows at a time as are cheap to hold as Python objects."""
    rows = iter(rows)
    while batch := list(islice(rows, _CELLS_PER_BLOCK // (width + 2) + 1)):
        yield batch


def check_width(n_columns: int, file: str) -> None:
    if n_columns > MAX_COLUMNS:
        raise DataError(f"{file} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}")


def lines(path: Path, file: str, encoding: str | None) -> Iterator[str]:
    """The lines of a file, with every kind of line end as a newline."""
    try:
        with path.open(encoding=encoding or "utf-8-sig") as stream:
            while line := stream.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE:
                    limit = f"the limit of {MAX_LINE:,} characters"
                    raise DataError(f"{file} has a line beyond {limit}")
                yield line
    except UnicodeError:
        raise not_text(file, encoding) from None


def not_text(file: str, encoding: str | None) -> DataError:
    # cp1252 leaves five bytes undefined, which Latin-1 accepts.
    western = "latin-1" if codecs.lookup(encoding or "utf-8").name == "cp1252" else "cp1252"
    others = [name for name in (western, "utf-16") if name != encoding]
    return DataError(
        f"{file} is not {encoding or 'UTF-8'} text; save it as UTF-8, or name its encoding, "
        f"as in {' or '.join(f'--encoding {name}' for name in others)}"
    )
