"""One meaning everywhere: the embedded engine, numpy, and exports in other Prolog processes."""

import subprocess

import numba  # noqa: F401 - once it is loaded, large tables travel through the compiled loop
import numpy as np
from generated import cases, to_rows
from hypothesis import given, settings

from symrules import Model
from symrules.logic import terms
from symrules.logic.evaluator import Evaluator

CLASSIFY_ALL = """
main :- sample(Case), classify(Case, _, Rule), findall(R, fires(R, Case, _), All),
        append(_, [Rule|Later], All), \\+ memberchk(Rule, Later),
        atom_codes(Rule, Codes), write(Codes), nl, fail.
main.
"""


def cases_as_facts(table):
    def pairs(row):
        values = {name: cells.value(row) for name, cells in table.cells.items()}
        return (
            f"({terms.atom(name)})=({terms.value(value)})"
            for name, value in values.items()
            if value is not None
        )

    return "".join(f"sample({terms.listing(pairs(row))}).\n" for row in range(table.n_rows))


def expected_lines(program, table):
    names = [program.file.rule_names[index] for index in Evaluator(program, table).decide()]
    return [str([*map(ord, name)]).replace(" ", "") for name in names]


def write_files(folder, program, table, header=""):
    (folder / "model.pl").write_text(Model(program).to_prolog(), encoding="utf-8")
    (folder / "main.pl").write_text(header + cases_as_facts(table) + CLASSIFY_ALL, encoding="utf-8")


def output_of(command, folder):
    return subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    )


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
    folder = tmp_path_factory.mktemp("export")
    write_files(folder, *case, header=":- encoding(utf8).\n")
    result = output_of(["swipl", "-f", "none", "-g", "main,halt", "model.pl", "main.pl"], folder)
    assert result.stderr == ""
    assert result.stdout.split() == expected_lines(*case)


@settings(max_examples=30)
@given(case=cases(ascii_only=True))
def test_the_export_agrees_in_gnu_prolog(case, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    for cells in case[1].cells.values():
        # GNU Prolog cannot write infinity.
        np.nan_to_num(cells.array, copy=False, nan=np.nan, posinf=1e30, neginf=-1e30)
    write_files(folder, *case)
    goal = "consult(model),consult(main),write(start),nl,main,halt"
    loading, answers = output_of(["gprolog", "--init-goal", goal], folder).stdout.split("start\n")
    assert "warning" not in loading and "error" not in loading
    assert answers.split() == expected_lines(*case)
