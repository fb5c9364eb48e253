"""Reading atoms and aggregates."""

from __future__ import annotations

import re
from typing import Any, Protocol

from lark import Token, Tree

from symrules.errors import Position, RuleError
from symrules.rules import (
    Aggregate,
    Anything,
    Atom,
    Binding,
    Condition,
    Expression,
    Field,
    Term,
    Variable,
)

# The lexer takes the words up to `of` as one token, so that none of them is reserved.
_OPENING = re.compile(r"(\w+)\s+(?:(.+?)\s+)?of")


class Reader(Protocol):
    """What is needed here of `ExpressionReader`."""

    def at(self, syntax: Any) -> Position: ...
    def text(self, token: Token) -> str: ...
    def condition(self, syntax: Any, depth: int) -> Condition: ...
    def term(self, syntax: Any, depth: int) -> Term: ...
    def expression(self, syntax: Any, depth: int) -> Expression: ...


def read_atom(reader: Reader, tree: Tree[Any], depth: int) -> Atom:
    parts: list[Any] = tree.children
    name, plus, *arguments = parts
    read = tuple(_argument(reader, argument, depth) for argument in arguments)
    return Atom(reader.text(name), read, plus is not None, at=reader.at(name))


def read_aggregate(reader: Reader, tree: Tree[Any], depth: int) -> Aggregate:
    parts: list[Any] = tree.children
    opening, body = parts
    words, at = _OPENING.fullmatch(opening), reader.at(opening)
    assert words is not None
    function: Any = words[1]
    if function == "count" and words[2]:
        raise RuleError('"count" counts rows, so it takes no column; write "count of"', at)
    if function != "count" and not words[2]:
        raise RuleError(f'name a column or a variable, as in "{function} amount of"', at)
    over: Field | Variable | None = None
    if words[2] and words[2][0] == "?":
        over = Variable(words[2][1:], at=at)
    elif words[2]:
        kind = "QUOTED_NAME" if words[2][0] == "`" else "WORD"
        over = Field(reader.text(Token.new_borrow_pos(kind, words[2], opening)), at=at)
    return Aggregate(function, over, reader.condition(body, depth), at=at)


def _argument(reader: Reader, syntax: Any, depth: int) -> Expression:
    if isinstance(syntax, Tree) and syntax.data == "binding":
        parts: list[Any] = syntax.children
        column, value = parts
        term = Anything(at=reader.at(value)) if value == "_" else reader.term(value, depth)
        return Binding(reader.text(column), term, at=reader.at(column))
    return Anything(at=reader.at(syntax)) if syntax == "_" else reader.expression(syntax, depth)
