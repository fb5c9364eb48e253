"""Parquet files, read by polars in a child process, because a damaged one can abort it."""

import json
import os
import pickle
import re
import subprocess
import sys
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from symrules.data.files.blocks import Block, Format, Hint, check_width, library_errors
from symrules.data.frames.series import raw_column
from symrules.errors import DataError

_CELLS_PER_BLOCK = 4_000_000
# polars knows no zone such as +05:30. Moments are stored in UTC, so the zone makes no difference.
_ANY_TIME_ZONE = {"POLARS_IGNORE_TIMEZONE_PARSE_ERROR": "1"}
_UNNAMED_INDEX = re.compile(r"__index_level_[0-9]+__")


class Parquet(Format):
    def __init__(self, path: Path, file: str) -> None:
        self._file = file
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, path, file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ANY_TIME_ZONE | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        weakref.finalize(self, _stop, self._child)
        self.names, self._n_rows, index = self._ask(None)
        self.left_out = [at for at, name in enumerate(self.names) if name in index]
        self.target = max(set(range(len(self.names))).difference(self.left_out), default=-1)
        check_width(len(self.names), file)

    def blocks(self, indices: Sequence[int], hints: Mapping[int, Hint]) -> Iterator[Block]:
        step = _CELLS_PER_BLOCK // (len(indices) + 4) + 1
        for start in range(0, self._n_rows, step):
            rows = range(start, min(start + step, self._n_rows))
            columns = self._ask((indices, rows))
            yield Block(np.arange(rows.start, rows.stop) + 1, columns)

    def _ask(self, request: tuple[Sequence[int], range] | None) -> Any:
        assert self._child.stdin and self._child.stdout
        try:
            if request:
                _send(request, self._child.stdin)
            reply = pickle.load(self._child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            fault = "it is damaged, or too large for the memory"
            raise DataError(f"{self._file} cannot be read as Parquet: {fault}") from None
        if isinstance(reply, DataError):
            raise reply
        return reply


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), child:
        child.kill()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _replies(path: str, requests: IO[bytes]) -> Iterator[object]:
    """The names, the number of rows and pandas' index, and then the columns for each request."""
    import polars as pl

    # An absolute path, taken literally, is never a pattern or an address.
    scanned = partial(pl.scan_parquet, path, glob=False, hive_partitioning=False)
    schema = dict(scanned().collect_schema())
    # INT96 moments are read as nanoseconds unless told otherwise, which span only 1677 to 2262.
    for name, dtype in schema.items():
        if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns" and not dtype.time_zone:
            schema[name] = pl.Datetime("ms")
    casts = pl.ScanCastOptions(datetime_cast="nanosecond-downcast")
    scan = scanned(schema=schema, cast_options=casts)
    n_rows = scan.select(pl.len()).collect().item()
    scan = scan.drop(name for name in schema if _UNNAMED_INDEX.fullmatch(name))
    with Path(path).open("rb") as stream:
        pandas = json.loads(pl.read_parquet_metadata(stream).get("pandas", "{}"))
    yield scan.collect_schema().names(), n_rows, pandas.get("index_columns", [])
    while True:
        indices, rows = pickle.load(requests)
        frame = scan.select(map(pl.nth, indices or [0])).slice(rows.start, len(rows)).collect()
        if frame.height != len(rows):
            raise ValueError("it has fewer rows than it says")
        yield {
            i: raw_column(series, series.name) for i, series in zip(indices, frame, strict=False)
        }


def _serve(path: str, file: str) -> None:
    try:
        with library_errors(file, "Parquet"):
            for reply in _replies(path, sys.stdin.buffer):
                _send(reply, sys.stdout.buffer)
    except DataError as error:
        _send(error, sys.stdout.buffer)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
