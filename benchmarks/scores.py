"""How well scorecards rank two classes and predict numbers, and how fast they are learned."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

from benchmarks.predict_speed import query_rate, random_bodies, rate
from benchmarks.tables import folds, load, noisy_table, table_paths
from benchmarks.timing import best_seconds
from symrules import ScorecardClassifier, ScorecardRegressor, SymrulesNotice, parse
from symrules.data.labels import Labels, to_labels
from symrules.data.table import Table

N_FOLDS = 5
LEAST_PROBABILITY = 0.001
RANKING_TABLES = {
    "rare": (),
    "large": ("adult", "spambase"),
    "classification": (
        *("breast-cancer", "breast-w", "colic", "credit-a", "credit-g"),
        *("diabetes", "heart-c", "ionosphere"),
    ),
}


def rarer_class(labels: Labels) -> int:
    return int(np.bincount(labels.indices).argmin())


def held_out_scores(
    table: Table, labels: Labels, seed: int, *, regression: bool
) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """For each fold: its rows, their numbers or probabilities, and the model's conditions."""
    parts = [test for _, test in folds(labels, regression=regression)]
    if regression:
        learner = ScorecardRegressor(random_state=seed)
    else:
        positive = labels.classes[rarer_class(labels)]
        learner = ScorecardClassifier(random_state=seed, positive=positive)
    for fold in range(N_FOLDS):
        test = np.concatenate(parts[fold::N_FOLDS])
        training = np.setdiff1d(np.arange(table.n_rows), test)
        model, unseen = (
            learner.fit(table.take(training), labels.take(training)).model_,
            table.take(test),
        )
        if regression:
            scores = model.predict(unseen, engine="numpy")
        else:
            scores = model.predict_proba(unseen, engine="numpy")[:, rarer_class(labels)]
        yield test, scores, model.n_conditions


def ranking_figures(path: Path, seed: int) -> Iterator[tuple[float, ...]]:
    table, labels = load(path)
    for rows, probabilities, size in held_out_scores(table, labels, seed, regression=False):
        truth = labels.indices[rows] == rarer_class(labels)
        loss = log_loss(truth, probabilities.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
        precision = average_precision_score(truth, probabilities)
        yield roc_auc_score(truth, probabilities), precision, loss, size


def regression_figures(path: Path, seed: int) -> Iterator[tuple[float, ...]]:
    table, labels = load(path)
    labels = to_labels(labels, numeric=True)
    truth = np.array(labels.classes)[labels.indices]
    for rows, predicted, size in held_out_scores(table, labels, seed, regression=True):
        yield np.mean((predicted - truth[rows]) ** 2) / truth.var(), size


def show(name: str, cells) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.4f}" for cell in cells)
    print(f"{name:20}" + "".join(f"{text:>13}" for text in texts), flush=True)


def show_tables(figures_of, paths: list[Path], seeds: int) -> np.ndarray:
    """Print each table's means over folds and seeds, and return them by figure."""
    lines = []
    for path in paths:
        lines.append(np.mean([f for seed in range(seeds) for f in figures_of(path, seed)], axis=0))
        show(path.stem, lines[-1])
    return np.transpose(lines)


def fit_with_cut(frame: pl.DataFrame) -> None:
    """From a frame whose last column is the class, to rules and the cut with the best F1."""
    ScorecardClassifier(cut="f1").fit(frame[:, :-1], frame[:, -1])


@click.group(help=__doc__)
def main():
    warnings.simplefilter("ignore", SymrulesNotice)


@main.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=1, show_default=True, help="Runs to average.")
def accuracy(folder, seeds):
    """Cross-validate on the ranking tables and the regression tables."""
    show("", ["AUC", "precision", "log loss", "conditions"])
    paths = [path for group in RANKING_TABLES.items() for path in table_paths(folder, *group)]
    show("mean", show_tables(ranking_figures, paths, seeds).mean(axis=1))
    show("", ["unexplained", "conditions"])
    unexplained, sizes = show_tables(regression_figures, table_paths(folder, "regression"), seeds)
    show("geometric mean, mean", [geometric_mean(unexplained), sizes.mean()])


@main.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def speed(folder):
    """Time adult beside LightGBM, which must be installed; then ever longer noisy tables."""
    from lightgbm import LGBMClassifier

    adult = pl.read_csv(folder / "large" / "adult.csv", null_values="?")
    X = adult[:, :-1].to_dummies(pl.selectors.string()).to_numpy()
    peer, y = LGBMClassifier(n_estimators=250, n_jobs=2, verbose=-1), adult[:, -1].to_numpy()
    show("", ["seconds", "ratio"])
    show("LightGBM on adult", [peer_seconds := best_seconds(lambda: peer.fit(X, y))])
    show("adult", [seconds := best_seconds(lambda: fit_with_cut(adult)), seconds / peer_seconds])
    previous = np.nan
    for n_rows in 1000, 10_000, 100_000, 1_000_000:
        frame = noisy_table(n_rows)
        seconds = best_seconds(lambda frame=frame: fit_with_cut(frame))
        show(f"{n_rows:,} noisy rows", [seconds, seconds / previous])
        previous = seconds


@main.command()
def prolog():
    """Score 30 rules over 20 columns in Prolog, beside one pyswip query per row."""
    rules = (
        f"if {body} then points += {n - 15 or 15}\n" for n, body in enumerate(random_bodies(30))
    )
    model = parse(
        f"score points = 0\n{''.join(rules)}if points >= 0 then class = k1\notherwise class = k0\n"
    )
    frame = noisy_table(100_000)
    ours, queried = rate(model, frame), query_rate(model, frame, "scored")
    show("", ["rows a second", "ratio"])
    show("a query per row", [f"{queried:,.0f}"])
    show("predict", [f"{ours:,.0f}", f"{ours / queried:.1f}"])


if __name__ == "__main__":
    main()
