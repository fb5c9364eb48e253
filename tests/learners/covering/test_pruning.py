import numpy as np
import pytest
from encoded import examples_of, task_of

from symrules.learners.covering.coverage import TOP
from symrules.learners.covering.pruning import (
    accuracy,
    margin,
    precision,
    prune_final_tests,
    prune_last_test,
)

# x >= 1, x >= 2, x >= 3, x >= 4, where x counts from 0.
BODY = np.array([(0, code, TOP) for code in (2, 3, 4, 5)])


def task_with(*counts):
    """Rows with x = 0, 1, 2, ..., each value with these positives and negatives."""
    x, y = zip(*((x, i < p) for x, (p, n) in enumerate(counts) for i in range(p + n)), strict=True)
    return task_of(examples_of({"x": x}, list(y)))


def test_irep_prefers_a_broad_rule_and_irep_star_a_precise_one():
    broad, precise = (2000, 1000, 3000, 3000), (1000, 1, 3000, 3000)
    assert [accuracy(*broad), accuracy(*precise)] == pytest.approx([0.666667, 0.6665], abs=1e-6)
    assert [margin(*broad), margin(*precise)] == pytest.approx([0.333333, 0.998002], abs=1e-6)


def test_only_dropping_a_run_of_tests_gets_past_a_dip():
    task = task_with((0, 9), (5, 0), (0, 2), (1, 0), (3, 0))  # p - n by length: 7, 2, 4, 3.
    assert len(prune_final_tests(task, BODY, task.rows, accuracy)) == 1
    assert len(prune_last_test(task, BODY, task.rows, accuracy)) == 3


@pytest.mark.parametrize("prune", [prune_final_tests, prune_last_test])
def test_the_shorter_of_equal_rules_wins_and_no_rows_change_nothing(prune):
    task = task_with((0, 9), (0, 2), (1, 1), (1, 1), (3, 0))
    assert len(prune(task, BODY, task.rows, accuracy)) == 2
    assert len(prune(task, BODY, task.rows & 0, accuracy)) == 4


def test_a_rule_is_pruned_to_nothing_only_if_allowed():
    task = task_with((9, 0), (1, 1), (1, 1), (1, 1), (1, 1))
    assert len(prune_final_tests(task, BODY, task.rows, precision, may_empty=True)) == 0
    assert len(prune_final_tests(task, BODY, task.rows, precision)) == 1
