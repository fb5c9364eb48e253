"""One class's turn in covering: its rows against those of the classes that come after it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symrules.learners.arrays import Bits, Floats
from symrules.learners.covering import steps
from symrules.learners.covering.coverage import (
    NO_TESTS,
    Clause,
    Spans,
    count_credits,
    count_prefixes,
    count_sides,
    narrow,
)
from symrules.learners.covering.growing import Grower
from symrules.learners.covering.holdout import Holdout
from symrules.learners.examples import Examples

Counts = tuple[float, float]


@dataclass(frozen=True)
class Task:
    """What a learner of one class's rules works with. Counts are (p, n): sums of weights.

    Attributes
    ----------
    rows
        The rows that no rule of an earlier class covers.
    positives
        The rows of this class.
    share
        This class's part of the weight that it and the later classes began with.
    weights
        As `weights.row_weights` gives them.
    """

    examples: Examples
    rows: Bits
    positives: Bits
    share: float
    weights: Floats
    grower: Grower
    holdout: Holdout

    def count(self, rows: Bits) -> Counts:
        return count_sides(rows, self.positives, self.weights)

    def split(self, rows: Bits) -> tuple[Bits, Bits]:
        """Two thirds of the rows to grow on, and a third to prune on."""
        growing, pruning = self.holdout(rows, self.positives)
        steps.split(self, growing, pruning)
        return growing, pruning

    def grow(self, rows: Bits, pool: Bits) -> Spans:
        """A body grown from nothing on `rows`, which were drawn from `pool`."""
        self.grower.start_from(pool, self.positives)
        return self.grow_on(NO_TESTS, rows)

    def grow_on(self, body: Spans, rows: Bits) -> Spans:
        grown = self.grower.grow(body, self.passing(body, rows), self.positives)
        steps.grown(self, grown, len(body), rows, self.grower.gain)
        return grown

    def passing(self, body: Spans, rows: Bits) -> Bits:
        rows = rows.copy()
        narrow(rows, self.examples.codes, body)
        return rows

    def clause(self, body: Spans) -> Clause:
        return Clause(body, self.passing(body, self.rows))

    def uncovered(self, clauses: Sequence[Clause]) -> Bits:
        rows = self.rows
        for clause in clauses:
            rows = rows & ~clause.cover
        return rows

    def prefix_counts(self, body: Spans, rows: Bits) -> list[list[float]]:
        """The counts of the first 0, 1, 2, ... tests of a body."""
        counts = np.empty((len(body) + 1, 2))
        count_prefixes(rows.copy(), self.positives, self.weights, self.examples.codes, body, counts)
        return counts.tolist()

    def credits(self, covers: Bits) -> Floats:
        """For rules in order, the counts of the rows that each is the first to cover."""
        credits = np.empty((len(covers), 2))
        count_credits(self.rows.copy(), self.positives, self.weights, covers, credits)
        return credits
