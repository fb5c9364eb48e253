"""`symrules report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import (
    by_option,
    labels_option,
    model_argument,
    output_option,
    positive_option,
    weight_option,
)
from symrules.cli.output import emit
from symrules.cli.progress import progress
from symrules.cli.source import source_options

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.model import Model


@click.command("report")
@model_argument
@click.argument("data")
@labels_option
@positive_option
@weight_option
@by_option
@source_options
@click.option(
    "--samples",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Show N rows for each rule. Without this, the page holds no row of the data.",
)
@click.option(
    "--facts",
    is_flag=True,
    help="Show knowledge files whole. Without this, their facts are only counted.",
)
@output_option
def command(
    model: Model,
    data: Source,
    target: str | None,
    positive: str | None,
    weight: str | None,
    by: str | None,
    samples: int,
    facts: bool,
    output: Path | None,
) -> None:
    """Write one self-contained HTML page on the rules and how they do."""
    from symrules.cli.labelled import label_column

    with progress("Writing the report"):
        labels = label_column(data, target, model.program)
        page = model.report(
            data,
            labels,
            samples=samples,
            facts=facts,
            positive=positive,
            sample_weight=weight,
            by=by,
        )
    emit(page, output, model, data)
