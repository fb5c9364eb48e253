"""`symrules query`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symrules.cli.options import (
    FILE,
    json_option,
    load_model,
    output_option,
    related_option,
    trust_option,
)
from symrules.cli.output import emit, emit_json
from symrules.cli.source import source_options
from symrules.errors import PrologError, visible

if TYPE_CHECKING:
    from symrules.data.files.reader import Source


@click.command("query")
@click.argument("model", type=FILE)
@click.argument("goal", required=False)
@click.option("--data", metavar="DATA", help="A table whose rows case/2 gives.")
@click.option("--limit", type=click.IntRange(1), help="Stop after this many solutions.")
@json_option
@output_option
@related_option
@trust_option
@source_options
def command(
    model: Path,
    goal: str | None,
    data: Source | None,
    limit: int | None,
    as_json: bool,
    output: Path | None,
    related: tuple[Path, ...],
    trust: bool,
) -> None:
    """Give the solutions of a Prolog goal, or open a prompt."""
    from symrules.engines.inputs import whole_table
    from symrules.engines.prolog.query import solution_lines, solutions

    loaded = load_model(model, related, trust, whole=True)
    table = None if data is None else whole_table(loaded.program, data)
    solve = partial(solution_lines, loaded.program, table=table, limit=limit, trust=trust)
    if goal is None:
        if output or as_json:
            raise click.UsageError("--json and --output need a GOAL")
        _prompt(solve)
    elif as_json:
        found = solutions(loaded.program, goal, table, limit=limit, trust=trust)
        emit_json(_jsonable(found), output, loaded, data)
    else:
        emit(_lines(solve(goal)), output, loaded, data)


def _lines(found: list[str]) -> str:
    return "\n".join(map(visible, found)) or "false"


def _jsonable(value: Any) -> Any:
    from symrules.engines.prolog.engine import Compound

    if isinstance(value, Compound):
        return {"name": value.name, "arguments": _jsonable(value.arguments)}
    if isinstance(value, dict):
        return {key: _jsonable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(each) for each in value]
    if isinstance(value, float) and value - value != 0:
        return str(value)  # JSON has no infinity
    return float(value) if isinstance(value, Fraction) else value


def _prompt(solve: Callable[[str], list[str]]) -> None:
    """A goal on each line. An error or Ctrl-C ends the goal, not the prompt."""
    is_terminal = sys.stdin.isatty()
    if is_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401 - importing it gives input() a history
        click.echo("Type a goal, such as classify([], Class, Rule). Ctrl-D leaves.", err=True)
    while True:
        try:
            goal = input("?- " if is_terminal else "").strip()
            if goal.rstrip(".") == "halt":
                return
            if goal:
                click.echo(_lines(solve(goal)))
        except EOFError:
            return
        except PrologError as error:
            click.echo(f"error: {error}", err=True)
        except KeyboardInterrupt:
            if not is_terminal:
                raise
            click.echo("\ninterrupted", err=True)
