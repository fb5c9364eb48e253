"""The errors and notices that symrules gives, and the phrases that they share."""

import difflib
import json
import re
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from traceback import walk_stack

_EXCERPT_WIDTH = 120
_LISTED = 12
# Control characters, line separators and direction overrides can all disguise text on a screen.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Position:
    """A place in a text; lines and columns count from 1."""

    source: str
    line: int
    column: int
    line_text: str = ""

    def __str__(self) -> str:
        return f"{self.source}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, or the part of it near this place, above a caret."""
        start = max(0, self.column - _EXCERPT_WIDTH // 2)
        line = self.line_text.replace("\t", " ")
        indent = len(visible(line[start : self.column - 1]))
        return f"  {visible(line[start : start + _EXCERPT_WIDTH])}\n  {' ' * indent}^"


@dataclass(frozen=True, slots=True, kw_only=True)
class Span(Position):
    """A stretch of a text. It ends just before `end_column`."""

    end_line: int
    end_column: int


@dataclass(frozen=True, slots=True)
class Fix:
    """An edit that mends a fault: `text` takes the place of `span`."""

    title: str
    span: Span
    text: str


class SymrulesError(ValueError):
    """Bad input of any kind. The message says where, what, and how to mend it."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message, position)
        self.message = message
        self.position = position

    def __str__(self) -> str:
        if self.position is None:
            return self.message
        excerpt = f"\n{self.position.excerpt()}" if self.position.line_text else ""
        return f"{self.position}: {self.message}{excerpt}"


class RuleError(SymrulesError):
    """A fault in a rule file. `faults` has this one and any others that were found with it."""

    faults: tuple["RuleError", ...] = ()

    def __init__(
        self, message: str, position: Position | None = None, fix: Fix | None = None
    ) -> None:
        super().__init__(message, position)
        self.fix = fix


class ParseError(RuleError):
    """Text that is not in the rule language, so that its names and types cannot be checked."""


class KnowledgeError(RuleError):
    """A fault in a Prolog knowledge file."""


class DataError(SymrulesError):
    """A fault in a table."""


class OptionError(SymrulesError):
    """An option that is unknown or out of range."""


class PrologError(SymrulesError):
    """SWI-Prolog is absent, or a goal raised an error or met a limit."""


class SymrulesNotice(UserWarning):
    """Something that a user should know, though the work went on."""


def notice(message: str) -> None:
    """Tell the user: a warning in Python, a line on standard error in the shell."""
    # The warning points at the user's own line, however deep inside it arose.
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    depth = sum(1 for _ in takewhile(lambda name: name.startswith("symrules"), modules))
    warnings.warn(message, SymrulesNotice, stacklevel=depth + 1)


def visible(text: str) -> str:
    """Escape, as JSON does, the characters that a terminal would act on."""
    return _INVISIBLE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def quoted(text: str) -> str:
    """A user's text in double quotes, safe to show."""
    return visible(json.dumps(text, ensure_ascii=False))


def listed(names: Iterable[str]) -> str:
    """The first few names, quoted."""
    names = list(names)
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(map(quoted, names[:_LISTED])) + more


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else the choice."""
    known = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.casefold()[:200], by_folded, n=1):
        return f"; did you mean {quoted(by_folded[nearest[0]])}?"
    return f"; choose from {listed(known)}" if known else ""


def suggested(message: str) -> str | None:
    """The name that a message offers in its `suggestion`."""
    found = re.search(r'; did you mean ("(?:[^"\\]|\\.)*+")\?$', message)
    return found and json.loads(found[1])
