"""`symrules compare`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symrules.cli.learner_options import folds_option, jobs_option, learning_options
from symrules.cli.options import json_option, output_option, positive_option, weight_option
from symrules.cli.output import emit_result, refuse_to_overwrite
from symrules.cli.progress import progress
from symrules.cli.source import source_options
from symrules.learners.registry import LEARNERS

if TYPE_CHECKING:
    from symrules.data.files.reader import Source


@click.command("compare")
@click.argument("data")
@click.option(
    "--learner",
    "names",
    metavar="NAME",
    multiple=True,
    help=f"One of {', '.join(LEARNERS)}; repeat for more. By default, those that are quick.",
)
@learning_options
@positive_option
@weight_option
@folds_option
@jobs_option
@json_option
@output_option
@source_options
def command(
    data: Source,
    names: tuple[str, ...],
    target: str | None,
    task: str | None,
    seed: int,
    options: dict[str, Any],
    positive: str | None,
    weight: str | None,
    folds: int,
    jobs: int,
    as_json: bool,
    output: Path | None,
) -> None:
    """Cross-validate learners on one table: their figures, size and time."""
    from symrules.cli.compiling import announcing_compilation
    from symrules.cli.labelled import training_rows
    from symrules.selection.comparison import compare, named_learners

    refuse_to_overwrite(output, data)
    table, labels, weights = training_rows(data, target, weight)
    learners = named_learners(names, labels, task, weights, **options)
    with announcing_compilation(), progress("Comparing", folds * len(learners)) as advance:
        result = compare(
            table,
            labels,
            learners,
            positive=positive,
            sample_weight=weights,
            folds=folds,
            seed=seed,
            n_jobs=jobs,
            on_fold=advance,
        )
    emit_result(result, as_json, output, data)
