"""Relations in the rule language: how they print, what they cost, and what is refused."""

import pickle

import pytest

import symrules
from symrules.language.highlight import spans

DECLARATIONS = """\
column account_id: text
column opened: date
column limit: number
relation parent(older, younger)
relation payments(account, day: date (day first), amount: number (missing -999), kind: text)
"""
PAYMENTS = "payments(account: account_id"


def model_text(test):
    return f"{DECLARATIONS}if {test} then risk = high\notherwise risk = low\n\nformat 2\n"


@pytest.mark.parametrize(
    ("test", "n_conditions"),
    [
        ("parent(account_id, ?z) and parent(?z, _)", 2),
        ('parent+(account_id, "Ann")', 2),
        ("parent(account_id, ?z) and not (parent(?z, ?y) and ?y != ?z)", 3),
        ("parent(account_id, ?z) and (parent(?z, _) or limit > 3)", 3),
        (f"{PAYMENTS}, kind = cash, 1 < amount <= limit)", 4),
        (f"{PAYMENTS}, kind in {{cash, card}}, amount is missing)", 4),
        (f"count of {PAYMENTS}, day < opened) >= 3", 2),
        (f"min amount of {PAYMENTS}, opened - day <= 90) < 0", 3),
        ("max ?x of (parent(account_id, ?z) and payments(?z, _, ?x, _)) / limit > 2", 3),
        (f"max day of {PAYMENTS}) < 2024-01-31", 2),
        (f"{PAYMENTS}, amount: ?a) and ?a > mean amount of {PAYMENTS})", 3),
    ],
)
def test_a_relational_test_prints_as_written_and_counts_its_literals(test, n_conditions):
    model = symrules.parse(model_text(test))
    assert str(model) == model_text(test)
    assert model.n_conditions == n_conditions
    assert pickle.loads(pickle.dumps(model)) == model
    assert "".join(text for text, _ in spans(str(model))) == str(model)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("parent(account_id)", r"parent\(older, younger\) has 2 columns, not 1"),
        ("parnet(account_id, _)", 'no relation "parnet"; did you mean "parent"'),
        ("payments(acount: account_id)", 'no column "acount"; did you mean "account"'),
        (f"{PAYMENTS}, amont > 3)", 'no column "amont"; did you mean "amount"'),
        (f"sum amont of {PAYMENTS}) > 3", 'did you mean "amount"'),
        ("?x > 3", r"no relation gives \?x a value"),
        ("not payments(_, _, ?x, _) and ?x > 3", r"no relation gives \?x a value"),
        ("(parent(?x, _) or parent(_, ?x)) and not parent(?x, ?x)", 'inside "or"'),
        ("parent(account_id, risk)", '"risk" is the target'),
        ("parent(account_id, ?x) and ?x > 3", "names entities, which have no order"),
        ("payments+(account_id, _, _, _)", "a closure takes just a start and an end"),
        ("parent+(account_id)", r"give a closure its two ends, as in parent\+\(a, b\)"),
        ("payments(account = account_id)", "may be a column or a value"),
        ("payments(account_id, amount > 3)", "name the column of every argument"),
        (f"{PAYMENTS}, day < 3)", "day is a date, but 3 is a number"),
        (f"{PAYMENTS}, amount * 2 > limit)", "limited to one difference"),
        ("parent(account_id, ?x) and count of parent(?x, _) > 1", r"not \?x from outside"),
        (f"sum of {PAYMENTS}) > 1", "name a column or a variable"),
    ],
)
def test_a_faulty_relational_test_is_refused_with_its_place(test, message):
    with pytest.raises(symrules.RuleError, match=f"(?s):6:.*{message}"):
        symrules.parse(model_text(test))


def test_the_new_words_are_still_names_and_values():
    model = symrules.parse(
        "define of as count > sum+(min)\n"
        "if of and (relation = max or mean > 1) then y = max\n"
        "if of or (count > 1) then y = relation\n"
        "if (mean > 0) then y = min\n"
        "otherwise y = count"
    )
    row = {"count": 3, "sum": 1, "min": 1, "relation": "max", "mean": 0}
    assert model.predict(row).tolist() == ["max"]


def test_undeclared_columns_take_the_types_of_the_columns_that_they_meet():
    model = symrules.parse(
        "relation p(a, day: date, n: number)\n"
        "if p(a: key, day >= opened - 90, closed - day < 3, n > least) then y = 1\notherwise y = 0"
    )
    kinds = {column.name: str(column.kind) for column in model.program.inputs()}
    assert kinds == {"key": "text", "opened": "date", "closed": "date", "least": "number"}


def test_soft_keywords_are_coloured_only_where_they_stand():
    text = "relation p(count)\nif count of p(count > 1) > max then y = of"
    keywords = [word for word, role in spans(text) if role == "keyword"]
    assert keywords == ["relation", "if", "count", "of", "then"]


def test_a_bare_word_in_an_atom_may_not_name_a_column_of_the_data():
    text = "relation lives(who, city: text) if lives(who: id, city = {}) then y = a otherwise y = b"
    cases, related = {"id": [1], "home": ["Ely"]}, {"lives": {"who": [1], "city": ["Ely"]}}
    with pytest.raises(symrules.RuleError, match="may be a column or a value"):
        symrules.parse(text.format("home")).predict(cases, related=related)
    for spelling, outcome in ("`home`", "a"), ('"home"', "b"):
        assert symrules.parse(text.format(spelling)).predict(cases, related=related) == [outcome]
