"""Running a generator in a child process, for a library that may abort the process it is in."""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from typing import IO, Any

from symrules.errors import SymrulesError


class Child:
    """`function(*arguments)`, which is a generator, in a process that ends with this object."""

    def __init__(
        self,
        function: Callable[..., Generator[Any, Any, None]],
        *arguments: object,
        environment: Mapping[str, str],
    ) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **environment, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        weakref.finalize(self, _stop, self._process)
        assert self._process.stdin
        pickle.dump((function, arguments), self._process.stdin)

    def send(self, request: object) -> Any:
        """As the generator's own `send`. Raises `ChildProcessError` if the child has died."""
        assert self._process.stdin and self._process.stdout
        try:
            _write(request, self._process.stdin)
            reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ChildProcessError from None
        if isinstance(reply, SymrulesError):
            raise reply
        return reply

    def kill(self) -> None:
        """For any thread to call; a `send` that is waiting then raises `ChildProcessError`."""
        self._process.kill()


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def _write(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    function, arguments = pickle.load(sys.stdin.buffer)
    replies = function(*arguments)
    try:
        while True:
            _write(replies.send(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    except SymrulesError as error:
        _write(error, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
