"""Parquet files, read by polars."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from symrules.data.blocks import Block, Format, check_width, library_errors
from symrules.data.series import raw_column

_CELLS_PER_BLOCK = 4_000_000


class Parquet(Format):
    def __init__(self, path: Path, file: str) -> None:
        self._file = file
        with library_errors(file, "Parquet"):
            # An absolute path, taken literally, is never a pattern or an address.
            self._scan = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
            self.names = self._scan.collect_schema().names()
            self._n_rows = self._scan.select(pl.len()).collect().item()
        check_width(len(self.names), file)

    def blocks(self, indices: Sequence[int], numeric: Mapping[int, str | None]) -> Iterator[Block]:
        step = _CELLS_PER_BLOCK // (len(indices) + 4) + 1
        for start in range(0, self._n_rows, step):
            rows = np.arange(start, min(start + step, self._n_rows)) + 1
            with library_errors(self._file, "Parquet"):
                frame = self._scan.select(map(pl.nth, indices)).slice(start, step).collect()
                if indices and frame.height != len(rows):
                    raise ValueError("it has fewer rows than it says")
                columns = [raw_column(series, series.name) for series in frame]
            yield Block(rows, dict(zip(indices, columns, strict=True)))
