"""What to tell someone whose rule file does not parse."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from lark import Token

from symrules.errors import quoted
from symrules.language.words import KEYWORDS

_STATEMENTS = ["target", "column", "use", "define", "if", "otherwise", "never", "score", "relation"]
_EXPECTED = {
    "THEN": '"then"',
    "RPAR": '")"',
    "RBRACE": '"}"',
    "RSQB": '"]"',
    "LBRACE": 'a set of values in "{ }"',
    "MISSING": '"missing"',
    "AS": '"as"',
    "COLON": '":"',
    "VARIABLE": "a column, a number or a value",
    "TRUE": "a value",
    "NUMBER": "a number",
    "STRING": "a file name in double quotes",
    "OTHERWISE": "a new rule or declaration",
    "QUOTED_NAME": "a name",
    "EQUALS": '"="',
    "ADDS": '"+=" or "-="',
    "IN": '"in"',
    "IF": '"if"',
    "LPAR": '"("',
}
SCORE_FORMS = (
    'write, say, "score points = 0, odds of yes double every 20" '
    'or "score price = 200, from 50 to 900"'
)
_FORMS = {"score": SCORE_FORMS, "relation": 'write, say, "relation has_car(train, car)"'} | {
    word: f'write "{word} CLASS with COLUMN", or the name of a numeric target for CLASS'
    for word in ("rising", "falling")
}
_QUOTING = "put a value in double quotes and a column's name in backticks"


def unexpected_character(character: str) -> str:
    if character in '"`':
        return f"this {character} is not closed on its line"
    if character in "'“”\u2018\u2019":
        return f"unexpected {character}; write plain double quotes"
    return f"unexpected {quoted(character)}; if it is part of a name or a value, {_QUOTING}"


def unexpected_token(
    token: Token, before: Sequence[Token], acceptable: Collection[str]
) -> tuple[str, Token, str | None]:
    """A message, the token to point at, and any word to put in its place.

    `before` has the statement so far, after the last token of the one before it.
    """
    previous = before[-1] if before else token
    if set(acceptable) == {"COLON", "ADDS"}:
        # The parser took the last word for the name of a new rule.
        follows_on = len(before) > 1 and before[-2].line == previous.line
        if token == "=" and not follows_on:
            message = f'to add to a score, write "+="; to start one, "score {previous[:40]} = ..."'
            return message, token, None
        message, word = _stray_word(previous, follows_on)
        return message, previous, word
    if token.type == "SCORE":  # The lexer took a name before a slip for the start of a score.
        return f'unexpected "score" here; {_QUOTING}', token, None
    if any(each.type == "SCORE" and each.line == previous.line for each in before):
        return f"this score is not complete; {SCORE_FORMS}", previous, None
    wanted = next((words for name, words in _EXPECTED.items() if name in acceptable), "more")
    if token.type == "$END":
        return f"this ends too early; expected {wanted} after {_shown(previous)}", previous, None
    hint, word = _hint(token, previous, acceptable)
    return f"expected {wanted}, but found {_shown(token)}{hint}", token, word


def _stray_word(word: Token, follows_on: bool) -> tuple[str, str | None]:
    start = f"unexpected {_shown(word)}"
    if word.lower() in _FORMS and not follows_on:
        return f"this line is not complete; {_FORMS[word.lower()]}", None
    if word.lower() in KEYWORDS:
        return f"{start}; keywords are written in lower case", word.lower()
    nearest = get_close_matches(word.lower()[:20], _STATEMENTS, n=1, cutoff=0.7)
    if nearest and word != nearest[0]:
        return f'{start}; did you mean "{nearest[0]}"?', nearest[0]
    if follows_on:
        return f"{start}; a value of several words needs double quotes", None
    return f"{start}; start with {', '.join(_STATEMENTS)} or a name and a colon", None


def _hint(token: Token, previous: Token, acceptable: Collection[str]) -> tuple[str, str | None]:
    if token in KEYWORDS and "WORD" in acceptable:
        return f"; it is a keyword, so to use it otherwise, {_QUOTING}", None
    if token.type == "WORD" and token.lower() in KEYWORDS:
        return "; keywords are written in lower case", token.lower()
    keywords = [keyword for keyword in sorted(KEYWORDS) if keyword.upper() in acceptable]
    if token.type == "WORD" and (nearest := get_close_matches(token.lower()[:20], keywords, n=1)):
        return f'; did you mean "{nearest[0]}"?', nearest[0]
    if token.type in ("WORD", "MINUS", "NUMBER") and _could_be_one(previous, token):
        return f"; if it is part of a name or a value, {_QUOTING}", None
    return "", None


def _could_be_one(previous: Token, token: Token) -> bool:
    """Whether two tokens look like `net income`, `Self-emp` or `3rd`."""
    return previous.type == "WORD" or previous.end_pos == token.start_pos


def _shown(token: Token) -> str:
    return quoted(token.strip('"')[:40])
