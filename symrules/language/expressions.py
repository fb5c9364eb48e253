"""From lark's trees to terms, conditions and literals."""

import re
from datetime import datetime
from typing import Any, cast

from lark import Token, Tree

from symrules.errors import Position, RuleError, quoted
from symrules.language.relation_syntax import read_aggregate, read_atom
from symrules.language.words import is_bare, unquote
from symrules.rules import (
    MAX_DEPTH,
    Arithmetic,
    Between,
    Compare,
    Concept,
    Condition,
    Constant,
    Expression,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Term,
    Variable,
    all_of,
)
from symrules.schema import Label

Syntax = Tree[Any] | Token

TOO_DEEP = f"this is nested more than {MAX_DEPTH} deep, which is the limit; simplify it"
_MAX_DIGITS = 400
_HYPHENATED = re.compile(r"[^\W\d]\w*-[^\W\d]")


class ExpressionReader:
    """Reads the parts of statements, noting where each stood in one text."""

    def __init__(self, text: str, source: str) -> None:
        self.source = source
        self.lines = text.split("\n")
        self.declared: dict[str, frozenset[str]] = {}  # the categories of each column so far

    def position(self, line: int, column: int) -> Position:
        return Position(self.source, line, column, self.lines[line - 1])

    def at(self, syntax: Syntax) -> Position:
        token = first_token(syntax)
        return self.position(cast(int, token.line), cast(int, token.column))

    def text(self, token: Token) -> str:
        """A word, or what stands within quotes."""
        try:
            return token.value if token.type == "WORD" else unquote(token.value)
        except ValueError:
            message = "bad escape; write a backslash as \\\\, and others as in JSON"
            raise RuleError(message, self.at(token)) from None

    def constant(self, syntax: Syntax) -> Constant:
        at = self.at(syntax)
        if isinstance(syntax, Tree):
            spelling = "".join(map(str, syntax.children))
            return Constant(float(spelling), spelling, at=at)
        match syntax.type:
            case "NUMBER":
                return Constant(float(syntax), syntax.value, at=at)
            case "TRUE" | "FALSE":
                return Constant(syntax == "true", at=at)
            case "DATE":
                try:
                    return Constant(datetime.fromisoformat(syntax), syntax.value, at=at)
                except ValueError:
                    raise RuleError(f"no such date as {syntax}; write year-month-day", at) from None
        return Constant(self.text(syntax), at=at)

    def label(self, syntax: Syntax) -> Label:
        if isinstance(syntax, Token) and syntax.type == "WORD":
            return str(syntax.value)
        constant = self.constant(syntax)
        spelling = constant.spelling or ""
        if spelling.lstrip("-").isdigit() and len(spelling) < _MAX_DIGITS:
            return int(spelling)
        return spelling if isinstance(constant.value, datetime) else constant.value

    def condition(self, syntax: Syntax, depth: int = 0) -> Condition:
        expression = self.expression(syntax, depth)
        if isinstance(expression, Name):
            return Concept(expression.name, at=expression.at)
        if not isinstance(expression, Condition):
            hint = "compare it with something"
            match expression:
                case Arithmetic(Name(name), "+", Name() | Variable()):
                    hint += f", or give a closure its two ends, as in {name[:40]}+(a, b)"
            raise RuleError(f"this is a value, not a test; {hint}", expression.at)
        return expression

    def term(self, syntax: Syntax, depth: int) -> Term:
        expression = self.expression(syntax, depth)
        if isinstance(expression, Term):
            return expression
        raise RuleError('this is a test, not a value; join tests by "and" or "or"', self.at(syntax))

    def expression(self, syntax: Syntax, depth: int = 0) -> Expression:
        if isinstance(syntax, Token):
            if syntax.type in ("WORD", "QUOTED_NAME"):
                return Name(self.text(syntax), at=self.at(syntax))
            if syntax.type == "VARIABLE":
                return Variable(syntax[1:], at=self.at(syntax))
            return self.constant(syntax)
        if depth == MAX_DEPTH:
            raise RuleError(TOO_DEEP, self.at(syntax))
        return self._compound(syntax, depth + 1)

    def _compound(self, tree: Tree[Any], depth: int) -> Expression:
        parts: list[Any] = tree.children
        match tree.data:
            case "all":
                return all_of([self.condition(part, depth) for part in parts])
            case "any":
                return _any_of([self.condition(part, depth) for part in parts])
            case "call":
                return read_atom(self, tree, depth)
            case "aggregate":
                return read_aggregate(self, tree, depth)
            case "negation":
                return Not(self.condition(parts[1], depth), at=self.at(tree))
            case "negative" if getattr(parts[1], "type", None) == "NUMBER":
                return self.constant(tree)
            case "negative":
                return Negative(self.term(parts[1], depth), at=self.at(tree))
        return self._infix(tree.data, self.term(parts[0], depth), parts[1:], depth)

    def _infix(self, kind: str, left: Term, rest: list[Any], depth: int) -> Expression:
        if kind == "missing":
            return Missing(left, rest[0] is not None, at=left.at)
        if kind == "member":
            values = tuple(map(self.constant, rest[1:]))
            return Member(left, values, rest[0] is not None, at=left.at)
        symbol = rest[0].value
        is_value = symbol in ("=", "!=") and getattr(rest[1], "type", None) in ("WORD", "STRING")
        right = self._value(left, rest[1]) if is_value else self.term(rest[1], depth)
        if symbol in ("=", "!=") and isinstance(right, Arithmetic) and _is_hyphenated(right):
            raise RuleError("a value with a hyphen needs double quotes", right.at)
        if kind == "compare":
            return Compare(left, symbol, right, at=left.at)
        if kind == "arithmetic":
            return Arithmetic(left, symbol, right, at=left.at)
        if symbol[0] != rest[2][0]:
            raise RuleError("a range must run one way, as in 18 <= age < 65", self.at(rest[2]))
        return Between(left, symbol, right, rest[2].value, self.term(rest[3], depth), at=left.at)

    def _value(self, term: Term, token: Token) -> Constant:
        """Quotes say that a word is no column, so they stay unless a declaration says so too."""
        constant = self.constant(token)
        word = constant.category
        is_declared = isinstance(term, Name) and word in self.declared.get(term.name, ())
        if token.type == "STRING" and is_bare(word) and not is_declared:
            return Constant(word, quoted(word), at=constant.at)
        return constant


def first_token(syntax: Syntax) -> Token:
    while isinstance(syntax, Tree):
        syntax = next(child for child in syntax.children if child is not None)
    return syntax


def _is_hyphenated(term: Arithmetic) -> bool:
    return term.at is not None and bool(_HYPHENATED.match(term.at.line_text, term.at.column - 1))


def _any_of(conditions: list[Condition]) -> Or:
    groups = (each.operands if isinstance(each, Or) else (each,) for each in conditions)
    return Or(tuple(operand for group in groups for operand in group))
