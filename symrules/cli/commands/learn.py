"""`symrules learn`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symrules.cli.learner_options import learning_options
from symrules.cli.options import output_option, positive_option, weight_option
from symrules.cli.output import emit, refuse_to_overwrite
from symrules.cli.source import source_options
from symrules.learners.registry import LEARNERS

if TYPE_CHECKING:
    from symrules.data.files.reader import Source


@click.command("learn")
@click.argument("data")
@click.option(
    "--learner",
    metavar="NAME",
    help=f"One of {', '.join(LEARNERS)}. "
    "By default compact, or scorecard for a number or a rare class.",
)
@learning_options
@positive_option
@weight_option
@click.option("--cv", is_flag=True, help="Also give the error of 10-fold cross-validation.")
@click.option(
    "--trace", is_flag=True, help="Show the steps of a classic learner, on standard error."
)
@output_option
@source_options
def command(
    data: Source,
    target: str | None,
    learner: str | None,
    options: dict[str, Any],
    seed: int,
    task: str | None,
    positive: str | None,
    weight: str | None,
    cv: bool,
    trace: bool,
    output: Path | None,
) -> None:
    """Learn rules from a table."""
    from symrules.analysis.labelled import positive_index
    from symrules.cli.compiling import announcing_compilation
    from symrules.cli.labelled import training_rows
    from symrules.cli.progress import progress
    from symrules.cli.terminal import show_rules
    from symrules.language.saving import text_in
    from symrules.training.fit import related_data, train
    from symrules.training.task import aimed_at, choose_learner, default_learner, is_regression_task

    refuse_to_overwrite(output, data)
    table, labels, weights = training_rows(data, target, weight)
    regression = is_regression_task(labels, task, learner)
    positive_index(labels, positive, not regression)
    if learner is None:
        learner, options = default_learner(labels, regression, options, weights)
    chosen = aimed_at(choose_learner(learner, options, regression), positive)
    with announcing_compilation(), progress("Learning"):
        chosen.related = related_data(chosen)  # Once, for the fit and for every fold.
        trained = train(chosen, table, labels, weights)
        steps = trained.trace() if trace else None
    if steps:
        click.echo(str(steps), err=True)
    model = trained.model
    assert model is not None
    summary = None
    if cv:
        from symrules.selection.summary import FOLDS, cross_validated_text

        with progress("Cross-validating", FOLDS) as advance:
            summary = cross_validated_text(
                chosen,
                table,
                labels,
                weights=weights,
                positive=positive,
                seed=seed,
                on_fold=advance,
            )
    if output is None or output == Path("-"):
        show_rules(str(model))
    else:
        emit(text_in(output.resolve().parent, model.program), output, model)
        click.echo(f"{output}: {model.size}", err=True)
    if summary:
        click.echo(summary, err=True)
