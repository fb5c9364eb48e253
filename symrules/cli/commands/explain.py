"""`symrules explain`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import json_option, model_argument, output_option
from symrules.cli.output import emit_result
from symrules.cli.source import source_options

if TYPE_CHECKING:
    from symrules.data.files.reader import Source
    from symrules.model import Model


@click.command("explain")
@model_argument
@click.argument("data")
@click.option("--row", type=click.IntRange(1), required=True, help="The row, counting from 1.")
@click.option("--want", metavar="CLASS", help="The outcome to ask about; by default any other.")
@click.option("--fixed", metavar="COL", multiple=True, help="A column that may not change.")
@source_options
@json_option
@output_option
def command(
    model: Model,
    data: Source,
    row: int,
    want: str | None,
    fixed: tuple[str, ...],
    as_json: bool,
    output: Path | None,
) -> None:
    """Say why a row gets its outcome, why not another, and what would change it."""
    from symrules.analysis.bans import safe_decider
    from symrules.analysis.explain import explain

    explanation = explain(safe_decider(model.program), data, want, fixed, row)
    emit_result(explanation, as_json, output, model, data)
