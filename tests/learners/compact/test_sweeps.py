"""The matrix and the moves on it, against a row-by-row reading of the rules."""

from dataclasses import replace

import numpy as np
import pytest
from encoded import random_examples

from symrules.learners.bitsets import passes
from symrules.learners.compact.annealing import Solution, revise, scored
from symrules.learners.compact.bit_matrix import BLOCK, literal_test, make_bit_matrix, weight_of
from symrules.learners.compact.sweeps import (
    BODY,
    LABEL,
    LENGTH,
    WIDTH,
    Objective,
    make_workspace,
    reorder,
)
from symrules.learners.compact.teaching import teach

N_ROWS = 1500  # Enough to fill whole words.


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


class Problem:
    """A matrix whose weights are exact, since they are powers of two, and a random list on it."""

    def __init__(self, rng):
        examples = random_examples(rng.integers(100), N_ROWS, 3)
        self.examples = replace(examples, weights=2.0 ** rng.integers(3, size=N_ROWS))
        self.tests = teach(examples, rng).tests
        self.matrix = make_bit_matrix(self.examples, self.tests, N_ROWS)
        self.rules = np.zeros((6, WIDTH), np.int64)
        self.rules[:, LABEL], self.rules[:, LENGTH] = rng.integers([[3], [2]], size=(2, 6))
        self.rules[:, LENGTH] += 1
        self.rules[:, BODY:] = rng.choice(
            np.flatnonzero(self.matrix.costs[0] == 1), (6, WIDTH - BODY)
        )

    def error(self, rules, default=0):
        examples, predicted = self.examples, np.full(N_ROWS, default)
        for rule in rules[::-1]:
            body = rule[BODY : BODY + rule[LENGTH]]
            tests = [literal_test(examples, self.tests, literal) for literal in body]
            predicted[np.all([passes(examples, test) for test in tests], axis=0)] = rule[LABEL]
        return np.average(predicted != examples.labels, weights=examples.weights)


def test_the_matrix_weighs_errors_as_the_rows_do(rng):
    problem = Problem(rng)
    for place in range(7):
        rules = problem.rules[place:]
        errors = scored(problem.matrix, Solution(rules, 0), price=0).loss
        assert errors / weight_of(1) == pytest.approx(problem.error(rules), abs=1e-6)


def test_the_tests_of_each_row_are_the_rows_of_each_test(rng):
    problem = Problem(rng)
    tests = [test for test in problem.tests for _ in range(4)]
    matrix = make_bit_matrix(problem.examples, tests, N_ROWS)
    assert len(tests) > BLOCK
    for index, test in enumerate(tests, 1):
        block, place = divmod(index, BLOCK)
        bits = matrix.by_row[block, :, place % 64] >> place // 64 & 1
        assert (bits == passes(problem.examples, test)[matrix.row_of_bit]).all()


def test_reordering_ends_where_no_single_move_helps(rng):
    problem = Problem(rng)
    rules = problem.rules
    for _ in range(20):
        order, covers = np.arange(6), np.empty((7, len(problem.matrix.rows)), np.uint64)
        reorder(problem.matrix, rules, covers, order, rng)
        assert sorted(order) == list(range(6))
        assert problem.error(rules[order]) <= problem.error(rules)
        rules = rules[order]
    for moved, place in np.ndindex(6, 6):
        other = np.insert(np.delete(rules, moved, axis=0), place, rules[moved], axis=0)
        assert problem.error(rules) <= problem.error(other)


@pytest.mark.parametrize("n_copies", [1, 4])
def test_a_cold_sweep_never_raises_the_loss(rng, n_copies):
    problem = Problem(rng)
    problem.tests = [test for test in problem.tests for _ in range(n_copies)]
    matrix = make_bit_matrix(problem.examples, problem.tests, N_ROWS)
    objective, solution, losses = Objective(weight_of(0.003)), Solution.empty(0), []
    for _ in range(8):
        rules, default, _ = solution
        losses.append(problem.error(rules, default) + 0.003 * rules[:, LENGTH].sum())
        solution = revise(matrix, make_workspace(matrix), solution, objective, rng)
    assert np.diff(losses).max() < 1e-6
    assert losses[-1] < losses[0] - 0.05
