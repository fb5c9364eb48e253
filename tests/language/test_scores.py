import pickle
import re

import pytest

from symrules import load, parse
from symrules.analysis.edits import edits
from symrules.errors import RuleError
from symrules.language.fingerprint import has_fresh_counts
from symrules.language.highlight import spans

CARD = """\
target default: no, yes
column late: integer
column paid: number
column job: text
score points = -40, odds of yes double every 20

# Two months is the committee's line.
arrears: if late >= 2 then points += 60
if paid > 5e3
    and job = clerk
    then points -= 20.0  # steady

if points >= 0 then default = yes
otherwise default = no

rising yes with late

format 2
"""
PRICE = """\
target price: number
score price = 200.50, from 50 to 900
if garage = yes then price += 12.50
slope: price += 0.8 * (area - 120)
price -= .25 * age
price -= age + 1
falling price with age

format 2
"""
ROWS = {"late": [2, 2, 0], "paid": [0, 6000, 0], "job": ["clerk"] * 3}


@pytest.mark.parametrize("text", [CARD, PRICE])
def test_comments_wrapping_and_the_spelling_of_numbers_survive(text):
    model = parse(text)
    assert str(model) == text
    assert pickle.loads(pickle.dumps(model)) == model


def test_the_new_words_are_still_names_and_values():
    text = (
        "define odds as score + 1\n"
        "score: if rising > falling and with > 1 and of = double then to = score\n"
        "s1: if odds > rising - from then to = falling\n"
        "if 0 < rising - with then to = odds\n"
        "otherwise to = rising\n"
    )
    assert str(parse(text)).startswith(text)
    keywords = {piece for piece, role in spans(text) if role == "keyword"}
    assert keywords == {"define", "as", "if", "and", "then", "otherwise"}


def test_the_new_words_are_highlighted_where_they_are_keywords():
    keywords = {piece for piece, role in spans(CARD + PRICE) if role == "keyword"}
    assert keywords >= {"score", "odds", "double", "from", "to", "rising", "falling", "with"}


def test_a_cut_has_no_size_and_a_computed_amount_is_a_condition():
    assert parse(CARD).size == "2 rules, 3 conditions"
    assert parse(PRICE).size == "4 rules, 4 conditions"


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (CARD, "points += 60", "point += 60", 'no score "point"; did you mean "points"?'),
        (CARD, "+= 60", "+= 0.5", "points are whole numbers, but this is 0.5"),
        (CARD, "+= 60", "+= 2 * late", "only the score of a numeric target"),
        (CARD, "+= 60", "+= 1e10", "past the limit"),
        (CARD, "points += 60", "default += 60", '"default" is a class'),
        (CARD, "points += 60", "paid += 60", '"paid" is a column'),
        (CARD, "with late", "with job", "needs a number or a date. To rule out a class"),
        (CARD, "with late", "with lat", 'did you mean "late"?'),
        (CARD, "yes with late", "yes late", "rising CLASS with COLUMN"),
        (CARD, "rising yes", "rising maybe", 'no class "maybe"'),
        (CARD, "odds of yes", "odds of yess", 'no class "yess"; did you mean "yes"?'),
        (CARD, "of yes", "of yes against yes", "name the other class"),
        (CARD, "every 20", "every 0", "above 0"),
        (CARD, "double", "triple", 'expected "double"'),
        (CARD, " double every 20", " 20", "this score is not complete"),
        (CARD, "late >= 2", "points > 1", 'a score may not rest on itself: "points" uses'),
        (CARD, "score points", "score paid", '"paid" is a column already'),
        (CARD, "score points", "score default", "target default: number"),
        (CARD, "arrears", "s2", "kept for unnamed rules"),
        (PRICE, "50 to 900", "900 to 50", "the lower bound comes first"),
        (PRICE, "from 50 to 900", "odds of 1 double every 2", "this target is a number"),
        (PRICE, "falling price with age", "otherwise price = 1", 'delete "otherwise"'),
        (PRICE, "falling price", "falling cost", "write its name here: price"),
        (PRICE, "12.50", "garage", "garage is not a number"),
        (PRICE, "target price: number", "", "nothing is predicted"),
    ],
)
def test_a_fault_is_named_with_its_remedy(text, old, new, message):
    with pytest.raises(RuleError, match=re.escape(message)):
        parse(text.replace(old, new))


def test_score_rules_count_the_rows_that_they_match_and_an_edit_makes_that_stale():
    model = parse(CARD).recount(ROWS, ["yes", "no", "no"])
    counts = [dict(rule.counts) for rule in model.program.file.score_rules]
    assert counts == [{"yes": 1, "no": 1}, {"no": 1}]
    assert model.to_frame()["matched"].to_list() == [2, 1, None, None]
    assert "matched" in model._repr_html_()
    assert has_fresh_counts(parse(str(model)).program)
    for old, new in [("+= 60", "+= 61"), ("= -40", "= -41"), ("[no: 1]  #", "[no: 2]  #")]:
        assert not has_fresh_counts(parse(str(model).replace(old, new)).program)


def test_a_used_file_may_hold_scores_and_directions(write):
    write("expert.rules", "score points = 1\nif late > 1 then points += 5\nrising a with late")
    write(
        "model.rules", 'use "expert.rules"\npoints -= 2\nif points > 0 then y = a\notherwise y = b'
    )
    model = load("model.rules")
    assert model.points({"late": [2, 0]}).tolist() == [4, -1]
    assert [each.column for each in model.program.file.directions] == ["late"]


def test_edits_name_the_statements_of_a_score():
    text = CARD.replace("+= 60", "+= 50").replace("-40", "-30").replace("rising", "falling")
    found = edits(parse(CARD).program, parse(text).program)
    assert [(edit.kind, edit.name, edit.new) for edit in found] == [
        ("changed", None, "score points = -30, odds of yes double every 20"),
        ("changed", None, "falling yes with late"),
        ("changed", "arrears", "arrears: if late >= 2 then points += 50"),
    ]
