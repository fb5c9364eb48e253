"""How names and values are spelled: keywords, quoting, numbers and dates."""

import json
import math
import re
from datetime import datetime, time
from functools import lru_cache

from symrules.errors import quoted
from symrules.rules import Value
from symrules.schema import Kind, Label

KEYWORDS = frozenset(
    {"and", "as", "column", "define", "false", "if", "in", "is", "missing", "never", "not"}
    | {"or", "otherwise", "target", "then", "true", "use"}
)
# These are keywords only in their own statements.
SOFT_KEYWORDS = frozenset(
    {"score", "odds", "of", "against", "double", "every", "from", "to", "rising", "falling", "with"}
    | {"relation", "count", "sum", "mean", "min", "max"}
)
CONVENTIONS = {".": "decimal point", ",": "decimal comma", "dmy": "day first", "mdy": "month first"}
HOLDS = {
    Kind.NUMBER: "a number",
    Kind.DATE: "a date",
    Kind.BOOLEAN: "true or false",
    Kind.TEXT: "text",
}
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_WORD = re.compile(r"[^\W\d]\w*")
_ESCAPE_OR_QUOTE = re.compile(r'\\.|["`]')
_TO_JSON = {"\\`": "`", '"': '\\"'}
_FROM_JSON = {'\\"': '"', "`": "\\`"}


def is_bare(text: str) -> bool:
    """Whether text needs no quotes."""
    return text not in KEYWORDS and _WORD.fullmatch(text) is not None


@lru_cache(4096)
def print_name(name: str) -> str:
    return name if is_bare(name) else backticked(name)


def backticked(name: str) -> str:
    return f"`{_swap(quoted(name)[1:-1], _FROM_JSON)}`"


def unquote(token: str) -> str:
    """The text within backticks or double quotes. Raises ValueError on a bad escape."""
    text = token[1:-1]
    if "\\" in text:
        text = json.loads(f'"{_swap(text, _TO_JSON)}"', strict=False)
    text.encode()  # Half a surrogate pair is no text, and could never be saved.
    return text


def _swap(text: str, replacements: dict[str, str]) -> str:
    return _ESCAPE_OR_QUOTE.sub(lambda match: replacements.get(match[0], match[0]), text)


def print_value(value: Value) -> str:
    """A value in a test, where 18.0 and 18 are one number."""
    if isinstance(value, datetime):
        return print_date(value)
    return print_number(value) if isinstance(value, float) else print_label(value)


@lru_cache(4096, typed=True)
def print_label(label: Label) -> str:
    """A label, spelled so that it keeps its type."""
    if isinstance(label, bool):
        return "true" if label else "false"
    if isinstance(label, str):
        return label if is_bare(label) else quoted(label)
    return repr(label + 0).replace("inf", "1e999")  # Adding 0 drops the sign of -0.0.


def print_gap(code: str) -> str:
    return code if _NUMERAL.fullmatch(code) else print_label(code)


def print_number(number: float) -> str:
    """The shortest spelling that reads back as the same float."""
    if math.isfinite(number) and number == int(number) and abs(number) < 1e16:
        return str(int(number))
    return print_label(float(number))


def print_date(moment: datetime) -> str:
    if moment.time() == time():
        return moment.date().isoformat()
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
