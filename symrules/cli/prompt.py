"""The prompt of `symrules query`, which reads goals from standard input."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from symrules.cli.progress import waiting_for_input
from symrules.errors import PrologError

if TYPE_CHECKING:
    from symrules.engines.prolog.query import GoalState


def prompt(answer: Callable[[str], None], state_of: Callable[[str], GoalState]) -> None:
    """Answer goals until the input ends. An error or Ctrl-C ends the goal, not the prompt."""
    is_terminal = sys.stdin.isatty()
    if is_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401 - importing it gives input() a history
        click.echo("Type a goal, such as classify([], Class, Rule). Ctrl-D leaves.", err=True)
    while True:
        try:
            for goal in _next_goals(state_of, is_terminal):
                if goal.strip().rstrip(".") == "halt":
                    return
                try:
                    answer(goal)
                except PrologError as error:
                    click.echo(f"error: {error}", err=True)
        except EOFError:
            return
        except KeyboardInterrupt:
            if not is_terminal:
                raise
            click.echo("\ninterrupted", err=True)


@waiting_for_input()
def _next_goals(state_of: Callable[[str], GoalState], is_terminal: bool) -> list[str]:
    """Read as far as a full stop, unless the first line is a whole goal without one."""
    line = input("?- " if is_terminal else "")
    lines, state = [line], state_of(line)
    if state.is_blank or state.is_valid:
        return lines if state.is_valid else []
    with suppress(EOFError):
        while not (state.has_full_stop or state.is_blank):
            lines.append(input("|  " if is_terminal else ""))
            state = state_of("\n".join(lines))
    if state.is_blank:
        return []
    # In a script with a goal on each line, a faulty one must not take its neighbours with it.
    if not (state.is_valid or is_terminal or any(line[:1].isspace() for line in lines)):
        return [line for line in lines if not state_of(line).is_blank]
    return ["\n".join(lines)]
