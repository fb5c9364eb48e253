import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from symrules.learners.thresholds import midpoint, plain_bound
from symrules.schema import Kind, from_days, to_days


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0.2, 0.4, 0.3), (80, 85, 82.5), (3e-7, 8e-7, 5.5e-7), (-0.3, 0.1 + 0.2, 0), (1.7, 1.8, 1.75)],
)
def test_midpoints_have_no_float_noise(low, high, expected):
    assert midpoint(low, high) == expected


@pytest.mark.parametrize(("low", "high"), [(1.0, math.nextafter(1, 2)), (1.0, math.inf)])
def test_some_neighbours_have_no_midpoint(low, high):
    assert midpoint(low, high) is None


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_a_midpoint_keeps_the_split(low, high):
    assume(low < high)
    middle = midpoint(low, high)
    assert middle is None or low < middle < high


def test_dates_are_cut_on_a_whole_day_or_else_a_millisecond():
    assert midpoint(10, 17, Kind.DATE) == 14
    middle = midpoint(10.1, 10.2, Kind.DATE)
    assert 10.1 < middle < 10.2
    assert to_days(from_days(middle)) == middle


@pytest.mark.parametrize(
    ("value", "beyond", "expected"),
    [
        (0.1 + 0.2, 0.2, 0.3),
        (0.1 + 0.2, 0.4, 0.3000001),
        (0.1 + 0.2, 0.3, 0.1 + 0.2),
        (0.6000080319279707, 0.6000080301, 0.600008031),
        (1234567.891, 0, 1234567.891),
        (1234567890123456.0, 0, 1234567890123456.0),
    ],
)
def test_a_bound_sheds_noise_only_where_that_is_the_same_split(value, beyond, expected):
    assert plain_bound(value, beyond) == expected


@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_a_plain_bound_never_reaches_the_next_value(value, beyond):
    assume(value != beyond)
    bound = plain_bound(value, beyond)
    assert value <= bound < beyond or beyond < bound <= value
