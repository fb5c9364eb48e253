"""Large files go through polars, and must read just as small ones do."""

import random
import warnings
from datetime import datetime, timedelta

import pytest
from tables import damaged, values

from symrules import DataError, SymrulesNotice
from symrules.data.files import blocks, bulk, delimited, layout
from symrules.data.files.reader import Source
from symrules.schema import Column, Kind

WANTED = [Column("n", Kind.NUMBER), Column("word", Kind.TEXT)]


@pytest.fixture
def shrink(monkeypatch):
    """Make a few lines count as a large file, of many pieces."""
    monkeypatch.setattr(layout, "_HEAD_ROWS", range(5, 5))

    def set_small(small):
        monkeypatch.setattr(delimited, "SMALL", small)
        monkeypatch.setattr(bulk, "PIECE", 150)
        monkeypatch.setattr(blocks, "_CELLS_PER_BLOCK", 200)

    return set_small


def _outcome(path, wanted=None):
    with warnings.catch_warnings(action="ignore"):
        try:
            return values(Source(path).table(wanted) if wanted else Source(path).whole())
        except DataError as error:
            return str(error)


def _rows(rng, separator):
    words = rng.choice([["a", "b"], ["a", "", " b", f'"c{separator} ""d""\ne"', "x^"]])
    numbers = rng.choice([["1", "20"], ["1.5", "-2e3", ""], ["1,5", "2"], ["3 ", "NA", "1 234.5"]])
    numbers = [f'"{number}"' if separator in number else number for number in numbers]
    rows = ([rng.choice(words), rng.choice(numbers), rng.choice(words)] for _ in range(40))
    return [separator.join(row) + "\n" for row in rows]


def _file(rng):
    separator = rng.choice(",;")
    rows = _rows(rng, separator)
    top = rng.choice(["", "", "\ufeff", "Title\n\n"]) + f"word{separator}n{separator}last\n"
    rest = "".join(rows[10:]).removesuffix("\n") + rng.choice(["\n", "\n", "", "\n\n\n"])
    rest = damaged(rest.encode(), rng) if rng.random() < 0.6 else rest.encode()
    data = (top + "".join(rows[:10])).encode() + rest
    return data.replace(b"\n", rng.choice([b"\n", b"\n", b"\r\n", b"\r\n", b"\r"]))


def test_polars_and_the_csv_module_agree_on_values_and_on_faults(shrink, tmp_path, monkeypatch):
    rng, path, accepted = random.Random(0), tmp_path / "t.csv", []
    check = bulk.is_regular
    monkeypatch.setattr(bulk, "is_regular", lambda *given: _noted(check(*given), accepted))
    for _ in range(200):
        path.write_bytes(data := _file(rng))
        wanted = WANTED + [Column("last", Kind.TEXT)] * rng.randrange(2)
        shrink(2**19)
        expected = _outcome(path, wanted)
        shrink(0)
        found = _outcome(path, wanted)
        # Of two faults, either may be met first.
        assert found == expected or type(found) is type(expected) is str, data
    assert 0.1 < sum(accepted) / len(accepted) < 1


@pytest.mark.parametrize(
    "content",
    [
        "word,n\n" + "a,1\n" * 50,
        "word,n\n" + "a,1\n" * 49 + "a,1",
        "\ufeffTitle\r\n\r\nword,n\r\n" + "a,1\r\n" * 50 + "\r\n\r\n",
        '"word","n"\r\n' + '"a, ""b"" c",1\r\n' * 50,
        "word,n\n" + "a,1\n" * 49 + '"a",1\n',
        "word,n\n" + "a,NA\nNA,\n" * 25,
        "word,n\n\n" + "a,1\n\n,\n , \n,2\n" * 25,
        "word,n\n" + '"a\n\n""b"",\nc",1\n' * 50,
    ],
)
def test_an_ordinary_file_is_read_by_polars(shrink, tmp_path, monkeypatch, content):
    (path := tmp_path / "t.csv").write_bytes(content.encode())
    expected = _outcome(path, WANTED)
    shrink(0)
    monkeypatch.delattr(layout.Layout, "blocks_of")
    assert _outcome(path, WANTED) == expected
    assert len(expected["n"]) == 50


def test_another_encoding_is_not_taken_for_utf8(shrink, tmp_path):
    shrink(0)
    (path := tmp_path / "t.csv").write_bytes(("word,n\n" + "Ã©,1\n" * 50).encode("cp1252"))
    assert values(Source(path, encoding="cp1252").whole())["word"] == ["Ã©"] * 50


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%dT%H:%M:%SZ"),
        *("%Y-%m-%d %H:%M:%S-03:30", "%d.%m.%Y %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M %p"),
        *("%d/%m/%y", "%d %b %Y"),
    ],
)
@pytest.mark.parametrize("odd", ["", "NA", "3 March 2024", "24-01-25", "2024-02-30", "soon"])
def test_dates_read_alike_in_small_and_large_files(shrink, write, spelling, odd):
    step = timedelta(hours=17, seconds=61, microseconds=123_456)
    cells = [(datetime(1969, 11, 1) + n * step).strftime(spelling) for n in range(120)]
    path = write("t.csv", "word,day\n" + "".join(f"a,{cell}\n" for cell in [*cells, odd]))
    expected = _outcome(path)
    shrink(0)
    assert _outcome(path) == expected
    assert odd not in ("", "NA", "3 March 2024") or isinstance(expected["day"][0], datetime)


def test_a_kept_or_text_column_of_dates_is_as_written(shrink, write):
    shrink(0)
    path = write("t.csv", "word,day\n" + "a,25/3/2024\n" * 50)
    assert values(Source(path, types={"day": "text"}).whole())["day"] == ["25/3/2024"] * 50
    _, [kept] = next(Source(path).batches([Column("day", Kind.DATE)], kept=["day"]))
    assert list(kept.values) == ["25/3/2024"]


def _noted(is_regular, accepted):
    accepted.append(is_regular)
    return is_regular


def test_a_late_fault_has_its_row_number(shrink, write):
    shrink(0)
    path = write("t.csv", "Title\nword,n\n" + "a,1\n" * 100 + "\n" + "a,1\n" * 100 + "b,ten\n")
    assert 'row 204, column "n": "ten"' in _outcome(path, WANTED)
    write("t.csv", "word,n\n" + "a,1\n" * 100 + "Total,100\n")
    assert "row 102" in _outcome(path, WANTED)
    assert Source(path, last_row=50).table(WANTED).n_rows == 49


@pytest.mark.parametrize("n_above", range(100, 140))
def test_an_empty_row_is_counted_wherever_a_piece_ends(shrink, write, n_above):
    shrink(0)
    path = write("t.csv", "word,n\n" + "a,1\n" * n_above + "\n" + "a,1\n" * 100 + "b,ten\n")
    assert f'row {n_above + 103}, column "n": "ten"' in _outcome(path, WANTED)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_rows", range(36, 42))
def test_blank_lines_at_the_end_are_no_rows_wherever_a_piece_ends(shrink, write, n_rows):
    shrink(0)
    batches = Source(write("t.csv", "word,n\n" + "a,1\n" * n_rows + "\n\n")).batches(WANTED)
    assert sum(table.n_rows for table, _ in batches) == n_rows


@pytest.mark.parametrize("wanted", [WANTED[:1], WANTED[1:]], ids=["later column", "first column"])
def test_a_row_is_empty_only_if_its_unread_cells_are_too(shrink, write, wanted):
    path = write("t.csv", "word,n,last\n" + "a,1,x\n,,y\n,,\n\n" * 30)
    expected = Source(path).table(wanted).row_numbers.tolist()
    shrink(0)
    assert Source(path).table(wanted).row_numbers.tolist() == expected
    assert expected[:4] == [1, 2, 5, 6]


@pytest.mark.parametrize("row", ["a\r,1", "a,\r1"])
def test_a_lone_return_ends_a_row(shrink, tmp_path, row):
    shrink(0)
    (path := tmp_path / "t.csv").write_bytes(("word,n\n" + "a,1\n" * 50 + f"{row}\na,1\n").encode())
    assert "has 1 cell" in _outcome(path, WANTED)


def test_a_column_is_judged_by_all_its_cells(shrink, write):
    shrink(0)
    with pytest.warns(SymrulesNotice, match="read as text"):
        table = Source(write("t.csv", "n,m\n" + "1.0,2\n" * 50 + "many,2.5\n" * 50)).whole()
    assert table.columns == (Column("n", Kind.TEXT, ("1.0", "many")), Column("m", Kind.NUMBER))


def test_three_decimals_between_commas_are_decimals(shrink, write):
    shrink(0)
    path = write("t.csv", "word,n\n" + "a,1.234\n" * 50)
    assert _outcome(path, WANTED)["n"] == [1.234] * 50


def test_a_late_cell_settles_the_spelling_of_every_batch(shrink, write):
    shrink(0)
    path = write("t.csv", "n;day\n" + "1.234;01/02/2024\n" * 50 + "0,5;25/02/2024\n")
    wanted = [WANTED[0], Column("day", Kind.DATE)]
    batches = [table for table, _ in Source(path).batches(wanted)]
    assert values(batches[0].take(slice(1))) == {"n": [1234], "day": [datetime(2024, 2, 1)]}
    assert batches[1].row_numbers[0] == batches[0].n_rows + 1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("first", ["123", "1.5", "1.500", "1,5", "25/03/2024", "01.02.2024"])
@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize(
    "late", ["0123", "1" * 20, str(2**53 + 1), "NA", "$5", "0,5", "1,234.5", "2.500", "3/25/2024"]
)
def test_a_late_cell_counts_in_a_large_file_as_in_a_small_one(
    shrink, write, first, separator, late
):
    rows = ["n;word", *[f"{first};{word}" for word in ("a", "b", "NA")] * 20, f"{late};a"]
    path = write("t.csv", "\n".join(rows).replace(";", separator))

    def outcomes():
        kind = Kind.DATE if first.endswith("2024") else Kind.NUMBER
        found = [_outcome(path), _outcome(path, [Column("n", kind)])]
        found = ["error" if isinstance(each, str) else each for each in found]
        return found, found[0] != "error" and Source(path).whole().columns

    expected = outcomes()
    shrink(0)
    assert outcomes() == expected


def test_late_codes_and_currencies_are_seen_in_a_large_file(shrink, write):
    shrink(0)
    assert _outcome(write("t.csv", "n,y\n" + "123,a\n" * 50 + "0123,a"))["n"][-2:] == [
        "123",
        "0123",
    ]
    assert "mixes $ and €" in _outcome(write("t.csv", "n,y\n" + "1,a\n" * 50 + "$1,a\n€1,a"))


def test_notices_come_once_with_the_totals_of_all_batches(shrink, write):
    shrink(0)
    source = Source(write("t.csv", "w,n\n" + "a,1\nnew,2\n" * 100 + ",\n"))
    with pytest.warns(SymrulesNotice) as caught:
        assert len(list(source.batches([Column("w", Kind.TEXT, ("a",))]))) > 1
    unseen, empty = (str(each.message) for each in caught)
    assert '100 rows in column "w" ("new")' in unseen
    assert "empty rows at the end are left out (1)" in empty


@pytest.mark.parametrize("blank_line", ["", " \n"], ids=["polars", "csv module"])
def test_any_mix_of_cells_is_typed_alike_in_small_and_large_files(shrink, write, blank_line):
    cells = ["1", "-20", "007", "0", "-999", "-999.0", "1.5", " 2.25", "1.234", "0.123", "1.5e-7"]
    cells += [
        "+5",
        "-0",
        "-07",
        "1,5",
        "1,234",
        "9" * 17,
        "NA",
        "",
        "x",
        "2024-03-01",
        "2024-03-01 10:00:60",
    ]
    cells += ["2024-03-01T10:00:00.1239Z", "2024-02-30", "2024-03-02 10:00:00"]
    rng = random.Random(0)

    def outcome(path, options):
        with warnings.catch_warnings(action="ignore"):
            try:
                table = (source := Source(path, **options)).whole()
                return table.columns, values(table), values(source.table(table.columns))
            except DataError:
                return "error"

    for _ in range(100):
        start = rng.randrange(len(cells))
        mix = [*cells[start : start + 3], rng.choice(cells)]
        rows = "".join(f"{rng.choice(mix)};a\n" for _ in range(12))
        text = f"n;word\n;a\n{blank_line}{rows}".replace(";", rng.choice(";\t"))
        options = rng.choice([{}, {"missing": -999}, {"decimal": "comma"}]) | {"first_row": 2}
        shrink(2**19)
        expected = outcome(path := write("t.csv", text), options)
        shrink(0)
        assert outcome(path, options) == expected, text
