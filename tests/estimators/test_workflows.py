"""Estimators in scikit-learn's tools, on a frame with text columns and gaps."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency

from symrules import (
    BruteDLClassifier,
    C45Classifier,
    DataError,
    OneRClassifier,
    OptionError,
    ReclaRegressor,
    RipperClassifier,
    as_estimator,
    parse,
)

PENGUINS = pd.read_csv(Path(__file__).parents[2] / "examples" / "penguins.csv")
X, Y = PENGUINS.drop(columns="species"), PENGUINS["species"]
BY_HAND = """
    if flipper_length_mm > 206 then species = Gentoo
    if bill_length_mm > 44 then species = Chinstrap
    otherwise species = Adelie
"""


def test_the_table_has_text_and_gaps():
    assert X["sex"].isna().any() and X["bill_length_mm"].isna().any()
    assert isinstance(X["island"][0], str)


def test_a_pipeline_passes_column_names_on_to_the_rules():
    fill = make_column_transformer(
        (SimpleImputer(), ["bill_length_mm"]),
        remainder="passthrough",
        verbose_feature_names_out=False,
    )
    pipeline = make_pipeline(fill.set_output(transform="pandas"), RipperClassifier()).fit(X, Y)
    assert pipeline.score(X, Y) > 0.93
    assert "column bill_length_mm" in str(pipeline[-1].model_)


def test_worker_processes_give_the_scores_of_one_process():
    before = X.copy()
    alone = cross_val_score(RipperClassifier(), X, Y, cv=3)
    assert cross_val_score(RipperClassifier(), X, Y, cv=3, n_jobs=2).tolist() == alone.tolist()
    search = GridSearchCV(RipperClassifier(), {"max_rules": [0, None]}, cv=3, n_jobs=2).fit(X, Y)
    assert search.best_params_ == {"max_rules": None}
    assert search.best_score_ == pytest.approx(alone.mean())
    pd.testing.assert_frame_equal(X, before)


def test_a_clone_and_a_pickle_give_the_same_rules():
    fitted = RipperClassifier(k=1, random_state=7).fit(X, Y)
    assert clone(fitted).fit(X, Y).model_ == fitted.model_
    copy = pickle.loads(pickle.dumps(fitted))
    assert copy.model_ == fitted.model_
    assert np.array_equal(copy.predict_proba(X), fitted.predict_proba(X))


def test_probabilities_can_be_calibrated():
    calibrated = CalibratedClassifierCV(RipperClassifier(), cv=3).fit(X, Y)
    assert calibrated.score(X, Y) > 0.9


def test_probabilities_follow_the_sorted_classes_whatever_the_declared_order():
    model = parse(f"target species: Gentoo, Adelie, Chinstrap\n{BY_HAND}").recount(X, Y)
    estimator = as_estimator(model)
    assert estimator.classes_.tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    likeliest = estimator.classes_[estimator.predict_proba(X).argmax(axis=1)]
    assert likeliest.tolist() == estimator.predict(X).tolist() == model.predict(X).tolist()
    assert get_scorer("roc_auc_ovr")(estimator, X, Y) > 0.9


def test_a_model_from_text_is_scored_and_never_refitted():
    model = parse(BY_HAND)
    right = model.predict(X) == Y
    first, second = np.arange(100), np.arange(100, len(X))
    scores = cross_val_score(as_estimator(model), X, Y, cv=[(first, second), (second, first)])
    assert scores.tolist() == [right[second].mean(), right[first].mean()]


def test_a_regression_model_from_text_is_a_regressor():
    model = parse("target y: number\nif x > 1 then y = 5\notherwise y = 2.5")
    assert as_estimator(model).score(pd.DataFrame({"x": [0, 2]}), [2.5, 5]) == 1


@pytest.mark.parametrize("labels", [[1, 2], [1.0, 2.0], ["1", "2"], [False, True]])
def test_labels_come_back_with_their_type(labels):
    rows, y = [[0.0], [1.0]] * 10, labels * 10
    predicted = C45Classifier().fit(rows, y).predict(rows).tolist()
    assert [(type(p), p) for p in predicted] == [(type(label), label) for label in y]


@pytest.mark.parametrize(
    "table", [X.to_dict("list"), X.to_dict("records"), pl.from_pandas(X), pa.Table.from_pandas(X)]
)
def test_any_table_with_names_gives_the_same_rules(table):
    fitted, expected = C45Classifier().fit(table, Y), C45Classifier().fit(X, Y)
    assert fitted.model_.rules == expected.model_.rules
    assert fitted.feature_names_in_.tolist() == X.columns.tolist()
    assert fitted.predict(table).tolist() == expected.predict(X).tolist()


def test_other_columns_than_in_training_are_refused():
    fitted = OneRClassifier().fit(X, Y)
    with pytest.raises(ValueError, match="same order"):
        fitted.predict(X[X.columns[::-1]])
    with pytest.raises(ValueError, match="island"):
        fitted.predict(pl.from_pandas(X).drop("island"))


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, pd.DataFrame])
def test_swapped_columns_are_refused_in_any_frame(convert):
    swapped = X.rename(columns={X.columns[1]: X.columns[2], X.columns[2]: X.columns[1]})
    with pytest.raises(DataError, match="same order"):
        OneRClassifier().fit(convert(X), Y).predict(convert(swapped))


def test_column_names_are_checked_as_scikit_learn_expects():
    check_dataframe_column_names_consistency("OneRClassifier", OneRClassifier())


@pytest.mark.parametrize(
    "estimator",
    [
        OneRClassifier(),
        RipperClassifier(),
        BruteDLClassifier(store="all", max_depth=2),
        ReclaRegressor(max_intervals=2, folds=2),
        ReclaRegressor(
            max_intervals=2, folds=2, classifier=DecisionTreeClassifier(), ignore="mail"
        ),
    ],
)
def test_a_pickle_holds_no_value_that_the_rules_do_not_need(estimator):
    age = np.arange(100) % 50
    people = {"mail": [f"private{n // 4}" for n in age * 7 % 50], "age": age}
    people["name"] = [f"private{n}" for n in range(100)]
    stored = pickle.dumps(estimator.fit(people, 1 * (age > 25)))
    values = re.compile(r"private\d+")
    assert {*values.findall(stored.decode("latin-1"))} == {*values.findall(str(estimator.model_))}
    assert pickle.loads(stored).predict(people).tolist() == estimator.predict(people).tolist()


def test_class_weights_move_predictions_but_not_probabilities():
    rows, y = [[0]] * 200 + [[1]] * 200, [1] * 90 + [0] * 110 + [1] * 30 + [0] * 170
    fitted = C45Classifier(class_weight="balanced").fit(rows, y)
    assert fitted.predict([[0], [1]]).tolist() == [1, 0]
    assert fitted.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.45, 0.15], abs=0.01)


def test_columns_pair_by_position_when_one_table_has_no_names():
    numbers = X.select_dtypes("number")
    named, bare = C45Classifier().fit(numbers, Y), C45Classifier().fit(numbers.to_numpy(), Y)
    with pytest.warns(UserWarning, match="feature names"):
        assert named.predict(numbers.to_numpy()).tolist() == bare.predict(numbers).tolist()


def test_the_numpy_engine_predicts_alike_and_an_unknown_one_is_refused():
    fitted = RipperClassifier().fit(X, Y)
    in_prolog = fitted.predict(X).tolist()
    assert fitted.set_params(engine="numpy").predict(X).tolist() == in_prolog
    with pytest.raises(OptionError, match="prolog or numpy"):
        RipperClassifier(engine="sql").fit(X, Y)


def test_a_continuous_target_is_sent_to_the_regressor():
    with pytest.raises(DataError, match="ScorecardRegressor"):
        RipperClassifier().fit(X, X["bill_length_mm"])


def test_a_scikit_learn_classifier_in_recla_gives_predictions_but_no_rules():
    known = PENGUINS.dropna(subset="body_mass_g")
    rows, mass = known.drop(columns="body_mass_g"), known["body_mass_g"]
    regressor = ReclaRegressor(splitting="ep", search="vni", max_intervals=4)
    regressor.set_params(classifier=DecisionTreeClassifier(), classifier__max_depth=3)
    assert regressor.fit(rows, mass).model_ is None
    assert regressor.score(rows, mass) > 0.7
    assert set(regressor.predict(rows)) <= set(regressor.medians_)

    regressor.set_params(classifier=C45Classifier()).fit(rows, mass)
    assert not hasattr(regressor, "predictor_")
    assert regressor.predict(rows).tolist() == regressor.model_.predict(rows).tolist()


def test_an_estimator_documents_every_parameter():
    _, parameters = RipperClassifier.__doc__.split("Parameters\n----------")
    assert all(name in parameters for name in RipperClassifier().get_params())
