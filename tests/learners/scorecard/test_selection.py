from itertools import product

import numpy as np
import pytest

from symrules.learners.scorecard.selection import select

N_FEATURES, PRICE = 12, 2.0


def problem(seed):
    """The normal equations of overlapping flags, with the intercept first; and their costs."""
    rng = np.random.default_rng(seed)
    features = 1.0 * (rng.normal(size=(N_FEATURES, 200)) + rng.normal(size=200) > 0)
    features[0] = 1
    targets = rng.normal(scale=0.7, size=N_FEATURES) @ features + rng.normal(size=200)
    hessian = features @ features.T + 0.1 * np.eye(N_FEATURES)
    costs = np.append(0, rng.integers(1, 4, N_FEATURES - 1))
    return np.column_stack([hessian, features @ targets]), costs


def solve(table, chosen):
    """The coefficients, and the loss up to a constant."""
    coefficients = np.linalg.solve(table[np.ix_(chosen, chosen)], table[chosen, -1])
    return coefficients, -coefficients @ table[chosen, -1] / 2


@pytest.mark.parametrize(("most_features", "most_cost"), [(99, 99), (2, 99), (99, 4), (0, 0)])
@pytest.mark.parametrize("seed", range(5))
def test_no_addition_removal_or_swap_within_the_caps_does_better(seed, most_features, most_cost):
    table, costs = problem(seed)
    swept, signs = table.copy(), np.zeros(N_FEATURES, np.int64)
    n_first = 5 if most_features == most_cost == 99 else 1
    is_chosen = select(swept, n_first, costs, signs, PRICE, most_features, most_cost)
    chosen = np.flatnonzero(is_chosen).tolist()

    def is_within_caps(features):
        return len(features) - 1 <= most_features and costs[features].sum() <= most_cost

    def objective(features):
        return solve(table, features)[1] + PRICE * costs[features].sum()

    assert chosen[0] == 0
    assert is_within_caps(chosen)
    assert swept[chosen, -1] == pytest.approx(solve(table, chosen)[0])
    for old, new in product([None, *chosen[1:]], range(N_FEATURES)):
        neighbour = sorted({*chosen, new} - {old})
        assert not is_within_caps(neighbour) or objective(neighbour) > objective(chosen) - 1e-5


@pytest.mark.parametrize("seed", range(5))
def test_coefficients_keep_their_signs(seed):
    table, costs = problem(seed)
    signs = np.append(0, np.resize([1, -1], N_FEATURES - 1))
    assert (solve(table, np.arange(N_FEATURES))[0] * signs < 0).any()
    is_chosen = select(table.copy(), N_FEATURES, costs, signs, 0.1, 99, 99)
    assert is_chosen[1:].any()
    assert (solve(table, np.flatnonzero(is_chosen))[0] * signs[is_chosen] >= 0).all()
