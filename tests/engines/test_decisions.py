"""The result of a run."""

import numpy as np
import pytest

from symrules import parse
from symrules.engines.prolog.jobs import Job

RULES = 'use "k.pl"\nif big then y = a\nif x > 1 then y = b\notherwise y = c\n'
X = {"x": [9, 0, 2, 9]}


@pytest.fixture(autouse=True)
def knowledge(write):
    write("k.pl", "concept(big).\nbig(Case) :- value(Case, x, X), X > 5.\n")


def test_the_table_of_a_run_has_the_concepts_beside_the_inputs():
    decisions = parse(RULES).decisions(X)
    assert list(decisions.inputs.cells) == ["x"]
    assert decisions.table.cells["big"].array.tolist() == [1, 0, 0, 1]


def test_a_lone_row_has_its_table_too():
    decisions = parse("if x > 1 then y = a\notherwise y = b").decisions({"x": 2, "z": 0})
    assert {name: cells.value(0) for name, cells in decisions.table.cells.items()} == {"x": 2}


def test_the_distinct_answers_give_back_every_row():
    decisions = parse(RULES).recount(X, list("acbb")).decisions(X)
    distinct, positions = decisions.distinct()
    assert distinct.rule_names.tolist() == ["r1", "r2", "otherwise"]
    assert distinct.predictions[positions].tolist() == list("acba")
    assert np.array_equal(distinct.probabilities[positions], decisions.probabilities)


@pytest.mark.parametrize("ban", ["", "never y = c if big"])
def test_prolog_passes_over_the_rows_once(ban, monkeypatch):
    model, passes, answers = parse(RULES + ban), [], Job.answers
    monkeypatch.setattr(Job, "answers", lambda job, rows: passes.append(job) or answers(job, rows))
    for use in (
        lambda: model.predict(X),
        lambda: model.report(X, list("acbb")),
        lambda: model.explain({"x": 9}, want="a"),
    ):
        passes.clear()
        use()
        assert len(passes) == 1
