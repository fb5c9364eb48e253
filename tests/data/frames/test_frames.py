from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from tables import values

from symrules import DataError, SymrulesNotice
from symrules.data.frames.series import to_series
from symrules.data.frames.tables import to_table
from symrules.schema import Column, Kind
from symrules.support.threads import FEWEST_ROWS

COLUMNS = {
    "ward": ["b", "a", None, "None"],
    "age": [30, None, 50, 60],
    "dose": [0.5, np.inf, None, 2.0],
    "insured": [True, None, False, True],
    "seen": [datetime(2024, 3, 1), None, datetime(1960, 1, 1, 12), datetime(2024, 3, 2)],
}
TYPED = (
    Column("ward", Kind.TEXT, ("None", "a", "b")),
    Column("age", Kind.INTEGER),
    Column("dose", Kind.NUMBER),
    Column("insured", Kind.BOOLEAN, ("false", "true")),
    Column("seen", Kind.DATE),
)


@pytest.mark.parametrize(
    "hold",
    [
        dict,
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        lambda columns: pd.DataFrame(columns).astype({"ward": "category"}),
        lambda columns: pl.DataFrame(columns).cast({"ward": pl.Categorical}),
        lambda columns: pl.DataFrame(columns).to_dicts(),
        lambda columns: {name: to_series(cells) for name, cells in to_table(columns).cells.items()},
    ],
)
def test_every_container_gives_the_same_table(hold):
    table = to_table(hold(COLUMNS))
    assert table.columns == TYPED
    assert values(table) == COLUMNS


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.DataFrame])
def test_a_long_frame_keeps_a_value_that_occurs_once(hold):
    wards = ["a", "b"] * FEWEST_ROWS
    wards[1:3] = "rare", None
    table = to_table(hold({"ward": wards, "n": range(len(wards))}))
    assert values(table.take(slice(3))) == {"ward": ["a", "rare", None], "n": [0, 1, 2]}


@pytest.mark.parametrize("hold", [list, np.array, pd.DataFrame])
def test_the_columns_of_a_bare_table_are_numbered(hold):
    table = to_table(hold([[1.5, "a"], [2.5, "b"]]))
    assert values(table) == {"x0": [1.5, 2.5], "x1": ["a", "b"]}


def test_floats_are_not_copied_and_the_frame_is_not_changed():
    frame = pd.DataFrame(COLUMNS)
    table = to_table(frame)
    assert np.shares_memory(table.cells["dose"].array, frame["dose"].to_numpy())
    pd.testing.assert_frame_equal(frame, pd.DataFrame(COLUMNS))


def test_float32_is_widened_exactly():
    assert values(to_table(np.float32([[0.1]]))) == {"x0": [0.10000000149011612]}


def test_strings_and_names_in_a_frame_are_taken_as_they_are():
    columns = {"Age": ["01", "1", " a ", ""], "age": ["?", "NA", "a\nb", "e\u0301"]}
    assert values(to_table(pd.DataFrame(columns))) == columns


@pytest.mark.parametrize("hold", [dict, pd.DataFrame, pl.DataFrame])
def test_rarer_types(hold):
    moment = datetime(2024, 3, 1, 2, 0, 0, 1999, timezone(timedelta(hours=2))).astimezone(UTC)
    columns = {"zoned": [moment], "day": [date(1969, 1, 2)], "iso": ["2024-03-01"]}
    columns |= {"price": [Decimal("0.1")], "wait": [timedelta(hours=36)], "nothing": [None]}
    assert values(to_table(hold(columns))) == {
        "zoned": [datetime(2024, 3, 1, 0, 0, 0, 1000)],
        "day": [datetime(1969, 1, 2)],
        "iso": [datetime(2024, 3, 1)],
        "price": [0.1],
        "wait": [1.5],
        "nothing": [None],
    }


def test_bins_made_by_pandas_are_categories_in_their_own_order():
    table = to_table(pd.DataFrame({"bin": pd.cut([20, 3], [2, 10, 30])}))
    assert table.columns[0].categories == ("(2, 10]", "(10, 30]")


def test_numbers_never_turn_nominal_in_silence():
    with pytest.raises(DataError, match='row 3, column "x": "many" is not a number'):
        to_table({"x": [1, 2.5, "many", 4]})
    with pytest.warns(SymrulesNotice, match='column "x" is text, with values such as "0.5"'):
        to_table({"x": [f"{n}.5" for n in range(30)]})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros(3), "Reshape your data"),
        ([1, 2], "not a flat list"),
        ([[1, 2], [3]], "row 2 has 1 values"),
        ({"a": [1], "b": [1, 2]}, "from 1 to 2 values"),
        (np.array([[1j]]), "complex128 are not supported"),
        (sparse.eye(2), "sparse"),
        ("loans.csv", "read_table"),
        (None, "not NoneType"),
        (pl.DataFrame({"a": [[1]]}), 'column "a": a cell must be .* not list'),
        ({"a": [10**400]}, "too large"),
        (np.array([["12000-01-01"]], "datetime64[D]"), "years 1 to 9999"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), 'more than one column "a"'),
    ],
)
def test_what_is_no_table_is_refused_with_the_reason(data, message):
    with pytest.raises(DataError, match=message):
        to_table(data)
