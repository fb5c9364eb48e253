"""Colour and progress appear on a real terminal, and nowhere else."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from select import select

from generated import cases
from hypothesis import given

from symrules import Model
from symrules.language.highlight import spans

RULES = 'if `if` >= 1e-3 and b = "[red] or" then y = a  # note\n'
SCRIPT = f"""
import sys
from symrules.cli.terminal import show_rules
show_rules({RULES!r})
print("rich" in sys.modules)
"""
# Each pause lasts until the test has seen the line, or a few chances to draw it have passed.
SLOW_COMMAND = """
import sys, time, click
from symrules.cli import progress
progress.DELAY, progress._INTERVAL = 0, 0.01
with progress.showing_progress("Working"):
    with progress.progress("Counting", 2) as advance:
        advance()
        sys.stdin.readline()
        click.echo("note: one", err=True)
    with progress.waiting_for_input(), progress.progress("Typing"):
        time.sleep(0.1)
    click.echo(b"result")
    with progress.progress("Finishing"):
        time.sleep(0.1)
"""


def on_terminal(script, stdout=None):
    """All that a script sends to its terminal. Its input ends once it shows a count."""
    screen, terminal = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    streams = {"stdin": subprocess.PIPE, "stdout": stdout or terminal, "stderr": terminal}
    output = b""
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **streams) as child:
        os.close(terminal)
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while select([screen], [], [], 30)[0] and (chunk := os.read(screen, 4096)):
                output += chunk
                if b"Counting: 1 of 2" in output:
                    child.stdin.close()
    os.close(screen)
    return output.decode().replace("\r\n", "\n")


def left_on_screen(output):
    return re.sub(r".*\r\x1b\[K", "", output)


def test_piped_output_is_plain_and_rich_stays_unloaded():
    command = sys.executable, "-c", SLOW_COMMAND + SCRIPT
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"result\n{RULES}False\n", "note: one\n")


def test_a_terminal_gets_the_same_text_in_colour():
    output = on_terminal(SCRIPT)
    assert "\x1b[1;35mthen\x1b[0m" in output
    assert RULES in re.sub(r"\x1b\[[0-9;]*m", "", output)


def test_progress_gives_way_to_notices_results_and_typing():
    output = on_terminal(SLOW_COMMAND)
    assert "Counting: 1 of 2" in output and "Typing" not in output
    assert left_on_screen(output) == "note: one\nresult\n"


def test_progress_ends_once_a_pipe_has_results_that_its_reader_may_print():
    output = on_terminal(SLOW_COMMAND, stdout=subprocess.PIPE)
    assert "Counting: 1 of 2" in output and "Finishing" not in output
    assert left_on_screen(output) == "note: one\n"


def test_keywords_inside_quotes_are_not_keywords():
    assert [piece for piece in spans(RULES) if piece[1] != "plain"] == [
        *(("if", "keyword"), ("1e-3", "number"), ("and", "keyword")),
        *(('"[red] or"', "value"), ("then", "keyword"), ("# note", "comment")),
    ]


@given(cases(n_rows=0))
def test_highlighting_loses_no_text(case):
    text = str(Model(case[0]))
    assert "".join(piece for piece, _ in spans(text)) == text
