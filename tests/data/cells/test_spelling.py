from datetime import datetime
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symrules.data.cells.conversion import iso_days
from symrules.data.cells.spelling import folded, readings
from symrules.schema import Kind, to_days


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("12", 12, 12),
        ("-3.5", -3.5, None),
        (",5", None, 0.5),
        ("1,234", 1234, 1.234),
        ("1.234", 1.234, 1234),
        ("0,123", None, 0.123),
        ("1,234.5", 1234.5, None),
        ("1.234.567", None, 1234567),
        ("1\N{NO-BREAK SPACE}234,5", None, 1234.5),
        ("1'234.5", 1234.5, None),
        ("12,34,567", 1234567, None),
        ("2E-7", 2e-7, 2e-7),
        ("\N{MINUS SIGN}4", -4, -4),
        ("(4)", -4, -4),
        ("4-", -4, -4),
        ("\N{FULLWIDTH DIGIT SEVEN}", 7, 7),
        ("-$1,200.50", -1200.5, None),
        ("7.1 %", 0.071, None),
        ("-Inf", -inf, -inf),
        *((text, None, None) for text in ("1_000", "0x10", "1-2", "--1", "1,2,3", "$", ".", "e5")),
    ],
)
def test_a_number_has_a_reading_for_each_decimal_mark_that_fits(text, with_point, with_comma):
    found = readings(text, Kind.NUMBER)
    assert (found.get("."), found.get(",")) == (with_point, with_comma)


@given(st.floats(allow_nan=False))
def test_a_printed_float_reads_back_exactly(number):
    assert readings(repr(number), Kind.NUMBER)["."] == number


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "25-03-2024"),
        *("25 Mar 2024", "25-MAR-24", "March 25th, 2024", "3/25/24 12:00 AM"),
        *("2024-03-25T02:00+02:00", "2024-03-25 00:00:00 UTC", "2024-03-25T00:00:00.0009Z"),
    ],
)
def test_spellings_of_one_date(text):
    assert set(readings(text, Kind.DATE).values()) == {to_days(datetime(2024, 3, 25))}


@pytest.mark.parametrize("text", ["2024-02-30", "1.2.10", "13/13/2024", "2024", "5 cats 2024"])
def test_what_is_no_date(text):
    assert not readings(text, Kind.DATE)


@given(st.datetimes())
def test_the_short_cut_for_timestamps_agrees_with_the_long_way(moment):
    text = moment.isoformat()
    assert iso_days([text]) == [readings(text, Kind.DATE)["dmy"]] == [to_days(moment)]


def test_folding_ignores_case_spacing_and_form_but_keeps_numbers_apart():
    assert folded(" Caf\u00e9  NOIR") == folded("cafe\u0301noir")
    assert folded("1 2") != folded("12")
