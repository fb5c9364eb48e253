"""Ending at once on SIGTERM or SIGHUP, and leaving no temporary file behind.

Python runs a handler only once the main thread is back from Prolog or a compiled loop, which may
take minutes. It writes the signal's number to a pipe at once, so another thread waits there.
"""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from symrules.support.files import remove_temporary_files

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, or that has a handler, is left as it is."""
    if os.name != "posix" or threading.current_thread() is not threading.main_thread():
        yield
        return
    endings = [number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL]
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    watcher = threading.Thread(target=_watch, args=(reading, endings), daemon=True)
    watcher.start()
    with ExitStack() as undo:
        undo.callback(watcher.join, 1)
        undo.callback(os.close, writing)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writing))
        for number in endings:
            undo.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        yield


def _watch(pipe: int, endings: list[int]) -> None:
    while received := os.read(pipe, 1):
        if received[0] in endings:
            remove_temporary_files()
            os._exit(128 + received[0])  # as a shell reports a process that a signal ended
    os.close(pipe)
