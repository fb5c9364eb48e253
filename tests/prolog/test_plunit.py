import re
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
SOURCES = TESTS.parents[1] / "prolog"
PACKAGE = TESTS.parents[1] / "symrules"
MODULES = sorted(SOURCES.rglob("*.pl"))
# What each folder may import from, besides itself and runtime.pl. Exports copy the solver.
BELOW = {
    "solver": set(),
    "engine": set(),
    "knowledge": {"engine"},
    "analysis": {"engine", "knowledge", "solver"},
}


def code(module):
    return re.sub(r"(?s)/\*\*.*?\*/|(?m:^%[^\n]*)", "", module.read_text(encoding="utf-8"))


@pytest.mark.parametrize("module", MODULES, ids=lambda path: path.stem)
def test_each_module_has_a_plunit_suite_that_passes_without_a_warning(module):
    suite = TESTS / module.relative_to(SOURCES).with_suffix(".plt")
    assert suite.exists()
    options = ["-f", "none", "--on-error=status", "--on-warning=status"]
    result = subprocess.run(
        ["swipl", *options, "-g", "run_tests", "-t", "halt", suite],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "passed" in result.stdout + result.stderr


def test_imports_point_one_way_between_folders():
    folders = {module.stem: module.parent.name for module in MODULES}
    assert len(folders) == len(MODULES), "the engine finds a library by its bare name"
    for module in MODULES:
        text, own = code(module), module.parent.name
        names = re.findall(r"^:- use_module\('?(?:[./\w]*/)?(\w+)'?[,)]", text, re.MULTILINE)
        names += re.findall(r"\bsymrules_(\w+):", text)
        used = {folders[name] for name in names if name != "runtime"}
        assert used - {own} <= BELOW.get(own, set()), module


def test_each_private_interface_of_prolog_has_one_home():
    """Each has a test named for it, which shows what a new SWI-Prolog has changed."""
    # '$VAR' is standard Prolog, and '$gap' is our own term for a gap in a related table.
    private = re.compile(r"'\$(?!VAR'|gap')\w+'|\bdate:\w+")
    texts = [(module, code(module)) for module in MODULES]
    texts += [(path, path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")]
    found = {(name, path.stem) for path, text in texts for name in private.findall(text)}
    assert found == {
        ("'$destroy_module'", "models"),
        ("'$set_source_module'", "solver"),
        ("'$tabling'", "assertions"),
        ("'$tbl_scc'", "assertions"),
        ("date:date", "assertions"),
    }
