"""Fit time and memory on synthetic tables of several shapes, at one size and at ten times that.

Memory is the peak that Python and numpy allocate during the larger fit, over the frame's size.
"""

import tracemalloc
from collections.abc import Callable
from functools import partial

import click
import numpy as np
import polars as pl

from benchmarks.tables import NOISE, noisy_table
from benchmarks.timing import best_seconds, fitting


def wide(n_rows: int) -> pl.DataFrame:
    """2,000 columns, nearly all irrelevant."""
    extra = np.random.default_rng(1).random((n_rows, 1980)).round(3)
    return pl.from_numpy(extra).hstack(noisy_table(n_rows))


def many_classes(n_rows: int) -> pl.DataFrame:
    """300 classes, each a cell of a grid."""
    frame, rng = noisy_table(n_rows), np.random.default_rng(1)
    cells = 20 * (15 * frame["x0"]).cast(int) + (20 * frame["x1"]).cast(int)
    labels = np.where(rng.random(n_rows) < NOISE, rng.integers(300, size=n_rows), cells)
    return frame.with_columns(pl.Series("class", labels))


def many_categories(n_rows: int) -> pl.DataFrame:
    """An irrelevant column of 10,000 categories."""
    shops = pl.Series("shop", np.random.default_rng(1).integers(10_000, size=n_rows))
    return noisy_table(n_rows).insert_column(0, ("s" + shops.cast(str)).alias("shop"))


def gaps(n_rows: int) -> pl.DataFrame:
    """A third of the cells missing."""
    frame, rng = noisy_table(n_rows), np.random.default_rng(1)
    is_known = (pl.Series(rng.random(n_rows) > 1 / 3) for _ in frame.columns)
    return frame.with_columns(pl.when(next(is_known)).then(name) for name in frame.columns[:-1])


# Each with its smaller number of rows.
SHAPES = {
    "tall": (noisy_table, 100_000),
    "wide": (wide, 2_000),
    "classes": (many_classes, 10_000),
    "categories": (many_categories, 30_000),
    "gaps": (gaps, 30_000),
}


def peak_bytes(call: Callable[[], object]) -> int:
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def measure(learner: str, small: pl.DataFrame, large: pl.DataFrame) -> tuple[float, ...]:
    fit = fitting(learner, large)
    before, after = best_seconds(fitting(learner, small)), best_seconds(fit)
    memory = peak_bytes(fit) / large.estimated_size()
    return before, after, after / before, fit().model_.n_conditions, memory


@click.command(help=__doc__)
@click.option(
    "--learner",
    "learners",
    multiple=True,
    default=("oner", "irep", "irep-star", "ripper", "compact"),
    show_default=True,
)
@click.option("--shape", "shapes", multiple=True, type=click.Choice(SHAPES), default=tuple(SHAPES))
@click.option("--rows", type=int, help="The smaller size, in place of each shape's own.")
@click.option("--seeds", default=1, help="How many tall tables to make; a line is their median.")
def main(learners, shapes, rows, seeds):
    titles = "rows", "seconds", "at 10x", "ratio", "conditions", "memory"
    print(f"{'':24}" + "".join(f"{title:>11}" for title in titles))
    for shape in shapes:
        make, n_rows = SHAPES[shape]
        makers = [partial(make, seed=seed) for seed in range(seeds)] if shape == "tall" else [make]
        n_rows = rows or n_rows
        for learner in learners:
            lines = [measure(learner, each(n_rows), each(10 * n_rows)) for each in makers]
            before, after, ratio, n_conditions, memory = np.median(lines, axis=0)
            print(
                f"{shape:12}{learner:12}{n_rows:11,}{before:11.3f}{after:11.3f}"
                f"{ratio:11.1f}{n_conditions:11,.0f}{memory:11.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
