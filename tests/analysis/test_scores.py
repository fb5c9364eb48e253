"""Reasoning over scores, on examples worked by hand."""

import json

import polars as pl
import pytest

from symrules import parse
from symrules.analysis import directions
from symrules.analysis.bans import meet_bans
from symrules.analysis.directions import keeps_directions, reversals
from symrules.errors import OptionError, PrologError, RuleError
from symrules.language.printer import print_rule

CARD = """\
target default: no, yes
score points = -10, odds of yes double every 20
arrears: if late >= 2 then points += 45
if limit < 1000 and late >= 1 then points += 12
if paid > 50 then points -= 30
if points >= 0 then default = yes
otherwise default = no
"""
PRICE = """\
target price: number
score price = 200, from 50 to 900
if garage = yes then price += 12.5
price += 0.8 * (area - 120)
if area > 150 then price -= 0.3 * (area - 150)
"""
ROW = {"late": 2, "limit": 500, "paid": 60}
HOUSE = {"garage": "yes", "area": 100}


def kinds(text):
    return [(finding.kind, finding.rule) for finding in parse(text).check()]


def test_check_finds_idle_score_rules_and_tests():
    idle = "if late > 3 then points += 0\nif paid > 9 and paid > 5 then points += 1\n"
    assert kinds(CARD) == kinds(PRICE) == []
    assert kinds(CARD + idle) == [("no_effect", "s4"), ("redundant_test", "s5")]


def test_stale_counts_are_a_note_where_odds_give_the_probabilities():
    counted = str(parse(CARD).recount([ROW, ROW | {"late": 0}], ["yes", "no"]))
    [finding] = parse(counted.replace("45", "44")).check()
    assert (finding.kind, finding.is_fault) == ("stale_counts", False)


def test_a_ban_is_proved_by_the_most_points_that_its_cases_can_get():
    assert parse(CARD + "never default = yes if late < 1").predict(ROW)[0] == "yes"
    banned = parse(CARD + "never default = yes if late < 2")
    with pytest.raises(RuleError, match="breaks"):
        banned.predict(ROW)
    cut, _ = meet_bans(banned.program, 0, ["no", "yes"])
    assert print_rule(cut, "y") == "if points >= 0 and not (late < 2) then y = yes"


def test_a_cut_between_two_sums_that_can_occur_changes_nothing():
    fives = "".join(f"if c{i} > 0 then points += {5 * i}\n" for i in range(1, 31))
    text = "score points = 0\n" + fives + "if points >= {} then y = a\notherwise y = b"
    old, same, other = (parse(text.format(cut)) for cut in (1001, 1005, 1006))
    assert (old.diff(same).equivalent, old.diff(other).equivalent) == (True, False)


def test_the_rules_of_a_long_score_cancel_under_several_cuts():
    rules = [f"if c{i % 12} > {i} and c{i % 7} < 50 then points += {i + 7}" for i in range(30)]
    cuts = [f"if points >= {cut} then y = {y}" for cut, y in [(400, "a"), (300, "b"), (200, "c")]]
    old, new = (
        parse("\n".join(["score points = 0", *each, *cuts, "otherwise y = d"]))
        for each in (rules, rules[::-1])
    )
    assert old.diff(new).equivalent


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.8", "0.81"), ("12.5", "12.6"), ("900", "901"), ("> 150", "> 151"), ("- 120", "- 119")],
)
def test_any_change_to_a_number_is_a_difference(old, new):
    before, after = parse(PRICE), parse(PRICE.replace(old, new))
    case = before.diff(after).meaning.case
    assert before.predict(case)[0] != after.predict(case)[0]


def test_a_linear_score_equals_itself_with_a_test_reworded():
    assert parse(PRICE).diff(parse(PRICE.replace("area > 150", "not (area <= 150)"))).equivalent


def test_diff_says_that_the_odds_changed():
    difference = parse(CARD).diff(parse(CARD.replace("every 20", "every 25")))
    assert difference.equivalent and "odds are stated differently" in repr(difference)


def test_bands_that_sum_to_a_rising_score_need_no_search(monkeypatch):
    monkeypatch.delattr(directions, "ask")
    bands = "if 3 <= late < 5 then points += 4\nif late >= 5 then points += 6\n"
    claims = "rising yes with late\nrising no with paid\nfalling yes with limit"
    assert reversals(parse(CARD + bands + claims).program) == []


def test_a_model_that_breaks_a_direction_does_not_predict():
    model = parse(CARD + "rising yes with paid")
    assert not keeps_directions(model.program)
    with pytest.raises(RuleError, match=r"break .rising yes with paid.: paid = .* points but"):
        model.predict(ROW)


def test_slopes_keep_a_direction_except_for_rounding_or_else_break_it():
    [note] = parse(PRICE + "rising price with area").check()
    assert not note.is_fault and "except for rounding" in note.message
    [fault] = parse(PRICE.replace("0.3", "0.9") + "rising price with area").check()
    assert fault.kind == "broken_direction" and fault.second_case["area"] > 150


@pytest.mark.parametrize("test", ["late + paid > 9", "paid > 0 and late / paid > 0.4"])
def test_arithmetic_that_only_an_infinite_value_stops_keeps_a_direction(test):
    model = parse(f"{CARD}if {test} then points += 5\nrising yes with late")
    [note] = model.check()
    assert not note.is_fault and "except for rounding" in note.message
    assert model.predict(ROW).tolist() == ["yes"]
    [fault] = parse(f"{CARD}if {test} then points -= 5\nrising yes with late").check()
    assert fault.is_fault and abs(fault.second_case["late"]) < 1e6


def test_a_direction_is_open_if_the_list_is_though_the_score_keeps_it():
    rules = "if late + paid > 9 then points += 5\nif late * limit > 3 and limit > 0 then y = yes\n"
    text = f"score points = 0, odds of yes double every 20\n{rules}otherwise y = no\n"
    [reversal] = reversals(parse(text + "rising yes with late").program)
    assert "not linear" in reversal.doubt


def test_a_query_can_speak_of_a_score():
    card = parse(CARD)
    assert card.query("certain([points > 3], X)") == [{"X": "yes"}]
    assert card.query("possible([points > 47], X)") == []
    assert card.query("matters([late = 0], X)") == []
    price = parse(PRICE)
    assert {each["X"] for each in price.query("matters([], X)")} == {"garage", "area"}
    with pytest.raises(PrologError, match="a score gives this number"):
        price.query("possible([], 200)")


def test_explain_adds_up_the_points_and_crosses_the_line():
    explanation = parse(CARD).explain(ROW)
    [tally] = explanation.tallies
    assert [(each.rule, each.amount) for each in tally.addends] == [
        ("arrears", 45),
        ("s2", 12),
        ("s3", -30),
    ]
    assert "17  in all; 17 above the cut at 0; yes has probability 0.643" in repr(explanation)
    assert [s.changes for s in explanation.suggestions] == [{"late": (2, 1.99)}]
    assert json.loads(json.dumps(explanation.to_dict()))["tallies"][0]["total"] == 17


def test_explain_adds_up_a_number():
    explanation = parse(PRICE).explain(HOUSE)
    assert explanation.outcome == explanation.tallies[0].total == 196.5
    assert "What would" not in repr(explanation)


def named(reasons):
    return [[reason.split(":")[0] for reason in row] for row in reasons]


def test_reasons_are_the_heaviest_rules_towards_the_outcome_and_then_those_not_met():
    rows = [ROW, ROW | {"late": 1}, {"late": 1, "limit": 0, "paid": 0}]
    assert named(parse(CARD).reasons(rows, 2)) == [
        ["arrears", "s2"],
        ["s3", "arrears not met"],
        ["s2", "s3 not met"],
    ]
    assert named(parse(PRICE).reasons(HOUSE, 9)) == [["s2", "s1"]]


def test_a_rule_that_overrides_the_points_is_the_reason():
    first = parse(CARD.replace("if points", "if paid = 60 then default = no\nif points"))
    assert first.reasons(ROW) == [["r1: if paid = 60 then default = no"]]
    barred = parse(CARD.replace("points >= 0", "points >= 0 and paid < 60"))
    assert named(barred.reasons(ROW)) == [["r1 not met"]]


@pytest.mark.parametrize("n", [0, -1, 1.5, "2"])
def test_the_number_of_reasons_is_a_positive_whole_number(n):
    with pytest.raises(OptionError, match="whole number"):
        parse(CARD).reasons(ROW, n)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_predict_writes_a_column_for_each_reason(run, tmp_path, suffix):
    rows = [ROW | {"late": late, "paid": paid} for late in (0, 1, 2) for paid in (0, 60)]
    (tmp_path / "card.rules").write_text(CARD)
    pl.DataFrame(rows).write_csv(tmp_path / "rows.csv")
    out = tmp_path / f"out.{suffix}"
    run("predict", tmp_path / "card.rules", tmp_path / "rows.csv", "--reasons", 4, "-o", out)
    written = getattr(pl, f"read_{suffix}")(out).select(f"reason_{n}" for n in (1, 2, 3, 4))
    assert [[*filter(None, row)] for row in written.rows()] == parse(CARD).reasons(rows, 4)


def test_reasons_and_directions_keep_a_variable_with_its_atom():
    model = parse("""
        relation pays(who, amount: number)
        score points = 0, odds of yes double every 10
        if debt > 5 and pays(id, ?a) and ?a > 3 then points += 3
        if 1 < debt <= 5 and pays(id, ?a) and ?a > 3 then points += 2
        if points > 0 and pays(id, ?a) and ?a > 9 then y = yes
        if points > 5 then y = yes
        otherwise y = no
        rising yes with debt
    """)
    model = model.with_related({"pays": {"who": ["ann"], "amount": [4]}})
    [[reason]] = model.reasons({"id": "ann", "debt": 2})
    assert reason.startswith("r1 not met")
    assert keeps_directions(model.program)
