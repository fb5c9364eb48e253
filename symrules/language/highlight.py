"""Rule text cut into the pieces that a terminal or a page colours."""

import re
from collections.abc import Iterator

from symrules.language.words import KEYWORDS

QUOTED = r"""(?:"(?:\\.|[^"\\\n])*+"|`(?:\\.|[^`\\\n])*+`)"""
NAME = r"(?:[^\W\d]\w*+|`(?:\\.|[^`\\\n])*+`)"
PIECE = re.compile(
    rf"""
      (?P<comment> \#.* )
    | (?P<value> "(?:\\.|[^"\\\n])*+" | (?:true|false)\b )
    | (?P<number> \d (?:[eE][+-]|[\w.:]|-(?=\d))*+ )
    | (?P<keyword> (?:{"|".join(sorted(KEYWORDS))})\b )
    | (?P<plain> `(?:\\.|[^`\\\n])*+` | \??\w+ | \s+ | . )
    """,
    re.VERBOSE,
)


# Words that are keywords only on the lines that start so, and there only at these places.
_LITERAL = rf"(?:{QUOTED}|[\w.+-]++)"
_SOFT_KEYWORDS = re.compile(
    rf"""
      ^(rising|falling) \ {_LITERAL} \ (with) \b
    | ^(score) \ {_LITERAL} \ =\ {_LITERAL}
      (?: ,\ (odds) \ (of) \ {_LITERAL} (?:\ (against) \ {_LITERAL})?
          \ (double) \ (every) \ {_LITERAL} )?
      (?: ,\ (from) \ {_LITERAL} \ (to) \b )?
    | ^(relation) \ {_LITERAL} \(
    | \b (count|sum|mean|min|max) \ (?: \?? {_LITERAL} \ )? (of) \ (?= {_LITERAL}? \+? \( )
    """,
    re.VERBOSE | re.MULTILINE,
)


def spans(text: str) -> Iterator[tuple[str, str]]:
    """Pieces that join up to the text, each with its role: a group name of `PIECE`."""
    groups = range(1, _SOFT_KEYWORDS.groups + 1)
    keywords = {line.start(group) for line in _SOFT_KEYWORDS.finditer(text) for group in groups}
    for match in PIECE.finditer(text):
        yield match[0], "keyword" if match.start() in keywords else match.lastgroup or "plain"
