import warnings
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import values

from symrules import DataError, SymrulesNotice
from symrules.data.conform import conform
from symrules.data.files.reader import Source
from symrules.data.frames.tables import to_table
from symrules.engines.one_row import conform_row
from symrules.schema import Column, Kind

AGE = Column("age", Kind.INTEGER)
HOUSING = Column("housing", Kind.TEXT, ("own", "café", "01", "02", "1"))
ANY_TEXT = Column("note", Kind.TEXT)
MEMBER = Column("member", Kind.BOOLEAN)
OPENED = Column("opened", Kind.DATE)

pytestmark = pytest.mark.filterwarnings("error")


def cells(column, given):
    return values(conform({column.name: given}, [column]))[column.name]


def test_only_wanted_columns_are_read_in_any_order_and_letter_case():
    frame = pl.DataFrame({"Housing ": ["own"], "unreadable": [[1]], "AGE": [17.5]})
    assert values(conform(frame, [AGE, HOUSING])) == {"age": [17.5], "housing": ["own"]}


@pytest.mark.parametrize(
    ("row", "order"), [({"Age": 1, "AGE": 2}, ()), ({"Age": 1}, ("age", "Age")), ({"aeg": 1}, ())]
)
@pytest.mark.parametrize("read", [conform, conform_row])
def test_a_column_that_is_absent_or_in_doubt_is_an_error(read, row, order):
    with pytest.raises(DataError, match='has no column "age"'):
        read(row, [AGE], order)


def test_a_bare_array_has_the_models_columns():
    assert values(conform(np.array([[1, 2]]), [AGE], ["debt", "age"])) == {"age": [2]}
    with pytest.raises(DataError, match="has 1 columns, but the model has 2"):
        conform(np.array([[1]]), [AGE], ["debt", "age"])


def test_a_row_may_be_a_dict_or_a_series():
    row = {"age": 30, "housing": "own"}
    for held in (row, pd.Series(row), [row]):
        assert values(conform(held, [HOUSING, AGE])) == {"housing": ["own"], "age": [30]}


def test_no_rows_and_no_columns_keep_their_length():
    assert values(conform([], [AGE])) == {"age": []}
    assert conform([{"age": 1}] * 3, []).n_rows == 3


def test_categories_match_despite_case_spacing_and_unicode_form():
    assert cells(HOUSING, ["OWN ", "cafe\u0301"]) == ["own", "café"]


def test_codes_stay_apart_and_numbers_find_theirs():
    assert cells(HOUSING, ["01", "02", "1", "1.0"]) == ["01", "02", "1", "1"]
    assert cells(HOUSING, np.array([1.0, 2.0, np.nan])) == ["1", "02", None]


def test_a_spelling_that_fits_two_categories_is_unseen():
    gene = Column("gene", Kind.TEXT, ("Aa", "AA"))
    with pytest.warns(SymrulesNotice, match=r'3 rows in column "gene" \("aa", "b"\)'):
        table = conform({"gene": ["aa", "AA", "b", "aa"]}, [gene])
    assert table.columns[0].categories == ("Aa", "AA", "aa", "b")
    assert table.cells["gene"].array.tolist() == [2, 1, 3, 2]
    assert values(conform(table, [gene])) == values(table)


def test_a_partial_list_matches_spellings_but_finds_nothing_unseen(write):
    column = Column("housing", Kind.TEXT, ("own",), is_partial=True)
    source = Source(write("t.csv", "housing\nOWN\nboat\nNA\n?\n"))
    assert values(conform(source, [column])) == {"housing": ["own", "boat", "NA", None]}
    assert conform_row({"housing": "boat"}, [column]) == ["boat"]


def test_a_value_that_all_but_matches_a_partial_list_gets_a_notice():
    column = Column("town", Kind.TEXT, ("Rome",), is_partial=True)
    with pytest.warns(SymrulesNotice, match='"Rome." in column "town" does not match "Rome"'):
        assert cells(column, ["Bern", "Rome."]) == ["Bern", "Rome."]


def test_a_table_is_matched_afresh_unless_it_was_read_as_this_very_column():
    table = to_table({"country": ["Iran", "iran"]})
    column = Column("country", Kind.TEXT, ("Iran",), is_partial=True)
    assert values(conform(table, [column])) == {"country": ["Iran", "Iran"]}


def test_a_column_that_is_blank_in_all_of_several_rows_gets_one_notice(write):
    for data in ({"age": [None, None]}, Source(write("t.csv", "age,y\n,a\nNA,b\n"))):
        with pytest.warns(SymrulesNotice, match='"age" is blank in all 2 rows') as caught:
            conform(conform(data, [AGE]), [AGE])
        assert len(caught) == 1
    assert (cells(AGE, [None]), cells(AGE, [None, 1])) == ([None], [None, 1])


def test_a_category_without_rows_is_not_reported():
    assert cells(HOUSING, pd.Series(pd.Categorical(["own"], ["boat", "own"]))) == ["own"]


def test_a_text_column_without_categories_admits_anything():
    given = [1.0, 1, True, "NA", 2.5, date(2024, 3, 1)]
    assert cells(ANY_TEXT, given) == ["1", "1", "true", "NA", "2.5", "2024-03-01"]


@pytest.mark.parametrize("series", [pl.Series, lambda ids: pd.Series(ids, dtype="Int64")])
def test_long_codes_survive_a_gap_beside_them(series):
    assert cells(ANY_TEXT, series([2**53 + 1, None])) == ["9007199254740993", None]


def test_text_is_read_as_the_wanted_type():
    assert cells(AGE, ["12", " 1.5", "NA", "inf"]) == [12, 1.5, None, np.inf]
    assert cells(MEMBER, ["Yes", 0, "TRUE", None]) == [True, False, True, None]
    assert cells(OPENED, ["25/03/2024"]) == [datetime(2024, 3, 25)]


@pytest.mark.parametrize(
    ("column", "given", "fault"),
    [
        (AGE, [1, "old", "aged"], '"old" is not a number'),
        (AGE, ["1,5", "1,234"], '"1,234" may have decimals or thousands'),
        (OPENED, ["25/03/2024", "04/03/2024"], '"04/03/2024" may have the day or the month first'),
        (OPENED, np.array([np.nan, 45000]), '"45000" is not a date'),
        (OPENED, [None, datetime.fromisoformat("9999-12-31T23:00-05:00")], ".* outside the years"),
        (MEMBER, [1, 2], '"2" is not true or false'),
    ],
)
def test_the_first_cell_that_does_not_fit_is_named_whatever_its_neighbours(column, given, fault):
    with pytest.raises(DataError, match=f'row 2, column "{column.name}": {fault}'):
        cells(column, given)


CELLS = st.one_of(
    st.sampled_from([None, pd.NA, "OWN", "01", "1,5", "NA", "", "yes", "2024-03-01", np.int8(2)]),
    st.floats() | st.integers() | st.booleans() | st.dates() | st.datetimes(),
)


def _outcome(read):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            return read(), [str(each.message) for each in caught]
        except DataError as error:
            return str(error)


@pytest.mark.parametrize("column", [AGE, HOUSING, ANY_TEXT, MEMBER, OPENED], ids=lambda c: c.name)
@given(cell=CELLS)
def test_one_row_means_what_it_does_in_a_table(column, cell):
    def through_table():
        [result] = conform([{column.name: cell}], [column]).cells.values()
        if not result.known[0]:
            return [None]
        code = result.array[0]
        return [code if column.kind.is_ordered else result.column.categories[code]]

    assert _outcome(lambda: conform_row({column.name: cell}, [column])) == _outcome(through_table)
