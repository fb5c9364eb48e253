"""Reading a CSV file beside polars, and the memory that `predict` needs for a long one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import polars as pl

from benchmarks.tables import noisy_table
from benchmarks.timing import best_seconds, run_command
from symrules import read_table

RULES = """\
if x0 > 0.7 and c0 = b then class = yes
if x1 < 0.3 and x2 > 0.5 and c1 = c then class = yes
if c2 = a and c3 = d then class = yes
if x3 > 0.6 and x4 > 0.6 and x5 < 0.7 then class = yes
otherwise class = no
"""
ROWS_AT_ONCE = 50_000
Columns = Callable[[pl.Expr], pl.Expr | list[pl.Expr]]  # from the rows' numbers
FILES: dict[str, dict[str, Any]] = {
    "four decimals": {},
    "full precision": {"float_precision": None},
    "Windows line ends": {"line_terminator": "\r\n"},
    "whole numbers": {"columns": lambda _: (pl.col(pl.Float64) * 1000).cast(pl.Int64)},
    "quoted text": {"quote_style": "non_numeric"},
    "a twentieth gaps": {
        "columns": lambda row: [
            pl.when(row.hash(seed=at) % 20 > 0).then(pl.nth(at)) for at in range(20)
        ]
    },
    "a timestamp": {
        "columns": lambda row: pl.from_epoch(1_600_000_000 + 97 * row).alias("x9"),
        "datetime_format": "%Y-%m-%d %H:%M:%S",
    },
    "an empty row, so the csv module": {
        "columns": lambda row: pl.when(row != 100).then(pl.all()),
    },
    "a text identifier": {"columns": lambda row: pl.format("C{}", row.hash() % 10**12).alias("c0")},
}


def write_csv(path: Path, n_rows: int, columns: Columns | None = None, **options: Any) -> None:
    """Twenty columns of the noisy table, half numbers and half text, some perhaps replaced."""
    options = {"float_precision": 4} | options
    with path.open("wb") as file:
        for start in range(0, n_rows, ROWS_AT_ONCE):
            frame = noisy_table(min(ROWS_AT_ONCE, n_rows - start), seed=start).drop("class")
            if columns:
                frame = frame.with_columns(columns(start + pl.int_range(pl.len())))
            frame.write_csv(file, include_header=start == 0, **options)


def predict_megabytes(data: Path) -> float:
    model = data.with_suffix(".rules")
    model.write_text(RULES)
    return run_command(["predict", model, data], data.parent)[1]


@click.command(help=__doc__)
@click.option("--rows", default=1_000_000, show_default=True, help="To read; ten times to predict.")
def main(rows):
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write_csv(path, 10 * rows)
        print(f"predict, {10 * rows:,} rows: peak {predict_megabytes(path):.0f} MB")
        for title, options in FILES.items():
            write_csv(path, rows, **options)
            ours, peer = (best_seconds(partial(read, path)) for read in (read_table, pl.read_csv))
            times = f"read_table {ours:.2f} s, polars {peer:.2f} s, ratio {ours / peer:.2f}"
            print(f"{rows:,} rows, {title}: {times}")


if __name__ == "__main__":
    main()
