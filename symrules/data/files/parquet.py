"""Parquet files, read by polars in a child process, because a damaged one can abort it."""

import json
import re
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from symrules.data.files.blocks import Block, Format
from symrules.data.files.options import Options
from symrules.data.frames.series import raw_column
from symrules.errors import DataError
from symrules.support.child import Child
from symrules.support.unpacking import library_errors

_CELLS_PER_BLOCK = 4_000_000
# polars knows no zone such as +05:30. Moments are stored in UTC, so the zone makes no difference.
_ANY_TIME_ZONE = {"POLARS_IGNORE_TIMEZONE_PARSE_ERROR": "1"}
_UNNAMED_INDEX = re.compile(r"__index_level_[0-9]+__")


class Parquet(Format):
    def __init__(self, path: Path, file: str, options: Options) -> None:
        self.name, self.options = file, options
        self._child = Child(_serve, path, file, environment=_ANY_TIME_ZONE)
        self.names, self._n_rows, index = self._ask(None)
        self.left_out = [at for at, name in enumerate(self.names) if name in index]
        self.target = max(set(range(len(self.names))).difference(self.left_out), default=-1)

    def blocks(self, indices: Sequence[int]) -> Iterator[Block]:
        step = _CELLS_PER_BLOCK // (len(indices) + 4) + 1
        for start in range(0, self._n_rows, step):
            rows = range(start, min(start + step, self._n_rows))
            columns = self._ask((indices, rows))
            yield Block(np.arange(rows.start, rows.stop) + 1, columns)

    def _ask(self, request: tuple[Sequence[int], range] | None) -> Any:
        try:
            return self._child.send(request)
        except ChildProcessError:
            fault = "it is damaged, or too large for the memory"
            raise DataError(f"{self.name} cannot be read as Parquet: {fault}") from None


def _serve(path: Path, file: str) -> Generator[object, Any, None]:
    """The names, the number of rows and pandas' index, and then the columns for each request."""
    import polars as pl

    with library_errors(file, "Parquet"):
        # An absolute path, taken literally, is never a pattern or an address.
        scanned = partial(pl.scan_parquet, path, glob=False, hive_partitioning=False)
        schema = dict(scanned().collect_schema())
        # By default INT96 moments are read as nanoseconds, which span only 1677 to 2262.
        for name, dtype in schema.items():
            if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns" and not dtype.time_zone:
                schema[name] = pl.Datetime("us")
        casts = pl.ScanCastOptions(datetime_cast="nanosecond-downcast")
        scan = scanned(schema=schema, cast_options=casts)
        n_rows = scan.select(pl.len()).collect().item()
        scan = scan.drop(name for name in schema if _UNNAMED_INDEX.fullmatch(name))
        with path.open("rb") as stream:
            pandas = json.loads(pl.read_parquet_metadata(stream).get("pandas", "{}"))
        reply: object = scan.collect_schema().names(), n_rows, pandas.get("index_columns", [])
        while True:
            indices, rows = yield reply
            frame = scan.select(map(pl.nth, indices or [0])).slice(rows.start, len(rows)).collect()
            if frame.height != len(rows):
                raise ValueError("it has fewer rows than it says")
            reply = dict(zip(indices, map(raw_column, frame, frame.columns), strict=False))
