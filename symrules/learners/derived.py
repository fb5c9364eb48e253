"""Columns that learners test like any other, and that rules spell out in terms of their sources."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from symrules.learners.arrays import Flags, Floats, Integers
from symrules.rules import Arithmetic, Name, Operation
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind

_OPERATIONS = {"+": np.add, "-": np.subtract, "/": np.divide}


@dataclass(frozen=True, kw_only=True)
class Gaps(Column):
    """Whether another column's value is missing."""

    source: Column

    @classmethod
    def of(cls, source: Column) -> Gaps:
        return cls(f"{source.name} is missing", Kind.BOOLEAN, BOOLEAN_CATEGORIES, source=source)


@dataclass(frozen=True, kw_only=True)
class Pair(Column):
    """Arithmetic on two columns."""

    sources: tuple[Column, Column]
    operation: Operation

    @classmethod
    def of(cls, left: Column, operation: Operation, right: Column) -> Pair:
        is_whole = left.kind is right.kind is Kind.INTEGER and operation != "/"
        name, kind = f"{left.name} {operation} {right.name}", Kind.NUMBER
        return cls(
            name, Kind.INTEGER if is_whole else kind, sources=(left, right), operation=operation
        )

    @property
    def term(self) -> Arithmetic:
        return Arithmetic(Name(self.sources[0].name), self.operation, Name(self.sources[1].name))


def calculate(left: Floats, operation: Operation, right: Floats) -> Floats:
    """As the language has it: a result that is not finite is missing."""
    with np.errstate(all="ignore"):
        result = _OPERATIONS[operation](left, right)
    result[np.isinf(result)] = np.nan
    return result


@dataclass(frozen=True, kw_only=True)
class Scale(Column):
    """A text column's categories in an order, so that a range of it is a set of them.

    `ranks` has the code of each category, which is also its level; or 0 for one that no row has,
    which no rule lists. The order `is_learned` from the classes, or else is the column's own.
    """

    source: Column
    ranks: Integers = field(compare=False)
    is_learned: bool

    @classmethod
    def in_listed_order(cls, source: Column) -> Scale:
        ranks = np.arange(1, len(source.categories) + 1)
        return cls(source.name, Kind.INTEGER, source=source, ranks=ranks, is_learned=False)

    def listing(self, is_inside: Flags) -> tuple[Integers, bool]:
        """The categories that a rule lists for a set, and whether they are those outside it."""
        inside, outside = (
            np.flatnonzero(side & (self.ranks > 0)) for side in (is_inside, ~is_inside)
        )
        is_negated = not len(inside) or (self.is_learned and 0 < len(outside) < len(inside))
        return outside if is_negated else inside, is_negated


def sources_of(column: Column) -> tuple[Column, ...]:
    """The columns that one is derived from, if any."""
    if isinstance(column, Pair):
        return column.sources
    return (column.source,) if isinstance(column, Gaps | Scale) else ()
