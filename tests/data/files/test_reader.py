import os
import random
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from warnings import catch_warnings

import polars as pl
import pytest
from tables import CSV, ROWS, try_table, values

from symrules import DataError, OptionError, SymrulesError, SymrulesNotice, read_table
from symrules.data.conform import conform
from symrules.data.files.blocks import MAX_COLUMNS
from symrules.data.files.reader import Source
from symrules.schema import Column, Kind, Target
from symrules.support.text import MAX_LINE

HEADER, BODY = CSV.split("\n", 1)
SEMICOLONS = CSV.replace(",", ";").replace('"Rome; RM"', "Rome, RM")
CLEAN = {
    "town": ["Orléans", "Rome, RM", "Orléans", None],
    "age": [34, 51, None, 28],
    "income": [1234.5, 20000.25, -3.5, 12],
    "opened": [datetime(2024, 3, 1), datetime(2023, 12, 25), datetime(2022, 1, 13), None],
    "member": [True, False, True, False],
    "risk": ["low", "high", "low", "high"],
}

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(write):
    return lambda text, **options: values(Source(write("t.csv", text), **options).whole())


SAME_AS_CLEAN = {
    "clean": CSV,
    "byte-order mark": "\ufeff" + CSV,
    "Windows line ends": CSV.replace("\n", "\r\n"),
    "old and mixed line ends": CSV.replace("\n", "\r", 3).rstrip(),
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "a line that names the separator": "sep=;\n" + SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("20000", "20.000"),
    "thousands commas": CSV.replace("20000.25", '"20,000.25"'),
    "stray spaces": SEMICOLONS.replace(";", " , ").replace("Rome, RM", '"Rome, RM"'),
    "empty rows": CSV.replace("low\n", "low\n\n  \n,,,,,\n") + "\n\n",
    "empty columns": "".join(f",{line},\n" for line in CSV.splitlines()),
    "a separator that ends only the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "decomposed accents": CSV.replace("é", "e\u0301", 1),
    "capital Booleans": CSV.replace("true", "TRUE"),
    "day first": CSV.replace("2024-03-01", "01/03/2024").replace("2023-12-25", "25/12/2023"),
    "month first": CSV.replace("2024-03-01", "3/1/2024").replace("2023-12-25", "12/25/2023"),
    **{
        f"{gap} for a gap": CSV.replace(",,", f",{gap},").replace("\n,", f"\n{gap},")
        for gap in ("?", "N/A", "NULL", "nan", "#DIV/0!")
    },
}


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text, read, write):
    assert read(text) == CLEAN
    columns = Source(write("clean.csv", CSV)).whole().columns
    assert values(Source("t.csv").table(columns)) == CLEAN
    assert values(conform(read_table("t.csv"), columns)) == CLEAN


@pytest.mark.parametrize(
    "above",
    [
        "Loans\n\n",
        "Loans, by town,,,,\n",
        "Exported,2024-05-01\nBy,sales\n",
        "Who,,What,,When,How\n",
    ],
)
def test_a_title_above_the_header_is_passed_over(above, read):
    with pytest.warns(SymrulesNotice, match="is taken as the header"):
        assert read(above + CSV) == CLEAN


def test_details_as_wide_as_the_table_are_passed_over(read):
    with pytest.warns(SymrulesNotice, match="row 4 is taken as the header"):
        assert list(read("From,sales\nTo,audit\n\nx,y\n1,a\n2,b\n")) == ["x", "y"]


def _ages(*cells, separator=","):
    return f"age{separator}y\n" + "".join(f"{cell}{separator}a\n" for cell in cells)


@pytest.mark.parametrize(
    ("text", "message", "options", "ages"),
    [
        (_ages(5, '"1,234"'), 'row 3.*"1,234".*--decimal', {"decimal": "point"}, [5, 1234]),
        (_ages("1.234", separator=";"), '"1.234" .* --decimal', {"decimal": "comma"}, [1234]),
        (_ages("1/2/2024"), "row 2.* --date-order", {"date_order": "mdy"}, [datetime(2024, 1, 2)]),
        (_ages(1, "old", 3), 'row 3.*"age": "old".*--missing', {"missing": "old"}, [1, None, 3]),
        (_ages(1, "old", 3), '--type "age=text"', {"types": {"age": "text"}}, ["1", "old", "3"]),
        (_ages("$1", "€2"), "mixes", {"types": {"age": "text"}}, ["$1", "€2"]),
        ("age,y\nyears,\n1,a\n", "--first-row 3", {"first_row": 3}, [1]),
        ("age,y\n-,\n1,a\n", "--first-row 3", {"first_row": 3}, [1]),
        ("who,what\nage,n\n1,2\n", "--header-row 2", {"header_row": 2}, [1]),
        ("y,age\na,1\nb,2\nTotal,3\n", "totals; use --last-row 3", {"last_row": 3}, [1, 2]),
        ("y,age\na,1\nTotal,3\n", "--last-row 3 to keep it", {"last_row": 3}, [1, 3]),
        (_ages(1, 2) + "Source: census\n", "--last-row 3", {"last_row": 3}, [1, 2]),
    ],
)  # fmt: skip
def test_where_a_file_is_ambiguous_the_message_names_the_option(text, message, options, ages, read):
    with pytest.raises(DataError, match=message):
        read(text)
    assert read(text, **options)["age"] == ages


def test_a_file_without_a_header_must_say_so(read):
    with pytest.raises(DataError, match=r"row 1 looks like data .* --no-header"):
        read(BODY)
    assert read(BODY, header=False) == {f"x{n}": cells for n, cells in enumerate(CLEAN.values())}


def test_years_and_gaps_may_head_columns(read):
    assert list(read(",2021,2022,2023\n0,5,6,7\n")) == ["unnamed 1", "2021", "2022", "2023"]
    assert list(read(",y\n0,a\n1,b\n")) == ["unnamed 1", "y"]


def test_in_a_lone_column_a_blank_line_is_a_gap(read):
    assert read('age\n17\n""\n\n70\n') == {"age": [17, None, None, 70]}
    for ages in ([16, None, 40, None], [None, 16]):
        assert read(pl.DataFrame({"age": ages}).write_csv()) == {"age": ages}


def test_an_empty_row_keeps_its_number(write):
    source, wanted = Source(write("t.csv", "n,y\n,\n1,a\n\n,\n2,b\n\n")), [Column("n", Kind.NUMBER)]
    [(batch, _)] = source.batches(wanted)
    for table in (batch, source.table(wanted), conform(source.whole(), wanted)):
        assert table.row_numbers.tolist() == [2, 5]


@pytest.mark.parametrize(
    "text",
    [
        'age town\n1.5 Rome\n2 "New York"\n',
        "  age   town \n  1.5   Rome \n    2   'New York'\n",
        'age town\n1,5 Rome\n2 "New York"\n',
        "'age','town'\n'1.5','Rome'\n'2','New York'\n",
        "age,town\n1.5,Rome\n2,'New York'\n",
    ],
)
def test_spaces_may_separate_cells_and_single_quotes_enclose_them(text, read):
    assert read(text) == {"age": [1.5, 2], "town": ["Rome", "New York"]}


def test_apostrophes_are_kept_and_single_quotes_may_hold_the_separator(read):
    names = ["'t Hooft", "O'Brien", "James'"]
    assert read("n,name\n" + "".join(f"1,{name}\n" for name in names))["name"] == names
    assert read("n,name\n1,'Rome, RM'\n2,'O''Brien'\n")["name"] == ["Rome, RM", "O'Brien"]


def test_spaces_inside_a_lone_column_separate_nothing(read, write):
    assert read("town\nNew York\nSan Jose\n") == {"town": ["New York", "San Jose"]}
    source = Source(write("t.csv", "full name\nAnn Lee\nBob Ray\n"))
    assert values(source.table([Column("full name", Kind.TEXT)]))["full name"][1] == "Bob Ray"


def test_the_advice_for_latin_1_works(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(b"n,y\n1,\xe9\x81\n")
    with pytest.raises(DataError, match="as in --encoding latin-1"):
        read_table(path, encoding="cp1252")
    assert read_table(path, encoding="latin-1")["y"][0] == "é\x81"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_never_guessed(encoding, tmp_path):
    (path := tmp_path / "t.csv").write_text(CSV, encoding)
    with pytest.raises(DataError, match="--encoding"):
        read_table(path)
    assert values(Source(path, encoding=encoding).whole()) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "a header, but no rows"),
        (CSV + "Bern,40\n", r'row 6 \(starting "Bern"\) has 2 cells, but the table has 6'),
        (CSV + "Bern,40,1,234,,true,low\n", "row 6 .* has 7 cells"),
        ("a,b\n1,2,3\n4,5,6\n", "row 2 .* has 3 cells, but the table has 2"),
        ('a,b\n1,"x\n2,y\n', "row 2: a quote is not closed"),
        ("a,b,a\n1,2,3\n", 'more than one column "a"'),
        (_ages("25/1/2024", "1/25/2024"), "row 3.* has the month first, but is read with the day"),
        ("a," * MAX_COLUMNS + "b", "the limit is"),
        ("a" * (MAX_LINE + 1), "beyond the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_is_refused_with_the_cause(text, message, write):
    with pytest.raises(DataError, match=message):
        Source(write("t.csv", text)).training()


def test_an_absent_file_target_or_option_is_named(write):
    with pytest.raises(DataError, match=r"cannot read t\.csv: No such file"):
        Source("t.csv")
    with pytest.raises(DataError, match='no column "rsk"; did you mean "risk"'):
        Source(write("t.csv", CSV)).training("rsk")
    for options in ({"sep": ";"}, {"encoding": "hex"}, {"types": {"age": "txt"}}, {"last_row": 0}):
        with pytest.raises(OptionError):
            Source("t.csv", **options)


@pytest.mark.parametrize(
    ("cells", "message", "expected"),
    [
        (["01", "02", "1"], 'codes such as "01"', ["01", "02", "1"]),
        ([2, "more", 4, "more"], '"more" is not a number, so', ["2", "more", "4", "more"]),
        (["NA", "EU"], '"NA" .* is read as a category', ["NA", "EU"]),
        (["low"] * 4 + ["Low"], '"Low" .* is read as "low"', ["low"] * 5),
        (["Aa", "AA"], "count as two values", ["Aa", "AA"]),
        (["25/1/51"], "1950 to 2049", [datetime(1951, 1, 25)]),
        (range(45000, 45010), "serial dates", list(range(45000, 45010))),
    ],
)
def test_a_doubtful_reading_comes_with_a_notice(cells, message, expected, read):
    with pytest.warns(SymrulesNotice, match=message):
        assert read(_ages(*cells))["age"] == expected


def test_na_among_words_is_a_gap_if_it_is_one_among_numbers(read):
    text = "n,sex,y\n1,f,+\nNA,NA,-\n-,m,-\n"
    with pytest.warns(SymrulesNotice, match='"NA" in column "sex" is read as a gap'):
        assert read(text) == {"n": [1, None, None], "sex": ["f", None, "m"], "y": ["+", "-", "-"]}
    assert read(text, types={"sex": "text"})["sex"] == ["f", "NA", "m"]


def test_a_number_may_be_named_as_a_gap(read):
    assert read(_ages(1, -999, "-999.0"), missing=[-999])["age"] == [1, None, None]


def test_at_prediction_the_models_categories_outrank_spellings_of_a_gap(write):
    source = Source(write("t.csv", _ages("NA", "?", "None", "01")))
    column = Column("age", Kind.TEXT, ("?", "None", "1", "01"))
    assert values(source.table([column])) == {"age": [None, "?", "None", "01"]}


def test_whole_labels_are_integers_and_match_a_model_by_their_text(write):
    source = Source(write("t.csv", "y,x\n1,a\n,b\n0,c\n"))
    table, labels = source.training("Y")
    assert (list(table.cells), repr(labels.classes)) == (["x"], "(0, 1)")
    assert source.labelled([], Target("y", ("1", "0")))[1].indices.tolist() == [0, -1, 1]


def test_columns_that_were_loaded_need_the_file_no_more(write):
    source = Source(write("t.csv", CSV))
    source.load(["Age", "risk", "absent"])
    Path("t.csv").unlink()
    table, labels = source.labelled([Column("age", Kind.NUMBER)], Target("risk", ("low", "high")))
    assert (values(table)["age"], labels.indices.tolist()) == (CLEAN["age"], [0, 1, 0, 1])
    assert values(source.table([Column("age", Kind.TEXT)]))["age"] == ["34", "51", None, "28"]


def test_a_name_with_wildcards_is_only_a_name(write):
    write("a.csv", "other\n1\n")
    assert read_table(write("[a]*.csv", CSV)).columns == ROWS[0]


def test_a_pipe_reads_as_a_file_does(write):
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[CSV.encode()]).start()
    assert values(Source("pipe").whole()) == CLEAN


def test_damaged_files_raise_only_our_own_errors(write):
    rng, n_read = random.Random(0), 0
    for _ in range(300):
        with suppress(SymrulesError), catch_warnings(action="ignore", category=SymrulesNotice):
            try_table(rng)
            n_read += 1
    assert 0 < n_read < 300
