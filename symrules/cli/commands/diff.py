"""`symrules diff`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import (
    FILE,
    json_option,
    labels_option,
    load_model,
    output_option,
    positive_option,
    related_option,
    trust_option,
    weight_option,
)
from symrules.cli.output import emit_result
from symrules.cli.source import source_options

if TYPE_CHECKING:
    from symrules.data.files.reader import Source


@click.command("diff")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.argument("data", required=False)
@labels_option
@positive_option
@weight_option
@source_options
@json_option
@output_option
@related_option
@trust_option
def command(
    old: Path,
    new: Path,
    data: Source | None,
    target: str | None,
    positive: str | None,
    weight: str | None,
    as_json: bool,
    output: Path | None,
    related: tuple[Path, ...],
    trust: bool,
) -> None:
    """Show the rules, the meaning and the decisions that an edit changes."""
    from symrules.cli.labelled import label_column

    before, after = load_model(old, related, trust), load_model(new, related, trust)
    labels = None
    if data is not None:
        read = (each.program.inputs(data.names) for each in (before, after))
        data.load([*(column.name for each in read for column in each), after.program.target.name])
        if target or after.program.target.name in data.names:
            labels = label_column(data, target, after.program)
    difference = before.diff(after, data, labels, positive=positive, sample_weight=weight)
    emit_result(difference, as_json, output, before, after, data)
