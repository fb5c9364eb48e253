"""What data and rules share: columns, targets, labels, and when two categories are equal."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import Any

Label = str | int | float | bool

BOOLEAN_CATEGORIES = ("false", "true")
EPOCH = datetime(1970, 1, 1)
MILLISECONDS_PER_DAY = 86_400_000
WHITE_SPACE = " \t\n\r\N{NO-BREAK SPACE}"

_TAIL_OF_ZEROS = re.compile(r"(-?[0-9]+)\.0+")


class Kind(StrEnum):
    """The type of a column, as a declaration spells it."""

    NUMBER = "number"
    INTEGER = "integer"
    DATE = "date"
    BOOLEAN = "boolean"
    TEXT = "text"

    @property
    def is_ordered(self) -> bool:
        """Whether values are held as floats, rather than as category codes."""
        return self not in (Kind.BOOLEAN, Kind.TEXT)


@dataclass(frozen=True, slots=True)
class Reading:
    """How a column's cells were read in training, and so are read ever after.

    `gaps` are further spellings of a missing value, such as "-999". `convention` is the decimal
    mark ("." or ",") or the date order ("dmy" or "mdy") that settles an ambiguous cell.
    """

    gaps: tuple[str, ...] = ()
    convention: str | None = None

    def with_gaps(self, gaps: Iterable[str]) -> "Reading":
        return Reading(tuple(dict.fromkeys([*self.gaps, *gaps])), self.convention)


@dataclass(frozen=True)
class _Declared:
    """`counts` are noted beside the declaration. They change no reading, and so no equality."""

    def __setstate__(self, state: dict[str, Any] | list[Any]) -> None:
        """A pickle of format 1 lists the first fields in order; the rest keep their defaults."""
        names = (each.name for each in fields(self))
        vars(self).update(state if isinstance(state, dict) else zip(names, state, strict=False))


@dataclass(frozen=True)
class Column(_Declared):
    """An input. Categories are always text; a text column that lists none admits any.

    If the list `is_partial`, the column has other categories too.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    is_partial: bool = False
    reading: Reading = Reading()
    counts: tuple[tuple[Label, float], ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Target(_Declared):
    """What a model predicts: one of `classes`, or a number if there are none."""

    name: str
    classes: tuple[Label, ...] = ()
    reading: Reading = Reading()
    counts: tuple[tuple[Label, float], ...] = field(default=(), compare=False, repr=False)

    @property
    def is_numeric(self) -> bool:
        return not self.classes


def label_key(label: Label) -> tuple[type, Label]:
    """A key that tells 1, 1.0 and True apart, which Python's equality does not."""
    return type(label), label


def label_order(label: Label) -> tuple[bool, Label, str]:
    """A key that sorts labels of any types: numbers first, then text."""
    return isinstance(label, str), label, type(label).__name__


def plain_text(value: object) -> str:
    """The category that a value stands for in a text column; 1.0 and 1 are both "1"."""
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case float() if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        case datetime():
            return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def category_key(text: str) -> str:
    """Equal for two spellings of a category, such as " New York" and "new york", or 1.0 and 1.

    prolog/runtime.pl and the SQL export compute the same key, so it has to stay this simple.
    """
    if text.isascii() and text.isalnum():
        return text.lower()
    key = "".join(map(character_key, text))
    return whole[1] if (whole := _TAIL_OF_ZEROS.fullmatch(key)) else key


@lru_cache(maxsize=4096)
def character_key(character: str) -> str:
    """A character in lower case, with each accent as a separate mark; "" for white space.

    A character outside ASCII never gets an ASCII key, so ASCII categories need only SQL's LOWER.
    """
    if character in WHITE_SPACE:
        return ""
    keys = unicodedata.normalize("NFD", character.casefold().lower()), character.lower()
    return next((key for key in keys if key.isascii() == character.isascii()), character)


def to_days(moment: date) -> float:
    """A date as every engine holds it: days since 1970, in UTC and to the millisecond."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    elif moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH) // timedelta(milliseconds=1) / MILLISECONDS_PER_DAY


def from_days(days: float) -> datetime:
    """The inverse of `to_days`."""
    return EPOCH + timedelta(milliseconds=round(days * MILLISECONDS_PER_DAY))
