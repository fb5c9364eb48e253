"""Learning from related data: links, proposed queries as columns, and their place in the rules."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symrules.analysis.identifiers import counts_rows
from symrules.analysis.weights import Weights
from symrules.data.labels import Labels
from symrules.data.table import Cells, Table
from symrules.errors import notice
from symrules.language.phrasing import Phrasing
from symrules.language.relation_names import all_apart
from symrules.learners.base import Learner
from symrules.relations.keys import numbers
from symrules.relations.links import Links, Place, find_links
from symrules.relations.search import Proposal, propose
from symrules.rules import (
    Concept,
    Expression,
    Name,
    Not,
    Rule,
    ScoreRule,
    Statement,
    conjuncts,
    names_in,
    rebuilt,
)
from symrules.schema import Column, Kind
from symrules.training.related_leaks import check_related_leaks


class RelationalTests:
    """The tests on related data that one fit may use. `cases` holds that data, and no target."""

    def __init__(self, learner: Learner, cases: Table, target: str | None) -> None:
        self._learner, self._cases, self._target = learner, cases, target
        self._links = self._links_of(cases)
        self._proposals: dict[str, Proposal] = {}
        lines = "".join(f"\n  {line}" for line in str(self._links).splitlines())
        notice(f"the related data is linked as follows; if that is wrong, give --link{lines}")

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns of the cases that name entities, and so are only joined on."""
        return self._links.case_entities

    def search(
        self, labels: Labels, weights: Weights, withheld: Collection[str], rng: np.random.Generator
    ) -> list[Proposal]:
        """Queries that tell about the labels. They read a `withheld` column only to join on it."""
        cases, links, given = self._cases, self._links, self._learner.links or {}
        joined = {*self.keys, links.as_of, *given, *given.values()}
        names = [name for name in cases.cells if name in joined or name not in withheld]
        if len(names) < len(cases.cells):
            cases = replace(cases.select(names), related=cases.related)
            links = self._links_of(cases)
        is_number = self._learner.is_regressor
        check_related_leaks(links, cases.related.texts, labels, is_number)
        targets = np.array(labels.classes, float)[labels.indices] if is_number else labels.indices
        found = propose(cases, targets, weights, cases.related, links, rng)
        self._proposals = {proposal.cells.column.name: proposal for proposal in found}
        return found

    def written_out(self, learned: Sequence[Statement]) -> tuple[Statement, ...]:
        """The statements with each proposal in place of its column, after the `relation` lines."""
        parts = [each.body for each in learned if isinstance(each, Rule | ScoreRule)]
        amounts = [each.amount for each in learned if isinstance(each, ScoreRule)]
        names = (name for part in (*parts, *amounts) for name in names_in(part))
        queries = {name: self._proposals[name].query for name in names if name in self._proposals}
        phrasing = Phrasing(queries.values(), self._cases.related, self._cases.columns)
        meanings = {name: phrasing.expression(query) for name, query in queries.items()}
        rules = (_with_meanings(statement, meanings) for statement in _affirmed(learned, meanings))
        return *phrasing.declarations(meanings.values()), *rules

    def _links_of(self, cases: Table) -> Links:
        learner = self._learner
        links = find_links(cases, cases.related, self._target, learner.links, learner.as_of)
        if learner.keep_identifiers:
            return links
        return replace(links, entities=links.entities.union(_counters(links)))


def _counters(links: Links) -> Iterator[Place]:
    """The columns that only number a related table's rows, and so show how it was sorted."""
    for relation in links.relations:
        for at, kind in enumerate(relation.kinds):
            if kind is Kind.INTEGER and not relation.is_facts:
                column = Column(relation.columns[at], kind)
                if counts_rows(Cells(column, numbers(relation.keys[at]))):
                    yield Place(relation, at)


def _affirmed(learned: Sequence[Statement], queries: Collection[str]) -> Sequence[Statement]:
    """Where a list ends in "if not Q then a, otherwise b", people write "if Q then b"."""
    match learned:
        case [*rest, Rule(body=Not(Concept(name) as test)) as last, Rule() as default] if (
            name in queries
        ):
            flipped = replace(last, body=test, outcome=default.outcome)
            return [*rest, flipped, replace(default, outcome=last.outcome)]
    return learned


def _with_meanings(statement: Statement, meanings: Mapping[str, Expression]) -> Statement:
    def expanded(node: Expression) -> Any:
        if isinstance(node, Name | Concept):
            return meanings.get(node.name, node)
        match changed := rebuilt(node, expanded):
            case Not(Not(inner)):
                return inner
        return changed

    if isinstance(statement, ScoreRule):
        statement = replace(statement, amount=expanded(statement.amount))
    if isinstance(statement, Rule | ScoreRule):
        tests = map(expanded, conjuncts(statement.body))
        return replace(statement, body=all_apart(tests))
    return statement
