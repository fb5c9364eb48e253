"""`symrules export`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import model_argument, output_option
from symrules.cli.output import emit

if TYPE_CHECKING:
    from symrules.model import Model


@click.command("export")
@model_argument
@click.option(
    "--to",
    "language",
    type=click.Choice(["prolog", "sql"], case_sensitive=False),
    required=True,
    help="A Prolog file that stands alone, or one SQL expression for SQLite, DuckDB and "
    "PostgreSQL (MySQL and MariaDB refuse it).",
)
@output_option
def command(model: Model, language: str, output: Path | None) -> None:
    """Write the rules as Prolog or SQL."""
    emit(model.to_sql() if language == "sql" else model.to_prolog(), output, model)
