"""`symrules learn`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symrules.cli.learner_options import learning_options
from symrules.cli.options import output_option
from symrules.cli.output import emit, refuse_to_overwrite
from symrules.cli.source import source_options
from symrules.learners.registry import LEARNERS

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.data.labels import Labels
    from symrules.data.table import Table
    from symrules.learners.base import Learner


@click.command("learn")
@click.argument("data")
@click.option(
    "--learner",
    metavar="NAME",
    help=f"One of {', '.join(LEARNERS)}. By default compact, or recla for a number.",
)
@learning_options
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
    cv: bool,
    trace: bool,
    output: Path | None,
) -> None:
    """Learn rules from a table."""
    from symrules.cli.compiling import announcing_compilation
    from symrules.cli.terminal import progress, show_rules
    from symrules.language.saving import text_in
    from symrules.training import train
    from symrules.training.task import choose_learner, is_regression_task

    refuse_to_overwrite(output, data)
    table, labels = data.training(target)
    chosen = choose_learner(learner, options, is_regression_task(labels, task, learner))
    with announcing_compilation(), progress("Learning"):
        trained = train(chosen, table, labels)
        steps = trained.trace() if trace else None
    if steps:
        click.echo(str(steps), err=True)
    model = trained.model
    assert model is not None
    summary = _cross_validation(chosen, table, labels, seed) if cv else None
    if output is None or output == Path("-"):
        show_rules(str(model))
    else:
        emit(text_in(output.resolve().parent, model.program), output, model)
        click.echo(f"{output}: {model.size}", err=True)
    if summary:
        click.echo(summary, err=True)


def _cross_validation(learner: Learner, table: Table, labels: Labels, seed: int) -> str:
    import warnings

    from symrules.cli.terminal import progress
    from symrules.errors import SymrulesNotice
    from symrules.selection.comparison import cross_validate, folds_for

    fold_of = folds_for([learner], table, labels, 10, seed)
    # Each fold would repeat the notices of the fit itself.
    with progress("Cross-validating", 10) as advance, warnings.catch_warnings():
        warnings.simplefilter("ignore", SymrulesNotice)
        score = cross_validate(learner, table, labels, fold_of, on_fold=advance)
    if learner.is_regressor:
        figures = f"{score.error:.4g} +/- {score.standard_error:.2g}"
        return f"cross-validated mean absolute error: {figures}"
    return f"cross-validated error: {score.error:.2%} +/- {score.standard_error:.2%}"
