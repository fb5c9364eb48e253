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


@pytest.mark.parametrize("known", ["[agee = 1]", "[age = old]", "[housing > 1]", "[age = _]", "1"])
def test_nonsense_is_an_error(known):
    with pytest.raises(PrologError):
        MODEL.query(f"possible({known}, _)")
