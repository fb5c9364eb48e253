"""`symrules explain`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.common import emit_result, json_option, model_argument, output_option
from symrules.cli.source import source_options
from symrules.errors import DataError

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
    from symrules.support.wording import counted

    table = model.table(data)
    found = (table.row_numbers == row).nonzero()[0]
    if not len(found):
        if row < table.row_numbers.max(initial=0):
            raise DataError(f"row {row} is empty, so there is nothing to explain")
        raise DataError(f"there is no row {row}: the table has {counted(table.n_rows, 'row')}")
    unread = set(data.names) - table.cells.keys() - model.program.columns.keys()
    held = [name for name in fixed if name not in unread]
    explanation = model.explain(table.take(slice(found[0], found[0] + 1)), want=want, fixed=held)
    emit_result(explanation, as_json, output, model, data)
