"""`symrules query`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from symrules.cli.options import (
    FILE,
    json_option,
    load_model,
    output_option,
    related_option,
    trust_option,
)
from symrules.cli.output import writing
from symrules.cli.prompt import prompt
from symrules.cli.source import source_options
from symrules.errors import visible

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
    from symrules.engines.prolog.query import goal_state, stream_solutions

    if goal is None and (output or as_json):
        raise click.UsageError("--json and --output need a GOAL")
    loaded = load_model(model, related, trust, whole=True)
    table = None if data is None else whole_table(loaded.program, data)

    def answer(goal: str) -> None:
        with writing(output, loaded, data) as stream, _printing(stream, as_json) as receive:
            stream_solutions(
                loaded.program, goal, receive, table, limit=limit, trust=trust, as_text=not as_json
            )

    if goal is None:
        prompt(answer, partial(goal_state, loaded.program))
    else:
        answer(goal)


@contextmanager
def _printing(stream: BinaryIO, as_json: bool) -> Iterator[Callable[[list[Any]], None]]:
    """Gives a function that writes solutions at once. A JSON list is closed after an error too."""
    has_begun = False

    def receive(solutions: list[Any]) -> None:
        nonlocal has_begun
        if as_json:
            items = json.dumps(_jsonable(solutions), indent=2, default=str)[1:-2]
            text = ("," if has_begun else "[") + items
        else:
            text = "".join(f"{visible(line)}\n" for line in solutions)
        has_begun = True
        stream.write(text.encode())
        stream.flush()

    try:
        yield receive
    finally:
        if as_json and has_begun:
            stream.write(b"\n]\n")
            stream.flush()
    if not has_begun:
        stream.write(b"[]\n" if as_json else b"false\n")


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
