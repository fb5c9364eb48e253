import csv
import io
import subprocess
import sys
from pathlib import Path

import loans
import pytest

from symrules import load, read_table
from symrules.cli import predictions

EXAMPLES = Path(__file__).parents[2] / "examples"
DECIDED = """\
prediction,rule,confidence
high,minor,
high,r2,
high,r3,
low,otherwise,
low,otherwise,
high,r4,
"""


@pytest.fixture(autouse=True)
def files(write):
    write("m.rules", loans.RULES)
    write("d.csv", loans.CSV)


def _table(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize("engine", ["prolog", "numpy"])
def test_a_line_for_each_row_in_order(engine, run, monkeypatch):
    monkeypatch.setattr(predictions, "_ROWS_AT_ONCE", 4)
    assert run("predict", "m.rules", "d.csv", "--engine", engine).stdout == DECIDED


def test_standard_input_with_reader_options(run):
    text = ("Loans,,,,\n" + loans.CSV).replace(",", ":").encode("utf-16")
    options = "--separator", ":", "--encoding", "utf-16", "--header-row", 2
    assert run("predict", "m.rules", "-", *options, stdin=text).stdout == DECIDED


def test_a_file_without_rows_gives_only_the_header(run):
    result = run("predict", "m.rules", "-", stdin=loans.CSV.splitlines()[0])
    assert result.stdout == "prediction,rule,confidence\n"


def test_rows_without_any_value_are_left_out_with_a_notice(run):
    result = run("predict", "m.rules", "-", stdin=loans.CSV + ",,,,\n,,,,\n\n")
    assert result.stdout == DECIDED
    assert "empty rows are left out (2)" in result.stderr


@pytest.mark.parametrize("name", ["penguins.csv", "credit.csv"])
def test_the_shell_and_python_agree_on_a_learned_model(name, run):
    run("learn", EXAMPLES / name, "--learner", "ripper", "-o", "learned.rules")
    header, *rows = _table(run("predict", "learned.rules", EXAMPLES / name, "--proba").stdout)
    model, frame = load("learned.rules"), read_table(EXAMPLES / name)
    assert header[3:] == [f"p_{label}" for label in model.classes]
    assert [row[0] for row in rows] == model.predict(frame).tolist()
    for row, chances in zip(rows, model.predict_proba(frame), strict=True):
        assert list(map(float, row[2:])) == pytest.approx([chances.max(), *chances], 1e-5)


def test_a_ban_changes_the_probabilities_of_only_its_rows(run, write):
    write("m.rules", "target y: a, b\notherwise y = a\nnever y = b if x < 0\n")
    write("d.csv", "x,y\n1,a\n-1,a\n2,b\n")
    run("recount", "m.rules", "d.csv", "-o", "counted.rules")
    rows = _table(run("predict", "counted.rules", "d.csv", "--proba").stdout)[1:]
    assert [float(row[4]) > 0 for row in rows] == [True, False, True]


def test_kept_cells_are_as_written_unless_a_spreadsheet_would_run_them(run, write):
    write("m.rules", 'if x > 1 then y = "=cmd()" if x > 0 then y = "-" otherwise y = "<=50K"')
    write("d.csv", 'id,x\n007,0.0\nNA,1\n"@SUM(1,2)",2\n-1.5,0\n,0\n')
    rows = _table(run("predict", "m.rules", "d.csv", "--keep", "id", "--keep", "x").stdout)
    assert [row[:3] for row in rows] == [
        ["id", "x", "prediction"],
        ["007", "0.0", "<=50K"],
        ["NA", "1", "-"],
        ["'@SUM(1,2)", "2", "'=cmd()"],
        ["-1.5", "0", "<=50K"],
        ["", "0", "<=50K"],
    ]


def test_unseen_categories_are_counted_once(run, write):
    write("d.csv", loans.CSV.replace("rent", "boat"))
    assert run("predict", "m.rules", "d.csv").stderr.count('4 rows in column "housing"') == 1


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (loans.CSV + "old,1,1,own,low\n", [], 'row 8, column "age": "old" is not a number'),
        (loans.CSV.replace("debt", "dept"), [], 'no column "debt"'),
        (loans.CSV, ["--proba"], "recount"),
        (loans.CSV, ["--keep", "id"], 'no column "id"'),
        (loans.CSV.replace("risk", "rule"), ["--keep", "rule"], 'cannot keep "rule"'),
        (loans.CSV, ["--type", "age"], "COLUMN=TYPE"),
    ],
)
def test_bad_input_leaves_an_existing_output_whole(text, options, message, run, write):
    write("d.csv", text)
    output = write("out.csv", "old")
    assert message in run("predict", "m.rules", "d.csv", "-o", output, *options, status=2).stderr
    assert output.read_text() == "old"


def test_the_data_is_never_overwritten(run):
    run("predict", "m.rules", "d.csv", "-o", "d.csv", status=2)
    assert Path("d.csv").read_text() == loans.CSV


def test_a_small_file_loads_no_heavy_library():
    script = (
        "import sys; from symrules.cli import main\n"
        "main(['predict', 'm.rules', 'd.csv'], standalone_mode=False)\n"
        "print({'polars', 'pandas', 'narwhals', 'numba', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == DECIDED + "set()\n"
