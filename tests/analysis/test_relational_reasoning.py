"""What `check`, `diff`, `never` and the backward queries conclude about relational tests."""

import os
import random
from itertools import product

import numpy as np
import polars as pl
import pytest

from symrules import load, load_related, parse
from symrules.errors import RuleError

HEADER = """\
target risk: low, high
column who: text
column age: number
relation pays(who, to, amount: number)
relation shop(name)
"""
# Many of these differ in little: in names and order, or in a gap, a scope or a shared variable.
TESTS = [
    "age > 30",
    "pays(who, _, _)",
    "pays(who, ?a, _) and shop(?a)",
    "shop(?b) and pays(who: who, to: ?b)",
    "pays(who, ?c, ?d) and shop(?c) and ?d > 1",
    "1 < ?f and shop(?e) and pays(who, ?e, ?f)",
    "pays(who, ?g, _) and pays(who, _, ?h) and shop(?g) and ?h > 1",
    "pays(who, ?i, _) and not shop(?i)",
    "pays(who, ?j, _) and pays(who, ?j, _)",
    "pays(who, ?k, _) and not pays(who, ?k, 2)",
    "pays(who, ?l, _) and not pays(who, ?m, 2)",
    "pays(who: who, amount > age)",
    "count of pays(who, _, _) >= 2",
    "count of pays(who: who) > 1.5",
    "count of pays(who, _, _) >= 0",
    "count of (pays(who, ?n, _) and shop(?n)) >= 2",
    "max amount of pays(who: who) > 1",
    "max ?o of pays(who, _, ?o) > 0",
    "min amount of pays(who: who) > 1",
    "sum amount of pays(who: who) - count of pays(who: who) > 0",
]


def model_of(*lines):
    return parse(HEADER + "\n".join(lines) + "\notherwise risk = low\n")


def high_if(condition):
    return model_of(f"if {condition} then risk = high")


@pytest.fixture(scope="module")
def world():
    """Cases that have, between them, every set of up to two payments, gaps included."""
    rows = [None, *product(["inn", "bob", None], [0.5, 2.0, None])]
    people = [
        (age, first, second) for age in (1.0, 40.0, None) for first in rows for second in rows
    ]
    pays = [(f"p{n}", *row) for n, (_, *own) in enumerate(people) for row in own if row]
    cases = pl.DataFrame(
        [(f"p{n}", each[0]) for n, each in enumerate(people)] + [(None, 40.0)],
        ["who", "age"],
        orient="row",
    )
    tables = {
        "pays": pl.DataFrame(pays, ["who", "to", "amount"], orient="row"),
        "shop": pl.DataFrame({"name": ["inn"]}),
    }
    return cases, load_related(tables)


def outcomes(model, world):
    return model.predict(world[0], engine="numpy", related=world[1])


def random_rules(rng):
    pool = rng.sample(TESTS, 4)
    bodies = (rng.sample(pool, rng.choice([1, 1, 2])) for _ in range(3))
    signed = ([rng.choice(["{}", "{}", "not ({})"]).format(t) for t in each] for each in bodies)
    return [f"if {' and '.join(each)} then risk = {rng.choice(['low', 'high'])}" for each in signed]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYMRULES_SEEDS", 25))))
def test_no_related_data_refutes_a_verdict(seed, world):
    rng = random.Random(seed)
    rules = random_rules(rng)
    model, other = model_of(*rules), model_of(*rng.sample(rules, rng.choice([2, 3])))
    given = outcomes(model, world)
    for finding in model.check():
        if finding.kind in ("impossible", "shadowed", "no_effect"):
            kept = (rule for n, rule in enumerate(rules, 1) if f"r{n}" != finding.rule)
            assert (outcomes(model_of(*kept), world) == given).all(), finding
    if model.diff(other).equivalent:
        assert (outcomes(other, world) == given).all()
    for solution in model.query("certain([age = 40], Class)", related=world[1]):
        assert {*given[(world[0]["age"] == 40).fill_null(False)]} == {solution["Class"]}


def test_a_test_is_said_to_shadow_another_only_if_it_follows_from_it(world):
    holds = {test: outcomes(high_if(test), world) == "high" for test in TESTS}
    shadowed = set()
    for first in TESTS[1:12]:
        later = [f"if {test} then risk = high" for test in TESTS]
        for finding in model_of(f"first: if {first} then risk = low", *later).check():
            if "shadowed by first," in finding.message and "together" not in finding.message:
                test = TESTS[int(finding.rule[1:]) - 2]
                assert not (holds[test] & ~holds[first]).any(), (first, test)
                shadowed.add((first, test))
    assert {(TESTS[1], TESTS[4]), (TESTS[2], TESTS[3]), (TESTS[3], TESTS[5])} <= shadowed


@pytest.mark.parametrize(("first", "second"), [(2, 3), (4, 5), (12, 13)])
def test_names_order_and_fractions_of_a_row_make_no_difference(first, second):
    assert high_if(TESTS[first]).diff(high_if(TESTS[second])).equivalent is True


def test_a_change_that_needs_related_rows_is_open_until_there_is_data(world):
    old, new = high_if(TESTS[2]), high_if(TESTS[4])
    assert str(old.diff(new).meaning).endswith("since it rests on related data.")
    changed = np.flatnonzero(outcomes(old, world) != outcomes(new, world)) + 1
    assert len(changed)
    assert list(old.diff(new, world[0], related=world[1]).rows) == changed.tolist()


def test_a_change_that_needs_no_related_rows_has_a_case():
    last = f"if {TESTS[2]} then risk = high"
    old, new = (
        model_of(f"if age > {n} then risk = {c}", last) for n, c in [(9, "high"), (9, "low")]
    )
    meaning = old.diff(new).meaning
    assert meaning.equivalent is False
    assert meaning.case["age"] > 9


@pytest.mark.parametrize(
    ("old", "new"),
    [("amount: number", "amount: number (missing -1)"), ("who: text", "who: text (missing x)")],
)
def test_reading_a_column_otherwise_makes_another_test(old, new):
    model = high_if("count of pays(who: who, amount < 1) = 0")
    difference = model.diff(parse(str(model).replace(old, new)))
    assert difference.equivalent is None
    assert [new in edit.new for edit in difference.edits] == [True]


@pytest.mark.parametrize("test", ["< 0", "= 1.5", "is missing"])
def test_a_count_is_a_known_whole_number_from_zero(test):
    assert [each.kind for each in high_if(f"count of pays(who: who) {test}").check()] == [
        "impossible"
    ]


def test_a_redundant_test_is_found_beside_a_join():
    findings = high_if("pays(who, ?a, _) and age > 1 and shop(?a) and age > 2").check()
    assert [each.message for each in findings if each.is_fault] == [
        "the test age > 1 is redundant: rule r1 decides the same cases without it"
    ]


def test_a_guarded_ban_is_proved_and_another_is_enforced_on_each_row(world):
    ban = f"never high if {TESTS[2]}"
    guarded = model_of(ban, f"if age > 30 and not ({TESTS[3]}) then risk = high")
    assert not [each for each in guarded.check() if "never" in each.message]
    unguarded = model_of(ban, "if age > 30 then risk = high")
    assert unguarded.check()[0].message.endswith("related data; it is enforced on each row")
    with pytest.raises(RuleError, match="which this line bans"):
        outcomes(unguarded, world)


def test_a_direction_that_rests_on_related_data_is_open():
    def notes(test):
        found = model_of(f"if {test} then risk = high", "rising high with age").check()
        return [each.message for each in found if "rising" in each.message]

    assert notes(f"{TESTS[2]} and age > 30") == []
    assert notes("pays(who: who, amount > age)")[0].endswith("since it rests on related data")


def test_a_concept_that_reads_a_relation_is_not_judged_by_the_rows_at_hand(write, world):
    clause = "stranger(Case) :- value(Case, who, Who), \\+ pays(Who, _, _)."
    write("k.pl", f":- dynamic pays/3.\nconcept(stranger).\n{clause}\n")
    rule = 'use "k.pl"\nif who = p0 and not stranger then risk = high\notherwise risk = low\n'
    model = load(write("m.rules", HEADER + rule))
    assert not [each for each in model.check(related=world[1]) if each.is_fault]


def test_backward_queries_name_a_relational_test(world):
    model = high_if("pays(who, _, _)")
    assert model.query("leads_to(high, If)", related=world[1]) == [{"If": ["pays(who: who)"]}]
    assert model.query("certain([], Class)", related=world[1]) == []
