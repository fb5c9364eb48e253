"""Cross-validation: its folds, and the scores that it gives."""

import json
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import log_loss, recall_score, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from symrules import DataError, OptionError, RipperClassifier, SymrulesNotice, compare
from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.selection import comparison
from symrules.selection.comparison import assign_folds, folds_for

RNG = np.random.default_rng(0)
X = {"a": RNG.integers(2, size=200), "b": RNG.integers(2, size=200), "noise": RNG.random(200)}
Y = np.where(X["a"] & X["b"], "yes", "no")


def test_folds_share_each_class_evenly_and_leave_out_gaps():
    labels = to_labels(["a"] * 20 + [None] + ["b"] * 5)
    fold_of = assign_folds(labels, 5, seed=0)
    assert np.bincount(fold_of[:20]).tolist() == [4] * 5
    assert (fold_of[20], sorted(fold_of[21:])) == (-1, [0, 1, 2, 3, 4])
    assert (
        assign_folds(labels, 5, seed=0).tolist()
        == fold_of.tolist()
        != assign_folds(labels, 5, seed=1).tolist()
    )


def _folds(columns, y, **options):
    return folds_for([RipperClassifier(**options)], to_table(columns), to_labels(y), 10, 0)


@pytest.mark.parametrize(("n_values", "n_columns"), [(10**9, 2), (10, 4), (2, 12)])
@pytest.mark.parametrize("n_copies", [2, 10])
def test_copies_share_a_fold_though_they_differ_in_hidden_columns(n_values, n_columns, n_copies):
    rng = np.random.default_rng(2)
    original = rng.permutation(np.arange(60).repeat(n_copies))
    columns = {f"x{i}": rng.integers(n_values, size=60)[original] for i in range(n_columns)}
    columns |= {"obs": np.arange(len(original)), "note": rng.random(len(original))}
    with pytest.warns(SymrulesNotice, match="copies"):
        fold_of = _folds(columns, original % 2, ignore="note")
    assert len({*zip(original, fold_of, strict=True)}) == 60 and len(set(fold_of)) == 10


@pytest.mark.parametrize("width", [1, 5])
def test_copies_of_random_rows_cannot_be_learned(width):
    rng = np.random.default_rng(3)
    rows, coins = rng.random((60, width)).repeat(10, axis=0), rng.integers(2, size=60).repeat(10)
    assert compare(rows, coins, "c45").scores["c45"].error > 0.3


@pytest.mark.parametrize("sizes", [(2, 2, 2), (3, 3, 2, 3, 4, 2), (4, 4, 4), (70,), (50, 2)])
@pytest.mark.parametrize("one_hot", [False, True])
def test_rows_that_recur_by_nature_are_dealt_one_by_one(sizes, one_hot):
    rng = np.random.default_rng(4)
    columns = [rng.integers(size, size=600) for size in sizes]
    y = columns[0] % 2
    if one_hot:
        columns = [column == value for column in columns for value in set(column)]
    assert (
        _folds(np.column_stack(columns), y).tolist() == assign_folds(to_labels(y), 10, 0).tolist()
    )


def test_a_worker_with_another_version_of_the_knowledge_is_refused(write, monkeypatch):
    learners = {"r": RipperClassifier(knowledge=write("k.rules", "define both as a = 1"))}
    run_here = comparison._fold

    def run_elsewhere(*arguments):
        write("k.rules", "define both as b = 1")
        fold = run_here(*arguments)
        write("k.rules", "define both as a = 1")
        return fold

    assert compare(X, Y, learners, folds=2).scores["r"].error == 0
    monkeypatch.setattr(comparison, "_fold", run_elsewhere)
    with pytest.raises(OptionError, match=r"another version of .*k\.rules"):
        compare(X, Y, learners, folds=2)


def test_only_a_learner_that_can_say_the_concept_has_no_error():
    learners = {"full": RipperClassifier(), "none": RipperClassifier(max_rules=0)}
    ticks = []
    full, none = compare(X, Y, learners, folds=3, on_fold=lambda: ticks.append(1)).scores.values()
    assert (full.error, full.n_rules, full.n_conditions) == (0, 1, 2)
    assert none.error == pytest.approx(np.mean(Y == "yes"))
    assert len(ticks) == 6


def test_rows_are_never_scored_by_rules_that_saw_them():
    coins = np.random.default_rng(1).integers(2, size=200)
    assert compare(X, coins, "c45").scores["c45"].error > 0.35


def test_the_number_of_jobs_changes_nothing():
    noisy = np.where(X["noise"] < 0.1, "yes", Y)
    one, two = (compare(X, noisy, "ripper", n_jobs=n).scores["ripper"] for n in (1, 2))
    assert (one.error, one.n_conditions) == (two.error, two.n_conditions)


def test_a_numeric_target_is_scored_by_its_mean_absolute_error():
    with pytest.warns(SymrulesNotice, match="regression"):
        result = compare(X, X["a"] * 10 + X["b"] / 2, ["oner", "c45"], folds=2)
    assert result.measure == "mae"
    assert result.scores["c45"].error == 0 < result.scores["oner"].error <= 0.5


def test_fewer_rows_than_folds_leave_one_out():
    assert compare({"x": [1, 2, 3]}, ["a", "a", "b"], "oner").folds == 3


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"folds": 1}, OptionError, "at least 2"),
        ({"n_jobs": 0}, OptionError, "cannot be 0"),
        ({"learners": ["riper"]}, OptionError, 'did you mean "ripper"'),
        ({"learners": [RipperClassifier()]}, OptionError, "in a dict"),
        ({"y": Y[:5]}, DataError, "200 rows, but y has 5"),
        ({"y": ["a"] + [None] * 199}, DataError, "two rows"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        compare(**{"X": X, "y": Y, "learners": "oner"} | arguments)


def test_weighted_figures_are_those_of_scikit_learn_on_the_same_folds():
    y, weights = np.where(X["noise"] < 0.2, "yes", Y), np.arange(200) % 3 + 1.0
    rows, learner = np.column_stack([X["a"], X["b"]]), RipperClassifier(engine="numpy")
    score = compare(rows, y, {"r": learner}, folds=3, sample_weight=weights).scores["r"]
    split = PredefinedSplit(assign_folds(to_labels(y), 3, 0))
    held_out = partial(
        cross_val_predict, learner, rows, y, cv=split, params={"sample_weight": weights}
    )
    odds = held_out(method="predict_proba")[:, 1]
    aucs = [roc_auc_score(y[t], odds[t], sample_weight=weights[t]) for _, t in split.split()]
    recall = recall_score(y, held_out(), pos_label="yes", sample_weight=weights)
    wanted = recall, np.mean(aucs), log_loss(y, odds, sample_weight=weights)
    assert (score.recall, score.auc, score.log_loss) == pytest.approx(wanted)


def test_the_column_of_weights_is_no_input(run, write):
    leak = np.where(Y == "yes", 2, 1)
    rows = "".join(f"{weight},0,{y}\n" for weight, y in zip(leak, Y, strict=True))
    command = "compare", write("d.csv", f"w,x,y\n{rows}"), "--learner", "c45", "--json"
    assert json.loads(run(*command).stdout)["learners"][0]["n_rules"] == 1
    assert json.loads(run(*command, "--weight", "w").stdout)["learners"][0]["n_rules"] == 0
    assert (
        compare({"w": leak, "x": leak * 0}, Y, "c45", sample_weight="w").scores["c45"].n_rules == 0
    )


def test_a_guess_ranks_no_better_than_the_baseline_when_few_folds_have_the_rare_class():
    y = ["yes"] * 2 + ["no"] * 58
    result = compare({"x": [0] * 60}, y, ["oner"])
    assert result.scores["oner"].average_precision == pytest.approx(1 / 6)
    assert result.baseline.average_precision == pytest.approx(1 / 6)
