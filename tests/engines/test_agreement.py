"""One meaning everywhere: the embedded engine, numpy, and exports in other Prolog processes."""

import subprocess

import numba  # noqa: F401 - once it is loaded, large tables travel through the compiled loop
import numpy as np
import polars as pl
import pytest
from generated import cases, raw_cases, to_rows
from hypothesis import given, settings
from hypothesis import strategies as st

from symrules import Model, parse
from symrules.engines.inputs import input_table, whole_table
from symrules.engines.numpy.evaluator import Evaluator
from symrules.engines.prolog import terms
from symrules.engines.prolog.jobs import TREE_ROWS, Job
from symrules.engines.prolog.predicates import predicate_for
from symrules.engines.prolog.runner import runner_for
from symrules.schema import Kind

CLASSIFY_ALL = """
main :- sample(Case), classify(Case, _, Rule), findall(R, fires(R, Case, _), All),
        append(_, [Rule|Later], All), \\+ memberchk(Rule, Later),
        atom_codes(Rule, Codes), write(Codes), nl, fail.
main.
"""


SCORE_ALL = """
main :- sample(Case), {score}(Case, Points), write(Points), nl,
        classify(Case, Outcome), ( number(Outcome) -> write(Outcome) ; write(0) ), nl, fail.
main.
"""


def as_list(row):
    """A row as a case of Prolog, which leaves gaps out."""
    known = {name: value for name, value in row.items() if value is not None}
    return terms.listing(f"({terms.atom(n)})=({terms.value(v)})" for n, v in known.items())


def raw_rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def prolog_rows(program, columns):
    """Prolog refuses text for a number, a date or a Boolean, so only such cells are typed."""
    table = whole_table(program, columns)
    return [
        {
            name: typed[name]
            if isinstance(cell, str) and program.columns[name].kind is not Kind.TEXT
            else cell
            for name, cell in row.items()
        }
        for row, typed in zip(raw_rows(columns), to_rows(table), strict=True)
    ]


def expected_lines(program, table):
    names = [program.file.rule_names[index] for index in Evaluator(program, table).decide()]
    return [str([*map(ord, name)]).replace(" ", "") for name in names]


def write_files(folder, program, rows, header="", main=CLASSIFY_ALL):
    facts = "".join(f"sample({as_list(row)}).\n" for row in rows)
    (folder / "model.pl").write_text(Model(program).to_prolog(), encoding="utf-8")
    (folder / "main.pl").write_text(header + facts + main, encoding="utf-8")


def lines_of_another_swipl(folder, program, rows, main=CLASSIFY_ALL):
    write_files(folder, program, rows, ":- encoding(utf8).\n", main)
    result = output_of(["swipl", "-f", "none", "-g", "main,halt", "model.pl", "main.pl"], folder)
    assert result.stderr == ""
    return result.stdout.split()


def output_of(command, folder):
    return subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    )


def assert_a_tree_agrees(model, data):
    assert model.decide(data).tolist() == model.decide(data, "numpy").tolist()
    assert any(job.tree for job in runner_for(model.program)._jobs.values())


@settings(max_examples=40)
@given(cases(extremes=True, max_rules=25, n_rows=200))
def test_a_decision_tree_agrees_on_tests_of_every_kind(case):
    program, table = case
    assert_a_tree_agrees(Model(program), table.take(np.arange(3 * TREE_ROWS) % table.n_rows))


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("n_rules", [10, 60, 700])
def test_a_decision_tree_agrees_on_long_lists_that_share_tests(n_rules, gaps, monkeypatch):
    # An error in the tree would otherwise be hidden, by asking the clauses as written.
    monkeypatch.delattr(Job, "answer_carefully")
    rng = np.random.default_rng(n_rules)
    numbers, words = np.arange(-4, 5) / 2, list("pqrs")

    def condition():
        x, c = rng.choice(list("abde")), rng.choice(list("uv"))
        order, (low, high) = rng.choice(["<", "<=", ">", ">="]), np.sort(rng.choice(numbers, 2))
        usual = [f"{x} {order} {low}", f"{low} <= {x} <= {high}", f"{c} = {rng.choice(words)}"]
        rare = [f"{x} = {low}", f"{c} != {rng.choice(words)}", f"{c} in {{p, q}}", "small"]
        return rng.choice([*usual * 4, *rare, f"{x} is missing", f"not {x} > {high}"])

    bodies = (" and ".join(condition() for _ in range(4)) for _ in range(n_rules))
    rules = "".join(f"if {body} then y = yes\n" for body in bodies)
    model = parse(f"define small as a < 1 and b <= 0\n{rules}otherwise y = no\n")
    pools = dict.fromkeys("abde", numbers) | dict.fromkeys("uv", words)
    size = 5 * TREE_ROWS
    frame = pl.DataFrame(
        pl.Series(name, rng.choice(pool, size)).set(pl.Series(rng.random(size) < gaps), None)
        for name, pool in pools.items()
    )
    assert_a_tree_agrees(model, frame)


def test_a_decision_tree_agrees_on_rows_unlike_those_it_was_grown_for():
    rules = "".join(f"if {n} <= x < {n + 1} then y = {n}\n" for n in range(1_500))
    model = parse(f"{rules}otherwise y = -1\n")
    assert_a_tree_agrees(model, {"x": np.linspace(0, 800, TREE_ROWS)})
    assert_a_tree_agrees(model, {"x": np.arange(-2, 1_502, 0.5)})


@settings(max_examples=150)
@given(cases(extremes=True, mixed_labels=True))
def test_prolog_and_numpy_agree_however_the_rows_travel(case):
    program, table = case
    model = Model(program)
    expected = model.decide(table, "numpy")
    assert model.decide(table).tolist() == expected.tolist()

    many = np.arange(2_500) % table.n_rows
    assert model.decide(table.take(many)).tolist() == expected[many].tolist()

    alone = [model.decide(row)[0] for row in to_rows(table)[:8]]
    assert alone == expected[:8].tolist()

    found = model.query("case(_N, _C), classify(_C, _, _R), atom_string(_R, Rule)", table)
    assert [each["Rule"] for each in found] == [program.file.rule_names[i] for i in expected]


@settings(max_examples=30)
@given(case=cases(extremes=True, mixed_labels=True))
def test_the_export_loads_silently_and_agrees_in_another_swipl(case, tmp_path_factory):
    folder, (program, table) = tmp_path_factory.mktemp("export"), case
    assert lines_of_another_swipl(folder, program, to_rows(table)) == expected_lines(*case)


@settings(max_examples=80)
@given(raw_cases())
def test_every_engine_agrees_on_cells_that_nobody_cleaned(case):
    program, columns = case
    model = Model(program)
    expected = model.decide(columns, "numpy").tolist()
    assert model.decide(columns).tolist() == expected
    assert [model.decide(row)[0] for row in raw_rows(columns)] == expected

    lists = terms.listing(map(as_list, prolog_rows(program, columns)))
    found = model.query(f"member(_C, {lists}), classify(_C, _, _R), atom_string(_R, Rule)")
    assert [each["Rule"] for each in found] == [program.file.rule_names[i] for i in expected]


@settings(max_examples=30)
@given(case=raw_cases())
def test_the_export_agrees_on_cells_that_nobody_cleaned(case, tmp_path_factory):
    folder, (program, columns) = tmp_path_factory.mktemp("export"), case
    expected = expected_lines(program, input_table(program, columns))
    assert lines_of_another_swipl(folder, program, prolog_rows(program, columns)) == expected


@settings(max_examples=100)
@given(cases(extremes=True, scores=True))
def test_prolog_and_numpy_give_the_very_same_sums(case):
    program, table = case
    model = Model(program)

    def answers(decisions):
        columns = decisions.rules, decisions.points, decisions.predictions
        return [*zip(*(column.tolist() for column in columns), strict=True)]

    expected = answers(model.decisions(table, "numpy"))
    assert answers(model.decisions(table)) == expected
    assert answers(model.decisions(table.take(np.arange(1_200) % table.n_rows))) == expected * 30
    assert [answers(model.decisions(row))[0] for row in to_rows(table)[:8]] == expected[:8]

    found = model.query("case(_N, _C), classify(_C, _, _R), atom_string(_R, Rule)", table)
    assert [each["Rule"] for each in found] == [program.file.rule_names[e[0]] for e in expected]


@settings(max_examples=25)
@given(case=cases(extremes=True, scores=True))
def test_the_export_gives_the_same_sums_in_another_swipl(case, tmp_path_factory):
    folder, (program, table) = tmp_path_factory.mktemp("export"), case
    main = SCORE_ALL.format(score=terms.atom(predicate_for(program.file.main_score.name)))
    numbers = [*map(float, lines_of_another_swipl(folder, program, to_rows(table), main))]
    expected = Model(program).decisions(table, "numpy")
    assert numbers[::2] == expected.points.tolist()
    assert numbers[1::2] == [
        0 if isinstance(p, str | bool) else p for p in expected.predictions.tolist()
    ]


@settings(max_examples=40)
@given(case=st.booleans().flatmap(lambda scores: cases(ascii_only=True, scores=scores)))
def test_the_export_agrees_in_gnu_prolog(case, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    for cells in case[1].cells.values():
        # GNU Prolog cannot write infinity.
        np.nan_to_num(cells.array, copy=False, nan=np.nan, posinf=1e30, neginf=-1e30)
    write_files(folder, case[0], to_rows(case[1]))
    goal = "consult(model),consult(main),write(start),nl,main,halt"
    loading, answers = output_of(["gprolog", "--init-goal", goal], folder).stdout.split("start\n")
    assert "warning" not in loading and "error" not in loading
    assert answers.split() == expected_lines(*case)
