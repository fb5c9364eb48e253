"""The stretch of text that a fault is about, and the edit that mends it."""

import re

from symrules.errors import Fix, Position, RuleError, Span, quoted, suggested
from symrules.language.highlight import PIECE
from symrules.language.words import is_bare, print_name

_ABOUT_A_VALUE = re.compile(r'" has no (value|class) "')
_ABOUT_A_SETTING = re.compile(r' has no setting "(\w+ \w+)"')
_BARE_LITERAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?|true|false")


def span_of(position: Position, width: int | None = None) -> Span:
    """So many characters from a position; by default, the word or the symbol that stands there."""
    if width is None:
        if isinstance(position, Span):
            return position
        start = position.column - 1
        is_signed = re.match(r"-\d", position.line_text[start : start + 2]) is not None
        piece = PIECE.match(position.line_text, start + is_signed)
        width = piece.end() - start if piece else 0
    line, column = position.line, position.column
    return Span(
        position.source, line, column, position.line_text, end_line=line, end_column=column + width
    )


def replacement(span: Span, text: str) -> Fix:
    return Fix(f"Write {text.strip()}" if text.strip() else "Delete this", span, text)


def fix_for(error: RuleError) -> Fix | None:
    """The error's own fix, or else the name that it suggests, quoted as its place requires."""
    name = suggested(error.message)
    if error.fix or name is None or error.position is None:
        return error.fix
    if setting := _ABOUT_A_SETTING.search(error.message):
        is_spaced_so = error.position.line_text.startswith(setting[1], error.position.column - 1)
        return replacement(span_of(error.position, len(setting[1])), name) if is_spaced_so else None
    span = span_of(error.position)
    if not _ABOUT_A_VALUE.search(error.message):
        return replacement(span, print_name(name))
    was_quoted = span.line_text.startswith('"', span.column - 1)
    needs_quotes = was_quoted or not (is_bare(name) or _BARE_LITERAL.fullmatch(name))
    return replacement(span, quoted(name) if needs_quotes else name)
