"""Queries: what a rule asks of the related data about one case."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal as Choice

from symrules.errors import DataError, quoted

Operator = Choice["=", "!=", "<", "<=", ">", ">="]
Aggregate = Choice["count", "sum", "mean", "min", "max"]

# Relations derived from the terms in facts, whose first column Prolog must know beforehand.
MEMBER = "[member]"  # [member](List, X) is member(X, List).
FUNCTOR = "="  # =f(Term, A, B) is Term = f(A, B).


def is_derived(relation: str) -> bool:
    return relation == MEMBER or relation.startswith(FUNCTOR)


@dataclass(frozen=True, slots=True)
class Variable:
    name: str

    def __str__(self) -> str:
        return f"?{self.name}"


@dataclass(frozen=True, slots=True)
class CaseColumn:
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Constant:
    """A text or a number. A date is its `schema.to_days`, and a Boolean is "true" or "false"."""

    value: str | float

    def __str__(self) -> str:
        return quoted(self.value) if isinstance(self.value, str) else f"{self.value:.15g}"


Term = Variable | CaseColumn | Constant


@dataclass(frozen=True, slots=True)
class Difference:
    left: Term
    right: Term

    def __str__(self) -> str:
        return f"{self.left} - {self.right}"


@dataclass(frozen=True, slots=True)
class Atom:
    """A row of a relation. A term of None matches any cell. A gap equals nothing.

    The terms stand for the named `columns`, or else for all the columns in order.
    A closure has two terms, and holds once for each pair that one or more rows lead between.
    """

    relation: str
    terms: tuple[Term | None, ...]
    columns: tuple[str, ...] | None = None
    is_closure: bool = False

    @property
    def is_derived(self) -> bool:
        return is_derived(self.relation)

    def __str__(self) -> str:
        shown = ["_" if term is None else str(term) for term in self.terms]
        if self.columns is not None:
            shown = [f"{name}: {term}" for name, term in zip(self.columns, shown, strict=True)]
        return f"{self.relation}{'+' * self.is_closure}({', '.join(shown)})"


@dataclass(frozen=True, slots=True)
class Comparison:
    """Fails on a gap. `=` and `!=` compare keys; the other operators fail on text.

    A query as an operand stands for its number. It sees the case, but no outer variable.
    """

    left: Operand
    operator: Operator
    right: Operand

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"


@dataclass(frozen=True, slots=True)
class OneOf:
    """Whether a value is in a set or, if negated, outside it. Both fail on a gap."""

    term: Term
    values: tuple[str | float, ...]
    is_negated: bool = False

    def __str__(self) -> str:
        values = ", ".join(str(Constant(value)) for value in self.values)
        return f"{self.term} {'not ' * self.is_negated}in {{{values}}}"


@dataclass(frozen=True, slots=True)
class Not:
    """Holds if the body has no solution. A variable that no outer atom has is its own."""

    body: Body

    def __str__(self) -> str:
        return f"not ({' and '.join(map(str, self.body))})"


@dataclass(frozen=True, slots=True)
class Query:
    """Whether a conjunction has a solution, or an aggregate over its solutions.

    A solution is one row for each atom, so duplicate rows count. `over` is the variable that
    is summed or compared; solutions in which it is no number are left out.
    """

    body: Body
    aggregate: Aggregate | None = None
    over: Variable | None = None

    def __str__(self) -> str:
        body = " and ".join(map(str, self.body))
        if self.aggregate is None:
            return body
        return f"{self.aggregate} {f'{self.over} ' if self.over else ''}of ({body})"

    @property
    def cost(self) -> int:
        """The conditions that a test on it counts as. Comparing a min or max is one more."""
        return cost(self.body) + (self.over is not None)


Operand = Term | Difference | Query
Literal = Atom | Comparison | OneOf | Not
Body = tuple[Literal, ...]


def cost(body: Body) -> int:
    """One for each atom, each filter, and each constant in an atom."""
    total = 0
    for literal in body:
        match literal:
            case Not():
                total += cost(literal.body)
            case Atom():
                total += 1 + sum(isinstance(term, Constant) for term in literal.terms)
            case Comparison(Query() as left, _, Query() as right):
                total += 1 + cost(left.body) + cost(right.body)
            case Comparison(Query() as inner, _, _) | Comparison(_, _, Query() as inner):
                total += inner.cost
            case _:
                total += 1
    return total


def terms(parts: Iterable[Literal | Operand | None]) -> Iterator[Term]:
    """Every occurrence of a term, except in the queries that are operands."""
    for part in parts:
        match part:
            case Variable() | CaseColumn() | Constant():
                yield part
            case Atom():
                yield from terms(part.terms)
            case Comparison() | Difference():
                yield from terms((part.left, part.right))
            case OneOf():
                yield part.term
            case Not():
                yield from terms(part.body)


def variables(parts: Iterable[Literal | Operand | None]) -> set[Variable]:
    return {term for term in terms(parts) if isinstance(term, Variable)}


def literals(body: Body) -> Iterator[Literal]:
    """Every literal, within negations too, except in the queries that are operands."""
    for literal in body:
        yield literal
        if isinstance(literal, Not):
            yield from literals(literal.body)


def atoms(body: Body) -> Iterator[Atom]:
    return (literal for literal in literals(body) if isinstance(literal, Atom))


def with_inner(query: Query) -> Iterator[Query]:
    """A query, and then those that are operands in it."""
    yield query
    for literal in literals(query.body):
        for side in (literal.left, literal.right) if isinstance(literal, Comparison) else ():
            if isinstance(side, Query):
                yield from with_inner(side)


def substituted(body: Body, change: Callable[[Term], Term]) -> Body:
    """The body with each of its `terms` changed."""

    def operand(part: Operand) -> Operand:
        if isinstance(part, Difference):
            return Difference(change(part.left), change(part.right))
        return part if isinstance(part, Query) else change(part)

    def literal(part: Literal) -> Literal:
        match part:
            case Atom():
                return replace(part, terms=tuple(term and change(term) for term in part.terms))
            case Comparison():
                return Comparison(operand(part.left), part.operator, operand(part.right))
            case OneOf():
                return replace(part, term=change(part.term))
            case Not():
                return Not(substituted(part.body, change))

    return tuple(map(literal, body))


def ordered(body: Body, bound: Iterable[Variable] = ()) -> Body:
    """The order in which to run a body: filters as early as they can, and atoms as written.

    An atom with no known key waits for those that have one, which avoids a cross product.
    """
    known, waiting, order = set(bound), list(body), []
    outer = known | variables(each for each in body if isinstance(each, Atom))

    def delay(literal: Literal) -> int:
        if isinstance(literal, Atom):
            keys = (isinstance(term, CaseColumn) or term in known for term in literal.terms)
            if literal.is_derived:
                return 1 if next(keys) else 3
            return 1 if any(keys) else 2
        needed = variables([literal])
        return 0 if (needed & outer if isinstance(literal, Not) else needed) <= known else 4

    while waiting:
        literal = min(waiting, key=delay)
        if delay(literal) == 4:
            unsafe = min(map(str, variables([literal]) - known))
            raise DataError(f"{unsafe} is tested in {literal}, but no relation gives it a value")
        waiting.remove(literal)
        order.append(literal)
        if isinstance(literal, Atom):
            known |= variables([literal])
    return tuple(order)
