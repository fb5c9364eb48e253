"""The figures of `evaluate` and `diff`, against scikit-learn's."""

import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor

from symrules import DataError, OptionError, parse

RNG = np.random.default_rng(0)
X = {"a": RNG.integers(6, size=400), "b": RNG.integers(4, size=400)}
Y = np.where(RNG.random(400) < (X["a"] + X["b"]) / 30, "yes", "no")
WEIGHTS = RNG.integers(4, size=400) * RNG.random(400)
POINTS = "if a >= 3 then points += 20\nif b >= 2 then points += 15\nif a = 0 then points -= 30\n"
CARD = (
    f"target y: no, yes\nscore points = -70, odds of yes double every 20\n{POINTS}"
    "if points >= -35 then y = yes\notherwise y = no"
)
BAND = CARD.replace("no, yes", "no, yes, refer").replace(
    "otherwise", "if points >= -50 then y = refer\notherwise"
)
POLICY = BAND.replace("no", "approve").replace("yes", "decline")
LIST = "if a >= 5 then y = yes\nif b >= 3 then y = yes\notherwise y = no"

pytestmark = pytest.mark.filterwarnings("ignore::symrules.errors.SymrulesNotice")
either_weights = pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])


def expected(y, predicted, probability, positive, weights):
    truth, flagged, weighted = y == positive, predicted == positive, {"sample_weight": weights}
    return {
        "accuracy": metrics.accuracy_score(y, predicted, **weighted),
        "precision": metrics.precision_score(truth, flagged, zero_division=0, **weighted),
        "recall": metrics.recall_score(truth, flagged, **weighted),
        "share_flagged": np.average(flagged, weights=weights),
        "auc": metrics.roc_auc_score(truth, probability, **weighted),
        "average_precision": metrics.average_precision_score(truth, probability, **weighted),
        "log_loss": metrics.log_loss(truth, probability, **weighted),
    }


def assert_figures(found, wanted):
    assert {name: getattr(found, name) for name in wanted} == pytest.approx(wanted)


@either_weights
@pytest.mark.parametrize("positive", [None, "no"])
@pytest.mark.parametrize("text", [CARD, LIST, BAND], ids=["card", "list", "band"])
def test_two_classes_and_their_baseline_get_scikit_learns_figures(text, positive, weights):
    model, label = parse(text).recount(X, Y), positive or "yes"
    scores = model.evaluate(X, Y, positive=positive, sample_weight=weights)
    probability = model.predict_proba(X)[:, model.classes.index(label)]
    assert_figures(scores, expected(Y, model.predict(X), probability, label, weights))
    dummy = DummyClassifier().fit(Y, Y, weights)
    prior = dummy.predict_proba(Y)[:, list(dummy.classes_).index(label)]
    assert_figures(scores.baseline, expected(Y, dummy.predict(Y), prior, label, weights))
    assert json.loads(json.dumps(scores.to_dict()))["baseline"]["outcome"] == "no"


@either_weights
def test_more_classes_get_precision_and_recall_for_each(weights):
    y = np.where(X["b"] == 0, "maybe", Y)
    model = parse(LIST).recount(X, y)
    scores = model.evaluate(X, y, sample_weight=weights)
    wanted = metrics.precision_recall_fscore_support(
        y, model.predict(X), labels=model.classes, sample_weight=weights, zero_division=0
    )
    found = [(each.precision, each.recall, each.support) for each in scores.by_class]
    assert np.allclose(found, np.transpose(wanted)[:, [0, 1, 3]])
    assert (scores.precision, scores.auc) == (None, None)


@either_weights
def test_numbers_and_their_baseline_get_scikit_learns_figures(weights):
    y = 1 + X["a"] * 2.5 + X["b"]
    model = parse("target y: number\nscore y = 2\ny += 2.5 * a\nif b > 1 then y += 1.5")
    scores, weighted = model.evaluate(X, y, sample_weight=weights), {"sample_weight": weights}
    mean = DummyRegressor().fit(y, y, weights).predict(y)
    for found, predicted in (scores, model.predict(X)), (scores.baseline, mean):
        wanted = {
            "mae": metrics.mean_absolute_error(y, predicted, **weighted),
            "mse": metrics.mean_squared_error(y, predicted, **weighted),
            "mape": 100 * metrics.mean_absolute_percentage_error(y, predicted, **weighted),
            "r2": metrics.r2_score(y, predicted, **weighted),
        }
        assert_figures(found, wanted)
    assert scores.caution is None
    counted = model.recount(X, y, sample_weight=weights)
    assert counted.evaluate(X, y, sample_weight=weights).caution


def test_a_model_that_finds_nothing_says_so_beside_its_accuracy():
    scores = parse("otherwise y = ok").evaluate({"x": [0] * 1000}, ["fraud"] * 8 + ["ok"] * 992)
    first, second, *_ = str(scores).split("\n")
    assert first.startswith("Accuracy 99.20%")
    assert second == "Of 8 rows with fraud, the rules find none."
    assert (scores.recall, scores.baseline.accuracy, scores.auc) == (0, 0.992, None)
    assert "need fresh counts" in str(scores)


def test_rules_show_the_rows_that_they_match():
    rule = parse(LIST).evaluate(X, Y).rules[1]
    assert (rule.matched, rule.decided) == ((X["b"] >= 3).sum(), sum((X["b"] >= 3) & (X["a"] < 5)))
    rule, matches = parse(CARD).evaluate(X, Y).score_rules[0], X["a"] >= 3
    assert (rule.matched, rule.positive_rate) == (matches.sum(), np.mean(Y[matches] == "yes"))


def test_a_band_is_neither_right_nor_wrong_and_the_rest_gets_its_own_accuracy():
    model = parse(BAND)
    scores, predicted = model.evaluate(X, Y), model.predict(X)
    is_referred, band = predicted == "refer", scores.rules[1]
    assert (band.right, band.rates["yes"]) == (None, np.mean(Y[is_referred] == "yes"))
    assert f"on the others, accuracy is {np.mean((predicted == Y)[~is_referred]):.2%}" in str(
        scores
    )


def test_a_policy_gets_the_rate_of_each_label_and_its_ranking(run, write):
    rows = "".join(f"{a},{b},{int(y == 'yes')}\n" for a, b, y in zip(*X.values(), Y, strict=True))
    command = "evaluate", write("p.rules", POLICY), write("d.csv", f"a,b,late\n{rows}")
    scores = json.loads(run(*command, "--target", "late", "--json").stdout)
    is_declined = parse(POLICY).predict(X) == "decline"
    assert scores["rules"][0]["rates"]["1"] == np.mean(Y[is_declined] == "yes")
    assert (scores["accuracy"], scores["positive"]) == (None, 1)
    assert scores["auc"] == pytest.approx(parse(CARD).evaluate(X, Y).auc)
    text = run(*command, "--target", "late", "--positive", "1").stdout
    assert "ccuracy" not in text and "rate of 1" in text


def test_each_group_gets_the_figures_of_its_own_rows():
    model, region = parse(CARD), np.array(["north", "south", "north", None] * 100)
    scores = model.evaluate(X | {"region": region}, Y, by="region", sample_weight=WEIGHTS)
    assert {group.value for group in scores.groups} == {"north", "south", None}
    for group in scores.groups:
        alone = model.evaluate(X, Y, sample_weight=WEIGHTS * (region == group.value))
        assert (group.n_rows, group.auc, group.recall) == (alone.n_rows, alone.auc, alone.recall)
    assert model.evaluate(X, Y, by=region, sample_weight=WEIGHTS).groups == scores.groups


def test_diff_says_which_label_it_takes_the_odds_of_a_policy_for():
    difference = parse(POLICY).diff(parse(POLICY.replace("odds of decline", "odds of refer")), X, Y)
    for outcome in "decline", "refer":
        assert f"The odds of {outcome} are read as those of yes" in str(difference)
    assert len(difference.to_dict()["figures"]["notes"]) == 2


def test_diff_gives_both_models_figures():
    old, new = parse(LIST), parse(CARD)
    difference = old.diff(new, X, Y, sample_weight=WEIGHTS)
    for found, model in (difference.figures.old, old), (difference.figures.new, new):
        assert found.figures() == model.evaluate(X, Y, sample_weight=WEIGHTS).figures()
    assert "always no" in str(difference) and "need fresh counts" in str(difference)


def test_whole_weights_count_as_repeated_rows():
    times = (WEIGHTS * 2).astype(int)
    repeated = {name: column.repeat(times) for name, column in X.items()}, Y.repeat(times)
    weighted = parse(CARD).recount(X, Y, sample_weight=times)
    assert (
        weighted.program.file.statements == parse(CARD).recount(*repeated).program.file.statements
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"positive": "yess"}, OptionError, 'did you mean "yes"'),
        ({"sample_weight": [1, -2] * 200}, DataError, "row 2 is -2; a weight must"),
        ({"sample_weight": [1, None] * 200}, DataError, "row 2 is missing"),
        ({"sample_weight": ["1", "heavy"] * 200}, DataError, 'must be numbers: row 2.*"heavy"'),
        ({"sample_weight": [0] * 400}, DataError, "every sample weight is zero"),
        ({"sample_weight": [1]}, DataError, "each of 400 rows"),
        ({"by": range(400)}, DataError, "at most 50 groups"),
        ({"by": "c"}, DataError, '"c"'),
    ],
)
def test_bad_options_say_what_would_work(options, error, message):
    with pytest.raises(error, match=message):
        parse(CARD).evaluate(X, Y, **options)
