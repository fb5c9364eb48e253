"""Working on two pieces of a table at once, in libraries that release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = 2
FEWEST_ROWS = 60_000  # on a shorter column, a thread costs more than it saves


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, in order, running only a few items ahead of its consumer."""
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def map_columns(
    work: Callable[[Item], Result], columns: Iterable[Item], n_rows: int
) -> Iterator[Result]:
    """`map`, in threads if the columns are long."""
    return in_threads(work, columns) if n_rows >= FEWEST_ROWS else map(work, columns)
