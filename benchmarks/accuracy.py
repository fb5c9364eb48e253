"""Cross-validated error and size of a learner, beside the recorded results of its peers."""

import ast
import warnings
from pathlib import Path
from statistics import fmean

import click
import numpy as np

from benchmarks.tables import folds, load, peer_results, table_paths
from symrules.data.labels import Labels
from symrules.data.table import Table
from symrules.learners.base import Learner
from symrules.learners.registry import make_learner
from symrules.training.fit import train


def cross_validate(learner: Learner, table: Table, labels: Labels) -> tuple[float, float]:
    """The error pooled over the folds (percent, or MAE), and the mean number of conditions."""
    truth = np.array(labels.classes, dtype=object)[labels.indices]
    loss, sizes = 0.0, []
    for training, test in folds(labels, regression=learner.is_regressor):
        model = train(learner, table.take(training), labels.take(training)).model
        predicted = np.asarray(model.predict(table.take(test), engine="numpy"), dtype=object)
        if learner.is_regressor:
            loss += np.abs(predicted - truth[test]).sum()
        else:
            loss += 100 * (predicted != truth[test]).sum()
        sizes.append(model.n_conditions)
    return loss / table.n_rows, fmean(sizes)


def parse_setting(setting: str) -> tuple[str, object]:
    name, _, text = setting.partition("=")
    try:
        return name, ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return name, text


def show(name: str, figures) -> None:
    cells = ("" if np.isnan(figure) else f"{figure:.2f}" for figure in figures)
    print(f"{name:16}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--learner", default="ripper", show_default=True)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A Python literal.")
@click.option("--seeds", default=1, show_default=True, help="Runs to average.")
@click.option("--group", default="classification", show_default=True)
@click.option("--table", "names", multiple=True, help="Only these tables.")
@click.option("--peer", "peers", multiple=True, default=("jrip", "c50rules"), show_default=True)
def main(folder, learner, settings, seeds, group, names, peers):
    warnings.simplefilter("ignore", UserWarning)  # Rare classes, identifier columns.
    options = dict(map(parse_setting, settings))
    runs = [make_learner(learner, random_state=seed, **options) for seed in range(seeds)]
    scale = 1 if runs[0].is_regressor else 100
    recorded = [peer_results(folder, peer) for peer in peers]
    print(f"{'':16}" + "".join(f"{name:>11}{'conditions':>11}" for name in (learner, *peers)))
    lines = []
    for path in table_paths(folder, group, names):
        table, labels = load(path)
        line = list(np.mean([cross_validate(run, table, labels) for run in runs], axis=0))
        for results in recorded:
            result = results.get(path.stem, {})
            error, size = np.array([result.get("error"), result.get("conditions")], dtype=float)
            line += [scale * error, size]
        show(path.stem, line)
        lines.append(line)
    show("mean", np.mean(lines, axis=0))


if __name__ == "__main__":
    main()
