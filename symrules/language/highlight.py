"""Rule text cut into the pieces that a terminal or a page colours."""

import re
from collections.abc import Iterator

from symrules.language.words import KEYWORDS

_PIECE = re.compile(
    rf"""
      (?P<comment> \#.* )
    | (?P<value> "(?:\\.|[^"\\\n])*+" | (?:true|false)\b )
    | (?P<number> \d (?:[eE][+-]|[\w.:]|-(?=\d))*+ )
    | (?P<keyword> (?:{"|".join(sorted(KEYWORDS))})\b )
    | (?P<plain> `(?:\\.|[^`\\\n])*+` | \w+ | \s+ | . )
    """,
    re.VERBOSE,
)


def spans(text: str) -> Iterator[tuple[str, str]]:
    """Pieces that join up to the text, each with its role: a group name of `_PIECE`."""
    return ((match[0], match.lastgroup or "plain") for match in _PIECE.finditer(text))
