import numpy as np
import pytest

from symrules.learners.ranking import rank

RNG = np.random.default_rng(0)
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324]


@pytest.mark.parametrize(
    "values",
    [
        RNG.integers(-50, 50, 1_000),
        [*RNG.integers(-50, 50, 1_000), 1e-20],
        2.0**60 + 256 * RNG.integers(9, size=100),
        [*RNG.normal(size=40_000), *SPECIAL * 3],
        RNG.normal(size=40_000).repeat(2) * (1 + 2.0**-50 * RNG.integers(3, size=80_000)),
        1e15 + RNG.integers(60_000, size=40_000),
    ],
    ids=["whole", "nearly-whole", "huge", "many", "near-twins", "shared-leading-bits"],
)
def test_ranks_are_those_of_a_plain_sort(values):
    values = np.array(values, np.float64)
    known = ~np.isnan(values)
    distinct, expected = np.unique(values[known], return_inverse=True)
    ranking = rank(values)
    assert ranking.ranks[known].tolist() == (expected + 1).tolist()
    assert not ranking.ranks[~known].any() and ranking.highest == len(distinct)
