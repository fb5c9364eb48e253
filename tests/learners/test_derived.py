"""Tests on two columns, on sets of categories and on ordered categories."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from encoded import examples_of, learn, lines

from symrules import CompactRulesClassifier, parse
from symrules.data.frames.tables import to_table
from symrules.engines.numpy.evaluator import Evaluator
from symrules.language.printer import print_expression
from symrules.learners import examples as search
from symrules.learners.associations import with_gap_flags, with_sets
from symrules.learners.bitsets import cover, unpack
from symrules.learners.decoding import condition_of
from symrules.learners.derived import Pair, Scale
from symrules.learners.pairs import with_pairs
from symrules.rules import RuleFile

SIZES = ["tiny", "small", "medium", "large", "huge"]


def numbers(n_rows=600):
    return pl.DataFrame(np.random.default_rng(0).uniform(1, 100, (n_rows, 4)), list("abcd"))


def fitted(X, y, **options):
    return CompactRulesClassifier(**options).fit(X, y).model_


def first_test(model):
    return print_expression(model.program.rules[0].body)


@pytest.mark.parametrize(
    ("concept", "start"),
    [
        (pl.col("a") > pl.col("b"), ("a > b", "a < b")),
        (pl.col("a") - pl.col("c") > 20, "a - c "),
        (pl.col("b") + pl.col("d") > 90, "b + d "),
        (pl.col("a") / pl.col("d") > 2, "a / d "),
    ],
)
def test_a_concept_on_two_columns_is_one_test_and_two_conditions(concept, start):
    X = numbers()
    y = X.select(concept).to_series().to_numpy()
    model = fitted(X, y)
    assert (model.n_rules, model.n_conditions) == (1, 2)
    assert first_test(model).startswith(start)
    assert (model.predict(X) == y).mean() > 0.99


def test_dates_are_compared_by_the_days_between_them():
    ordered, wait = np.random.default_rng(0).integers([[300], [60]], size=(2, 500))
    days = {"ordered": ordered, "sent": ordered + wait}
    X = pl.DataFrame(
        {k: [date(2024, 1, 1) + timedelta(int(d)) for d in v] for k, v in days.items()}
    )
    model = fitted(X, wait > 30)
    assert first_test(model).startswith("sent - ordered ")
    assert (model.predict(X) == (wait > 30)).all()


@pytest.mark.parametrize("options", [{"pairs": False}, {"max_conditions": 1}])
def test_pairs_can_be_turned_off_and_obey_a_cap(options):
    X = numbers()
    model = fitted(X, X["a"] > X["b"], **options)
    assert model.n_rules > 0
    assert "a > b" not in str(model) and "a < b" not in str(model) and "a - b" not in str(model)


def test_single_columns_and_noise_get_no_derived_columns():
    rng = np.random.default_rng(1)
    shops = pl.Series([None if shop < 9 else f"s{shop}" for shop in rng.integers(90, size=600)])
    X = numbers().with_columns(shop=shops)
    examples = examples_of(X, rng.random(600) < 0.3)
    assert with_pairs(with_sets(with_gap_flags(examples)), rng).columns == examples.columns


def test_a_class_that_hangs_on_a_thousand_shops_is_one_set():
    rng = np.random.default_rng(0)
    shops, is_good = rng.integers(1000, size=15_000), rng.random(1000) < 0.3
    X = pl.DataFrame({"shop": [f"s{shop}" for shop in shops], "x": rng.random(15_000)})
    model = fitted(X, is_good[shops] ^ (rng.random(15_000) < 0.05))
    assert model.n_rules == 1
    assert (model.predict(X) == is_good[shops]).mean() > 0.995


@pytest.mark.parametrize("name", ["compact", "ripper", "c45", "oner"])
def test_ordered_categories_are_tested_by_ranges(name):
    sizes = pl.Series(SIZES * 20, dtype=pl.Enum(SIZES))
    examples = examples_of({"size": sizes}, sizes.is_in(SIZES[3:]), ordered=["size"])
    assert lines(learn(name, examples))[0] in (
        "if size in {large, huge} then y = true",
        "if size in {tiny, small, medium} then y = false",
    )


@pytest.mark.parametrize(
    ("text", "count"), [("a > b", 2), ("a / b > 2", 2), ("1 < a - b < 3", 4), ("2 * a > 3", 1)]
)
def test_a_comparison_counts_its_columns(text, count):
    assert parse(f"target y: p, q\nif {text} then y = p\notherwise y = q\n").n_conditions == count


def test_decoded_tests_cover_the_rows_that_their_codes_do_at_no_more_cost():
    """With gaps, zero divisors, and ratios that overflow."""
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(1, 40, size=(3, 900)).astype(float)
    shop, size = rng.integers(30, size=900), rng.integers(5, size=900)
    y = (a > b) + 2 * (a / c > 2) + 4 * (shop % 3 == 0)
    a[:40], y[:40] = np.nan, 8
    a[60:80], c[40:50], c[50:60] = 0, 0, 1e-310
    shops = [None if each == 7 else f"s{each}" for each in shop]
    sizes = pl.Series([SIZES[each] for each in size], dtype=pl.Enum(SIZES))
    X = pl.DataFrame({"a": a, "b": b, "c": c, "shop": shops, "size": sizes}, nan_to_null=True)
    examples = with_pairs(with_sets(with_gap_flags(examples_of(X, y, ordered=["size"]))), rng)
    assert {"a is missing", "a - b", "a / c"} <= {column.name for column in examples.columns}
    assert sum(isinstance(column, Scale) for column in examples.columns) > 1

    def random_test():
        column = int(rng.integers(len(examples.columns)))
        code = int(rng.integers(1, examples.n_levels[column]))
        if not examples.is_ordered[column]:
            is_text = examples.columns[column].name == "shop"
            return search.Test(column, search.Operator(rng.integers(1 + is_text)), code)
        if isinstance(examples.columns[column], Pair) and rng.random() < 0.5:
            code = max(1, int(examples.levels[column].searchsorted(0)) + int(rng.integers(2)))
        above = int(rng.integers(2))
        return search.Test(column, search.Operator(search.Operator.AT_MOST + above), code + above)

    evaluator = Evaluator(parse("target y: p\notherwise y = p\n").program, to_table(X))
    for _ in range(400):
        body = [random_test() for _ in range(rng.integers(1, 4))]
        condition, covered = condition_of(examples, body), unpack(cover(examples, body), 900)
        assert (evaluator.holds(condition) == covered).all(), print_expression(condition)
        if covered.any():
            assert RuleFile("y", ()).count_conditions(condition) <= sum(map(examples.cost, body))
