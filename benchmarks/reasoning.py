"""How long `explain` and `check` take on a large model, and how often they are conclusive."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import TypeVar

import click
import numpy as np

from benchmarks.tables import load, table_paths
from symrules.analysis.explain import Explanation
from symrules.data.table import Table
from symrules.learners.registry import make_learner
from symrules.model import Model, parse
from symrules.training.fit import train

_T = TypeVar("_T")


def timed(work: Callable[[], _T]) -> tuple[float, _T]:
    start = perf_counter()
    result = work()
    return perf_counter() - start, result


def explanations(model: Model, table: Table, n_rows: int) -> list[tuple[float, Explanation]]:
    """Random rows, each asked for a random class other than the one that it gets."""
    rng = np.random.default_rng(0)
    results = []
    for index in rng.choice(table.n_rows, min(n_rows, table.n_rows), replace=False):
        row = table.take(slice(index, index + 1))
        outcome = model.predict(row)[0]
        others = [label for label in model.classes if label != outcome]
        results.append(timed(partial(model.explain, row, want=others[rng.integers(len(others))])))
    return results


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--group", default="large", show_default=True)
@click.option("--table", "name", default="letter", show_default=True)
@click.option("--rows", default=200, show_default=True, help="How many rows to explain.")
def main(folder: Path, group: str, name: str, rows: int) -> None:
    table, labels = load(*table_paths(folder, group, [name]))
    model = parse(str(train(make_learner("ripper"), table, labels).model))
    click.echo(f"{name}: {model.size}")

    times, explained = zip(*explanations(model, table, rows), strict=True)
    conclusive = np.mean([explanation.doubt is None for explanation in explained])
    click.echo(
        f"explain: median {median(times):.2f} s, slowest {max(times):.2f} s, "
        f"conclusive on {conclusive:.1%} of {len(times)} rows"
    )

    seconds, findings = timed(model.check)
    left_open = {finding.rule for finding in findings if finding.kind == "open"}
    click.echo(
        f"check: {seconds:.2f} s, {sum(finding.is_fault for finding in findings)} faults, "
        f"conclusive on {1 - len(left_open) / model.n_rules:.1%} of the rules"
    )


if __name__ == "__main__":
    main()
