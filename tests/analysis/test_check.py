from itertools import combinations

import loans
import pytest

from symrules import parse
from symrules.export.sql import agreement
from symrules.language.fingerprint import sealed
from symrules.model import Model

ROWS = [loans.ROW, loans.ROW | {"age": 17}]


def findings(*bodies):
    """The findings on rules that each give a class of their own."""
    rules = (f"if {body} then y = c{index}\n" for index, body in enumerate(bodies))
    return parse("".join(rules) + "otherwise y = none").check()


@pytest.mark.parametrize(
    ("bodies", "kinds"),
    [
        (["x > 1 and x < 1.00000000001"], []),
        (["x + z > 1 and x + z < 1.00000000001"], []),
        (["x > 1e999"], ["impossible"]),
        (["x is missing and x != 1"], ["impossible"]),
        (["x / 0 > 1"], ["impossible"]),
        (["x < 18", "x >= 18 and z = 1"], []),
        (["not x >= 18", "x >= 18 and z = 1"], ["redundant_test"]),
        (["z = 1 and (x > 5 or x > 3)"], ["redundant_test"]),
        (["x > 5 and x > 5"], ["redundant_test"]),
        (["c = a", "c = b", "c not in {a, b}", "c != a"], ["shadowed"]),
        (["x < z", "z > x"], ["shadowed"]),
        (["x + z > 10", "5 < x < 99 and 5 < z < 99"], ["shadowed"]),
        (["x + z > 10", "x > 5 and z > 5"], ["open"]),
        (["x / z > 0.4", "50 < x < 999 and 1 < z < 100"], ["shadowed"]),
        (["x / z > 0.4", "x > 50 and 0 < z < 100"], ["open"]),
        (["x / z > 0.4", "x > 50 and z < 100"], []),
        (["a = `b` and a = own and b != own"], ["impossible"]),
        (["x * z > 10", "x > 5 and z > 5"], ["open"]),
    ],
)
def test_the_kinds_of_finding(bodies, kinds):
    assert [finding.kind for finding in findings(*bodies)] == kinds


def test_a_joint_shadow_names_only_the_rules_that_cast_it():
    (finding,) = findings("z = 1", "x < 5", "x >= 5", "x is not missing")
    assert str(finding).startswith("<text>:4:1: rule r4 is shadowed by r2, r3 together")


def test_a_rule_that_holds_back_a_dead_one_is_not_called_needless():
    model = parse("if x > 1 then y = a\nif x > 2 then y = b\notherwise y = a")
    assert [(finding.rule, finding.kind) for finding in model.check()] == [("r2", "shadowed")]


def test_a_search_that_meets_its_budget_says_so():
    pigeons, holes = [f"p{i}" for i in range(10)], "abcdefghi"
    clashes = (f"({p} = {h} and {q} = {h})" for p, q in combinations(pigeons, 2) for h in holes)
    housed = " and ".join(f"{p} in {{{', '.join(holes)}}}" for p in pigeons)
    model = parse(
        f"define clash as {' or '.join(clashes)}\ndefine housed as {housed}\n"
        "if clash then y = a\nif housed then y = b\notherwise y = c"
    )
    (finding,) = model.check()
    assert (finding.rule, finding.is_fault) == ("r2", False)
    assert "budget" in finding.message


def test_a_prolog_concept_is_open_but_contradicts_its_negation(write):
    write("k.pl", "concept(odd).\nodd(Case) :- value(Case, name, zed).")
    model = parse('use "k.pl"\nif odd then y = a\nif odd and not odd then y = b\notherwise y = c')
    assert [(each.rule, each.kind) for each in model.check()] == [
        ("r2", "impossible"),
        ("r1", "open"),
    ]


def test_counts_are_stale_after_an_edit_but_not_when_absent():
    model = parse(loans.RULES)
    counted = model.recount(ROWS, ["low", "high"])
    assert model.check() == counted.check() == []
    edited = parse(str(counted).replace("age < 18", "age < 19"))
    assert [finding.kind for finding in edited.check()] == ["stale_counts"]


def test_edited_counts_are_stale_for_classes_and_numbers():
    for target, labels in ("y: 0, 1", [0, 1]), ("y: number", [0.5, 2.5]):
        model = parse(f"target {target}\nif age < 18 then y = 1\notherwise y = 0")
        edited = parse(str(model.recount(ROWS, labels)).replace(": 1]", ": 9]"))
        assert [finding.kind for finding in edited.check()] == ["stale_counts"]


@pytest.mark.parametrize(
    ("labels", "is_fault"), [("aaaab", False), ("aabaa", False), ("abab", True)]
)
def test_a_rule_that_changes_only_the_probabilities_is_a_note(labels, is_fault):
    model = parse("target y: a, b\nif x < 2 then y = a\notherwise y = a")
    (finding,) = model.recount([{"x": x} for x in range(len(labels))], [*labels]).check()
    assert (finding.kind, finding.is_fault) == ("no_effect", is_fault)


def test_needless_rules_are_notes_until_a_learned_file_is_edited():
    model = parse("if x > 1 and x > 0 then y = a\nif x > 2 then y = b\notherwise y = b")
    learned = str(Model(sealed(model.program)))
    assert [finding.is_fault for finding in parse(learned).check()] == [False, False]
    edited = parse(learned.replace("x > 2", "x > 3"))
    assert [finding.is_fault for finding in edited.check()] == [True, True]


def test_cells_that_the_sql_cannot_read_get_a_note():
    model = parse("column x: number (decimal comma)\nif x > 9 then y = a\notherwise y = b")
    (note,) = model.check([{"x": "1"}, {"x": "1.677,50"}])
    assert (note.kind, note.is_fault, "row 2" in note.message) == ("sql_refuses", False, True)


def test_a_ban_that_a_missing_value_lifts_gets_a_note():
    rules = "if not age >= 18 then y = a\notherwise y = b\nnever y = b if "
    (note,) = parse(rules + "age < 18").check()
    assert (note.kind, note.is_fault) == ("missing_lifts_ban", False)
    assert parse(rules + "age < 18 or age is missing").check() == []


def test_data_reveals_sql_that_disagrees(monkeypatch):
    model = parse(loans.RULES)
    assert model.check(ROWS) == []
    compare = agreement.compare
    monkeypatch.setattr(agreement, "compare", lambda p, t, decided, _: compare(p, t, decided * 0))
    (finding,) = model.check(ROWS)
    assert (finding.kind, "row 1" in finding.message) == ("engines_disagree", True)


def test_the_condition_of_a_ban_is_not_picked_apart():
    rules = "if x > 9 and not (x > 5 and z = 1) then y = a\notherwise y = b\n"
    assert [finding.kind for finding in parse(rules).check()] == ["redundant_test"]
    assert not any(f.is_fault for f in parse(rules + "never y = a if x > 5 and z = 1").check())
