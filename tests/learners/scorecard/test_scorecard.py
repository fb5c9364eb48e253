from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby

import numpy as np
import polars as pl
import pytest
from encoded import examples_of, random_examples
from sklearn.metrics import roc_auc_score

from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.engines.numpy.evaluator import Evaluator
from symrules.errors import OptionError
from symrules.language.printer import print_expression
from symrules.learners.base import Caps
from symrules.learners.examples import encode
from symrules.learners.scorecard import scorecard
from symrules.learners.scorecard.card import LOG_ODDS_PER_POINT, decode_scorecard
from symrules.learners.scorecard.losses import LOGISTIC
from symrules.learners.scorecard.scorecard import Settings, learn_and_hold_out
from symrules.program import Program
from symrules.rules import ALWAYS, RuleFile
from symrules.schema import Target
from symrules.support import threads

both_tasks = pytest.mark.parametrize("is_numeric", [False, True], ids=["points", "amounts"])


class Learned:
    """A scorecard for floats or else for Booleans, which is run from its decoded rules."""

    def __init__(self, X, y, weights=None, **settings):
        is_numeric, rng = y.dtype == float, np.random.default_rng(0)
        labels = to_labels(y, numeric=is_numeric)
        self.examples = encode(table_of(X), labels.indices, labels.classes, weights)
        if is_numeric:
            self.card = scorecard.learn_amounts(self.examples, Settings(**settings), rng)
        else:
            positive = labels.classes.index(True)
            self.card = scorecard.learn_points(self.examples, positive, Settings(**settings), rng)
        self.rules = decode_scorecard(self.examples, self.card)
        count = RuleFile("y", ()).count_conditions
        self.n_conditions = sum(count(rule.body) + bool(rule.factor) for rule in self.rules)

    def amounts(self):
        def text(body, factor):
            return " * ".join(
                print_expression(e) for e in (body, factor) if e not in (ALWAYS, None)
            )

        return {text(body, factor): amount for body, amount, factor in self.rules}

    def scores(self, X):
        run, scores = evaluator(X), self.card.intercept
        for body, amount, factor in self.rules:
            values = np.nan_to_num(run.cells(factor).array) if factor else 1
            scores = scores + amount * (values * run.holds(body))
        return np.clip(scores, *self.card.bounds)


def table_of(X):
    return to_table(pl.DataFrame(X, nan_to_null=True))


def evaluator(X):
    return Evaluator(Program(RuleFile("y", ()), Target("y"), {}, {}), table_of(X))


def uniform(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    return {name: rng.random(n_rows) for name in "abcd"} | {
        "kind": rng.choice(list("pqrs"), n_rows)
    }


def observed(scores, is_numeric=False, seed=1):
    """Numbers with noise, or classes with these log-odds."""
    rng = np.random.default_rng(seed)
    noise = (
        rng.normal(scale=0.5, size=len(scores)) if is_numeric else rng.logistic(size=len(scores))
    )
    return scores + noise if is_numeric else scores + noise > 0


def smooth(n_rows, is_numeric=False, seed=0):
    """Columns with gaps, and a target that no few rules can give."""
    X = uniform(n_rows, seed)
    scores = 4 * X["a"] + 1.5 * np.sin(9 * X["b"]) - 4 * X["a"] * X["c"] + (X["kind"] == "q") - 2
    X["b"][::10] = X["c"][::7] = np.nan
    return X, observed(scores, is_numeric, seed + 100)


@pytest.mark.parametrize(("n_rows", "most_rows"), [(4000, 4000), (30_000, 12_000)])
def test_planted_rules_are_found_with_their_points(n_rows, most_rows, monkeypatch):
    monkeypatch.setattr(scorecard, "MOST_ROWS", most_rows)
    X = uniform(n_rows)
    X["a"], X["b"] = X["a"].round(2), X["b"].round(2)
    points = -80 + 80 * (X["a"] >= 0.7) + 60 * ((X["b"] <= 0.4) & (X["kind"] == "q"))
    learned = Learned(X, observed(points * LOG_ODDS_PER_POINT))
    assert learned.amounts() == pytest.approx({"a >= 0.7": 80, "b <= 0.4 and kind = q": 60}, abs=8)
    assert learned.card.intercept == pytest.approx(-80, abs=6)


def test_a_line_and_a_step_are_found_exactly():
    X = uniform(500)
    learned = Learned(X, 7 + 3 * X["a"] - 2 * (X["kind"] == "r"))
    assert learned.amounts() == {"a - 0.5": 3, "kind = r": -2}
    assert learned.card.intercept == 8.5


def test_a_line_may_hold_under_a_condition():
    X = uniform(2000)
    learned = Learned(X, observed(10 * (X["a"] - 0.2) * (X["kind"] == "p"), is_numeric=True))
    assert learned.amounts() == pytest.approx({"kind = p * a - 0.2": 10}, abs=0.3)


@pytest.mark.parametrize("n_rows", [50, 400])
def test_classes_that_one_test_parts_get_one_rule(n_rows):
    X = uniform(n_rows)
    assert list(Learned(X, X["a"] > 0.7).amounts()) == ["a >= 0.7"]


def test_parity_is_found_though_no_single_test_gains():
    bits = np.random.default_rng(0).random((400, 6)) < 0.5
    learned = Learned(bits, bits[:, 1] ^ bits[:, 4])
    assert ((learned.scores(bits) > 0) == bits[:, 1] ^ bits[:, 4]).all()
    assert learned.n_conditions == 4


@both_tasks
@pytest.mark.parametrize("n_rows", [60, 600, 12_000])
def test_nothing_is_learned_from_noise(n_rows, is_numeric):
    assert not Learned(uniform(n_rows), observed(np.full(n_rows, -1.0), is_numeric)).rules


def test_uneven_weights_do_not_make_noise_look_like_evidence():
    weights = np.random.default_rng(2).lognormal(5, 1, 1000)
    assert not Learned(uniform(1000), observed(np.zeros(1000)), weights).rules


def test_weights_decide_between_two_populations():
    X, is_heavy = uniform(2000), np.arange(2000) % 2 == 0
    y = np.where(is_heavy, X["a"] > 0.5, X["a"] < 0.5)
    scores = Learned(X, y, np.where(is_heavy, 4.0, 1)).scores(X)
    assert np.median(scores[X["a"] > 0.5]) == pytest.approx(40, abs=8)  # Odds of 4 to 1.
    assert np.median(scores[X["a"] < 0.5]) == pytest.approx(-40, abs=8)


@both_tasks
@pytest.mark.parametrize("n_rows", [200, 12_000])
def test_rows_of_almost_no_weight_have_no_say(n_rows, is_numeric):
    X = uniform(n_rows)
    y = (X["a"] > 0.5).astype(float if is_numeric else bool)
    scores = Learned(X, y, np.where(y, 1e-30, 1.0)).scores(X)
    assert (scores < 0.01).all()


def test_one_outlier_in_noise_gets_no_rule():
    y = observed(np.zeros(300), is_numeric=True)
    y[0] = 8
    assert not Learned(uniform(300), y).rules


def test_points_are_whole_and_give_calibrated_probabilities():
    learned, (X, y) = Learned(*smooth(2000)), smooth(20_000, seed=1)
    assert all(each.is_integer() for each in (learned.card.intercept, *learned.amounts().values()))
    probabilities = LOGISTIC.mean(learned.scores(X) * LOG_ODDS_PER_POINT)
    assert roc_auc_score(y, probabilities) > 0.75
    for rows in np.array_split(probabilities.argsort(kind="stable"), 5):
        assert probabilities[rows].mean() == pytest.approx(y[rows].mean(), abs=0.05)


@both_tasks
def test_decoded_rules_score_as_the_coded_ones(is_numeric):
    X, y = smooth(600, is_numeric)
    X["c"] = [
        None if np.isnan(c) else datetime(2020, 1, 1) + timedelta(int(300 * c)) for c in X["c"]
    ]
    X["a"], X["d"] = (100 * X["a"]).astype(int), observed(3.0 * y - 1.5)
    learned = Learned(X, y, detail=3)
    assert {column for term in learned.card.amounts for column in term.columns} == {0, 1, 2, 3, 4}
    assert (learned.scores(X) == learned.card.scores(learned.examples)).all()


def test_predictions_stay_in_the_range_seen_and_a_gap_adds_nothing():
    X = {"a": np.arange(101.0)}
    learned = Learned(X, 2 * X["a"])
    assert learned.scores({"a": [-50.0, 25.0, np.nan, 1e6]}).tolist() == [0, 50, 100, 200]


def test_rules_on_one_column_stand_together_in_the_order_of_their_thresholds():
    X = uniform(12_000)
    terms = Learned(X, observed(3 * X["b"] + 6 * X["d"] - 4)).card.amounts
    groups = [(column, [*group]) for column, group in groupby(terms, lambda t: t.body[0].column)]
    assert [column for column, _ in groups] == [3, 1]
    for _, group in groups:
        thresholds = [term.body[0].threshold for term in group if len(term.body) == 1]
        assert len(thresholds) > 1
        assert thresholds == sorted(thresholds)


@both_tasks
def test_directions_hold_for_all_values_even_against_the_data(is_numeric):
    X, y = smooth(1000, is_numeric)
    others, grid = smooth(100, seed=1)[0], np.linspace(-0.5, 1.5, 201)

    def steps(learned, name):
        rows = {key: values.repeat(len(grid)) for key, values in others.items()}
        return np.diff(learned.scores(rows | {name: np.tile(grid, 100)}).reshape(100, -1))

    assert steps(Learned(X, y), "b").max() > 0
    learned = Learned(X, y, monotone={"a": 1, "b": -1}, detail=3)
    assert steps(learned, "a").min() == 0 < steps(learned, "a").max()
    assert steps(learned, "b").min() < 0 == steps(learned, "b").max()


@pytest.mark.parametrize(("name", "message"), [("kind", "has no order"), ("kinds", "no column")])
def test_a_direction_needs_an_ordered_column(name, message):
    with pytest.raises(OptionError, match=message):
        Learned(*smooth(50), monotone={name: 1})


@both_tasks
def test_every_rule_covers_the_fewest_rows_asked(is_numeric):
    X, y = smooth(600, is_numeric)

    def least_cover(learned):
        return min(evaluator(X).holds(rule.body).sum() for rule in learned.rules)

    assert least_cover(Learned(X, y, detail=3)) < 150
    assert least_cover(Learned(X, y, detail=3, min_rows=150)) >= 150


@both_tasks
def test_caps_are_met_and_used(is_numeric):
    X, y = smooth(600, is_numeric)
    assert len(Learned(X, y, caps=Caps(rules=3)).rules) == 3
    assert Learned(X, y, caps=Caps(conditions=5)).n_conditions == 5
    assert not Learned(X, y, caps=Caps(conditions=0)).rules


def test_more_detail_gives_more_conditions():
    few, usual, many = (Learned(*smooth(600), detail=d).n_conditions for d in (0.2, 1, 3))
    assert 0 < few < usual < many


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    examples, results = random_examples(1, 200), []
    for n_threads in 1, 4:
        monkeypatch.setattr(threads, "THREADS", n_threads)
        card, held_out = learn_and_hold_out(examples, 1, Settings(), np.random.default_rng(0))
        results.append((card, held_out.points.tolist()))
    assert card.amounts
    assert results[0] == results[1]
    assert card == scorecard.learn_points(examples, 1, Settings(), np.random.default_rng(0))


def test_held_out_points_do_not_flatter_an_overfitted_scorecard():
    examples = examples_of(uniform(300), observed(np.zeros(300)))
    card, held_out = learn_and_hold_out(examples, 1, Settings(detail=5), np.random.default_rng(0))
    assert len(held_out.points) == 300
    assert roc_auc_score(examples.labels, card.scores(examples)) > 0.75
    assert roc_auc_score(held_out.is_positive, held_out.points) < 0.6


@both_tasks
@pytest.mark.parametrize(
    "column",
    [
        [np.nan] * 40,
        [1.0] * 40,
        [np.inf, -np.inf, 1, 2] * 10,
        [1e308, -1e308] * 20,
        [0, 5e-324] * 20,
    ],
)
def test_an_odd_column_does_no_harm(column, is_numeric):
    X = {"odd": np.array(column, float), "x": np.arange(40.0)}
    scores = Learned(X, observed(X["x"] / 4 - 5, is_numeric)).scores(X)
    assert scores[:10].mean() < 0 < scores[-10:].mean()


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_of_the_target_does_not_matter(scale):
    X = {"a": np.arange(101.0)}
    assert Learned(X, scale * X["a"]).amounts() == pytest.approx({"a - 50": scale}, abs=0, rel=1e-9)


@pytest.mark.parametrize("y", [[True], [True, True], [False, True], [2.5], [1.0, 2.0]])
def test_one_or_two_rows_give_no_rule(y):
    examples, rng = (
        Learned({"a": np.arange(len(y))}, np.array(y)).examples,
        np.random.default_rng(0),
    )
    for rows in examples, replace(examples.select([]), codes=examples.codes[:0]):
        assert not scorecard.learn_amounts(rows, Settings(), rng).amounts
        assert not learn_and_hold_out(rows, 0, Settings(), rng)[0].amounts


def test_the_unit_of_the_weights_changes_no_rule():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(500, 4)).round(2), rng.uniform(0.2, 3, 500)
    examples = examples_of(X, rng.logistic(size=500) < X[:, 0] + X[:, 1] * X[:, 2] - 2)
    one, other = (
        scorecard.learn_points(
            replace(examples, weights=each), 1, Settings(), np.random.default_rng(0)
        )
        for each in (weights, 10 * weights)
    )
    assert one.amounts
    assert one == other


@pytest.mark.filterwarnings("error")
def test_a_class_may_weigh_next_to_nothing():
    X = np.random.default_rng(0).normal(size=(12, 2))
    examples = examples_of(X, np.arange(12) < 4)
    weighted = replace(examples, weights=np.where(examples.labels == 1, 1e-300, 1e90))
    card = scorecard.learn_points(weighted, 1, Settings(), np.random.default_rng(0))
    assert (card.scores(examples) < 0).all()
