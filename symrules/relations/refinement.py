"""The ways to make a conjunction longer: by a test on its variables, or by another join."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, permutations

import numpy as np

from symrules.relations.cuts import cuts_at, sorted_finite
from symrules.relations.joins import CHUNK_ROWS, Bindings, Joiner, TooMuchWork
from symrules.relations.keys import GAP, Flags, Rows, numbers, run_starts
from symrules.relations.links import Links, Place
from symrules.relations.query import (
    Atom,
    Body,
    CaseColumn,
    Comparison,
    Constant,
    Difference,
    Literal,
    Not,
    Term,
    Variable,
    substituted,
    terms,
    variables,
)
from symrules.relations.relation import Relation, grouped
from symrules.schema import Kind

# Each limit buys time, and makes the search blind to what lies beyond it.
MOST_ROWS = CHUNK_ROWS - 1  # solutions of one conjunction, over the sample of cases
MOST_NEIGHBOURS = 2000  # of one row; the search sees no more of a hub
MOST_CONSTANTS = 40  # The commonest values of a column, which are the ones tested.
MOST_CELLS = 40_000_000  # Solutions times tests, for one conjunction.
MOST_TWINS = 12  # columns of the cases that are tried in pairs
SORT_WORK = 20  # What sorting a key costs, in cells.
LEAST_SUPPORT = 2  # A constant that fewer cases reach is a name.
SHARES = np.array([0.02, 0.06, 0.15, 0.3, 0.5, 0.7, 0.85, 0.94, 0.98])  # First thresholds tried.


@dataclass(eq=False)
class Clause:
    """A conjunction, with its solutions for the sample of cases.

    `places` has the column of each variable that is worth a test or a join. `passes` says which
    solutions pass which of the `tests`. The last `n_joined` literals are the join that made it
    from `parent`, whose solutions are the origins of its own. A later join has `copied` the values
    of some variables into several solutions, so that their sum would mean little.
    """

    body: Body
    bindings: Bindings
    places: dict[Variable, Place]
    tests: list[Literal]
    passes: Flags
    parent: Clause | None = None
    n_joined: int = 0
    copied: frozenset[Variable] = frozenset()
    joins: list[Atom] | None = field(default=None, repr=False)

    @property
    def atoms(self) -> list[Atom]:
        return [literal for literal in self.body if isinstance(literal, Atom)]


class Refiner:
    """Makes each clause once. `work` counts the cells that it has filled."""

    def __init__(self, joiner: Joiner, links: Links) -> None:
        self.joiner, self.links, self.work = joiner, links, 0
        self.members: dict[int, list[Place]] = defaultdict(list)
        for place, domain in links.domains.items():
            if place.relation is not links.cases and place.relation.n_rows:
                self.members[domain].append(place)
        self.columns = {
            CaseColumn(name): Place(links.cases, at) for at, name in enumerate(links.cases.columns)
        }
        self._clauses: dict[frozenset[Literal], Clause | None] = {}
        self._depths: dict[tuple[Place, Place], bool] = {}
        bindings = joiner.start()
        empty = Clause((), bindings, {}, [], np.empty((len(bindings), 0), np.bool_))
        linked = [term for term, place in self.columns.items() if place in links.domains]
        self.root = self._with_tests(empty, {t: self.columns[t] for t in linked[:MOST_TWINS]}, {})

    def tested(self, clause: Clause, test: int) -> Clause | None:
        body = (*clause.body, clause.tests[test])
        if (key := frozenset(body)) not in self._clauses:
            rows = np.flatnonzero(clause.passes[:, test])
            child = Clause(
                body, clause.bindings.take(rows), clause.places, clause.tests, clause.passes[rows]
            )
            child.copied = clause.copied
            self._clauses[key] = self._with_tests(child, {}, {})
        return self._clauses[key]

    def joined(self, clause: Clause, atom: Atom) -> Clause | None:
        """The clause with one more atom, or None if that has no solutions or too many."""
        relation, by_column = self.joiner.related.resolve(atom)
        guards = tuple(
            Comparison(by_column[at], "<", CaseColumn(str(self.links.as_of)))
            for at in self.links.times.get(relation, ())
        )
        body = (*clause.body, atom, *guards)
        if (key := frozenset(body)) in self._clauses:
            return self._clauses[key]
        self._clauses[key] = None
        bindings = self._solve((atom, *guards), clause.bindings)
        if bindings is None or len(bindings) * len(clause.tests) > MOST_CELLS:
            return None
        known = self.columns | clause.places
        fresh = {
            term: Place(relation, at)
            for at, term in by_column.items()
            if isinstance(term, Variable) and term not in clause.bindings.keys
        }
        fresh = {v: p for v, p in fresh.items() if not self._repeats(v, p, known, bindings)}
        # Tests on the case alone are left behind, since a learner can add them by itself.
        tests = clause.tests if clause.body else []
        passes = clause.passes[:, : len(tests)][bindings.origins]
        child = Clause(
            body, bindings, clause.places | fresh, tests, passes, clause, 1 + len(guards)
        )
        fans_out = len(run_starts(bindings.origins)) < len(bindings)
        child.copied = frozenset(clause.places) if fans_out else clause.copied
        self._clauses[key] = self._with_tests(child, dict(fresh.items()), dict(known.items()))
        return self._clauses[key]

    def joins(self, clause: Clause) -> list[Atom]:
        """The atoms that lead on from its variables, or at first from the columns of the cases."""
        if clause.joins is None:
            clause.joins = list(dict.fromkeys(self._joins(clause)))
        return clause.joins

    def twins(self, body: Body) -> Iterator[Body]:
        """If a body is about one member of a pair, the same body about the other."""
        used = {t for t in terms(body) if isinstance(t, CaseColumn) and t.name != self.links.as_of}
        if len(used) != 1 or (place := self.columns[one := used.pop()]) not in self.links.entities:
            return
        for other, twin in self.columns.items():
            if twin.column > place.column and self._is_joinable(place, twin):
                swap: dict[Term, Term] = {v: Variable(f"{v.name}'") for v in variables(body)}
                swap[one] = other
                yield substituted(body, lambda term, swap=swap: swap.get(term, term))  # type: ignore[misc]

    def _solve(self, literals: Body, bindings: Bindings) -> Bindings | None:
        joiner = self.joiner
        joiner.work, joiner.max_work, joiner.max_neighbours = 0, MOST_ROWS, MOST_NEIGHBOURS
        wanted = {*bindings.keys, *variables(literals)}
        try:
            # One piece holds them all, since there are no more than a chunk.
            solved = next(joiner.solve(literals, bindings.restarted(), wanted), None)
        except TooMuchWork:
            return None
        finally:
            joiner.max_neighbours = None
            self.work += min(joiner.work, MOST_ROWS) * len(wanted)
        return solved or None

    def _repeats(
        self,
        variable: Variable,
        place: Place,
        known: dict[Variable | CaseColumn, Place],
        bindings: Bindings,
    ) -> bool:
        """Whether a join only led back to something that the clause already has."""
        return any(
            np.array_equal(bindings.keys[variable], self.joiner.keys(term, bindings))
            for term, other in known.items()
            if self._is_joinable(place, other)
        )

    def _is_joinable(self, one: Place, other: Place) -> bool:
        return self.links.domains.get(one, -1) == self.links.domains.get(other, -2)

    def _partners(self, place: Place) -> list[Place]:
        return self.members.get(self.links.domains.get(place, -1), [])

    def _joins(self, clause: Clause) -> Iterator[Atom]:
        known = self.columns | clause.places
        for term, place in clause.places.items() if clause.body else self.columns.items():
            for entry in self._partners(place):
                relation = entry.relation
                if len(relation.columns) == 1 or (relation.is_derived and entry.column):
                    continue
                if entry == place and entry.is_unique:
                    continue
                if entry.is_first or entry.is_unique or entry in self.links.entities:
                    yield self._atom(clause, relation, {entry.column: term})
                for second in map(
                    Place, [relation] * len(relation.keys), range(len(relation.keys))
                ):
                    if second == entry or relation.is_derived:
                        continue
                    if self._is_deep(entry, second):
                        ends = {entry.column: term, second.column: _variable(clause, second.column)}
                        yield relation.atom(ends, is_closure=True)
                    for other, its_place in known.items() if len(relation.keys) > 2 else ():
                        if other != term and self._is_joinable(second, its_place):
                            bound: dict[int, Term] = {entry.column: term, second.column: other}
                            if self._narrows(clause, entry, second, term, other):
                                yield self._atom(clause, relation, bound)

    def _narrows(self, clause: Clause, entry: Place, second: Place, one: Term, other: Term) -> bool:
        """Whether a second key leaves fewer rows than the first alone, and each of them does."""
        keys = [self.joiner.keys(term, clause.bindings) for term in (one, other)]
        relation, n_rows = entry.relation, len(clause.bindings)
        both = relation.index((entry.column, second.column)).look_up(keys, n_rows)[1].sum()
        return all(
            0 < both < relation.index((place.column,)).look_up([each], n_rows)[1].sum()
            for place, each in zip((entry, second), keys, strict=True)
        )

    def _atom(self, clause: Clause, relation: Relation, bound: dict[int, Term]) -> Atom:
        return relation.atom(
            {at: _variable(clause, at) for at in range(len(relation.keys))} | bound
        )

    def _is_deep(self, source: Place, target: Place) -> bool:
        """Whether the closure of two columns can be written, and holds more than their rows."""
        relation = source.relation
        if relation in self.links.times or (relation.is_facts and len(relation.keys) > 2):
            return False
        if (source, target) not in self._depths and self._is_joinable(source, target):
            starts = source.values[:: 1 + len(source.values) // 100]
            at, ends, _ = next(
                relation.graph(source.column, target.column).reach(starts, MOST_ROWS)
            )
            index = relation.index((source.column, target.column))
            self._depths[source, target] = not index.look_up([starts[at], ends], len(at))[1].all()
        return self._depths.get((source, target), False)

    def _with_tests(
        self, clause: Clause, fresh: dict[Term, Place], known: dict[Term, Place]
    ) -> Clause:
        """Add the tests on some fresh terms, and drop those that all solutions pass or fail."""
        tests, columns = list(clause.tests), []
        seen: dict[bytes, int] = {}
        room = MOST_CELLS // len(clause.bindings)
        for test, holds in self._tests(clause, fresh, known):
            if len(tests) >= room:
                break
            if (pattern := holds.tobytes()) not in seen:
                seen[pattern] = len(tests)
                tests.append(test)
                columns.append(holds)
            elif is_negative(tests[seen[pattern]]) and not is_negative(test):
                tests[seen[pattern]] = test
        passes = np.hstack([clause.passes, np.array(columns).T]) if columns else clause.passes
        useful = np.flatnonzero(passes.any(axis=0) & ~passes.all(axis=0))
        clause.tests, clause.passes = [tests[at] for at in useful], passes.take(useful, axis=1)
        self.work += passes.size
        return clause

    def _tests(
        self, clause: Clause, fresh: dict[Term, Place], known: dict[Term, Place]
    ) -> Iterator[tuple[Literal, Flags]]:
        bindings = clause.bindings
        self.joiner.work, self.joiner.max_work = 0, MOST_CELLS
        pairs = [(one, other) for one in fresh.items() for other in known.items()]
        pairs += combinations(fresh.items(), 2)
        for term, place in fresh.items():
            if isinstance(term, Variable):
                yield from self._constants(clause, term, place)
                if self._is_measure(place):
                    yield from self._thresholds(term, bindings)
        for one, other in pairs:
            yield from self._comparisons(*one, *other, bindings)
        merged: dict[frozenset[Term], tuple[Bindings, Rows]] = {}
        for atom in self._lookups(fresh, pairs):
            if (used := frozenset(terms([atom]))) not in merged:
                merged[used] = self._merged(bindings, used)
            few, inverse = merged[used]
            try:
                holds = self.joiner.holds(atom, few)[inverse]
            except TooMuchWork:
                break
            yield atom, holds
            yield Not((atom,)), ~holds
        self.work += self.joiner.work

    def _merged(self, bindings: Bindings, used: frozenset[Term]) -> tuple[Bindings, Rows]:
        """One solution for each value of these terms, and which of them stands for each."""
        groups, _ = grouped([self.joiner.keys(term, bindings) for term in used], len(bindings))
        self.work += SORT_WORK * len(bindings) * len(used)
        # A gap is in no group, and any one solution that has a gap can stand for all such.
        examples = np.zeros(groups.max() + 2, np.int64)
        examples[groups] = np.arange(len(bindings))
        return bindings.take(examples), groups

    def _is_measure(self, place: Place) -> bool:
        """A date of a row is only measured from a date of the case, if the case has one."""
        if place.kind is Kind.DATE:
            return Kind.DATE not in self.links.cases.kinds
        return place.kind.is_ordered and place not in self.links.entities

    def is_countable(self, clause: Clause) -> bool:
        """Whether its solutions are things of the case, and not an artefact of the joins.

        They are if each join is to one row, or else by an entity to a relation not yet used.
        """
        used: set[Relation] = set()
        bound: set[Variable] = set()
        for atom in (each for each in clause.atoms if variables([each]) - bound):
            relation, by_column = self.joiner.related.resolve(atom)
            keys = tuple(at for at, term in by_column.items() if not variables([term]) - bound)
            is_by_entity = len(keys) > 1 or any(
                Place(relation, at) in self.links.entities for at in keys
            )
            if not relation.index(keys).is_unique and (relation in used or not is_by_entity):
                return False
            used.add(relation)
            bound |= variables([atom])
        return True

    def measures(self, clause: Clause) -> list[Variable]:
        """The variables that are worth an aggregate."""
        places = clause.places.items()
        return [v for v, p in places if self._is_measure(p) and p.kind is not Kind.DATE]

    def _constants(
        self, clause: Clause, variable: Variable, place: Place
    ) -> Iterator[tuple[Literal, Flags]]:
        is_class = place in self.links.entities and self._ends_in_class(clause, place)
        is_word = place not in self.links.entities and (
            place.kind in (Kind.TEXT, Kind.BOOLEAN)
            or (place.kind is Kind.INTEGER and len(place.values) <= MOST_CONSTANTS)
        )
        if not is_word and not is_class:
            return
        keys, cases = clause.bindings.keys[variable], clause.bindings.cases
        values, counts = np.unique(keys[keys != GAP], return_counts=True)
        if is_class:
            own = [p.values for p in self.columns.values() if self._is_joinable(p, place)]
            counts[np.isin(values, np.concatenate([values[:0], *own]))] = 0
        for at in np.argsort(-counts, kind="stable")[:MOST_CONSTANTS]:
            holds, value = keys == values[at], self.joiner.texts.value(int(values[at]))
            is_term = place.relation.is_facts and str(value).endswith((")", "]"))
            if counts[at] >= LEAST_SUPPORT and np.ptp(cases[holds]) and not is_term:
                yield Comparison(variable, "=", Constant(value)), holds
                if place.is_text and is_word:
                    yield Comparison(variable, "!=", Constant(value)), ~holds & (keys != GAP)

    def _ends_in_class(self, clause: Clause, place: Place) -> bool:
        """The inner nodes of a taxonomy are classes, which a rule may name, unlike a case."""
        n_members = sum(self._is_joinable(place, each) for each in self.columns.values())
        return clause.atoms[-1].is_closure and n_members < 2

    def _thresholds(
        self, operand: Term | Difference, bindings: Bindings
    ) -> Iterator[tuple[Literal, Flags]]:
        values = numbers(self.joiner.keys(operand, bindings))
        for cut in cuts_at(sorted_finite(values), SHARES):
            yield Comparison(operand, ">", Constant(cut)), values > cut
            yield Comparison(operand, "<=", Constant(cut)), values <= cut

    def _comparisons(
        self, one: Term, place: Place, other: Term, its_place: Place, bindings: Bindings
    ) -> Iterator[tuple[Literal, Flags]]:
        if self._may_be_future(place) or self._may_be_future(its_place):
            if other == CaseColumn(str(self.links.as_of)):
                yield (is_past := Comparison(one, "<", other)), self.joiner.holds(is_past, bindings)
            return
        is_entity = place in self.links.entities or its_place in self.links.entities
        is_alike = place == its_place or self._is_joinable(place, its_place)
        are_dates = place.kind is its_place.kind is Kind.DATE
        are_numbers = all(
            self._is_measure(p) and p.kind is not Kind.DATE for p in (place, its_place)
        )
        tests = []
        if is_alike and (place.kind is not Kind.NUMBER) and not are_dates:
            tests += [Comparison(one, "=", other), Comparison(one, "!=", other)]
        # A number of a row is compared with its like, and with any number of the case.
        if are_dates or (are_numbers and (is_alike or isinstance(other, CaseColumn))):
            tests += [Comparison(one, ">", other), Comparison(one, "<", other)]
        for test in tests:
            yield test, self.joiner.holds(test, bindings)
        if are_dates or (place == its_place and are_numbers and not is_entity):
            yield from self._thresholds(Difference(other, one), bindings)

    def _may_be_future(self, place: Place) -> bool:
        """Whether it is a date of a later event in a row, which only counts once it is past."""
        times = self.links.times.get(place.relation)
        return place.kind is Kind.DATE and times is not None and place.column not in times

    def _lookups(
        self, fresh: dict[Term, Place], pairs: list[tuple[tuple[Term, Place], tuple[Term, Place]]]
    ) -> Iterator[Atom]:
        """Atoms that bring no variable: short(C), has_load(C, _), parent(Z, y), parent+(x, y)."""
        for term, place in fresh.items():
            for entry in self._partners(place):
                relation = entry.relation
                is_keyed = len(relation.keys) == 1 or entry in self.links.entities
                is_plain = relation not in self.links.times and not relation.is_derived
                if entry != place and is_keyed and is_plain:
                    yield relation.atom({entry.column: term})
        for pair in pairs:
            for (one, place), (other, its_place) in permutations(pair):
                for first in self._partners(place):
                    relation = first.relation
                    if relation in self.links.times or relation.is_derived:
                        continue
                    for second in self._partners(its_place):
                        if second.relation is relation and second.column > first.column:
                            ends = {first.column: one, second.column: other}
                            yield relation.atom(ends)
                            if self._is_deep(first, second):
                                yield relation.atom(ends, is_closure=True)


def is_negative(test: Literal) -> bool:
    """Of two tests that hold alike, people would rather read short(C) than not long(C)."""
    return isinstance(test, Not) or (isinstance(test, Comparison) and test.operator == "!=")


def _variable(clause: Clause, column: int) -> Variable:
    """A new variable, named so that the same conjunction always gets the same names."""
    return Variable(f"{len(clause.bindings.keys)}.{column}")
