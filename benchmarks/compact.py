"""The compact learner's error and size: by table, by part, and beside its peers."""

import warnings
from pathlib import Path
from statistics import geometric_mean
from unittest.mock import patch

import click
import numpy as np

from benchmarks.accuracy import cross_validate, show
from benchmarks.tables import load, noisy_table, peer_results, table_paths
from symrules import CompactRulesClassifier
from symrules.learners.registry import make_learner
from symrules.selection.tradeoff import new_axes

PEERS = {"jrip": "JRip", "c50rules": "C5.0 rules", "part": "PART"}
DETAILS = (0.25, 0.5, 1, 2)

# What to replace in symrules, and with what, to do without each part.
WITHOUT = {
    "synthetic rows": ("learners.compact.teaching.MOST_WEIGHT", 0),
    "pairs and sets": ("learners.compact.compact.widened", lambda examples, *_: examples),
    "lists in ensemble": ("learners.compact.ensemble.MOST_LISTS", 0),
    "adaptive price": ("learners.compact.compact._price", lambda *_: 0.0015),
    "long search": ("learners.compact.compact.SWEEPS", 8),
    "polishing": ("learners.compact.compact.polish", lambda _examples, rules, *_: rules),
}

folder_argument = click.argument("folder", type=click.Path(exists=True, path_type=Path))
seeds_option = click.option("--seeds", default=3, show_default=True, help="Runs to average.")


def score(path: Path, seeds: int, **options) -> np.ndarray:
    """A table's error in percent and its conditions, each a mean over the seeds."""
    table, labels = load(path)
    learners = (make_learner("compact", random_state=seed, **options) for seed in range(seeds))
    return np.mean([cross_validate(learner, table, labels) for learner in learners], axis=0)


def mean_score(folder: Path, seeds: int, **options) -> np.ndarray:
    paths = table_paths(folder, "classification")
    return np.mean([score(path, seeds, **options) for path in paths], axis=0)


def peer_score(folder: Path, peer: str, path: Path) -> tuple[float, float]:
    result = peer_results(folder, peer)[path.stem]
    return 100 * result["error"], result["conditions"]


def show_heading(*names: str) -> None:
    print(f"{'':16}" + "".join(f"{name:>11}{'conditions':>11}" for name in names))


@click.group(help=__doc__)
def main():
    warnings.simplefilter("ignore", UserWarning)  # Rare classes, identifier columns.


@main.command()
@folder_argument
@seeds_option
@click.option("--group", default="classification", show_default=True)
def tables(folder, seeds, group):
    """Each table, and the means."""
    show_heading("compact", "JRip", "C5.0")
    lines = []
    for path in table_paths(folder, group):
        peers = [peer_score(folder, peer, path) for peer in ("jrip", "c50rules")]
        lines.append(np.concatenate([score(path, seeds), *peers]))
        show(path.stem, lines[-1])
    show("all", np.mean(lines, axis=0))
    sizes = np.transpose(lines)[1::2]
    show("geometric mean", np.ravel([(np.nan, geometric_mean(size)) for size in sizes]))


@main.command()
@folder_argument
@seeds_option
def parts(folder, seeds):
    """The means over the small tables, without one part of the method at a time."""
    show_heading("error")
    for part, (name, stand_in) in WITHOUT.items():
        with patch(f"symrules.{name}", stand_in):
            show(part, mean_score(folder, seeds))


@main.command()
@folder_argument
@click.argument("picture", type=click.Path(path_type=Path))
@seeds_option
def curve(folder, picture, seeds):
    """Draw mean error against mean size over the small tables, beside the peers."""
    axes, paths = new_axes(), table_paths(folder, "classification")
    points = {f"detail {detail}": mean_score(folder, seeds, detail=detail) for detail in DETAILS}
    errors, sizes = np.transpose(list(points.values()))
    axes.plot(sizes, errors, marker="o", label="compact")
    for peer, name in PEERS.items():
        points[name] = np.mean([peer_score(folder, peer, path) for path in paths], axis=0)
        axes.plot(*points[name][::-1], marker="s", color="dimgray")
    for name, (error, size) in points.items():
        show(name, (error, size))
        axes.annotate(name, (size, error), (6, 5), textcoords="offset points")
    axes.set(xlabel="mean conditions", ylabel="mean cross-validated error, %")
    axes.margins(0.12)
    axes.legend(loc="lower right")
    axes.figure.savefig(picture)


@main.command()
@seeds_option
def noisy(seeds):
    """The rules and conditions learned from the noisy table, whose concept has 4 and 10."""
    for n_rows in 10_000, 100_000, 1_000_000:
        frame = noisy_table(n_rows)
        learners = (CompactRulesClassifier(random_state=seed) for seed in range(seeds))
        models = (learner.fit(frame.drop("class"), frame["class"]).model_ for learner in learners)
        print(f"{n_rows:>9,} rows:", *((model.n_rules, model.n_conditions) for model in models))


if __name__ == "__main__":
    main()
