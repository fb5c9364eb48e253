"""What may be typed at the cursor. It goes by the words before it, so the line need not parse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Role

from symrules.editor.document import Document, unquoted
from symrules.errors import Position, Span
from symrules.language.highlight import NAME, PIECE
from symrules.language.words import KEYWORDS, SOFT_KEYWORDS, print_label, print_name
from symrules.rules import (
    Ban,
    Compare,
    Constant,
    Declaration,
    Define,
    Expression,
    Member,
    Name,
    Relation,
    Rule,
    Score,
    ScoreRule,
    Statement,
    children,
    walk,
)
from symrules.schema import Column, Kind, Label, Target

# Lines and characters before the cursor that give its context; more would only cost time.
_LINES_BACK, _CHARACTERS_BACK = 5, 1_000
_BEFORE_VALUE = re.compile(rf"(?<!\w)({NAME})\s*(?:!?=|(?:\snot)?\s+in\s*\{{(?:[^{{}}]*,)?)\s*$")
_BEFORE_CLASS = re.compile(r"\b(?:never|rising|falling|odds\s+of|against)\s+$")
_BEFORE_OUTCOME = re.compile(r"\b(?:then|otherwise)\s+$")
_BEFORE_TYPE = re.compile(rf"\b(?:column|target)\s+{NAME}\s*:\s*$")
_IN_ATOM = re.compile(rf"(?<!\w)({NAME})\+?\([^()]*$")
_ROLES = {Define: Role.Function, Score: Role.Variable, Relation: Role.Struct}


class Offer(NamedTuple):
    text: str
    role: Role
    detail: str = ""


def completions(document: Document, cursor: Position) -> tuple[Span, list[Offer]]:
    """The part of a word that has been typed, and what could take its place."""
    line, end = cursor.line_text, cursor.column - 1
    start = _word_start(line[:end])
    if start is None:
        return document.span(cursor.line, end + 1, cursor.line, end + 1), []
    # Many editors close a quote as it is opened.
    end += (
        line[start : start + 1] in ('"', "`") and start < end and line.startswith(line[start], end)
    )
    earlier = document.lines[max(0, cursor.line - 1 - _LINES_BACK) : cursor.line - 1]
    code = (
        piece[0] for each in earlier for piece in PIECE.finditer(each[-_CHARACTERS_BACK:] + " ")
    )
    before = "".join(piece for piece in code if piece[0] != "#") + " " + line[:start]
    offers = {offer.text: offer for offer in _offers(document, before[-_CHARACTERS_BACK:])}
    return document.span(cursor.line, start + 1, cursor.line, end + 1), list(offers.values())


def _word_start(typed: str) -> int | None:
    """Where the word or the open quotation that ends the text starts; None in a comment."""
    for piece in PIECE.finditer(typed):
        if piece.lastgroup == "comment":
            return None
        if piece[0] in ('"', "`") or (piece.end() == len(typed) and re.match(r"\w", piece[0])):
            return piece.start()
    return len(typed)


def _offers(document: Document, before: str) -> Iterator[Offer]:
    files = [each.parsed.file for each in document.family if not each.is_prolog]
    target = next((file.target_name for file in files if file.target_name), "")
    if _BEFORE_TYPE.search(before):
        yield from (Offer(kind.value, Role.TypeParameter) for kind in Kind)
    elif _BEFORE_OUTCOME.search(before):
        yield from [Offer(print_name(target), Role.Field, "the target")] if target else ()
        yield from (offer for offer in _names(document) if offer.role is _ROLES[Score])
    elif _BEFORE_CLASS.search(before):
        yield from [Offer(print_name(target), Role.Field, "the target")] if target else ()
        yield from _values(document, target, target)
    elif (tested := _BEFORE_VALUE.search(before)) and (
        values := list(_values(document, unquoted(tested[1]), target))
    ):
        yield from values
    else:
        atom = _IN_ATOM.search(before)
        symbol = document.symbols.get(unquoted(atom[1])) if atom else None
        if symbol and isinstance(symbol.statement, Relation):
            columns = symbol.statement.columns
            yield from (Offer(print_name(each.name), Role.Field, symbol.text) for each in columns)
        yield from (offer for offer in _names(document) if offer.text != print_name(target))
        yield from (Offer(word, Role.Keyword) for word in sorted(KEYWORDS | SOFT_KEYWORDS))


def _names(document: Document) -> Iterator[Offer]:
    symbols = document.symbols
    for name, symbol in symbols.items():
        role = _ROLES.get(type(symbol.statement), Role.Field) if symbol.statement else Role.Function
        yield Offer(print_name(name), role, symbol.text[:200])
    # Where columns are declared, any other name that a rule tests is a mistake.
    if not any(isinstance(_subject(document, name), Column) for name in symbols):
        tested = (node.name for node in _nodes(document) if isinstance(node, Name))
        yield from (Offer(print_name(name), Role.Field) for name in tested if name not in symbols)


def _values(document: Document, name: str, target: str) -> Iterator[Offer]:
    """The declared values of a column or of the target, or else those that rules give it."""
    subject = _subject(document, name)
    values: list[Label] = []
    if isinstance(subject, Column):
        values += (False, True) if subject.kind is Kind.BOOLEAN else subject.categories
    elif subject is not None:
        values += subject.classes
    elif name == target:
        values += (each.outcome for each in _statements(document) if isinstance(each, Rule | Ban))
    is_open = subject is None or (
        isinstance(subject, Column) and (subject.is_partial or not values)
    )
    for test in _nodes(document) if is_open else ():
        if isinstance(test, Compare | Member) and Name(name) in children(test):
            constants = (each.value for each in children(test) if isinstance(each, Constant))
            values += (value for value in constants if isinstance(value, str | bool))
    return (Offer(print_label(value), Role.EnumMember) for value in values)


def _subject(document: Document, name: str) -> Column | Target | None:
    symbol = document.symbols.get(name)
    return (
        symbol.statement.subject if symbol and isinstance(symbol.statement, Declaration) else None
    )


def _statements(document: Document) -> Iterator[Statement]:
    for each in document.family:
        yield from () if each.is_prolog else each.parsed.file.statements


def _nodes(document: Document) -> Iterator[Expression]:
    for statement in _statements(document):
        if isinstance(statement, Rule | Ban | ScoreRule | Define):
            yield from walk(
                statement.expression if isinstance(statement, Define) else statement.body
            )
