"""`symrules evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import engine_option, json_option, model_argument, output_option
from symrules.cli.output import emit_result
from symrules.cli.source import source_options

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.model import EngineName, Model


@click.command("evaluate")
@model_argument
@click.argument("data")
@source_options
@engine_option
@json_option
@output_option
def command(
    model: Model, data: Source, engine: EngineName, as_json: bool, output: Path | None
) -> None:
    """Score the rules on labelled data, in all and rule by rule."""
    evaluation = model.evaluate(data, data, engine=engine)
    emit_result(evaluation, as_json, output, model, data)
