"""Which values of the training table reach a model's text, exports and pickle."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

from symrules import (
    CompactRulesClassifier,
    OneRClassifier,
    ReclaRegressor,
    RipperClassifier,
    ScorecardClassifier,
    parse,
)

PEOPLE = [*range(94), *range(6)]
X = pd.DataFrame(
    {
        "email": [f"person{n}@example.org" for n in PEOPLE],
        "ssn": pd.Categorical([f"000-00-{n:04}" for n in PEOPLE]),
        "age": [20 + n * 7 % 50 for n in PEOPLE],
    }
)
Y = np.where(X["age"] > 45, "old", "young")


def column_line(model, name):
    return next(line for line in str(model).split("\n") if line.startswith(f"column {name}:"))


@pytest.mark.parametrize(
    "estimator", [CompactRulesClassifier, RipperClassifier, OneRClassifier, ScorecardClassifier]
)
def test_a_column_that_no_rule_reads_leaves_no_value_behind(estimator):
    fitted = estimator().fit(X, Y)
    model = fitted.model_
    assert [column.name for column in model.program.inputs()] == ["age"]
    pickles = (pickle.dumps(each).decode("latin-1") for each in (model, fitted))
    for text in (str(model), model.to_prolog(), model.to_sql(), model.report(X, Y), *pickles):
        assert "example.org" not in text and "000-00" not in text


def test_a_column_that_a_rule_reads_lists_what_is_common_or_named(write):
    city = ["Leeds"] * 50 + ["York"] * 45 + ["Ely", "Ely", "Wells", "Ripon", "Bath"]
    knowledge = write("k.rules", "if city = Wells then y = b")
    y = ["a" if each == "York" else "b" for each in city]
    model = RipperClassifier(knowledge=knowledge).fit({"city": city}, y).model_
    assert column_line(model, "city") == "column city: Leeds, Wells, York, ...  [other: 4]"
    assert parse(str(model)).predict({"city": city}).tolist() == y


def test_a_list_with_every_category_is_complete():
    model = RipperClassifier().fit({"c": ["a", "b"] * 20}, [0, 1] * 20).model_
    assert column_line(model, "c") == "column c: a, b"


def test_a_rare_twin_of_a_named_category_stays_apart_from_it():
    grade = ["A"] * 40 + ["B"] * 60 + ["a", "z"]
    y = [each == "A" for each in grade]
    model = parse(str(RipperClassifier().fit({"grade": grade}, y).model_))
    assert column_line(model, "grade") == "column grade: A, B, a, ...  [other: 1]"
    assert model.predict({"grade": grade}).tolist() == y


def test_a_scikit_learn_classifier_is_pickled_with_only_the_common_categories():
    payee = [f"someone{n}" for n in range(20)] + ["tax"] * 40 + ["rent"] * 40
    amounts = [{"tax": 9.0, "rent": 5.0}.get(each, 1.0) for each in payee]
    fitted = ReclaRegressor(classifier=RidgeClassifier()).fit({"payee": payee}, amounts)
    assert b"someone" not in (stored := pickle.dumps(fitted))
    new = {"payee": ["rent", "someone3", "tax", "nobody"]}
    assert pickle.loads(stored).predict(new).tolist() == [5, 1, 9, 1]
