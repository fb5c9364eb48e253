"""`symrules update`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import (
    FILE,
    in_place_option,
    json_option,
    labels_option,
    load_model,
    output_option,
    related_option,
    trust_option,
    weight_option,
)
from symrules.cli.output import emit, emit_result, is_same_file, refuse_to_overwrite
from symrules.cli.source import source_options
from symrules.errors import OptionError, notice

if TYPE_CHECKING:
    from symrules.data.files.reader import Source


@click.command("update")
@click.argument("model", type=FILE)
@click.argument("data")
@click.option(
    "--max-edits",
    type=click.IntRange(0),
    default=3,
    metavar="N",
    help="Change, add or remove at most N rules; by default 3.",
)
@click.option("--keep", multiple=True, metavar="RULE", help="Leave this rule as it is.")
@click.option("--ignore", multiple=True, metavar="COL", help="Keep this column out of new rules.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Chooses the rows to hold out.")
@labels_option
@weight_option
@in_place_option
@output_option
@json_option
@related_option
@trust_option
@source_options
def command(
    model: Path,
    data: Source,
    max_edits: int,
    keep: tuple[str, ...],
    ignore: tuple[str, ...],
    seed: int,
    target: str | None,
    weight: str | None,
    in_place: bool,
    output: Path | None,
    as_json: bool,
    related: tuple[Path, ...],
    trust: bool,
) -> None:
    """Make the few edits that pay once the data has moved, and show them."""
    from symrules.cli.labelled import label_column
    from symrules.cli.progress import progress
    from symrules.support.files import write_text
    from symrules.updating.source import updated_text

    if in_place and output:
        raise OptionError("give either --in-place or -o, not both")
    old = load_model(model, related, trust)
    if not (in_place := in_place or is_same_file(output, model)):
        refuse_to_overwrite(output, old, data)
    with progress("Trying edits"):
        new = old.update(
            data,
            label_column(data, target, old.program),
            max_edits=max_edits,
            keep=keep,
            ignore=[*ignore, *filter(None, [target])],
            sample_weight=weight,
            seed=seed,
        )
    report = new.update_report
    assert report is not None
    if in_place and report.edits:
        write_text(model, updated_text(model, new.program, report, model.parent))
    elif output and not in_place:
        emit(updated_text(model, new.program, report, output.parent), output, old, data)
    elif report.edits:
        notice("nothing is written; give -o FILE or --in-place to keep these edits")
    if output == Path("-"):
        click.echo(str(report), err=True)
    else:
        emit_result(report, as_json, None)
