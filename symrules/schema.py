"""Columns, targets and labels: the types that data and rules share."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

Label = str | int | float | bool

BOOLEAN_CATEGORIES = ("false", "true")
EPOCH = datetime(1970, 1, 1)
MILLISECONDS_PER_DAY = 86_400_000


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
class Column:
    """An input. Categories are always text; a text column that lists none admits any.

    If the list `is_partial`, it has only the categories that some rule names.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    is_partial: bool = False


@dataclass(frozen=True, slots=True)
class Target:
    """What a model predicts: one of `classes`, or a number if there are none."""

    name: str
    classes: tuple[Label, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return not self.classes


def label_key(label: Label) -> tuple[type, Label]:
    """A key that tells 1, 1.0 and True apart, which Python's equality does not."""
    return type(label), label


def to_days(moment: datetime) -> float:
    """A date as every engine holds it: days since 1970, to the millisecond."""
    return (moment - EPOCH) // timedelta(milliseconds=1) / MILLISECONDS_PER_DAY


def from_days(days: float) -> datetime:
    """The inverse of `to_days`."""
    return EPOCH + timedelta(milliseconds=round(days * MILLISECONDS_PER_DAY))
