"""Finishing a query that the search found: fewer literals, better thresholds, plain names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from symrules.relations.cuts import cuts_at, sorted_finite
from symrules.relations.keys import Floats
from symrules.relations.query import (
    Atom,
    Body,
    CaseColumn,
    Comparison,
    Constant,
    Literal,
    Not,
    Query,
    Term,
    Variable,
    substituted,
    terms,
    variables,
)

ZOOMS, STEPS = 3, 9  # A threshold is sought on ever finer grids. More of either is slower.
ROUNDING_SLACK = 1.0  # The gain that a threshold may lose for each digit that it drops.


def pruned(query: Query, gain: Callable[[Query], float], price: float, as_of: str | None) -> Query:
    """The query without the literals that gain less than their price."""
    best = gain(query)
    for at in reversed(range(1, len(query.body))):
        literal, rest = query.body[at], query.body[:at] + query.body[at + 1 :]
        is_guard = isinstance(literal, Comparison) and literal.right == CaseColumn(str(as_of))
        brought = variables([literal]) - variables(query.body[:at])
        if not is_guard and not brought & variables([*rest, query.over]):
            shorter = replace(query, body=rest)
            if (score := gain(shorter)) > best - price:
                query, best = shorter, score
    return query


def tuned(query: Query, gain: Callable[[Query], float], values: Callable[[Query], Floats]) -> Query:
    """The query with each threshold moved to the roundest of the best places.

    `values` gives what the last literal of a query compares, in the solutions of the others.
    """
    for at, literal in enumerate(query.body):
        match literal:
            case Comparison(_, ">" | "<=", Constant(float(cut))):
                pass
            case _:
                continue
        before, after = query.body[:at], query.body[at + 1 :]
        seen = sorted_finite(values(Query((*before, *after, literal))))
        queries = {cut: query}
        gains, width = {cut: gain(query)}, 0.15
        for _ in range(ZOOMS):
            centre = seen.searchsorted(cut, "right") / max(len(seen), 1)
            shares = np.clip(centre + width * np.linspace(-1, 1, STEPS), 0, 1)
            for each in {*cuts_at(seen, shares), *_roundings(cut, seen)} - set(gains):
                moved = replace(literal, right=Constant(each))
                queries[each] = replace(query, body=(*before, moved, *after))
                gains[each] = gain(queries[each])
            cut, width = max(sorted(gains), key=gains.__getitem__), width / (STEPS // 2)
        query = queries[max(sorted(gains), key=lambda c: gains[c] - ROUNDING_SLACK * _digits(c))]
    return query


def _roundings(cut: float, seen: Floats) -> Iterator[float]:
    for digits in (1, 2, 3):
        rounded = float(f"{cut:.{digits}g}")
        if rounded.is_integer() or rounded not in seen:
            yield rounded


def _digits(cut: float) -> int:
    return len(re.sub(r"e.*|\D", "", repr(cut)).strip("0"))


def tidied(query: Query) -> Query:
    """The same query with equalities moved into atoms, and no variable that is used once."""
    body = _inlined(query.body, {query.over} if query.over else set())
    uses = Counter(terms([*body, query.over]))
    joins = Counter(terms(_atoms(body)))
    names: dict[Term, Term] = {}
    for atom in _atoms(body):
        for at, term in enumerate(atom.terms):
            if (
                isinstance(term, Variable)
                and term not in names
                and (uses[term] > 1 or atom.is_closure)
            ):
                names[term] = _fresh_name(atom, at, names, joins[term] > 1)
    body = substituted(_without_singletons(body, names), lambda term: names.get(term, term))
    over = names[query.over] if query.over else None
    assert over is None or isinstance(over, Variable)
    return Query(body, query.aggregate, over)


def _atoms(body: Body) -> Iterator[Atom]:
    for literal in body:
        if isinstance(literal, Not):
            yield from _atoms(literal.body)
        elif isinstance(literal, Atom):
            yield literal


def _inlined(body: Body, outer: set[Variable]) -> Body:
    for at, literal in enumerate(body):
        match literal:
            case Comparison(
                Variable() as one, "=", Variable() | CaseColumn() | Constant() as other
            ):
                # Prolog must know a term before it takes it apart, so those variables stay.
                is_input = any(
                    atom.terms[0] == one for atom in _atoms(body) if atom.relation[0] in "[="
                )
                if one not in outer and not is_input:
                    rest = body[:at] + body[at + 1 :]
                    return _inlined(substituted(rest, lambda t: other if t == one else t), outer)
    bound = outer | variables(each for each in body if isinstance(each, Atom))
    return tuple(
        Not(_inlined(each.body, bound)) if isinstance(each, Not) else each for each in body
    )


def _without_singletons(body: Body, named: dict[Term, Term]) -> Body:
    def shortened(literal: Literal) -> Literal:
        if isinstance(literal, Not):
            return Not(_without_singletons(literal.body, named))
        if not isinstance(literal, Atom):
            return literal
        kept = tuple(
            None if isinstance(t, Variable) and t not in named else t for t in literal.terms
        )
        if literal.columns is None:
            return replace(literal, terms=kept)
        columns = tuple(name for name, term in zip(literal.columns, kept, strict=True) if term)
        return replace(literal, terms=tuple(filter(None, kept)), columns=columns)

    return tuple(map(shortened, body))


def _fresh_name(atom: Atom, at: int, names: dict[Term, Term], is_link: bool) -> Variable:
    """After its column or, in facts, after the predicate: has_car(train, ?car).

    What only links two facts is ?z, as in parent(x, ?z) and parent(?z, y).
    """
    if atom.columns:
        stem = "_".join(re.findall("[a-z0-9]+", atom.columns[at].lower()))
    else:
        is_value = at == len(atom.terms) - 1 and at > 0
        stem = "".join(re.findall("[a-z]+", atom.relation.lower())[-1:]) if is_value else "x"
        if len(atom.terms) <= 2 and not atom.relation.startswith("has_"):
            stem = "z" if is_link else stem[:1]
    stem = stem if stem[:1].isalpha() else f"x{stem}"
    taken = set(names.values())
    choices = (Variable(f"{stem}{n if n > 1 else ''}") for n in range(1, len(names) + 2))
    return next(choice for choice in choices if choice not in taken)
