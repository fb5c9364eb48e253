"""Excel workbooks, read by python-calamine."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from symrules.data.cells.matching import Categories, loose_key
from symrules.data.cells.raw import scalar
from symrules.data.files.blocks import Block
from symrules.data.files.header import Row
from symrules.data.files.layout import Layout
from symrules.data.files.options import Options
from symrules.errors import DataError, listed, notice, quoted, suggestion
from symrules.support.unpacking import library_errors

MAX_UNPACKED = 2**30  # bytes
MAX_CELLS = 25_000_000

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)([0-9]+)["'][^<>]*(?<!/)>""")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s(?P<attributes>[^<>]*+)>\s*+<(?:\w+:)?f\b[^<>]*+>(?:[^<>]*+</(?:\w+:)?f>)?"
    rb"\s*+(?:<(?:\w+:)?(?:v|(?P<inline>is))\b[^<>]*+>(?P<result>[^<>]*+))?"
)
_ADDRESS = re.compile(rb"""\br=["']([A-Za-z]+)([0-9]+)["']""")
_TEXT_RESULT = re.compile(rb"""\bt=["']str["']""")


class Workbook(Layout):
    def __init__(self, path: Path, file: str, options: Options) -> None:
        with library_errors(file, "an xlsx workbook"), ZipFile(path) as archive:
            _check_size(archive, file)
            with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
                sheet = _chosen_sheet(book, file, options.sheet)
                self._rows = _rows(book, sheet)
            self._formulas = _without_results(archive, sheet)
        super().__init__(self._rows, file, options)
        if self.header_row:
            self._check_formulas(self.header_row, self.header_row, set(self.positions))

    def _check_formulas(self, first_row: int, last_row: int, positions: set[int]) -> None:
        for row, at, address in self._formulas:
            if first_row <= row <= last_row and at in positions:
                name = quoted(self.names[self.positions.index(at)])
                raise DataError(
                    f"{self.name}, row {row}, column {name}: cell {address} has a formula, but no "
                    "stored result; open the workbook in a spreadsheet and save it again"
                )

    def blocks(self, indices: Sequence[int]) -> Iterator[Block]:
        self._check_formulas(self.first_row, self.last_row, {self.positions[i] for i in indices})
        return self.without_totals(self.blocks_of(self._rows, indices))


def _check_size(archive: ZipFile, file: str) -> None:
    """calamine fills the rectangle that a sheet's cells span, and aborts if it does not fit."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise DataError(f"{file} unpacks to more than {MAX_UNPACKED >> 30} GB; save it as CSV")
    if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
        raise DataError(f"{file} is not an xlsx workbook; save it as xlsx or CSV")
    for member in archive.infolist():
        n_rows, letters = 0, set()
        for cell in _FILLED_CELL.finditer(archive.read(member)):
            n_rows = max(n_rows, int(cell[2]))
            letters.add(cell[1])
        if n_rows * max(map(_column_number, letters), default=0) > MAX_CELLS:
            raise DataError(
                f"{file} has a sheet that spans more than {MAX_CELLS:,} cells; "
                "delete any stray cells far from the table, or save it as CSV"
            )


def _chosen_sheet(book: CalamineWorkbook, file: str, sheet: str | int | None) -> str:
    """The sheet of this name or number, or else the first that holds a table."""
    names = book.sheet_names
    if sheet is not None:
        index = Categories(names, loose_key).find(wanted := str(sheet))
        numbers = {str(at + 1): at for at in range(len(names))}
        if index is None and (index := numbers.get(wanted)) is None:
            raise DataError(f"{file} has no sheet {quoted(wanted)}{suggestion(wanted, names)}")
        return names[index]
    worksheets = (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
    shown = [each.name for each in worksheets if each.visible == SheetVisibleEnum.Visible]
    tables = [name for name in shown if _holds_table(book, name)] if len(shown) > 1 else shown
    if len(tables) > 1:
        notice(f"{file}: reading sheet {quoted(tables[0])}; --sheet picks from {listed(tables)}")
    return (tables or shown or names)[0]


def _holds_table(book: CalamineWorkbook, name: str) -> bool:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.width > 1 and sheet.height > 1


def _rows(book: CalamineWorkbook, name: str) -> list[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged over several rows speaks for each, but is stored only in the first.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return [Row(number, list(map(scalar, cells))) for number, cells in enumerate(rows, 1)]


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter & 31) for place, letter in enumerate(letters[::-1][:8]))


def _without_results(archive: ZipFile, sheet: str) -> list[tuple[int, int, str]]:
    """The row, position and address of each formula with no result, which calamine calls empty."""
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
    return [(int(a[2]), _column_number(a[1]) - 1, (a[1] + a[2]).decode()) for a in addresses]


def _has_result(formula: re.Match[bytes]) -> bool:
    is_empty_text = formula["result"] is not None and _TEXT_RESULT.search(formula["attributes"])
    return bool(formula["result"] or formula["inline"] or is_empty_text)
