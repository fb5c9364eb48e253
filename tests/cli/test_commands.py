import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import loans
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
LEARN = "learn", EXAMPLES / "penguins.csv", "--learner", "ripper"
SYMRULES = sys.executable, "-m", "symrules"


@pytest.fixture(autouse=True)
def files(write):
    write("m.rules", loans.RULES)
    write("d.csv", loans.CSV)


def column(result, index):
    return [line.split(",")[index] for line in result.stdout.splitlines()[1:]]


def test_a_trace_goes_to_standard_error_and_leaves_the_rules_alone(run):
    traced = run(*LEARN, "--trace")
    assert traced.stdout == run(*LEARN).stdout
    assert "Class Chinstrap against the rest: p=68 n=276\n" in traced.stderr
    assert "no steps" in run(*LEARN[:2], "--trace").stderr


def test_a_trace_of_regression_lists_the_trials(run):
    options = "--target", "body_mass_g", "--set", "splitting=km", "--set", "max_intervals=2"
    lines = run(*LEARN, *options, "--trace").stderr.splitlines()
    assert [line.split()[:2] for line in lines[-3:-1]] == [["KM+VNI", "2"], ["KM+INI", "2"]]
    assert lines[-1].startswith("Choose KM+VNI: 2 intervals, medians")


def test_learning_twice_gives_the_same_bytes(run):
    run(*LEARN, "-o", "p.rules")
    assert run(*LEARN).stdout == Path("p.rules").read_text()


def test_an_edited_threshold_changes_exactly_its_rows(run, write):
    assert column(run("predict", "m.rules", "d.csv"), 1) == loans.DECIDED
    write("m.rules", loans.RULES.replace("age < 18", "age < 26"))
    changed = ["minor", "r2", "minor", "otherwise", "minor", "r4"]
    assert column(run("predict", "m.rules", "d.csv"), 1) == changed


def test_learn_replaces_its_own_file_but_not_an_edited_one(run, write):
    run(*LEARN, "-o", "p.rules")
    run(*LEARN, "-o", "p.rules", "--seed", "1")
    edited = "# Reviewed.\n" + Path("p.rules").read_text()
    write("p.rules", edited)
    assert "--force" in run(*LEARN, "-o", "p.rules", status=2).stderr
    assert Path("p.rules").read_text() == edited
    run(*LEARN, "-o", "p.rules", "--force")
    assert "Reviewed" not in Path("p.rules").read_text()


def test_a_numeric_target_means_regression_unless_the_task_says_otherwise(run):
    result = run(*LEARN, "--target", "flipper_length_mm", "--set", "k=1")
    assert "regression" in result.stderr and "flipper_length_mm: number" in result.stdout
    result = run(*LEARN, "--target", "flipper_length_mm", "--task", "classification")
    assert "flipper_length_mm: 172, 174" in result.stdout


def test_cv_adds_an_error_beside_the_rules(run):
    result = run(*LEARN, "--cv")
    assert "cross-validated error" in result.stderr and result.stdout == run(*LEARN).stdout


def test_recount_brings_confidence_back(run):
    assert set(column(run("predict", "m.rules", "d.csv"), 2)) == {""}
    run("recount", "m.rules", "d.csv", "-o", "m.rules")
    assert float(column(run("predict", "m.rules", "d.csv"), 2)[3]) == 0.75


def test_fmt_checks_prints_and_rewrites(run, write):
    run("fmt", "m.rules", "--check")
    write("m.rules", loans.RULES.replace(" < ", "<"))
    run("fmt", "m.rules", "--check", status=1)
    assert run("fmt", "m.rules").stdout == loans.RULES
    run("fmt", "m.rules", "--in-place")
    assert Path("m.rules").read_text() == loans.RULES


def test_query_gives_a_line_for_each_solution(run):
    goal = "case(N, _C), classify(_C, low, Rule)"
    arguments = "query", "m.rules", goal, "--data", "d.csv"
    assert run(*arguments).stdout == "N = 4, Rule = otherwise\nN = 5, Rule = otherwise\n"
    assert json.loads(run(*arguments, "--json").stdout)[0] == {"N": 4, "Rule": "otherwise"}


def test_the_prompt_outlives_a_bad_goal(run):
    result = run("query", "m.rules", stdin="nonsense(\nsenior([age=70]).\nsenior([])\n")
    assert result.stdout == "true\nfalse\n" and "Syntax error" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("learn", "d.csv", "--target", "rsik"), 'did you mean "risk"'),
        (("learn", "d.csv", "--learner", "riper"), 'did you mean "ripper"'),
        (("learn", "d.csv", "--learner", "ripper", "--set", "q=1"), "its options are"),
        (("learn", "d.csv", "--learner", "ripper", "--set", "k=-1"), "at least 0"),
        (("learn", "empty.csv"), "empty"),
        (("learn", "absent.csv"), "absent.csv"),
        (("learn", "d.csv", "--knowledge", "absent.pl"), "absent.pl"),
        (("predict", "m.rules", "narrow.csv"), "debt"),
        (("predict", "m.rules", "wordy.csv"), "seventy"),
        (("predict", "d.csv", "d.csv"), "d.csv:1:"),
        (("export", "absent.rules", "--to", "prolog"), "absent.rules"),
        (("query", "m.rules", "classify("), "Syntax error"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_the_output_whole(run, write, arguments, message):
    write("empty.csv", "")
    write("narrow.csv", "age,housing\n1,own\n")
    write("wordy.csv", loans.CSV.replace("70", "seventy"))
    write("out", "precious")
    force = ["--force"] if arguments[0] == "learn" else []
    assert message in run(*arguments, *force, "-o", "out", status=2).stderr
    assert Path("out").read_text() == "precious"


@pytest.mark.parametrize(
    "arguments",
    [
        ("learn", "d.csv", "--force", "-o", "d.csv"),
        ("predict", "m.rules", "d.csv", "-o", "./d.csv"),
        ("recount", "m.rules", "d.csv", "-o", "d.csv"),
        ("export", "m.rules", "--to", "prolog", "-o", "m.rules"),
        ("export", "uses.rules", "--to", "prolog", "-o", "k.pl"),
        ("fmt", "uses.rules", "-o", "k.pl"),
    ],
)
def test_an_output_never_overwrites_an_input(run, write, arguments):
    write("k.pl", "p(1).\n")
    write("uses.rules", 'use "k.pl"\notherwise y = a\n')
    before = Path(arguments[-1]).read_text()
    assert "is an input" in run(*arguments, status=2).stderr
    assert Path(arguments[-1]).read_text() == before


def test_a_full_disk_leaves_the_old_file_whole(write):
    def allow_little():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    write("out.pl", "precious")
    command = [*SYMRULES, "export", "m.rules", "--to", "prolog", "-o", "out.pl"]
    result = subprocess.run(command, preexec_fn=allow_little, capture_output=True, text=True)
    assert result.returncode == 2 and "cannot write out.pl" in result.stderr
    assert Path("out.pl").read_text() == "precious" and not list(Path().glob(".*.part"))


def test_a_kill_during_a_save_leaves_the_old_file_whole(write):
    write("out", "precious")
    code = (
        "import os, pathlib, symrules.support.files\n"
        "with symrules.support.files.replacing(pathlib.Path('out')) as file:\n"
        "    file.write(b'half'); file.flush(); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert Path("out").read_text() == "precious"


def test_a_closed_pipe_ends_quietly(write):
    write("long.csv", loans.CSV + loans.CSV.split("\n", 1)[1] * 10_000)
    command = [*SYMRULES, "predict", "m.rules", "long.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "symrules", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in loaded and not loaded & {"numpy", "polars", "lark", "rich"}


def test_fmt_into_another_folder_keeps_the_knowledge_in_reach(run, write):
    write("k.rules", "define old as age > 65\n")
    write("uses.rules", 'use "k.rules"\nif old then y = a\notherwise y = b\n')
    run("fmt", "uses.rules", "-o", write("sub/uses.rules", ""))
    assert column(run("predict", "sub/uses.rules", "d.csv"), 0)[:2] == ["b", "a"]
