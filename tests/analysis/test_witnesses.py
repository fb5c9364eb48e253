"""The related rows, and the failed Prolog goals, that `explain` names."""

import json
from datetime import date

import polars as pl
import pytest
from generated_relations import relational_cases
from hypothesis import given, settings

from symrules import CompactRulesClassifier, load, load_related, parse
from symrules.analysis.proofs import Prover
from symrules.engines.decider import Decider
from symrules.engines.related import with_related
from symrules.language.queries import connected
from symrules.rules import Atom, all_of, conjuncts

HEADER = """\
target way: east, west
column train: text
column speed: number
relation has_car(train, car)
relation short(car)
relation closed(car)
relation toll(train, day: date, amount: number, kind: text)
"""
RELATED = {
    "has_car": pl.DataFrame({"train": ["t1", "t1", "t2"], "car": ["c1", "c2", "c3"]}),
    "short": pl.DataFrame({"car": ["c2", "c3"]}),
    "closed": pl.DataFrame({"car": ["c2"]}),
    "toll": pl.DataFrame(
        {
            "train": ["t2"] * 3,
            "day": [date(2024, 1, day) for day in (1, 2, 3)],
            "amount": [5, 200, None],
            "kind": ["cash", "card", "card"],
        }
    ),
}
SHORT_AND_CLOSED = "has_car(train, ?car) and short(?car) and closed(?car)"


def explained(text, train, model=parse):
    rules = model(f"{HEADER}{text}\notherwise way = west\n")
    return rules.explain({"train": train, "speed": 4}, related=RELATED)


def lines(explanation):
    return [" ".join(line.split()) for line in str(explanation).splitlines()]


@pytest.mark.parametrize(
    ("test", "train", "expected"),
    [
        (SHORT_AND_CLOSED, "t1", "yes closed(?car) (?car = c2)"),
        (SHORT_AND_CLOSED, "t2", "no closed(?car) (?car = c3)"),
        (SHORT_AND_CLOSED, "t9", "no has_car(train, ?car) (train = t9)"),
        (f"not ({SHORT_AND_CLOSED})", "t1", "yes short(?car) (?car = c2)"),
        ("has_car(train, ?c) and not short(?c)", "t2", "yes short(?c) (?c = c3)"),
        ("toll(train: train, kind = cash, amount > 9)", "t2", "no such row has amount > 9"),
        ("toll(train: train, kind = cash)", "t1", "no row is there"),
        ("toll(train, ?d, ?a, _) and ?a > 9", "t2", "(train = t2, ?d = 2024-01-02, ?a = 200)"),
        ("mean amount of toll(train: train) > 9", "t2", "(value = 102.5, rows = 2)"),
        ("max day of toll(train: train) > 2024-01-01", "t2", "(value = 2024-01-03, rows = 3)"),
        ("min amount of toll(train: train) > 9", "t1", "(value is missing, rows = 0)"),
    ],
)
def test_the_rows_are_named_or_the_literal_that_none_met(test, train, expected):
    explanation = explained(f"if {test} then way = east", train)
    assert any(line.endswith(expected) for line in lines(explanation)), explanation
    json.dumps(explanation.to_dict())


def test_witnesses_show_through_defines_and_scores():
    explanation = explained(
        f"define neat as {SHORT_AND_CLOSED}\nscore points = 0\n"
        "if neat then points += 5\nif points > 1 then way = east",
        "t1",
    )
    assert "yes closed(?car) (?car = c2)" in lines(explanation)
    assert '"?car": "c2"' in json.dumps(explanation.to_dict()["tallies"])


def test_suggestions_keep_all_that_relational_tests_read():
    free = explained(f"if {SHORT_AND_CLOSED} and speed > 3 then way = east", "t1")
    assert [each.changes for each in free.suggestions] == [{"speed": (4, 3)}]
    assert "What would change it, with train and the related data fixed" in lines(free)
    read = explained("if toll(train: train, amount > speed) and speed > 3 then way = east", "t2")
    assert (read.suggestions, read.fixed) == ((), ("train", "speed"))


def test_a_path_through_a_hub_takes_a_few_lines():
    model = parse(
        "target kin: no, yes\nrelation parent(older, younger)\n"
        "if parent(x, ?z) and parent+(?z, y) then kin = yes\notherwise kin = no"
    )
    children = [f"k{n}" for n in range(20_000)]
    parent = pl.DataFrame({"older": ["ann"] * 20_000 + ["k777"], "younger": [*children, "zoe"]})
    found = lines(model.explain({"x": "ann", "y": "zoe"}, related={"parent": parent}))
    assert "yes parent+(?z, y) (?z = k777, y = zoe)" in found
    assert len(found) < 15


@settings(max_examples=15, deadline=None, derandomize=True)
@given(relational_cases(n_rows=3))
def test_the_steps_of_a_join_end_in_a_failure_just_where_it_fails(generated):
    program, cases, tables = generated
    program = with_related(program, load_related(tables))
    for row in range(cases.n_rows):
        prover = Prover(Decider(program).in_numpy(cases.take(slice(row, row + 1))))
        for rule in (*program.file.score_rules, *program.rules[:-1]):
            assert all(step.holds for step in prover.steps(rule.body)) == prover.holds(rule.body)
            for tests in connected(conjuncts(rule.body)):
                if any(isinstance(test, Atom) for test in tests):
                    *met, last = prover.related.joined(tests)
                    assert all(step.holds for step in met)
                    assert last.holds == prover.holds(all_of(tests))


def with_knowledge(write, text):
    write("k.pl", f":- dynamic has_car/2, short/1.\nconcept(neat).\n{text}")
    return lambda rules: load(write("m.rules", rules.replace("\nif", '\nuse "k.pl"\nif', 1)))


def test_a_concept_that_fails_shows_how_far_each_clause_got(write):
    model = with_knowledge(
        write,
        "neat(Case) :- value(Case, train, T), has_car(T, C), tidy(C).\n"
        "neat(Case) :- value(Case, speed, S), S > 9.\n"
        "tidy(C) :- \\+ short(C).\n",
    )
    found = lines(explained("if neat then way = east", "t2", model))
    assert found[found.index("no neat(Case)") + 1 :][:9] == [
        "clause 1",
        "yes value(Case, train, t2)",
        "yes has_car(t2, c3)",
        "no tidy(c3)",
        "no \\+short(c3)",
        "yes short(c3)",
        "clause 2",
        "yes value(Case, speed, 4)",
        "no 4>9",
    ]


def test_a_clause_after_a_cut_is_not_blamed(write):
    model = with_knowledge(
        write, "neat(Case) :- value(Case, speed, S), S > 1, !, S > 9.\nneat(_) :- true.\n"
    )
    found = lines(explained("if neat then way = east", "t2", model))
    assert "no 4>9" in found
    assert "clause 2" not in found


def test_a_learned_model_passes_check_and_its_report_shows_no_related_value():
    cars = [(f"train{n // 3}", f"wagon{n}") for n in range(180)]
    short, closed = ({car for n, (_, car) in enumerate(cars) if n % k == 0} for k in (2, 5))
    east = {train for train, car in cars if car in short & closed}
    X = pl.DataFrame({"train": [f"train{n}" for n in range(60)]})
    y = ["east" if train in east else "west" for train in X["train"]]
    related = {
        "has_car": pl.DataFrame(cars, ["train", "car"], orient="row"),
        "short": pl.DataFrame({"car": sorted(short)}),
        "closed": pl.DataFrame({"car": sorted(closed)}),
    }
    model = CompactRulesClassifier(related=related).fit(X, y).model_
    assert not [each for each in model.check(X, related=related) if each.is_fault]
    assert model.evaluate(X, y, related=related).accuracy == 1
    page = model.report(X, y, samples=2, facts=True, related=related)
    assert "has_car" in page
    assert "wagon" not in page
