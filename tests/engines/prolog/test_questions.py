import loans
import pytest

from symrules import parse
from symrules.errors import PrologError

MODEL = parse(loans.RULES)


def values(model, goal, *data):
    return [solution["X"] for solution in model.query(goal, *data)]


def test_unknown_is_not_missing():
    known = "age = 40, housing = own"
    assert values(MODEL, f"possible([{known}], X)") == ["high", "low"]
    assert values(MODEL, f"possible([{known}, missing('net income')], X)") == ["high"]


def test_known_may_name_defines_and_calculations():
    assert values(MODEL, "certain([senior, housing = rent], X)") == ["high"]
    goal = "certain([age = 20, debt / 'net income' =< 2, burden < 0.1], X)"
    assert values(MODEL, goal) == ["low"]


def test_evidence_classifies_as_claimed():
    assert values(MODEL, "possible([age = 20], X, _Case), classify(_Case, X)") == ["high", "low"]
    goal = "matters([age = 20], X, [_A, _B]), classify(_A, _C), \\+ classify(_B, _C)"
    assert values(MODEL, goal) == ["debt", "net income", "housing"]


def test_conditions_can_be_asked_about_in_turn():
    assert MODEL.query("forall(leads_to(_Class, _If), certain(_If, _Class))") == [{}]


def test_dates_are_written_as_dates():
    model = parse("if day > 2024-03-01 then y = a\notherwise y = b")
    assert values(model, "leads_to(a, [day > date(_, X, _)])") == [3]
    assert values(model, "certain([day = date(2024, 3, 1)], X)") == ["b"]


def test_a_row_may_stand_for_what_is_known():
    row = loans.ROW | {"id": "x1", "net income": None}
    assert values(MODEL, "case(1, _Row), matters(_Row, X)", [row]) == ["net income"]


def test_a_prolog_concept_leaves_the_evidence_open(write):
    write("k.pl", "concept(odd).\nodd(Case) :- value(Case, name, zed).")
    model = parse('use "k.pl"\nif odd then y = a\notherwise y = b')
    assert values(model, "possible([], a, open(X))") == ["knowledge"]
    assert values(model, "possible([name = zed], X)") == ["a"]


def test_a_define_keeps_its_name():
    model = parse("define possible as x + 1\nif possible > 2 then y = a\notherwise y = b")
    assert values(model, "possible([x = 1], X)") == [2]


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("matters([], agee)", "did you mean age"),
        ("matters([agee = 1], _)", "did you mean age"),
        ("possible([age = 30], 'Low')", "did you mean low"),
        ("certain([age = 30], lo)", "did you mean low"),
        ("leads_to(hihg, _)", "did you mean high"),
        ("leads_to(_, minr, _)", "did you mean minor"),
        ("possible([housing = rnt], _)", "did you mean rent"),
        ("possible([not(in(housing, [own, rnt]))], _)", "did you mean rent"),
        ("possible([senor], _)", "did you mean senior"),
        ("possible([dept / age > 1], _)", "did you mean debt"),
        ("possible([age - 10], _)", "not a condition"),
        ("possible([age = A], _), A = 10", "instantiated"),
        ("matters([_], _)", "instantiated"),
        ("possible([age = 1|_], _)", "instantiated"),
    ],
)
def test_a_wrong_name_or_an_unbound_value_is_an_error(goal, message):
    with pytest.raises(PrologError, match=message):
        MODEL.query(goal)


def test_a_define_matters_where_it_decides_a_rule():
    model = parse(
        "define burden as debt / income\ndefine old as age > 65\ndefine spare as debt * 2\n"
        "if burden > 0.4 or old then y = a\notherwise y = b"
    )
    for name in "burden", "old":
        goal = f"matters([], {name}, [_A, _B]), classify(_A, _C), \\+ classify(_B, _C)"
        assert model.query(goal) == [{}]
    assert model.query("matters([], spare) ; matters([old], burden)") == []


def test_a_number_stands_for_the_outcome_that_equals_it():
    model = parse("target y: number\nif x > 1 then y = 2\notherwise y = 0.5")
    assert model.query("certain([x = 3], 2), certain([x = 3], 2.0), \\+ possible([], 7)") == [{}]


@pytest.mark.parametrize(
    "column", ["", "column c: text", "column c: Iran, Peru", "column c: Peru, ..."]
)
def test_a_category_is_known_in_any_spelling(column):
    model = parse(f"{column}\nif c = Iran then y = a\notherwise y = b")
    for spelling in "iran", "' IRAN '", '"Iran"':
        assert values(model, f"possible([c = {spelling}], X)") == ["a"]


def test_categories_that_are_not_listed_match_by_key_too():
    model = parse("column c: Other, ...\nif c = Other then y = a\notherwise y = b")
    assert values(model, "possible([c = 'Rome', c = rome], X)") == ["b"]
    assert values(model, "possible([], X, _Case), classify(_Case, X)") == ["a", "b"]


def test_two_columns_are_equal_by_key_though_twins_are_apart():
    header = "column p: a, A, b\ncolumn q: a, B\n"
    model = parse(header + "if p = `q` then y = same\notherwise y = apart")
    assert values(model, "possible([p = b, q = b], X)") == ["same"]
    assert values(model, "possible([p \\= a, p \\= b, q = a], X)") == ["same", "apart"]
    assert values(model, "possible([p = a, p = 'A'], X)") == []


def test_a_gap_code_is_missing():
    model = parse("column x: number (missing 4)\nif x < 5 then y = a\notherwise y = b")
    assert values(model, "possible([x = 4], X)") == ["b"]
    assert values(model, "possible([x >= 4, x =< 4], X)") == []
    assert values(model, "possible([], X, _Case), classify(_Case, X)") == ["a", "b"]


def test_a_category_that_is_spelled_as_a_gap_code_has_other_spellings():
    model = parse("column c: text (missing none)\nif c = none then y = a\notherwise y = b")
    assert values(model, "possible([], X, _Case), classify(_Case, X)") == ["a", "b"]
    assert values(model, "possible([c = none], X) ; possible([c = 'NONE'], X)") == ["b", "a"]


def test_a_comparison_of_two_columns_can_be_asked_about_in_turn():
    model = parse("if x > z then y = a\nif x = `z` then y = b\notherwise y = c")
    assert model.query("forall(leads_to(_Class, _If), certain(_If, _Class))") == [{}]


@pytest.mark.parametrize("known", ["[agee = 1]", "[age = old]", "[housing > 1]", "[age = _]", "1"])
def test_nonsense_is_an_error(known):
    with pytest.raises(PrologError):
        MODEL.query(f"possible({known}, _)")
