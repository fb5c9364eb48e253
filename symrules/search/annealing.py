"""Simulated annealing of rule lists: a few start, from different defaults, and the best goes on."""

from typing import NamedTuple

import numpy as np

from symrules.search.board import Board, weigh_classes
from symrules.search.sweeps import (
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

STARTS = 4
SWEEPS = 100
WORK = 1e10
FIRST_PRICE = 10.0
HEAT = 0.4
FALL = 0.25
CULL = (0.4, 0.65)


class _Draft(NamedTuple):
    rules: Integers
    default: int
    errors: float = np.inf

    def loss(self, price: float) -> float:
        return self.errors + price * self.rules[:, LENGTH].sum()


def anneal(
    board: Board, price: float, most_rules: int, most_conditions: int, rng: np.random.Generator
) -> tuple[list[tuple[list[int], int]], int]:
    """The literals and class of each rule, and the default class, of a list with a low loss.

    The price starts high, so that the rules that matter most come first and fill the caps.
    """
    bench = bench_for(board)
    commonest = np.argsort(-weigh_classes(board, board.rows), kind="stable")
    drafts = [_Draft(np.empty((0, WIDTH), np.int64), int(c)) for c in np.resize(commonest, STARTS)]
    n_sweeps = 0
    while (progress := max(n_sweeps / SWEEPS, bench.work[0] / WORK)) < 1:
        asked = float(round(price * FIRST_PRICE ** max(0, 1 - progress / FALL)))
        terms = Terms(asked, asked * HEAT * (1 - progress), most_rules, most_conditions)
        drafts = drafts[: STARTS if progress < CULL[0] else 2 if progress < CULL[1] else 1]
        drafts = [_revise(board, bench, draft, terms, rng) for draft in drafts]
        drafts.sort(key=lambda draft: draft.loss(price))
        n_sweeps += len(drafts)
    best, cold = drafts[0], Terms(price, 0.0, most_rules, most_conditions)
    for _ in range(2):
        best = _revise(board, bench, best, cold, rng)
    rules = best.rules.tolist()
    return [(rule[BODY : BODY + rule[LENGTH]], rule[LABEL]) for rule in rules], best.default


def _revise(
    board: Board, bench: Bench, draft: _Draft, terms: Terms, rng: np.random.Generator
) -> _Draft:
    """Move each rule, sweep the list, and give the default the heaviest class that is left."""
    rules, left = draft.rules[reorder(board, draft.rules, rng)], board.rows.copy()
    right = decided_rightly(board, rules, draft.default)
    rules = sweep(board, bench, rules, right, left, terms, rng)
    default = int(weigh_classes(board, left).argmax()) if left.any() else draft.default
    wrong = board.rows & ~decided_rightly(board, rules, default)[0]
    return _Draft(rules, default, weigh_classes(board, wrong).sum())
