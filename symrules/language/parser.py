"""From text to statements, with their comments and blank lines."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark, Token, Tree

from symrules.errors import ParseError, Position, RuleError, quoted, suggestion
from symrules.language.expressions import ExpressionReader, Syntax, first_token
from symrules.language.fixes import span_of
from symrules.language.recovery import MAX_FAULTS, StatementParser
from symrules.language.score_syntax import read_score
from symrules.language.words import CONVENTIONS
from symrules.rules import (
    ALWAYS,
    FORMAT_VERSION,
    Ban,
    Blank,
    Comment,
    Declaration,
    Define,
    Direction,
    Relation,
    Rule,
    RuleFile,
    ScoreRule,
    Statement,
    Use,
    negated,
    without_spare_blanks,
)
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Label, Reading, Target
from symrules.support.collector import collector_paused

MAX_TESTS = 2_000
_CONVENTIONS_OF = {Kind.NUMBER: (".", ","), Kind.INTEGER: (".", ","), Kind.DATE: ("dmy", "mdy")}
_FORMAT_LINE = re.compile(r"^format[ \t]+([0-9]{1,9})\b", re.MULTILINE)


class Written(NamedTuple):
    statement: Statement
    tokens: list[Any]


class Parsed(NamedTuple):
    """A text's sound statements, as a file and one by one, and the faults of the others."""

    file: RuleFile
    written: list[Written]
    faults: tuple[ParseError, ...]


def parse_file(text: str, source: str = "<text>") -> RuleFile:
    """Parse a rule file without checking its names or types. `source` names it in errors.

    Raises the first fault, with all of them in `faults`.
    """
    file, _, faults = parse_leniently(text, source)
    if faults:
        faults[0].faults = faults
        raise faults[0]
    return file


@collector_paused()
def parse_leniently(text: str, source: str) -> Parsed:
    return _FileReader(plain_text(text), source).read()


def plain_text(text: str) -> str:
    """The text whose lines and columns positions count."""
    return re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))


@cache
def _lark() -> Lark:
    grammar = files("symrules._grammar").joinpath("rules.lark").read_text(encoding="utf-8")
    # The basic lexer reserves keywords everywhere; the contextual one would let some slip by.
    return Lark(grammar, parser="lalr", lexer="basic")


class _FileReader(ExpressionReader):
    def __init__(self, text: str, source: str) -> None:
        super().__init__(text, source)
        self.whole_text = text
        self.tokens: list[Any] = []
        self.target_name: str | None = None
        self.written: list[Written] = []
        self.faults: list[ParseError] = []
        self.other_targets: set[str] = set()

    def read(self) -> Parsed:
        try:
            version = self._format()
        except ParseError as fault:
            return Parsed(RuleFile("", ()), [], (fault,))
        parser = StatementParser(_lark(), self, self.whole_text)
        parts: list[Any] = parser.parts
        self.tokens = parser.tokens
        statements = without_spare_blanks(self._statements(parts))
        digests = [part.split()[1] for part in parts if getattr(part, "type", "") == "FINGERPRINT"]
        fingerprint, _, seal = (digests or [""])[-1].partition("-")
        name = self.target_name or ""
        file = RuleFile(name, statements, fingerprint or None, seal or None, version)
        faults = sorted(parser.faults + self.faults, key=_line_of)
        return Parsed(file, self.written, tuple(faults[:MAX_FAULTS]))

    def _format(self) -> int:
        """Read before parsing, since a later format may not parse at all."""
        version = FORMAT_VERSION
        for found in _FORMAT_LINE.finditer(self.whole_text):
            if not 1 <= (version := int(found[1])) <= FORMAT_VERSION:
                raise ParseError(
                    f"this file is in format {version}, but this symrules reads formats 1 to "
                    f"{FORMAT_VERSION}; upgrade symrules",
                    self.position(self.whole_text.count("\n", 0, found.start()) + 1, 1),
                )
        return version

    def _statements(self, parts: list[Syntax]) -> Iterator[Statement]:
        """Statements with what lies between; a comment inside a statement moves above it."""
        offsets = [token.start_pos for token in self.tokens]
        starts = [bisect_left(offsets, first_token(part).start_pos or 0) for part in parts]
        ends = [*starts[1:], len(offsets)]
        # Only a comment can follow the last token of a line.
        last_column = {token.line: token.end_column for token in self.tokens}
        done = 0
        for part, start, end in zip(parts, starts, ends, strict=False):
            first, last = self.tokens[start].line, self.tokens[end - 1].line
            yield from self._gap(done, first - 1)
            for line in range(first, last):
                yield from self._comment(line, last_column.get(line, 1))
            if isinstance(part, Tree):
                yield from self._if_sound(part, self.tokens[start:end])
            if end == len(offsets) or self.tokens[end].line > last:
                yield from self._comment(last, last_column[last], trailing=isinstance(part, Tree))
            done = last
        yield from self._gap(done, len(self.lines))

    def _if_sound(self, tree: Tree[Any], tokens: list[Any]) -> list[Statement]:
        try:
            _refuse_too_many_tests(tokens, self.at(tree))
            statement = self._statement(tree, wrapped=tokens[0].line < tokens[-1].line)
        except RuleError as fault:
            if len(self.faults) < MAX_FAULTS:
                self.faults.append(
                    ParseError(fault.message, span_of(fault.position or self.at(tree)))
                )
            return []
        self.written.append(Written(statement, tokens))
        return [statement]

    def _gap(self, after: int, through: int) -> Iterator[Statement]:
        for line in range(after + 1, through + 1):
            yield from self._comment(line, 1) or [Blank()]

    def _comment(self, line: int, column: int, trailing: bool = False) -> list[Statement]:
        rest = self.lines[line - 1][column - 1 :].strip()
        return [Comment(rest[1:], trailing)] if rest else []

    def _statement(self, tree: Tree[Any], wrapped: bool) -> Statement:
        parts: list[Any] = tree.children
        match tree.data:
            case "rule":
                name, _, body, target, _, label, counts = parts
                return Rule(
                    self.condition(body),
                    name=None if name is None else self.text(name),
                    counts=self._counts(counts),
                    wrapped=wrapped,
                    **self._verdict(tree, target, label),
                )
            case "score":
                return read_score(self, tree)
            case "score_rule":
                name, _, body, score, sign, amount, counts = parts
                term = self.term(amount, 0)
                return ScoreRule(
                    ALWAYS if body is None else self.condition(body),
                    self.text(score),
                    negated(term) if sign == "-=" else term,
                    None if name is None else self.text(name),
                    self._counts(counts),
                    wrapped,
                    score_at=self.at(score),
                    at=self.at(tree),
                )
            case "direction":
                word, label, _, column = parts
                outcome, at = self.label(label), self.at(label)
                return Direction(
                    word == "rising", outcome, self.text(column), outcome_at=at, at=self.at(column)
                )
            case "default":
                _, target, _, label, counts = parts
                verdict = self._verdict(tree, target, label)
                return Rule(ALWAYS, counts=self._counts(counts), **verdict)
            case "ban":
                *opening, label, _, body = parts
                target = opening[1] if opening[1:] else None
                return Ban(body=self.condition(body), **self._verdict(tree, target, label))
            case "define":
                return Define(self.text(parts[1]), self.expression(parts[2]), at=self.at(parts[1]))
            case "use":
                return Use(self.text(parts[1]), at=self.at(parts[1]))
            case "relation":
                return self._relation(*parts[1:])
        subject = (self._target if tree.data == "target" else self._column)(*parts[1:-1])
        if counts := self._counts(parts[-1], str):
            subject = replace(subject, counts=counts)
        return Declaration(subject, at=self.at(parts[1]))

    def _name_target(self, token: Token) -> str:
        name = self.text(token)
        if self.target_name is None:
            self.target_name = name
        elif name != self.target_name and name not in self.other_targets:
            # Each is reported once, since it may be the first that is misspelt.
            self.other_targets.add(name)
            hint = suggestion(name, [self.target_name])
            raise RuleError(f"{quoted(name)} is not the target{hint}", self.at(token))
        return name

    def _verdict(self, tree: Tree[Any], target: Token | None, label: Syntax) -> dict[str, Any]:
        if target is not None:
            self._name_target(target)
        return {"outcome": self.label(label), "outcome_at": self.at(label), "at": self.at(tree)}

    def _counts(
        self, tree: Tree[Any] | None, read: Callable[[Any], Label] | None = None
    ) -> tuple[tuple[Label, float], ...] | None:
        if tree is None:
            return None
        parts: list[Any] = tree.children
        keys = map(read or self.label, parts[::2])
        counts = tuple(zip(keys, map(float, parts[1::2]), strict=True))
        if not math.isfinite(2 * sum(count for _, count in counts)):
            raise RuleError("these counts are too large; delete them", self.at(tree))
        return counts

    def _target(self, name: Token, listing: Tree[Any], settings: Tree[Any] | None) -> Target:
        domain = listing.children
        kind = _kind(domain)
        if kind in (Kind.TEXT, Kind.DATE) or domain[-1] == "...":
            raise RuleError('list the classes of the target, or write "number"', self.at(domain[0]))
        classes = (False, True) if kind is Kind.BOOLEAN else () if kind else map(self.label, domain)
        reading = self._reading(settings, kind or Kind.NUMBER)
        return Target(self._name_target(name), tuple(classes), reading)

    def _column(self, token: Token, listing: Tree[Any], settings: Tree[Any] | None) -> Column:
        name, kind = self.text(token), _kind(listing.children)
        is_partial = listing.children[-1] == "..."
        constants = [] if kind else [self.constant(c) for c in listing.children if c != "..."]
        categories = tuple(dict.fromkeys(constant.category for constant in constants))
        if kind is Kind.BOOLEAN or (constants and all(type(c.value) is bool for c in constants)):
            kind, categories, is_partial = Kind.BOOLEAN, BOOLEAN_CATEGORIES, False
        kind = kind or Kind.TEXT
        self.declared[name] = frozenset(categories)
        return Column(name, kind, categories, is_partial, self._reading(settings, kind))

    def _relation(self, token: Token, *listed: Tree[Any]) -> Relation:
        columns: dict[str, Column] = {}
        entities = set()
        for each in listed:
            parts: list[Any] = each.children
            column, word, settings = parts
            name, kind = self.text(column), Kind.TEXT if word is None else _kind([word])
            if name in columns:
                raise RuleError(f"the column {quoted(name)} is listed twice", self.at(column))
            if kind is None:
                message = f"no type {quoted(word)}{suggestion(word, map(str, Kind))}"
                raise RuleError(message, self.at(word))
            if word is None:
                entities.add(name)
            categories = BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else ()
            columns[name] = Column(name, kind, categories, reading=self._reading(settings, kind))
        name = self.text(token)
        return Relation(name, tuple(columns.values()), frozenset(entities), at=self.at(token))

    def _reading(self, settings: Tree[Any] | None, kind: Kind) -> Reading:
        gaps, convention = [], None
        choices = {CONVENTIONS[code]: code for code in _CONVENTIONS_OF.get(kind, ())}
        for setting in settings.children if settings else ():
            if setting.data == "gap":
                gaps.append(self.constant(setting.children[0]).category)
            elif (words := " ".join(map(str, setting.children))) not in choices:
                hint = suggestion(words, [*choices, "missing CODE"])
                message = f"a {kind} column has no setting {quoted(words)}{hint}"
                raise RuleError(message, self.at(setting))
            elif convention:
                message = f"this already has {quoted(CONVENTIONS[convention])}; keep one"
                raise RuleError(message, self.at(setting))
            else:
                convention = choices[words]
        return Reading(tuple(dict.fromkeys(gaps)), convention)


def _line_of(fault: ParseError) -> int:
    return fault.position.line if fault.position else 0


def _refuse_too_many_tests(tokens: list[Token], at: Position) -> None:
    if len(tokens) > MAX_TESTS and sum(token in ("and", "or") for token in tokens) >= MAX_TESTS:
        raise RuleError(f"this joins more than {MAX_TESTS:,} tests, which is the limit", at)


def _kind(domain: list[Syntax]) -> Kind | None:
    """The type that a declaration names, or None if it lists values."""
    return Kind(str(domain[0])) if len(domain) == 1 and domain[0] in tuple(Kind) else None
