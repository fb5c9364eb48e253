"""How the text of a cell is written for Prolog. Other rows never play a part."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from symrules.data.spelling import plain_text
from symrules.logic import terms
from symrules.program import Program

Spell = Callable[[str], str]

_NUMERAL = re.compile(r"-?(0|[1-9][0-9]{0,99})(?P<fraction>(\.[0-9]+)?([eE][+-]?[0-9]+)?)")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.]+)?")
_QUOTED_DIGITS = re.compile(r"'(-?[0-9][0-9eET:. +-]*)'")


def spelling(program: Program, name: str) -> Spell:
    """A category is an atom and a class is its label. An untyped cell is typed by itself."""
    if name in program.columns:
        return terms.atom
    if name == program.target.name:
        known = {plain_text(label): terms.label(label) for label in program.target.classes}
    else:
        # Knowledge that speaks of '1234' means an atom by it.
        found = (_QUOTED_DIGITS.findall(source.text) for source in program.knowledge)
        known = {text: terms.atom(text) for texts in found for text in texts}
    return partial(_typed_alone, known)


def _typed_alone(known: dict[str, str], text: str) -> str:
    if text in known:
        return known[text]
    if numeral := _NUMERAL.fullmatch(text):
        return terms.number(float(text)) if numeral["fraction"] else text
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            return terms.value(datetime.fromisoformat(text))
    return terms.atom(text)
