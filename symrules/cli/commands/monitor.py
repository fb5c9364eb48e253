"""`symrules monitor`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import (
    json_option,
    labels_option,
    model_argument,
    output_option,
    weight_option,
)
from symrules.cli.output import emit_result
from symrules.cli.source import source_options

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.model import Model

MOVED = 1


@click.command("monitor")
@model_argument
@click.argument("data")
@labels_option
@weight_option
@source_options
@json_option
@output_option
def command(
    model: Model,
    data: Source,
    target: str | None,
    weight: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Compare new rows with the model's counts; exit with 1 if the data has moved."""
    from symrules.cli.labelled import label_column
    from symrules.data.cells.spelling import folded

    has_labels = target or folded(model.program.target.name) in map(folded, data.names)
    labels = label_column(data, target, model.program) if has_labels else None
    result = model.monitor(data, labels, sample_weight=weight)
    emit_result(result, as_json, output, model, data)
    if result.has_moved:
        raise click.exceptions.Exit(MOVED)
