"""First-order rules, learned from related tables and facts, and tried on new entities."""

import pickle
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone

from symrules import (
    CompactRulesClassifier,
    DataError,
    OptionError,
    RipperClassifier,
    ScorecardClassifier,
    ScorecardRegressor,
    SymrulesNotice,
    compare,
    parse,
)

CLASSIFIERS = [CompactRulesClassifier, RipperClassifier, ScorecardClassifier]


def trains(prefix, n_trains, seed):
    """After Michalski: a train goes east if one and the same car is short and closed."""
    rng, facts, directions = np.random.default_rng(seed), [], []
    for train in (f"{prefix}{number}" for number in range(n_trains)):
        cars = rng.random((rng.integers(2, 5), 3)) < 0.45
        for number, marks in enumerate(cars):
            facts.append(f"has_car({train}, {train}_c{number}).")
            names = np.array(["short", "closed", "loaded"])[marks]
            facts += [f"{name}({train}_c{number})." for name in names]
        directions.append((train, "east" if (cars[:, 0] & cars[:, 1]).any() else "west"))
    frame = pl.DataFrame(directions, ["train", "direction"], orient="row")
    return frame[:, :1], frame["direction"], "\n".join(sorted(facts))


def family(prefix, seed, is_example):
    """Pairs of people, half of whom are so many generations apart as `is_example` asks."""
    rng, names = np.random.default_rng(seed), [f"{prefix}{number}" for number in range(120)]
    parent = {child: int(rng.integers(max(0, child - 15), child)) for child in range(4, 120)}
    apart = {}
    for child in parent:
        elder, steps = child, 0
        while elder in parent:
            elder, steps = parent[elder], steps + 1
            apart[elder, child] = steps
    wanted = [pair for pair, steps in apart.items() if is_example(steps)]
    near = [pair for pair, steps in apart.items() if not is_example(steps)]
    pairs = [group[at] for group in (wanted, near) for at in rng.permutation(len(group))[:100]]
    pairs += map(tuple, rng.integers(120, size=(100, 2)).tolist())
    X = pl.DataFrame([(names[x], names[y]) for x, y in pairs], ["x", "y"], orient="row")
    y = pl.Series("holds", [pair in wanted for pair in pairs])
    return X, y, "\n".join(f"parent({names[p]}, {names[c]})." for c, p in parent.items())


def bank(first_account=0, seed=0):
    """Risk follows a large cash payment. Each risky account also gets a later "collection"."""
    rng, accounts = np.random.default_rng(seed), np.arange(300) + first_account
    opened = {a: date(2024, 1, 1) + timedelta(int(rng.integers(300))) for a in accounts.tolist()}
    rows = [
        (account, day - timedelta(int(rng.integers(1, 200))), kind, 100 * int(rng.integers(1, 10)))
        for account, day in opened.items()
        for kind in rng.choice(["cash", "card", "transfer"], 4).tolist()
    ]
    risky = {account for account, _, kind, amount in rows if kind == "cash" and amount >= 700}
    rows += [(account, opened[account] + timedelta(9), "collection", 100) for account in risky]
    payments = pl.DataFrame(rows, ["account_id", "day", "kind", "amount"], orient="row")
    X = pl.DataFrame({"account_id": accounts, "opened": list(opened.values())})
    return X, pl.Series("risk", ["high" if a in risky else "low" for a in opened]), payments


X, Y, PAYMENTS = bank()


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_trains_are_learned_and_new_trains_are_right(kind, write):
    X, y, facts = trains("t", 80, seed=0)
    with pytest.warns(SymrulesNotice, match=r"train = has_car\.1"):
        model = kind(related=write("old.pl", facts)).fit(X, y).model_
    assert parse(str(model)) == model
    assert set(model.program.file.relations) == {"has_car", "short", "closed"}
    assert "t1" not in str(model)
    X, y, facts = trains("u", 50, seed=1)
    for engine in "prolog", "numpy":
        predicted = model.predict(X, engine=engine, related=write("new.pl", facts))
        assert predicted.tolist() == y.to_list()


@pytest.mark.parametrize(
    ("is_example", "clause"),
    [
        (lambda steps: steps == 2, "parent(x, ?z) and parent(?z, y)"),
        (lambda steps: True, "parent+(x, y)"),
    ],
    ids=["grandparent", "ancestor"],
)
def test_kinship_is_learned_from_pairs_and_holds_in_another_family(is_example, clause, write):
    X, y, facts = family("p", 0, is_example)
    model = CompactRulesClassifier(related=write("old.pl", facts)).fit(X, y).model_
    assert f"if {clause} then holds = true" in str(model) and model.n_rules <= 2
    X, y, facts = family("q", 1, is_example)
    assert model.predict(X, related=write("new.pl", facts)).tolist() == y.to_list()


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_leak_from_the_future_gets_into_no_rule(kind):
    fitted = kind(related={"payments": PAYMENTS}, as_of="opened").fit(X, Y)
    assert "collection" not in str(fitted.model_) and "day < opened" in str(fitted.model_)
    new_X, new_y, payments = bank(1000, seed=1)
    before = payments.filter(pl.col("kind") != "collection")
    assert fitted.set_params(related={"payments": before}).score(new_X, new_y) == 1


def test_declining_as_of_lets_the_future_in():
    fitted = CompactRulesClassifier(related={"payments": PAYMENTS}, as_of="none").fit(X, Y)
    assert "day < opened" not in str(fitted.model_) and fitted.score(X, Y) == 1


def test_a_number_is_predicted_from_an_aggregate():
    totals = PAYMENTS.group_by("account_id").agg(total=pl.col("amount").sum()).sort("account_id")
    fitted = ScorecardRegressor(related={"payments": PAYMENTS.drop("day")})
    assert fitted.fit(totals[:, :1], totals["total"]).score(totals[:, :1], totals["total"]) > 0.99
    assert "sum amount of payments" in str(fitted.model_)


def test_caps_count_each_literal():
    options = {"related": {"payments": PAYMENTS}, "as_of": "opened", "max_conditions": 3}
    assert 0 < CompactRulesClassifier(**options).fit(X, Y).model_.n_conditions <= 3


def test_an_ignored_column_is_in_no_relational_test():
    limits = PAYMENTS.group_by("account_id").agg(top=pl.col("amount").max()).sort("account_id")
    cases = limits.select("account_id", amount=pl.Series([300, 600, 900] * 100))
    y = (limits["top"] > cases["amount"]).alias("over")
    fitted = CompactRulesClassifier(related={"payments": PAYMENTS.drop("day")}, ignore="amount")
    assert [c.name for c in fitted.fit(cases, y).model_.program.inputs()] in ([], ["account_id"])


def test_files_stay_out_of_a_pickle_and_a_changed_file_is_read_again(tmp_path):
    PAYMENTS.write_csv(path := tmp_path / "payments.csv")
    original = CompactRulesClassifier(related=path, as_of="opened", engine="numpy")
    fitted = clone(original).fit(X, Y)
    saved = pickle.dumps(fitted)
    assert b"collection" not in saved and pickle.loads(saved).score(X, Y) == 1
    PAYMENTS.with_columns(pl.col("kind").replace("cash", "coins")).write_csv(path)
    assert "coins" in str(clone(original).fit(X, Y).model_)


def test_cross_validation_searches_in_each_fold():
    learner = CompactRulesClassifier(related={"payments": PAYMENTS}, as_of="opened")
    assert compare(X, Y, {"it": learner}, folds=2).scores["it"].error < 0.03


def test_absent_data_at_prediction_is_an_error():
    fitted = CompactRulesClassifier(related={"payments": PAYMENTS}, as_of="opened").fit(X, Y)
    with pytest.raises(DataError, match=r"payments.*--related"):
        fitted.model_.predict(X)


DAY_FIRST = PAYMENTS.with_columns(pl.col("day").dt.strftime("%d/%m/%Y"))


def test_dates_held_as_text_by_the_cases_stop_learning_unless_time_is_declined():
    cases = X.with_columns(pl.col("opened").dt.strftime("01/%m/%Y"))
    learner = CompactRulesClassifier(related={"payments": PAYMENTS})
    with pytest.raises(DataError, match=r"opened.* holds dates without a date type"):
        learner.fit(cases, Y)
    assert learner.set_params(as_of="none").fit(cases, Y).score(cases, Y) == 1


@pytest.mark.parametrize(
    ("payments", "as_of", "error", "message"),
    [
        (PAYMENTS, None, OptionError, "give --as-of"),
        (DAY_FIRST, None, DataError, "payments.day.* holds dates without a date type"),
        (DAY_FIRST, "opened", DataError, "payments.day.* holds dates without a date type"),
        (PAYMENTS.drop("account_id"), "opened", DataError, "no column of the cases shares"),
        (PAYMENTS.with_columns(risk=1), "opened", DataError, "holds the target"),
        (
            PAYMENTS.with_columns(account_id=pl.format("A{}", "account_id")),
            "opened",
            DataError,
            "keys of different types",
        ),
    ],
)
def test_bad_related_data_is_refused_with_the_cause(payments, as_of, error, message):
    with pytest.raises(error, match=message):
        CompactRulesClassifier(related={"payments": payments}, as_of=as_of).fit(X, Y)


def test_as_of_without_related_data_is_refused():
    with pytest.raises(OptionError, match="--related"):
        CompactRulesClassifier(as_of="opened").fit(X, Y)


@pytest.mark.parametrize("is_kept", [False, True])
def test_a_counter_of_related_rows_is_tested_only_if_identifiers_are_kept(is_kept):
    people = [f"p{number}" for number in range(60)]
    visits = {"obs": list(range(1, 121)), "who": np.repeat(people, 2).tolist()}
    learner = CompactRulesClassifier(related={"visits": visits}, keep_identifiers=is_kept)
    model = learner.fit({"who": people}, ["a"] * 30 + ["b"] * 30).model_
    assert (model.n_rules > 0) == is_kept
