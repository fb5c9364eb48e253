"""`symrules export`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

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
    help="A Prolog file that stands alone, or one SQL expression.",
)
@click.option(
    "--column",
    type=click.Choice(["prediction", "rule", "points", "probability"], case_sensitive=False),
    help="What the SQL gives; by default the prediction.",
)
@click.option(
    "--dialect",
    metavar="NAME",
    help="sqlite, duckdb, postgresql or mysql; or, untested on a server, spark, snowflake, "
    "bigquery or sqlserver. By default, one text for SQLite, DuckDB and PostgreSQL.",
)
@click.option(
    "--positive",
    metavar="LABEL",
    help="The class of the probability; by default that of the score's odds, or else the rarer.",
)
@click.option(
    "--exact-keys",
    is_flag=True,
    default=None,
    help="In SQL, join only keys that are equal as stored, so that the tables' indexes serve.",
)
@click.option("--module", metavar="NAME", help="Make the Prolog file a module of this name.")
@click.option(
    "--reasoning",
    is_flag=True,
    help="Add leads_to, possible, certain and matters to the Prolog file, for SWI-Prolog.",
)
@output_option
def command(
    model: Model,
    language: str,
    module: str | None,
    reasoning: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Write the rules as Prolog or SQL."""
    given = {name: value for name, value in options.items() if value is not None}
    if given and language != "sql":
        raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} is only for --to sql")
    if language == "sql" and (module is not None or reasoning):
        raise click.UsageError("--module and --reasoning are only for --to prolog")
    text = model.to_sql(**given) if language == "sql" else model.to_prolog(module, reasoning)
    emit(text, output, model)
