"""A small table in every format, random damage to it, and tables as plain values."""

import io
import random
import re
import zipfile
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path

import openpyxl
import polars as pl

from symrules import SymrulesError, read_table
from symrules.data.files.reader import Source
from symrules.schema import Column, Kind

ROWS = [
    ["town", "age", "income", "opened", "member", "risk"],
    ["Orléans", 34, 1234.5, date(2024, 3, 1), True, "low"],
    ["Rome, RM", 51, 20000.25, date(2023, 12, 25), False, "high"],
    ["Orléans", None, -3.5, date(2022, 1, 13), True, "low"],
    [None, 28, 12.0, None, False, "high"],
]
CSV = """\
town,age,income,opened,member,risk
Orléans,34,1234.5,2024-03-01,true,low
"Rome, RM",51,20000.25,2023-12-25,false,high
Orléans,,-3.5,2022-01-13,true,low
,28,12,,false,high
"""
ARFF = """\
% Loans
@relation loans
@attribute town {Orléans, 'Rome, RM'}
@attribute age integer [18,99]
@attribute income real
@attribute opened date "yyyy-MM-dd"
@attribute member string
@attribute risk {low,high}
@data
Orléans,34,1234.5,2024-03-01,true,low
'Rome, RM',51,20000.25,2023-12-25,false,high
{1 ?, 2 -3.5, 3 2022-01-13}
"""
_WORDS = (
    "{ } % ? - NA 0 01 1,234 1.234 1,5 1e999 -inf 99999999999999999999 03/04/2024 13/1/24 "
    "0000-00-00 9999-12-31T23:59-05:00 Total sep= @data @attribute date x^ $5 (3) ٣ ² "
    "< > XFD1048576 A0 &#0; 4294967295"
)
_PIECES = [*",;\t\n\r\"' \\\0\ufeff\u200b\u2028", "\n\n", '""', b"\xff", *_WORDS.split()]
_OPTIONS = [
    *({"header": False}, {"header_row": 2}, {"first_row": 3}, {"last_row": 3}, {"sheet": 2}),
    *({"decimal": "comma"}, {"date_order": "mdy"}, {"missing": ["34", "low"]}, {"separator": " "}),
    *({"encoding": name} for name in ("utf-16", "cp1252", "utf-7")),
    *({"types": {name: kind}} for name in ROWS[0] for kind in Kind),
]


def values(table):
    """Each column as a list of Python values, with None for a gap."""
    return {
        name: [cells.value(row) for row in range(table.n_rows)]
        for name, cells in table.cells.items()
    }


def xlsx(rows=ROWS, **more_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, other_rows in more_sheets.items():
        sheet = book.create_sheet(name)
        for row in other_rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet():
    pl.DataFrame(ROWS[1:], ROWS[0], orient="row").write_parquet(stream := io.BytesIO())
    return stream.getvalue()


def damaged(data: bytes, rng: random.Random) -> bytes:
    words = re.findall(rb"\w+|.", data, re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        at, piece = rng.randrange(len(words) + 1), rng.choice([*_PIECES, *words[:40], b""])
        piece = piece if isinstance(piece, bytes) else piece.encode()
        words[at : at + rng.choice([0, 1, 1, 3, 20])] = [piece]
    return b"".join(words)


@cache
def _binary_samples():
    with zipfile.ZipFile(io.BytesIO(xlsx())) as archive:
        names = [name for name in archive.namelist() if not name.startswith("docProps")]
        return {name: archive.read(name) for name in names}, parquet()


def _damaged_file(rng):
    members, columnar = _binary_samples()
    # Parquet is rare, as each file starts a process.
    match rng.choice(["csv", "csv", "semicolons", "arff", "xlsx"] * 30 + ["parquet"]):
        case "csv":
            return damaged(CSV.encode(), rng)
        case "semicolons":
            return damaged(CSV.replace(",", ";").replace(".", ",").encode(), rng)
        case "arff":
            return damaged(ARFF.encode(), rng)
        case "parquet":
            at = rng.randrange(len(columnar))
            return columnar[:at] + rng.randbytes(1) + columnar[at + 1 :]
    victim = rng.choice([*members, *["xl/worksheets/sheet1.xml"] * 5])
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, damaged(content, rng) if name == victim else content)
    return stream.getvalue()


def try_table(rng: random.Random) -> None:
    """Read a damaged file in the working folder in every way; only our own errors may come."""
    path, options = Path("damaged"), rng.choice(_OPTIONS) if rng.random() < 0.3 else {}
    path.write_bytes(_damaged_file(rng))
    with suppress(SymrulesError):
        read_table(path, **options)
        Source(path, **options).training()
    source = Source(path, **options)
    list(source.batches([Column(rng.choice(source.names), rng.choice(list(Kind)))]))
