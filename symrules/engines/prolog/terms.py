"""Python values as Prolog text that reads back as the same data, and never as code."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from symrules.errors import visible
from symrules.rules import Value
from symrules.schema import Label, to_days

# Floats hold every whole number up to here, so Prolog compares the two kinds exactly.
EXACT_INTEGERS = 2.0**53

_PLAIN_ATOM = re.compile(r"[a-z][a-zA-Z0-9_]*")
_UNUSUAL = re.compile(r"[^ !#-&(-\[\]-~]")
_STRING_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\0": "\\x0\\"})
_OPERATOR_WORDS = frozenset(
    {"as", "discontiguous", "div", "divmod", "dynamic", "in", "initialization", "ins", "is"}
    | {"meta_predicate", "mod", "module_transparent", "multifile", "public", "rdiv", "rem"}
    | {"table", "tdiv", "thread_initialization", "thread_local", "tnot", "volatile", "xor"}
)


@lru_cache(4096)
def atom(text: str) -> str:
    """An atom, fit to be an argument or an item of a list."""
    return text if _PLAIN_ATOM.fullmatch(text) else f"'{_UNUSUAL.sub(_escape, text)}'"


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if character in "'\\":
        return f"\\{character}"
    return character if character.isprintable() else f"\\x{ord(character):x}\\"


def string(text: str) -> str:
    """A string: for long text, since Prolog frees strings at once but atoms only now and then."""
    return '"' + text.translate(_STRING_ESCAPES) + '"'


def listing(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def number(number: float) -> str:
    """A whole number is an integer, so that it unifies with the facts that people write."""
    number = float(number)
    if number.is_integer() and abs(number) <= EXACT_INTEGERS:
        return str(int(number))
    return _float(number)


def _float(number: float) -> str:
    text = repr(number)
    return text if "." in text else text.replace("e", ".0e").replace("inf", "1.0Inf")


def value(value: Value) -> str:
    if isinstance(value, datetime):
        return number(to_days(value))
    return label(value) if isinstance(value, str | bool) else number(value)


def label(label: Label) -> str:
    if isinstance(label, bool):
        return "true" if label else "false"
    if isinstance(label, str):
        return atom(label)
    return str(label) if isinstance(label, int) else _float(label)


def operand(text: str) -> str:
    """An atom's text, bracketed if it could be taken for an operator beside another."""
    is_symbolic = text.startswith("'") and not any(map(str.isalnum, text))
    return f"({text})" if is_symbolic or text in _OPERATOR_WORDS else text


def comment(text: str) -> str:
    return "\n".join(f"% {visible(line)}".rstrip() for line in text.split("\n"))
