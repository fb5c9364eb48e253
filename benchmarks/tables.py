"""The benchmark tables, their folds, and a synthetic noisy table of any size.

A data folder holds groups of tables as subfolders (`classification`, `large`, `regression`),
and may hold `peers.csv`, with other learners' results on the same folds.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.model_selection import KFold, StratifiedKFold

from symrules.data.files.reader import Source
from symrules.data.labels import Labels
from symrules.data.table import Table

FOLDS = 10
NOISE = 0.1


def table_paths(folder: Path, group: str, names: Sequence[str] = ()) -> list[Path]:
    """The files of a group, or only those with these names."""
    paths = sorted(p for p in (folder / group).iterdir() if p.suffix in (".arff", ".csv"))
    return [path for path in paths if not names or path.stem in names]


def load(path: Path) -> tuple[Table, Labels]:
    """The inputs, and the target from the last column."""
    return Source(path).training(None)


def folds(labels: Labels, *, regression: bool = False) -> list[tuple[np.ndarray, np.ndarray]]:
    """The training and test rows of each fold, as the peers' results used them."""
    splitter = (KFold if regression else StratifiedKFold)(FOLDS, shuffle=True, random_state=0)
    return list(splitter.split(labels.indices, labels.indices))


def peer_results(folder: Path, learner: str) -> dict[str, dict]:
    """A peer's recorded `error`, `rules` and `conditions`, by table."""
    if not (path := folder / "peers.csv").exists():
        return {}
    rows = pl.read_csv(path).filter(learner=learner).iter_rows(named=True)
    return {row["table"]: row for row in rows}


def noisy_table(n_rows: int, seed: int = 0) -> pl.DataFrame:
    """Ten numeric and ten nominal columns, and a `class` given by 4 rules with 10 conditions.

    A tenth of the labels are flipped.
    """
    rng = np.random.default_rng(seed)
    letters = pl.Series(list("abcde"), dtype=pl.Enum(list("abcde")))
    frame = pl.DataFrame(
        {f"x{i}": rng.random(n_rows) for i in range(10)}
        | {f"c{i}": letters.gather(rng.integers(5, size=n_rows)) for i in range(10)}
    )
    is_yes = planted_concept(frame) ^ (rng.random(n_rows) < NOISE)
    classes = pl.Series("class", ["no", "yes"], dtype=pl.Enum(["no", "yes"]))
    return frame.with_columns(classes.gather(is_yes.astype(np.uint8)))


def planted_concept(frame: pl.DataFrame) -> np.ndarray:
    """Whether each row of the noisy table is `yes` before the noise."""
    column = pl.col
    concept = (
        ((column("x0") > 0.7) & (column("c0") == "b"))
        | ((column("x1") < 0.3) & (column("x2") > 0.5) & (column("c1") == "c"))
        | ((column("c2") == "a") & (column("c3") == "d"))
        | ((column("x3") > 0.6) & (column("x4") > 0.6) & (column("x5") < 0.7))
    )
    return frame.select(concept).to_series().to_numpy()
