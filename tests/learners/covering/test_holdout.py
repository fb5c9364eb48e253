import numpy as np
import pytest

from symrules.learners.bitsets import count, pack, unpack
from symrules.learners.covering.holdout import Holdout


@pytest.mark.parametrize("n_rows", [1, 5, 64, 1000])
def test_a_third_of_each_side_is_held_out(n_rows):
    rng = np.random.default_rng(n_rows)
    rows, positives = pack(rng.random(n_rows) < 0.8), pack(rng.random(n_rows) < 0.3)
    growing, pruning = Holdout(rng)(rows, positives)
    assert np.array_equal(growing | pruning, rows)
    assert count(growing & pruning) == 0
    for side in (positives, ~positives):
        assert count(pruning & side) == count(rows & side) // 3


def test_every_row_is_held_out_equally_often():
    split = Holdout(np.random.default_rng(0))
    rows, positives = pack(np.ones(99, bool)), pack(np.arange(99) < 6)
    held = np.array([unpack(split(rows, positives)[1], 99) for _ in range(3000)])
    assert np.abs(held.mean(axis=0) - 1 / 3).max() < 0.04
