"""Colour and progress bars on a terminal; plain text, and no rich, anywhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A bar on standard error, if that is a terminal. Call the result to advance it by a step."""
    if not sys.stderr.isatty():
        yield lambda steps=1: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns()[:-1], TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(visible(description)), total=total)
        yield lambda steps=1: bar.advance(task, steps)
