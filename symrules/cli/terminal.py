"""Colour on a terminal; plain text, and no rich, anywhere else."""

import sys

import click

from symrules.errors import visible
from symrules.language.highlight import spans

_STYLES = {"keyword": "bold magenta", "value": "green", "number": "cyan", "comment": "dim"}


def show_rules(text: str) -> None:
    """Write rule text to standard output as it is, highlighted if that is a terminal."""
    if not sys.stdout.isatty():
        click.echo(text.encode(), nl=False)
        return
    from rich.console import Console
    from rich.text import Text

    lines = "\n".join(map(visible, text.split("\n")))
    styled = Text.assemble(*((piece, _STYLES.get(role, "")) for piece, role in spans(lines)))
    Console(soft_wrap=True).print(styled, end="")
