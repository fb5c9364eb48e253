"""`symrules predict`: classify each row of a table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.common import engine_option, model_argument, output_option, writing
from symrules.cli.source import source_options
from symrules.errors import visible

if TYPE_CHECKING:
    from symrules.data.reader import Source
    from symrules.model import EngineName, Model


@click.command("predict")
@model_argument
@click.argument("data")
@click.option("--proba", is_flag=True, help="Add a column with each class's probability.")
@click.option("--keep", multiple=True, metavar="COL", help="Copy this column to the output.")
@engine_option
@output_option
@source_options
def command(
    model: Model,
    data: Source,
    proba: bool,
    keep: tuple[str, ...],
    engine: EngineName,
    output: Path | None,
) -> None:
    """Classify each row of DATA, and write CSV with its prediction, rule and confidence.

    DATA is a CSV, TSV, ARFF, xlsx or Parquet file, or - for standard input.
    """
    from symrules.cli.predictions import prediction_csv

    with writing(output, model, data) as stream:
        for text in prediction_csv(model, data, engine, keep, proba):
            if stream.isatty():
                text = "\n".join(map(visible, text.split("\n")))
            stream.write(text.encode(errors="backslashreplace"))
