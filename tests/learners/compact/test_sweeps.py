"""The matrix and the moves on it, against a row-by-row reading of the rules."""

from dataclasses import replace

import numpy as np
import pytest
from encoded import random_examples

from symrules.learners.bitsets import passes
from symrules.learners.compact.bit_matrix import (
    literal_test,
    make_bit_matrix,
    weigh_classes,
    weight_of,
)
from symrules.learners.compact.sweeps import (
    BODY,
    LABEL,
    LENGTH,
    WIDTH,
    Objective,
    decided_rightly,
    make_workspace,
    reorder,
    sweep,
)
from symrules.learners.compact.teaching import teach


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


class Problem:
    """A matrix whose weights are exact, since they are powers of two, and a random list on it."""

    def __init__(self, rng):
        examples = random_examples(rng.integers(100), 300, 3)
        self.examples = replace(examples, weights=2.0 ** rng.integers(3, size=300))
        self.tests = teach(examples, rng).tests
        self.matrix = make_bit_matrix(self.examples, self.tests)
        self.rules = np.zeros((6, WIDTH), np.int64)
        self.rules[:, LABEL], self.rules[:, LENGTH] = rng.integers([[3], [2]], size=(2, 6))
        self.rules[:, LENGTH] += 1
        self.rules[:, BODY:] = rng.choice(np.flatnonzero(self.matrix.costs == 1), (6, WIDTH - BODY))

    def error(self, rules):
        examples, predicted = self.examples, np.zeros(300)
        for rule in rules[::-1]:
            body = rule[BODY : BODY + rule[LENGTH]]
            tests = [literal_test(examples, self.tests, literal) for literal in body]
            predicted[np.all([passes(examples, test) for test in tests], axis=0)] = rule[LABEL]
        return np.average(predicted != examples.labels, weights=examples.weights)


def test_the_matrix_weighs_errors_as_the_rows_do(rng):
    problem = Problem(rng)
    right = decided_rightly(problem.matrix, problem.rules, 0)
    for place in range(len(right)):
        wrong = weigh_classes(problem.matrix, problem.matrix.rows & ~right[place]).sum()
        assert wrong / weight_of(1) == pytest.approx(problem.error(problem.rules[place:]), abs=1e-6)


def test_reordering_ends_where_no_single_move_helps(rng):
    problem = Problem(rng)
    rules = problem.rules
    for _ in range(20):
        order = reorder(problem.matrix, rules, rng)
        assert sorted(order) == list(range(6))
        assert problem.error(rules[order]) <= problem.error(rules)
        rules = rules[order]
    for moved, place in np.ndindex(6, 6):
        other = np.insert(np.delete(rules, moved, axis=0), place, rules[moved], axis=0)
        assert problem.error(rules) <= problem.error(other)


def test_a_cold_sweep_never_raises_the_loss(rng):
    problem = Problem(rng)
    matrix, rules, losses = problem.matrix, problem.rules, []
    objective = Objective(weight_of(0.003), 0.0, 100, 100)
    for _ in range(8):
        losses.append(problem.error(rules) + 0.003 * rules[:, LENGTH].sum())
        right = decided_rightly(matrix, rules, 0)
        rules = sweep(
            matrix, make_workspace(matrix), rules, right, matrix.rows.copy(), objective, rng
        )
    assert np.diff(losses).max() < 1e-6
    assert losses[-1] < losses[0] - 0.05
