"""What a release saved opens in every later one, so the samples are never edited.

They were learned from examples/penguins.csv; expected.json has what the release gave for `ROWS`.
"""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest

from symrules import SymrulesNotice, load, parse

SAMPLES = Path(__file__).with_name("format-1")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
PENGUINS = pd.read_csv(Path(__file__).parents[2] / "examples/penguins.csv")
WEIGHED = PENGUINS.dropna(subset="body_mass_g")
ROWS = WEIGHED.drop(columns=["species", "body_mass_g"]).iloc[::12]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def unpickled(name):
    return pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())


def assert_as_released(model, name):
    assert str(model) == (SAMPLES / f"{name}.rules").read_text(encoding="utf-8")
    assert model.decide(ROWS).tolist() == EXPECTED["models"][name]["rules"]
    assert model.predict(ROWS).tolist() == EXPECTED["models"][name]["outcomes"]
    if model.classes:
        assert model.predict_proba(ROWS).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_file_decides_by_the_same_rules_with_fresh_counts(name):
    assert_as_released(load(SAMPLES / f"{name}.rules"), name)


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_pickled_model_does_too_and_pickles_again(name):
    model = unpickled("models")[name]
    assert_as_released(model, name)
    assert_as_released(pickle.loads(pickle.dumps(model)), name)


@pytest.mark.parametrize("name", EXPECTED["estimators"])
def test_a_pickled_estimator_predicts_the_same(name):
    estimator = unpickled("estimators")[name]
    for each in (estimator, pickle.loads(pickle.dumps(estimator))):
        assert each.predict(ROWS).tolist() == EXPECTED["estimators"][name]
    assert repr(estimator).startswith(type(estimator).__name__)


def test_a_pickled_estimator_can_be_fitted_again():
    estimator = unpickled("estimators")["CompactRulesClassifier"]
    assert estimator.fit(ROWS, WEIGHED["species"].iloc[::12]).model_.n_rules > 0


def test_every_kind_of_statement_opens_whole():
    path = SAMPLES / "every-statement.rules"
    model = load(path)
    assert str(model) == path.read_text(encoding="utf-8")
    row = {"age": 40, "net income": 600, "housing": "own", "opened": "2025-01-01", "note": None}
    rows = [row | {"insured": False}, row | {"insured": True}]
    assert model.predict_proba(rows)[:, 1] == pytest.approx([2 / 3, 1 / 3])


def test_learn_still_takes_a_learned_file_for_unedited(run, write):
    write("old.rules", (SAMPLES / "compact.rules").read_text(encoding="utf-8"))
    write("table.csv", WEIGHED.to_csv(index=False))
    run("learn", "table.csv", "--target", "species", "--learner", "oner", "-o", "old.rules")


def test_recounting_moves_a_file_to_the_current_format():
    recounted = load(SAMPLES / "compact.rules").recount(WEIGHED, WEIGHED["species"])
    assert "\nformat 2\n" in str(recounted)
    assert parse(str(recounted)).predict_proba(ROWS).shape == (len(ROWS), 3)


def test_a_word_that_names_a_column_is_still_a_value():
    model = parse("if billing != shipping then y = a\notherwise y = b\nformat 1")
    with pytest.warns(SymrulesNotice, match="`shipping`"):
        assert model.predict({"billing": "x", "shipping": "x"}).tolist() == ["a"]


def test_a_string_in_knowledge_still_matches_no_cell(write):
    write("k.pl", 'concept(vip).\nlisted("ann").\nvip(C) :- value(C, name, N), listed(N).\n')
    rules = 'use "k.pl"\nif vip then y = a\notherwise y = b\nformat '
    with pytest.warns(SymrulesNotice, match="match no cell in format 1"):
        assert parse(f"{rules}1").predict({"name": "ann"}).tolist() == ["b"]
    assert parse(f"{rules}2").predict({"name": "ann"}).tolist() == ["a"]
