"""The steps that the classic learners show, against figures worked by hand."""

import math
import pickle
import re

import numpy as np
import pytest
from encoded import PLAY, WEATHER

import symrules
from symrules import (
    BruteDLClassifier,
    C45Classifier,
    C45RulesClassifier,
    CompactRulesClassifier,
    IREPClassifier,
    OneRClassifier,
    REPClassifier,
    RipperClassifier,
)
from symrules.errors import SymrulesNotice
from symrules.estimators import learner_base
from symrules.learners import trace as tracing

CLASSICS = ["OneR", "REP", "Grow", "IREP", "IREPStar", "Ripper", "C45", "C45Rules", "BruteDL"]


def noisy(n_rows=400):
    rng = np.random.default_rng(0)
    x = rng.integers(50, size=(3, n_rows))
    y = ((x[0] > 30) & (x[1] > 20)) ^ (rng.random(n_rows) < 0.15)
    return dict(zip("abc", x, strict=True)), np.where(y, "yes", "no")


def steps(estimator, X=WEATHER, y=PLAY):
    return [line.strip() for line in estimator.fit(X, y).trace_]


def figures(pattern, lines):
    return [tuple(map(float, m.groups())) for line in lines if (m := re.search(pattern, line))]


def test_1r_shows_the_textbook_table():
    lines = steps(OneRClassifier(min_bucket=3))
    assert figures(r"^Attribute \w+: errors (\d+)/14", lines) == [(4,), (5,), (3,), (5,)]
    assert "82.5 <= humidity < 95.5 -> no: errors 2/6" in lines
    assert lines[-1] == "Choose humidity"


def test_ripper_shows_gains_and_description_lengths():
    lines = steps(RipperClassifier(prune=False))
    first, second = 4 * math.log2((5 / 8) / (6 / 15)), 3 * math.log2((4 / 4) / (5 / 8))
    assert lines[2:5] == [
        "grow from the empty rule: p=5 n=9",
        f"add humidity >= 85: p=4 n=3, gain {first:.3f}",
        f"add outlook = sunny: p=3 n=0, gain {second:.3f}",
    ]
    theory = (1 + 2 * math.log2(49 / 2) + 47 * math.log2(49 / 47)) / 2  # 2 tests out of 49.
    measured = figures(r"costs (\S+) bits, and exceptions go from (\S+) to (\S+);", lines)
    assert measured[0] == (round(theory, 2), 17.91, 11.71)


def test_irep_holds_out_a_third_and_prunes_by_accuracy():
    lines = steps(IREPClassifier())
    assert lines[1] == "split: grow set p=4 n=6, prune set p=1 n=3"
    assert lines[3] == f"add humidity >= 85: p=3 n=1, gain {3 * math.log2(0.75 / 0.4):.3f}"
    assert lines[6:9] == [
        "1 test: p=1 n=2, value 0.500",
        "2 tests: p=0 n=0, value 0.750",
        "pruned away: nothing",
    ]


def test_ripper_keeps_the_rival_with_the_shortest_description():
    lengths, winners = {}, set()
    for line in steps(RipperClassifier(k=5), *noisy(1000)):
        if rival := re.fullmatch(r"(original|revision|replacement) .*length (\S+)", line):
            lengths[rival[1]] = float(rival[2])
        elif lengths:
            winners.add(winner := line.removeprefix("keep the "))
            assert lengths[winner] == min(lengths.values())
            lengths = {}
    assert len(winners) > 1


def test_the_changes_that_rep_shows_lead_from_its_grown_rules_to_its_last():
    lines = steps(REPClassifier(), *noisy())
    rules = [m[1] for line in lines if (m := re.match("keep the rule (.*);", line))]
    n_grown = len(rules)
    for line in lines:
        if change := re.match("prune (.*) to (.*);", line):
            rules[rules.index(change[1])] = change[2]
        elif change := re.match("delete (.*);", line):
            rules.remove(change[1])
    assert 0 < len(rules) < n_grown
    assert lines[-len(rules) - 2 : -1] == [f"Class yes has {len(rules)} rules", *rules]


def test_c45_shows_its_tree_with_pessimistic_errors():
    lines = steps(C45Classifier())
    assert lines[0] == "Unpruned tree, of 8 nodes (rows/errors)"
    assert f"|  outlook = overcast -> yes (4/0), estimated errors {4 - 4 * 0.25**0.25:.2f}" in lines


def test_c45rules_shows_each_simplification_and_subset():
    lines = steps(C45RulesClassifier())
    path = lines.index("outlook = sunny and humidity <= 75 -> yes (2/0), pessimistic error 50.0%")
    assert lines[path + 1].startswith("delete outlook = sunny (5/1)")
    assert lines[path + 2] == "discard: too inaccurate"
    assert figures(r"keep 2 of 2 rules, with description length (\S+)", lines) == [(10.5,), (14.9,)]


def test_brutedl_shows_why_it_removes_a_rule():
    lines = steps(BruteDLClassifier(store="all", alpha=0.3, max_depth=2, max_cuts=1))
    assert "outlook = overcast -> yes (right on 4/4): Laplace accuracy 0.833" in lines
    statistic = (2 - 1.2) ** 2 / 1.2 + (0 - 0.8) ** 2 / 0.8
    assert lines[-2:] == [
        f"remove outlook = sunny -> no (right on 3/5): chi-squared {statistic:.2f}",
        "against its specialisation outlook = sunny and humidity >= 85.5 -> no (right on 2/2)",
    ]


@pytest.mark.parametrize("name", CLASSICS)
def test_tracing_changes_no_model_and_reaches_no_pickle(name):
    X, y = noisy(100)
    X["ward"] = ["secret"] * 2 + ["open"] * 98
    kind = getattr(symrules, f"{name}Classifier")
    plain, traced = kind().fit(X, y), kind(trace=True).fit(X, y)
    before = pickle.dumps(plain)
    assert plain.trace_ == traced.trace_ and str(plain.trace_) == "\n".join(plain.trace_) != ""
    assert str(plain.model_) == str(traced.model_)
    assert pickle.dumps(plain) == before and b"Replay" not in before
    with pytest.raises(AttributeError, match="trace=True"):
        _ = pickle.loads(pickle.dumps(traced)).trace_


@pytest.mark.parametrize("seed", [None, np.random.default_rng(1), np.random.RandomState(1)])
def test_a_trace_is_of_the_fit_that_was_made(seed):
    X, y = noisy(1000)
    fitted = IREPClassifier(random_state=seed).fit(X, y)
    fitted.set_params(variant="original")
    kept = [m[1] for line in fitted.trace_ if (m := re.search("keep the rule (.*);", line))]
    retold = "".join(f"if {body} then y = yes\n" for body in kept) + "otherwise y = no"
    assert (symrules.parse(retold).predict(X, engine="numpy") == fitted.predict(X)).all()
    assert fitted.fit(WEATHER, PLAY).trace_[0] == "Class no against the rest: p=5 n=9"


def test_changing_the_table_after_a_fit_does_not_change_its_trace():
    signal, noise, flips = table = np.random.default_rng(0).random((3, 70_000))
    X, y = {"signal": signal, "noise": noise}, (signal > 0.7) ^ (flips < 0.1)
    lazy, eager = (IREPClassifier(trace=trace, max_rules=0).fit(X, y) for trace in (False, True))
    table[:] = 0
    assert lazy.trace_ == eager.trace_


def test_a_large_table_is_not_kept(monkeypatch):
    monkeypatch.setattr(learner_base, "_MOST_CELLS_KEPT", 50)
    with pytest.raises(AttributeError, match="trace=True"):
        steps(OneRClassifier())
    assert steps(OneRClassifier(trace=True))[-1] == "Choose outlook"


def test_a_long_trace_is_cut_but_its_later_stages_show(monkeypatch):
    monkeypatch.setattr(tracing, "MOST_LINES_IN_PART", 5)
    lines = steps(C45RulesClassifier(), *noisy())
    assert lines[5:7] == ["... the rest of this part is left out", "Simplify the path to each leaf"]
    monkeypatch.setattr(tracing, "MOST_LINES", 8)
    assert steps(C45RulesClassifier(), *noisy())[8:] == ["... the rest is left out"]


def test_a_trace_escapes_what_a_terminal_would_act_on():
    trace = OneRClassifier().fit({"a\x1b[2J": WEATHER["windy"]}, PLAY).trace_
    assert "\x1b" not in str(trace) and "u001b" in str(trace)


def test_a_learner_without_steps_says_so():
    with pytest.warns(SymrulesNotice, match="no steps"):
        assert steps(CompactRulesClassifier(trace=True)) == []
    assert "no steps" in steps(CompactRulesClassifier())[0]
