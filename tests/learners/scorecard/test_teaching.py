import numpy as np
import pytest
from encoded import examples_of

from symrules.learners.scorecard.binning import bin_columns
from symrules.learners.scorecard.blends import N_BLENDS
from symrules.learners.scorecard.losses import LOGISTIC, Targets
from symrules.learners.scorecard.teachers import kernel_model
from symrules.learners.scorecard.teaching import teach


def test_a_rare_class_gets_half_of_the_synthetic_rows_but_only_its_own_weight():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 4))
    y = rng.random(1000) < LOGISTIC.mean(2 * X[:, 0] - 4)
    targets = Targets(0.001 + 0.998 * y, np.ones(1000), LOGISTIC)
    lesson = teach(examples_of(X, y), targets, np.full(1000, targets.base), 0, rng)
    is_rare, weights = lesson.examples.labels[1000:] == 1, lesson.targets.weights[1000:]
    assert is_rare.sum() == pytest.approx(N_BLENDS / 2, abs=1)
    assert np.average(is_rare, weights=weights) == pytest.approx(y.mean(), rel=0.01)
    assert lesson.targets.weights.sum() == pytest.approx(1000)


def test_the_kernel_teacher_learns_a_ring_that_no_line_could():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    y = np.hypot(*X.T) > 1.2
    examples, targets = examples_of(X, y), Targets(1.0 * y[:500], np.ones(500), LOGISTIC)
    scores = kernel_model(examples, bin_columns(examples), targets, rng)
    assert np.mean((scores[500:] > 0) == y[500:]) > 0.9
