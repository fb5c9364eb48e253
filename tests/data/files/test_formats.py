import bz2
import gzip
import io
import lzma
import re
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import arff
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tables import ARFF, CSV, ROWS, parquet, values, xlsx

from symrules import DataError, SymrulesNotice
from symrules.data.files.reader import Source
from symrules.data.frames.tables import to_table
from symrules.schema import Column, Kind
from symrules.support import unpacking

NOTES = [["About this file"], ["Nothing much"]]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    """The file has no extension, as standard input has none."""

    def read_bytes(content, **options):
        (path := tmp_path / "table").write_bytes(content)
        return values(Source(path, **options).whole())

    return read_bytes


def _edited(edit):
    book = openpyxl.load_workbook(io.BytesIO(xlsx()))
    edit(book.active)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        parquet,
        lambda: gzip.compress(CSV.encode()),
        lambda: bz2.compress(CSV.encode()),
        lambda: lzma.compress(CSV.encode()),
        xlsx,
        lambda: xlsx([[], *([None, *row] for row in ROWS)]),
        lambda: xlsx([[cell if cell is None else str(cell) for cell in row] for row in ROWS]),
        lambda: xlsx([["#N/A" if cell is None else cell for cell in row] for row in ROWS]),
        lambda: xlsx(NOTES, loans=ROWS),
    ],
)
def test_every_format_gives_the_same_table(make, read):
    assert read(make()) == read(CSV.encode())


def test_a_sheet_is_chosen_by_name_or_number(read):
    book = xlsx(ROWS, Other=[["a", "b"], [1, 2]])
    with pytest.warns(SymrulesNotice, match='--sheet picks from "Sheet", "Other"'):
        assert list(read(book)) == ROWS[0]
    assert read(book, sheet="other") == read(book, sheet=2) == {"a": [1], "b": [2]}
    with pytest.raises(DataError, match='no sheet "Otter"; did you mean "Other"'):
        read(book, sheet="Otter")


def test_a_cell_merged_over_rows_speaks_for_each(read):
    assert read(_edited(lambda sheet: sheet.merge_cells("B3:B4")))["age"] == [34, 51, 51, 28]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: _edited(lambda sheet: sheet.cell(2**20, 2**14, "stray")), "spans more than"),
        (lambda: xlsx()[:500], "cannot be read as an xlsx workbook"),
        (lambda: parquet()[:-20], "cannot be read as Parquet"),
        # A page that claims a negative number of values aborts polars.
        (lambda: parquet().replace(b"\x2c\x15\x08", b"\x2c\x15\x6f"), "cannot be read as Parquet"),
        (lambda: gzip.compress(CSV.encode())[:-9], "cannot be read as a compressed file"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, message, read):
    with pytest.raises(DataError, match=message):
        read(make())


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED", 10)
    with pytest.raises(DataError, match="unpacks to more than"):
        read(gzip.compress(CSV.encode()))


def _with_formula(stored):
    """A workbook whose cell B3 is a formula, stored in this way."""
    book = zipfile.ZipFile(io.BytesIO(_edited(lambda sheet: sheet.cell(3, 2, "=B2+17"))))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
        for name in book.namelist():
            copy.writestr(name, re.sub(rb'<c r="B3".*?</c>', stored or rb"\g<0>", book.read(name)))
    return stream.getvalue()


@pytest.mark.parametrize(
    "stored", [None, b'<c r="B3"><f>B2+17</f></c>', b'<c r="B3"><f>B2+17</f><v>0</v></c>']
)
def test_a_formula_without_a_result_is_an_error_if_its_column_is_read(stored, read, tmp_path):
    with pytest.raises(
        DataError, match='column "age": cell B3 has a formula, but no stored result'
    ):
        read(_with_formula(stored))
    assert Source(tmp_path / "table").table([Column("risk", Kind.TEXT)]).n_rows == 4


def test_a_formula_with_a_result_is_its_result(read):
    assert read(_with_formula(b'<c r="B3"><f>B2+17</f><v>51</v></c>'))["age"][1] == 51
    assert read(_with_formula(b'<c r="B3" t="str"><f>""</f><v></v></c>'))["age"][1] is None


def _parquet(table, **options):
    pq.write_table(table, stream := io.BytesIO(), **options)
    return stream.getvalue()


def test_int96_moments_span_all_years(read):
    moments = {"t": [datetime(1, 1, 1), datetime(9999, 12, 31)]}
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    assert read(_parquet(pa.table(moments), **options)) == moments


def test_a_zone_may_be_a_fixed_offset(read):
    moment = datetime(2024, 3, 1, 12)
    table = pa.table({"t": pa.array([moment.replace(tzinfo=UTC)], pa.timestamp("ns", "+05:30"))})
    for found in (read(_parquet(table)), *map(values, map(to_table, [table, table.to_pandas()]))):
        assert found == {"t": [moment]}


@pytest.mark.parametrize(
    ("first", "dtype"), [(Decimal(10**20), pa.decimal128(38, 0)), (2**53, pa.int64())]
)
def test_long_codes_stay_apart(first, dtype, read):
    table = pa.table({"code": pa.array([first, first + 1], dtype)})
    with pytest.warns(SymrulesNotice, match="to keep codes"):
        frames = map(to_table, [table, pl.from_arrow(table), table.to_pandas()])
        found = [read(_parquet(table)), *map(values, frames)]
    assert found == [{"code": [str(first), str(first + 1)]}] * 4


def test_the_blocks_of_a_parquet_file_join_up_with_their_gaps(read, monkeypatch):
    monkeypatch.setattr("symrules.data.files.parquet._CELLS_PER_BLOCK", 10)
    day, code = datetime(2024, 3, 1), 2**53 + 1
    columns = {
        "n": [1, 2, None, 4, 5],
        "day": [day, None, day, day, None],
        "word": ["b", None, "a", "b", "c"],
        "code": [1, 2, 3, None, code],
    }
    expected = columns | {"code": ["1", "2", "3", None, str(code)]}
    with pytest.warns(SymrulesNotice, match="to keep codes"):
        assert read(_parquet(pa.table(columns))) == expected


@pytest.mark.parametrize(("name", "columns"), [(None, ["x", "y"]), ("key", ["x", "y", "key"])])
def test_the_index_of_pandas_is_neither_an_input_nor_the_target(name, columns, tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 3], "y": list("aba")}, pd.Index([7, 3, 4], name=name))
    frame.to_parquet(path := tmp_path / "t.parquet")
    table, labels = (source := Source(path)).training()
    assert (list(table.cells), labels.name, source.names) == (["x"], "y", columns)


def test_a_gap_code_applies_to_typed_text(read):
    table = pa.table({"town": ["Rome", "unknown"]})
    assert read(_parquet(table), missing="unknown") == {"town": ["Rome", None]}


ORANGE = "y\tname\tlegs\tmass\nd\tstring\td\tc\nclass\tmeta\t\t\nyes\tAnn\t2\t1.5\nno\tBob\t4\t?\n"
KEEL = """\
@relation r
@attribute y {yes, no}
@attribute name {Ann, Bob}
@attribute legs {2, 4}
@attribute mass real[1.0, 2.0]
@inputs legs, mass
@output y
@data
yes, Ann, 2, 1.5
no, Bob, 4, <null>
"""


@pytest.mark.parametrize("text", [ORANGE, KEEL], ids=["Orange", "KEEL"])
def test_a_file_may_declare_its_target_and_inputs(text, write):
    table, labels = Source(write("t.dat", text)).training()
    assert values(table) == {"legs": ["2", "4"], "mass": [1.5, None]}
    assert (labels.name, set(labels.classes)) == ("y", {"yes", "no"})


def test_letters_in_the_first_rows_are_not_taken_for_declarations(read):
    assert read(b"x\ty\nc\td\nc\tm\n") == {"x": ["c", "c"], "y": ["d", "m"]}


def test_arff_with_ranges_dates_quotes_and_sparse_rows(read):
    assert read(ARFF.encode()) == {
        "town": ["Orléans", "Rome, RM", "Orléans"],
        "age": [34, 51, None],
        "income": [1234.5, 20000.25, -3.5],
        "opened": [datetime(2024, 3, 1), datetime(2023, 12, 25), datetime(2022, 1, 13)],
        "member": ["true", "false", None],
        "risk": ["low", "high", "low"],
    }


def test_arff_with_tabs_comments_and_awkward_values(read):
    text = (
        "@RELATION\tr\n@ATTRIBUTE\t'owner\\'s pay'\tINTEGER % monthly\n"
        "@attribute y{'?',\n 5%,\t'a % b'}\n@attribute t date\n@DATA\n"
        "1.5\t'?'\t?\n2,\t'a % b',? % note\n?,5%,2024-03-01T10:00:00\n"
    )
    assert read(text.encode()) == {
        "owner's pay": [1.5, 2, None],
        "y": ["?", "a % b", "5%"],
        "t": [None, None, datetime(2024, 3, 1, 10)],
    }


def test_liac_arff_still_has_its_private_parse_values():
    assert arff._parse_values("""1, 'a, b',"c",?""") == ["1", "a, b", "c", None]
    assert arff._parse_values("{1 x, 3 ?}") == {1: "x", 3: None}


def test_arff_classes_keep_their_declared_order(write):
    assert Source(write("t.arff", ARFF)).training()[1].classes == ("low", "high")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("true,low", "true,lwo", 'row 10, column "risk": "lwo" is not a declared value'),
        ("34,", "old,", 'row 10, column "age": "old" is not a number'),
        ("34,", "", "row 10: expected 6 values, not 5"),
        ("true,low", "true,low,{2}", "row 10: .* no weight"),
        ("string", "relational", "row 7: expected a name, then"),
        ("{1 ?", "{9 ?", "row 12: expected indices below 6"),
    ],
)
def test_a_fault_in_arff_has_its_place(old, new, message, read):
    with pytest.raises(DataError, match=message):
        read(ARFF.replace(old, new).encode())
