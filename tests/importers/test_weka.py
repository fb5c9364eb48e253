import pytest

import symrules
from symrules import RuleError, SymrulesNotice, from_weka

JRIP = """\
(doors = 2) and (net income <= -0.99) => the class=<=50K (51.0/7.0)
(status = >= 7) and (age > 30 = a (b)) => the class=very bad (38.0/0.0)
 => the class=1 (281.0/17.0)
"""
PART = """\
doors != 2 AND
net income > 1.0E-4: very bad (29.98/0.33)

status = <0: good (23.97)

: bad (53.2/27.35)
"""


def in_output(heading, rules):
    before = f"=== Run information ===\n\nRelation: loans\n\n{heading}\n======\n\n"
    return f"{before}{rules}\nNumber of Rules  : \t3\n\nTime taken: 0 s\n".replace("\n", "\r\n")


def test_jrip_rules_keep_their_names_values_and_counts():
    assert str(from_weka(JRIP)).splitlines()[1:10] == [
        'target `the class`: "1", "<=50K", "very bad"',
        'column doors: "2", ...',
        "column `net income`: number",
        'column status: ">= 7", ...',
        'column `age > 30`: "a (b)", ...',
        "",
        'if doors = "2" and `net income` <= -0.99 then `the class` = "<=50K"'
        "  # covered 51, 7 wrong",
        'if status = ">= 7" and `age > 30` = "a (b)" then `the class` = "very bad"'
        "  # covered 38, 0 wrong",
        'otherwise `the class` = "1"  # covered 281, 17 wrong',
    ]


def test_part_rules_decide_in_order_with_a_notice_about_gaps():
    with pytest.warns(SymrulesNotice, match="gap"):
        model = symrules.parse(str(from_weka(PART)))
    rows = {"doors": [4, 2, 4], "net income": [1, 1, 1e-4], "status": ["<0", "<0", "none"]}
    assert model.predict(rows).tolist() == ["very bad", "good", "bad"]


@pytest.mark.parametrize(
    ("heading", "rules"), [("JRIP rules:", JRIP), ("PART decision list", PART)]
)
def test_the_output_around_the_rules_makes_no_difference(heading, rules):
    assert from_weka(in_output(heading, rules)) == from_weka(rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rules"),
        (JRIP.replace("<= -0.99", "<= low"), ":1:1: .* is no test"),
        (JRIP.replace("=> the class=very", "then very"), ":2:1: expected a JRip rule"),
        (JRIP.replace("the class=1", "risk=1"), "another target"),
        (PART.rpartition(": bad")[0], ":4:1: the last rule"),
        (in_output("JRIP rules:", JRIP.partition("\n")[2]), "counts 3 rules"),
        (in_output("JRIP rules:", JRIP) * 2, "second model"),
        ("outlook = sunny\n|   humidity <= 75: yes (2.0)", ":1:1: expected a rule"),
    ],
)
def test_a_damaged_list_is_refused(text, message):
    with pytest.raises(RuleError, match=message):
        from_weka(text)
