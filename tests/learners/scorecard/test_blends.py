import numpy as np
from encoded import examples_of

from symrules.learners.scorecard.blends import nearest, with_blends


def test_the_nearest_candidate_is_never_the_row_itself():
    examples = examples_of({"x": [1.0, 2.0, 3.0, 4.0]}, [0, 0, 0, 1])
    candidates = np.array([[0, 3], [3, 0], [1, 2]])
    assert nearest(examples, np.array([0, 3]), candidates).tolist() == [1, 2]


def test_two_categories_are_as_far_apart_as_any_other_two():
    examples = examples_of({"c": ["a", "b", "c"], "x": [1.0, 3.0, 2.0]}, [0, 0, 1])
    assert nearest(examples, np.array([0]), np.array([[1], [2]])).tolist() == [2]


def test_blends_seldom_fall_between_the_clusters_of_a_class():
    rng = np.random.default_rng(0)
    X = rng.random((400, 6)) + 2 * rng.integers(2, size=(400, 1))
    blended = with_blends(examples_of(X, rng.random(400) < 0.5), False, rng)
    is_high = np.array([blended.values(c, blended.codes[c, 400:]) > 1 for c in range(6)])
    assert 0 < np.mean(is_high.any(axis=0) != is_high.all(axis=0)) < 0.05
