"""Simulated annealing of rule lists: a few start, from different defaults, and the best goes on."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from symrules.learners.compact.bit_matrix import Board, literal_test, weigh_classes
from symrules.learners.compact.sweeps import (
    BODY,
    LABEL,
    LENGTH,
    WIDTH,
    Bench,
    Integers,
    Terms,
    bench_for,
    decided_rightly,
    reorder,
    sweep,
)
from symrules.learners.examples import Examples, Test
from symrules.learners.rule_lists import CodedRule, RuleList

# The price starts high, so that the rules that matter most come first and fill the caps.
FIRST_PRICE = 10.0
FALLEN_AT = 0.25
HEAT = 0.4  # At the start, as a share of the price.
HALVED_AT = (0.4, 0.65)
COLD_SWEEPS = 2


class Effort(NamedTuple):
    """The search cools until it has made this many sweeps, or scanned this many words."""

    sweeps: int
    work: float


class Draft(NamedTuple):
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
    board: Board, terms: Terms, defaults: Iterable[int], effort: Effort, rng: np.random.Generator
) -> tuple[Draft, int]:
    """A list with a low loss on these terms, grown from one of the defaults; and the work done."""
    bench, n_sweeps = bench_for(board), 0
    drafts = [Draft(np.empty((0, WIDTH), np.int64), int(default)) for default in defaults]
    n_starts = len(drafts)
    while (progress := max(n_sweeps / effort.sweeps, bench.work[0] / effort.work)) < 1:
        price = float(round(terms.price * FIRST_PRICE ** max(0, 1 - progress / FALLEN_AT)))
        warm = terms._replace(price=price, heat=float(HEAT * price * (1 - progress)))
        n_kept = max(1, n_starts >> sum(progress >= mark for mark in HALVED_AT))
        drafts = [_revise(board, bench, draft, warm, rng) for draft in drafts[:n_kept]]
        drafts.sort(key=lambda draft: draft.loss(terms.price))
        n_sweeps += len(drafts)
    best = drafts[0]
    for _ in range(COLD_SWEEPS):
        best = _revise(board, bench, best, terms, rng)
    return best, int(bench.work[0])


def _revise(
    board: Board, bench: Bench, draft: Draft, terms: Terms, rng: np.random.Generator
) -> Draft:
    """Move each rule, sweep the list, and give the default the heaviest class that is left."""
    rules, left = draft.rules[reorder(board, draft.rules, rng)], board.rows.copy()
    right = decided_rightly(board, rules, draft.default)
    rules = sweep(board, bench, rules, right, left, terms, rng)
    default = int(weigh_classes(board, left).argmax()) if left.any() else draft.default
    wrong = board.rows & ~decided_rightly(board, rules, default)[0]
    bench.work[0] += len(rules) ** 2 * len(left)  # Reordering is most of a long list's work.
    return Draft(rules, default, weigh_classes(board, wrong).sum())
