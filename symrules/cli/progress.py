"""One line on the terminal that says what a slow command is doing, and gives way to all output."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from itertools import cycle
from typing import IO, Any, TextIO

DELAY = 1.5  # Seconds of silence before the line shows. With less, quick commands would flicker.
_INTERVAL = 0.2
_ERASE = "\r\x1b[K"


@dataclass
class _Step:
    description: str
    total: int | None = None
    unit: str = ""
    done: int = 0

    def __str__(self) -> str:
        if self.total is not None:
            return f"{self.description}: {self.done:,} of {self.total:,}"
        return f"{self.description}: {self.done:,} {self.unit}" if self.done else self.description


class _Line:
    """Whoever writes to the terminal holds `lock`."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.steps: list[_Step] = []
        self.has_readers = False  # of a pipe, who may print what they were sent at any time
        self._shown_on: TextIO | None = None
        self.restart()

    def restart(self) -> None:
        self._start = time.monotonic()
        self.hide(DELAY)

    def hide(self, seconds: float = math.inf) -> None:
        with self.lock:
            self._hidden_until = time.monotonic() + seconds
            if terminal := self._shown_on:
                self._shown_on = None
                with suppress(OSError):
                    print(_ERASE, end="", file=terminal, flush=True)

    def draw_until(self, finished: threading.Event, terminal: TextIO) -> None:
        spinner = cycle("|/-\\")
        while not finished.wait(_INTERVAL):
            with self.lock, suppress(OSError):
                now = time.monotonic()
                is_free = not (self.has_readers or _is_in_background(terminal))
                if is_free and now >= self._hidden_until:
                    text = f"{next(spinner)} {self.steps[-1]} ({now - self._start:.0f} s)"
                    if width := os.get_terminal_size(terminal.fileno()).columns:
                        text = text[: width - 1]  # A line that wraps could not be erased.
                    self._shown_on = terminal
                    print(_ERASE + text, end="", file=terminal, flush=True)


class _Output:
    """A stream that takes the line off the terminal before it writes."""

    def __init__(self, stream: IO[Any]) -> None:
        self._stream, self._is_pipe = stream, not stream.isatty()

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._stream, name)
        return _Output(value) if name == "buffer" else value

    def write(self, data: Any) -> int:
        with _line.lock:
            if len(data):
                _line.hide()
                _line.has_readers |= self._is_pipe
            n_written = self._stream.write(data)
            if not self._is_pipe and data[-1:] in ("\n", b"\n"):
                self._stream.flush()
                _line.hide(DELAY)
            return n_written


_line = _Line()


@contextmanager
def showing_progress(description: str) -> Iterator[None]:
    """Show the innermost `progress`, or else this description, if standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM", "dumb") == "dumb":
        yield
        return
    finished = threading.Event()
    with ExitStack() as stack:
        stack.enter_context(progress(description))
        stack.callback(_line.hide)
        stack.callback(finished.set)
        _line.restart()
        threading.Thread(target=_line.draw_until, args=(finished, sys.stderr), daemon=True).start()
        stack.enter_context(redirect_stderr(_Output(sys.stderr)))
        if sys.stdout and (sys.stdout.isatty() or not sys.stdout.seekable()):
            stack.enter_context(redirect_stdout(_Output(sys.stdout)))
        yield


@contextmanager
def progress(
    description: str, total: int | None = None, unit: str = ""
) -> Iterator[Callable[..., None]]:
    """Name the current step. Call the result to count one more part as done, or several."""
    step = _Step(description, total, unit)

    def advance(n_parts: int = 1) -> None:
        step.done += n_parts

    _line.steps.append(step)
    try:
        yield advance
    finally:
        with _line.lock:
            _line.steps.pop()


@contextmanager
def waiting_for_input() -> Iterator[None]:
    """Show nothing while the user types, and count the time anew afterwards."""
    _line.hide()
    try:
        yield
    finally:
        _line.restart()


def _is_in_background(terminal: TextIO) -> bool:
    """The line would then overwrite the shell's prompt."""
    with suppress(AttributeError, OSError):  # Not every system or terminal has jobs.
        return os.tcgetpgrp(terminal.fileno()) != os.getpgrp()
    return False
