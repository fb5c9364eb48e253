import pickle
from itertools import groupby

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from symrules import DataError, OptionError, ReclaRegressor, RipperClassifier
from symrules.learners.c45.c45 import C45
from symrules.learners.oner.oner import OneR
from symrules.learners.recla import recla
from symrules.learners.registry import LEARNERS, REGRESSORS

QUICK = {"splitting": "km", "search": "vni", "engine": "numpy"}


def dose_response(n_rows=200, seed=0):
    rng = np.random.default_rng(seed)
    dose, ward = rng.integers(30, size=n_rows) / 30, rng.choice(["a", "b"], n_rows)
    y = (1 + 10 * dose + 20 * (ward == "b") + rng.normal(0, 0.3, n_rows)).round(1)
    gapped = np.where(rng.random(n_rows) < 0.03, np.nan, dose)
    return pl.DataFrame({"dose": gapped, "ward": ward}, nan_to_null=True), y


X, Y = dose_response()


def fit(y=Y, weights=None, **options):
    return ReclaRegressor(**QUICK | options).fit(X, y, weights)


def fresh_error(fitted):
    fresh, truth = dose_response(seed=1)
    return np.abs(fitted.predict(fresh) - truth).mean()


def test_every_strategy_is_tried_and_the_least_error_wins():
    fitted = ReclaRegressor().fit(X, Y)
    strategies = [name for name, _ in groupby(line["strategy"] for line in fitted.trace_)]
    assert strategies == ["EP+VNI", "EP+INI", "EW+VNI", "EW+INI", "KM+VNI", "KM+INI"]
    assert fitted.estimated_error_ == pl.DataFrame(fitted.trace_)["error"].min()
    assert {rule.outcome for rule in fitted.model_.rules} <= set(fitted.medians_)
    assert fresh_error(fitted) < 0.6


@pytest.mark.parametrize("lookahead", [0, 2])
def test_vni_adds_intervals_until_too_many_trials_in_a_row_fail(lookahead):
    trace = fit(lookahead=lookahead, step=3, splitting="ep").trace_
    assert [line["n_intervals"] for line in trace[:3]] == [2, 5, 8]
    assert np.argmin([line["error"] for line in trace]) == len(trace) - lookahead - 2


@pytest.mark.parametrize("split_median", [False, True])
def test_ini_halves_the_intervals_that_err_more_than_the_median(split_median):
    _, before, after, *_ = fit(search="ini", split_median=split_median).trace_
    errors = np.array(before["interval_errors"])
    worst = errors >= np.median(errors) if split_median else errors > np.median(errors)
    added = sorted(set(after["cuts"]) - set(before["cuts"]))
    assert np.searchsorted(before["cuts"], added).tolist() == np.flatnonzero(worst).tolist()


def test_no_trial_has_more_than_the_most_intervals():
    capped, free = (fit(search="all", max_intervals=most).trace_ for most in (4, 50))
    assert capped == [line for line in free if line["n_intervals"] <= 4] != free


@pytest.mark.parametrize(("measure", "error"), [("mae", 2), ("mse", 4), ("mape", 400 / 3)])
def test_errors_are_of_held_out_rows_against_medians_that_never_saw_them(measure, error):
    fitted = ReclaRegressor(measure=measure).fit([[0], [0]], [1.0, 3.0])
    assert fitted.estimated_error_ == pytest.approx(error)


@pytest.mark.parametrize("classifier", ["c45", DummyClassifier()])
def test_costs_give_the_middle_value_where_another_is_likeliest(classifier):
    same, y = [[0]] * 100, [2.0] * 40 + [7.0] * 25 + [10.0] * 35
    options = {"classifier": classifier, "splitting": "ew", "search": "vni", "step": 1}
    with_costs, without = (ReclaRegressor(costs=c, **options).fit(same, y) for c in (True, False))
    assert with_costs.trace_[1]["error"] == pytest.approx(3.05)
    assert without.trace_[1]["error"] > 3.9


@pytest.mark.parametrize("name", [name for name in LEARNERS if name not in REGRESSORS])
def test_any_learner_serves_as_the_classifier(name):
    fitted = fit(classifier=name, max_intervals=4, folds=2)
    assert fitted.model_.n_rules and fresh_error(fitted) < 3


def test_a_classifier_that_reorders_the_classes_keeps_their_values():
    y = np.where(X["ward"] == "a", 2.0, 7.0)
    fitted = fit(y, classifier=OneR(class_order=[7.0]), costs=False)
    assert fitted.predict(X).tolist() == y.tolist()


def test_only_a_tree_given_by_name_is_tuned():
    patients = load_diabetes(return_X_y=True)
    tuned, untuned = (ReclaRegressor(tune=tune, **QUICK).fit(*patients) for tune in (True, False))
    assert tuned.estimated_error_ < untuned.estimated_error_
    for fitted, tree in (tuned, C45(**tuned.tuned_options_)), (untuned, C45()):
        assert ReclaRegressor(classifier=tree, **QUICK).fit(*patients).trace_ == fitted.trace_


def test_the_classifiers_own_cap_holds():
    capped, free = (fit(classifier=RipperClassifier(max_rules=most)) for most in (2, None))
    assert 0 < capped.model_.n_rules <= 2 < free.model_.n_rules


@pytest.mark.parametrize("classifier", [RandomForestClassifier(3), SVC()])
def test_a_scikit_learn_classifier_gives_repeatable_predictions_and_no_rules(classifier):
    fitted, again = (fit(classifier=classifier, max_intervals=4, folds=2) for _ in range(2))
    assert fitted.model_ is None and fresh_error(fitted) < 3
    assert pickle.loads(pickle.dumps(fitted)).predict(X).tolist() == again.predict(X).tolist()


def test_the_number_of_jobs_changes_nothing():
    assert fit(n_jobs=2, max_intervals=6).trace_ == fit(max_intervals=6).trace_


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"measure": "mape", "y": Y - Y[0]}, DataError, "MAPE divides"),
        ({"y": Y * 1e200}, DataError, "rescale"),
        ({"classifier": "recla"}, OptionError, "c45"),
        ({"classifier": ReclaRegressor()}, OptionError, "cannot be a regressor"),
        ({"classifier": LinearRegression()}, OptionError, "instance of a classifier"),
        ({"classifier": SVC}, OptionError, "instance of a classifier"),
        ({"classifier": C45(ignore="dose")}, OptionError, "set it on the regressor"),
        ({"classifier": SVC(), "max_rules": 3}, OptionError, "need a rule learner"),
        ({"classifier": KNeighborsClassifier(), "weights": Y}, OptionError, "no sample weights"),
    ],
)
def test_what_cannot_hold_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        fit(**arguments)


def test_on_a_large_table_tuning_still_finds_small_leaves_for_a_clean_target(monkeypatch):
    monkeypatch.setattr(recla, "_SMALL_TABLE", 100)
    assert fit(max_intervals=10).tuned_options_["min_cases"] < 16


def test_on_a_large_table_of_noise_tuning_grows_no_tree_with_small_leaves(monkeypatch):
    sizes, learn = [], C45.learn
    monkeypatch.setattr(C45, "learn", lambda *a: sizes.append(a[0].min_cases) or learn(*a))
    rng = np.random.default_rng(0)
    ReclaRegressor(**QUICK, max_intervals=4).fit(rng.random((6000, 3)), rng.normal(size=6000))
    assert min(sizes) > 8
