"""The small typed language that numpy, Prolog, SQL and the solver each translate.

`lowering.py` makes it from a checked program. Every term has a `kind`, in which an integer is a
number like any other. A new kind of test is a node here, and a case in each translator.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from symrules.relations.query import Query
from symrules.rules import Comparison, Operation
from symrules.schema import Kind

# The comparison that means the same once its sides are swapped.
MIRRORED: dict[Comparison, Comparison]
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


@dataclass(frozen=True, slots=True)
class Constant:
    """A number, a date as days since 1970, or a category; a Boolean is "true" or "false"."""

    value: float | str
    kind: Kind


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    kind: Kind


@dataclass(frozen=True, slots=True)
class PrologFeature:
    name: str
    kind: Kind


@dataclass(frozen=True, slots=True)
class DerivedValue:
    name: str
    body: Term = field(compare=False)
    kind: Kind


@dataclass(frozen=True, slots=True)
class Arithmetic:
    left: Term
    operation: Operation
    right: Term
    kind: Kind


@dataclass(frozen=True, slots=True)
class ScoreRule:
    name: str
    body: Condition
    amount: Term


@dataclass(frozen=True, slots=True)
class Score:
    """`base` plus, in order, the amount of each rule whose body holds; then clipped to `bounds`.

    It is never missing: an amount adds nothing if it is missing or would leave no finite sum.
    If the score `is_whole`, every amount is a whole `Constant`, and the sum is exact in any order.
    """

    name: str
    base: float = field(compare=False)
    rules: tuple[ScoreRule, ...] = field(compare=False)
    bounds: tuple[float, float] | None = field(compare=False)
    is_whole: bool = field(compare=False)
    kind: Kind = Kind.NUMBER


@dataclass(frozen=True, slots=True)
class Aggregate:
    """A query's count, sum, mean, min or max. `columns` are those of the case that it reads."""

    query: Query
    columns: tuple[Column, ...]
    kind: Kind


@dataclass(frozen=True, slots=True)
class Exists:
    """Whether a query has a solution. `columns` are those of the case that it reads."""

    query: Query
    columns: tuple[Column, ...]


@dataclass(frozen=True, slots=True)
class Compare:
    """A constant stands on the right, and never after `=` or `!=`: that test is a `Member`."""

    left: Term
    comparison: Comparison
    right: Term


@dataclass(frozen=True, slots=True)
class Member:
    """Like `Compare`, this fails on a missing value, negated or not."""

    term: Term
    values: tuple[Constant, ...]
    negated: bool


@dataclass(frozen=True, slots=True)
class Missing:
    term: Term
    negated: bool


@dataclass(frozen=True, slots=True)
class PrologConcept:
    name: str


@dataclass(frozen=True, slots=True)
class DefinedConcept:
    name: str
    body: Condition = field(compare=False)


@dataclass(frozen=True, slots=True)
class Not:
    operand: Condition


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple[Condition, ...]


Term = Constant | Column | PrologFeature | DerivedValue | Arithmetic | Score | Aggregate
Condition = Compare | Member | Missing | PrologConcept | DefinedConcept | Not | And | Or | Exists
Node = Term | Condition


def definition(node: Node) -> Node:
    """What a derived value stands for, through any number of names; any other node itself."""
    return definition(node.body) if isinstance(node, DerivedValue) else node


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Compare() | Arithmetic():
            return node.left, node.right
        case Member():
            return node.term, *node.values
        case Missing():
            return (node.term,)
        case Not():
            return (node.operand,)
        case And() | Or():
            return node.operands
        case Exists() | Aggregate():
            return node.columns
    return ()


def walk(*roots: Node) -> Iterator[Node]:
    """The nodes of the roots in reading order, and then those of each define or score reached."""
    queue, seen = list(roots), set()
    for root in queue:
        pending = [root]
        while pending:
            yield (node := pending.pop())
            pending.extend(reversed(children(node)))
            if isinstance(node, DerivedValue | DefinedConcept) and node.name not in seen:
                seen.add(node.name)
                queue.append(node.body)
            elif isinstance(node, Score) and node.name not in seen:
                seen.add(node.name)
                queue += (part for rule in node.rules for part in (rule.body, rule.amount))
