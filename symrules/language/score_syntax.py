"""Reading a `score` line, whose words the grammar does not reserve."""

from typing import Any

from lark import Token, Tree

from symrules.errors import RuleError, quoted
from symrules.language.expressions import ExpressionReader
from symrules.language.syntax_errors import SCORE_FORMS
from symrules.rules import Odds, Score


def read_score(reader: ExpressionReader, tree: Tree[Any]) -> Score:
    parts: list[Any] = tree.children
    _, name, _, base, *options = parts
    settings: dict[str, Any] = {}
    for option in options:
        if option.data in settings:
            raise RuleError(f"this score has {option.data} already; keep one", reader.at(option))
        if option.data == "odds":
            settings["odds"] = _odds(reader, option)
        else:
            start, low, end, high = option.children
            _expect(reader, {"from": start, "to": end})
            settings["bounds"] = reader.constant(low), reader.constant(high)
    return Score(reader.text(name), reader.constant(base), **settings, at=reader.at(name))


def _odds(reader: ExpressionReader, tree: Tree[Any]) -> Odds:
    parts: list[Any] = tree.children
    odds, of, outcome, against, other, double, every, doubling = parts
    _expect(reader, {"odds": odds, "of": of, "against": against, "double": double, "every": every})
    return Odds(
        reader.label(outcome),
        reader.constant(doubling),
        None if other is None else reader.label(other),
        outcome_at=reader.at(outcome),
        at=reader.at(tree),
    )


def _expect(reader: ExpressionReader, tokens: dict[str, Token | None]) -> None:
    for word, token in tokens.items():
        if token is not None and token != word:
            message = f'expected "{word}", but found {quoted(token[:40])}; {SCORE_FORMS}'
            raise RuleError(message, reader.at(token))
