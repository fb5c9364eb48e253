"""The board and the moves on it, against a row-by-row reading of the rules."""

from dataclasses import replace

import numpy as np
import pytest
from encoded import random_examples

from symrules.learners.bitsets import passes
from symrules.learners.compact.bit_matrix import lay_out, literal_test, weigh_classes, weight_of
from symrules.learners.compact.sweeps import (
    BODY,
    LABEL,
    LENGTH,
    WIDTH,
    Terms,
    bench_for,
    decided_rightly,
    reorder,
    sweep,
)
from symrules.learners.compact.teaching import teach


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


class Game:
    """A board whose weights are exact, since they are powers of two, and a random list on it."""

    def __init__(self, rng):
        examples = random_examples(rng.integers(100), 300, 3)
        self.examples = replace(examples, weights=2.0 ** rng.integers(3, size=300))
        self.tests = teach(examples, rng).tests
        self.board = lay_out(self.examples, self.tests)
        self.rules = np.zeros((6, WIDTH), np.int64)
        self.rules[:, LABEL], self.rules[:, LENGTH] = rng.integers([[3], [2]], size=(2, 6))
        self.rules[:, LENGTH] += 1
        self.rules[:, BODY:] = rng.choice(np.flatnonzero(self.board.costs == 1), (6, WIDTH - BODY))

    def error(self, rules):
        examples, predicted = self.examples, np.zeros(300)
        for rule in rules[::-1]:
            body = rule[BODY : BODY + rule[LENGTH]]
            tests = [literal_test(examples, self.tests, literal) for literal in body]
            predicted[np.all([passes(examples, test) for test in tests], axis=0)] = rule[LABEL]
        return np.average(predicted != examples.labels, weights=examples.weights)


def test_the_board_weighs_errors_as_the_rows_do(rng):
    game = Game(rng)
    right = decided_rightly(game.board, game.rules, 0)
    for place in range(len(right)):
        wrong = weigh_classes(game.board, game.board.rows & ~right[place]).sum()
        assert wrong / weight_of(1) == pytest.approx(game.error(game.rules[place:]), abs=1e-6)


def test_reordering_ends_where_no_single_move_helps(rng):
    game = Game(rng)
    rules = game.rules
    for _ in range(20):
        order = reorder(game.board, rules, rng)
        assert sorted(order) == list(range(6))
        assert game.error(rules[order]) <= game.error(rules)
        rules = rules[order]
    for moved, place in np.ndindex(6, 6):
        other = np.insert(np.delete(rules, moved, axis=0), place, rules[moved], axis=0)
        assert game.error(rules) <= game.error(other)


def test_a_cold_sweep_never_raises_the_loss(rng):
    game = Game(rng)
    board, rules, losses = game.board, game.rules, []
    terms = Terms(weight_of(0.003), 0.0, 100, 100)
    for _ in range(8):
        losses.append(game.error(rules) + 0.003 * rules[:, LENGTH].sum())
        right = decided_rightly(board, rules, 0)
        rules = sweep(board, bench_for(board), rules, right, board.rows.copy(), terms, rng)
    assert np.diff(losses).max() < 1e-6
    assert losses[-1] < losses[0] - 0.05
