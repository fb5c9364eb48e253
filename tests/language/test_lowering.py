"""Ways of writing one test meet in one node of the core."""

import pytest

import symrules
from symrules.language import core
from symrules.language.loader import restore_program
from symrules.language.lowering import lower
from symrules.program import PrologFile
from symrules.schema import Kind

HEAD = """
column age: integer
column opened: date
column home: own, rent
define due as opened + 30
define adult as age >= 18
"""


def program(test):
    return symrules.parse(f"{HEAD}if {test} then y = a\notherwise y = b").program


def lowered(test):
    return lower(program(test)).rules[0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("18 <= age < 65", "age >= 18 and age < 65"),
        ("home = own", "home in {own}"),
        ("3 != `age`", "age not in {3}"),
        ("-age > 1", "age * -1 > 1"),
    ],
)
def test_equivalent_spellings_lower_alike(one, other):
    assert lowered(one) == lowered(other)


def test_dates_become_days_and_terms_carry_their_kinds():
    test = lowered("1970-01-11 < due")
    assert (test.comparison, test.right) == (">", core.Constant(10.0, Kind.DATE))
    opened, days = core.Column("opened", Kind.DATE), core.Constant(30.0, Kind.NUMBER)
    assert core.definition(test.left) == core.Arithmetic(opened, "+", days, Kind.DATE)
    assert lowered("due - opened > 1").left.kind is Kind.NUMBER


def test_a_walk_enters_each_define_once():
    nodes = core.walk(lowered("adult or not adult"))
    assert [node.name for node in nodes if isinstance(node, core.Column)] == ["age"]


def test_a_program_is_lowered_once():
    checked = program("adult")
    assert lower(checked) is lower(checked)


def test_a_restored_program_knows_prolog_names_without_their_file(tmp_path):
    knowledge = PrologFile(tmp_path / "gone.pl", "", ("risky",), ("debt",), ())
    text = 'use "gone.pl"\nif risky and debt > 1 then y = a\notherwise y = b'
    concept, test = lower(restore_program(text, [knowledge])).rules[0].operands
    assert concept == core.PrologConcept("risky")
    assert test.left == core.PrologFeature("debt", Kind.NUMBER)
