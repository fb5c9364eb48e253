"""SWI-Prolog, embedded through pyswip. No other module imports pyswip.

A call borrows an engine from a pool, so any thread may call and no thread owns anything.
Requests go in as text and replies come back as JSON, which avoids pyswip's term conversion.
"""

import atexit
import ctypes
import json
import locale
import os
import sys
import threading
import time
from collections.abc import Callable
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeVar

from symrules.errors import PrologError, visible
from symrules.logic import terms

_T = TypeVar("_T")

# From SWI-Prolog.h, since some of pyswip's copies are wrong or absent.
QUIET_QUERY = 0x04 | 0x08  # PL_Q_NODEBUG | PL_Q_CATCH_EXCEPTION
_UTF8 = 0x100000
_PUT_STRING = 6 | _UTF8  # PL_STRING
_GET_STRING = 0x02 | 0x20000 | _UTF8  # CVT_STRING | BUF_MALLOC

# Result and argument types. Term references, atoms and functors are all the size of a pointer.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "PL_create_engine": (c_void_p, c_void_p),
    "PL_set_engine": (c_int, c_void_p, c_void_p),
    "PL_open_foreign_frame": (c_size_t,),
    "PL_rewind_foreign_frame": (None, c_size_t),
    "PL_new_term_refs": (c_size_t, c_size_t),
    "PL_put_chars": (c_int, c_size_t, c_int, c_size_t, c_char_p),
    "PL_put_term_from_chars": (c_int, c_size_t, c_int, c_size_t, c_char_p),
    "PL_get_nchars": (c_int, c_size_t, c_void_p, c_void_p, c_int),
    "PL_predicate": (c_size_t, c_char_p, c_int, c_char_p),
    "PL_call_predicate": (c_int, c_void_p, c_int, c_size_t, c_size_t),
    "PL_free": (None, c_void_p),
}
_NOT_INSTALLED = (
    "SWI-Prolog was not found. Install it with `sudo apt install swi-prolog-nox`, "
    "`brew install swi-prolog` or `conda install -c conda-forge swi-prolog`; "
    'or predict without it, by --engine numpy (engine="numpy")'
)


class Compound(NamedTuple):
    """A Prolog compound term."""

    name: str
    arguments: tuple[Any, ...]


class TimeLimitError(PrologError):
    """One call outlasted the patience that `interruptibly` was given."""


# Held while Prolog's program changes, and over a fork so that no child sees half a change.
changing = threading.RLock()
_idle: list["Engine"] = []
_libraries = {"bridge"}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=changing.acquire, after_in_parent=changing.release, after_in_child=lambda: _forked()
    )


def _forked() -> None:
    # A forked thread has a new identity on some systems, so it could not release the lock.
    changing._at_fork_reinit()  # type: ignore[attr-defined]


@cache
def _swipl() -> ctypes.CDLL:
    """Start Prolog, and undo what importing pyswip does to the process."""
    exit_function, settings = sys.exit, locale.setlocale(locale.LC_ALL)
    try:
        from pyswip import Prolog, core
    except Exception as error:  # pyswip's own error class is lost with the failed import
        raise PrologError(_NOT_INSTALLED) from error
    sys.exit = exit_function
    locale.setlocale(locale.LC_ALL, settings)
    # Its clean-up at exit stalls on pooled engines, and crashes under a running one.
    atexit.unregister(core.cleanupProlog)
    list(Prolog.query(f"use_module({_library_path('bridge')}, [])"))
    library = ctypes.CDLL(core._path)
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _library_path(library: str) -> str:
    return terms.atom(str(files("symrules._prolog").joinpath(f"{library}.pl")))


def _from_tagged(tagged: dict[str, Any]) -> Any:
    if "error" in tagged:
        raise PrologError(visible(tagged["error"]))
    if "fraction" in tagged:
        return Fraction(*tagged["fraction"])
    name, *arguments = tagged["term"]
    return Compound(name, tuple(arguments))


_decode = json.JSONDecoder(object_hook=_from_tagged, strict=False).decode


class Engine:
    """A set of Prolog stacks. Within `with`, it belongs to the calling thread."""

    def __init__(self) -> None:
        with changing:
            self._swipl = _swipl()
            self._handle = self._swipl.PL_create_engine(None)
        self._previous = c_void_p()
        self._length, self._bytes = c_size_t(), c_void_p()
        self.busy_since: float | None = None
        self._reusable = False
        with self:
            self._serve = self.predicate("bridge", "serve", 2)
            self._frame = self._swipl.PL_open_foreign_frame()
            self._thread = self.ask("bridge", "start_engine")
        self._reusable = True

    def __enter__(self) -> "Engine":
        self._swipl.PL_set_engine(self._handle, byref(self._previous))
        return self

    def __exit__(self, *error: object) -> None:
        self._swipl.PL_set_engine(self._previous, None)
        if self._reusable:
            _idle.append(self)

    def ask(self, library: str, predicate: str, *arguments: str) -> Any:
        """Call a predicate of one of our libraries, and give its last argument."""
        self.load(library)
        closure = f"{predicate}({','.join(arguments)})" if arguments else predicate
        request = f"symrules_{library}:{closure}".encode()
        swipl = self._swipl
        try:
            first = swipl.PL_new_term_refs(2)
            if not (
                swipl.PL_put_chars(first, _PUT_STRING, len(request), request)
                and swipl.PL_call_predicate(None, QUIET_QUERY, self._serve, first)
                and swipl.PL_get_nchars(
                    first + 1, byref(self._length), byref(self._bytes), _GET_STRING
                )
            ):
                raise PrologError("Prolog was interrupted, or ran out of memory")
            reply = ctypes.string_at(self._bytes, self._length.value)
            swipl.PL_free(self._bytes)
        finally:
            swipl.PL_rewind_foreign_frame(self._frame)
        try:
            return int(reply) if reply.isdigit() else _decode(reply.decode(errors="replace"))
        except (RecursionError, ValueError) as error:
            if isinstance(error, PrologError):
                raise
            raise PrologError("an answer is too deep, or a number in it too long") from None

    def load(self, library: str) -> None:
        # Prolog itself makes a second thread wait while a first one loads the file.
        if library not in _libraries:
            self.ask("bridge", "load_library", _library_path(library))
            _libraries.add(library)

    def predicate(self, library: str, name: str, arity: int) -> int:
        """A handle for compiled code to call."""
        module = f"symrules_{library}".encode()
        return int(self._swipl.PL_predicate(name.encode(), arity, module))

    def term(self, text: str) -> int:
        """A reference for compiled code to read, which lasts until `release` or `ask`."""
        reference, encoded = self._swipl.PL_new_term_refs(1), text.encode()
        if not self._swipl.PL_put_term_from_chars(reference, _UTF8, len(encoded), encoded):
            raise PrologError("Prolog ran out of memory")
        return int(reference)

    def release(self) -> None:
        self._swipl.PL_rewind_foreign_frame(self._frame)

    def start_clock(self) -> None:
        """Begin a step for `interruptibly` to time, or give up if it has stopped us."""
        if self.is_interrupted:
            raise PrologError("Prolog was interrupted")
        self.busy_since = time.monotonic()

    def interrupt(self) -> None:
        """Stop this engine's goal, from another thread."""
        # The signal might arrive late, so nobody may use this engine again.
        self._reusable = False
        with borrow() as other:
            other.ask("bridge", "interrupt", str(self._thread))

    @property
    def is_interrupted(self) -> bool:
        return not self._reusable


def borrow() -> Engine:
    try:
        return _idle.pop()
    except IndexError:
        return Engine()


def interruptibly(work: Callable[[Engine], _T], patience: float | None = None) -> _T:
    """Run work on a thread of its own, since Ctrl-C cannot reach a thread that is in Prolog.

    Work is stopped `patience` seconds after it last called `start_clock`.
    """
    engine, finished = borrow(), threading.Event()
    engine.busy_since = None
    results: list[_T] = []
    errors: list[BaseException] = []
    released = threading.Event()

    def run() -> None:
        with engine:
            try:
                results.append(work(engine))
            except BaseException as error:
                errors.append(error)
            finished.set()
            # Keep the engine out of the pool while the caller may yet interrupt it.
            released.wait()

    worker = threading.Thread(target=run, name="symrules-prolog", daemon=True)
    worker.start()
    try:
        while not finished.wait(0.1):
            if patience and engine.busy_since and time.monotonic() - engine.busy_since > patience:
                raise TimeLimitError(f"it had not finished after {patience:g} seconds")
    finally:
        if not finished.is_set():
            engine.interrupt()
        released.set()
        worker.join(1)
    if errors:
        raise errors.pop()
    return results[0]


def ask(library: str, predicate: str, *arguments: str) -> Any:
    """As `Engine.ask`, for a call that may take long."""
    return interruptibly(lambda engine: engine.ask(library, predicate, *arguments))
