"""A learner's steps in words, for those who teach or study the algorithm.

A fit records nothing. The functions marked `@step` run only when training replays it.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import NamedTuple, ParamSpec

from symrules.errors import visible
from symrules.learners.decoding import condition_of
from symrules.learners.examples import Examples, Test
from symrules.rules import Condition
from symrules.schema import Label

# A part is a line without indentation and the lines under it. Each part has its own limit, so
# that on a large table the later stages of an algorithm still show.
MOST_LINES, MOST_LINES_IN_PART = 10_000, 500
_PART_CUT, _TRACE_CUT = "  ... the rest of this part is left out", "... the rest is left out"

_Facts = ParamSpec("_Facts")


class Trace(list[str]):
    """Lines of text, which print as such."""

    def __repr__(self) -> str:
        return "\n".join(self)


class Printer(NamedTuple):
    """How the rule language, which learners do not know, writes things."""

    condition: Callable[[Condition], str]
    label: Callable[[Label], str]


class _Recorder:
    def __init__(self, printer: Printer) -> None:
        self.printer, self.trace, self._part_start = printer, Trace(), 0

    def write(self, lines: Iterable[str]) -> None:
        trace = self.trace
        for line in lines:
            if not line.startswith(" "):
                self._part_start = len(trace)
            is_full = len(trace) >= MOST_LINES
            if is_full or len(trace) - self._part_start >= MOST_LINES_IN_PART:
                if trace[-1] != (cut := _TRACE_CUT if is_full else _PART_CUT):
                    trace.append(cut)
                return
            trace.append(visible(line))


_recorder: ContextVar[_Recorder | None] = ContextVar("recorder", default=None)


def step(describe: Callable[_Facts, Iterator[str]]) -> Callable[_Facts, None]:
    """Make a generator of lines add them to the trace; when none is being made, it never runs."""

    @wraps(describe)
    def record(*facts: _Facts.args, **named: _Facts.kwargs) -> None:
        if recorder := _recorder.get():
            recorder.write(describe(*facts, **named))

    return record


@contextmanager
def recording(printer: Printer) -> Iterator[Trace]:
    """Switch steps on in this thread."""
    token = _recorder.set(recorder := _Recorder(printer))
    try:
        yield recorder.trace
    finally:
        _recorder.reset(token)


def _printer() -> Printer:
    recorder = _recorder.get()
    assert recorder is not None, "only a step may word things"
    return recorder.printer


def condition_text(condition: Condition) -> str:
    return _printer().condition(condition)


def label_text(label: Label) -> str:
    return _printer().label(label)


def tests_text(examples: Examples, tests: Iterable[Test]) -> str:
    """Tests one by one, without merging those on a column as a model does."""
    texts = (condition_text(condition_of(examples, [test])) for test in tests)
    return " and ".join(texts) or "(no tests)"


def class_text(examples: Examples, label: int) -> str:
    return label_text(examples.classes[label])


def rule_text(examples: Examples, tests: Iterable[Test], label: int) -> str:
    return f"{tests_text(examples, tests)} -> {class_text(examples, label)}"


def weight_text(weight: float) -> str:
    """A count of rows, which weights and shared gaps can make fractional."""
    return f"{round(weight, 2) + 0:.15g}"
