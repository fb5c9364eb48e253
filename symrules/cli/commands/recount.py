"""`symrules recount`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import (
    FILE,
    in_place_option,
    load_model,
    output_option,
    related_option,
    trust_option,
    weight_option,
)
from symrules.cli.output import emit, is_same_file
from symrules.cli.source import source_options

if TYPE_CHECKING:
    from symrules.data.files.reader import Source


@click.command("recount")
@click.argument("model", type=FILE)
@click.argument("data")
@weight_option
@in_place_option
@output_option
@related_option
@trust_option
@source_options
def command(
    model: Path,
    data: Source,
    weight: str | None,
    in_place: bool,
    output: Path | None,
    related: tuple[Path, ...],
    trust: bool,
) -> None:
    """Take fresh class counts for edited rules."""
    from symrules.cli.terminal import show_rules
    from symrules.language.saving import text_in

    stale = load_model(model, related, trust)
    fresh = stale.recount(data, data, sample_weight=weight)
    if in_place or is_same_file(output, model):
        fresh.save(model)
    elif output and output != Path("-"):
        emit(text_in(output.parent, fresh.program), output, stale, data)
    else:
        show_rules(str(fresh))
