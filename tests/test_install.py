"""Each kind of job, from a wheel and from a git URL, in new environments outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def wheel(folder):
    call("git", "clone", "--quiet", ROOT, folder / "source")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, folder / "source")
    return next(folder.glob("symrules-*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    call(sys.executable, "-m", "venv", folder / "env")
    requirement = wheel(folder) if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    call(folder / "env/bin/pip", "install", "--quiet", "--no-compile", requirement)
    return folder / "env"


@pytest.fixture
def shell(environment, tmp_path, monkeypatch):
    """Runs one of the installed programs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))  # As just after installing.
    return lambda program, *arguments: call(environment / "bin" / program, *arguments)


@pytest.fixture
def symrules(shell):
    return lambda *arguments: shell("symrules", *arguments).stdout


@pytest.fixture
def learn(shell):
    def first_learn(*arguments):
        command = "symrules", "learn", *arguments, "-o", "m.rules"
        assert [shell(*command).stderr.count("Compiling") for _ in range(2)] == [1, 0]
        return Path("m.rules").read_text(encoding="utf-8")

    return first_learn


def test_a_flat_job(learn, symrules):
    data = ROOT / "examples/penguins.csv"
    assert "species = Gentoo" in learn(data)
    assert symrules("predict", "m.rules", data).count("Adelie") > 100
    assert symrules("query", "m.rules", "classify([], _, Rule)") == "Rule = otherwise\n"
    assert "<style>" in symrules("report", "m.rules", data)
    symrules("export", "m.rules", "--to", "prolog", "--module", "m", "--reasoning", "-o", "m.pl")
    goal = "once(m_possible([], 'Gentoo')), writeln(found)"
    assert call("swipl", "-g", goal, "-t", "halt", "m.pl").stdout == "found\n"


def test_a_scored_job(learn, symrules):
    data = ROOT / "examples/credit.csv"
    assert "score points" in learn(data, "--cut", "share=0.2")
    lines = symrules("predict", "m.rules", data, "--reasons", "1").splitlines()
    assert lines[0] == "prediction,rule,confidence,points,reason_1"
    assert 100 < sum(line.startswith("bad,") for line in lines) <= 200


def test_a_relational_job(learn, symrules):
    pairs = [(at, at + gap, "yes" if gap == 2 else "no") for gap in (1, 2, 3) for at in range(37)]
    Path("family.pl").write_text("".join(f"parent(p{at}, p{at + 1}).\n" for at in range(39)))
    Path("pairs.csv").write_text("x,y,grand\n" + "".join(f"p{x},p{y},{c}\n" for x, y, c in pairs))
    data = "pairs.csv", "--related", "family.pl"
    assert "parent(" in learn(*data)
    lines = symrules("predict", "m.rules", *data).splitlines()[1:]
    assert [line.split(",")[0] for line in lines] == [label for _, _, label in pairs]


def test_importing_and_the_editors_parts(shell, symrules):
    Path("r.sql").write_text("CASE WHEN age < 18 THEN 'high' ELSE 'low' END")
    symrules("import", "r.sql", "--from", "sql", "-o", "m.rules")
    assert "if age < 18 then prediction = high" in Path("m.rules").read_text()
    assert "Keyword" in shell("pygmentize", "-f", "raw", "m.rules").stdout
    assert "editor" in symrules("lsp", "--help")
    shell("python", "-c", "import symrules.editor.server")  # Which --help does not load.
