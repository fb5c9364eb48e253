import random

import loans
import pytest
from mangling import mangled_rules

from symrules import RuleError, SymrulesError, load, parse


def fault_in(text):
    with pytest.raises(RuleError) as caught:
        parse(text)
    return caught.value


def test_a_fault_has_its_file_line_column_caret_and_nearest_name(write):
    path = write("loans.rules", loans.RULES.replace("if age < 18", "if agee < 18"))
    with pytest.raises(RuleError) as caught:
        load(path)
    assert str(caught.value).split("\n") == [
        'loans.rules:11:11: no column "agee"; did you mean "age"?',
        "  minor: if agee < 18 then risk = high  # set by the credit committee",
        "            ^",
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("= own", "= onw", 'has no value "onw"; did you mean "own"?'),
        ("= own", "== own", 'write one "="'),
        ("= own", "= 'own'", "plain double quotes"),
        ("= own", '= "own', "not closed"),
        ("= own", '= "o\\wn"', "bad escape"),
        ("= own", '= "\\ud800"', "bad escape"),
        ("= own", "= own home", "double quotes"),
        ("= own", "= Self-employed", "needs double quotes"),
        ("= own", "> own", "has no order"),
        ("otherwise", "else", 'write "otherwise"'),
        ("otherwise", "otherwize", 'did you mean "otherwise"?'),
        ("otherwise risk = low", "", '"otherwise TARGET = CLASS"'),
        ("format 1", "if age > 1 then risk = low", 'no row gets past "otherwise"'),
        ("format 1", "format 3\nsomething new", "upgrade symrules"),
        ("18 then", "18", 'expected "then"'),
        ("18 then", "18 than", 'did you mean "then"?'),
        ("age < 18", "then < 18", "it is a keyword"),
        ("age < 18", "age", "is a value, not a test"),
        ("age: integer", "age: integer (day first)", 'no setting "day first"'),
        ("debt: number", "debt: number (decimal coma)", 'mean "decimal comma"'),
        ("own, rent, free", "Own, rent, free, ...", 'did you mean "Own"'),
        ("age < 18", "age < 2024-03-01", "age is a number, but 2024-03-01 is a date"),
        ("age < 18", "age < 2024-13-01", "no such date"),
        ("age < 18", "1 < age > 18", "run one way"),
        ("age < 18", "age = debt", "write `debt`"),
        ("age < 18", "risk = low", "is the target"),
        ("age < 18", "senior > 1", "is a test already"),
        ("age < 18", "housing + 1 > 2", "cannot compute"),
        ("senior and", "senoir and", 'did you mean "senior"?'),
        ("senior and", "senior AND", "lower case"),
        ("senior and", "senior &&", 'write "and"'),
        ("= low\n", "= lwo\n", 'did you mean "low"?'),
        ("= low\n", "= very low\n", "several words"),
        ("otherwise risk", "otherwise rsik", "is not the target"),
        ("minor:", "r7:", "kept for unnamed rules"),
        ("if senior", "minor: if senior", "two rules are named"),
        ("column debt", "column age", "is a column already"),
        ("age >= 65", "not senior", "may not rest on itself"),
        ("risk: low, high", "risk: number", "is a number, so it cannot be high"),
    ],
)
def test_a_common_mistake_is_named_in_the_users_words(right, wrong, message):
    fault = fault_in(loans.RULES.replace(right, wrong))
    assert message in fault.message
    assert fault.position is not None


def test_every_unknown_name_is_reported_at_once():
    text = loans.RULES.replace("if age", "if agee").replace("= own", "= onw")
    assert [fault.position.line for fault in fault_in(text).faults] == [11, 13]


def test_a_ban_needs_classes():
    assert (
        "bans a class"
        in fault_in("target y: number\notherwise y = 1\nnever y = 1 if x > 1").message
    )


@pytest.mark.parametrize(
    "body",
    [
        "(" * 100_000 + "x > 1" + ")" * 100_000,
        "not " * 100_000 + "x > 1",
        "not " * 101 + "x > 1",
        "x" + " + x" * 5_000 + " > 1",
        "x > 1" + " or x > 1" * 2_000,
    ],
    ids=["brackets", "negations", "just-past", "sum", "tests"],
)
def test_deep_or_long_expressions_meet_a_stated_limit(body):
    assert "limit" in fault_in(f"if {body} then y = a\notherwise y = b").message


def test_defines_cannot_multiply_without_limit():
    doubling = "".join(f"define d{n + 1} as d{n} and d{n}\n" for n in range(60))
    assert "limit" in fault_in(f"define d0 as x > 1\n{doubling}otherwise y = b").message


def test_the_deepest_expression_allowed_runs_in_both_engines():
    model = parse(f"if {'not ' * 98}x > 1 then y = a\notherwise y = b")
    assert parse(str(model)) == model
    for engine in ("prolog", "numpy"):
        assert model.predict([{"x": 2}, {"x": 0}], engine=engine).tolist() == ["a", "b"]


def test_mangled_text_gives_a_model_or_our_own_error():
    rng, refused = random.Random(0), 0
    for _ in range(500):
        try:
            model = parse(mangled_rules(rng))
            assert parse(str(model)) == model
        except SymrulesError:
            refused += 1
    assert 0 < refused < 500


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("rising b with points", '"points" is computed'),
        ("define twice as x * 2 rising b with twice", '"twice" is computed'),
        ("relation pays(who, sum) if x > 2 then pays += 1", '"pays"'),
    ],
)
def test_a_direction_needs_a_column_and_points_need_a_score(lines, message):
    card = "score points = 0 if x > 1 then points += 1 if points > 0 then y = b otherwise y = a"
    assert message in fault_in(f"{lines}\n{card}").message
