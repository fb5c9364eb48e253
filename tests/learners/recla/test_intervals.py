import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symrules.learners.recla.intervals import (
    Targets,
    cheapest,
    equal_probability,
    equal_width,
    k_means,
)


def targets_of(values):
    distinct, counts = np.unique(np.array(values, float), return_counts=True)
    return Targets(distinct, counts.astype(float))


def spread(targets, cuts):
    parts = [np.repeat(part.values, part.weights.astype(int)) for part in targets.parts(cuts)]
    return sum(np.abs(part - part.mean()).sum() for part in parts)


def km_from(start):
    return lambda targets, n_intervals: k_means(targets, start(targets, n_intervals))


@pytest.mark.parametrize(
    ("split", "cuts", "medians", "distance"),
    [
        (equal_probability, [6.5, 9.75], [3, 8, 10.5], 9),
        (equal_width, [13 / 3, 23 / 3], [2, 6.5, 9.75], 6.5),
        (km_from(equal_probability), [4.5, 8.75], [2, 7, 10], 17 / 3),
        (km_from(equal_width), [4.5, 8.75], [2, 7, 10], 17 / 3),
    ],
)
def test_the_papers_example(split, cuts, medians, distance):
    targets = targets_of([1, 3, 6, 7, 8, 9.5, 10, 11])
    found = split(targets, 3)
    assert found == pytest.approx(cuts)
    assert [part.median() for part in targets.parts(found)] == medians
    assert spread(targets, found) == pytest.approx(distance)


def test_a_cut_inside_a_run_moves_to_its_nearer_end_and_to_the_right_on_a_tie():
    assert equal_probability(targets_of([1, 1, 2, 2, 2, 3]), 2).tolist() == [1.5]
    assert equal_probability(targets_of([1, 1, 2, 2, 3, 3]), 2).tolist() == [2.5]


def test_an_empty_interval_loses_its_upper_cut():
    assert equal_width(targets_of([0, 1, 8]), 4).tolist() == [2]


def test_a_median_has_no_float_noise():
    assert targets_of([0.1, 0.2]).median() == 0.15


@given(st.lists(st.floats(-1e6, 1e6) | st.integers(0, 5), min_size=1), st.integers(2, 9))
def test_no_interval_is_empty_and_k_means_never_spreads_more(values, n_intervals):
    targets = targets_of(values)
    for start in (equal_probability, equal_width):
        before = start(targets, n_intervals)
        after = k_means(targets, before)
        assert len(before) == len(after) < n_intervals
        assert all(len(part.values) for cuts in (before, after) for part in targets.parts(cuts))
        assert spread(targets, after) <= spread(targets, before) + 1e-6


def test_the_cheapest_median_need_not_be_the_likeliest():
    medians, probabilities = np.array([2, 7, 10]), np.array([[0.40, 0.25, 0.35]])
    assert probabilities[0] @ np.abs(medians[:, None] - medians) == pytest.approx(
        [4.05, 3.05, 3.95]
    )
    assert medians[cheapest(probabilities)] == 7


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6).filter(any))
def test_the_cheapest_is_the_lowest_of_least_expected_distance(counts):
    medians = np.arange(len(counts)) ** 3
    costs = counts @ np.abs(medians[:, None] - medians)
    assert cheapest(np.array([counts]) / sum(counts)) == costs.argmin()
