"""What the reader of each file format gives: column names, and the rows a block at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.raw import Raw, Scalar
from symrules.errors import DataError, visible
from symrules.schema import Kind

MAX_COLUMNS = 100_000
MAX_LINE = 2**24  # characters

_CELLS_PER_BLOCK = 500_000

Item = TypeVar("Item")


class Block(NamedTuple):
    """Some rows, by their numbers in the file, and the columns that were asked for."""

    rows: NDArray[np.int64]
    columns: dict[int, Raw]


class Hint(NamedTuple):
    """How a column is spelled: dates in this format, or else numbers with this mark if known."""

    decimal_mark: str | None = None
    date_format: str | None = None


class Format:
    """An open file.

    Attributes
    ----------
    sample
        The first cells of each column, where cells are spelled out rather than typed.
    is_large
        Whether the file is worth reading with polars.
    is_streamed
        Whether blocks are dropped as they come, so that their size decides the memory used.
    first_row
        The number of the first row below the header, if empty rows may be passed over.
    target, left_out, kinds
        What the file itself declares: the column to predict, those not to learn from, and types.
    point_is_doubtful
        Whether the file is of a sort in which 1.234 often means a thousand and more.
    """

    names: list[str]
    sample: Sequence[Sequence[Scalar]] = ()
    is_large = False
    is_streamed = False
    first_row: int | None = None
    target = -1
    left_out: Collection[int] = ()
    kinds: Mapping[int, Kind] = MappingProxyType({})
    point_is_doubtful = False

    def blocks(self, indices: Sequence[int], hints: Mapping[int, Hint]) -> Iterator[Block]:
        """These columns. Those with a hint are wanted as numbers or dates."""
        raise NotImplementedError

    def n_empty_rows(self, last_row: int) -> int:
        """How many rows of bare separators were passed over below the last row of data."""
        return 0


def in_lots(rows: Iterable[Item], width: int) -> Iterator[list[Item]]:
    """As many rows at a time as are cheap to hold as Python objects."""
    rows = iter(rows)
    while lot := list(islice(rows, _CELLS_PER_BLOCK // (width + 2) + 1)):
        yield lot


def check_width(n_columns: int, file: str) -> None:
    if n_columns > MAX_COLUMNS:
        raise DataError(f"{file} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}")


@contextmanager
def library_errors(file: str, format_name: str) -> Iterator[None]:
    """Report whatever a damaged file makes a library raise; Rust's panics are no `Exception`."""
    try:
        yield
    except (DataError, KeyboardInterrupt, SystemExit, MemoryError, Warning):
        raise
    except BaseException as error:
        reason = visible(str(error).partition("\n")[0][:200])
        raise DataError(f"{file} cannot be read as {format_name}: {reason}") from None
