"""Parsing past syntax errors: each broken statement is reported once, and left out."""

import re
from collections.abc import Collection
from functools import cached_property
from itertools import dropwhile, takewhile
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from symrules.errors import ParseError, Span, quoted
from symrules.language import syntax_errors
from symrules.language.expressions import TOO_DEEP, ExpressionReader, Syntax, first_token
from symrules.language.fixes import replacement, span_of
from symrules.language.highlight import NAME
from symrules.language.slips import foreign_language, slip_at
from symrules.rules import MAX_DEPTH

MAX_FAULTS = 100
# Well past MAX_DEPTH, since spare brackets add no depth to an expression.
_MAX_OPEN_BRACKETS = 8 * MAX_DEPTH
_BRACKETS = {"(": 1, ")": -1}
_LABELS = ("STRING", "NUMBER", "DATE", "TRUE", "FALSE")
# Enough to get past the header of pasted text; more would only cost time.
_LINES_TO_RECOGNISE = 40
_OPENING = re.compile(
    rf"""\s* (?: (?:{NAME}\s*:\s*)? (?: (?:else\s+)? if\b | {NAME}\s*[+-]= )
               | (?:target|column|use|define|otherwise|never) (?!\()\b
               | (?:score|relation|rising|falling|format|fingerprint) \s+ [\w`"] )""",
    re.VERBOSE,
)
_JOINED_TO_LAST = re.compile(r"\s*(?:(?i:and|or|then|not|in|is|as)\b|(?!//|--|/\*)[^\w\s`%])")
_JOINED_TO_NEXT = re.compile(r"(?:\b(?i:and|or|then|not|if|as)|[-+*/=<>,({&|])$")
_TARGET = re.compile(rf"\b(?:target[ \t]+({NAME})\s*:|(?:then|otherwise)[ \t]+({NAME})\s*=)")


class StatementParser:
    """`parts` are the sound statements of a text, and `tokens` are theirs alone."""

    def __init__(self, grammar: Lark, reader: ExpressionReader, text: str) -> None:
        self.grammar, self.reader, self.text, self.lines = grammar, reader, text, reader.lines
        self.parts: list[Syntax] = []
        self.tokens: list[Any] = []
        self.faults: list[ParseError] = []
        line = offset = 0  # Lines count from 0 in this file, and from 1 in tokens.
        while line < len(self.lines) and len(self.faults) < MAX_FAULTS:
            stop = self._parse_from(offset)
            offset += sum(map(len, self.lines[line:stop])) + stop - line
            line = stop

    def _parse_from(self, offset: int) -> int:
        """Parse as far as the next error. Gives the line at which to go on."""
        parser: Any = self.grammar.parse_interactive(self.text)
        parser.lexer_thread.state.line_ctr.feed(self.text[:offset])
        tokens, open_brackets = self.tokens, 0
        try:
            for token in parser.iter_parse():  # Each token comes just before it is parsed.
                tokens.append(token)
                open_brackets += _BRACKETS.get(token.value, 0)
                if open_brackets > _MAX_OPEN_BRACKETS:
                    culprit = tokens.pop().update("TOO_DEEP")
                    break
            else:
                self.parts += parser.feed_eof(tokens[-1] if tokens else None).children
                return len(self.lines)
        except UnexpectedCharacters as error:
            culprit = Token("CHARACTER", error.char, error.pos_in_stream, error.line, error.column)
        except UnexpectedToken as error:
            culprit = error.token if error.token.type == "$END" else tokens.pop()
        return self._recover(self._unfinished(parser.parser_state.value_stack), culprit)

    def _unfinished(self, stack: list[Any]) -> list[Any]:
        """Keep the statements that the parser had finished, and take out the tokens of the next."""
        if stack and isinstance(stack[0], Tree) and stack[0].data.startswith("__start"):
            self.parts += stack.pop(0).children
        if not stack:
            return []
        start = first_token(stack[0]).start_pos
        taken = list(takewhile(lambda token: token.start_pos >= start, reversed(self.tokens)))
        del self.tokens[-len(taken) :]
        return taken[::-1]

    def _recover(self, statement: list[Any], culprit: Any) -> int:
        if is_cut_short := self._is_cut_short(statement, culprit):
            statement = [token for token in statement if token.line < culprit.line]
        parser = self.grammar.parse_interactive("")
        for token in statement:
            parser.feed_token(token)
        acceptable = parser.accepts()
        if statement and statement[-1].line < culprit.line and "$END" in acceptable:
            self.parts += parser.feed_eof(statement[-1]).children
            self.tokens += statement
            if is_cut_short:
                return culprit.line - 1
            statement = []
        elif is_cut_short:
            culprit = Token.new_borrow_pos("$END", "", statement[-1])
        first = (statement[0] if statement else culprit).line - 1
        if foreign := self._foreign(first):
            self.faults.append(foreign)
            return self._next_opening(first)
        fault = self._fault(statement, culprit, acceptable)
        self.faults.append(fault)
        assert fault.position is not None
        return self._next_statement(first, max(first + 1, fault.position.line))

    def _is_cut_short(self, statement: list[Any], culprit: Any) -> bool:
        """Whether the parser ran on into the next statement, since this one lacks its end."""
        if not statement or statement[0].line == culprit.line or culprit.type == "$END":
            return False
        opening = _OPENING.match(self.lines[culprit.line - 1])
        if opening and culprit.column <= opening.end():
            return True
        is_first_on_line = statement[-1].line < culprit.line
        return is_first_on_line and culprit.type != "EQUALS" and _lacks_target(statement)

    def _foreign(self, first: int) -> ParseError | None:
        if _OPENING.match(self.lines[first]):
            return None
        block = self.lines[first : first + _LINES_TO_RECOGNISE]
        if not (advice := foreign_language(takewhile(lambda s: not _OPENING.match(s), block))):
            return None
        lines = range(self._next_opening(first) - 1, first - 1, -1)
        last = next(dropwhile(lambda line: not self.lines[line].strip(), lines))
        end = {"end_line": last + 1, "end_column": len(self.lines[last]) + 1}
        return ParseError(advice, Span(self.reader.source, first + 1, 1, self.lines[first], **end))

    def _fault(self, statement: list[Any], culprit: Any, acceptable: Collection[str]) -> ParseError:
        if culprit.type == "TOO_DEEP":
            return ParseError(TOO_DEEP, self._span(culprit))
        is_stray = len(statement) == 1 and statement[0].type in ("WORD", "QUOTED_NAME")
        suspects = [*statement, culprit] if is_stray else [culprit]
        if statement and not is_stray and statement[-1].line == culprit.line:
            suspects.append(statement[-1])
        for suspect in suspects:
            if slip := slip_at(self.reader.at(suspect)):
                return slip
        if outcome := self._bare_outcome(statement, culprit):
            return outcome
        if culprit.type == "CHARACTER":
            return ParseError(syntax_errors.unexpected_character(culprit), self._span(culprit))
        before = [*self.tokens[-1:], *statement]
        message, token, word = syntax_errors.unexpected_token(culprit, before, acceptable)
        span = self._span(token)
        return ParseError(message, span, replacement(span, word) if word else None)

    def _bare_outcome(self, statement: list[Any], culprit: Any) -> ParseError | None:
        """The error for `then high` or `then 1`, which do not name the target."""
        if _lacks_target(statement) and culprit.type in ("$END", "LSQB"):
            label = statement[-1]
        elif _lacks_target([*statement, culprit]) and culprit.type in _LABELS:
            label = culprit
        else:
            return None
        named = self._target
        outcome, span = f"{named or 'TARGET'} = {label}", self._span(label)
        if label == named:
            return ParseError(f'expected "=" and an outcome after {quoted(label[:40])}', span)
        message = f"an outcome names its target; write {outcome[:120]}"
        return ParseError(message, span, replacement(span, outcome) if named else None)

    @cached_property
    def _target(self) -> str | None:
        """The target's name as it is written, wherever in the text that is."""
        return next((found[1] or found[2] for found in _TARGET.finditer(self.text)), None)

    def _span(self, token: Token) -> Span:
        return span_of(self.reader.at(token), len(token))

    def _next_opening(self, line: int) -> int:
        later = range(line + 1, len(self.lines))
        return next((each for each in later if _OPENING.match(self.lines[each])), len(self.lines))

    def _next_statement(self, first: int, start: int) -> int:
        """The first line from `start` on that is no part of the statement at `first`."""
        head, last = self.lines[first], _code(self.lines[start - 1])
        awaits_if = head.lstrip().startswith("never") and not re.search(r"\bif\b", head)
        for number in range(start, len(self.lines)):
            if not (line := _code(self.lines[number])):
                continue
            if _OPENING.match(line):
                is_part = awaits_if and line.lstrip().startswith("if") and "then" not in line
            else:
                is_joined = _JOINED_TO_LAST.match(line) or _JOINED_TO_NEXT.search(last[-8:])
                is_part = bool(is_joined) or _indent(line) > _indent(head)
            if not is_part:
                return number
            last, awaits_if = line, False
        return len(self.lines)


def _lacks_target(statement: list[Any]) -> bool:
    return len(statement) > 1 and statement[-2].type in ("THEN", "OTHERWISE")


def _code(line: str) -> str:
    return line.partition("#")[0].rstrip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
