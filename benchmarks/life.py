"""How often `monitor` raises a false alarm, and whether it catches planted changes.

python -m benchmarks.life DATA_FOLDER [--learner ripper] [--trials 20] [--table NAME]
"""

import argparse
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.tables import load, table_paths
from symrules import Model
from symrules.data.labels import Labels
from symrules.data.table import Table
from symrules.learners.registry import make_learner
from symrules.training import train

UNIT_FACTOR = 10


def busiest_number(model: Model, table: Table) -> str:
    """The numeric column that the rules read for the most rows."""
    program, reach = model.program, Counter[str]()
    for rule in program.rules + program.file.score_rules:
        for name in program.names_under([rule.body]):
            if name in table.cells and table.cells[name].column.kind.is_ordered:
                reach[name] += sum(count for _, count in rule.counts or ())
    return reach.most_common(1)[0][0]


def scaled(table: Table, name: str, factor: float) -> Table:
    cells = table.cells[name]
    return replace(table, cells=table.cells | {name: replace(cells, array=cells.array * factor)})


def halved(model: Model, table: Table, labels: Labels, rng: np.random.Generator) -> Labels:
    """Half the hits of the busiest rule before the default get another class."""
    run = model.decisions(table, "numpy")
    busiest = np.bincount(run.rules, minlength=len(model.rules))[:-1].argmax()
    is_hit = (run.rules == busiest) & (labels.indices == run.class_indices)
    is_spoilt = is_hit & (rng.random(table.n_rows) < 0.5)
    return replace(labels, indices=(labels.indices + is_spoilt) % len(labels.classes))


def trial(learner: str, table: Table, labels: Labels, seed: int) -> dict[str, bool]:
    rng = np.random.default_rng(seed)
    old, new = np.array_split(rng.permutation(table.n_rows), 2)
    model = train(make_learner(learner), table.take(old), labels.take(old)).model
    assert model is not None
    X, y = table.take(new), labels.take(new)
    column = busiest_number(model, X)
    results = {
        "false alarm": model.monitor(X),
        "with labels": model.monitor(X, y),
        "unit": model.monitor(scaled(X, column, UNIT_FACTOR)),
        "blank": model.monitor(scaled(X, column, np.nan)),
        "halved": model.monitor(X, halved(model, X, y, rng)),
    }
    return {name: result.has_moved for name, result in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learner", default="ripper")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--table", action="append", default=[])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for path in table_paths(options.folder, "large", options.table):
        table, labels = load(path)
        alarms = Counter[str]()
        for seed in range(options.trials):
            alarms.update(
                {k: int(v) for k, v in trial(options.learner, table, labels, seed).items()}
            )
        shown = ", ".join(f"{name} {count}" for name, count in alarms.items())
        print(f"{path.stem}, of {options.trials} trials: {shown}", flush=True)


if __name__ == "__main__":
    main()
