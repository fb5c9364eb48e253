import json

import loans
import pytest


@pytest.fixture(autouse=True)
def files(write):
    write("loans.rules", loans.RULES)
    write("loans.csv", loans.CSV)


def test_explain_counts_rows_from_one(run):
    result = run("explain", "loans.rules", "loans.csv", "--row", 3, "--fixed", "risk", "--json")
    assert json.loads(result.stdout)["rule"] == loans.DECIDED[2]
    assert "6 rows" in run("explain", "loans.rules", "loans.csv", "--row", 7, status=2).stderr


def test_an_empty_row_keeps_its_number(run, write):
    write("gap.csv", "age,note\n40,x\n,\n17,x\n")
    for name, limit in ("old", 18), ("new", 16):
        write(f"{name}.rules", f"if age < {limit} then y = a\notherwise y = b")
    assert "age = 17" in run("explain", "old.rules", "gap.csv", "--row", 3).stdout
    assert "empty" in run("explain", "old.rules", "gap.csv", "--row", 2, status=2).stderr
    result = json.loads(run("diff", "old.rules", "new.rules", "gap.csv", "--json").stdout)
    assert [row["row"] for row in result["rows"]] == [3]


def test_check_exits_with_one_for_a_fault_but_not_for_a_note(run, write):
    write("noted.rules", loans.RULES.replace("format 1", "never risk = low if age < 18"))
    assert "note:" in run("check", "noted.rules", "loans.csv").stdout
    write("broken.rules", loans.RULES.replace("format 1", "never risk = low if age < 19"))
    first = json.loads(run("check", "broken.rules", "--json", status=1).stdout)["findings"][0]
    assert (first["kind"], first["case"]["age"]) == ("broken_ban", 18)


def test_check_lists_every_unknown_name_but_stops_at_a_syntax_error(run, write):
    write("typos.rules", loans.RULES.replace("if age <", "if agee <").replace("{rent,", "{rnet,"))
    printed = run("check", "typos.rules", status=1).stdout
    assert 'did you mean "age"' in printed and 'did you mean "rent"' in printed
    run("check", write("garbled.rules", "if then"), status=2)


@pytest.mark.parametrize("has_target", [True, False])
def test_diff_reads_data_once_and_scores_it_if_it_can(run, write, has_target):
    write("new.rules", loans.RULES.replace("age < 18", "age < 16"))
    data = loans.CSV if has_target else loans.CSV.replace("risk", "note")
    result = json.loads(run("diff", "loans.rules", "new.rules", "-", "--json", stdin=data).stdout)
    assert [row["row"] for row in result["rows"]] == [1]
    assert (result["errors"] is not None) == has_target
