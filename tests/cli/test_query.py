import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import loans
import pytest

QUERY = sys.executable, "-m", "symrules", "query", "m.rules"
# The search after the first solution takes far longer than the limit on a query allows.
ONE_THEN_NOTHING = "between(1, inf, X), X < 2"


@pytest.fixture(autouse=True)
def model(write):
    write("m.rules", loans.RULES)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("member(X, [1, 2]),\nX > 1\n, X < 3.\nY = 1\n", "X = 2\nY = 1\n"),
        ("X = 'a. b', % no end.\n\n  Y = 0'. .\n", "X = 'a. b', Y = 46\n"),
        ("% a note\n/* and\nanother. */\nX = 1.\n", "X = 1\n"),
        ("member(X,\n [1])", "X = 1\n"),
        ("X = 1\nhalt.\nX = 2\n", "X = 1\n"),
    ],
)
def test_a_goal_at_the_prompt_runs_to_its_full_stop(run, typed, printed):
    result = run("query", "m.rules", stdin=typed)
    assert (result.stdout, result.stderr) == (printed, "")


def test_no_part_of_a_faulty_goal_of_several_lines_is_run(run):
    result = run("query", "m.rules", stdin="member(X, [1),\n    Y = 2.\nZ = 3\n")
    assert result.stdout == "Z = 3\n" and result.stderr.count("Syntax error") == 1


def test_an_error_keeps_the_solutions_before_it(run, write):
    goal = "member(X, [1, 2, 0]), _ is 1 / X"
    result = run("query", "m.rules", goal, status=2)
    assert result.stdout == "X = 1\nX = 2\n" and "zero_divisor" in result.stderr
    assert json.loads(run("query", "m.rules", goal, "--json", status=2).stdout) == [
        {"X": 1},
        {"X": 2},
    ]
    run("query", "m.rules", goal, "-o", write("out.txt", "as it was"), status=2)
    assert Path("out.txt").read_text() == "as it was"


@pytest.mark.parametrize("count", [0, 1, 2500])
def test_json_is_one_list_however_the_solutions_come(run, count):
    printed = run("query", "m.rules", f"between(1, {count}, X)", "--json").stdout
    assert printed == json.dumps([{"X": x + 1} for x in range(count)], indent=2) + "\n"


def test_a_closed_pipe_ends_an_endless_goal():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*QUERY, "between(1, inf, X)"], **pipes) as process:
        assert process.stdout.readline() == b"X = 1\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_the_prompt_shows_a_solution_at_once_and_ctrl_c_ends_only_the_goal():
    keyboard, terminal = pty.openpty()
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(QUERY, text=True, **pipes) as process:
        os.write(keyboard, f"{ONE_THEN_NOTHING}\n".encode())
        assert process.stdout.readline() == "?- X = 1\n"
        process.send_signal(signal.SIGINT)
        os.write(keyboard, b"Y = 2,\nZ = 3.\nhalt.\n")
        printed, messages = process.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert printed == "?- |  Y = 2, Z = 3\n?- " and messages.endswith("\ninterrupted\n")
