import numpy as np
import pytest
from encoded import examples_of
from hypothesis import given
from hypothesis import strategies as st


def assert_ranked(values):
    values = np.array(values, float)
    examples = examples_of({"x": values}, np.zeros(len(values), int))
    known = ~np.isnan(values)
    levels, ranks = np.unique(values[known], return_inverse=True)
    assert np.array_equal(examples.codes[0, known], ranks + 1)
    assert not examples.codes[0, ~known].any()
    assert np.array_equal(examples.levels[0], levels)
    assert examples.n_levels[0] == len(levels)
    assert not np.signbit(examples.levels[0][levels == 0]).any()


@given(st.lists(st.floats() | st.sampled_from([0.0, -0.0, 1.0]), max_size=80))
def test_numbers_are_coded_by_rank(values):
    assert_ranked([0.5, *values])


@pytest.mark.parametrize("n_distinct", [255, 256, 2**14, 2**14 + 1, 2**16 + 1])
@pytest.mark.parametrize("extras", [[], [np.nan, -0.0]])
def test_any_number_of_distinct_values_is_ranked(n_distinct, extras):
    values = np.random.default_rng(0).permutation(n_distinct) / 8
    assert_ranked([*values, *values[:50], *extras])


def test_codes_widen_without_disturbing_earlier_columns():
    rows = np.arange(70_000)
    examples = examples_of({"a": rows % 3, "b": rows % 300, "c": rows / 2}, rows % 2)
    assert np.array_equal(examples.codes, [rows % 3 + 1, rows % 300 + 1, rows + 1])


def test_codes_are_no_wider_than_they_need_be():
    examples = examples_of({"word": ["b", None, "a"], "x": [7.5, 2.5, 7.5]}, [0, 1, 0])
    assert examples.codes.dtype == np.uint8
    assert examples.codes.tolist() == [[2, 0, 1], [2, 1, 2]]


def test_a_sample_keeps_the_levels_of_the_whole():
    values = np.arange(20_000) / 2
    sample = examples_of({"x": values}, values > 9).take(np.array([5, 3]))
    assert sample.levels[0][sample.codes[0] - 1].tolist() == [2.5, 1.5]
