"""Scores of a model, against figures worked by hand."""

import json

import pytest

from symrules import DataError, parse

RULES = "target y: a, b\nbig: if x > 5 then y = a\nif x > 9 then y = b\notherwise y = b"
ROWS = {"x": [7, 8, 9, 1, 2, None, 3]}
LABELS = ["a", "a", "b", "b", "c", "a", None]


def test_each_rule_is_scored_on_the_rows_that_it_decides():
    scores = json.loads(json.dumps(parse(RULES).evaluate(ROWS, LABELS).to_dict()))
    counts = [(r["rule"], r["decided"], r["right"], r["wrong"]) for r in scores["rules"]]
    assert counts == [("big", 3, 2, 1), ("r2", 0, 0, 0), ("otherwise", 3, 1, 2)]
    assert (scores["error"], scores["default_share"], scores["unlabelled"]) == (0.5, 0.5, 1)
    assert (scores["classes"], scores["confusion"]) == (["a", "b", "c"], [[2, 1], [1, 1], [0, 1]])


def test_the_text_has_a_line_per_rule_and_the_confusion_matrix():
    assert str(parse(RULES).evaluate(ROWS, LABELS)).split("\n") == [
        "Accuracy 50.00%, error 50.00%: 3 wrong of 6 rows.",
        "The default decides 3 rows (50.0%). Left out for want of a target: 1 row.",
        "",
        "             accuracy",
        "these rules    50.00%",
        "always a       50.00%",
        "",
        "class  precision  recall",
        "a          66.7%   66.7%",
        "b          33.3%   50.0%",
        "c           0.0%    0.0%",
        "",
        "rule       outcome  matched  decided  right  wrong  condition",
        "big        a              3        3      2      1  x > 5",
        "r2         b              0        0      0      0  x > 9",
        "otherwise  b              6        3      1      2",
        "",
        "actual \\ predicted  a  b",
        "a                   2  1",
        "b                   1  1",
        "c                   0  1",
    ]


def test_many_classes_give_the_commonest_mistakes_in_place_of_a_matrix():
    labels = [f"k{n}" for n in range(50)] + ["k7"]
    text = str(parse(RULES).evaluate({"x": [0] * 51}, labels))
    assert "actual  mistaken for  rows\nk7      b                2\n" in text


def test_regression_errors():
    model = parse("target y: number\nif x > 1 then y = 10\nif x > 2 then y = 0\notherwise y = 2")
    scores = model.evaluate({"x": [0, 0, 5, 5]}, [1, 4, 10, 5])
    assert (scores.mae, scores.mse, scores.mape) == (2, 7.5, 62.5)
    assert scores.r2 == pytest.approx(1 - 7.5 / 10.5)
    assert [rule.mae for rule in scores.rules] == [2.5, None, 1.5]
    undefined = model.evaluate({"x": [0, 0]}, [0, 0])
    assert (undefined.mape, undefined.r2) == (None, None)
    assert str(undefined).startswith("MAE 2, RMSE 2 on 2 rows.")


def test_the_rows_that_were_counted_get_a_caution_and_others_do_not():
    x, y = {"x": list(range(100))}, ["b"] * 6 + ["a"] * 90 + ["b"] * 4
    model = parse(RULES).recount(x, y)
    assert "training rows" in str(model.evaluate({"x": x["x"][::-1]}, y[::-1]))
    assert parse(str(model).replace("x > 5", "x > 7")).evaluate(x, y).caution
    assert model.evaluate(x, y[::-1]).caution is None
    assert parse(RULES).evaluate(x, y).caution is None


def test_data_without_a_label_is_refused():
    with pytest.raises(DataError, match='no row has a value for "y"'):
        parse(RULES).evaluate({"x": [1]}, [None])


def test_the_frame_has_counts_only_while_they_are_fresh():
    model = parse(RULES).recount({"x": [7, 8, 9, 1]}, ["a", "a", "b", "b"])
    assert model.to_frame().row(0) == ("big", "x > 5", "a", 1, 3, 2, 1, 0.6)
    edited = parse(str(model).replace("x > 5", "x > 6"))
    assert edited.to_frame().row(0) == ("big", "x > 6", "a", 1, None, None, None, None)
