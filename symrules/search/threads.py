"""Work on the columns of a tall table, shared between two threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

# More threads would gain little, as memory is the limit, and each holds a column's scratch.
_THREADS = 2
# On shorter columns, handing the interpreter lock back and forth costs more than it saves.
_FEWEST_ROWS = 2**16

_Column = TypeVar("_Column")
_Result = TypeVar("_Result")


def map_columns(
    job: Callable[[_Column], _Result], columns: Sequence[_Column], n_rows: int
) -> Iterator[_Result]:
    """Like `map`, for a job that spends its time outside the interpreter lock."""
    if n_rows < _FEWEST_ROWS:
        yield from map(job, columns)
    else:
        with ThreadPoolExecutor(_THREADS) as pool:
            yield from pool.map(job, columns)
