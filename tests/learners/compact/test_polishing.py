from datetime import date

import numpy as np
import pytest
from encoded import decoded, examples_of, lines

from symrules.learners import examples as encoding
from symrules.learners.compact.polishing import polish, supported
from symrules.learners.rule_lists import CodedRule, RuleList

AT_MOST, AT_LEAST = encoding.Operator.AT_MOST, encoding.Operator.AT_LEAST


def polished(x, y, operator, slack=0.0):
    """The one test of a rule for the last class, which starts at the wrong place."""
    examples = examples_of({"x": x}, y)
    rule_list = polish(
        examples, RuleList([CodedRule((encoding.Test(0, operator, 2),), 1)], 0), slack
    )
    return lines(decoded(examples, rule_list))[0].removeprefix("if ").partition(" then")[0]


@pytest.mark.parametrize(
    ("low", "high", "at_most", "at_least"),
    [
        (2.87, 3.41, "x <= 3", "x >= 3"),
        (2.97, 3.0, "x < 3", "x >= 3"),
        (3.0, 3.04, "x <= 3", "x > 3"),
        (0.1 + 0.2, 0.37, "x <= 0.34", "x >= 0.34"),
        (-0.013, 0.4, "x <= 0", "x >= 0"),
        (3, 4, "x <= 3", "x >= 4"),
        (1234, 1587, "x <= 1400", "x >= 1400"),
        (date(2024, 3, 1), date(2024, 3, 5), "x <= 2024-03-03", "x >= 2024-03-03"),
    ],
)
def test_a_threshold_has_the_fewest_digits_that_keep_the_split(low, high, at_most, at_least):
    assert polished([low, high], [1, 0], AT_MOST) == at_most
    assert polished([low, high], [0, 1], AT_LEAST) == at_least


def test_a_threshold_moves_to_its_best_place_and_gives_up_only_the_slack():
    x = np.arange(1000) + 0.25
    assert polished(x, x > 702, AT_LEAST) == "x >= 702"
    assert polished(x, x > 702, AT_LEAST, slack=1.5) == "x >= 702"
    assert polished(x, x > 702, AT_LEAST, slack=2.5) == "x >= 700"


def test_a_rule_that_gets_no_row_right_is_dropped():
    examples = examples_of({"x": [1, 2, 3, 4]}, [1, 1, 0, 0])
    up_to_2, up_to_3 = ((encoding.Test(0, AT_MOST, code),) for code in (2, 3))
    rules = [CodedRule(up_to_2, 1), CodedRule(up_to_3, 1), CodedRule(up_to_3, 0)]
    assert supported(examples, RuleList(rules, 0)).rules == [(up_to_2, 1), (up_to_3, 0)]
