"""The bits needed to send a class's rules and their exceptions (Quinlan 1995; Cohen 1995)."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from symrules.learners.arrays import Bits, Flags, Floats
from symrules.learners.covering import steps
from symrules.learners.covering.coverage import Clause
from symrules.learners.covering.task import Task
from symrules.support.kernels import kernel

# Rules may add this many bits to the shortest description so far before covering ends.
SLACK = 64
# Tests are redundant, so a theory is charged this part of its naive cost.
_REDUNDANCY = 0.5
_LEAST_PROBABILITY = 1e-12


class DescriptionLength:
    """Measures rule sets on the rows of one task."""

    def __init__(self, task: Task) -> None:
        self._task, examples = task, task.examples
        self._n_possible_tests = int(examples.n_levels @ (1 + examples.is_ordered))
        self._totals = (task.share, *task.count(task.rows))

    def theory(self, clause: Clause) -> float:
        return theory_bits(len(clause.body), self._n_possible_tests)

    def exceptions(self, uncovered: Bits) -> float:
        """The cost of the mistakes of rules that leave these rows uncovered."""
        (_, P, N), (p_left, n_left) = self._totals, self._task.count(uncovered)
        return _exceptions(self._totals, P - p_left, N - n_left)

    def total(self, clauses: Sequence[Clause]) -> float:
        return sum(map(self.theory, clauses)) + self.exceptions(self._task.uncovered(clauses))

    def shortest(
        self, clauses: Sequence[Clause], position: int, rivals: Mapping[str, Clause]
    ) -> Clause:
        """The cheapest rival for a position, counting the later rules that it makes needless."""
        bits = self._costs(clauses, position, rivals) if len(rivals) > 1 else {}
        best = min(bits, key=bits.__getitem__, default=next(iter(rivals)))
        steps.compared(self._task, rivals, bits, best)
        return rivals[best]

    def _costs(
        self, clauses: Sequence[Clause], position: int, rivals: Mapping[str, Clause]
    ) -> dict[str, float]:
        covers, theories = self._tabulate(clauses)

        def cost(rival: Clause) -> float:
            covers[position] = rival.cover
            credits, harmful = self._task.credits(covers), np.zeros(len(clauses), np.bool_)
            later = position + 1, len(clauses), 1
            return self.theory(rival) + _mark_harmful(
                self._totals, credits, theories, *later, harmful
            )

        return {name: cost(rival) for name, rival in rivals.items()}

    def without_harmful(self, clauses: Sequence[Clause]) -> list[Clause]:
        """Delete, last to first, each rule that lengthens the description or is mostly wrong."""
        if not clauses:
            return []
        covers, theories = self._tabulate(clauses)
        credits, harmful = self._task.credits(covers), np.zeros(len(clauses), np.bool_)
        _mark_harmful(self._totals, credits, theories, len(clauses) - 1, -1, -1, harmful)
        steps.swept(self._task, clauses, harmful, self.total)
        return [clause for clause, goes in zip(clauses, harmful, strict=True) if not goes]

    def _tabulate(self, clauses: Sequence[Clause]) -> tuple[Bits, Floats]:
        return np.array([c.cover for c in clauses]), np.array([self.theory(c) for c in clauses])


class LengthLimit:
    """Follows the description as rules are added, to say when it has grown too long."""

    def __init__(self, length: DescriptionLength) -> None:
        self._length, self._excess = length, 0.0

    def is_passed_by(self, clause: Clause, uncovered: Bits) -> bool:
        """Add a rule to those that leave these rows uncovered."""
        before, after = map(self._length.exceptions, (uncovered, uncovered & ~clause.cover))
        theory = self._length.theory(clause)
        self._excess = max(0.0, self._excess + theory + after - before)
        steps.measured(theory, before, after, self._excess)
        return self._excess > SLACK


@lru_cache(maxsize=256)
def theory_bits(k: int, n_possible: int) -> float:
    """The cost of a rule with k tests: of k itself, then of which tests they are."""
    if k == 0:
        return 0.0
    k_bits = math.log2(k) + 2 * math.log2(math.log2(k)) if k > 1 else 0.0
    return _REDUNDANCY * (k_bits + _subset_bits(float(n_possible), float(k), k / n_possible))


@kernel
def _subset_bits(t: float, k: float, q: float) -> float:
    """The cost of picking k out of t, when each is picked with probability q."""
    q = min(max(q, _LEAST_PROBABILITY), 1 - _LEAST_PROBABILITY)
    return -k * math.log2(q) - (t - k) * math.log2(1 - q)


@kernel
def _exceptions(totals: tuple[float, float, float], p: float, n: float) -> float:
    """The cost of the mistakes of rules that cover (p, n).

    `totals` has the share of mistakes expected to be false positives, then all the rows (P, N).
    """
    share, P, N = totals
    covered, missed, false_positives, false_negatives = p + n, P + N - p - n, n, P - p
    errors = false_positives + false_negatives
    bits = math.log2(P + N + 1)
    if covered:
        expected = share * errors if covered > missed else false_positives
        bits += _subset_bits(covered, false_positives, expected / covered)
    if missed:
        expected = false_negatives if covered > missed else (1 - share) * errors
        bits += _subset_bits(missed, false_negatives, expected / missed)
    return bits


@kernel
def _mark_harmful(
    totals: tuple[float, float, float],
    credits: Floats,
    theories: Floats,
    start: int,
    stop: int,
    step: int,
    harmful: Flags,
) -> float:
    """Mark the harmful rules in a range; return the exceptions then left, less the bits saved.

    As in JRip, a marked rule's rows pass to no later rule, and saved exceptions count twice.
    """
    p = n = saved = 0.0
    for rule in range(len(credits)):
        p, n = p + credits[rule, 0], n + credits[rule, 1]
    bits = _exceptions(totals, p, n)
    for rule in range(start, stop, step):
        own_p, own_n = credits[rule, 0], credits[rule, 1]
        bits_without = _exceptions(totals, p - own_p, n - own_n)
        saving = bits + theories[rule] - bits_without
        if saving >= 0 or own_n >= own_p:
            harmful[rule] = True
            p, n, bits, saved = p - own_p, n - own_n, bits_without, saved + saving
    return bits - saved
