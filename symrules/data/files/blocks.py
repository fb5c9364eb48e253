"""What the reader of each file format gives: column names, and the rows a block at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.raw import Raw, Scalar, factorised, joined
from symrules.data.files.options import Options
from symrules.errors import DataError
from symrules.schema import Kind, Reading

MAX_COLUMNS = 100_000

_CELLS_PER_BLOCK = 500_000  # more are typed faster, but take more memory

Item = TypeVar("Item")


class Block(NamedTuple):
    """Some rows, by their numbers in the file, and the columns that were asked for.

    A column is `Raw` or, from a large delimited file, a polars series of strings.
    """

    rows: NDArray[np.int64]
    columns: dict[int, Any]

    def raw(self, index: int, reading: Reading | None = None) -> Raw:
        """A column just as the file has it or, given its reading, in a form that types faster."""
        if isinstance(column := self.columns[index], Raw):
            return column
        from symrules.data.cells.strings import abridged, from_strings

        return abridged(column, reading) if reading else from_strings(column)


class Format:
    """An open file. It may declare its own `target`, columns `left_out` of training, and types."""

    name: str
    options: Options
    names: list[str]
    sample: Sequence[Sequence[Scalar]] = ()  # each column's first cells, if they are spelled out
    first_row: int | None = None  # of data, if empty rows may be passed over
    last_bare_row = 0  # of those passed over that have separators, and so may be rows of gaps
    target = -1
    left_out: Collection[int] = ()
    kinds: Mapping[int, Kind] = MappingProxyType({})
    point_is_doubtful = False  # as in `Origin`

    def blocks(self, indices: Sequence[int]) -> Iterator[Block]:
        """The columns at these positions among `names`."""
        raise NotImplementedError


def gathered(blocks: Iterable[Block], indices: Iterable[int]) -> Block:
    """All the blocks as one."""
    blocks = list(blocks) or [Block(np.empty(0, np.int64), dict.fromkeys(indices, factorised([])))]
    columns = {}
    for index in list(blocks[0].columns):
        pieces = [block.columns.pop(index) for block in blocks]
        is_raw = isinstance(pieces[0], Raw) and len(pieces) > 1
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
