"""`symrules evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import (
    by_option,
    engine_option,
    json_option,
    labels_option,
    model_argument,
    output_option,
    positive_option,
    weight_option,
)
from symrules.cli.output import emit_result
from symrules.cli.source import source_options

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.model import EngineName, Model


@click.command("evaluate")
@model_argument
@click.argument("data")
@labels_option
@positive_option
@weight_option
@by_option
@source_options
@engine_option
@json_option
@output_option
def command(
    model: Model,
    data: Source,
    target: str | None,
    positive: str | None,
    weight: str | None,
    by: str | None,
    engine: EngineName,
    as_json: bool,
    output: Path | None,
) -> None:
    """Score the rules on labelled data, in all and rule by rule."""
    from symrules.cli.labelled import label_column

    labels = label_column(data, target, model.program)
    evaluation = model.evaluate(
        data, labels, engine=engine, positive=positive, sample_weight=weight, by=by
    )
    emit_result(evaluation, as_json, output, model, data)
