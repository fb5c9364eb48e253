"""Terms that might improve a scorecard: new ones, and small changes to those that it has.

Proposals go by rough gains, which ignore how terms overlap. Selection then judges them exactly.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Floats
from symrules.learners.examples import MISSING, Operator, Test
from symrules.learners.scorecard.binning import RARE
from symrules.learners.scorecard.histograms import best_splits
from symrules.learners.scorecard.objective import Fit, Objective
from symrules.learners.scorecard.terms import CONSTANT, SIDES, Term, known, rounded
from symrules.learners.thresholds import split_between

# The conditions in one rule. Longer ones are hard to read, and copy a teacher's quirks.
LONGEST, LONGEST_TAUGHT = 4, 3
# The columns proposed for a new rule, and for extending a rule. More leave less room for others.
NEW_COLUMNS, EXTENDING_COLUMNS = 25, 2
N_SEEDS = 4  # Random tests to extend, which find pairs of columns that do nothing alone.
SHAKE = 0.5  # The noise on the logarithms of gains, so that each round proposes other columns.
FARTHEST = 3  # In standard deviations: how far from its rows a line may be centred.
SHIFT = 0.1  # The mean move of a threshold, as a share of its column's bins.


class Proposer:
    """Proposes terms for one objective. It remembers the tests that it has made."""

    def __init__(self, objective: Objective, rng: Generator) -> None:
        self._objective, self._rng, self._bins = objective, rng, objective.lesson.bins
        self._bins_by_row = np.ascontiguousarray(self._bins.of_rows.T)
        self._n_bins = np.count_nonzero(self._bins.codes, axis=1).tolist()
        self._lines = objective.features(list(objective.lines.values()))
        self._squared_lines = self._lines**2
        self._sides, self._rarer_side = cache(self._find_sides), cache(self._find_rarer_side)

    def propose(self, fit: Fit) -> Iterator[Term]:
        """New terms first, then changes to each of the fit's terms, in random order."""
        for term in self._candidates(fit):
            is_step = term.column is None and len(term.body) == 1
            yield Term((self._rarer_side(term.body[0]),)) if is_step else term

    def _candidates(self, fit: Fit) -> Iterator[Term]:
        residuals, curvatures = self._objective.targets.derivatives(fit.scores)
        yield from self._extensions(CONSTANT, residuals, curvatures, NEW_COLUMNS)
        for seed in self._random_tests():
            yield from self._extensions(Term((seed,)), residuals, curvatures, 1)
        amounts = dict(zip(fit.terms, fit.coefficients, strict=True))
        for index in self._rng.permutation(np.arange(1, len(fit.terms))):
            yield from self._changes(fit.terms[index], amounts, residuals, curvatures)

    def _changes(
        self, term: Term, amounts: dict[Term, float], residuals: Floats, curvatures: Floats
    ) -> Iterator[Term]:
        """The term with a part added, dropped, replaced, moved or turned round."""
        yield from self._extensions(term, residuals, curvatures)
        # What would be left to explain without this term, to find others that could replace it.
        left = residuals + curvatures * amounts[term] * self._objective.feature(term)
        parts = [term.without(test) for test in term.body]
        if term.column is not None and term.body:
            # With the right centre, a line also does the work of a step on the same rows.
            step = amounts.get(Term(term.body), 0) * self._objective.design.covered(term.body)
            yield self._line(term.body, term.column, left + curvatures * step, curvatures)
            parts.append(Term(term.body))
        for part in parts:
            if part != CONSTANT:
                yield part
                yield from self._extensions(part, left, curvatures)
        for test in term.body:
            yield from map(term.without(test).with_test, self._shifts(test))
            yield (turned := term.without(test).with_test(self._opposite(test)))
            if len(term.body) == 1:
                yield from self._extensions(turned, residuals, curvatures)

    def _random_tests(self) -> Iterator[Test]:
        for _ in range(N_SEEDS if self._n_bins else 0):
            column, row = self._rng.integers(self._bins.of_rows.shape).tolist()
            if (place := int(self._bins.of_rows[column, row])) != RARE:
                yield from self._sides(column, place)

    def _extensions(
        self, term: Term, residuals: Floats, curvatures: Floats, n_columns: int = EXTENDING_COLUMNS
    ) -> Iterator[Term]:
        """The term with one more test, or times a line, on the columns that gain most."""
        objective = self._objective
        longest = LONGEST_TAUGHT if objective.lesson.is_taught else LONGEST
        if len(term.body) + (term.column is not None) >= longest:
            return
        feature, is_ordered = objective.feature(term), self._bins.is_ordered
        gains, places = best_splits(
            self._bins_by_row, is_ordered, feature, residuals, curvatures, objective.ridge
        )
        for column in self._best(gains, n_columns):
            tests = self._sides(column, int(places[column]))
            yield from map(term.with_test, tests)
            if term == CONSTANT and column in objective.lines:
                yield from map(objective.lines[column].with_test, tests)
        if term.column is None and objective.lines:
            lines = list(objective.lines.items())
            gains = self._line_gains(feature * residuals, feature * curvatures)
            for column, line in (lines[index] for index in self._best(gains, n_columns)):
                yield self._line(term.body, column, residuals, curvatures) if term.body else line

    def _line_gains(self, residuals: Floats, curvatures: Floats) -> Floats:
        """What each column's slope gains over a constant, on the rows with some curvature."""
        mass = curvatures.sum() + self._objective.ridge
        centred = (residuals - curvatures * residuals.sum() / mass).astype(np.float32)
        weights = curvatures.astype(np.float32)
        variations = self._squared_lines @ weights - (self._lines @ weights) ** 2 / mass
        return (self._lines @ centred) ** 2 / (np.abs(variations) + self._objective.ridge)

    def _line(
        self, body: tuple[Test, ...], column: int, residuals: Floats, curvatures: Floats
    ) -> Term:
        """A line under conditions, centred where the best line through the residuals crosses 0."""
        design = self._objective.design
        rows = np.flatnonzero(design.covered((*body, known(column))))
        numbers, residuals, weights = (
            design.numbers(column)[rows],
            residuals[rows],
            curvatures[rows],
        )
        if not len(rows) or not np.ptp(numbers):
            return Term(body)
        mean, spread = weights @ numbers / weights.sum(), self._objective.spreads[column]
        offsets = (numbers - mean) / spread
        slope = residuals @ offsets / (weights @ offsets**2 + self._objective.ridge)
        distance = np.clip(residuals.sum() / weights.sum() / (slope or np.inf), -FARTHEST, FARTHEST)
        return Term(body, column, rounded(mean - distance * spread, spread / 2))

    def _best(self, gains: Floats, n: int) -> list[int]:
        shaken = gains * np.exp(SHAKE * self._rng.standard_normal(len(gains)))
        return [i for i in np.argsort(-shaken, kind="stable")[:n].tolist() if gains[i] > 0]

    def _shifts(self, test: Test) -> Iterator[Test]:
        """A bound moved a random way down, and a random way up."""
        if test.operator in SIDES:
            n_bins, place = self._n_bins[test.column], self._place(test)
            down, up = self._rng.geometric(min(1, 1 / (SHIFT * n_bins)), 2).tolist()
            for moved in place - down, place + up:
                if 0 < moved < n_bins:
                    yield self._sides(test.column, moved)[test.operator is Operator.AT_LEAST]

    def _place(self, test: Test) -> int:
        """The bin at which a test splits."""
        codes = self._bins.codes[test.column, : self._n_bins[test.column] + 1]
        return int(codes.searchsorted(test.code - (test.operator is Operator.AT_LEAST)))

    def _opposite(self, test: Test) -> Test:
        """The other side of a test's split, or the test itself if there is none."""
        others = (side for side in self._sides(test.column, self._place(test)) if side != test)
        return next(others, test)

    def _find_rarer_side(self, test: Test) -> Test:
        """Alone in a rule, either side of a split serves, but for gaps. The rarer reads better."""
        design, opposite = self._objective.design, self._opposite(test)
        sizes = [np.count_nonzero(design.passes(each)) for each in (test, opposite)]
        is_rarer = (sizes[1], opposite) < (sizes[0], test)
        can_serve = sum(sizes) == design.n_rows or test.operator is Operator.NOT_EQUAL
        return opposite if can_serve and is_rarer else test

    def _find_sides(self, column: int, place: int) -> tuple[Test, ...]:
        """The tests for the sides of the split at a bin."""
        examples, code = self._objective.examples, int(self._bins.codes[column, place])
        is_ordered = self._bins.is_ordered[column]
        if place == MISSING or (is_ordered and place == self._n_bins[column]):
            return (Test(column, Operator.IS_MISSING),)
        if is_ordered:
            return split_between(examples, column, code, code + 1)
        if examples.n_levels[column] == 2:
            return Test(column, Operator.EQUAL, 1), Test(column, Operator.EQUAL, 2)
        return Test(column, Operator.EQUAL, code), Test(column, Operator.NOT_EQUAL, code)
