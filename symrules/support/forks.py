"""Noticing that polars would hang: a forked process inherits its pool, but not the threads."""

import os
import sys
import threading
from functools import cache

from symrules.errors import DataError

# Seconds. A working pool answers within a millisecond; the rest allows for a busy machine.
_PATIENCE = 2
_FIRST_PROCESS = os.getpid()


def polars_would_hang() -> bool:
    return _is_stuck(os.getpid())


def require_polars() -> None:
    if polars_would_hang():
        raise DataError(
            "polars cannot work in a process that was forked after it had been used; start the "
            'workers with multiprocessing.get_context("spawn"), or read the table before the fork'
        )


@cache
def _is_stuck(process: int) -> bool:
    """polars does not say whether its pool has started, so a forked process gives it a task."""
    polars, workers = sys.modules.get("polars"), sys.modules.get("multiprocessing")
    is_worker = workers and workers.parent_process() and workers.get_start_method(True) == "fork"
    if polars is None or (process == _FIRST_PROCESS and not is_worker):
        return False
    task = threading.Thread(target=polars.Series([2, 1]).sort, daemon=True)
    task.start()
    task.join(_PATIENCE)
    return task.is_alive()
