"""Types for the names that no declaration covers, from the literals that they meet."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from symrules.rules import (
    Arithmetic,
    Between,
    Compare,
    Constant,
    Expression,
    Member,
    Name,
    Negative,
    Term,
    Value,
    children,
    walk,
)
from symrules.schema import Kind

# `doors = 2 or doors = more` is about text, so the later kind here wins.
_STRENGTH = (None, Kind.NUMBER, Kind.DATE, Kind.BOOLEAN, Kind.TEXT)


def kind_of_value(value: Value) -> Kind:
    if isinstance(value, str):
        return Kind.TEXT
    if isinstance(value, bool):
        return Kind.BOOLEAN
    return Kind.DATE if isinstance(value, datetime) else Kind.NUMBER


def infer_kinds(
    expressions: Iterable[Expression], is_open: Callable[[str], bool], known: dict[str, Kind]
) -> dict[str, Kind]:
    """A kind for each open name, in order of appearance. With no clue it is text: any value."""
    nodes = [node for expression in expressions for node in walk(expression)]
    kinds: dict[str, Kind | None] = {
        node.name: None for node in nodes if isinstance(node, Name) and is_open(node.name)
    }
    pairs = [pair for node in nodes for pair in _compared(node)] if kinds else []
    for term, other in pairs:
        if isinstance(term, Name) and term.name in kinds and isinstance(other, Constant):
            clues = kinds[term.name], kind_of_value(other.value)
            kinds[term.name] = max(clues, key=_STRENGTH.index)

    def borrow_kinds() -> None:
        for term, other in pairs:
            if isinstance(term, Name) and isinstance(other, Name) and term.name in kinds:
                borrowed = known.get(other.name) or kinds.get(other.name)
                kinds[term.name] = kinds[term.name] or borrowed

    borrow_kinds()
    for node in filter(_needs_numbers, nodes):
        for operand in children(node):
            if isinstance(operand, Name) and operand.name in kinds:
                kinds[operand.name] = kinds[operand.name] or Kind.NUMBER
    borrow_kinds()
    return {name: kind or Kind.TEXT for name, kind in kinds.items()}


def _compared(node: Expression) -> Iterator[tuple[Term, Term]]:
    if isinstance(node, Member):
        yield from ((node.term, value) for value in node.values)
    elif isinstance(node, Compare | Between):
        for test in node.halves if isinstance(node, Between) else [node]:
            yield test.left, test.right
            yield test.right, test.left


def _needs_numbers(node: Expression) -> bool:
    if isinstance(node, Compare):
        computed = any(isinstance(side, Arithmetic | Negative) for side in children(node))
        return computed or node.comparison not in ("=", "!=")
    return isinstance(node, Arithmetic | Negative | Between)
