"""The evaluator, against examples worked by hand and a solver that tries every row."""

import math
import operator
import pickle
import random

import numpy as np
import polars as pl
import pytest

from symrules.data.frames.tables import to_table
from symrules.errors import DataError
from symrules.relations import joins
from symrules.relations.joins import Joiner
from symrules.relations.loading import load_related
from symrules.relations.query import (
    Atom,
    CaseColumn,
    Comparison,
    Constant,
    Difference,
    Not,
    OneOf,
    Query,
    Variable,
)
from symrules.relations.witnesses import witness

A, B, C, V = map(Variable, "abcv")
X, Y = CaseColumn("x"), CaseColumn("y")
OPERATORS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


def edge(*terms, is_closure=False):
    return Atom("edge", terms, None, is_closure)


def size(*terms):
    return Atom("size", terms)


BODIES = [
    (edge(X, A), size(A, V)),
    (edge(X, A), edge(A, B), edge(B, Y), size(B, V)),
    (size(A, V), edge(A, X), edge(A, Y), Comparison(X, "!=", Y)),
    (edge(A, A), size(A, V), Comparison(V, ">=", Constant(0.2))),
    (edge(X, A, is_closure=True), size(A, V)),
    (edge(A, Y, is_closure=True), size(A, V), OneOf(A, (1.0, 2.0), is_negated=True)),
    (edge(X, Y, is_closure=True), size(X, V)),
    (edge(A, A, is_closure=True), size(A, V)),
    (edge(X, A), size(A, V), Not((edge(A, B), Not((size(B, None),))))),
    (edge(X, None), size(X, V), size(Y, C), Comparison(Difference(V, C), "<", Constant(0.1))),
    (edge(X, Constant(3.0)), size(X, V), Not((edge(Y, X),))),
]


def solutions(body, known, tables):
    if not body:
        yield known
        return

    def value(term):
        if isinstance(term, Difference):
            left, right = value(term.left), value(term.right)
            return None if None in (left, right) else left - right
        return term.value if isinstance(term, Constant) else known[term]

    first, rest = body[0], body[1:]
    if isinstance(first, Atom):
        for row in closure(tables[first.relation]) if first.is_closure else tables[first.relation]:
            more = dict(known)
            for term, cell in zip(first.terms, row, strict=True):
                if isinstance(term, Variable) and term not in more:
                    more[term] = cell
                elif term and (cell is None or cell != more.get(term, getattr(term, "value", 0))):
                    break
            else:
                yield from solutions(rest, more, tables)
        return
    if isinstance(first, Not):
        holds = not list(solutions(first.body, known, tables))
    elif isinstance(first, OneOf):
        holds = (
            value(first.term) is not None
            and (value(first.term) in first.values) != first.is_negated
        )
    else:
        sides = value(first.left), value(first.right)
        holds = None not in sides and OPERATORS[first.operator](*sides)
    if holds:
        yield from solutions(rest, known, tables)


def closure(rows):
    pairs = {row for row in rows if None not in row}
    while more := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
        pairs |= more
    return pairs


def expected(aggregate, found):
    values = sorted(each[V] for each in found if each[V] is not None)
    total = 0.0
    for value in values:
        total += value
    return {
        None: bool(found),
        "count": len(found),
        "sum": total,
        "mean": total / len(values) if values else math.nan,
        "min": min(values, default=math.nan),
        "max": max(values, default=math.nan),
    }[aggregate]


def frame(rows, *names):
    return pl.DataFrame(rows, schema=dict.fromkeys(names, pl.Float64), orient="row")


@pytest.mark.parametrize("chunk_rows", [3, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_queries_agree_with_trying_every_row(seed, chunk_rows, monkeypatch):
    monkeypatch.setattr(joins, "CHUNK_ROWS", chunk_rows)
    pick, nodes = random.Random(seed).choice, [None, *range(6)]
    tables = {
        "edge": [(pick(nodes), pick(nodes)) for _ in range(13)],
        "size": [(pick(nodes), pick([None, 0.1, 0.2, 0.7, 1e16, -1e16])) for _ in range(12)],
    }
    cases = [(pick([*nodes, 9]), pick(nodes)) for _ in range(12)]
    related = load_related({name: frame(rows, "p", "q") for name, rows in tables.items()})
    joiner = Joiner(pickle.loads(pickle.dumps(related)), to_table(frame(cases, "x", "y")))
    for body in BODIES:
        found = [list(solutions(body, {X: x, Y: y}, tables)) for x, y in cases]
        for aggregate in (None, "count", "sum", "mean", "min", "max"):
            query = Query(body, aggregate, None if aggregate in (None, "count") else V)
            wanted = [expected(aggregate, each) for each in found]
            np.testing.assert_array_equal(joiner.column(query), wanted, str(query))


def sizes(keys):
    return load_related({"size": pl.DataFrame({"of": keys, "value": [5, 1, 2]})})


def cases_of(keys):
    return to_table(pl.DataFrame({"x": keys}))


def test_keys_match_as_categories_do():
    count = Query((size(X, None),), "count")
    related = sizes([" New York", "7.0", "007"])
    assert Joiner(related, cases_of(["new york", "7", "Oslo"])).column(count).tolist() == [1, 1, 0]
    assert Joiner(related, cases_of([7, 8])).column(count).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ((Atom("sise", (X, V)),), 'no relation "sise"; did you mean "size"'),
        ((Atom("size", (X,)),), "has 2 columns, not 1"),
        ((Atom("size", (X,), ("off",)),), 'no column "off"'),
        ((size(X, None), Comparison(V, "<", X)), "no relation gives it a value"),
    ],
)
def test_a_faulty_query_is_an_error_even_where_no_row_matches(body, message):
    with pytest.raises(DataError, match=message):
        Joiner(sizes([1, 2, 2]), cases_of([9])).column(Query(body))


def test_keys_of_another_type_do_not_pass_for_no_rows():
    with pytest.raises(DataError, match='"x" holds text, but "size.of" holds numbers'):  # noqa: RUF043
        Joiner(sizes([1, 2, 2]), cases_of(["A-1", "A-2"])).column(Query((size(X, None),)))


def test_a_join_past_the_limit_is_refused_before_it_is_made():
    hub = load_related({"edge": pl.DataFrame({"p": [0] * 100_000, "q": range(100_000)})})
    with pytest.raises(DataError, match="joins more than 1,000,000,000 rows"):
        Joiner(hub, cases_of([0])).column(Query((edge(X, A), edge(X, B)), "count"))


def test_a_witness_names_the_row_or_the_literal_that_none_met():
    related, cases = sizes(["a", "b", "b"]), cases_of(["a", "b", "c"])
    body = size(X, V), Comparison(V, "<", Constant(2.0))
    too_large, found, absent = (witness(body, related, cases, row) for row in range(3))
    assert (found.unmet, found.values, found.rows) == (None, {V: 1}, {body[0]: 1})
    assert (too_large.unmet, too_large.values) == (body[1], {V: 5})
    assert (absent.met, absent.unmet) == ((), body[0])
