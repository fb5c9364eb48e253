"""Parsing SQL with sqlglot, and finding the one CASE in it."""

import sys
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from symrules.errors import Position, RuleError
from symrules.importers.source import SourceText
from symrules.language.expressions import TOO_DEEP
from symrules.rules import MAX_DEPTH

# SQLite's reader takes every way to quote a name: "a", `a` and [a].
_DIALECT = SQLite()
_NESTING = {TokenType.L_PAREN: 1, TokenType.CASE: 1, TokenType.R_PAREN: -1, TokenType.END: -1}
_KEYWORDS: dict[type, TokenType] = {exp.Case: TokenType.CASE, exp.Select: TokenType.SELECT}
_OPENINGS = (TokenType.CASE, TokenType.SELECT, TokenType.L_PAREN)
_EXPECTED = "give CASE ... END, or SELECT CASE ... END AS name FROM table"
# sqlglot's parser goes down through some 25 calls for each level of nesting.
_CALLS_PER_LEVEL = 40
# It also backtracks, for ever on some nested types. Honest SQL makes a few nodes for each token.
_NODES_PER_TOKEN = 10


class Query:
    """The `decision` in a text, and the `alias` that names it.

    `steps` has the words of the subquery with which our own export reads cells. It is not parsed.
    """

    def __init__(self, source: SourceText) -> None:
        self.source = source
        self._tokens, steps = split_steps(source)
        self.steps = words(steps)
        self.steps_at = source.at(steps[0].start) if steps else None
        self.alias: exp.Expr | None = None
        self.decision = self._decision(self._parse())

    def at(self, node: exp.Expr) -> Position:
        return self.source.at(self._offset(node))

    def error(self, message: str, node: exp.Expr) -> RuleError:
        return RuleError(message, self.at(node))

    def _offset(self, node: exp.Expr) -> int:
        """sqlglot notes where names, literals and calls stand, but not where keywords do."""
        if "start" in node.meta:
            return int(node.meta["start"])
        if isinstance(node, exp.Null) and isinstance(node.parent, exp.If | exp.Case):
            branch = node.parent.args["ifs"][-1] if node.arg_key == "default" else node.parent
            after = max(_starts(branch), default=0)
            for before, token in zip(self._tokens, self._tokens[1:], strict=False):
                is_outcome = before.token_type in (TokenType.THEN, TokenType.ELSE)
                if is_outcome and token.token_type is TokenType.NULL and token.start > after:
                    return token.start
        if (first := min(_starts(node), default=None)) is None:
            return self._offset(node.parent) if node.parent else self._tokens[0].start
        if keyword := _KEYWORDS.get(type(node)):
            before_it = self._tokens[: bisect_right(self._tokens, first, key=lambda t: t.start)]
            return next((t.start for t in reversed(before_it) if t.token_type is keyword), first)
        return first

    def _parse(self) -> exp.Expr:
        tokens, source = self._tokens, self.source
        if not tokens or tokens[0].token_type not in _OPENINGS:
            raise RuleError(f"expected CASE or SELECT; {_EXPECTED}", self._start())
        for token, depth in zip(tokens, _depths(tokens), strict=True):
            if depth > MAX_DEPTH:
                raise RuleError(TOO_DEEP, source.at(token.start))
        parser = _DIALECT.parser(max_nodes=_NODES_PER_TOKEN * len(tokens))
        try:
            parsed = parser.parse(tokens, source.text)
        except ParseError as error:
            if isinstance(error.__cause__, RecursionError):
                raise error.__cause__ from None
            fault = error.errors[0] if error.errors else {}
            place = fault.get("line"), fault.get("col")
            culprit = next((t for t in tokens if (t.line, t.col) == place), tokens[-1])
            message = "cannot read the SQL here; look for a missing word, comma or bracket"
            raise RuleError(message, source.at(culprit.start)) from None
        first, *others = (s for s in parsed if s and not isinstance(s, exp.Semicolon))
        if others:
            raise self.error("this is a second statement; import one at a time", others[0])
        return first

    def _start(self) -> Position:
        return self.source.at(self._tokens[0].start if self._tokens else 0)

    def _decision(self, node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Alias):
            self.alias = self.alias or node.args["alias"]
        if isinstance(node, exp.Alias | exp.Paren | exp.Subquery):
            return self._decision(node.this)
        if not isinstance(node, exp.Select):
            # Our export of a model with no rules is just the default.
            if isinstance(node, exp.Case | exp.If) or self.steps:
                return node
            raise self.error(f"this is no CASE; {_EXPECTED}", node)
        for clause in filter(None, [node.args.get("from_"), *node.args.get("joins", ())]):
            if not isinstance(clause.this, exp.Table) or node.args.get("with_"):
                message = "a subquery may change the columns; import the CASE alone"
                raise self.error(f"{message}, and give the model that subquery's rows", clause)
        found = [each for each in node.expressions if each.find(exp.Case)] or node.expressions
        if len(found) != 1:
            raise self.error(f"expected one CASE; {_EXPECTED}", found[1] if found else node)
        return self._decision(found[0])


def split_steps(source: SourceText) -> tuple[list[Token], list[Token]]:
    """The tokens outside and inside our export's `FROM (WITH step1 ...) AS cells`."""
    tokenizer = _DIALECT.tokenizer()
    try:
        tokens = tokenizer.tokenize(source.text)
    except TokenError:
        done = tokenizer.tokens[-1].end + 1 if tokenizer.tokens else 0
        start = len(source.text) - len(source.text[done:].lstrip())
        raise RuleError("a quote or a comment is not closed", source.at(start)) from None
    for start, token in enumerate(tokens):
        if token.token_type is TokenType.FROM and _reads(tokens, start, "from ( with step1"):
            depths = enumerate(_depths(tokens[start + 1 :]), start + 2)
            end = next((index for index, depth in depths if depth == 0), start)
            if _reads(tokens, end, "as cells"):
                return tokens[:start] + tokens[end + 2 :], tokens[start:end]
            break
    return tokens, []


def words(tokens: list[Token]) -> list[str]:
    """What tokens say, whatever their layout and the case of their keywords."""
    exact = (TokenType.STRING, TokenType.IDENTIFIER)
    return [repr(each.text) if each.token_type in exact else each.text.lower() for each in tokens]


def _reads(tokens: list[Token], start: int, phrase: str) -> bool:
    expected = phrase.split()
    return words(tokens[start : start + len(expected)]) == expected


def _depths(tokens: list[Token]) -> Iterator[int]:
    return accumulate(_NESTING.get(token.token_type, 0) for token in tokens)


def _starts(node: exp.Expr) -> Iterator[int]:
    return (each.meta["start"] for each in node.walk() if "start" in each.meta)


@contextmanager
def room_to_nest(source: SourceText) -> Iterator[None]:
    """Let Python recurse as far as the deepest SQL that we admit needs, and no further."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _CALLS_PER_LEVEL * MAX_DEPTH)
    try:
        yield
    except RecursionError:
        raise RuleError(TOO_DEEP, source.at(0)) from None
    finally:
        sys.setrecursionlimit(limit)
