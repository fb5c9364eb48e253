"""`symrules import`."""

from pathlib import Path

import click

from symrules.cli.options import FILE, output_option
from symrules.cli.output import emit
from symrules.support.files import read_source


@click.command("import")
@click.argument("file", type=FILE)
@click.option(
    "--from",
    "language",
    type=click.Choice(["sql", "weka"], case_sensitive=False),
    required=True,
    help="A CASE expression, or what Weka's JRip or PART printed.",
)
@output_option
def command(file: Path, language: str, output: Path | None) -> None:
    """Turn a SQL CASE, or Weka's rules, into a model."""
    from symrules.cli.terminal import show_rules
    from symrules.model import from_sql, from_weka

    read = from_sql if language == "sql" else from_weka
    text = str(read(read_source(file), source=str(file)))
    if output:
        emit(text, output)
    else:
        show_rules(text)
