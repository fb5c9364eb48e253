"""What tests mean, worked by hand, in both engines."""

import math
from datetime import date

import pytest

from symrules import parse


@pytest.fixture(params=["prolog", "numpy"])
def holds(request):
    def evaluate(test, values, preamble=""):
        model = parse(f"{preamble}\nif {test} then y = true\notherwise y = false")
        rows = [value if isinstance(value, dict) else {"x": value} for value in values]
        return model.predict(rows, engine=request.param).tolist()

    return evaluate


@pytest.mark.parametrize(
    "test", ["x = 1", "x != 1", "x < 1", "x in {1}", "x not in {1}", "x != a", "x + 1 > 0"]
)
def test_a_test_on_a_missing_value_fails_and_its_negation_holds(holds, test):
    assert holds(test, [None]) == [False]
    assert holds(f"not {test}", [None]) == [True]


@pytest.mark.parametrize(
    ("test", "at_18", "at_65"),
    [
        ("18 < x < 65", False, False),
        ("18 <= x < 65", True, False),
        ("18 < x <= 65", False, True),
        ("65 >= x >= 18", True, True),
    ],
)
def test_a_range_is_exact_at_its_ends(holds, test, at_18, at_65):
    assert holds(test, [17, 18, 40, 65, 66]) == [False, at_18, True, at_65, False]


def test_signs_exponents_and_infinity_pass_through(holds):
    values = [-math.inf, -3e-6, 1e-6, 4e-5, 7, math.inf]
    assert holds("-3e-6 < x <= 4e-5", values) == [False, False, True, True, False, False]
    assert holds("x >= 1e999", values) == [False] * 5 + [True]


def test_an_unseen_category_passes_only_inequality(holds):
    assert holds("x != a", ["new"]) == holds("x not in {a, b}", ["new"]) == [True]
    assert holds("x = a", ["new"]) == [False]


def test_division_by_zero_and_overflow_give_a_missing_value(holds):
    assert holds("1 / x is missing", [0, 2, 5e-324]) == [True, False, True]
    assert holds("1 / (1 / x) = 0", [0]) == [False]


def test_whole_numbers_divide_as_floats(holds):
    assert holds("x / z = 3.5", [{"x": 7, "z": 2}]) == [True]


def test_codes_are_text_in_a_declared_column(holds):
    assert holds("x = 01", ["01", "1", "02"], "column x: 01, 02, 1") == [True, False, False]


def test_two_columns_compare_by_their_text(holds):
    rows = [{"x": "a", "z": "a"}, {"x": "b", "z": "a"}, {"x": None, "z": None}]
    assert holds("x = `z`", rows) == [True, False, False]


@pytest.mark.parametrize(
    "declaration", ["", "column x: text", "column x: Irán, Peru", "column x: Peru, ..."]
)
@pytest.mark.parametrize("test", ["x = Irán", "x in {Irán}", "not x != Irán", "c = Irán"])
def test_case_spacing_and_unicode_form_never_tell_categories_apart(holds, test, declaration):
    spellings = ["Irán", "IRÁN", " irán\N{NO-BREAK SPACE}", "Ira\N{COMBINING ACUTE ACCENT}n"]
    preamble = f"{declaration}\ndefine c as x"
    assert holds(test, [*spellings, "Peru"], preamble) == [True] * 4 + [False]


def test_twins_match_only_their_exact_spellings(holds):
    assert holds("x = ab", ["ab", "AB", "Ab"], "column x: ab, AB, ...") == [True, False, False]


def test_two_columns_are_equal_in_any_spelling(holds):
    pairs = [("New York", "newyork"), ("É", "é"), ("1.0", "1"), ("É", "e"), ("ß", "ss")]
    rows = [{"x": x, "z": z} for x, z in pairs]
    assert holds("x = `z`", rows) == [True, True, True, False, False]
    assert holds("x != `z`", rows) == [False, False, False, True, True]


def test_dates_are_ordered_and_subtract_to_days(holds):
    days = [date(2024, 2, 29), date(2024, 3, 1)]
    assert holds("x >= 2024-03-01", days) == [False, True]
    assert holds("x - 2024-02-28 = 2", days, "column x: date") == [False, True]


@pytest.mark.parametrize("name", ["length", "atom", "value", "classify", "succ", "`is`", "`;`"])
def test_a_define_may_have_the_name_of_a_prolog_predicate(holds, name):
    assert holds(f"{name} > 1", [0, 1], f"define {name} as x * 2") == [False, True]
    assert holds(name, [0, 1], f"define {name} as x > 0") == [False, True]


def test_a_list_longer_than_a_block_keeps_its_order():
    rules = "".join(f"if x <= {n} then y = {n}\n" for n in range(1_200))
    model, values = parse(f"{rules}otherwise y = -1"), [0, 499, 500, 501, 1_199, 1_200]
    for engine in ("prolog", "numpy"):
        assert model.predict({"x": values}, engine=engine).tolist() == [*values[:-1], -1]
