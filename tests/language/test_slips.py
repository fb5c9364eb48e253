import json
import random

import pytest
from mangling import mangled_rules

from symrules import RuleError, parse
from symrules.language.fixes import fix_for, span_of
from symrules.language.parser import parse_leniently
from symrules.language.recovery import MAX_FAULTS

HEAD = "target risk: low, high\nscore points = 0\n"
TAIL = "\nlast: if age > 90 then risk = high\notherwise risk = low\n"


def faults_in(text):
    with pytest.raises(RuleError) as caught:
        parse(text)
    return caught.value.faults


def mended(text, fault):
    fix, lines = fix_for(fault), text.split("\n")
    span, line = fix.span, lines[fix.span.line - 1]
    lines[span.line - 1] = line[: span.column - 1] + fix.text + line[span.end_column - 1 :]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("wrong", "right", "hint"),
    [
        ("age between 18 and 65", "18 <= age <= 65", "range"),
        ("a + b BETWEEN -1 AND c and d > 1", "-1 <= a + b <= c and d > 1", "range"),
        ("age not between 18 and 65", "(age < 18 or age > 65)", "range"),
        ("job \\= none", "job != none", '"!="'),
        ("age =\\= 1", "age != 1", '"!="'),
        ("age <> 1", "age != 1", '"!="'),
        ("age == 1", "age = 1", 'one "="'),
        ("age =< 1", "age <= 1", '"<="'),
        ("age = missing", "age is missing", "is missing"),
        ("age!=missing", "age is not missing", "is not missing"),
        ("age is null", "age is missing", "is missing"),
        ("age IS NOT NULL", "age is not missing", "is not missing"),
        ("a > 1&&b > 1", "a > 1 and b > 1", '"and"'),
        ("a > 1 || b > 1", "a > 1 or b > 1", '"or"'),
        ("a > 1 AND b > 1", "a > 1 and b > 1", "lower case"),
        ("!(a > 1)", "not (a > 1)", '"not"'),
        ("job in (a, 'b c')", 'job in {a, "b c"}', "braces"),
        ("job = 'it''s'", 'job = "it\'s"', "double quotes"),
        ('job = "a % b." and age == 1', 'job = "a % b." and age = 1', 'one "="'),
    ],
)
def test_a_slip_in_a_test_is_named_and_mended(wrong, right, hint):
    wrong, right = (f"{HEAD}if {test} then risk = high{TAIL}" for test in (wrong, right))
    [fault] = faults_in(wrong)
    assert hint in fault.message
    assert mended(wrong, fault) == right
    parse(right)


@pytest.mark.parametrize(
    ("wrong", "right", "hint"),
    [
        ("if a > 1 then risk = high.", "if a > 1 then risk = high", "at its end"),
        ("if a > 1 then points += 1;  # why", "if a > 1 then points += 1  # why", "at its end"),
        ("% if so, then it's fine.", "# if so, then it's fine.", '"#"'),
        ("// a note", "# a note", '"#"'),
        ("-- a note", "# a note", '"#"'),
        ("if a > 1 then risk = high % why", "if a > 1 then risk = high # why", '"#"'),
        ("points += 1 -- for all", "points += 1 # for all", '"#"'),
        ("else if a > 1 then risk = high", "if a > 1 then risk = high", 'plain "if"'),
        ("elif a > 1 then risk = high", "if a > 1 then risk = high", 'plain "if"'),
        ("if a > 1 then high", "if a > 1 then risk = high", "risk = high"),
        ('if a > 1 then "high"', 'if a > 1 then risk = "high"', "names its target"),
        ("if a > 1 then points = points + 5", "if a > 1 then points += 5", '"+="'),
        ("points = points - 5", "points -= 5", '"-="'),
        ("if a > 1 then pionts += 5", "if a > 1 then points += 5", 'mean "points"'),
        ("if a > 1 then rsik = high", "if a > 1 then risk = high", 'mean "risk"'),
        ("if a > 1 then risk = hihg", "if a > 1 then risk = high", 'mean "high"'),
        ("iff a > 1 then risk = high", "if a > 1 then risk = high", 'mean "if"'),
        ("define d as a between 1 and 2", "define d as 1 <= a <= 2", "range"),
    ],
)
def test_a_slip_in_a_statement_is_named_on_its_own_line_and_mended(wrong, right, hint):
    [fault] = faults_in(HEAD + wrong + TAIL)
    assert hint in fault.message
    assert fault.position.line == 3
    assert mended(HEAD + wrong + TAIL, fault) == HEAD + right + TAIL


def test_adding_to_a_score_that_was_never_started_offers_to_start_it():
    text = "if a > 1 then points += 5\nif points > 3 then y = a\notherwise y = b"
    [fault] = faults_in(text)
    assert parse(mended(text, fault)).points({"a": 2}).tolist() == [5]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("SELECT CASE\n  WHEN age < 18 THEN 'high'\n  ELSE 'low'\nEND AS risk", "--from sql"),
        ("case when age < 18 then 'high' else 'low' end as risk", "--from sql"),
        (
            "JRIP rules:\n===========\n\n(age <= 17) => risk=high (41.0/2.0)\n"
            " => risk=low (757.0/57.0)\n\nNumber of Rules : 2",
            "--from weka",
        ),
        ("(age <= 17) => risk=high (41.0/2.0)\n => risk=low (757.0/57.0)", "--from weka"),
        ("age <= 17 AND\njob = none: high (4.0)\n\n: low (9.0/1.0)", "--from weka"),
        ("CASE WHEN age < 18\n THEN 'high'\n ELSE 'low' END AS risk", "--from sql"),
        ("% Adults\nadult(C) :-\n    value(C, age, A),\n    A >= 18.", 'use "FILE.pl"'),
        ("parent(ann, bob).\nparent(bob, cy).", 'use "FILE.pl"'),
    ],
)
def test_pasted_text_is_one_fault_that_names_its_language(text, advice, write, run):
    for whole, first in (text, 1), (HEAD + text + TAIL, 3):
        [fault] = faults_in(whole)
        assert advice in fault.message
        assert (fault.position.line, fault.position.end_line) == (first, first + text.count("\n"))
    if advice.startswith("--"):
        assert "= low" in run("import", write("old", text), *advice.split()).stdout


BROKEN = """\
target risk: low, high
% one
% two
if a == 1
    and b > 2
    then risk = high
if a > 5 and
minor: if a < 2024-13-01 then risk = high
if a > 7
and b > $
then risk = high
never risk == low
    if a > 9
if a > 8
    % why
    then risk = high
if a > 6 then high
else if a > 7 then risk = low
otherwise low
"""


def test_every_broken_statement_is_reported_once():
    lines = [fault.position.line for fault in faults_in(BROKEN)]
    assert lines == [2, 3, 4, 7, 8, 10, 12, 15, 17, 18, 19]


def test_a_misspelt_first_target_is_one_fault():
    assert len(faults_in("if a > 1 then rsik = a\n" + "if a > 2 then risk = a\n" * 5)) == 1


def test_the_number_of_faults_is_bounded():
    assert len(faults_in("if a == 1 then y = a\n" * 1_000)) == MAX_FAULTS


def test_check_lists_syntax_errors_with_spans_and_fixes(write, run):
    path = write("m.rules", "if age == 1 then y = a\notherwise y = b.\n")
    assert run("check", path, status=2).stdout.endswith("2 faults found.\n")
    first, _ = json.loads(run("check", path, "--json", status=2).stdout)["findings"]
    span = {"line": 1, "column": 8, "end_line": 1, "end_column": 10}
    assert first.items() >= span.items()
    assert first["fix"] == {"title": "Write =", **span, "text": "="}


def test_mangled_text_gives_faults_that_lie_within_it():
    rng, n_faults = random.Random(1), 0
    for _ in range(300):
        for fault in parse_leniently(mangled_rules(rng), "m").faults:
            span, n_faults = span_of(fault.position), n_faults + 1
            assert (span.line, span.column) <= (span.end_line, span.end_column)
            assert span.end_line > span.line or span.end_column <= len(span.line_text) + 1
    assert n_faults
