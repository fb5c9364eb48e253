"""SWI-Prolog, embedded through pyswip. No other module imports pyswip.

Each thread has an engine of its own, freed with the thread: an engine remembers the C stack that
it first ran on, and aborts on another.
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
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from ctypes import byref, c_bool, c_char_p, c_int, c_size_t, c_void_p
from fractions import Fraction
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.resources import files
from importlib.util import find_spec, module_from_spec
from typing import Any, NamedTuple, TypeVar

from symrules.engines.prolog import terms
from symrules.errors import PrologError, visible

_T = TypeVar("_T")

# From SWI-Prolog.h, since some of pyswip's copies are wrong or absent.
QUIET_QUERY = 0x04 | 0x08  # PL_Q_NODEBUG | PL_Q_CATCH_EXCEPTION
_UTF8 = 0x100000
_PUT_STRING = 6 | _UTF8  # PL_STRING
_GET_STRING = 0x02 | 0x20000 | _UTF8  # CVT_STRING | BUF_MALLOC

# Result and argument types. Term references, atoms and functors are all the size of a pointer.
# Newer versions return C's bool, which defines one byte only. Older ones return 0 or 1 as an
# int, whose lowest byte says the same.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "PL_create_engine": (c_void_p, c_void_p),
    "PL_destroy_engine": (c_bool, c_void_p),
    "PL_set_engine": (c_int, c_void_p, c_void_p),
    "PL_open_foreign_frame": (c_size_t,),
    "PL_rewind_foreign_frame": (None, c_size_t),
    "PL_new_term_refs": (c_size_t, c_size_t),
    "PL_put_chars": (c_bool, c_size_t, c_int, c_size_t, c_char_p),
    "PL_put_term_from_chars": (c_bool, c_size_t, c_int, c_size_t, c_char_p),
    "PL_get_nchars": (c_bool, c_size_t, c_void_p, c_void_p, c_int),
    "PL_predicate": (c_size_t, c_char_p, c_int, c_char_p),
    "PL_call_predicate": (c_bool, c_void_p, c_int, c_size_t, c_size_t),
    "PL_mark_string_buffers": (None, c_void_p),
    "PL_release_string_buffers_from_mark": (None, c_size_t),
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


# Held while Prolog's program or its set of engines changes; always taken before an engine.
changing = threading.RLock()
_this_thread = threading.local()
_libraries = {"bridge"}
_engines: "weakref.WeakSet[Engine]" = weakref.WeakSet()
_paused = ExitStack()
_FORK_PATIENCE_SECONDS = 10  # Longer than a chunk of rows may run; a long query is not waited for.


def _pause_for_fork() -> None:
    """Wait until no thread is in Prolog: the child would inherit any lock that it held there."""
    changing.acquire()
    _paused.callback(changing.release)
    for engine in list(_engines):
        if engine.in_use.acquire(timeout=_FORK_PATIENCE_SECONDS):
            _paused.callback(engine.in_use.release)


def _resume_after_fork() -> None:
    _paused.pop_all().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pause_for_fork,
        after_in_parent=_resume_after_fork,
        after_in_child=_resume_after_fork,
    )


@cache
def _swipl() -> ctypes.CDLL:
    """Start Prolog, and undo what importing pyswip does to the process."""
    exit_function, settings = sys.exit, locale.setlocale(locale.LC_ALL)
    try:
        if "pyswip.core" not in sys.modules:
            _start_without_personal_setup()
        from pyswip import Prolog, core
    except Exception as error:  # pyswip's own error class is lost with the failed import
        raise PrologError(_NOT_INSTALLED) from error
    sys.exit = exit_function
    locale.setlocale(locale.LC_ALL, settings)
    # Its clean-up at exit stalls on idle engines, and crashes under a running one.
    atexit.unregister(core.cleanupProlog)
    list(Prolog.query(f"use_module({_library_path('bridge')}, [])"))
    library = ctypes.CDLL(core._path)  # pyswip has no public name for the library it found
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _start_without_personal_setup() -> None:
    """Importing pyswip starts Prolog with the user's init file and packs, unless it has started.

    So load only the part of pyswip that finds the library, and start Prolog before the rest.
    """
    package = find_spec("pyswip")
    spec = package and PathFinder.find_spec("pyswip.core", package.submodule_search_locations)
    if not (spec and spec.loader):
        raise ModuleNotFoundError("pyswip")
    core = module_from_spec(spec)
    spec.loader.exec_module(core)
    sys.modules[spec.name] = core
    home = [f"--home={core.SWI_HOME_DIR}"] if core.SWI_HOME_DIR else []
    arguments = ["./", "-q", "--nosignals", *home, "--no-packs", "-f", "none"]
    # A personal library would come before Prolog's own.
    arguments += "-g", "forall(retract(user:file_search_path(_, app_config(lib))), true)"
    core.PL_initialise(len(arguments), arguments)
    # A program may go on to use pyswip itself, and expects the package to have this attribute.
    vars(import_module("pyswip"))["core"] = core


def _library_path(library: str) -> str:
    """A library is named without its folder, since Prolog's modules share one namespace."""
    paths = (folder / f"{library}.pl" for folder in files("symrules._prolog").iterdir())
    return terms.atom(str(next(path for path in paths if path.is_file())))


def _from_tagged(tagged: dict[str, Any]) -> Any:
    if "error" in tagged:
        raise PrologError(visible(tagged["error"]))
    if "fraction" in tagged:
        return Fraction(*tagged["fraction"])
    name, *arguments = tagged["term"]
    return Compound(name, tuple(arguments))


_decode = json.JSONDecoder(object_hook=_from_tagged, strict=False).decode


class Engine:
    """A set of Prolog stacks, to be used within `with` by the thread that made it."""

    def __init__(self) -> None:
        self.in_use = threading.Lock()
        with changing:
            self._swipl = _swipl()
            self._handle = self._swipl.PL_create_engine(None)
            _engines.add(self)
        if not self._handle:
            raise PrologError("Prolog ran out of memory")
        weakref.finalize(self, _destroy, self._handle).atexit = False
        self._previous = c_void_p()
        self._length, self._bytes = c_size_t(), c_void_p()
        self.busy_since: float | None = None
        self.is_interrupted = False
        with self:
            self._serve = self.predicate("bridge", "serve", 2)
            self._frame = self._swipl.PL_open_foreign_frame()
            self._strings = c_size_t()
            self._swipl.PL_mark_string_buffers(byref(self._strings))
            self._thread = self.ask("bridge", "start_engine")

    def __enter__(self) -> "Engine":
        self.in_use.acquire()
        # The thread may have another engine, such as the one that pyswip's users query.
        self._swipl.PL_set_engine(self._handle, byref(self._previous))
        return self

    def __exit__(self, *error: object) -> None:
        self._swipl.PL_set_engine(self._previous, None)
        self.in_use.release()

    def ask(self, library: str, predicate: str, *arguments: str) -> Any:
        """Call a predicate of one of our libraries, and give its last argument."""
        if self.is_interrupted:
            raise PrologError("Prolog was interrupted")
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
            self.release()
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
        """Free terms, and the buffers that text passed through: a million of those abort Prolog."""
        self._swipl.PL_release_string_buffers_from_mark(self._strings)
        self._swipl.PL_rewind_foreign_frame(self._frame)

    def start_clock(self) -> None:
        """Begin a step for `interruptibly` to time, or give up if it has stopped us."""
        if self.is_interrupted:
            raise PrologError("Prolog was interrupted")
        self.busy_since = time.monotonic()

    def interrupt(self) -> None:
        """Stop this engine's goal, from another thread."""
        self.is_interrupted = True
        with own_engine() as other:
            other.ask("bridge", "interrupt", str(self._thread))


def _destroy(handle: int) -> None:
    with changing:
        _swipl().PL_destroy_engine(handle)


def own_engine() -> Engine:
    """The calling thread's engine, for calls that are sure to be short."""
    try:
        return _this_thread.engine
    except AttributeError:
        _this_thread.engine = Engine()
        return _this_thread.engine


def interruptibly(
    work: Callable[[Engine], _T],
    patience: float | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> _T:
    """Run work on a new thread, since Ctrl-C cannot reach a thread that is in Prolog.

    Work is stopped `patience` seconds after it last called `start_clock`. Whatever it leaves in
    its engine, such as tables and thread-local facts, goes with the thread. This thread calls
    `meanwhile` as it waits, and an error there stops the work.
    """
    own_engine()  # So that Prolog starts on this thread, and a failure to start is raised here.
    started: Future[Engine] = Future()
    outcome: Future[_T] = Future()

    def run() -> None:
        try:
            with own_engine() as engine:
                started.set_result(engine)
                outcome.set_result(work(engine))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=run, name="symrules-prolog", daemon=True)
    worker.start()
    try:
        while not wait([outcome], 0.1).done:
            meanwhile()
            since = started.result().busy_since if started.done() else None
            if patience and since and time.monotonic() - since > patience:
                raise TimeLimitError(f"it had not finished after {patience:g} seconds")
    finally:
        if not outcome.done():
            started.result().interrupt()
        worker.join(1)
    return outcome.result()


def ask(library: str, predicate: str, *arguments: str) -> Any:
    """As `Engine.ask`, for a call that may take long."""
    return interruptibly(lambda engine: engine.ask(library, predicate, *arguments))
