"""A Hypothesis strategy for programs with relations, and for tables that probe them."""

from dataclasses import replace
from datetime import datetime

import numpy as np
from generated import COMPARISONS
from hypothesis import strategies as st

from symrules.data.table import Cells, Table
from symrules.language.checker import check_file
from symrules.rules import (
    ALWAYS,
    Aggregate,
    Anything,
    Arithmetic,
    Atom,
    Binding,
    Compare,
    Concept,
    Constant,
    Declaration,
    Define,
    Field,
    Member,
    Missing,
    Name,
    Not,
    Or,
    Relation,
    Rule,
    RuleFile,
    Score,
    ScoreRule,
    Variable,
    all_of,
)
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Target, to_days

# The values of each sort of column. So few make duplicates and cycles common.
SORTS = {
    "entity": (Kind.TEXT, ["ann", "bob", "Cy", "o'neil", "is", "e f"]),
    "id": (Kind.INTEGER, [1.0, 2.0, 3.0, 4.0]),
    "amount": (Kind.NUMBER, [0.0, 1.0, 2.0, -5.0, 0.5, 2.25, 100.0]),
    "day": (Kind.DATE, [datetime(2024, 3, 1), datetime(2024, 2, 29), datetime(1969, 12, 31)]),
    "kind": (Kind.TEXT, ["cash", "card", "0<=X<200"]),
    "flag": (Kind.BOOLEAN, [False, True]),
}
CASE = {"x": "entity", "y": "entity", "n": "id", "limit": "amount", "opened": "day"}
RELATIONS = {
    "parent": {"older": "entity", "younger": "entity"},
    "Paid by": {"who": "entity", "day": "day", "amount": "amount", "kind": "kind", "ok": "flag"},
    "member": {"club": "id", "who": "entity"},
    "link": {"from": "id", "weight": "amount", "to": "id"},
}
CLOSURES = {"parent": ("older", "younger"), "link": ("from", "to")}


@st.composite
def relational_cases(draw, *, n_rows=25):
    """A Program, a Table of cases, and each relation's Table by name.

    The tables have gaps, duplicate rows and cycles, and may be empty. Sums of their numbers are
    exact in any order.
    """
    writer = _Writer(draw)
    statements = [
        Declaration(Target("class", ("a", "b", "c"))),
        *(Declaration(_column(name, sort)) for name, sort in CASE.items()),
        *map(_relation, RELATIONS),
        Define("linked", writer.condition()),
        Score("points", Constant(0.0)),
        *(ScoreRule(writer.condition(), "points", Constant(2.0**bit)) for bit in range(3)),
        Rule(all_of([Concept("linked"), writer.condition()]), "a"),
        Rule(Or((Concept("linked"), writer.condition())), "b"),
        Rule(ALWAYS, "c"),
    ]
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    sizes = rng.choice([0, 4, 8, 8, 16, 16, 30], len(RELATIONS))
    tables = {
        name: _table(columns, size, rng)
        for (name, columns), size in zip(RELATIONS.items(), sizes, strict=True)
    }
    program = check_file(RuleFile("class", tuple(statements), format=2))
    return program, _table(CASE, n_rows, rng), tables


def _column(name, sort):
    kind = SORTS[sort][0]
    return Column(name, kind, BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else ())


def _relation(name):
    sorts = RELATIONS[name]
    entities = frozenset(column for column, sort in sorts.items() if sort == "entity")
    return Relation(name, tuple(_column(*each) for each in sorts.items()), entities)


def _table(sorts, n_rows, rng):
    cells = []
    for name, sort in sorts.items():
        column, values = _column(name, sort), SORTS[sort][1]
        codes = rng.integers(-1, len(values), n_rows, np.int32)
        if column.kind.is_ordered:
            numbers = [to_days(v) if column.kind is Kind.DATE else v for v in values]
            cells.append(Cells(column, np.array([*numbers, np.nan])[codes]))
        else:
            cells.append(Cells(replace(column, categories=column.categories or (*values,)), codes))
    return Table.of(cells, int(n_rows))


class _Writer:
    """Draws safe conditions. In the methods, `known` has the sort of each variable with a value."""

    def __init__(self, draw):
        self.draw, self.n_variables = draw, 0

    def pick(self, choices):
        return self.draw(st.sampled_from(list(choices)))

    def condition(self):
        form = self.pick(["some", "some", "none", "count", "extreme"])
        known = {}
        body = self.body(known)
        numbers = [variable for variable, sort in known.items() if sort == "amount"]
        if form == "extreme" and numbers:
            term = Aggregate(self.pick(["sum", "mean", "min", "max"]), self.pick(numbers), body)
            return self.test(term, "amount", {})
        if form in ("count", "extreme"):
            return self.test(Aggregate("count", None, body), "amount", {})
        return body if form == "some" else Not(body)

    def body(self, known, depth=2):
        tests = [self.atom(known) for _ in range(self.pick([1, 1, 2, 3][: 2 + depth]))]
        for _ in range(self.pick(range(3))):
            form = self.pick(["test", "test", "not", "or"])
            if form == "not" and depth:
                tests.append(Not(self.body(dict(known), depth - 1)))
            elif form == "or" and depth:
                tests.append(Or((self.body(dict(known), 0), self.body(dict(known), 0))))
            elif known:
                variable = self.pick(known)
                tests.append(self.test(variable, known[variable], known))
        return all_of(self.draw(st.permutations(tests)))

    def atom(self, known):
        name, form = self.pick(RELATIONS), self.pick(["position", "name", "closure"])
        sorts = RELATIONS[name]
        if form == "closure" and name in CLOSURES:
            ends = (Binding(each, self.argument(sorts[each], known)) for each in CLOSURES[name])
            return Atom(name, tuple(ends), is_closure=True)
        if form == "position":
            return Atom(name, tuple(self.argument(sort, known) for sort in sorts.values()))
        key, tested = self.pick(sorts), self.pick(sorts)
        binding = Binding(key, self.argument(sorts[key], known))
        return Atom(name, (binding, self.test(Field(tested), sorts[tested], known)))

    def argument(self, sort, known):
        form = self.pick(["other", "other", "new", "new", "any", "constant"])
        if form == "other" and (others := self.others(sort, known)):
            return self.pick(others)
        if form == "new":
            self.n_variables += 1
            known[variable := Variable(f"v{self.n_variables}")] = sort
            return variable
        return self.constant(sort) if form == "constant" else Anything()

    def others(self, sort, known):
        columns = [Name(name) for name in CASE if CASE[name] == sort]
        return [*columns, *(variable for variable in known if known[variable] == sort)]

    def constant(self, sort):
        return Constant(self.pick(SORTS[sort][1]))

    def test(self, term, sort, known):
        form = self.pick(["constant", "constant", "other", "set", "missing", "difference"])
        is_ordered, others = SORTS[sort][0].is_ordered, self.others(sort, known)
        comparison = self.pick(COMPARISONS if is_ordered else ["=", "!="])
        if form == "missing":
            return Missing(term, self.pick([False, True]))
        if form == "other" and others:
            return Compare(term, comparison, self.pick(others))
        if form == "difference" and is_ordered:
            difference = Arithmetic(term, "-", self.pick(others))
            return Compare(difference, comparison, self.constant("amount"))
        if form == "set" or sort == "entity":
            values = self.constant(sort), self.constant(sort)
            return Member(term, values, self.pick([False, True]))
        return Compare(term, comparison, self.constant(sort))
