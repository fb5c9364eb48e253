"""`symrules report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import model_argument, output_option
from symrules.cli.output import emit
from symrules.cli.source import source_options
from symrules.cli.terminal import progress

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.model import Model


@click.command("report")
@model_argument
@click.argument("data")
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
def command(model: Model, data: Source, samples: int, facts: bool, output: Path | None) -> None:
    """Write one self-contained HTML page on the rules and how they do."""
    with progress("Writing the report"):
        page = model.report(data, data, samples=samples, facts=facts)
    emit(page, output, model, data)
