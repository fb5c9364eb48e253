"""The command line: finding a command, and turning errors into messages and exit codes."""

import os
import sys
import warnings
from functools import cache
from importlib import import_module
from typing import Any

import click

from symrules import __version__
from symrules.cli.progress import showing_progress
from symrules.cli.signals import ending_cleanly
from symrules.errors import SymrulesError, SymrulesNotice, visible

COMMANDS = (
    *("learn", "predict", "explain", "query", "check", "diff", "fmt", "recount"),
    *("evaluate", "compare", "tradeoff", "report", "monitor", "update", "export", "import", "lsp"),
)
BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"symrules.cli.commands.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(), ending_cleanly():
            warnings.simplefilter("always", SymrulesNotice)
            tell_once = cache(_tell)
            warnings.showwarning = lambda message, *_, **__: tell_once(f"note: {message}")
            try:
                with showing_progress("Working"):
                    result = super().invoke(ctx)
                sys.stdout.flush()
                return result
            except BrokenPipeError:
                _discard_output()
                ctx.exit(0)
            except KeyboardInterrupt:
                ctx.exit(INTERRUPTED)
            except (SymrulesError, OSError, MemoryError) as error:
                _tell(f"error: {str(error) or 'out of memory'}")
                if isinstance(error, OSError):
                    _discard_output()
                ctx.exit(BAD_INPUT)


def _tell(message: str) -> None:
    click.echo("\n".join(map(visible, message.split("\n"))), err=True)


def _discard_output() -> None:
    """Or Python would try again at exit to write what could not be written, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="symrules")
def main() -> None:
    """Learn rules from a table, edit them as text, and classify with them in Prolog."""
