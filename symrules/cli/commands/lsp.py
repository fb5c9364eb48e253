"""`symrules lsp`."""

import click

from symrules.cli.progress import waiting_for_input


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # Some editors add this.
def command() -> None:
    """Serve an editor: errors and fixes as you type."""
    from symrules.editor.server import serve

    with waiting_for_input():
        serve()
