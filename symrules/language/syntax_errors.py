"""What to tell someone whose rule file does not parse."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from lark import Token

from symrules.errors import quoted
from symrules.language.words import KEYWORDS

_STATEMENTS = ("target", "column", "use", "define", "if", "otherwise", "never", "score")
_EXPECTED = {
    "THEN": '"then"',
    "RPAR": '")"',
    "RBRACE": '"}"',
    "RSQB": '"]"',
    "LBRACE": 'a set of values in "{ }"',
    "MISSING": '"missing"',
    "AS": '"as"',
    "COLON": '":"',
    "LPAR": "a column, a number or a value",
    "TRUE": "a value",
    "NUMBER": "a number",
    "STRING": "a file name in double quotes",
    "OTHERWISE": "a new rule or declaration",
    "QUOTED_NAME": "a name",
    "EQUALS": '"="',
    "ADDS": '"+=" or "-="',
    "IN": '"in"',
    "IF": '"if"',
}
_BORROWED_SYMBOLS = {"&": '"and"', "|": '"or"', "!": '"not" or "!="', "≤": '"<="', "≥": '">="'}
_BORROWED_SYMBOLS |= {"≠": '"!="'} | dict.fromkeys("'“”\u2018\u2019", "plain double quotes")
SCORE_FORMS = (
    'write, say, "score points = 0, odds of yes double every 20" '
    'or "score price = 200, from 50 to 900"'
)
_FORMS = {"score": SCORE_FORMS} | {
    word: f'write "{word} CLASS with COLUMN", or the name of a numeric target for CLASS'
    for word in ("rising", "falling")
}
_QUOTING = "put a value in double quotes and a column's name in backticks"


def unexpected_character(character: str) -> str:
    if character in '"`':
        return f"this {character} is not closed on its line"
    if character in _BORROWED_SYMBOLS:
        return f"unexpected {character}; write {_BORROWED_SYMBOLS[character]}"
    return f"unexpected {quoted(character)}; if it is part of a name or a value, {_QUOTING}"


def unexpected_token(
    token: Token, before: Sequence[Token], acceptable: Collection[str]
) -> tuple[str, Token]:
    """A message, and the token to point at, given the tokens before and what could follow."""
    previous = before[-1] if before else token
    if set(acceptable) == {"COLON", "ADDS"}:
        # The parser took the last word for the name of a new rule.
        follows_on = len(before) > 1 and before[-2].line == previous.line
        if token == "=" and not follows_on:
            message = f'to add to a score, write "+="; to start one, "score {previous[:40]} = ..."'
            return message, token
        return _stray_word(previous, follows_on), previous
    if token.type == "SCORE":  # The lexer took a name before a slip for the start of a score.
        return f'unexpected "score" here; {_QUOTING}', token
    if any(each.type == "SCORE" and each.line == previous.line for each in before):
        return f"this score is not complete; {SCORE_FORMS}", previous
    wanted = next((words for name, words in _EXPECTED.items() if name in acceptable), "more")
    if token.type == "$END":
        return f"the file ends too early; expected {wanted} after {_shown(previous)}", previous
    hint = _hint(token, previous, acceptable)
    return f"expected {wanted}, but found {_shown(token)}{hint}", token


def _stray_word(word: Token, follows_on: bool) -> str:
    if word.lower() == "else":
        return 'unexpected "else"; write "otherwise"'
    if word.lower() in _FORMS and not follows_on:
        return f"this line is not complete; {_FORMS[word.lower()]}"
    if nearest := get_close_matches(word.lower()[:20], _STATEMENTS, n=1, cutoff=0.7):
        return f'unexpected {_shown(word)}; did you mean "{nearest[0]}"?'
    if follows_on:
        return f"unexpected {_shown(word)}; a value of several words needs double quotes"
    return f"unexpected {_shown(word)}; start with {', '.join(_STATEMENTS)} or a name and a colon"


def _hint(token: Token, previous: Token, acceptable: Collection[str]) -> str:
    if token == "=" and previous == "=":
        return '; write one "=" to compare'
    if previous + token in ("<>", "=<", "=>"):
        return '; the comparisons are "=", "!=", "<", "<=", ">" and ">="'
    if token in KEYWORDS and "WORD" in acceptable:
        return f"; it is a keyword, so to use it otherwise, {_QUOTING}"
    if token.type == "WORD" and token.lower() in KEYWORDS:
        return "; keywords are written in lower case"
    keywords = [keyword for keyword in sorted(KEYWORDS) if keyword.upper() in acceptable]
    if token.type == "WORD" and (nearest := get_close_matches(token.lower()[:20], keywords, n=1)):
        return f'; did you mean "{nearest[0]}"?'
    if token.type in ("WORD", "MINUS", "NUMBER") and _could_be_one(previous, token):
        return f"; if it is part of a name or a value, {_QUOTING}"
    return ""


def _could_be_one(previous: Token, token: Token) -> bool:
    """Whether two tokens look like `net income`, `Self-emp` or `3rd`."""
    return previous.type == "WORD" or previous.end_pos == token.start_pos


def _shown(token: Token) -> str:
    return quoted(token.strip('"')[:40])
