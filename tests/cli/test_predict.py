import csv
import io
import json
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import loans
import polars as pl
import pytest

from symrules import load, parse, read_table
from symrules.cli import prediction_columns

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
    monkeypatch.setattr(prediction_columns, "_ROWS_AT_ONCE", 4)
    assert run("predict", "m.rules", "d.csv", "--engine", engine).stdout == DECIDED


def test_standard_input_with_reader_options(run):
    text = ("Loans,,,,\n" + loans.CSV).replace(",", ":").encode("utf-16")
    options = "--separator", ":", "--encoding", "utf-16", "--header-row", 2
    assert run("predict", "m.rules", "-", *options, stdin=text).stdout == DECIDED


def test_a_file_without_rows_gives_only_the_header(run):
    result = run("predict", "m.rules", "-", stdin=loans.CSV.splitlines()[0])
    assert result.stdout == "prediction,rule,confidence\n"


@pytest.mark.parametrize("rows_at_once", [1, 2, 100])
def test_an_empty_row_gets_an_empty_line(rows_at_once, run, write, monkeypatch):
    monkeypatch.setattr(prediction_columns, "_ROWS_AT_ONCE", rows_at_once)
    write("m.rules", "if x > 1 then y = a otherwise y = b")
    write("d.csv", "id,x\np,1\n,\n,\n,\nq,2\n,\nr,0\n")
    command = "predict", "m.rules", "d.csv", "--keep", "id"
    lines = ["p,b,otherwise,", *[",,,"] * 3, "q,a,r1,", ",,,", "r,b,otherwise,"]
    assert run(*command).stdout.splitlines()[1:] == lines
    run(*command, "-o", "out.parquet")
    records = json.loads(run(*command, "--json").stdout)
    assert records == pl.read_parquet("out.parquet").to_dicts()
    assert [record["id"] for record in records] == ["p", None, None, None, "q", None, "r"]


@pytest.mark.parametrize("labels", [[1, 2], [0.5, 2.0], [False, True], ["1", "=f(x)"]])
def test_json_and_parquet_keep_types_and_every_digit(labels, run):
    frame = pl.DataFrame({"x": [0.1, 2.0, 3.0], "n": [None, 2, 3], "y": labels + labels[1:]})
    frame.write_parquet("d.parquet")
    rules = "if x > 1 then y = {1} otherwise y = {0}".format(*map(json.dumps, labels))
    parse(rules).recount(frame, frame["y"]).save("m.rules")
    command = "predict", "m.rules", "d.parquet", "--proba", "--keep", "x", "--keep", "n"
    run(*command, "-o", "out.parquet")
    run(*command, "-o", "out.json")
    for first, *_ in (
        json.loads(Path("out.json").read_text()),
        pl.read_parquet("out.parquet").to_dicts(),
    ):
        assert repr([*first.values()]) == repr(
            [0.1, None, labels[0], "otherwise", 2 / 3, 2 / 3, 1 / 3]
        )


def test_json_and_parquet_of_no_rows_are_valid(run, write):
    write("d.csv", loans.CSV.splitlines()[0])
    assert json.loads(run("predict", "m.rules", "d.csv", "--json").stdout) == []
    run("predict", "m.rules", "d.csv", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet").shape == (0, 3)


@pytest.mark.parametrize("name", ["penguins.csv", "credit.csv"])
def test_the_shell_and_python_agree_on_a_learned_model(name, run):
    run("learn", EXAMPLES / name, "--learner", "ripper", "-o", "learned.rules")
    header, *rows = _table(run("predict", "learned.rules", EXAMPLES / name, "--proba").stdout)
    model, frame = load("learned.rules"), read_table(EXAMPLES / name)
    assert header[3:] == [f"p_{label}" for label in model.classes]
    assert [row[0] for row in rows] == model.predict(frame).tolist()
    for row, chances in zip(rows, model.predict_proba(frame), strict=True):
        confidence = chances[header[3:].index(f"p_{row[0]}")]
        assert list(map(float, row[2:])) == pytest.approx([confidence, *chances], 1e-5)


def test_confidence_is_the_probability_of_the_class_given(run, write):
    write("m.rules", "target y: a, b\notherwise y = a\nnever y = b if x < 0\n")
    write("d.csv", "x,y\n1,b\n-1,a\n2,b\n")
    run("recount", "m.rules", "d.csv", "-i")
    rows = _table(run("predict", "m.rules", "d.csv", "--proba").stdout)[1:]
    assert rows == [["a", "otherwise", "0.4", "0.4", "0.6"]] * 3


def _kept(cells, run, write):
    write("m.rules", 'if x > 0 then y = "+ve" otherwise y = "-ve"')
    write("d.csv", "id,x\n" + "".join(f'"{cell}",1\n' for cell in cells))
    result = run("predict", "m.rules", "d.csv", "--keep", "id")
    rows = _table(result.stdout)[1:]
    assert {row[1] for row in rows} == {"+ve"}
    return [row[0] for row in rows], result.stderr


def test_cells_that_can_call_nothing_are_copied_exactly(run, write):
    cells = ["@ann", "+44 (0)20 7946-0000", "-", "=5", " two  spaces ", "N/A", "f(x)", "-no!"]
    assert _kept(cells, run, write) == (cells, "")


def test_cells_that_can_call_something_get_an_apostrophe_and_a_notice(run, write):
    cells = ["=sum (1)", "-2+cmd|' /c x'!A0", "+[b.xlsx]S!A1", "='file:///a'#$S.A1", "\t@F(1)"]
    kept, notices = _kept(cells, run, write)
    assert kept == [f"'{cell}" for cell in cells] and notices.count('cells of "id"') == 1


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


@pytest.mark.parametrize("unit", ["us", "ns"])
def test_dates_and_times_kept_from_parquet_are_unaltered(unit, run, write):
    moments = pl.Series([datetime(2024, 1, 1, 1, 1, 1, 123456), None], dtype=pl.Datetime(unit))
    frame = pl.DataFrame({"at": moments, "day": [None, date(2024, 1, 1)], "x": [1, 2]})
    frame.write_parquet("d.parquet")
    write("x.rules", "if x > 1 then y = a otherwise y = b")
    run("predict", "x.rules", "d.parquet", "--keep", "at", "--keep", "day", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["at", "day"].rows() == frame["at", "day"].rows()
