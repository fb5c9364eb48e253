import json
import math
from datetime import datetime

import loans
import pytest

from symrules import parse
from symrules.errors import OptionError

MODEL = parse(loans.RULES)
STRETCHED = {"age": 25, "debt": 60, "net income": 100, "housing": "rent"}
TAXONOMY = """\
concept(on_credit).
feature(exposure).
:- table within/2.
on_credit(Case) :- value(Case, product, Product), within(Product, credit), !.
exposure(Case, Twice) :- value(Case, debt, Debt), Twice is 2 * Debt.
within(X, Z) :- within(X, Y), kind(Y, Z).
within(X, Y) :- kind(X, Y).
kind(visa, card).  kind(card, credit).  kind(credit, card).
"""


def new_values(explanation):
    return [
        {name: new for name, (_, new) in each.changes.items()} for each in explanation.suggestions
    ]


def texts(steps):
    return [text for step in steps for text in (step.text, *texts(step.steps))]


@pytest.fixture
def knowing(write):
    write("kinds.pl", TAXONOMY)
    return parse(
        'column product: visa, cash\ncolumn debt: integer\nuse "kinds.pl"\n'
        "if on_credit then y = bad\nif exposure > 1000 then y = bad\notherwise y = good"
    )


def test_the_proof_shows_the_values_under_a_define():
    step = MODEL.explain(STRETCHED).why.steps[0]
    assert (step.holds, step.values) == (True, {"burden": 0.6})
    assert step.steps[0].values == {"debt": 60, "net income": 100}


def test_later_rules_that_fire_are_listed():
    explanation = MODEL.explain(STRETCHED | {"age": 17})
    assert (explanation.rule, [each.rule for each in explanation.overridden]) == ("minor", ["r3"])


def test_why_not_gives_the_failing_tests_of_the_nearest_rules():
    reasons = MODEL.explain(loans.ROW, want="high").why_not
    assert [(each.rule, [step.text for step in each.steps]) for each in reasons[:2]] == [
        ("minor", ["age < 18"]),
        ("r4", ["`net income` is missing"]),
    ]


def test_why_not_names_the_ban_and_the_rule_in_the_way():
    model = parse(loans.RULES.replace("format 1", "never risk = low if age < 18"))
    ban, default = model.explain(loans.ROW | {"age": 17}, want="low").why_not
    assert (ban.text, default.blocked_by) == ("never risk = low if age < 18", "minor")


def test_a_ratio_is_changed_through_either_column_and_never_by_a_zero_or_a_sign():
    explanation = MODEL.explain(STRETCHED, want="low", fixed=["age", "housing"])
    assert sorted(new_values(explanation), key=str) == [{"debt": 40}, {"net income": 150}]
    assert explanation.doubt is None


def test_fixing_a_define_fixes_the_columns_under_it():
    explanation = MODEL.explain(STRETCHED, fixed=["burden", "housing"])
    assert new_values(explanation) == [{"age": 30}]


def test_a_fixed_column_can_leave_no_way():
    model = parse("if term > 36 then y = bad\nif age < 25 then y = bad\notherwise y = good")
    explanation = model.explain({"term": 48, "age": 22}, want="good", fixed="age")
    assert (explanation.suggestions, explanation.doubt) == ((), None)
    assert "No permitted change works" in str(explanation)


@pytest.mark.parametrize(
    ("declaration", "test", "value", "suggested"),
    [
        ("integer", "x > 2.5", 0, [3]),
        ("integer", "2 < x < 3", 0, []),
        ("number", "2 < x < 3", 0, [2.01]),
        ("number", "x > 3e-7", 0, [3.01e-7]),
        ("number", "x < -5 or x > 100", 1, [-5.01]),
        ("number", "x <= 3", math.inf, [3]),
        ("number", "x is missing", 1, []),
        ("date", "x > 2024-03-01", "2023-01-01", [datetime(2024, 3, 2)]),
        ("own, rent", "x not in {own, rent}", "own", []),
        ("own, rent", "x != own", "own", ["rent"]),
        ('"true", "01"', 'x = "true"', "01", ["true"]),
        ("boolean", "x = true", None, [True]),
    ],
)
def test_a_suggestion_suits_its_column(declaration, test, value, suggested):
    model = parse(f"column x: {declaration}\nif {test} then y = a\notherwise y = b")
    explanation = model.explain({"x": value}, want="a")
    assert (new_values(explanation), explanation.doubt) == ([{"x": x} for x in suggested], None)
    json.dumps(explanation.to_dict(), allow_nan=False)


def test_a_product_is_searched_for_its_line():
    model = parse("if weight / (height * height) > 30 then y = a\notherwise y = b")
    assert new_values(model.explain({"weight": 95, "height": 1.7}, fixed="weight")) == [
        {"height": 1.78}
    ]


def test_the_proof_goes_through_tabled_and_cyclic_knowledge(knowing):
    assert texts(knowing.explain({"product": "visa", "debt": 0}).why.steps) == [
        "on_credit",
        "on_credit(Case)",
        "value(Case, product, visa)",
        "within(visa, credit)",
        "within(visa, card)",
        "kind(visa, card)",
        "kind(card, credit)",
    ]


def test_suggestions_reach_the_columns_that_knowledge_reads(knowing):
    explanation = knowing.explain({"product": "visa", "debt": 900})
    assert new_values(explanation) == [{"product": "cash", "debt": 500}]
    assert explanation.doubt == "it rests on a Prolog predicate"


def test_knowledge_on_fixed_columns_leaves_nothing_open(knowing):
    explanation = knowing.explain({"product": "visa", "debt": 0}, fixed=["product", "debt"])
    assert (explanation.suggestions, explanation.doubt) == ((), None)


def test_the_outcome_that_a_row_has_needs_no_change():
    assert "No change is needed" in str(MODEL.explain(loans.ROW, want="low"))


def test_a_wanted_label_may_be_spelled_as_text():
    model = parse("if x > 1 then y = 1\notherwise y = 0")
    assert model.explain({"x": 0}, want="1").suggestions[0].outcome == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"want": "hihg"}, 'did you mean "high"'), ({"fixed": ["agee"]}, 'did you mean "age"')],
)
def test_a_misspelled_option_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        MODEL.explain(loans.ROW, **options)


def test_no_suggestion_is_a_gap_code():
    model = parse("column x: integer (missing 4)\nif x < 5 then y = a\notherwise y = b")
    assert [each.changes for each in model.explain({"x": 9}).suggestions] == [{"x": (9, 3)}]


def test_a_partial_list_leaves_room_for_another_category():
    model = parse("column c: Other, ...\nif c = Other then y = a\notherwise y = b")
    (suggestion,) = model.explain({"c": "Other"}).suggestions
    assert model.predict({"c": suggestion.changes["c"][1]})[0] == "b"
