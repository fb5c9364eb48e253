"""Finding the formulas of a workbook that no spreadsheet has worked out yet.

calamine gives only stored results, and cannot tell such a cell from an empty one.
"""

import re
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s(?P<attributes>[^<>]*+)>\s*+<(?:\w+:)?f\b[^<>]*+>(?:[^<>]*+</(?:\w+:)?f>)?"
    rb"\s*+(?:<(?:\w+:)?(?:v|(?P<inline>is))\b[^<>]*+>(?P<result>[^<>]*+))?"
)
_ADDRESS = re.compile(rb"""\br=["']([A-Za-z]+)([0-9]+)["']""")
_TEXT_RESULT = re.compile(rb"""\bt=["']str["']""")


class Cell(NamedTuple):
    row: int
    column: int
    address: str


def column_number(letters: bytes) -> int:
    return sum(26**place * (letter & 31) for place, letter in enumerate(letters[::-1][:8]))


def without_results(path: Path, sheet: str) -> list[Cell]:
    """The cells of a sheet that have a formula and no result, with rows and columns from 1."""
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(name).name.lower(): name for name in archive.namelist()}
        book = ElementTree.fromstring(archive.read(members["workbook.xml"]))
        links = ElementTree.fromstring(archive.read(members["workbook.xml.rels"]))
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        member = next(name for name in archive.namelist() if name.endswith(target.lstrip("/")))
        formulas = list(_FORMULA.finditer(archive.read(member)))
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to work them all out.
    asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    if not (asks and all(formula["result"] == b"0" for formula in formulas)):
        formulas = [formula for formula in formulas if not _has_result(formula)]
    addresses = filter(None, (_ADDRESS.search(formula["attributes"]) for formula in formulas))
    return [Cell(int(a[2]), column_number(a[1]), (a[1] + a[2]).decode()) for a in addresses]


def _has_result(formula: re.Match[bytes]) -> bool:
    is_empty_text = formula["result"] is not None and _TEXT_RESULT.search(formula["attributes"])
    return bool(formula["result"] or formula["inline"] or is_empty_text)
