import numpy as np
import pytest
from encoded import examples_of

from symrules.learners.sampling import draw, perplexity, thin


def test_each_row_is_drawn_within_one_of_its_share():
    rng = np.random.default_rng(0)
    weights = rng.exponential(size=50)
    counts = np.bincount(draw(weights, 120, rng), minlength=50)
    assert counts.sum() == 120
    assert np.abs(counts - 120 * weights / weights.sum()).max() < 1


def test_weightless_rows_add_nothing_to_perplexity():
    assert perplexity(np.array([3.0, 3.0, 0.0, 3.0])) == pytest.approx(3)


def test_thinning_keeps_a_rare_class_and_the_weight_of_each_class():
    y = np.arange(50_000) < 10
    thinned = thin(examples_of({"x": np.arange(50_000)}, y), 2000, np.random.default_rng(0))
    assert thinned.n_rows < 2200
    assert np.count_nonzero(thinned.labels) == 10
    assert thinned.class_weights() == pytest.approx([49_990, 10], rel=0.1)
