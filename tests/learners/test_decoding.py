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
