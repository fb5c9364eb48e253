"""`symrules predict`: classify each row of a table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import engine_option, json_option, model_argument, output_option
from symrules.cli.output import writing
from symrules.cli.progress import progress
from symrules.cli.source import source_options
from symrules.errors import OptionError, visible

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.model import EngineName, Model

MOST_REASONS = 100  # Each is a column, whether or not a row has so many.


@click.command("predict")
@model_argument
@click.argument("data")
@click.option("--proba", is_flag=True, help="Add a column with each class's probability.")
@click.option(
    "--reasons",
    type=click.IntRange(1, MOST_REASONS),
    metavar="N",
    help="Add columns with the N rules that weighed most towards each outcome.",
)
@click.option("--keep", multiple=True, metavar="COL", help="Copy this column to the output.")
@engine_option
@json_option
@output_option
@source_options
def command(
    model: Model,
    data: Source,
    proba: bool,
    reasons: int | None,
    keep: tuple[str, ...],
    engine: EngineName,
    as_json: bool,
    output: Path | None,
) -> None:
    """Classify each row of DATA, and write CSV with its prediction, rule and confidence.

    DATA is a CSV, TSV, ARFF, xlsx or Parquet file, or - for standard input. An output whose name
    ends in .parquet or .json is written in that format.
    """
    from symrules.cli.prediction_columns import Predictions
    from symrules.cli.prediction_formats import csv_text, json_text, write_parquet

    suffix = output.suffix.lower() if output else ""
    if as_json and suffix == ".parquet":
        raise OptionError(f"--json would put JSON in {output}; drop it, or name another file")
    with writing(output, model, data) as stream, progress("Predicting", unit="rows") as advance:
        predictions = Predictions(model, data, engine, keep, proba, reasons or 0, advance)
        if suffix == ".parquet":
            write_parquet(predictions, stream)
            return
        for text in (json_text if as_json or suffix == ".json" else csv_text)(predictions):
            if stream.isatty():
                text = "\n".join(map(visible, text.split("\n")))
            stream.write(text.encode(errors="backslashreplace"))
