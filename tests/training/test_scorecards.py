"""Scorecards through training: cuts, directions, knowledge, weights and defaults."""

import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import precision_score, recall_score

from symrules import (
    DataError,
    OptionError,
    RipperClassifier,
    ScorecardClassifier,
    ScorecardRegressor,
    SymrulesNotice,
    compare,
    parse,
    trade_off,
)
from symrules.data.labels import to_labels
from symrules.selection.comparison import named_learners
from symrules.training.task import default_learner


def loans(n_rows, seed=0):
    """About one in nine defaults, more often with late payments and a low income."""
    rng = np.random.default_rng(seed)
    late, income = rng.poisson(0.6, n_rows), rng.integers(10, 100, n_rows)
    age, kind = rng.integers(16, 70, n_rows), rng.choice(list("abc"), n_rows)
    risk = 1 / (1 + np.exp(2 - 1.5 * late + 0.04 * income - (kind == "a")))
    frame = pl.DataFrame({"late": late, "income": income, "age": age, "kind": kind})
    return frame, pl.Series("default", np.where(rng.random(n_rows) < risk, "yes", "no"))


X, Y = loans(1500)
NEW_X, NEW_Y = loans(5000, seed=1)


def fit(X=X, y=Y, **options):
    return ScorecardClassifier(engine="numpy", **options).fit(X, y)


def test_the_model_is_its_text_and_decides_at_even_odds():
    fitted = fit()
    model = fitted.model_
    assert parse(str(model)) == model == pickle.loads(pickle.dumps(fitted)).model_
    assert all(rule.counts for rule in model.program.file.score_rules)
    assert (model.predict(NEW_X) == "yes").tolist() == (model.points(NEW_X) > 0).tolist()
    assert fitted.predict_proba(NEW_X)[:, 1].mean() == pytest.approx((NEW_Y == "yes").mean(), 0.15)


def test_a_share_is_a_budget_and_is_shown():
    with pytest.warns(SymrulesNotice, match="on held-out rows, precision was"):
        fitted = fit(cut={"share": 0.05})
    assert 0.03 < (fitted.predict(X) == "yes").mean() == pytest.approx(fitted.cut_.share)
    assert fitted.cut_.share <= 0.05
    figures = f"a cut at {fitted.cut_.points} flagged {fitted.cut_.share:.2%} of rows"
    assert f"# As learned, before any edit, {figures}" in str(fitted.model_)


def test_a_weighted_share_is_not_called_one_of_rows():
    fitted = ScorecardClassifier(engine="numpy", cut={"share": 0.05})
    with pytest.warns(SymrulesNotice, match="% of the weight; on held-out rows"):
        fitted.fit(X, Y, sample_weight=X["income"])
    assert "% of the weight; on held-out rows" in str(fitted.model_)


@pytest.mark.parametrize("cut", [{"share": 1.0}, {"precision": 0.01}])
def test_a_goal_that_every_cut_meets_is_met_beside_a_ban(cut, write):
    fitted = fit(cut=cut, knowledge=write("k.rules", "never default = yes if income > 90"))
    assert (fitted.predict(X) == "yes").tolist() == (X["income"] <= 90).to_list()


@pytest.mark.parametrize("age", [18, 19, 20, 21])
def test_the_nearest_recall_beside_a_ban_can_be_had(age, write):
    ban = write("k.rules", f"never default = yes if age < {age}")
    with pytest.raises(OptionError, match="the nearest is recall=") as refusal:
        fit(cut={"recall": 1.0}, knowledge=ban)
    nearest = float(str(refusal.value).rpartition("=")[2])
    assert fit(cut={"recall": nearest}, knowledge=ban).cut_.recall >= nearest


@pytest.mark.parametrize(
    ("goal", "measure"), [("precision", precision_score), ("recall", recall_score)]
)
def test_a_goal_roughly_holds_on_new_rows(goal, measure):
    fitted = fit(cut={goal: 0.7})
    # Many rows share their points, so the nearest cut may be well past the goal.
    assert 0.7 <= (promised := getattr(fitted.cut_, goal)) < 0.85
    flagged = fitted.predict(NEW_X) == "yes"
    assert measure(NEW_Y == "yes", flagged) == pytest.approx(promised, abs=0.1)


def test_class_weights_move_the_cut_and_not_the_probabilities():
    plain, weighted = fit(), fit(class_weight={"yes": 4})
    assert (plain.predict_proba(X) == weighted.predict_proba(X)).all()
    assert ((weighted.predict(X) == "yes") == (plain.model_.points(X) > -40)).all()


def test_sample_weights_move_the_probabilities():
    heavy = ScorecardClassifier(engine="numpy").fit(X, Y, np.where(Y == "yes", 3, 1))
    assert heavy.predict_proba(X)[:, 1].mean() > 1.5 * fit().predict_proba(X)[:, 1].mean()


def test_directions_hold_even_against_the_data_and_are_written(write):
    knowledge = write("k.rules", "define cheap as income < 30\nfalling no with late\n")
    model = fit(monotone={"income": 1}, knowledge=knowledge).model_
    assert "rising yes with income" in str(model) and "falling no with late" in str(model)
    for name in "income", "late":
        assert (model.points(X.with_columns(pl.col(name) + 3)) >= model.points(X)).all()


def test_expert_rules_and_bans_come_first_and_count_towards_the_share(write):
    text = "if age >= 68 then default = yes\nnever default = yes if age < 25\n"
    fitted = fit(knowledge=write("k.rules", text), cut={"share": 0.1})
    flagged = fitted.predict(X) == "yes"
    assert flagged[X["age"] >= 68].all() and not flagged[X["age"] < 25].any()
    assert 0.07 < flagged.mean() == pytest.approx(fitted.cut_.share)


def test_a_score_in_the_knowledge_is_kept_unless_it_states_odds(write):
    theirs = "score points = 0{}\nif late >= 1 then points += 5\n"
    model = fit(knowledge=write("k.rules", theirs.format(""))).model_
    assert list(model.program.file.scores) == ["points", "points_"]
    with pytest.raises(OptionError, match="delete its odds"):
        fit(knowledge=write("odds.rules", theirs.format(", odds of yes double every 9")))


def test_a_learner_without_directions_passes_only_if_proved(write):
    knowledge, x = write("k.rules", "rising yes with x\n"), {"x": [1, 2, 3] * 20}
    assert RipperClassifier(knowledge=knowledge).fit(x, ["no", "no", "yes"] * 20).model_.n_rules
    with pytest.raises(OptionError, match="--learner scorecard or compact"):
        RipperClassifier(knowledge=knowledge).fit(x, ["no", "yes", "no"] * 20)


def test_a_number_gets_a_line_and_steps_within_its_range():
    price = (2 * X["income"] + 30 * (X["kind"] == "a").cast(int)).alias("price")
    model = ScorecardRegressor(monotone={"income": 1}).fit(X, price).model_
    assert model.n_conditions <= 3 and "rising price with income" in str(model)
    assert parse(str(model)).predict(X) == pytest.approx(price.to_numpy(), abs=1)
    assert model.predict(X.with_columns(income=10**6)).max() == price.max()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cut": {"share": 1e-6}}, "the nearest is share="),
        ({"cut": {"share": 5}}, "above 0 and at most 1"),
        ({"cut": "f1", "class_weight": "balanced"}, "give only one"),
        ({"monotone": {"kind": 1}}, "give one to a number or a date"),
        ({"monotone": {"incme": 1}}, 'did you mean "income"'),
        ({"positive": "yse"}, "names no class"),
    ],
)
def test_bad_options_say_what_would_work(options, message):
    with pytest.raises(OptionError, match=message):
        fit(**options)


def test_three_classes_and_negative_weights_are_refused():
    with pytest.raises(DataError, match="use --learner compact"):
        fit(X.drop("kind"), X["kind"])
    with pytest.raises(DataError, match=r"row 1 is -1; .* not negative"):
        ScorecardClassifier().fit(X, Y, [-1] * len(Y))


def test_a_class_that_is_never_predicted_is_named():
    with pytest.warns(SymrulesNotice, match='never predicts "yes".*class_weight'):
        RipperClassifier().fit(X.select("age"), Y)


@pytest.mark.parametrize(
    ("y", "options", "expected"),
    [
        ([0] * 86 + [1] * 14, {}, ("scorecard", "f1")),
        ([0] * 85 + [1] * 15, {}, ("compact", None)),
        ([0] * 90 + [1, 2] * 5, {}, ("compact", None)),
        ([0] * 9 + [1], {"class_weight": "balanced"}, ("scorecard", None)),
        ([0, 1], {"cut": {"cost": 2}}, ("scorecard", {"cost": 2})),
        ([0, 1], {"monotone": {"x": 1}}, ("scorecard", None)),
    ],
)
def test_the_default_learner_follows_the_classes_and_the_options(y, options, expected):
    name, settled = default_learner(to_labels(y), False, options)
    assert (name, settled.get("cut")) == expected


def test_a_number_gets_a_scorecard_unless_an_option_is_of_recla():
    labels = to_labels([0.5, 1.5])
    assert default_learner(labels, True, {})[0] == "scorecard"
    assert default_learner(labels, True, {"splitting": "km"})[0] == "recla"


def test_compare_and_trade_off_use_the_default_for_a_rare_class():
    rare = X[:300], (X[:300]["income"] >= 90).alias("is_rich")
    assert compare(*rare, folds=2).scores["scorecard"].error < 0.02
    assert trade_off(*rare, [1.0], folds=2).suggested.model.program.file.odds_score


def test_a_precision_is_not_claimed_from_a_few_lucky_rows():
    assert (fit(cut={"precision": 0.8}).predict(X) == "yes").sum() >= 10
    with pytest.raises(OptionError, match="the nearest is precision="):
        fit(X.select("income", "age"), cut={"precision": 1})


def test_noise_gets_no_cut_and_is_named_as_the_cause(recwarn):
    assert "cut" not in str(fit(X.select("age"), cut="f1").model_)
    assert not any("the cut is at" in str(each.message) for each in recwarn)
    with pytest.raises(OptionError, match="since no rule did better than chance"):
        fit(X.select("age"), cut={"share": 0.05})


def test_folds_do_not_announce_their_cuts(recwarn):
    trade_off(X[:300], Y[:300], [1.0], options={"cut": "f1"}, folds=2)
    assert not any("the cut is at" in str(each.message) for each in recwarn)


def test_a_list_may_be_compared_with_a_scorecard_that_has_a_cut():
    learners = named_learners(["ripper", "scorecard"], to_labels(Y), None, cut="f1")
    assert learners["scorecard"].cut == "f1"
    with pytest.raises(OptionError, match="a cut needs"):
        named_learners(["ripper"], to_labels(Y), None, cut="f1")


@pytest.mark.parametrize("scale", [1, 10**6])
def test_a_table_of_counts_gives_the_rates_of_its_cases(scale):
    cells, y = pl.DataFrame({"home": ["own", "own", "rent", "rent"]}), ["no", "yes"] * 2
    with pytest.warns(SymrulesNotice, match="read as counts"):
        fitted = ScorecardClassifier(cut="f1").fit(
            cells, y, scale * np.array([9800, 200, 700, 300])
        )
    assert fitted.predict_proba(cells)[::2, 1] == pytest.approx([0.02, 0.3], rel=0.05)
    assert (fitted.cut_.precision, fitted.cut_.recall) == pytest.approx((0.3, 0.6), abs=0.05)


@pytest.mark.parametrize("columns", [["kind"], ["kind", "age", "income"]])
def test_whole_weights_of_a_survey_are_not_counts(columns):
    rng = np.random.default_rng(3)
    noise, weights = rng.random(len(X)) < 0.2, rng.integers(1000, 9000, len(X))
    assert not ScorecardClassifier().fit(X.select(columns), noise, weights).model_.n_conditions


def test_a_fit_asks_for_the_weights_themselves():
    with pytest.raises(DataError, match=r'such as X\["age"\]'):
        ScorecardClassifier().fit(X, Y, "age")


def test_a_fit_that_is_too_coarse_for_the_budget_does_not_stop_the_curve():
    with pytest.warns(SymrulesNotice, match="in some fits no cut gives share=0.03"):
        curve = trade_off(X[:600], Y[:600], [0.01, 1.0], options={"cut": {"share": 0.03}}, folds=2)
    coarse, fine = (point.score.share_flagged for point in curve.points.values())
    assert coarse == 0 < fine


def test_both_classes_of_a_counted_row_share_a_fold():
    cells = X.select("late", "kind", Y).group_by(pl.all()).len().sort(pl.all())
    figures = compare(cells.drop("default"), cells["default"], "scorecard", sample_weight="len")
    assert figures.scores["scorecard"].log_loss < figures.baseline.log_loss
