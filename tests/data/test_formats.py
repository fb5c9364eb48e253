import gzip
import io
from datetime import datetime

import openpyxl
import pytest
from tables import ARFF, CSV, ROWS, parquet, values, xlsx

from symrules import DataError, SymrulesNotice
from symrules.data.reader import Source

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
        (lambda: gzip.compress(CSV.encode()), "is compressed"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, message, read):
    with pytest.raises(DataError, match=message):
        read(make())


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
