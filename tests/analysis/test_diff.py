import json

import pytest

from symrules import parse

pytestmark = pytest.mark.filterwarnings("ignore::symrules.errors.SymrulesNotice")

A, B, C = "if x > 3 then y = a", "if z > 3 then y = a", "last: if x < 0 then y = b"


def model(*statements):
    return parse("\n".join([*statements, "otherwise y = c"]))


@pytest.mark.parametrize(
    ("new", "edits", "equivalent"),
    [
        ([A + "  # why", B, C], [], True),
        ([B, A, C], [("moved", "r2")], True),
        (["if x > 9 then y = a", A, B, C], [("added", "r1")], True),
        ([f"big: {A}", B, C], [("changed", "big")], True),
        ([A, B, C.replace("0", "1")], [("changed", "last")], False),
        ([A, B.replace("= a", "= b"), C], [("changed", "r2")], False),
        ([A, C], [("removed", "r2")], False),
        ([A, B, C, "never y = b if x > 0"], [("added", None)], True),
    ],
)
def test_rules_pair_by_name_then_by_body(new, edits, equivalent):
    difference = model(A, B, C).diff(model(*new))
    assert [(edit.kind, edit.name) for edit in difference.edits] == edits
    assert difference.equivalent is equivalent


def test_only_a_missing_value_may_tell_models_apart():
    meaning = model("if x != 1 then y = a").diff(model("if not x = 1 then y = a")).meaning
    assert (meaning.case, meaning.shift) == ({"x": None}, ("c", "a", "otherwise", "r1"))


def test_a_witness_has_a_whole_number_in_an_integer_column_where_one_will_do():
    old, new = (
        model("column a: integer", "column b: integer", f"if a / b > {limit} then y = a")
        for limit in (400, 600)
    )
    assert all(value % 1 == 0 for value in old.diff(new).meaning.case.values())


def test_an_edit_to_a_define_changes_the_meaning():
    old, new = (model(f"define big as x > {n}", "if big then y = a") for n in (1, 2))
    difference = old.diff(new)
    assert (difference.equivalent, difference.edits[0].new) == (False, "define big as x > 2")


def test_labels_of_different_types_differ():
    assert parse("otherwise y = true").diff(parse('otherwise y = "true"')).equivalent is False


def test_columns_of_different_types_leave_the_question_open():
    meaning = model("if x = 1 then y = a").diff(model("if x = one then y = a")).meaning
    assert (meaning.equivalent, meaning.doubt) == (None, 'they give "x" different types')


def test_the_same_knowledge_cancels_but_other_knowledge_is_left_open(write):
    text = "concept(odd).\nodd(Case) :- value(Case, name, {})."
    write("k.pl", text.format("zed"))
    old, same = (model('use "k.pl"', "if odd then y = a") for _ in range(2))
    write("k.pl", text.format("ann"))
    other = old.diff(model('use "k.pl"', "if odd then y = a"))
    assert (old.diff(same).equivalent, other.equivalent) == (True, None)
    assert "its text differs" in str(other)


def test_data_gives_the_rows_that_change_and_the_error():
    rows = [{"x": x} for x in (1, 3, 4, 9)]
    difference = model(A).diff(model("if x > 5 then y = a"), rows, ["c", "c", "c", "a"])
    assert difference.rows == {3: ("a", "c", "r1", "otherwise")}
    result = json.loads(json.dumps(difference.to_dict()))
    assert result["errors"] == {"measure": "error", "old": 0.25, "new": 0}


@pytest.mark.parametrize(
    ("old", "new", "rule", "equivalent"),
    [
        ("number (missing -999)", "number", "x < 5", False),
        ("number (missing -999)", "number (missing 0)", "x * 2 < 5", False),
        ("number (missing -999)", "number", "x > 5", True),
        ("number (missing -999)", "number (missing -999)", "x < 5", True),
        ("number (missing none)", "number", "x < 5", None),
        ("text (missing unknown)", "text", "x != a", False),
        ("number (decimal comma)", "number (decimal point)", "x < 5", None),
        ("date (day first)", "date (month first)", "x < 2024-03-04", None),
        ("Iran, IRAN, Peru", "Iran, Peru", "x = Iran", False),
        ("Iran, IRAN, Peru", "Iran, Peru", "x = Peru", True),
    ],
)
def test_how_a_column_is_read_is_part_of_the_meaning(old, new, rule, equivalent):
    old, new = (model(f"column x: {each}", f"if {rule} then y = a") for each in (old, new))
    meaning = old.diff(new).meaning
    assert meaning.equivalent is equivalent
    if equivalent is False:
        assert old.predict(meaning.case)[0] != new.predict(meaning.case)[0]


def test_spellings_of_a_category_are_equivalent_but_twins_match_no_third():
    one = model("if x = Iran then y = a")
    assert one.diff(model("if x = iran then y = a")).equivalent is True
    twins = model("if x in {Iran, iran} then y = a")
    assert one.diff(twins).meaning.case == twins.diff(one).meaning.case == {"x": "IRAN"}


def test_counts_that_differ_or_are_stale_are_named():
    rows = [{"x": x} for x in (1, 2, 4, 9)]
    old, other = (model(A).recount(rows, [*labels]) for labels in ("ccaa", "caaa"))
    edited = parse(str(old).replace("a: 2", "a: 7"))
    assert old.diff(old).counts is None
    assert (
        old.diff(other).counts == "The counts differ, and so may the probabilities: see otherwise."
    )
    assert "see r1.\nThe counts of the new model are stale" in str(old.diff(edited))
    assert old.diff(model(A)).to_dict()["counts"] == "Only the old model has counts."


def test_regression_is_scored_by_its_mean_absolute_error():
    old, new = (parse(f"target y: number\notherwise y = {value}") for value in (1, 2.5))
    errors = old.diff(new, [{"x": 0}], [3]).errors
    assert (errors.measure, errors.old, errors.new) == ("mae", 2, 0.5)


def test_knowledge_that_fails_on_an_invented_case_leaves_the_question_open(write):
    write("k.pl", "feature(share).\nshare(Case, Share) :- value(Case, x, X), Share is 1 / (X - 4).")
    old, new = (
        model('use "k.pl"', f"if x = 4 then y = {label}", "if share > 1 then y = a")
        for label in "ab"
    )
    assert old.diff(new).meaning.doubt == "it rests on a Prolog predicate"


def test_changes_to_a_sum_are_summed_up_by_rule():
    text = "target y: number\nscore y = 1\ny += {} * x\n"
    difference = parse(text.format(2)).diff(parse(text.format(3)), {"x": list(range(100))})
    assert len(difference.rows) == 99
    last = str(difference).splitlines()[-1].split()
    assert last[:6] == ["otherwise", "otherwise", "99", "+50", "+1", "+99"]


def test_the_order_of_points_is_no_edit():
    text = "score s = 0\n{}\n{}\nif s > 2 then y = a\notherwise y = b\n"
    rules = "if x > 1 then s += 1", "if z > 1 then s += 2"
    assert not parse(text.format(*rules)).diff(parse(text.format(*reversed(rules)))).edits
