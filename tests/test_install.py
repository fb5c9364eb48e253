"""The main job, from a wheel and from a git URL, in new environments outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(folder):
    call("git", "clone", "--quiet", ROOT, folder / "source")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, folder / "source")
    return next(folder.glob("symrules-*.whl"))


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_learns_predicts_and_answers(tmp_path, origin):
    call(sys.executable, "-m", "venv", tmp_path / "env")
    requirement = wheel(tmp_path) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    call(tmp_path / "env/bin/pip", "install", "--quiet", "--no-compile", requirement)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def symrules(*arguments):
        return call(tmp_path / "env/bin/symrules", *arguments, cwd=tmp_path, env=environment)

    data = ROOT / "examples/penguins.csv"
    symrules("learn", data, "--learner", "ripper", "-o", "m.rules")
    assert symrules("predict", "m.rules", data).count("Adelie") > 100
    assert symrules("query", "m.rules", "classify([], _, Rule)") == "Rule = otherwise\n"
    assert "<style>" in symrules("report", "m.rules", data)
