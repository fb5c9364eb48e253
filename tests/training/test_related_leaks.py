"""Related data that gives the target away is found by its values."""

import warnings
from datetime import date

import numpy as np
import polars as pl
import pytest

from symrules import DataError, RipperClassifier, ScorecardRegressor, SymrulesNotice

IDS = np.arange(100, 160)
CASES = pl.DataFrame({"account_id": IDS})
RISK = np.random.default_rng(0).choice(["high", "low"], len(IDS))


def fit(y, X=CASES, kind=RipperClassifier, as_of=None, **tables):
    related = {name: pl.DataFrame(columns) for name, columns in tables.items()}
    return kind(related=related, as_of=as_of, engine="numpy").fit(X, y)


@pytest.mark.parametrize("y", [RISK, RISK == "high", (RISK == "high") * 1])
@pytest.mark.parametrize("rows", [np.arange(60), np.arange(30), np.arange(120) % 60])
def test_a_copy_of_the_target_is_refused_under_any_name(y, rows):
    with pytest.raises(DataError, match='"copy" holds the target in its column "verdict"'):
        fit(y, copy={"account_id": IDS[rows], "verdict": y[rows]})


def test_a_copy_of_a_numeric_target_is_refused():
    loss = np.random.default_rng(0).normal(size=len(IDS))
    with pytest.raises(DataError, match='its column "cost"'):
        fit(loss, kind=ScorecardRegressor, claims={"account_id": IDS, "cost": loss})


def test_a_copy_is_found_two_joins_away():
    owners = {"account_id": IDS, "owner_id": IDS + 500}
    with pytest.raises(DataError, match='"people" holds the target'):
        fit(RISK, owners=owners, people={"owner_id": IDS + 500, "verdict": RISK})


@pytest.mark.parametrize("day", [date(2024, 1, 1), date(2024, 6, 1)])
def test_the_outcome_may_be_in_rows_from_the_future(day):
    X = CASES.with_columns(opened=date(2024, 1, 1))
    reviews = {"account_id": IDS, "day": [day] * len(IDS), "verdict": RISK}
    assert "verdict =" not in str(fit(RISK, X, as_of="opened", reviews=reviews).model_)
    with pytest.raises(DataError, match="holds the target"):
        fit(RISK, X, as_of="none", reviews=reviews)


def test_positive_examples_among_the_facts_are_refused(write):
    facts = [f"has_car(t{n}, c{n}). " + f"eastbound(t{n})." * (n < 5) for n in range(10)]
    X, y = pl.DataFrame({"train": [f"t{n}" for n in range(10)]}), ["east"] * 5 + ["west"] * 5
    with pytest.raises(DataError, match=r'"eastbound" holds the target.*class is "east"'):
        RipperClassifier(related=write("trains.pl", "\n".join(facts))).fit(X, y)


def test_positive_pairs_among_the_facts_are_refused(write):
    facts = [f"parent(p{n}, p{n + 1}). grandparent(p{n}, p{n + 2})." for n in range(20)]
    pairs = [(f"p{n}", f"p{n + gap}", gap == 2) for n in range(15) for gap in (2, 3)]
    pairs = pl.DataFrame(pairs, ["x", "y", "holds"], orient="row")
    learner = RipperClassifier(related=write("family.pl", "\n".join(facts)))
    with pytest.raises(DataError, match='"grandparent" holds the target'):
        learner.fit(pairs["x", "y"], pairs["holds"].to_numpy())


@pytest.mark.parametrize(("n_wrong", "is_named"), [(0, True), (1, True), (10, False)])
def test_a_strong_column_is_used_and_named_only_if_it_all_but_equals_the_target(n_wrong, is_named):
    grade = np.where((RISK == "high") != (np.arange(len(IDS)) < n_wrong), "c", "a")
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always", SymrulesNotice)
        assert "grade" in str(fit(RISK, profiles={"account_id": IDS, "grade": grade}).model_)
    assert any('"profiles.grade" all but equals' in str(each.message) for each in heard) == is_named


@pytest.mark.parametrize("values", [["moved", "price", "service"], [True, False], [1, 2, 3]])
def test_a_column_that_is_filled_for_one_class_only_is_named(values):
    reasons = [values[at % len(values)] if risk == "high" else None for at, risk in enumerate(RISK)]
    with pytest.warns(SymrulesNotice, match=r'"exits\.reason" all but equals'):
        fit(RISK, exits={"account_id": IDS, "reason": reasons})


def test_the_target_is_found_at_the_end_of_a_history():
    history = {"account_id": np.tile(IDS, 2), "status": ["new"] * len(IDS) + RISK.tolist()}
    with pytest.raises(DataError, match='"history" holds the target in its column "status"'):
        fit(RISK, history=history)


@pytest.mark.parametrize("newest_first", [False, True])
def test_future_rows_for_one_class_only_are_no_leak(newest_first):
    rows = [(each, date(2023, 1, 1), 10) for each in IDS]
    rows += [(each, date(2025, 1, 1), 10) for each in IDS[RISK == "high"]]
    payments = pl.DataFrame(rows, ["account_id", "day", "amount"], orient="row")
    payments = payments.sort("day", descending=newest_first)
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always", SymrulesNotice)
        fit(RISK, CASES.with_columns(opened=date(2024, 1, 1)), as_of="opened", payments=payments)
    assert not any("leak" in str(each.message) for each in heard)
