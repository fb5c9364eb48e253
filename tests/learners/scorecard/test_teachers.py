import numpy as np
import pytest
from encoded import examples_of, random_examples
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from symrules.learners.scorecard import teachers
from symrules.learners.scorecard.binning import bin_columns
from symrules.learners.scorecard.losses import LOGISTIC, Targets, fit_ridge
from symrules.learners.scorecard.trees import add_trees

TEACHERS = {
    "forest": lambda examples, *rest: teachers.forest(*rest, np.random.default_rng(0)),
    "boosted": lambda examples, *rest: teachers.boosted_trees(*rest, np.random.default_rng(0)),
    "kernel": lambda *problem: teachers.kernel_model(*problem, np.random.default_rng(0)),
}


def grow(bins, residuals, curvatures, depth, tries):
    scores, rng = np.zeros((1, bins.n_rows)), np.random.default_rng(0)
    lines = residuals[None], curvatures[None]
    add_trees(bins.of_rows, bins.is_ordered, *lines, scores, depth, tries, 1.0, rng)
    return scores[0]


@pytest.mark.parametrize("depth", [0, 1, 4])
def test_each_leaf_takes_the_newton_step_of_the_rows_that_the_tree_saw(depth):
    rng, examples = np.random.default_rng(depth), random_examples(0, 200)
    is_seen = rng.random(200) < 0.7
    residuals, curvatures = is_seen * rng.normal(size=200), is_seen * rng.random(200)
    twice = bin_columns(examples.take(np.tile(np.arange(200), 2)))
    own, asked = grow(twice, residuals, curvatures, depth, 5).reshape(2, -1)
    assert (own == asked).all()
    assert depth < len(np.unique(own)) <= 2**depth
    for step in np.unique(own):
        assert step == pytest.approx(
            residuals[own == step].sum() / (curvatures[own == step].sum() + 1)
        )


def test_with_many_tries_a_stump_is_that_of_a_naive_search():
    rng = np.random.default_rng(0)
    columns, residuals = rng.integers(6, size=(100, 3)), rng.normal(size=100)
    scores = grow(bin_columns(examples_of(columns, residuals > 0)), residuals, np.ones(100), 1, 500)
    best = max(
        (column <= cut for column in columns.T for cut in range(5)),
        key=lambda left: sum(
            residuals[side].sum() ** 2 / (side.sum() + 1) for side in (left, ~left)
        ),
    )
    assert ((scores == scores[0]) == (best == best[0])).all()


@pytest.mark.parametrize("teacher", TEACHERS.values(), ids=TEACHERS)
@pytest.mark.parametrize("strength", [0, 2])
def test_scores_are_no_better_on_a_teachers_own_rows_than_on_new_ones(teacher, strength):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 30))
    y = rng.random(3000) < LOGISTIC.mean(strength * X[:, 0])
    examples, targets = examples_of(X, y), Targets(1.0 * y[:500], np.ones(500), LOGISTIC)
    scores = teacher(examples, bin_columns(examples), targets)
    own, new = roc_auc_score(y[:500], scores[:500]), roc_auc_score(y[500:], scores[500:])
    assert own < new + 0.1
    assert (new > 0.8) == bool(strength)


def test_ridge_regression_agrees_with_scikit_learn_even_from_a_bad_start():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(300, 4)), rng.random(300) + 0.5
    y = rng.random(300) < LOGISTIC.mean(X[:, 0] - 2 * X[:, 1])
    targets = Targets(1.0 * y, weights, LOGISTIC)
    found, _ = fit_ridge(X.T, targets, np.full(4, 2.0), np.full(4, 30.0))
    peer = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(X, y, weights)
    assert found == pytest.approx(peer.coef_[0], abs=0.01)
