"""Choosing the decimal mark or the date order for a cell whose value depends on it.

The choice rests on an option, the model's record or the column's own cells, never on another
column. In prediction, adding rows may cause or cure an error, but never changes a cell's value.
"""

import re
from collections.abc import Callable, Container, Iterable, Set
from dataclasses import dataclass, field

from symrules.data.cells import spelling
from symrules.data.cells.spelling import COMMA, DAY_FIRST, MONTH_FIRST, POINT, Misfit, Readings
from symrules.schema import Kind

_DOTTED_DATE = re.compile(r"\d+\.")
_NAMES = {
    POINT: "a decimal point",
    COMMA: "a decimal comma",
    DAY_FIRST: "the day first",
    MONTH_FIRST: "the month first",
}
# Only a cell that matches its pattern can prove a convention, so the others need no parsing.
_CLUES = {
    POINT: (Kind.NUMBER, re.compile(r"\.|,.*,")),
    COMMA: (Kind.NUMBER, re.compile(r",|\..*\.")),
    DAY_FIRST: (Kind.DATE, re.compile(r"^\W*(?:1[3-9]|[23]\d)[-/.]")),
    MONTH_FIRST: (Kind.DATE, re.compile(r"^\W*\d\d?[-/.] ?(?:1[3-9]|[23]\d)")),
}


def evidence(texts: Iterable[str], gaps: Container[str] = ()) -> set[str]:
    """Each convention that is the only one to fit some cell. Gap codes show nothing."""
    texts, shown = [text for text in texts if text not in gaps], set()
    for convention, (kind, clue) in _CLUES.items():
        found = (spelling.readings(spelling.tidied(t), kind) for t in filter(clue.search, texts))
        if any(readings.keys() == {convention} for readings in found):
            shown.add(convention)
    return shown


@dataclass(kw_only=True)
class Convention:
    """What is known of how one column is spelled.

    Attributes
    ----------
    given
        The decimal mark and date order that options name.
    recorded
        The model's record for the column.
    shown
        Gives the `evidence` of all the column's cells, which may take a pass over a file.
    point_is_doubtful
        Whether the file is of a sort in which 1.234 often means a thousand and more.
    has_comma_nearby
        Tells whether another column has a decimal comma.
    used
        The conventions that cells have needed or shown so far.
    """

    in_file: bool = False
    is_training: bool = False
    given: Set[str] = frozenset()
    recorded: str | None = None
    shown: Callable[[], Set[str]] = frozenset
    point_is_doubtful: bool = False
    has_comma_nearby: Callable[[], bool] = bool
    used: set[str] = field(default_factory=set)
    _has_thousands_comma: bool = False

    def value(self, text: str, found: Readings, kind: Kind) -> float:
        """One of a cell's readings, where the conventions do not agree on it."""
        if len(found) > 1:
            chosen = self._for_ambiguous(text, kind)
        else:
            [chosen] = found
            self._check(chosen, kind)
        self.used.add(chosen)
        self._has_thousands_comma |= chosen == POINT and COMMA in text
        return found[chosen]

    def _for_ambiguous(self, text: str, kind: Kind) -> str:
        """The convention for a cell that has two readings."""
        pair = _pair(kind)
        if settled := pair & self.given or (self.is_training and pair & self.used):
            return min(settled)
        shown = pair & self.shown()
        expected = self.recorded if self.recorded in pair else None
        if not expected and (default := self._default(text, kind)):
            if default == POINT and not shown and self.has_comma_nearby():
                raise self._ambiguity(kind, ", since another column has a decimal comma")
            expected = None if self.is_training and shown else default
        if expected and (other := shown - {expected}):
            usual = "the model was learned with" if self.recorded else "the default is"
            conflict = f": {usual} {_NAMES[expected]}, but its column has {_NAMES[min(other)]}"
            raise self._ambiguity(kind, conflict)
        if expected or (self.in_file and len(shown) == 1):
            return expected or min(shown)
        raise self._ambiguity(kind)

    def _default(self, text: str, kind: Kind) -> str | None:
        """What holds where nothing says otherwise: 1.234 is small, and 03.04.2024 is in April."""
        if kind is Kind.DATE:
            return DAY_FIRST if _DOTTED_DATE.match(text) else None
        return None if self.point_is_doubtful or COMMA in text else POINT

    def _check(self, own: str, kind: Kind) -> None:
        """Refuse a cell that contradicts an option, or the way that others have been read."""
        [other] = _pair(kind) - {own}
        if other in self.given or (self.is_training and other in self.used):
            raise Misfit(
                f"has {_NAMES[own]}, but is read with {_NAMES[other]}; "
                f"correct it, or use {_options(kind)}"
            )

    def _ambiguity(self, kind: Kind, reason: str = "") -> Misfit:
        doubt = "the day or the month first" if kind is Kind.DATE else "decimals or thousands"
        mend = f"say which with {_options(kind)}"
        if not self.in_file:
            mend = f"convert the column to {kind}s, as read_table does with {_options(kind)}"
        return Misfit(f"may have {doubt}{reason}; {mend}")

    def record(self, kind: Kind) -> str | None:
        """What a model must remember of a column that has been read: all but the default."""
        if not kind.is_ordered:
            return None
        known = self.used if kind is Kind.DATE else {*self.used, *self.given}
        found = min(_pair(kind) & known, default=None)
        is_default = found == POINT and not (self.point_is_doubtful or self._has_thousands_comma)
        return None if is_default else found


def _pair(kind: Kind) -> set[str]:
    return set(spelling.DATE_ORDERS if kind is Kind.DATE else spelling.DECIMAL_MARKS)


def _options(kind: Kind) -> str:
    return "--date-order dmy or mdy" if kind is Kind.DATE else "--decimal point or comma"
