import loans
import numpy as np
import pytest

from symrules import DataError, OptionError, RuleError, parse

RULES = "target y: a, b, c\nif x > 1 then y = a\notherwise y = b\n"
X = {"x": [2, 2, 2, 0, 0]}
COUNTED = parse(RULES).recount(X, ["a", "a", "b", "b", None])


def test_counts_are_of_the_rows_that_each_rule_decides():
    assert "y = a  [a: 2, b: 1]\notherwise y = b  [b: 1]" in str(COUNTED)
    expected = [[3 / 6, 2 / 6, 1 / 6], [1 / 4, 2 / 4, 1 / 4]]
    assert parse(str(COUNTED)).predict_proba({"x": [2, 0]}) == pytest.approx(np.array(expected))


def test_probabilities_are_the_counts_whatever_the_rule_decides():
    decisions = parse(RULES).recount(X, list("bbbaa")).decisions({"x": [2]})
    assert decisions.predictions.tolist() == ["a"]
    assert decisions.probabilities[0] == pytest.approx([1 / 6, 4 / 6, 1 / 6])
    assert decisions.confidence == pytest.approx([1 / 6])


@pytest.mark.parametrize(
    "edit",
    [
        ("[a: 2, b: 1]", "[a: 3, b: 1]"),
        ("[a: 2, b: 1]", "[b: 2, a: 1]"),
        ("a, b, c", "a, b, c, d"),
        ("\nif", "\ncolumn x: number (missing 2)\nif"),
    ],
)
def test_whatever_changes_a_probability_makes_the_counts_stale(edit):
    edited = parse(str(COUNTED).replace(*edit))
    assert edited.decisions(X).probabilities is None
    assert "stale_counts" in [finding.kind for finding in edited.check()]


def test_undeclared_classes_are_sorted():
    model = parse("if x > 0 then y = 1 otherwise y = 0").recount(X, [1, 1, 1, 0, 0])
    assert model.classes == (0, 1)
    assert model.predict_proba({"x": 2})[0] == pytest.approx([1 / 5, 4 / 5])


def test_rules_for_a_number_count_their_rows():
    model = parse("target y: number\nif x > 1 then y = 5\notherwise y = 0").recount(X, X["x"])
    assert "y = 5.0  [rows: 3]\notherwise y = 0.0  [rows: 2]" in str(model)
    assert parse(str(model)).to_frame()["decided"].to_list() == [3, 2]


@pytest.mark.parametrize("declarations", ["", "column billing: text\n"])
def test_a_bare_word_that_names_a_column_of_the_data_is_refused(declarations):
    rules = f"{declarations}if billing != shipping then y = odd\notherwise y = fine"
    row = {"billing": "Leeds", "shipping": "Leeds"}
    for data in (row, [row]):
        with pytest.raises(RuleError, match=r'billing != `shipping`.*billing != "shipping"'):
            parse(rules).predict(data)
    quoted = parse(str(parse(rules.replace("shipping", '"shipping"'))))
    assert quoted.predict(row).tolist() == ["odd"]


def test_a_bare_word_that_names_a_declared_column_is_refused_unless_it_is_a_category():
    rules = "column shipping: text\nif billing != shipping then y = odd\notherwise y = fine"
    with pytest.raises(RuleError, match="may be a column or a value"):
        parse(f"column billing: text\n{rules}")
    with pytest.raises(RuleError, match="may be a column or a value"):
        parse(rules.replace("billing", '"Leeds"'))
    model = parse(f"column billing: shipping, post\n{rules}")
    assert model.predict({"billing": "shipping", "shipping": "x"}).tolist() == ["fine"]


def test_an_edit_makes_counts_stale_but_the_model_still_predicts():
    edited = parse(str(COUNTED).replace("x > 1", "x > 2"))
    assert edited.predict(X).tolist() == ["b"] * 5
    assert edited.decisions(X).confidence is None
    with pytest.raises(RuleError, match="recount"):
        edited.predict_proba(X)


def test_names_comments_and_layout_leave_counts_fresh():
    edited = parse(str(COUNTED).replace("if x > 1", "# why\nbig:   if x>1"))
    assert edited.predict_proba(X).tolist() == COUNTED.predict_proba(X).tolist()


def test_recounting_adds_classes_only_where_none_are_declared():
    assert parse("otherwise y = a").recount(X, list("aabbc")).classes == ("a", "b", "c")
    with pytest.raises(DataError, match='"z"'):
        COUNTED.recount(X, list("aabbz"))


def test_a_ban_changes_no_probability():
    model = parse(f"{COUNTED}never y = c if x > 5")
    assert model.predict_proba({"x": [9, 2]})[:, 2] == pytest.approx([1 / 6, 1 / 6])


def test_a_model_that_can_break_a_ban_loads_but_neither_predicts_nor_exports():
    model = parse(f"{RULES}never y = a if x > 5")
    for use in (lambda: model.predict(X), lambda: model.predict({"x": 0}), model.to_prolog):
        with pytest.raises(RuleError, match=r"never|ban"):
            use()


def test_a_ban_on_a_prolog_concept_is_enforced_on_each_row(write):
    write("k.pl", "concept(listed).\nlisted(Case) :- value(Case, x, X), X * 7 =:= 86415.\n")
    model = parse(f'use "k.pl"\n{RULES}never y = a if listed')
    assert model.predict({"x": [2, 1]}).tolist() == ["a", "b"]
    with pytest.raises(RuleError, match="on row 2"):
        model.predict({"x": [2, 12_345]})


def test_a_model_needs_only_the_columns_that_it_reads():
    model = parse("column a: number\ncolumn b: number\nif b > 1 then y = 1\notherwise y = 0")
    assert model.predict({"b": [2]}).tolist() == model.predict(np.array([[0, 2]])).tolist() == [1]


def test_an_array_is_refused_when_no_declarations_order_its_columns():
    with pytest.raises(DataError, match='"x"'):
        parse(RULES).predict(np.array([[2.0]]))


def test_an_empty_table_gets_no_predictions():
    assert parse(loans.RULES).predict([]).tolist() == []


def test_an_unknown_engine_is_refused():
    with pytest.raises(OptionError, match="numpy"):
        COUNTED.predict(X, engine="fast")


@pytest.mark.parametrize(("value", "cells"), [("True", [True, False]), ("own", [" Own", "rent"])])
def test_an_undeclared_column_forgives_case_without_a_notice(value, cells, recwarn):
    model = parse(f"if x = {value} then y = a\notherwise y = b")
    assert model.predict({"x": cells}).tolist() == ["a", "b"]
    assert [model.predict({"x": cell})[0] for cell in cells] == ["a", "b"]
    assert not recwarn


def test_with_data_check_notes_a_value_that_no_row_has():
    [note] = parse("if x = rnet then y = a\notherwise y = b").check({"x": ["rent", "own"]})
    assert 'did you mean "rent"' in note.message and not note.is_fault


def test_a_ban_may_leave_out_the_target():
    assert parse(f"{RULES}never c if x > 5") == parse(f"{RULES}never y = c if x > 5")


@pytest.mark.parametrize(("written", "label"), [('"1"', "1"), ("1.0", 1.0), ("true", True)])
def test_in_a_query_the_target_column_holds_the_models_labels(written, label):
    goal = "case(N, _C), value(_C, y, _Y), classify(_C, _Y)"
    assert parse(f"otherwise y = {written}").query(goal, [{"y": label}]) == [{"N": 1}]


def test_explain_never_suggests_another_identity(write):
    write("k.pl", "concept(vip).\nvip(Case) :- value(Case, user_id, Id), memberchk(Id, [2]).\n")
    model = parse('use "k.pl"\nif vip or (a > 1 and b > 1) then y = yes\notherwise y = no')
    [suggestion] = model.explain({"user_id": 1, "a": 0, "b": 0}).suggestions
    assert set(suggestion.changes) == {"a", "b"}
