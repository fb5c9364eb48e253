"""Colour and progress appear on a real terminal, and nowhere else."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

from generated import cases
from hypothesis import given

from symrules import Model
from symrules.language.highlight import spans

RULES = 'if `if` >= 1e-3 and b = "[red] or" then y = a  # note\n'
SCRIPT = f"""
import sys
from symrules.cli.terminal import progress, show_rules
with progress("Counting [b]", 2) as advance:
    advance()
show_rules({RULES!r})
print("rich" in sys.modules)
"""


def test_piped_output_is_plain_and_rich_stays_unloaded():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{RULES}False\n", "")


def test_a_terminal_gets_a_bar_and_the_same_text_in_colour():
    screen, terminal = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    command, output = [sys.executable, "-c", SCRIPT], b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                output += chunk
    os.close(screen)
    assert b"\x1b[1;35mthen\x1b[0m" in output
    text = re.sub(r"\x1b\[[0-9;?]*\w|\r", "", output.decode())
    assert "Counting [b]" in text and "50%" in text and RULES in text


def test_keywords_inside_quotes_are_not_keywords():
    assert [piece for piece in spans(RULES) if piece[1] != "plain"] == [
        *(("if", "keyword"), ("1e-3", "number"), ("and", "keyword")),
        *(('"[red] or"', "value"), ("then", "keyword"), ("# note", "comment")),
    ]


@given(cases(n_rows=0))
def test_highlighting_loses_no_text(case):
    text = str(Model(case[0]))
    assert "".join(piece for piece, _ in spans(text)) == text
