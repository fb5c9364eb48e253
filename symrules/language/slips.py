"""Habits from other languages, and how to say the same in ours."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from symrules.errors import ParseError, Position, quoted
from symrules.language.fixes import replacement, span_of
from symrules.language.highlight import NAME, QUOTED

# Only this much of a line on each side of an error is searched, so a long line costs no more.
_REACH = 300
_TERM = rf"""(?!(?:if|and|or|not|as)\b)(?:{QUOTED}|-?[\w.](?:[\w.:]|-(?=\d))*+|\([^()]*+\))"""
_SUM = rf"(?<![\w.?])\??{_TERM}(?:\s*[-+*/]\s*{_TERM})*+"
_LINE_END = r"(?=\s*(?:#.*)?$)"
_COMPARISONS = 'the comparisons are "=", "!=", "<", "<=", ">" and ">="'


class Slip(NamedTuple):
    """`mended` replaces the text of `pattern`; it is a template, or a function of the match."""

    pattern: str
    message: str
    mended: str | Callable[[re.Match[str]], str] | None


def _range(found: re.Match[str]) -> str:
    term, negation, low, high = found.groups()
    if negation:  # As in SQL, this fails on a missing value, which "not (...)" would pass.
        return f"({term} < {low} or {term} > {high})"
    return f"{low} <= {term} <= {high}"


def _set(found: re.Match[str]) -> str:
    members = re.sub(f"{QUOTED}|'([^']*)'", _double_quoted, found[1] or found[2])
    return f"in {{{members}}}"


def _double_quoted(found: re.Match[str]) -> str:
    return found[0] if found[1] is None else quoted(found[1].replace("''", "'"))


def _spaced(word: str) -> Callable[[re.Match[str]], str]:
    """A word in the place of a symbol, which may have had no spaces around it."""

    def mended(found: re.Match[str]) -> str:
        before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
        return " " * (before not in " (") + word + " " * (after != " ")

    return mended


def _gap_test(found: re.Match[str]) -> str:
    return _spaced("is not missing" if found[1] else "is missing")(found).rstrip()


_SLIPS = [
    Slip(r"(?:^|(?<=\s))(?:%+|//+|--+)(?!.*\bthen\b)(.*)", 'a comment starts with "#"', r"#\1"),
    Slip(r"^(\s*)(?:%+|//+|--+)(.*)", 'a comment starts with "#"', r"\1#\2"),
    Slip(r"/\*(.*)\*/\s*$", 'a comment starts with "#", and ends with its line', r"#\1"),
    Slip(rf"(?<!\.)[.;]{_LINE_END}", 'a statement has no "." or ";" at its end; delete it', ""),
    Slip(
        rf"({_SUM})\s+(?i:(not\s+)?between)\s+({_SUM})\s+(?i:and)\s+({_SUM})",
        'there is no "between"; write a range, as in 18 <= age <= 65',
        _range,
    ),
    Slip(r"\b(?i:between)\b", 'there is no "between"; write a range, as in 18 <= age <= 65', None),
    Slip(
        r"(?:(!=|<>|\\=)|==?)\s*missing\b",
        'a gap equals nothing; write "is missing" or "is not missing"',
        _gap_test,
    ),
    Slip(
        r"\b(?i:is\s+(not\s+)?(?:null|none|nan?|nil|empty|blank))\b",
        'to test for a gap, write "is missing" or "is not missing"',
        _gap_test,
    ),
    Slip(
        r"\b(?i:(?:else|otherwise)\s+if|el(?:se?)?if)\b",
        'write plain "if": the first rule that fires decides, so each is an "else if" already',
        "if",
    ),
    Slip(r"\b(?i:else)\b:?", 'there is no "else"; write "otherwise"', "otherwise"),
    Slip(
        rf"(?<![\w`])({NAME})\s*=\s*\1\s*([+-])\s*",
        'to add to a score, write "+=", and to subtract, "-="',
        r"\1 \2= ",
    ),
    Slip(
        r"\bin\s*(?:\(([^()]++)\)|\[([^][]++)\])",
        'a set stands in braces, as in "in {rent, free}"',
        _set,
    ),
    Slip(r"=?\\==?|!==|<>|~=|/=|≠", f'write "!="; {_COMPARISONS}', "!="),
    Slip(r"===?|=:=", 'write one "=" to compare', "="),
    Slip(r"=<|≤", f'write "<="; {_COMPARISONS}', "<="),
    Slip(r"=>|≥", f'write ">="; {_COMPARISONS}', ">="),
    Slip(r"&&?", 'write "and"', _spaced("and")),
    Slip(r"\|\|?", 'write "or"', _spaced("or")),
    Slip(r"!(?!=)|\\\+", 'write "not"', _spaced("not")),
    Slip(
        r"(?<!\w)['“”\u2018\u2019]((?:[^'“”\u2018\u2019]|'')*+)['“”\u2018\u2019]",
        "a value stands in plain double quotes",
        _double_quoted,
    ),
]
_FOREIGN = {
    r"(?i)\s*(select\s.*\b(case|from)\b|(select|case(\s\w+)?)\s*$|case\swhen\b|when\s.*\bthen\b)": (
        "this looks like SQL; put its CASE in a file, and run `symrules import FILE --from sql`"
    ),
    r"\s*(JRIP rules:|PART decision list|(?>.*(=>|: )).*\(\d+\.\d+(/[\d.]+)?\)\s*$)": (
        "this looks like Weka's rules; put them in a file, "
        "and run `symrules import FILE --from weka`"
    ),
    r"\s*(:-\s*\w|[a-z]\w*(\(.*\))?\s*:-|(?!if\b)[a-z]\w*\(.*\)\.\s*(%.*)?$)": (
        'this looks like Prolog; put it in a .pl file, and write use "FILE.pl" here'
    ),
}


def slip_at(position: Position) -> ParseError | None:
    """The error for a slip that covers the place at which a line stopped making sense."""
    offset = max(0, position.column - 1 - _REACH)
    line, place = (
        position.line_text[offset : position.column + _REACH],
        position.column - 1 - offset,
    )
    in_quotes = {i for found in re.finditer(QUOTED, line) for i in range(*found.span())[1:]}
    matches = (
        (found, slip)
        for slip in _SLIPS
        for found in re.finditer(slip.pattern, line)
        if found.start() <= place < found.end() and found.start() not in in_quotes
    )
    if not (first := min(matches, key=lambda match: match[0].start(), default=None)):
        return None
    found, (_, message, mended) = first
    start = Position(position.source, position.line, offset + found.start() + 1, position.line_text)
    span = span_of(start, len(found[0]))
    if mended is None:
        return ParseError(message, span)
    text = found.expand(mended) if isinstance(mended, str) else mended(found)
    return ParseError(message, span, replacement(span, text))


def foreign_language(lines: Iterable[str]) -> str | None:
    """Advice for text that was pasted from SQL, Weka or Prolog."""
    for line in lines:
        for pattern, advice in _FOREIGN.items():
            if re.match(pattern, line[: 4 * _REACH]):
                return advice
    return None
