from dataclasses import replace

import numpy as np
import pytest

from symrules import DataError, OptionError, SymrulesNotice, parse
from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.learners.registry import LEARNERS, REGRESSORS, make_learner
from symrules.training import train

RNG = np.random.default_rng(0)
X = {"age": RNG.integers(10, 80, 600), "debt": RNG.random(600), "pay": RNG.random(600) + 0.1}
Y = np.where(X["debt"] / X["pay"] > 0.8, "high", "low")
CLASSIFIERS = [name for name in LEARNERS if name not in REGRESSORS]


def learn(learner="ripper", x=X, y=Y, weights=None, **options):
    labels = replace(to_labels(y), name="risk")
    return train(make_learner(learner, **options), to_table(x), labels, weights).model


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_a_concept_wins_a_tie_with_its_own_column(write, learner):
    knowledge = write("k.rules", "define minor as age < 18")
    model = learn(learner, y=np.where(X["age"] < 18, "high", "low"), knowledge=knowledge)
    assert "minor" in str(model).split("define minor")[1]
    assert model.predict(X).tolist() == np.where(X["age"] < 18, "high", "low").tolist()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.rules", "define burden as debt / pay"),
        (
            "k.pl",
            "feature(burden).\nburden(C, B) :- value(C, debt, D), value(C, pay, P), B is D / P.",
        ),
    ],
)
def test_a_derived_value_is_tested_like_a_column(write, name, text):
    model = learn(knowledge=write(name, text))
    assert "if burden" in str(model) and model.n_conditions == 1
    assert parse(str(model)).predict_proba(X).shape == (600, 2)


def test_expert_rules_go_first_and_the_learner_takes_the_rest(write):
    expert = "# Set by the committee.\nminor: if age < 18.0 then risk = high"
    y = np.where(X["age"] < 18, "low", Y)
    model = learn(y=y, knowledge=write("k.rules", expert))
    assert expert in str(model) and model.rules[0].name == "minor"
    assert model.rules[0].counts == (("low", np.count_nonzero(X["age"] < 18)),)
    assert model.rules[1:] and "age" not in str(model).split("minor:")[1].split("\n", 1)[1]


def test_expert_rules_may_decide_every_row(write):
    assert learn(knowledge=write("k.rules", "if age > 0 then risk = low")).n_rules == 1


@pytest.mark.parametrize("learner", CLASSIFIERS)
@pytest.mark.parametrize("banned", ["low", "high"])
def test_a_ban_is_met_in_the_text_within_the_caps(write, learner, banned):
    knowledge = write("k.rules", f"never risk = {banned} if age < 18")
    model = learn(learner, knowledge=knowledge, max_conditions=6, max_rules=3)
    assert model.n_conditions <= 6 and model.n_rules <= 3
    without_the_line = parse(str(model).replace("\nnever ", "\n# never "))
    assert banned not in without_the_line.predict(X | {"age": np.full(600, 17.5)})


def test_caps_that_the_knowledge_alone_passes_are_refused(write):
    knowledge = write("k.rules", "if age < 18 and debt > 0 then risk = high")
    with pytest.raises(OptionError, match="2 conditions"):
        learn(knowledge=knowledge, max_conditions=1)


def test_identifiers_are_hidden_from_rules_and_the_file_but_not_from_knowledge(write):
    names = np.array([f"person{n}" for n in range(600)])
    facts = "".join(f"listed({name}).\n" for name in names[Y == "high"])
    concept = "concept(flagged).\nflagged(C) :- value(C, name, N), listed(N).\n"
    with pytest.warns(SymrulesNotice, match='identifiers: "name"'):
        model = learn(x=X | {"name": names}, knowledge=write("k.pl", concept + facts))
    assert "person" not in str(model) and "flagged then" in str(model)


def test_knowledge_matches_an_ignored_column_in_training_as_in_prediction(write):
    x = X | {"country": np.tile(["Iran", "IRAN", "Peru"], 200)}
    model = learn(
        x=x, ignore="country", knowledge=write("k.rules", "if country = iran then risk = high")
    )
    assert sum(count for _, count in model.rules[0].counts) == 400
    assert np.count_nonzero(parse(str(model)).decide(x) == 0) == 400


def test_ignored_columns_are_not_tested():
    assert [column.name for column in learn(ignore=["debt", "age"]).program.inputs()] == ["pay"]
    with pytest.raises(OptionError, match='did you mean "debt"'):
        learn(ignore="dept")


def test_rows_without_a_target_are_left_out_with_a_notice():
    with pytest.warns(SymrulesNotice, match="100 of 600"):
        model = learn(y=[None] * 100 + Y[100:].tolist())
    assert sum(count for rule in model.rules for _, count in rule.counts) == 500


def test_class_weights_move_the_rules_but_not_the_counts():
    y = np.where((X["age"] < 30) & (np.arange(600) % 3 == 0), "high", "low")
    model = learn(y=y, class_weight={"high": 10})
    assert "high" not in learn(y=y, max_conditions=1).predict(X)
    assert model.predict({"age": 15, "debt": 0.5, "pay": 0.5}).tolist() == ["high"]
    assert sum(count for rule in model.rules for _, count in rule.counts) == 600


def test_class_weights_do_not_bend_probabilities():
    group = np.repeat(["a", "b", "c"], [200, 200, 4000])
    y = np.repeat([1, 0, 1, 0, 0], [90, 110, 30, 170, 4000])
    model = learn("c45", {"group": group}, y, class_weight="balanced")
    rows = {"group": ["a", "b"]}
    assert model.predict(rows).tolist() == [1, 1]
    assert model.predict_proba(rows)[:, 1] == pytest.approx([0.45, 0.15], abs=0.01)


def test_a_ban_that_overrules_the_data_leaves_its_odds(write):
    x = np.repeat([0, 1], 200)
    y = np.where((x == 1) & (np.arange(400) % 20 == 0), "yes", "no")
    model = learn(x={"x": x}, y=y, knowledge=write("k.rules", "never risk = no if x >= 1"))
    assert model.predict({"x": 1}).tolist() == ["yes"]
    assert model.predict_proba({"x": 1})[0, 1] == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize(("test", "rows"), [("age > 0", "every row"), ("age < 0", "no row")])
def test_a_concept_that_never_varies_gets_a_notice(write, test, rows):
    with pytest.warns(SymrulesNotice, match=f'"idle" holds for {rows}'):
        learn(knowledge=write("k.rules", f"define idle as {test}"))


def test_a_value_of_a_feature_that_names_a_column_is_quoted(write):
    feature = "feature(worry).\nworry(C, W) :- value(C, age, A), (A < 30 -> W = debt ; W = pay).\n"
    y = np.where(X["age"] < 30, "high", "low")
    model = learn(y=y, ignore="age", knowledge=write("k.pl", feature))
    assert parse(str(model)).predict(X).tolist() == y.tolist()


@pytest.mark.parametrize("weights", [[1.0], -np.ones(600), np.zeros(600), np.full(600, np.nan)])
def test_bad_weights_are_refused(weights):
    with pytest.raises(DataError, match="weight"):
        learn(weights=weights)


def test_a_target_with_the_name_of_an_input_is_renamed():
    with pytest.warns(SymrulesNotice, match="drop it from X"):
        model = learn(x=X | {"risk": X["age"]})
    assert parse(str(model)).program.target.name == "risk_"
