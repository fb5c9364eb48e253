"""One version of a file that is being edited, and the names that it can see."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from symrules.errors import Position, RuleError, Span
from symrules.language.fixes import span_of
from symrules.language.highlight import PIECE
from symrules.language.parser import Parsed, Written, parse_leniently, plain_text
from symrules.language.words import unquote
from symrules.rules import Declaration, Define, Relation, Score, Statement, Use
from symrules.support.files import read_source

_CLAUSE_HEAD = re.compile(r"(?:([a-z]\w*)|'([^'\\]+)')\(")


@dataclass(frozen=True)
class Symbol:
    """A name, with the place and the text of its declaration. Prolog's have no `statement`."""

    name: str
    span: Span
    text: str
    statement: Statement | None = None


class Document:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = plain_text(text).split("\n")

    @cached_property
    def parsed(self) -> Parsed:
        return parse_leniently(self.text, str(self.path))

    @property
    def is_model(self) -> bool:
        """Any other file is knowledge, which may rest on names that only a model declares."""
        file = self.parsed.file
        return bool(file.fingerprint) or any(rule.is_default for rule in file.rules)

    def position(self, line: int, column: int) -> Position:
        """The nearest place that the text has."""
        line = min(line, len(self.lines))
        text = self.lines[line - 1]
        return Position(str(self.path), line, min(column, len(text) + 1), text)

    def span(self, line: int, column: int, end_line: int, end_column: int) -> Span:
        text = self.lines[line - 1]
        return Span(str(self.path), line, column, text, end_line=end_line, end_column=end_column)

    def span_over(self, written: Written) -> Span:
        first, last = written.tokens[0], written.tokens[-1]
        return self.span(first.line, first.column, last.end_line, last.end_column)

    def text_of(self, written: Written) -> str:
        """The lines of a statement, with its comments."""
        return "\n".join(self.lines[written.tokens[0].line - 1 : written.tokens[-1].line])

    def statement_at(self, position: Position) -> Written | None:
        for written in self.parsed.written:
            span = self.span_over(written)
            if (position.line, position.column) < (span.end_line, span.end_column):
                return written if span.line <= position.line else None
        return None

    def symbol_at(self, position: Position) -> Symbol | None:
        """The declaration of the name that is at the cursor, or ends there."""
        for piece in PIECE.finditer(position.line_text):
            is_name = piece.lastgroup == "plain" and re.match(r"[\w`]", piece[0])
            if is_name and piece.start() < position.column <= piece.end() + 1:
                return self.symbols.get(unquoted(piece[0]))
        return None

    def used_path(self, use: Use) -> Path | None:
        path = self.path.parent / use.path
        return path if os.path.isfile(path) else None  # noqa: PTH113 - as in the loader

    @cached_property
    def family(self) -> list["Document"]:
        """This file, and then each one that it uses, directly or not, as it is on disk."""
        documents, seen = [self], {self.path.resolve()}
        for document in documents:
            uses = () if document.is_prolog else document.parsed.file.statements_of(Use)
            for path in filter(None, map(document.used_path, uses)):
                if (path := path.resolve()) not in seen:
                    seen.add(path)
                    with suppress(RuleError):  # The diagnostics say why it cannot be read.
                        documents.append(Document(path, read_source(path)))
        return documents

    @property
    def is_prolog(self) -> bool:
        return self.path.suffix.lower() == ".pl"

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """By name. If two files declare a name, the file that uses the other wins."""
        found: dict[str, Symbol] = {}
        for document in self.family:
            for symbol in document._clauses() if document.is_prolog else document._declarations():
                found.setdefault(symbol.name, symbol)
        return found

    def _declarations(self) -> Iterator[Symbol]:
        for written in self.parsed.written:
            if isinstance(written.statement, Declaration | Define | Score | Relation):
                token = written.tokens[1]
                span = span_of(self.position(token.line, token.column), len(token))
                yield Symbol(unquoted(token.value), span, self.text_of(written), written.statement)

    def _clauses(self) -> Iterator[Symbol]:
        """Heads are found by their look, so that no request waits for Prolog."""
        for number, line in enumerate(self.lines, 1):
            if head := _CLAUSE_HEAD.match(line):
                span = span_of(self.position(number, 1), head.end() - 1)
                yield Symbol(head[1] or head[2], span, line)


def unquoted(word: str) -> str:
    with suppress(ValueError):
        return unquote(word) if word[0] in '`"' else word
    return word
