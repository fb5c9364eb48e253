"""The forest's votes, and the synthetic rows that come of them."""

import numpy as np
import pytest
from encoded import examples_of

from symrules.learners.compact.ensemble import NO_VOTE, count_votes
from symrules.learners.compact.teaching import teach
from symrules.learners.examples import Operator


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_votes_give_a_winner_and_its_lead():
    by_row = [[2, 0, 2, 2], [1, 0, 0, 1], [NO_VOTE, NO_VOTE, NO_VOTE, 1], [NO_VOTE] * 4]
    winners, leads = count_votes(np.array(by_row, np.int8).T.copy(), np.array([1, 1, 2, 2]), 3)
    assert winners.tolist() == [2, 0, 1, NO_VOTE]
    assert leads.tolist() == [4, 0, 2, 0]


def test_the_forest_sees_through_noise_and_measures_it(rng):
    x = rng.integers(100, size=(1000, 3))
    examples = examples_of(x, (x[:, 1] >= 30) ^ (rng.random(1000) < 0.1))
    augmented = teach(examples, rng)
    assert 0.08 < augmented.noise < 0.16
    assert (1, Operator.AT_MOST, 30) in [test[:3] for test in augmented.tests]
    taught = augmented.examples
    assert (taught.codes[:, :1000] == examples.codes).all()
    assert (taught.labels[:1000] == examples.labels).all()
    is_true = (taught.labels == (taught.codes[1] > 30))[1000:]
    assert np.average(is_true, weights=taught.weights[1000:]) > 0.94
