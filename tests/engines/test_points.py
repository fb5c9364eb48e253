"""Scores on examples worked by hand."""

import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

from symrules import parse, predict_dask
from symrules.cli.commands.predict import command as predict
from symrules.engines.decider import Decider
from symrules.errors import RuleError

CARD = """\
target y: no, refer, yes
score points = -20, odds of yes double every 20
if late >= 1 then points += 20
if late >= 2 then points += 40
if points > 0 then y = yes
if points = 0 then y = refer
otherwise y = no
"""
PRICE = """\
target price: number
score price = 100, from 50 to 300
price += 0.5 * area
if area is missing then price -= 0.25
if area = 1 then price = 7
"""
LATE = {"late": [0, 1, 2, None]}
each_engine = pytest.mark.parametrize("engine", ["prolog", "numpy"])


@each_engine
def test_odds_give_each_row_its_probabilities_without_counts(engine):
    model = parse(CARD)
    assert model.points(LATE, engine=engine).tolist() == [-20, 0, 40, -20]
    chances = np.array([1 / 3, 1 / 2, 4 / 5, 1 / 3])
    expected = np.column_stack([1 - chances, 0 * chances, chances])
    assert model.predict_proba(LATE, engine=engine) == pytest.approx(expected)
    assert model.decisions(LATE, engine).confidence == pytest.approx([2 / 3, 0, 4 / 5, 2 / 3])


@each_engine
def test_a_numeric_score_skips_missing_amounts_keeps_its_bounds_and_comes_last(engine):
    areas = {"area": [10, None, 1000, -1000, np.inf, 1]}
    assert parse(PRICE).predict(areas, engine=engine).tolist() == [105, 99.75, 300, 50, 100, 7]
    assert parse(PRICE).points(areas, engine=engine)[-1] == 100.5


def test_a_query_gives_the_number_and_the_rules_that_add_to_it():
    goal = "classify([area=10], Price), adds(price, Rule, [area=10], Amount)"
    assert parse(PRICE).query(goal) == [{"Price": 105, "Rule": "s1", "Amount": 5}]


def test_score_rules_read_prolog_concepts_and_features(write):
    write(
        "known.pl",
        "concept(big). feature(twice).\n"
        "big(Case) :- value(Case, area, Area), Area > 5.\n"
        "twice(Case, Twice) :- value(Case, area, Area), Twice is 2 * Area.\n",
    )
    model = parse('use "known.pl"\ntarget p: number\nscore p = 1\nif big then p += 0.5 * twice')
    areas = {"area": [10, 2, None]}
    assert model.predict(areas).tolist() == [11, 1, 1]
    assert model.recount(areas, [1, 2, 3]).program.file.score_rules[0].counts == (("rows", 1),)


def test_a_long_list_may_test_a_long_score():
    adds = "".join(f"if x > {n} then points += 1\n" for n in range(1200))
    cuts = "".join(f"if points = {n} then y = {n}\n" for n in range(1100))
    model = parse(f"score points = 0\n{adds}{cuts}otherwise y = -1")
    assert model.predict({"x": [3, 500, 1001, 1150]}).tolist() == [3, 500, 1001, -1]


@each_engine
def test_a_ban_on_a_score_is_enforced_on_each_row(engine):
    decider = Decider(parse(CARD + "never refer if points >= 0").program)
    assert decider.run({"late": 2}, engine).predictions.tolist() == ["yes"]
    with pytest.raises(RuleError, match="gives refer on row 2"):
        decider.run(LATE, engine)


def test_a_model_without_a_score_has_no_points():
    with pytest.raises(RuleError, match="has no score"):
        parse("otherwise y = a").points(LATE)


def test_dask_gives_the_points():
    frame = dd.from_pandas(pd.DataFrame(LATE), npartitions=2)
    assert predict_dask(parse(CARD), frame).compute()["points"].tolist() == [-20, 0, 40, -20]


def test_predict_writes_exact_points_in_every_format(write):
    write("card.rules", CARD.replace("+= 40", "+= 1234567"))
    write("rows.csv", "late\n2\n0\n2\n")

    def output(*options):
        return CliRunner().invoke(predict, ["card.rules", "rows.csv", *options]).stdout

    assert output().splitlines()[:2] == ["prediction,rule,confidence,points", "yes,r1,1,1234567"]
    expected = [1234567, -20, 1234567]
    assert [row["points"] for row in json.loads(output("--json"))] == expected
    output("-o", "out.parquet")
    points = pl.read_parquet("out.parquet")["points"]
    assert (points.to_list(), points.dtype) == (expected, pl.Int64)
