"""Simulated annealing of rule lists: several start from different defaults; the best is kept."""

import math
from collections.abc import Sequence
from functools import partial
from operator import attrgetter, call
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Bits, Floats, Integers
from symrules.learners.compact.bit_matrix import BitMatrix, literal_test
from symrules.learners.compact.sweeps import (
    BODY,
    LABEL,
    LENGTH,
    WIDTH,
    Objective,
    Workspace,
    find_right,
    make_workspace,
    reorder,
    sweep,
)
from symrules.learners.examples import Examples, Test
from symrules.learners.rule_lists import CodedRule, RuleList
from symrules.learners.sampling import branches
from symrules.support.threads import in_threads

# The price starts high, so that the rules that matter most come first and fill the caps.
FIRST_PRICE, FALLEN_AT = 10.0, 0.25  # A multiple of the true price, and when it has reached that.
TEMPERATURE = 0.6  # At the start, as a share of the price. Hotter explores more, and settles later.
# For each stage: the point of the cooling where it ends, how many of the best lists go on into it,
# and how many copies of each. Keeping several lists for longer picks better, but cools each less.
STAGES = ((0.2, 4, 1), (0.5, 2, 1), (0.65, 1, 2), (0.8, 1, 2), (1.0, 1, 2))
SETTLED = 0.25  # A stage that gains less than this share of the price ends the search.
RULE_PRICE = 0.3  # In conditions. Of two lists that are otherwise alike, it picks the fewer rules.
_WORDS_PER_WORK = 16  # Reordering reads so many words in the time that a sweep reads a row.


class Budget(NamedTuple):
    """The search cools until it has made this many sweeps, or done this much work."""

    sweeps: int
    work: float


class Solution(NamedTuple):
    """A list in the form that the kernels take, and its errors plus its price."""

    rules: Integers
    default: int
    loss: float = math.inf

    @classmethod
    def empty(cls, default: int) -> "Solution":
        return cls(np.empty((0, WIDTH), np.int64), int(default))

    def rule_list(self, examples: Examples, tests: Sequence[Test]) -> RuleList:
        """The same list, given the tests that the bit matrix was made for."""
        rules = []
        for rule in self.rules.tolist():
            literals = rule[BODY : BODY + rule[LENGTH]]
            body = tuple(literal_test(examples, tests, literal) for literal in literals)
            rules.append(CodedRule(body, rule[LABEL]))
        return RuleList(rules, self.default)


def anneal(
    matrix: BitMatrix, objective: Objective, defaults: Sequence[int], budget: Budget, rng: Generator
) -> Solution:
    """A list with a low loss, grown from one of the defaults. Each stage runs in threads."""
    solutions, start = list(map(Solution.empty, defaults)), 0.0
    for stop, n_kept, n_copies in STAGES:
        parents = solutions[:n_kept] * n_copies
        share = (stop - start) / len(parents)
        stage = Budget(math.ceil(budget.sweeps * share), budget.work * share)
        jobs = (
            partial(cool, matrix, objective, (start, stop), stage, parent, own_rng)
            for parent, own_rng in zip(parents, branches(rng, len(parents)), strict=True)
        )
        solutions = sorted((each for each, _ in in_threads(call, jobs)), key=attrgetter("loss"))
        gain = parents[0].loss - solutions[0].loss
        if n_kept == 1 and stop < 1 and gain < SETTLED * objective.price:
            return cool(matrix, objective, (1, 1), Budget(0, 0), solutions[0], rng)[0]
        start = stop
    return solutions[0]


def cool(
    matrix: BitMatrix,
    objective: Objective,
    span: tuple[float, float],
    budget: Budget,
    solution: Solution,
    rng: Generator,
) -> tuple[Solution, int]:
    """The list after a span of the cooling, which goes from 0 to 1; and the work done."""
    workspace, (start, stop) = make_workspace(matrix), span
    for n_sweeps in range(budget.sweeps):
        if (done := max(n_sweeps / budget.sweeps, workspace.work[0] / budget.work)) >= 1:
            break
        progress = start + (stop - start) * done
        price = float(round(objective.price * FIRST_PRICE ** max(0, 1 - progress / FALLEN_AT)))
        temperature = float(TEMPERATURE * price * (1 - progress))
        warm = objective._replace(price=price, temperature=temperature)
        solution = revise(matrix, workspace, solution, warm, rng)
    if stop == 1:  # A sweep that accepts no loss undoes the last random moves.
        solution = revise(matrix, workspace, solution, objective, rng)
    solution = scored(matrix, solution, objective.price)
    # No sweep sees that the last rule's class might as well be the default.
    while len(rules := solution.rules):
        shorter = scored(matrix, Solution(rules[:-1], int(rules[-1, LABEL])), objective.price)
        if shorter.loss > solution.loss:
            break
        solution = shorter
    return solution, int(workspace.work[0])


def revise(
    matrix: BitMatrix,
    workspace: Workspace,
    solution: Solution,
    objective: Objective,
    rng: Generator,
) -> Solution:
    """Move each rule, sweep the list, and give the default the heaviest class that is left."""
    rules, default, _ = solution
    order, right = np.arange(len(rules)), np.empty((len(rules) + 1, len(matrix.rows)), np.uint64)
    reorder(matrix, rules, right, order, rng)
    workspace.work[0] += len(rules) ** 2 * len(matrix.rows) // _WORDS_PER_WORK
    rules = rules[order]
    find_right(matrix, rules, default, right)
    revised = np.empty((min(2 * len(rules) + 8, objective.most_rules), WIDTH), np.int64)
    n_revised = sweep(matrix, workspace, rules, right, revised, objective, rng)
    left = _class_weights(matrix, workspace.reach)
    return Solution(revised[:n_revised], int(left.argmax()) if left.any() else default)


def scored(matrix: BitMatrix, solution: Solution, price: float) -> Solution:
    rules, default, _ = solution
    right = np.empty((len(rules) + 1, len(matrix.rows)), np.uint64)
    find_right(matrix, rules, default, right)
    literals = rules[:, BODY:][np.arange(WIDTH - BODY) < rules[:, [LENGTH]]]
    errors = _class_weights(matrix, matrix.rows & ~right[0]).sum()
    return solution._replace(
        loss=errors + price * (matrix.prices[literals].sum() + RULE_PRICE * len(rules))
    )


def _class_weights(matrix: BitMatrix, rows: Bits) -> Floats:
    return np.bincount(matrix.labels, np.bitwise_count(rows) * matrix.weights).astype(np.float64)
