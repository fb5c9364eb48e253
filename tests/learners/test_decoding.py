import pytest
from encoded import PLAY, WEATHER, examples_of

from symrules.language.printer import print_expression
from symrules.learners import examples as search
from symrules.learners.decoding import condition_of

EQUAL, NOT_EQUAL, AT_MOST, AT_LEAST, IS_MISSING = search.Operator


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ([(2, AT_LEAST, 2), (2, AT_LEAST, 4)], "humidity >= 80"),
        (
            [(2, AT_MOST, 7), (0, IS_MISSING), (2, AT_LEAST, 2)],
            "70 <= humidity <= 90 and outlook is missing",
        ),
        ([(2, AT_MOST, 4, 82.5, True)], "humidity < 82.5"),
        ([(0, NOT_EQUAL, 1), (0, NOT_EQUAL, 2)], "outlook not in {overcast, rainy}"),
        ([(0, NOT_EQUAL, 1), (0, EQUAL, 2)], "outlook = rainy"),
        ([(3, EQUAL, 1)], "not windy"),
    ],
)
def test_tests_on_one_column_are_merged(body, text):
    examples = examples_of(WEATHER, PLAY, concepts={"windy": 1})
    assert print_expression(condition_of(examples, [search.Test(*test) for test in body])) == text


@pytest.mark.parametrize(
    ("values", "body", "text"),
    [
        ([0, 1], [(AT_MOST, 1)], "x = 0"),
        ([0.0, 1.0], [(AT_LEAST, 2, 0.5)], "x = 1"),
        ([1, 2], [(AT_MOST, 1)], "x <= 1"),
        ([-9, -8, -7], [(AT_LEAST, 2), (AT_MOST, 2)], "x = -8"),
        ([-9, -8, -7], [(AT_LEAST, 2, -8.5), (AT_MOST, 2, -7.5, True)], "x = -8"),
        ([0, 10, 20], [(AT_LEAST, 2, 5.0), (AT_MOST, 2, 15.0, True)], "5 <= x < 15"),
        ([0.1, 0.2, 0.3], [(AT_LEAST, 2, 0.15), (AT_MOST, 2, 0.25, True)], "0.15 <= x < 0.25"),
        ([1, 2, None], [(NOT_EQUAL, 0)], "x is not missing"),
        ([1, 2, None], [(NOT_EQUAL, 0), (AT_MOST, 1)], "x <= 1"),
    ],
)
def test_a_test_takes_its_plainest_form(values, body, text):
    examples = examples_of({"x": values}, [0] * len(values))
    tests = [search.Test(0, *test) for test in body]
    assert print_expression(condition_of(examples, tests)) == text
