"""The solver's source files, joined so that they load from within an exported file.

Each stays a module, so its names cannot meet another's, or those of the model.
"""

import posixpath
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import QUERY_LIBRARY

_HEADER = re.compile(r"^:- module\((\w+),(.*?)\]\)\.\n", re.MULTILINE | re.DOTALL)
_LOCAL_IMPORT = re.compile(
    r"^:- use_module\((?!library\()'?([\w./]+)'?(?:,\s*\[(.*?)\])?\)\.", re.MULTILINE | re.DOTALL
)
_INDICATOR = re.compile(r"\w+//?\d+")
_COMMENT = re.compile("%.*")
# The engine loads the solver optimised too, and a search is limited by a count of inferences.
_HEADING = """\
% The rest of this file is the solver of symrules, in modules whose names no other export has.
:- set_prolog_flag(optimise, true)."""
# module/2 may only start a file. This is how it, and library(plunit), enter a module. Loading each
# from the open stream instead would abort SWI-Prolog 9.0 when the file is consulted again.
_OPENING = """\
% {path}.pl

:- '$set_source_module'({module}).
:- set_module(base(system)).
{exports}
"""


@dataclass(frozen=True)
class _Source:
    path: str
    text: str
    module: str
    exports: list[str]

    def imported(self, directive: re.Match[str]) -> "_Source":
        folder = posixpath.dirname(self.path)
        return _read(posixpath.normpath(posixpath.join(folder, directive[1])))


def solver_text(owner: str) -> str:
    """The backward queries, and all that they import, with `owner` in each module's name."""
    sources = _with_imports(_questions(), set())
    modules = "|".join(source.module for source in sources)
    mention = re.compile(rf"(?<=module'\()(?:{modules})\b|\b(?:{modules})(?=:)")
    text = "\n\n\n".join(_detached(source).strip() for source in sources)
    return f"{_HEADING}\n\n\n" + mention.sub(lambda found: _renamed(found[0], owner), text)


def questions_module(owner: str) -> str:
    """The module of the backward queries in `solver_text`, as an atom."""
    return _renamed(_questions().module, owner)


def _renamed(module: str, owner: str) -> str:
    return terms.atom(f"{module} for {owner}")


def _questions() -> _Source:
    return _read(f"analysis/{QUERY_LIBRARY}")


@cache
def _read(path: str) -> _Source:
    text = files("symrules._prolog").joinpath(f"{path}.pl").read_text(encoding="utf-8")
    header = _HEADER.search(text)
    assert header is not None
    return _Source(path, text, header[1], _indicators(header[2]))


def _indicators(text: str) -> list[str]:
    return _INDICATOR.findall(_COMMENT.sub("", text))


def _with_imports(source: _Source, seen: set[str]) -> list[_Source]:
    """The sources that are not yet `seen`, each after those that it imports."""
    if source.path in seen:
        return []
    seen.add(source.path)
    imported = map(source.imported, _LOCAL_IMPORT.finditer(source.text))
    return [*(each for other in imported for each in _with_imports(other, seen)), source]


def _detached(source: _Source) -> str:
    """The text with imports from modules in place of files, and blind to the module `user`."""

    def imports(directive: re.Match[str]) -> str:
        other = source.imported(directive)
        predicates = other.exports if directive[2] is None else _indicators(directive[2])
        return "\n".join(f":- import({other.module}:{each})." for each in predicates)

    exports = "\n".join(f":- export({each})." for each in source.exports)
    opening = _OPENING.format(path=source.path, module=source.module, exports=exports)
    text = _HEADER.sub(lambda _: opening, source.text, count=1)
    return _LOCAL_IMPORT.sub(imports, text)
