"""The child process that runs Prolog, so that the server can neither wait on it nor die with it."""

import asyncio
import os
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from symrules.editor.document import Document
from symrules.editor.problems import Problem, elsewhere
from symrules.support.child import Child

# A stale check that ends within this time is waited for, since a new process takes about as long.
_SECONDS_OF_GRACE = 1.5
# Past this, the file is left to `symrules check`, and an idle editor stops using a core.
MAX_SECONDS = 120


class Worker:
    """Checks one document at a time."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._job: asyncio.Future[list[Problem] | None] | None = None
        self._turn = asyncio.Lock()
        # Not the loop's own threads, which it would wait for before the server could exit.
        self._thread = ThreadPoolExecutor(1)

    async def problems(self, document: Document) -> list[Problem]:
        async with self._turn:
            await self._finish_or_stop(_SECONDS_OF_GRACE)
            self._child = self._child or Child(_answers, environment={})
            loop = asyncio.get_running_loop()
            self._job = loop.run_in_executor(self._thread, _ask, self._child, document)
            await self._finish_or_stop(MAX_SECONDS)
            if (problems := self._job.result()) is not None:
                return problems
        message = "the search for dead rules and broken bans did not finish; run `symrules check`"
        return [elsewhere(document, "open", message, None, is_fault=False)]

    async def _finish_or_stop(self, seconds: float) -> None:
        if self._job is not None:
            await asyncio.wait([self._job], timeout=seconds)
            if not self._job.done() or self._job.result() is None:
                self.stop()
                await asyncio.wait([self._job])

    async def drop_stale_job(self) -> None:
        async with self._turn:
            await self._finish_or_stop(_SECONDS_OF_GRACE)

    def stop(self) -> None:
        if self._child is not None:
            self._child.kill()
            self._child = None


def _ask(child: Child, document: Document) -> list[Problem] | None:
    with suppress(ChildProcessError):
        child.send(None)
        return child.send((document.path, document.text))
    return None


def _answers() -> Generator[Any, tuple[Path, str], None]:
    from symrules.editor.findings import slow_problems

    if hasattr(os, "nice"):
        os.nice(10)  # Where cores are few, the errors of the next keystroke come first.
    while True:
        yield slow_problems(*(yield None))
