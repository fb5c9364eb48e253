"""What every learner must do. The regressor gets the same tables, with classes as numbers."""

import pickle
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from databases import select

from symrules import OptionError, parse
from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.language.printer import print_expression
from symrules.learners.registry import LEARNERS, make_learner
from symrules.schema import label_key
from symrules.training.fit import train

pytestmark = [
    pytest.mark.parametrize("name", LEARNERS),
    pytest.mark.filterwarnings("ignore::symrules.SymrulesNotice", "error::RuntimeWarning"),
]

REPEATS = 15
# Small searches; the behaviour under test does not depend on their size.
OPTIONS = {"brutedl-all": {"max_cuts": 3}, "recla": {"splitting": "km"}}


def fit(name, columns, y, weights=None, **options):
    learner = make_learner(name, **OPTIONS.get(name, {}) | options)
    return train(learner, to_table(pl.DataFrame(columns)), to_labels(y), weights).model


def predictions(model, columns):
    """The answers, once the model, its text and its pickle agree on them in every engine."""
    table, reloaded = to_table(pl.DataFrame(columns)), parse(str(model))
    assert str(reloaded) == str(model)
    assert reloaded == model == pickle.loads(pickle.dumps(model))
    assert reloaded.decide(table).tolist() == model.decide(table, "numpy").tolist()
    answers = reloaded.predict(table).tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        assert select(database, model.to_sql(), table) == answers
    return answers


def first_test(model):
    return print_expression((model.program.file.score_rules or model.program.rules)[0].body)


def mixed_table(n_rows=150):
    """Every kind of column, with gaps, and three noisy classes."""
    rng = np.random.default_rng(0)
    size, ward = rng.normal(size=n_rows).round(2), rng.choice(list("abcd"), n_rows)
    days, insured = rng.integers(40, size=n_rows), rng.random(n_rows) < 0.5
    seen = [date(2024, 1, 1) + timedelta(int(day)) for day in days]
    frame = pl.DataFrame({"size": size, "ward": ward, "seen": seen, "insured": insured})
    gapped = (pl.when(pl.Series(rng.random(n_rows) > 0.05)).then(c).alias(c) for c in frame.columns)
    y = np.where((size > 0.3) & insured, 2, (ward == "b") | (days < 8))
    return frame.select(gapped), np.where(rng.random(n_rows) < 0.05, 0, y)


X, THREE_CLASSES = mixed_table()


@pytest.fixture
def Y(name):
    return np.minimum(THREE_CLASSES, 1) if make_learner(name).gives_odds else THREE_CLASSES


def test_text_and_engines_agree_and_beat_the_commonest_class(name, Y):
    model = fit(name, X, Y)
    assert np.mean(predictions(model, X) == Y) > np.bincount(Y).max() / len(Y) + 0.1
    assert str(fit(name, X, Y)) == str(model)


def test_a_row_scores_the_same_alone_as_in_a_batch(name, Y):
    model = fit(name, X, Y)
    assert [model.predict(X[row])[0] for row in range(20)] == model.predict(X[:20]).tolist()


@pytest.mark.parametrize("cap", [0, 1, 4])
def test_caps_hold(name, Y, cap):
    by_rules, by_conditions = fit(name, X, Y, max_rules=cap), fit(name, X, Y, max_conditions=cap)
    assert by_rules.n_rules <= cap and by_conditions.n_conditions <= cap
    for model in (by_rules, by_conditions) if cap == 4 else ():
        assert np.mean(model.predict(X, engine="numpy") == Y) > np.bincount(Y).max() / len(Y)


def test_a_concept_counts_as_its_tests_against_a_cap(name, write):
    knowledge = write("all.rules", "define every as a = true and b = true and c = true\n")
    columns = {
        bit: [bool(row >> i & 1) for row in range(8)] * REPEATS for i, bit in enumerate("abc")
    }
    y = ([0] * 7 + [1]) * REPEATS
    assert fit(name, columns, y, knowledge=knowledge, max_conditions=2).n_conditions <= 2
    assert predictions(fit(name, columns, y, knowledge=knowledge), columns) == y


def test_mislabelled_rows_of_no_weight_change_nothing(name, Y):
    weights = [1] * len(Y) + [0] * len(Y)
    doubled = fit(name, pl.concat([X, X]), np.append(Y, Y.max() - Y), weights)
    assert doubled.rules == fit(name, X, Y).rules


@pytest.mark.parametrize("light", [1, 1e-9])
def test_heavy_rows_outvote_light_ones_at_any_scale(name, light):
    x, y = [1, 2] * 4 * REPEATS, [0, 1] * REPEATS + [1, 0] * 3 * REPEATS
    weights = [30 * light] * 2 * REPEATS + [light] * 6 * REPEATS
    assert predictions(fit(name, {"x": x}, y, weights), {"x": [1, 2]}) == [0, 1]


@pytest.mark.parametrize(
    ("x", "y"),
    [
        pytest.param([5] * 20, [1] * 19 + [0], id="constant column"),
        pytest.param(range(20), [1] * 20, id="one class"),
        pytest.param(["a"], [1], id="one row"),
        pytest.param(pl.Series([None] * 20, dtype=pl.Float64), [1] * 19 + [0], id="no numbers"),
        pytest.param(pl.Series([None] * 20, dtype=pl.String), [1] * 19 + [0], id="no text"),
    ],
)
def test_with_nothing_to_learn_there_is_only_a_default(name, x, y):
    model = fit(name, {"x": x}, y)
    assert model.n_rules == 0
    assert predictions(model, {"x": x}) == [1] * len(y)


def test_with_every_column_ignored_there_is_only_a_default(name, Y):
    assert fit(name, X, Y, ignore=X.columns).n_rules == 0


@pytest.mark.parametrize("y", [[1, 1, 0, 0], [0, 0, 1, 1]])
@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3, 4],
        [2e-7, 3e-7, 8e-7, 9e-7],
        [-3e-6, 1e-6, 4e-5, 7.0],
        [0.0, 0.3, 0.1 + 0.2, 1.0],
        [-1.7e308, -1e308, 0.5, 1.7e308],
        [-np.inf, -np.inf, 1.0, 2.0],
        [1.0, 2.0, np.inf, np.inf],
        pl.Series([0.05, 0.1, 0.2, 0.3], dtype=pl.Float32),
        [True, True, False, False],
    ],
    ids=lambda values: str(values[1]),
)
def test_the_printed_threshold_keeps_the_split(name, values, y):
    x = pl.concat([pl.Series(values)] * REPEATS)
    assert predictions(fit(name, {"x": x}, y * REPEATS), {"x": values}) == y


def test_any_number_or_gap_gets_one_answer(name):
    model = fit(name, {"x": [10, 20, 30, 40] * REPEATS}, [0, 0, 1, 1] * REPEATS)
    answers = predictions(model, {"x": [-np.inf, -5.0, 10.0, 40.0, 999.0, np.inf, 25.0, None]})
    assert answers[:6] == [0, 0, 0, 1, 1, 1]


def test_awkward_names_and_values_survive(name):
    values = ["rent, shared", "0<=X<200", "owner's", "refusé", "a\\b", "[]", "two\nlines", "01"]
    columns = {
        "debt %": values * REPEATS,
        "debt $": [1] * 8 * REPEATS,
        "then": ["is"] * 8 * REPEATS,
    }
    y = [0, 1] * 4 * REPEATS
    assert predictions(fit(name, columns, y), columns) == y


@pytest.mark.parametrize("labels", [("1", "0"), (1, 0), (True, False), ("True", "False")])
def test_a_label_comes_back_with_its_type(name, labels):
    if make_learner(name).is_regressor:
        labels = (1.0, 0.5)
    model = parse(str(fit(name, {"x": [1, 2] * REPEATS}, list(labels) * REPEATS)))
    answers = model.predict(pl.DataFrame({"x": [1, 2]})).tolist()
    assert list(map(label_key, answers)) == list(map(label_key, labels))


def test_an_unknown_option_is_refused_with_the_valid_ones(name):
    with pytest.raises(OptionError, match=r"no option \"depht\".*max_rules"):
        make_learner(name, depht=3)


@pytest.mark.parametrize("kind", [pl.Float64, pl.String])
def test_a_known_value_is_one_test(name, kind):
    x = pl.Series([None, None, 1, None, 2, 3, None, 4] * REPEATS).cast(kind)
    model = fit(name, {"x": x}, x.is_not_null().cast(int).to_list())
    assert first_test(model) in ("x is missing", "x is not missing")
    assert predictions(model, {"x": pl.Series([None, 9]).cast(kind)}) == [0, 1]


def test_a_flag_is_tested_for_its_value(name):
    model = fit(name, {"x": [0, 1] * REPEATS}, [0, 1] * REPEATS)
    assert first_test(model) in ("x = 0", "x = 1")
