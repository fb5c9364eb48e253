"""Prolog files of ground facts, read as tables without starting Prolog.

A list or a compound term is a cell whose text is its spelling without spaces. Its parts are
rows of the derived relations `MEMBER` and `FUNCTOR`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import numpy as np

from symrules.data.table import Cells, Table
from symrules.errors import DataError, Position
from symrules.relations.query import FUNCTOR, MEMBER
from symrules.schema import Column, Kind, to_days

MAX_DEPTH = 100  # of nested terms; far more than data needs, and well within Python's stack

_LAYOUT = r"(?:\s++|%[^\n]*+|/\*.*?\*/)*+"
_NAME = r"[a-z]\w*+"
_NUMBER = r"-?[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]++)?+"
_ESCAPE = r"\\(?:x[0-9a-fA-F]++\\?|[0-7]++\\?|.)"
_QUOTED = rf"""'(?:[^'\\]++|''|{_ESCAPE})*+'|"(?:[^"\\]++|""|{_ESCAPE})*+\""""
_END = r"\.(?=\s|%|\Z)"
_SIMPLE = rf" *+(?:{_NAME}|{_NUMBER}|'[^'\\,]*+') *+"
# Most facts have simple arguments only, and one match reads such a fact whole.
_FLAT_FACT = re.compile(rf"{_LAYOUT}({_NAME})\(({_SIMPLE}(?:,{_SIMPLE})*+)\){_END}", re.S)
_TOKEN = re.compile(
    rf"{_LAYOUT}(?P<token>(?P<end>{_END})|(?P<character>0'(?:{_ESCAPE}|''|.))|(?P<number>{_NUMBER})"
    rf"|(?P<name>{_QUOTED}|\w++|[-+*/\\^<>=~:.?@#&$]++)(?P<opens>\()?|.|\Z)",
    re.S,
)
_IS_NUMBER, _IS_NAME = re.compile(_NUMBER), re.compile(_NAME)
_IS_LONG = re.compile(r"-?[0-9]{16,}")
_IS_DATE = re.compile(r"'[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.]+)?'")
_ESCAPES = re.compile(rf"""\\u[0-9a-fA-F]{{4}}|\\U[0-9a-fA-F]{{8}}|{_ESCAPE}|''|\"\"""", re.S)
_LETTERS = dict(zip("abfnrtves\n", [*"\a\b\f\n\r\t\v\x1b ", ""], strict=True))


class NotAFact(DataError):
    """A clause that only Prolog can read: it has a body, a variable, an operator or a fault."""


class Facts:
    """The facts of any number of files. A cell is held as Prolog spells it."""

    def __init__(self) -> None:
        self._cells: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._terms: set[str] = set()

    def add(self, text: str, source: str) -> None:
        """Take all the facts of a text, or none if it has a clause that is `NotAFact`."""
        parser = _Parser(text, source)
        parser.read()
        for predicate, cells in parser.cells.items():
            self._cells[predicate] += cells
        for term, (name, parts) in parser.terms.items():
            if term not in self._terms:
                self._terms.add(term)
                for row in [[part] for part in parts] if name == MEMBER else [parts]:
                    self._cells[name, len(row) + 1] += [term, *row]

    def tables(self) -> Iterator[tuple[str, Table]]:
        for (name, arity), cells in sorted(self._cells.items()):
            columns = (_column(str(at + 1), cells[at::arity]) for at in range(arity))
            yield name, Table.of(columns, len(cells) // arity)


class _Parser:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source, self.at = text, source, 0
        self.cells: dict[tuple[str, int], list[str]] = defaultdict(list)
        self.terms: dict[str, tuple[str, list[str]]] = {}

    def read(self) -> None:
        while True:
            while flat := _FLAT_FACT.match(self.text, self.at):
                arguments = flat[2].split(",")
                self.cells[flat[1], len(arguments)] += arguments
                self.at = flat.end()
            token = self._next()
            if not token["token"]:
                return
            if token["name"] in (":-", "?-"):
                self._directive()
                continue
            name = _unquoted(self._name(token))
            if token["opens"]:
                arguments = self._arguments(")", 0)
                self.cells[name, len(arguments)] += arguments
            if not (token := self._next())["end"]:
                raise self._fault(token)

    def _directive(self) -> None:
        """Skip it, except that `dynamic p/2` says that p exists even if it has no facts."""
        start = self.at
        while not (token := self._next())["end"]:
            if not token["token"]:
                raise self._fault(token)
        if re.match(r"\s*dynamic\b", directive := self.text[start : self.at]):
            for name, arity in re.findall(rf"\b({_NAME}) */ *([1-9][0-9]?)\b", directive):
                self.cells.setdefault((name, int(arity)), [])

    def _arguments(self, closing: str, depth: int) -> list[str]:
        arguments, token = [], self._next()
        if closing == "]" == token["token"]:
            return []
        while True:
            arguments.append(self._term(token, depth))
            token = self._next()
            if (mark := token["token"]) == closing:
                return arguments
            if mark != ",":
                raise self._fault(token)
            token = self._next()

    def _term(self, token: re.Match[str], depth: int) -> str:
        if depth > MAX_DEPTH:
            raise DataError(f"terms are nested more than {MAX_DEPTH} deep", self._position(token))
        if token["number"]:
            return token["number"]
        if token["token"] == "[":
            parts = self._arguments("]", depth + 1)
            term, name = f"[{','.join(parts)}]", MEMBER
        elif token["opens"]:
            functor, parts = self._name(token), self._arguments(")", depth + 1)
            term, name = f"{functor}({','.join(parts)})", FUNCTOR + _unquoted(functor)
        else:
            return self._name(token)
        self.terms[term] = name, parts
        return term

    def _name(self, token: re.Match[str]) -> str:
        """An atom or a string, in quotes only if it needs them."""
        name = token["name"]
        if not name or name[0] == "_" or name[0].isupper():
            raise self._fault(token)
        return name[1:-1] if name[0] in "'\"" and _IS_NAME.fullmatch(name[1:-1]) else name

    def _next(self) -> re.Match[str]:
        token = _TOKEN.match(self.text, self.at)
        assert token is not None
        self.at = token.end()
        return token

    def _position(self, token: re.Match[str]) -> Position:
        at = token.start("token")
        start = self.text.rfind("\n", 0, at) + 1
        line = self.text[start:].partition("\n")[0]
        return Position(self.source, self.text.count("\n", 0, at) + 1, at - start + 1, line)

    def _fault(self, token: re.Match[str]) -> NotAFact:
        message = "this is not a plain fact; write it like parent(ann, 'Bob'), and end with a stop"
        return NotAFact(message, self._position(token))


def _unquoted(spelling: str) -> str:
    quote = spelling[0]
    if quote not in "'\"" or spelling[-1] != quote:
        return spelling

    def character(match: re.Match[str]) -> str:
        escape = match[0]
        if escape[0] != "\\":
            return quote if escape[0] == quote else escape
        if escape[1] in "01234567":
            code = int(escape.strip("\\"), 8)
        elif escape[1] in "xuU" and len(escape) > 2:
            code = int(escape[2:].rstrip("\\"), 16)
        else:
            return _LETTERS.get(escape[1], escape[1])
        return chr(code) if code < 0x110000 else escape

    return _ESCAPES.sub(character, spelling[1:-1])


def _column(name: str, cells: list[str]) -> Cells:
    """Numbers if all the cells are numbers, dates if all are quoted ISO dates, or else text."""
    code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
    spellings = [cell.strip() for cell in code_of]
    if all(_IS_NUMBER.fullmatch(each) and not _IS_LONG.fullmatch(each) for each in spellings):
        values = np.array(spellings, np.float64)
        kind = Kind.INTEGER if np.array_equal(values, np.floor(values)) else Kind.NUMBER
        return Cells(Column(name, kind), values[codes])
    if all(map(_IS_DATE.fullmatch, spellings)):
        with suppress(ValueError):  # Such as 2024-99-01, which is a code.
            days = [to_days(datetime.fromisoformat(each[1:-1])) for each in spellings]
            return Cells(Column(name, Kind.DATE), np.array(days)[codes])
    return Cells(Column(name, Kind.TEXT, tuple(map(_unquoted, spellings))), codes)
