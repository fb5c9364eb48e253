import math

import pytest

from symrules import parse
from symrules.analysis.bans import breaches, meet_bans, safe_decider
from symrules.errors import RuleError, SymrulesError
from symrules.language.printer import print_rule


def program(*lines):
    return parse("\n".join(["target y: a, b, c", *lines])).program


def met(*lines, n_expert=0):
    return [print_rule(rule, "y") for rule in meet_bans(program(*lines), n_expert, "abc")]


@pytest.mark.parametrize(
    ("guard", "ban", "case"),
    [
        ("x <= 17", "x < 18", {"x": 17.1}),
        ("x < 18", "not x >= 18", {"x": None}),
        ("x in {rent, free}", "x != own", {"x": "other"}),
        ("x < 1e999", "x is not missing", {"x": math.inf}),
        ("x / z > 1", "x = 5 and 0 <= z < 1", {"x": 5, "z": 0}),
    ],
)
def test_a_counterexample_may_be_any_input(guard, ban, case):
    lines = f"if {guard} then y = b", "otherwise y = a", f"never y = a if {ban}"
    (breach,) = breaches(program(*lines))
    assert breach.case == case


def test_an_unproved_ban_is_refused_until_the_rule_states_it():
    lines = ["if x * z > 10 then y = b", "otherwise y = c", "never y = a if x > 5 and z > 5"]
    with pytest.raises(RuleError, match=r'no proof .* add "and not \(x > 5 and z > 5\)"'):
        safe_decider(program(lines[0], "if x > 0 then y = a", *lines[1:]))
    safe_decider(program(lines[0], "if x > 0 and not (x > 5 and z > 5) then y = a", *lines[1:]))


def test_a_ban_on_a_prolog_predicate_is_left_to_each_row(write):
    write("k.pl", "concept(odd).\nodd(Case) :- value(Case, name, zed).")
    lines = 'use "k.pl"', "otherwise y = a", "never y = a if odd"
    safe_decider(program(*lines))
    assert met(*lines) == ["if odd then y = b", "otherwise y = a"]


@pytest.mark.parametrize("engine", ["prolog", "numpy"])
def test_a_row_that_slips_past_a_proof_over_the_reals_is_refused(engine):
    model = parse("if x + z > 10 then y = b\notherwise y = a\nnever y = a if x > 5 and z > 5")
    assert model.predict({"x": 6, "z": 6}, engine=engine)[0] == "b"
    with pytest.raises(SymrulesError, match="ban"):
        model.predict({"x": math.inf, "z": 6}, engine=engine)


def test_only_the_rules_that_need_it_are_amended():
    rules = ["if x > 30 then y = b", "if z = 1 then y = b", "if x < 9 then y = b"]
    assert met(*rules, "otherwise y = a", "never y = b if x < 18") == [
        "if x > 30 then y = b",
        "if z = 1 and not (x < 18) then y = b",
        "otherwise y = a",
    ]


def test_a_banned_default_gives_way_to_the_commonest_permitted_class():
    assert met("otherwise y = a", "never y = a if x < 18", "never y = b if z = 1") == [
        "if x < 18 and not (z = 1) then y = b",
        "if x < 18 then y = c",
        "otherwise y = a",
    ]


def test_an_expert_rule_is_never_amended():
    with pytest.raises(RuleError, match="rule mine breaks"):
        met("mine: if z = 1 then y = b", "otherwise y = a", "never y = b if x < 18", n_expert=1)
