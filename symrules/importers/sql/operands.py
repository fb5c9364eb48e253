"""SQL's columns and literals, with the types that they give each other."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from sqlglot import exp

from symrules.errors import RuleError
from symrules.importers.sql.syntax import Query
from symrules.language.inference import infer_kinds
from symrules.rules import Arithmetic, Compare, Condition, Constant, Name, Term, walk
from symrules.schema import Kind, from_days

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9:]{5,8}(\.[0-9]{1,3}0*)?)?")
_DATE_TYPES = ("date", "datetime", "timestamp", "timestampntz")
_EXACT_INTEGERS = 2**53


class Operands:
    """`kinds` has the types of the columns, as far as they are known."""

    def __init__(self, query: Query, kinds: Mapping[str, Kind]) -> None:
        self.query, self.kinds = query, kinds
        self._spellings: dict[str, exp.Column] = {}
        # Our export renames a column called true or false, and compares text columns by their keys.
        self._aliases = {f"column {name}": name for name in kinds}
        self._aliases |= {f"key_{number}": name for number, name in enumerate(sorted(kinds), 1)}

    def name(self, node: exp.Column) -> Name:
        """Names that differ only in case are one column, unless both are in quotes."""
        if self.query.steps and node.name not in self.kinds and node.name in self._aliases:
            return Name(self._aliases[node.name], at=self.query.at(node))
        first = self._spellings.setdefault(node.name.lower(), node)
        if node.table and first.table and node.table.lower() != first.table.lower():
            raise self.query.error("two tables have a column of this name; rename one", node)
        if node.table and not first.table:
            first.set("table", node.args["table"].copy())
        name = node.name if node.this.quoted and first.this.quoted else first.name
        return Name(name, at=self.query.at(node.this))

    def constant(self, node: exp.Literal | exp.Boolean) -> Constant:
        if isinstance(node, exp.Boolean):
            return Constant(node.this)
        at = self.query.at(node)
        if node.is_string:
            return Constant(node.name, at=at)
        try:
            number = float(node.name)
        except ValueError:
            raise RuleError("this is no number", at) from None
        if node.name.isdigit() and Decimal(node.name) > _EXACT_INTEGERS:
            raise RuleError("a 64-bit float cannot hold this number; compare it as text", at)
        return Constant(number, at=at)

    def cast(self, node: exp.Cast) -> Constant:
        """Text in quotes that is given a type, as in DATE '2024-03-01'."""
        text, at = node.this.name, self.query.at(node)
        if node.to.is_type("double") and text == "Infinity":
            return Constant(math.inf, at=at)
        moment = _date(text) if node.to.is_type(*_DATE_TYPES) else None
        if moment is None or (node.to.is_type("date") and ":" in text):
            examples = "DATE '2024-03-01' or TIMESTAMP '2024-03-01 09:30:00'"
            raise RuleError(f"rules cannot convert this; write a number, {examples}", at)
        return Constant(moment, at=at)

    def typed(self, term: Term, other: Term) -> Term:
        """A literal in the type of what it is compared with, where SQL would convert it."""
        if not isinstance(term, Constant):
            return term
        value, kind = term.value, self._kind(other)
        if isinstance(value, str) and kind in (Kind.DATE, None) and (moment := _date(value)):
            return Constant(moment, at=term.at)
        if isinstance(value, float) and kind is Kind.BOOLEAN and value in (0, 1):
            return Constant(bool(value), at=term.at)
        if isinstance(value, float) and kind is Kind.DATE and self.query.steps:
            with suppress(OverflowError, ValueError):
                return Constant(from_days(value), at=term.at)
        return term

    def _kind(self, term: Term) -> Kind | None:
        match term:
            case Name(name):
                return self.kinds.get(name)
            case Constant(value):
                return {str: Kind.TEXT, bool: Kind.BOOLEAN, datetime: Kind.DATE}.get(type(value))
            case Arithmetic(left, _, right):
                if (self._kind(left) is Kind.DATE) != (self._kind(right) is Kind.DATE):
                    return Kind.DATE
        return None


def _date(text: str) -> datetime | None:
    with suppress(ValueError):
        if _ISO_DATE.fullmatch(text):
            return datetime.fromisoformat(text)
    return None


def column_kinds(bodies: Sequence[Condition], declared: dict[str, Kind]) -> dict[str, Kind]:
    """The types that the tests imply. SQL declares none, so its arithmetic may reveal a date."""
    kinds = declared | infer_kinds(bodies, lambda name: name not in declared, declared)
    dates = (name for body in bodies for name in _counted_dates(body, kinds))
    return kinds | dict.fromkeys(dates, Kind.DATE) | declared


def _counted_dates(body: Condition, kinds: Mapping[str, Kind]) -> Iterator[str]:
    """`opened`, in `opened + 30 < a date` and in `a date - opened > 30`."""

    def is_date(term: Term) -> bool:
        if isinstance(term, Constant):
            return isinstance(term.value, datetime)
        return isinstance(term, Name) and kinds[term.name] is Kind.DATE

    for test in walk(body):
        match test:
            case Compare(Arithmetic(Name(name), "+" | "-", Constant()), _, other) if is_date(other):
                yield name
            case Compare(Arithmetic(left, "-", right), _, Constant(float())):
                if is_date(left) or is_date(right):
                    yield from (side.name for side in (left, right) if isinstance(side, Name))
