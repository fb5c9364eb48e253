"""`symrules tradeoff`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symrules.cli.learner_options import folds_option, jobs_option, learning_options
from symrules.cli.options import FILE, json_option, output_option, positive_option, weight_option
from symrules.cli.output import emit_result, refuse_to_overwrite
from symrules.cli.progress import progress
from symrules.cli.source import source_options
from symrules.errors import OptionError
from symrules.support.files import replacing

if TYPE_CHECKING:
    from symrules.data.files.reader import Source

_PICTURES = (".png", ".svg", ".pdf")


@click.command("tradeoff")
@click.argument("data")
@click.option("--detail", "details", type=float, multiple=True, help="A value to try; repeat it.")
@click.option("--learner", metavar="NAME", help="compact or scorecard; by default as for learn.")
@click.option("--plot", type=FILE, help=f"Also draw the curve in a file: {', '.join(_PICTURES)}.")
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
    details: tuple[float, ...],
    learner: str | None,
    plot: Path | None,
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
    """Show what longer models gain.

    To take a model, run `learn --set detail=VALUE` with the same options.
    """
    from symrules.cli.compiling import announcing_compilation
    from symrules.cli.labelled import training_rows
    from symrules.selection.tradeoff import DETAILS, new_axes, trade_off

    if plot:
        _check_plot(plot, data.path, output)
    refuse_to_overwrite(output, data)
    axes = new_axes() if plot else None
    table, labels, weights = training_rows(data, target, weight)
    details = details or DETAILS
    with announcing_compilation(), progress("Cross-validating", folds * len(details)) as advance:
        curve = trade_off(
            table,
            labels,
            details,
            learner=learner,
            task=task,
            positive=positive,
            sample_weight=weights,
            folds=folds,
            seed=seed,
            n_jobs=jobs,
            on_fold=advance,
            options=options,
        )
    emit_result(curve, as_json, output, data)
    if plot:
        with replacing(plot) as stream:
            curve.plot(axes).savefig(stream, format=plot.suffix[1:].lower())


def _check_plot(plot: Path, *others: Path | str | None) -> None:
    if plot.suffix.lower() not in _PICTURES:
        raise OptionError(f"the name of a plot must end with {' or '.join(_PICTURES)}")
    if plot.resolve() in (Path(other).resolve() for other in others if other):
        raise OptionError(f"this command already uses {plot}; write the plot to another file")
