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


def test_the_outcome_may_be_in_rows_from_the_future():
    X = CASES.with_columns(opened=date(2024, 1, 1))
    reviews = {"account_id": IDS, "day": [date(2024, 6, 1)] * len(IDS), "verdict": RISK}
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
