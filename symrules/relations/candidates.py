"""The queries that one clause suggests, with the split of the cases that each makes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from symrules.relations.cuts import sorted_finite
from symrules.relations.gain import Labelled, group_sums
from symrules.relations.keys import Flags, Floats, Rows, numbers, run_starts
from symrules.relations.query import Aggregate, Comparison, Constant, Literal, Not, Query, Variable
from symrules.relations.refinement import Clause, Refiner, is_negative

# Where an aggregate is first cut. The tails are cut finely, since rare classes live there.
_SHARES = np.array([0.01, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5])
_SHARES = np.concatenate([_SHARES, 1 - _SHARES[-2::-1]])
_COUNT_CUTS = np.array([-1.0, -0.3, 0.3, 1.0, 1.8])  # in standard deviations from the mean
THRESHOLD_COST = 0.5  # Added in ranking for a number that is fitted, since that fits noise too.
NEGATION_COST = 0.01  # Just enough to break a tie.


@dataclass(frozen=True)
class Form:
    """How a query is made from a clause and perhaps one test."""

    aggregate: Aggregate | None = None
    over: Variable | None = None
    negates_join: bool = False


class Candidates:
    """`splits` has a row for each case, and a column for each query at each threshold."""

    def __init__(self, clause: Clause, refiner: Refiner) -> None:
        self.clause, self._n_cases = clause, refiner.joiner.cases.n_rows
        self._is_countable = refiner.is_countable(clause)
        self._forms: list[Form] = []
        self._splits: list[Flags] = []
        self._tests: list[Rows] = []
        self._add_tests()
        for measure in refiner.measures(clause):
            self._add_aggregates(measure)
        sizes = [len(tests) for tests in self._tests]
        self.splits, self.tests = np.hstack(self._splits), np.concatenate(self._tests)
        self._splits.clear()
        self.forms = np.repeat(np.arange(len(sizes)), sizes)
        extras = [THRESHOLD_COST * (form != Form()) + bool(form.over) for form in self._forms]
        test_costs = np.array([*map(_cost, clause.tests), 0])
        self.costs = (
            sum(map(_cost, clause.body)) + test_costs[self.tests] + np.repeat(extras, sizes)
        )

    def query(self, at: int) -> Query:
        form, body, test = self._forms[self.forms[at]], self.clause.body, self.tests[at]
        tested = (self.clause.tests[test],) if test >= 0 else ()
        if form.negates_join:
            n_joined = self.clause.n_joined
            return Query((*body[:-n_joined], Not((*body[-n_joined:], *tested))))
        return Query((*body, *tested), form.aggregate, form.over)

    def _add(self, form: Form, splits: Flags, tests: Rows) -> None:
        self._forms.append(form)
        self._splits.append(splits)
        self._tests.append(tests)

    def _add_tests(self) -> None:
        clause, bindings = self.clause, self.clause.bindings
        # The test -1 is no test at all.
        tests = np.arange(-1, len(clause.tests))
        passes = np.hstack([np.ones((len(bindings), 1), np.bool_), clause.passes])
        counts = _counts(passes, bindings.cases, self._n_cases)
        self._add(Form(), counts > 0, tests)
        if len(bindings) == len(run_starts(bindings.cases)):
            return
        if self._is_countable:
            cuts = np.floor(counts.mean(axis=0) + _COUNT_CUTS[:, None] * counts.std(axis=0))
            cuts = np.vstack([np.ones(len(tests)), np.maximum(cuts, 1)])
            steps, at = np.nonzero(
                (np.diff(cuts, axis=0, prepend=0) > 0) & (cuts < counts.max(axis=0))
            )
            self._add(Form("count"), counts.take(at, axis=1) > cuts[steps, at], tests[at])
        if (parent := clause.parent) and parent.bindings.keys:
            has_none = _counts(passes, bindings.origins, len(parent.bindings)) == 0
            splits = _counts(has_none, parent.bindings.cases, self._n_cases) > 0
            self._add(Form(negates_join=True), splits, tests)

    def _add_aggregates(self, measure: Variable) -> None:
        values = numbers(self.clause.bindings.keys[measure])
        is_known = np.isfinite(values)
        cases, values = self.clause.bindings.cases[is_known], values[is_known]
        starts = run_starts(cases)
        if not len(starts):
            return
        found: dict[Aggregate, Floats] = {"max": np.maximum.reduceat(values, starts)}
        if len(starts) < len(cases):
            found["min"] = np.minimum.reduceat(values, starts)
        if len(starts) < len(cases) and self._is_countable and measure not in self.clause.copied:
            found["sum"] = np.add.reduceat(values, starts)
            found["mean"] = found["sum"] / np.diff(starts, append=len(cases))
        for aggregate, results in found.items():
            column = np.full(self._n_cases, 0.0 if aggregate == "sum" else np.nan)
            column[cases[starts]] = results
            splits = splits_of(-column if aggregate == "min" else column)
            self._add(Form(aggregate, measure), splits, np.full(splits.shape[1], -1))

    def best(self, labelled: Labelled, price: float, n: int) -> list[tuple[float, int]]:
        """The scores and positions of the n best queries, each at its best threshold."""
        scores = labelled.gains(self.splits) - price * self.costs
        order = np.argsort(-scores, kind="stable")[: n * len(_SHARES)]
        queries = self.forms[order] * (len(self.clause.tests) + 1) + self.tests[order]
        best = order[np.sort(np.unique(queries, return_index=True)[1])[:n]]
        return list(zip(scores[best].tolist(), best.tolist(), strict=True))


def splits_of(column: Floats) -> Flags:
    """Whether each value is above each of some thresholds."""
    values = sorted_finite(column)
    cuts = values[(_SHARES * (len(values) - 1)).astype(np.int64)] if len(values) else values
    return column[:, None] > cuts[run_starts(cuts)]


def _cost(literal: Literal) -> float:
    match literal:
        case Comparison(_, ">" | "<=", Constant()):
            return 1 + THRESHOLD_COST
    return 1 + NEGATION_COST * is_negative(literal)


def _counts(passes: Flags, groups: Rows, n_groups: int) -> Floats:
    return group_sums(passes, np.arange(len(groups)), groups, np.ones(len(groups)), n_groups)
