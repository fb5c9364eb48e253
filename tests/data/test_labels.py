import numpy as np
import pandas as pd
import polars as pl
import pytest

from symrules import DataError
from symrules.data.labels import conform_labels, to_labels
from symrules.schema import Target, label_key
from symrules.training.task import is_regression


@pytest.mark.parametrize("hold", [list, np.array, pd.Series, pl.Series, pd.Categorical])
@pytest.mark.parametrize("pair", [(0, 1), (0.0, 1.0), ("0", "1"), (False, True), ("?", "True")])
def test_labels_keep_their_value_and_type(hold, pair):
    labels = to_labels(hold([pair[1], pair[0], pair[1]]))
    assert list(map(label_key, labels.classes)) == list(map(label_key, pair))
    assert labels.indices.tolist() == [1, 0, 1]


@pytest.mark.parametrize("hold", [list, pl.Series, lambda y: pd.Series(y, dtype="Int64")])
def test_a_gap_leaves_whole_labels_whole(hold):
    assert repr(to_labels(hold([1, None, 0])).classes) == "(0, 1)"


def test_equal_labels_of_different_types_stay_apart():
    assert len(to_labels([1, 1.0, "1", True, "true"]).classes) == 5


def test_a_gap_and_a_category_without_rows_are_no_classes():
    labels = to_labels(pd.Series(pd.Categorical(["b", None, "a"], ["c", "b", "a"]), name="risk"))
    assert (labels.name, labels.classes) == ("risk", ("a", "b"))
    assert labels.indices.tolist() == [1, -1, 0]


def test_a_table_of_one_column_will_do():
    assert to_labels(pl.DataFrame({"risk": ["a"]})).name == "risk"
    assert to_labels(np.array([[2], [1]])).classes == (1, 2)


def test_numeric_labels_are_the_distinct_floats():
    labels = to_labels(to_labels([10, None, 9, 10]), numeric=True)
    assert (repr(labels.classes), labels.indices.tolist()) == ("(9.0, 10.0)", [1, -1, 0, 1])


@pytest.mark.parametrize(
    ("y", "expected"),
    [(range(20), False), (range(21), True), ([1.0, 2.0], False), ([0.5], True), (["0.5"], False)],
)
def test_fractions_or_many_numbers_mean_regression(y, expected):
    assert is_regression(to_labels(y)) is expected


def test_labels_are_matched_to_a_models_classes_and_new_ones_follow():
    labels = conform_labels([1.0, 7, "LOW", None, "1"], Target("y", ("low", "1")))
    assert (labels.classes, labels.indices.tolist()) == (("low", "1", 7), [1, 2, 0, -1, 1])


@pytest.mark.parametrize(
    ("y", "message"),
    [(None, "not NoneType"), (np.eye(2), "one column"), ([np.inf], "infinity"), (["a"], "number")],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(DataError, match=message):
        to_labels(y, numeric=True)
