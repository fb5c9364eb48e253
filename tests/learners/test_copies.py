"""The folds inside a learner keep copies together, so random labels cannot be foretold."""

import numpy as np

from symrules import ReclaRegressor, ScorecardClassifier

RNG = np.random.default_rng(0)
X, Y = np.tile(RNG.random((60, 3)), (10, 1)), np.tile(RNG.random(60), 10)


def test_a_cut_promises_no_more_than_chance():
    assert ScorecardClassifier(cut="f1").fit(X, Y > 0.5).cut_.precision < 0.7


def test_recla_estimates_no_less_than_the_error_of_chance():
    fitted = ReclaRegressor(splitting="ep", search="vni", tune=False).fit(X, Y)
    assert min(each["error"] for each in fitted.trace_) > 0.15
