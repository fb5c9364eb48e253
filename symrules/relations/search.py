"""The search for relational tests, which a learner then chooses among like any other columns.

A beam grows clauses by their gain, as FOIL does (Quinlan 1990), looking one join ahead. It starts
from all the short paths, since a join alone seldom gains. The best query then splits the cases,
and each part is searched in turn, as in TILDE (Blockeel and De Raedt 1998), so that every part
of a disjunction is found. The tree itself is thrown away.

Among so many queries the best is partly lucky, above all on few cases, and it hides plain ones
that would only help in combination. So a long query must add to what a short one says, and the
plain summaries of each relation are proposed too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.relations.candidates import Candidates, splits_of
from symrules.relations.gain import Labelled
from symrules.relations.joins import Joiner, TooMuchWork
from symrules.relations.keys import Flags, Floats, Rows, number_keys, numbers, run_starts
from symrules.relations.links import Links
from symrules.relations.polishing import pruned, tidied, tuned
from symrules.relations.query import (
    Aggregate,
    Atom,
    Comparison,
    Constant,
    Query,
    ordered,
    variables,
)
from symrules.relations.refinement import MOST_CONSTANTS, MOST_ROWS, Clause, Refiner
from symrules.relations.relation import Related
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind

# More of any of these finds more, in proportionally more time.
MOST_CASES, LEAST_CASES = 4000, 300  # The sample searched; fewer where cases have many rows.
PATH_LENGTH, MOST_LITERALS = 4, 9  # Joins tried whatever they gain, and the length of a query.
BEAM_WIDTH = 3
MOST_PARTS = 14  # of the cases that are searched
BEST_PICKS = 2  # Queries proposed from each part for their gain.
FIRST_PICKS, LATER_PICKS = 12, 6  # Short ones proposed from all the cases, and from each part.
MOST_SUMMARIES = 20  # Counts and other aggregates of one relation, with no test.
KEPT = 8  # The queries of one clause that compete for those places.
WORK, WORK_PER_ROW, MOST_WORK = 6e7, 300, 2e9  # Cells filled; more are allowed on more rows.
CLAUSE_WORK = 100_000  # What a clause costs in cells, however few its solutions.
PATH_SHARE, PART_SHARE = 0.45, 0.2  # of the work, for the first paths and for any one part

PRICE = 2.0  # The gain that a literal must bring. Lower lets more noise in; higher misses detail.
LUCK = 0.6  # Raises that price where gains are large, for the same trade.
SHORT_PRICE = 12.0  # Added, in ranking the queries that are proposed for being short.
SHORT_LENGTH = 2  # Queries of so few literals need no more proof. Higher lets more luck in.
SAME_SPLIT = 0.8  # Splits that correlate more than this are proposed only once.


@dataclass(frozen=True)
class Proposal:
    """A query, with its answer for every case as a column that is named by the query's text."""

    query: Query
    cells: Cells

    @property
    def cost(self) -> int:
        return self.query.cost


class _Found(NamedTuple):
    score: float
    candidates: Candidates
    at: int

    @property
    def cost(self) -> float:
        return self.candidates.costs[self.at]

    @property
    def short_score(self) -> float:
        return self.score - SHORT_PRICE * self.cost

    @property
    def query(self) -> Query:
        return self.candidates.query(self.at)


def propose(
    cases: Table,
    labels: NDArray[Any],
    weights: Floats | None,
    related: Related,
    links: Links,
    rng: Generator,
) -> list[Proposal]:
    """The queries that say most about the labels: class codes from 0, or floats to predict.

    Every case has a label and a positive weight.
    """
    is_numeric = labels.dtype.kind == "f"
    labels = labels / (np.abs(labels).max() or 1) if is_numeric else labels.astype(np.int64)
    joiner = Joiner(related, cases)
    rows = _sample(labels, _sample_size(links), rng)
    weights = np.ones(len(rows)) if weights is None else weights[rows] / weights[rows].mean()
    search = _Search(Joiner(related, cases.take(rows)), links)
    # A query must stay about as cheap as a few passes over the data, or prediction would crawl.
    limit = 40 * (MOST_ROWS + cases.n_rows + sum(each.n_rows for each in links.relations))
    proposals: dict[bytes, Proposal] = {}
    for query in search.run(Labelled(np.arange(len(rows)), labels[rows], weights)):
        try:
            column = joiner.column(query, limit)
        except TooMuchWork:
            continue
        proposals.setdefault(column.tobytes(), Proposal(query, as_cells(query, column)))
    return list(proposals.values())


def as_cells(query: Query, column: Flags | Floats) -> Cells:
    if query.aggregate is None:
        return Cells(Column(str(query), Kind.BOOLEAN, BOOLEAN_CATEGORIES), column.astype(np.int32))
    kind = Kind.INTEGER if query.aggregate == "count" else Kind.NUMBER
    return Cells(Column(str(query), kind), column)


def _sample_size(links: Links) -> int:
    """So many cases that their rows in any one relation are few enough to search."""
    keyed = {links.domains[place] for place in links.domains if place.relation is links.cases}
    rows_per_key = max(
        (
            place.relation.n_rows / max(len(place.values), 1)
            for place, domain in links.domains.items()
            if domain in keyed and place in links.entities and place.relation is not links.cases
        ),
        default=1,
    )
    return int(np.clip(MOST_ROWS / 2 / rows_per_key, LEAST_CASES, MOST_CASES))


def _sample(labels: NDArray[Any], size: int, rng: Generator) -> Rows:
    """Positions of cases, with the classes as even as they can be, so that a rare one is seen."""
    if len(labels) <= size:
        return np.arange(len(labels))
    rarity = 1 if labels.dtype.kind == "f" else np.bincount(labels)[labels]
    return np.sort(np.argsort(rng.random(len(labels)) * rarity)[:size])


class _Search:
    def __init__(self, joiner: Joiner, links: Links) -> None:
        self.joiner, self.links, self.refiner = joiner, links, Refiner(joiner, links)
        n_rows = sum(relation.n_rows for relation in links.relations)
        self.budget = min(WORK + WORK_PER_ROW * n_rows, MOST_WORK)
        self.candidates: dict[Clause, Candidates] = {}
        self.columns: dict[Query, Flags | Floats] = {}
        self.paths = self._paths()
        self.contrasts = self._contrasts()

    def run(self, everything: Labelled) -> list[Query]:
        """Where no query beats chance, the related data is taken to say nothing."""
        found = list(self._part_by_part(everything))
        return found + self._best_summaries(everything) if found else []

    def _part_by_part(self, everything: Labelled) -> Iterator[Query]:
        parts, own_splits = [everything], self._own_splits()
        for _ in range(MOST_PARTS):
            part = max(parts, key=lambda part: part.impurity, default=None)
            if part is None or part.impurity < 1e-9:
                return
            parts = [each for each in parts if each is not part]
            splits = []
            for query in self._picks(part, part is everything):
                gain, split = part.best_split(self._column(query))
                splits.append((gain - PRICE * query.cost, split))
                yield tidied(query)
            if own_splits.size and (gains := part.gains(own_splits)).max() > _chance(
                part, len(gains)
            ):
                splits.append((gains.max() - PRICE, own_splits[:, gains.argmax()]))
            if splits:
                _, split = max(splits, key=lambda each: each[0])
                sides = part.where(split), part.where(~split)
                parts += [side for side in sides if 0 < len(side.cases) < len(part.cases)]

    def _best_summaries(self, everything: Labelled) -> list[Query]:
        """They are few, so each need only pay its price, and not beat the luck of a search."""
        scores = {
            query: everything.best_split(self._column(query))[0] - PRICE * query.cost
            for clause in self.paths
            if clause.body and len(clause.body) == clause.n_joined
            for query in self._summaries(clause)
        }
        paying = (query for query, score in scores.items() if score > 0)
        return sorted(paying, key=lambda query: -scores[query])[:MOST_SUMMARIES]

    def _summaries(self, clause: Clause) -> list[Query]:
        """The count of a clause's rows and the aggregates of its numbers, or its one row's."""
        body, cases = clause.body, clause.bindings.cases
        is_many = len(run_starts(cases)) < len(cases)
        if is_many and not self.refiner.is_countable(clause):
            return []
        aggregates: list[Aggregate] = ["mean", "min", "max", "sum"] if is_many else ["max"]
        queries = [Query(body, "count" if is_many else None)]
        for over in self.refiner.measures(clause):
            queries += [Query(body, aggregate, over) for aggregate in aggregates]
        return list(map(tidied, queries))

    def _own_splits(self) -> Flags:
        """Splits by the cases' own columns, so that no query is sought for what they explain."""
        splits = [np.empty((self.joiner.cases.n_rows, 0), np.bool_)]
        for name, cells in self.joiner.cases.cells.items():
            if name in self.links.case_entities:
                continue
            if cells.column.kind.is_ordered:
                splits.append(splits_of(cells.array))
            else:
                commonest = np.argsort(-np.bincount(cells.array + 1), kind="stable") - 1
                splits.append(cells.array[:, None] == commonest[:MOST_CONSTANTS])
        return np.hstack(splits)

    def _candidates(self, clause: Clause) -> Candidates:
        if clause not in self.candidates:
            made = Candidates(clause, self.refiner)
            self.candidates[clause] = made
            self.refiner.work += CLAUSE_WORK + made.splits.size
        return self.candidates[clause]

    def _paths(self) -> list[Clause]:
        """The clauses to start from, shortest first, as far as their share of the work goes."""
        refiner = self.refiner
        paths, level = [refiner.root], [refiner.root]
        for _ in range(PATH_LENGTH):
            steps, level = _in_turn([self._steps(clause) for clause in level]), []
            for clause, leads_on in steps:
                if clause not in self.candidates:
                    self._candidates(clause)
                    paths.append(clause)
                    level += [clause] * leads_on
                if refiner.work > PATH_SHARE * self.budget and len(clause.body) > clause.n_joined:
                    return paths
                if refiner.work > self.budget:
                    return paths
        return paths

    def _steps(self, clause: Clause) -> Iterator[tuple[Clause, bool]]:
        """What to try after a path whatever it gains, and whether that is a longer path."""
        refiner = self.refiner
        for twin in refiner.twins(clause.body):
            both: Clause | None = clause
            for atom in (literal for literal in twin if isinstance(literal, Atom)):
                both = both and refiner.joined(both, atom)
            if both:
                yield both, False
        for atom in refiner.joins(clause):
            if longer := refiner.joined(clause, atom):
                yield longer, True
        # A sum over one kind of row can gain where neither the sum nor the kind does.
        if len(clause.atoms) == 1 and refiner.measures(clause):
            for at, test in enumerate(clause.tests):
                match test:
                    case Comparison(_, "=", Constant(str())) if some := refiner.tested(clause, at):
                        yield some, False

    def _contrasts(self) -> list[Query]:
        """Comparisons of the two members of a pair by a count or another aggregate."""
        found = []
        for clause in self.paths:
            if len(clause.atoms) == 1 and len(clause.bindings) > self.joiner.cases.n_rows:
                queries = [Query(clause.body, "count")]
                for over in self.refiner.measures(clause):
                    queries += [
                        Query(clause.body, each, over) for each in ("sum", "mean", "min", "max")
                    ]
                for query in map(tidied, queries):
                    for twin in self.refiner.twins(query.body):
                        its_over = query.over and replace(query.over, name=f"{query.over.name}'")
                        other = tidied(Query(twin, query.aggregate, its_over))
                        found += [Query((Comparison(query, sign, other),)) for sign in ("<", ">")]
        return found

    def _beam(self, part: Labelled, is_first: bool) -> tuple[list[_Found], int]:
        """The best candidates of each clause that was met, best first, and how many were tried."""
        refiner, n_tried = self.refiner, 0
        found: list[_Found] = []
        limit = min(refiner.work + PART_SHARE * self.budget, self.budget)
        seen, level = set(self.paths), self.paths
        while level:
            ranked = []
            for clause in level:
                candidates = self._candidates(clause)
                n_tried += len(candidates.costs)
                best = candidates.best(part, PRICE, KEPT)
                ranked += [_Found(score, candidates, at) for score, at in best]
            ranked.sort(key=lambda each: -each.score)
            is_stale = bool(found) and ranked[0].score < found[0].score - 2 * PRICE
            found = sorted(found + ranked, key=lambda each: -each.score)
            level = []
            is_significant = found[0].score >= _chance(part, n_tried)
            if (
                is_stale
                if is_significant
                else not is_first and (is_stale or found[0].score < PRICE)
            ):
                break
            for clause in self._grown(ranked, part):
                if refiner.work > limit and clause not in self.candidates:
                    break
                if clause not in seen:
                    seen.add(clause)
                    self._candidates(clause)
                    level.append(clause)
        return found, n_tried

    def _grown(self, ranked: list[_Found], part: Labelled) -> Iterator[Clause]:
        """The clauses of the best candidates, and then each of them with one more join."""
        refiner, beam = self.refiner, []
        growing = (each for each in ranked if each.cost < MOST_LITERALS)
        for _, candidates, at in islice(_unlike(growing, part, 0.999), BEAM_WIDTH):
            test = int(candidates.tests[at])
            if clause := candidates.clause if test < 0 else refiner.tested(candidates.clause, test):
                beam.append(clause)
                yield clause
        joins = [[(clause, atom) for atom in refiner.joins(clause)] for clause in beam]
        for clause, atom in _in_turn(list(map(iter, joins))):
            if longer := refiner.joined(clause, atom):
                yield longer

    def _picks(self, part: Labelled, is_first: bool) -> Iterator[Query]:
        """The best queries for some of the cases that differ, and gain more than by chance."""
        found, n_tried = self._beam(part, is_first)
        chance = _chance(part, n_tried)

        def gain(query: Query) -> float:
            return part.best_split(self._column(query))[0]

        good = [each for each in found if each.score >= chance]
        if is_first and not good:
            # A handful of cases can never beat chance, so a query that parts them all is let in.
            good = _perfect(found, part)[:1]
        good = _worth_their_length(good, part, chance)
        # The luck in a gain grows as its root, and each literal is another chance to be lucky.
        price = max(PRICE, LUCK * math.sqrt(max(found[0].score, 0)))
        good.sort(key=lambda each: (price - PRICE) * each.cost - each.score)
        # A learner may do better with several short queries than with a long one.
        short = sorted(good, key=lambda each: -each.short_score)
        picks = chain(
            islice(_unlike(iter(good), part, SAME_SPLIT), BEST_PICKS),
            islice(
                _unlike(iter(short), part, SAME_SPLIT), FIRST_PICKS if is_first else LATER_PICKS
            ),
        )
        for each in dict.fromkeys(picks):
            query = tuned(each.query, gain, self._compared)
            yield pruned(query, gain, price, self.links.as_of)
        best = max(self.contrasts, key=gain, default=None)
        if best and gain(best) - PRICE * best.cost >= chance:
            yield best

    def _column(self, query: Query) -> Flags | Floats:
        """A query that is too much work says nothing, and so gains nothing."""
        if query not in self.columns:
            try:
                self.columns[query] = self.joiner.column(query, 8 * MOST_ROWS)
            except TooMuchWork:
                self.columns[query] = np.zeros(self.joiner.cases.n_rows, np.bool_)
        return self.columns[query]

    def _compared(self, query: Query) -> Floats:
        *rest, last = query.body
        assert isinstance(last, Comparison)
        joiner = self.joiner
        joiner.work, joiner.max_work = 0, 8 * MOST_ROWS
        pieces = joiner.solve(ordered(tuple(rest)), joiner.start(), variables([last]))
        try:
            keys = [joiner.keys(last.left, piece) for piece in pieces]
        except TooMuchWork:
            keys = []
        return numbers(np.concatenate([number_keys(np.empty(0)), *keys]))


def _chance(part: Labelled, n_tried: int) -> float:
    """The score that the best of so many candidates seldom reaches on random labels."""
    return math.log(n_tried) + 2 * part.n_classes


def _perfect(found: list[_Found], part: Labelled) -> list[_Found]:
    """Those that part the classes without an error."""
    least = math.inf if part.is_numeric else part.impurity - 1e-6
    return [each for each in found if each.score + PRICE * each.cost > least]


def _worth_their_length(found: list[_Found], part: Labelled, chance: float) -> list[_Found]:
    """Without the long queries that are only lucky variants of the best short one.

    A learner cannot tell that luck, since it sees the same labels. So a longer query must be
    perfect, or beat chance again once the short one has split the cases.
    """
    if not found:
        return []
    rival = max(found, key=lambda each: each.short_score)
    split = rival.candidates.splits[:, rival.at]
    sides = [side for side in (part.where(split), part.where(~split)) if len(side.cases)]
    longest, perfect = max(int(rival.cost), SHORT_LENGTH), set(_perfect(found, part))

    @cache
    def further_scores(candidates: Candidates) -> Floats:
        return sum(side.gains(candidates.splits) for side in sides) - PRICE * candidates.costs

    return [
        each
        for each in found
        if int(each.cost) <= longest
        or each in perfect
        or further_scores(each.candidates)[each.at] >= chance
    ]


def _unlike(found: Iterator[_Found], part: Labelled, most: float) -> Iterator[_Found]:
    """Those whose split correlates less than `most` with every one before."""
    kept: list[Floats] = []
    for each in found:
        split = each.candidates.splits[part.cases, each.at].astype(np.float64)
        split -= split.mean()
        length = math.sqrt(split @ split)
        if length and all(abs(split @ other) < most * length for other in kept):
            kept.append(split / length)
            yield each


def _in_turn(iterators: list[Iterator[Any]]) -> Iterator[Any]:
    """One item from each in turn, so that none uses up the work before the others start."""
    while iterators:
        left = []
        for iterator in iterators:
            for item in islice(iterator, 1):
                left.append(iterator)
                yield item
        iterators = left
