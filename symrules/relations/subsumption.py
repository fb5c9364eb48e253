"""Whether one query asks no more than another, whatever their variables and order of literals.

This is theta-subsumption, kept one to one, since a variable that is used twice matches no gap.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from symrules.relations import query
from symrules.relations.query import Atom, Body, Comparison, Difference, Not, OneOf, Query, Variable

# What tells an atom's relation from any other, and the atom's terms by column.
Resolver = Callable[[Atom], tuple[object, Mapping[str, query.Term]]]

_MAX_STEPS = 5_000  # More would recognise longer self-joins, and slow each pair that differs.


@dataclass(frozen=True)
class _Slot:
    """A variable, told apart from others of its name. `depth` counts the negations around it."""

    number: int
    depth: int


@dataclass(frozen=True)
class _Bag:
    """Parts in any order. One that `is_open` also matches a bag with more parts."""

    parts: tuple[object, ...]
    is_open: bool = False


_Renaming = dict[_Slot, _Slot]


class Pattern:
    """A query, in a form that can be matched with others."""

    def __init__(self, asked: Query, resolve: Resolver) -> None:
        self._resolve, self._numbers = resolve, count()
        self._shape = self._query(asked, asked.aggregate is None)

    def subsumes(self, other: "Pattern") -> bool:
        """True only if this holds wherever `other` does or, for aggregates, if they are equal."""
        found = _matches(self._shape, other._shape, {}, count())
        return self._shape == other._shape or next(found, None) is not None

    def _query(self, asked: Query, is_open: bool) -> object:
        uses = Counter([*query.terms(asked.body), asked.over])
        lone = {term for term, n in uses.items() if isinstance(term, Variable) and n == 1}
        slots: dict[Variable, _Slot] = {}
        body = self._body(asked.body, slots, lone, 0, is_open)
        return asked.aggregate, asked.over and slots[asked.over], body

    def _body(
        self,
        body: Body,
        slots: dict[Variable, _Slot],
        lone: set[Variable],
        depth: int,
        is_open: bool,
    ) -> _Bag:
        for term in query.terms(each for each in body if isinstance(each, Atom)):
            if isinstance(term, Variable):
                slots.setdefault(term, _Slot(next(self._numbers), depth))

        def shape(part: query.Literal | query.Operand) -> object:
            match part:
                case Variable():
                    return slots[part]
                case Query():
                    return self._query(part, is_open=False)
                case Difference(left, right):
                    return "-", shape(left), shape(right)
                case Comparison(left, "=" | "!=" as operator, right):
                    return operator, _Bag((shape(left), shape(right)))
                case Comparison(left, operator, right):
                    low, high = (left, right) if "<" in operator else (right, left)
                    return operator.replace(">", "<"), shape(low), shape(high)
                case OneOf(term, values, is_negated):
                    return is_negated, frozenset(values), shape(term)
                case Not(inner):
                    return "not", self._body(inner, dict(slots), lone, depth + 1, is_open=False)
                case Atom(is_closure=is_closure):
                    relation, terms = self._resolve(part)
                    kept = (pair for pair in terms.items() if is_closure or pair[1] not in lone)
                    cells = tuple((column, shape(term)) for column, term in kept)
                    return relation, is_closure, _Bag(cells, is_open and not is_closure)
            return part

        return _Bag(tuple(map(shape, body)), is_open)


def _matches(
    general: object, specific: object, renaming: _Renaming, steps: Iterator[int]
) -> Iterator[_Renaming]:
    """Each way to extend the renaming so that `general` becomes `specific`."""
    if next(steps) > _MAX_STEPS:
        return
    match general, specific:
        case _Slot() as old, _Slot() as new:
            if renaming.get(old) == new:
                yield renaming
            elif old.depth == new.depth and old not in renaming and new not in renaming.values():
                yield renaming | {old: new}
        case _Bag((), is_open), _Bag(others):
            if is_open or not others:
                yield renaming
        case _Bag((first, *rest), is_open), _Bag(others):
            for at, other in enumerate(others):
                for longer in _matches(first, other, renaming, steps):
                    left = _Bag(others[:at] + others[at + 1 :])
                    yield from _matches(_Bag(tuple(rest), is_open), left, longer, steps)
        case (first, *rest), (other, *more):
            for longer in _matches(first, other, renaming, steps):
                yield from _matches(rest, more, longer, steps)
        case _ if general == specific:
            yield renaming
