import json
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from symrules import RipperClassifier, ScorecardClassifier, load, parse
from symrules.errors import DataError, OptionError
from symrules.language.fingerprint import has_fresh_counts

pytestmark = pytest.mark.filterwarnings("ignore::symrules.errors.SymrulesNotice")

COLUMNS = """column id: integer
column debt: number
column age: integer
column pay: number
column city: text
column opened: date
"""
LIST = f"""# Reviewed each quarter.
target risk: low, high
{COLUMNS}
# Set by the committee.
owing: if debt > 70 then risk = high  # since 2020
if 20 <= age < 30 and pay < 0.50 then risk = high
if opened >= 2024-11-01 and city = York then risk = high
otherwise risk = low
"""
CARD = f"""target risk: low, high
{COLUMNS}
score points = -40, odds of high double every 20
owing: if debt > 70 then points += 80
if age < 30 then points += 40
if pay > 0.50 then points -= 30

if points >= 0 then risk = high
otherwise risk = low
"""
PLAIN_CARD = CARD.replace(", odds of high double every 20", "")
PRICE = f"""target price: number
{COLUMNS}
score price = 200
owing: if debt > 70 then price -= 30
price += 1.5 * (age - 40)
"""
STEPS = (
    f"target price: number\n{COLUMNS}owing: if debt > 70 then price = 150\notherwise price = 200"
)


def drawn(text, seed, n_rows=4000):
    """Rows that the rules of this text label, with some noise."""
    rng, truth = np.random.default_rng(seed), parse(text)
    X = pl.DataFrame(
        {
            "id": np.arange(n_rows),
            "debt": rng.uniform(0, 100, n_rows).round(2),
            "age": rng.integers(18, 60, n_rows),
            "pay": rng.random(n_rows),
            "city": rng.choice(["Leeds", "York", "Hull"], n_rows),
            "opened": np.datetime64(date(2024, 1, 1)) + rng.integers(365, size=n_rows),
        }
    )
    run = truth.decisions(X, "numpy")
    if not truth.classes:
        return X, run.predictions + rng.normal(0, 8, n_rows)
    if truth.program.file.odds_score:
        is_high = rng.random(n_rows) < run.probabilities[:, 1]
    else:
        is_high = (run.predictions == "high") ^ (rng.random(n_rows) < 0.05)
    return X, np.where(is_high, "high", "low")


def counted(text, truth=None):
    return parse(text).recount(*drawn(truth or text, 0))


def loss(model, X, y):
    run = model.decisions(X, "numpy")
    if not model.classes:
        return np.abs(run.predictions - y).mean()
    if model.program.file.odds_score:
        return -np.log(
            run.probabilities[np.arange(len(y)), [model.classes.index(c) for c in y]]
        ).mean()
    return (run.predictions != y).mean()


def recovered(old, new, best, truth):
    before, after, least = (loss(each, *drawn(truth, 99, 20_000)) for each in (old, new, best))
    return (before - after) / (before - least)


def kinds(model):
    return [(edit.kind, edit.name) for edit in model.update_report.edits]


def without_counts(model):
    return [line.split("  [")[0] + line.partition("]")[2] for line in str(model).splitlines()[:-1]]


@pytest.mark.parametrize(
    ("text", "was", "now", "name"),
    [
        (LIST, "debt > 70", "debt > 55", "owing"),
        (LIST, "debt > 70", "debt > 82", "owing"),
        (LIST, "age < 30", "age < 37", "r2"),
        (LIST, "20 <= age < 30", "26 <= age < 41", "r2"),
        (LIST, "2024-11-01", "2024-07-15", "r3"),
        (CARD, "debt > 70", "debt > 50", "owing"),
        (CARD, "age < 30", "age < 45", "s2"),
        (CARD, "-= 30", "+= 20", "s3"),
        (CARD, "points = -40", "points = -10", None),
        (PLAIN_CARD, "debt > 70", "debt > 85", "owing"),
        (PRICE, "debt > 70", "debt > 60", "owing"),
        (PRICE, "1.5 *", "2.5 *", "s2"),
        (STEPS, "debt > 70", "debt > 80", "owing"),
        (STEPS, "= 150", "= 120", "owing"),
    ],
    ids=lambda value: value if len(value or "") < 20 else "",
)
def test_a_planted_change_is_mended_in_its_own_rule_alone(text, was, now, name):
    old, truth = counted(text), text.replace(was, now)
    new = old.update(*drawn(truth, 1), max_edits=3)
    assert kinds(new) == [("changed", name)]
    assert recovered(old, new, parse(truth), truth) >= 0.9
    assert has_fresh_counts(parse(str(new)).program)
    assert new.update_report.held_out.new < new.update_report.held_out.old


@pytest.mark.parametrize(
    ("learner", "text"), [(RipperClassifier, LIST), (ScorecardClassifier, CARD)]
)
def test_one_edit_of_a_learned_model_gains_about_as_much_as_learning_again(learner, text):
    truth = text.replace("debt > 70", "debt > 50")
    old, relearned = (learner().fit(*drawn(t, s)).model_ for t, s in ((text, 0), (truth, 1)))
    new = old.update(*drawn(truth, 1), max_edits=3)
    assert [kind for kind, _ in kinds(new)] == ["changed"]
    assert recovered(old, new, relearned, truth) >= 0.9


def test_all_else_in_the_text_survives_and_the_threshold_is_round():
    old = counted(LIST)
    new = old.update(*drawn(LIST.replace("> 70", "> 55"), 1), max_edits=3)
    assert without_counts(new) == [line.replace("> 70", "> 55") for line in without_counts(old)]


@pytest.mark.parametrize("text", [LIST, CARD, PRICE])
def test_a_short_model_stays_short_on_data_that_has_not_moved(text):
    short = "\n".join(line for line in text.splitlines() if not line.startswith("owing"))
    old = counted(short, text)
    assert [str(old.update(*drawn(text, seed))) for seed in range(1, 6)] == [str(old)] * 5


def test_without_counts_only_a_large_gain_is_taken():
    assert str(parse(LIST).update(*drawn(LIST, 1))) == str(parse(LIST))
    new = parse(LIST).update(*drawn(LIST.replace("> 70", "> 55"), 1))
    assert kinds(new) == [("changed", "owing")]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (LIST, "if city = Hull and pay >= 0.7 then risk = high\n"),
        (LIST.replace(COLUMNS, ""), "if city = Hull and pay >= 0.7 then risk = high\n"),
        (CARD, "if city = Hull then points += 60\n"),
        (PRICE, "if city = Hull and pay >= 0.7 then price += 40\n"),
    ],
    ids=["list", "undeclared", "card", "number"],
)
def test_a_rule_is_added_for_a_new_cause(text, rule):
    old, truth = counted(text), text.replace("owing:", rule + "owing:")
    new = old.update(*drawn(truth, 1))
    assert [kind for kind, _ in kinds(new)] == ["added"]
    assert recovered(old, new, parse(truth), truth) >= 0.9
    assert "city" not in str(old.update(*drawn(truth, 1), ignore="city").update_report)


def test_a_retired_rule_leaves_its_comments():
    new = counted(LIST).update(*drawn(LIST.replace("> 70", "> 100"), 1))
    assert kinds(new) == [("removed", "owing")]
    assert "# Set by the committee.\n# since 2020\nif 20" in str(new)


@pytest.mark.parametrize("most", [0, 1, 2])
def test_no_more_rules_are_edited_than_asked(most):
    truth = LIST.replace("> 70", "> 55").replace("< 30", "< 45").replace("2024-11", "2024-03")
    assert len(kinds(counted(LIST).update(*drawn(truth, 1), max_edits=most))) == most


def test_a_kept_rule_is_neither_edited_nor_overruled():
    old, (X, y) = counted(LIST), drawn(LIST.replace("> 70", "> 85"), 1)
    new = old.update(X, y, keep=["owing"])
    assert set(new.predict(X.filter(pl.col("debt") > 70), engine="numpy")) == {"high"}
    with pytest.raises(OptionError, match='did you mean "owing"'):
        old.update(X, y, keep="owin")


@pytest.mark.parametrize(
    ("text", "claim", "was", "now"),
    [
        (LIST, "never risk = low if debt > 75", "> 70", "> 90"),
        (CARD, "falling high with pay", "-= 30", "+= 40"),
    ],
    ids=["ban", "direction"],
)
def test_claims_still_hold_where_the_data_goes_against_them(text, claim, was, now):
    new = counted(text + claim).update(*drawn(text.replace(was, now), 1))
    assert claim in str(new)
    assert [each for each in new.check() if claim in each.message] == []


def test_a_new_rule_names_no_identifier_and_no_rare_value():
    X, y = drawn(LIST, 1)
    is_rare = np.arange(len(y)) % 125 == 0
    X = X.with_columns(city=np.where(is_rare, "Ann's farm", X["city"]))
    new = counted(LIST).update(X, np.where(is_rare | (np.arange(len(y)) < 800), "high", y))
    assert "has not moved" not in str(new.update_report)
    assert "Ann" not in str(new)
    assert "id" not in new.program.names_under(new.program.bodies)


def test_a_rule_that_flags_a_rare_class_against_the_odds_is_not_retired():
    def rows(seed, start):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 100, 20_000)
        return {"x": x}, np.where(rng.random(len(x)) < np.where(x > start, 0.3, 0.01), "yes", "no")

    old = parse("if x > 80 then y = yes\notherwise y = no").recount(*rows(0, 80))
    assert kinds(old.update(*rows(1, 90))) == [("changed", "r1")]


def test_the_outer_threshold_of_an_aggregate_moves():
    rng = np.random.default_rng(0)
    sizes = rng.integers(8, size=600)
    X, related = (
        {"account": np.arange(600)},
        {"payments": pl.DataFrame({"payer": np.arange(600).repeat(sizes)})},
    )
    rule = "if count of payments(payer: account) >= 3 then y = a"
    old = parse(f"relation payments(payer)\n{rule}\notherwise y = b")
    old = old.recount(X, np.where(sizes >= 3, "a", "b"), related=related)
    y = np.where(sizes >= 5, "a", "b")
    assert old.monitor(X, y, related=related).has_moved
    assert rule.replace("3", "5") in str(old.update(X, y, related=related))


def test_the_command_shows_the_diff_and_keeps_use_lines(run, write):
    write("known.rules", "define young as age < 30\n")
    text = LIST.replace("20 <= age < 30", "young").replace("# Set", 'use "known.rules"\n# Set')
    write("m.rules", text)
    X, y = drawn(text.replace("> 70", "> 55"), 1)
    X.with_columns(risk=y).write_csv("new.csv")
    shown = run("update", "m.rules", "new.csv", "--max-edits", 1).stdout
    assert "+ owing: if debt > 55 then risk = high" in shown
    assert "rows held out, the error goes from" in shown
    assert Path("m.rules").read_text() == text
    Path("out").mkdir()
    report = json.loads(run("update", "m.rules", "new.csv", "-o", "out/m.rules", "--json").stdout)
    assert [edit["name"] for edit in report["edits"]] == ["owing"]
    run("update", "m.rules", "new.csv", "--in-place")
    assert 'use "known.rules"' in (updated := Path("m.rules").read_text())
    assert load("m.rules") == load("out/m.rules")
    assert "has not moved" in run("update", "m.rules", "new.csv", "--in-place").stdout
    assert Path("m.rules").read_text() == updated


def test_the_figures_of_a_learned_cut_go_with_the_first_edit(run, write):
    X, y = drawn(CARD, 0, 1500)
    old = ScorecardClassifier(engine="numpy", cut="f1").fit(X, pl.Series("risk", y)).model_
    write("m.rules", f"# Approved in May.\n{old}")
    assert "held-out" in str(old.update(X, y))
    X, y = drawn(CARD.replace("+= 80", "-= 80"), 1)
    X.with_columns(risk=y).write_csv("new.csv")
    run("update", "m.rules", "new.csv", "--in-place")
    updated = Path("m.rules").read_text()
    assert "held-out" not in str(old.update(X, y)) + updated
    assert updated.startswith("# Approved in May.")


def test_odds_of_outcomes_that_no_row_has_cannot_be_updated():
    X, y = drawn(CARD, 0, 200)
    policy = parse(CARD.replace("low", "approve").replace("high", "decline"))
    with pytest.raises(DataError, match='"decline" against "approve", but no row has either'):
        policy.update(X, y)
