"""What learning should not learn from: identifiers, leaks, and a target without classes."""

import warnings

import numpy as np
import pytest

from symrules import C45Classifier, DataError, ReclaRegressor, RipperClassifier, compare
from symrules.analysis.identifiers import identifiers
from symrules.data.frames.tables import to_table

RNG = np.random.default_rng(0)
COUNT, NOISE = np.arange(200), RNG.random(200)
SORTED = np.where(COUNT < 100, "a", "b")


def found(column, name="obs"):
    return identifiers(to_table({name: column, "noise": NOISE[: len(column)]}))


def notices(estimator, X, y):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        estimator.fit(X, y)
    return " ".join(str(each.message) for each in caught)


def test_distinct_text_and_distinct_whole_numbers_named_like_ids_are_identifiers():
    ids = ["id", "loan_id", "PassengerId", "ID number", "Unnamed: 0"]
    columns = dict.fromkeys([*ids, "paid", "humid", "price index"], COUNT[:40] * 7)
    table = to_table(columns | {"name": [f"n{n}" for n in range(40)], "branch_id": COUNT[:40] // 2})
    assert identifiers(table) == [*ids, "name"]
    assert identifiers(table.take(slice(10))) == ids


@pytest.mark.parametrize(
    "counter",
    [
        COUNT[:20],
        COUNT + 1.0,
        5000 - COUNT,
        RNG.permutation(200),
        RNG.permutation(400)[:200],
        np.r_[0:50, 1000:1050, 9000:9050],
        np.r_[COUNT[:190], 5, 6],
        np.where(COUNT % 17, COUNT, np.nan),
    ],
)
def test_a_counter_is_an_identifier_under_any_name(counter):
    assert found(counter) == ["obs"] and found(counter, "S.No") == ["S.No"]


@pytest.mark.parametrize("n_rows", [20, 50, 200])
@pytest.mark.parametrize("spread", [30, 100, 500, 100_000])
def test_a_measurement_is_no_counter(n_rows, spread):
    assert not any(map(found, np.random.default_rng(1).integers(spread, size=(50, n_rows))))


def test_a_counter_stays_if_it_is_short_or_time_or_all_there_is():
    assert found(COUNT[:12]) == found(COUNT, "year") == found(COUNT, "Age (years)") == []
    assert RipperClassifier().fit({"x": COUNT}, SORTED).score({"x": COUNT}, SORTED) == 1


def test_no_rule_tests_a_counter_even_where_few_rows_have_a_target():
    labels = np.where(COUNT % 4, None, SORTED)
    model = C45Classifier().fit({"x0": COUNT, "noise": NOISE}, labels).model_
    assert "x0" not in [column.name for column in model.program.inputs()]


def test_a_counter_is_left_out_of_folds_that_are_too_short_to_show_it():
    X, y = {"obs": COUNT[:24], "flat": [1] * 24}, SORTED[88:112]
    assert compare(X, y, "c45", folds=2).scores["c45"].error == 0.5


@pytest.mark.parametrize("keys", [COUNT[:10], COUNT[:10] * 37 + 5, [f"t{n}" for n in range(10)]])
def test_a_key_that_knowledge_looks_up_is_left_out_of_ten_rows(keys, write):
    facts = "".join(f"long({key}).\n" for key in keys[:4])
    concept = "concept(big).\nbig(C) :- value(C, train, T), long(T).\n"
    estimator = C45Classifier(knowledge=write("k.pl", concept + facts))
    assert 'identifiers: "train"' in notices(estimator, {"train": keys}, SORTED[95:105])


def test_a_number_that_knowledge_computes_with_is_no_key(write):
    knowledge = write("k.pl", "concept(rich).\nrich(C) :- value(C, pay, P), P > 116.\n")
    X = {"pay": COUNT[:10] * 37 + 5}
    assert "identifiers" not in notices(C45Classifier(knowledge=knowledge), X, SORTED[95:105])


def test_a_target_that_hardly_repeats_is_refused_without_quoting_it():
    emails = [f"person{n % 190}@example.org" for n in COUNT]
    with pytest.raises(DataError, match=r"190 different values.*--target") as error:
        RipperClassifier().fit({"noise": NOISE}, emails)
    assert "example" not in str(error.value)
    assert len(C45Classifier().fit({"noise": NOISE}, COUNT // 2).classes_) == 100


@pytest.mark.parametrize(
    "leak",
    [
        SORTED,
        np.where(COUNT % 50, SORTED == "a", SORTED == "b"),
        np.where(SORTED == "a", 7.5, np.nan),
        np.where(SORTED == "a", NOISE, np.nan),
        np.where(SORTED == "a", "closed", "open"),
    ],
)
def test_a_column_that_all_but_equals_the_classes_may_be_a_leak(leak):
    assert '"after" all but' in notices(RipperClassifier(), {"n": NOISE, "after": leak}, SORTED)


def test_a_perfect_threshold_and_a_strong_column_are_no_leaks():
    strong = np.where(COUNT % 10, SORTED == "a", SORTED == "b")
    assert "leak" not in notices(RipperClassifier(), {"n": NOISE}, NOISE > 0.5)
    assert "leak" not in notices(RipperClassifier(), {"strong": strong}, SORTED)


@pytest.mark.parametrize(
    ("column", "is_leak"),
    [(NOISE, True), (-np.log(NOISE), True), (NOISE + RNG.normal(0, 0.1, 200), False)],
)
def test_a_column_that_orders_rows_as_a_numeric_target_does_may_be_a_leak(column, is_leak):
    regressor = ReclaRegressor(splitting="ep", search="vni", max_intervals=4, folds=2)
    assert ("leak" in notices(regressor, {"x": column}, NOISE)) == is_leak
