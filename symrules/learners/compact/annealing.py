"""Simulated annealing of rule lists: several start from different defaults; the best is kept."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Integers
from symrules.learners.compact.bit_matrix import BitMatrix, literal_test, weigh_classes
from symrules.learners.compact.sweeps import (
    BODY,
    LABEL,
    LENGTH,
    WIDTH,
    Objective,
    Workspace,
    decided_rightly,
    make_workspace,
    reorder,
    sweep,
)
from symrules.learners.examples import Examples, Test
from symrules.learners.rule_lists import CodedRule, RuleList

# The price starts high, so that the rules that matter most come first and fill the caps.
FIRST_PRICE, FALLEN_AT = 10.0, 0.25  # A multiple of the true price, and when it has reached that.
TEMPERATURE = 0.4  # At the start, as a share of the price. Hotter explores more, and settles later.
HALVED_AT = (0.4, 0.65)  # When the worse half of the lists stop. Later picks better, at more cost.
COLD_SWEEPS = 2  # Final sweeps that accept no loss, to undo the last random moves.


class Budget(NamedTuple):
    """The search cools until it has made this many sweeps, or scanned this many words."""

    sweeps: int
    work: float


class Solution(NamedTuple):
    """A list in the form that the kernels take, and the weight of its errors."""

    rules: Integers
    default: int
    errors: float = math.inf

    def loss(self, price: float) -> float:
        return self.errors + price * self.rules[:, LENGTH].sum()

    def rule_list(self, examples: Examples, tests: Sequence[Test]) -> RuleList:
        """The same list, given the tests that the bit matrix was made for."""
        rules = []
        for rule in self.rules.tolist():
            literals = rule[BODY : BODY + rule[LENGTH]]
            body = tuple(literal_test(examples, tests, literal) for literal in literals)
            rules.append(CodedRule(body, rule[LABEL]))
        return RuleList(rules, self.default)


def anneal(
    matrix: BitMatrix, objective: Objective, defaults: Iterable[int], budget: Budget, rng: Generator
) -> tuple[Solution, int]:
    """A list with a low loss, grown from one of the defaults; and the work done."""
    workspace, n_sweeps = make_workspace(matrix), 0
    solutions = [Solution(np.empty((0, WIDTH), np.int64), int(default)) for default in defaults]
    n_starts = len(solutions)
    while (progress := max(n_sweeps / budget.sweeps, workspace.work[0] / budget.work)) < 1:
        price = float(round(objective.price * FIRST_PRICE ** max(0, 1 - progress / FALLEN_AT)))
        warm = objective._replace(
            price=price, temperature=float(TEMPERATURE * price * (1 - progress))
        )
        n_kept = max(1, n_starts >> sum(progress >= mark for mark in HALVED_AT))
        solutions = [
            _revise(matrix, workspace, solution, warm, rng) for solution in solutions[:n_kept]
        ]
        solutions.sort(key=lambda solution: solution.loss(objective.price))
        n_sweeps += len(solutions)
    best = solutions[0]
    for _ in range(COLD_SWEEPS):
        best = _revise(matrix, workspace, best, objective, rng)
    return best, int(workspace.work[0])


def _revise(
    matrix: BitMatrix,
    workspace: Workspace,
    solution: Solution,
    objective: Objective,
    rng: Generator,
) -> Solution:
    """Move each rule, sweep the list, and give the default the heaviest class that is left."""
    rules, left = solution.rules[reorder(matrix, solution.rules, rng)], matrix.rows.copy()
    right = decided_rightly(matrix, rules, solution.default)
    rules = sweep(matrix, workspace, rules, right, left, objective, rng)
    default = int(weigh_classes(matrix, left).argmax()) if left.any() else solution.default
    wrong = matrix.rows & ~decided_rightly(matrix, rules, default)[0]
    workspace.work[0] += len(rules) ** 2 * len(left)  # Reordering is most of a long list's work.
    return Solution(rules, default, weigh_classes(matrix, wrong).sum())
