"""Telling the user why the first run is slow."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from numba.core import event


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, _: Any) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            click.echo("Compiling the learner for this machine; that happens once.", err=True)

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """numba sends this event only for code that is not in its cache."""
    with event.install_listener("numba:compile", _Announcer()):
        yield
