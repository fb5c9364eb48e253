"""`evaluate`, `compare` and `report` from the command line."""

import json

import loans
import pytest


@pytest.fixture(autouse=True)
def files(write):
    write("loans.rules", loans.RULES)
    write("loans.csv", loans.CSV)
    write("wide.csv", "x,y\n" + "".join(f"{n % 2},{'ab'[n % 2]}\n" for n in range(40)))


@pytest.mark.parametrize("engine", ["prolog", "numpy"])
def test_evaluate_gives_a_line_per_rule(run, engine):
    text = run("evaluate", "loans.rules", "loans.csv", "--engine", engine).stdout
    assert "1 wrong of 6 rows" in text
    assert "r4 high 1 1 0 1 `net income` is missing" in " ".join(text.split())


def test_evaluate_gives_json(run):
    scores = json.loads(run("evaluate", "loans.rules", "loans.csv", "--json").stdout)
    assert (scores["classes"], scores["confusion"]) == (["low", "high"], [[2, 1], [0, 3]])


def test_data_without_the_target_is_bad_input(run, write):
    write("bare.csv", loans.CSV.replace("risk", "outcome"))
    assert '"risk"' in run("evaluate", "loans.rules", "bare.csv", status=2).stderr


def test_compare_gives_a_line_per_learner_and_no_bar_when_piped(run):
    result = run("compare", "wide.csv", "--folds", 2, "--learner", "oner", "--learner", "c45")
    lines = [line.split()[:2] for line in result.stdout.splitlines()[2:]]
    assert lines == [["learner", "error"], ["oner", "0.00%"], ["c45", "0.00%"], ["always", "a"]]
    assert "Comparing" not in result.stderr


def test_compare_gives_its_settings_to_each_learner(run):
    result = run("compare", "wide.csv", "--learner", "c45", "--set", "max_rules=0", "--json")
    (score,) = json.loads(result.stdout)["learners"]
    assert (score["learner"], score["error"], score["n_rules"]) == ("c45", 0.5, 0)


def test_report_writes_a_page_but_never_over_its_data(run, tmp_path):
    run("report", "loans.rules", "loans.csv", "-o", "loans.html", "--samples", 1)
    page = (tmp_path / "loans.html").read_text()
    assert page.startswith("<!DOCTYPE html>") and "83.3%" in page and "Sample rows" in page
    run("report", "loans.rules", "loans.csv", "-o", "loans.csv", status=2)
    assert (tmp_path / "loans.csv").read_text() == loans.CSV
