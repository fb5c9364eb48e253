"""What `-o` may replace, and what a command that is told to end leaves behind."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import loans
import pytest

LEARN = "learn", "d.csv", "--learner", "oner"
MODEL_WRITERS = [LEARN, ("recount", "m.rules", "d.csv"), ("fmt", "m.rules")]
OTHERS = [
    ("predict", "m.rules", "d.csv"),
    ("evaluate", "m.rules", "d.csv"),
    ("export", "m.rules", "--to", "sql"),
    ("query", "m.rules", "true"),
    ("compare", "d.csv", "--learner", "oner"),
]
# A command that says when it is in the midst of a write, and then never returns from `work`.
ENDLESS = """
import ctypes
from symrules.cli import main, prediction_formats

def endless(predictions):
    yield "half"
    predictions.model.query('true')
    print("writing", flush=True)
    {work}

prediction_formats.csv_text = endless
main(["predict", "m.rules", "-", "-o", "out/decided.csv"])
"""
IN_PROLOG = "predictions.model.query('repeat, fail', trust=True)"
# A C call that no signal interrupts: a lock that waits for itself.
IN_COMPILED_CODE = "[*map(ctypes.CDLL(None).pthread_mutex_lock, [(ctypes.c_char * 256)()] * 2)]"


@pytest.fixture(autouse=True)
def files(write):
    write("m.rules", loans.RULES)
    write("d.csv", loans.CSV)


@pytest.mark.parametrize("command", MODEL_WRITERS + OTHERS)
@pytest.mark.parametrize(
    ("name", "text"), [("policy.txt", "otherwise y = a\n"), ("draft.rules", "if x > then")]
)
def test_rules_written_by_hand_are_replaced_only_by_force(command, name, text, run, write):
    output = write(name, text)
    assert "--force" in run(*command, "-o", output, status=2).stderr
    assert output.read_text() == text
    run(*command, "-o", output, "--force")
    assert output.read_text() != text


@pytest.mark.parametrize("command", MODEL_WRITERS + OTHERS)
def test_a_learned_model_gives_way_only_to_a_model(command, run):
    run(*LEARN, "-o", "learned.rules")
    run(*command, "-o", "learned.rules", status=0 if command in MODEL_WRITERS else 2)


@pytest.mark.parametrize("command", MODEL_WRITERS[1:] + OTHERS)
def test_a_command_replaces_an_earlier_result(command, run):
    run(*OTHERS[0], "-o", "result")
    before = Path("result").stat().st_ino
    run(*command, "-o", "result")
    assert Path("result").stat().st_ino != before


@pytest.mark.parametrize(
    ("work", "number"), [(IN_PROLOG, signal.SIGTERM), (IN_COMPILED_CODE, signal.SIGHUP)]
)
def test_a_signal_ends_a_write_and_leaves_nothing(work, number):
    Path("out").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS.format(work=work)],
        stdin=Path("d.csv").open(),
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(Path("out").resolve())},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            assert (
                len([*Path("out").iterdir()]) == 2
            )  # the partial output, and the copy of the input
            process.send_signal(number)
            assert process.wait(30) == 128 + number
        finally:
            process.kill()
    assert not any(Path("out").iterdir())
