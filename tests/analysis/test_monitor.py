import json
import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier

from symrules import RipperClassifier, from_tree, parse
from symrules.analysis.rates import Rate, p_value
from symrules.errors import DataError, RuleError
from symrules.language.fingerprint import fingerprint, has_fresh_counts

pytestmark = pytest.mark.filterwarnings("ignore::symrules.errors.SymrulesNotice")

COLUMNS = "column debt: number\ncolumn age: integer\ncolumn city: Leeds, York, ...\n"
LIST = f"""target risk: low, high
{COLUMNS}
owing: if debt > 70 then risk = high
if age < 25 and city = York then risk = high
otherwise risk = low
"""
CARD = f"""target risk: low, high
{COLUMNS}
score points = -60, odds of high double every 20
owing: if debt > 70 then points += 120
if age < 25 and city = York then points += 120
if points >= 0 then risk = high
otherwise risk = low
"""
PRICE = f"target price: number\n{COLUMNS}score price = 10\nif debt > 70 then price += 5\n"


def clients(n_rows, seed, owing=70):
    rng = np.random.default_rng(seed)
    debt, age = rng.uniform(0, 100, n_rows), rng.integers(18, 60, n_rows).astype(float)
    city = rng.choice(["Leeds", "York", "Hull"], n_rows, p=[0.5, 0.45, 0.05])
    age[rng.random(n_rows) < 0.1] = np.nan
    is_high = ((debt > owing) | ((age < 25) & (city == "York"))) ^ (rng.random(n_rows) < 0.1)
    return pl.DataFrame({"debt": debt, "age": age, "city": city}), np.where(is_high, "high", "low")


def prices(X, seed, step=5):
    return 10 + step * (X["debt"] > 70).to_numpy() + np.random.default_rng(seed).normal(size=len(X))


def counted(text=LIST, n_rows=2000):
    return parse(text).recount(*clients(n_rows, 0))


def found(result):
    return {(move.name, move.measure) for move in result.moves}


def test_declarations_count_gaps_and_unlisted_categories_of_the_columns_read():
    X = {
        "debt": [1, 2, 80],
        "age": [None, None, 30],
        "city": ["Hull", None, "York"],
        "n": [None] * 3,
    }
    model = parse(LIST + "column n: number").recount(X, ["low"] * 3)
    assert "column debt: number\ncolumn age: integer  [missing: 2]\n" in str(model)
    assert "column city: Leeds, York, ...  [missing: 1, other: 1]\n" in str(model)
    assert "column n: number\n" in str(model)
    assert str(parse(str(model))) == str(pickle.loads(pickle.dumps(model))) == str(model)
    assert has_fresh_counts(parse(str(model)).program)
    assert not has_fresh_counts(parse(str(model).replace("missing: 2", "missing: 1")).program)


@pytest.mark.parametrize("text", [LIST, CARD])
@pytest.mark.parametrize("n_rows", [1, 20, 3000])
def test_more_rows_of_the_same_kind_raise_no_alarm(text, n_rows):
    model = counted(text)
    assert not any(model.monitor(*clients(n_rows, seed)).has_moved for seed in range(1, 11))


def test_rules_that_fit_their_training_rows_too_well_raise_no_alarm():
    X, y = clients(1500, 0)
    tree = from_tree(DecisionTreeClassifier(random_state=0).fit(X["debt", "age"].to_pandas(), y))
    for model in tree, RipperClassifier().fit(X[:150], y[:150]).model_:
        assert not model.monitor(*clients(3000, 1)).has_moved


@pytest.mark.parametrize("text", [LIST, CARD])
def test_a_new_unit_a_blank_column_and_new_categories_are_named(text):
    model, (X, _) = counted(text), clients(500, 1)
    assert ("owing", "share") in found(model.monitor(X.with_columns(pl.col("debt") * 100)))
    assert ("age", "missing") in found(model.monitor(X.with_columns(age=None)))
    assert ("city", "other") in found(
        model.monitor(X.with_columns(pl.col("city").replace("Leeds", "LDS")))
    )


@pytest.mark.parametrize(("text", "measure"), [(LIST, "hit_rate"), (CARD, "class_rate")])
def test_a_halved_hit_rate_needs_labels_to_be_seen(text, measure):
    model, (X, y) = counted(text), clients(600, 1, owing=85)
    assert not model.monitor(X).has_moved
    [move] = [move for move in model.monitor(X, y).moves if move.name == "owing"]
    assert move.measure == measure
    assert (move.before, move.now) == pytest.approx((0.9, 0.5), abs=0.07)


def test_a_sure_but_tiny_move_is_no_alarm():
    model = parse("if x > 0 then y = a\notherwise y = b").recount(
        {"x": [0, 1] * 50_000}, ["b", "a"] * 50_000
    )
    assert not model.monitor({"x": np.arange(100_000) - 47_999}).has_moved
    assert model.monitor({"x": np.arange(100_000) - 39_999}).has_moved


def test_small_counts_get_fishers_exact_test():
    assert p_value(Rate(0, 4), Rate(1, 4)) == pytest.approx(2 / 70)


def test_a_number_is_watched_by_its_shares_and_its_error():
    X, new = clients(1000, 0)[0], clients(1000, 1)[0]
    model = parse(PRICE).recount(X, prices(X, 0))
    assert not model.monitor(new, prices(new, 1)).has_moved
    assert found(model.monitor(new, prices(new, 1, step=8))) == {("price", "error")}
    assert found(model.monitor(new.with_columns(pl.col("debt") * 2))) == {("s1", "share")}


@pytest.mark.parametrize("heavy", [20, 2000.5])
def test_weighted_counts_are_compared_only_with_weighted_rows(heavy):
    def weighed(seed, **more):
        X, y = clients(2000, seed, **more)
        return {"X": X, "y": y, "sample_weight": np.where(y == "high", heavy, 1)}

    model = parse(LIST).recount(**weighed(0))
    assert not any(model.monitor(**weighed(seed)).has_moved for seed in range(1, 11))
    assert model.monitor(**weighed(1, owing=50)).has_moved
    unweighted = model.monitor(*clients(2000, 1))
    assert not unweighted.has_moved
    assert "--weight" in str(unweighted)


def test_a_file_of_format_1_has_no_baseline_for_its_gaps():
    lines = str(counted()).splitlines()[:-2]
    text = "\n".join(line.split("  [")[0] if line.startswith("column") else line for line in lines)
    text += "\nformat 1\n"
    result = parse(f"{text}fingerprint {fingerprint(parse(text).program)}").monitor(
        *clients(2000, 1)
    )
    assert not result.has_moved
    assert "format 1" in str(result)


@pytest.mark.parametrize("edit", [lambda _: LIST, lambda text: text.replace("> 70", "> 75")])
def test_absent_or_stale_counts_get_advice_to_recount(edit):
    with pytest.raises(RuleError, match="symrules recount"):
        parse(edit(str(counted()))).monitor(clients(10, 1)[0])


def test_no_rows_are_no_all_clear():
    with pytest.raises(DataError, match="no rows"):
        counted().monitor(clients(10, 1)[0][:0])


def test_the_command_uses_labels_if_there_are_any_and_exits_with_1_on_a_move(run, write):
    write("m.rules", str(counted()))
    X, y = clients(600, 1, owing=85)
    X.write_csv("inputs.csv")
    X.with_columns(risk=y).write_csv("labelled.csv")
    assert "No move found" in run("monitor", "m.rules", "inputs.csv").stdout
    result = json.loads(run("monitor", "m.rules", "labelled.csv", "--json", status=1).stdout)
    assert result["has_moved"]
    assert {"name": "owing", "measure": "hit_rate"}.items() <= result["moves"][0].items()


def test_the_report_compares_only_rows_that_were_not_counted():
    model = counted()
    assert "Against the counted rows" not in model.report(*clients(2000, 0))
    assert "The data has moved" in model.report(*clients(600, 1, owing=85))
