"""The rule language for Pygments, which finds this lexer by its entry point."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Number, String, Text

from symrules.language.highlight import spans

_TOKENS = {"comment": Comment.Single, "value": String, "number": Number, "keyword": Keyword}


class RulesLexer(Lexer):
    name = "symrules"
    aliases: ClassVar[list[str]] = ["symrules", "rules"]
    filenames: ClassVar[list[str]] = ["*.rules"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        offset = 0
        for piece, role in spans(text):
            yield offset, _TOKENS.get(role, Text), piece
            offset += len(piece)
