"""The examples in the manual, run page by page in a scratch folder."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from symrules.language.parser import parse_file

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LENIENCE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(text):
    """Each command must print what is shown; one shown without output must succeed."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in COMMAND.findall(text):
        result = subprocess.run(
            ["bash", "-c", command],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        printed = re.sub("(?m)^Compiling .*\n", "", result.stdout)
        is_as_shown = doctest.OutputChecker().check_output(shown, printed, LENIENCE)
        assert is_as_shown if shown else result.returncode == 0, f"$ {command}\n{printed}"


def run_session(text, names, page):
    test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=LENIENCE).run(test, clear_globs=False).failed == 0
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_and_its_links_lead_somewhere(page, write):
    shutil.copytree(ROOT / "examples", "examples")
    text, names = page.read_text(encoding="utf-8"), {}
    for language, title, block in BLOCK.findall(text):
        if title:
            write(title, block)
        if language == "rules":
            parse_file(block)
        elif language == "console":
            run_console(block)
        elif language == "pycon":
            run_session(block, names, page)
        elif language == "python":
            exec(block, names)
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / link).exists(), link
