"""Weka's ARFF files, and KEEL's dialect of them.

liac-arff splits the values. Its own reader refuses dates, tabs and `integer [1,10]`, and
truncates a fraction in an integer column, so the declarations are read here. It has no public way
to split one line, so this module alone uses its private `_parse_values`.
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from arff import ArffException, _parse_values
from numpy.typing import NDArray

from symrules.data.cells.conversion import each_value
from symrules.data.cells.matching import positions
from symrules.data.cells.origin import Origin, shown
from symrules.data.cells.raw import Coded, Raw, Scalar, Style, factorised, moments_of
from symrules.data.cells.spelling import Misfit
from symrules.data.files.blocks import Block, Format, in_batches
from symrules.data.files.options import Options
from symrules.errors import DataError, suggestion
from symrules.schema import to_days
from symrules.support.text import lines

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|['"].*|(?<!\S)%.*|(?P<tab>(?<![\s,]) *+\t\s*+(?!,))""")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]++)\s*+(.+)")
_ROLES = re.compile(r"(?i)@(input|output)s?\s+(.+)")
_KEEL_GAP = "<null>"
_JAVA_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_DATE_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "%": "%%"}
_DATE_FIELDS |= {"M": "%m", "d": "%d", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"}
_DATE_FIELDS |= {"y": "%Y", "E": "%a", "a": "%p", "Z": "%z", "X": "%z", "z": "%Z"}
_DEFAULT_DATE = "yyyy-MM-dd'T'HH:mm:ss"


class Attribute(NamedTuple):
    """A column. `zero` is what a sparse row means by leaving it out."""

    name: str
    zero: str | None = None
    categories: dict[str, None] | None = None  # in order, and quick to search
    parse: Callable[[str], float] | None = None
    expected: str = "a number"

    def read(self, value: Scalar) -> Any:
        if value is None or value == _KEEL_GAP:
            return None
        if self.categories is not None and value not in self.categories:
            raise Misfit(f"is not a declared value{suggestion(str(value), self.categories)}")
        try:
            return self.parse(str(value)) if self.parse else value
        except (ValueError, OverflowError, re.error):
            raise Misfit(f"is not {self.expected}; correct it, or write ? for a gap") from None


class Arff(Format):
    def __init__(self, path: Path, file: str, options: Options) -> None:
        self._path, self.name, self.options = path, file, options
        self._roles: dict[str, list[str]] = {}
        self._attributes = [self._attribute(*each) for each in self._header(self._lines())]
        self.names = [attribute.name for attribute in self._attributes]
        if outputs := positions(self._roles.get("output", []), self.names, file):
            self.target, self.left_out = outputs[-1], outputs
        if inputs := positions(self._roles.get("input", []), self.names, file):
            self.left_out = set(range(len(self.names))).difference(inputs)

    def blocks(self, indices: Sequence[int]) -> Iterator[Block]:
        numbered = self._lines()
        self._header(numbered)
        for batch in in_batches(numbered, len(self.names)):
            rows = np.array([number for number, _ in batch])
            cells = list(zip(*(self._row(*each) for each in batch), strict=True))
            yield Block(rows, {i: self._column(i, cells[i], rows) for i in indices})

    def _column(self, index: int, cells: Sequence[str | None], rows: NDArray[np.int64]) -> Raw:
        attribute, raw = self._attributes[index], factorised(cells)
        values = each_value(raw, Origin(attribute.name, file=self.name, rows=rows), attribute.read)
        if attribute.categories is not None:
            return Coded(*raw.recoded(values, attribute.categories), Style.DECLARED)
        if attribute.parse:
            numbers = raw.mapped(values, np.nan, np.float64)
            return numbers if attribute.parse is float else moments_of(numbers)
        return Coded(raw.codes, values)

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(lines(self._path, self.name, self.options.encoding), 1):
            if "%" in line:
                line = _TOKEN.sub(lambda token: "" if token[0][0] == "%" else token[0], line)
            if line := line.strip():
                yield number, line

    def _header(self, numbered: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
        declarations: list[tuple[int, list[str]]] = []
        for number, line in numbered:
            if line.lower().startswith("@data"):
                return [(first, " ".join(parts)) for first, parts in declarations]
            if line.lower().startswith("@attribute"):
                declarations.append((number, [line]))
            elif roles := _ROLES.fullmatch(line):
                names = (self._unquoted(number, name.strip()) for name in roles[2].split(","))
                self._roles[roles[1].lower()] = list(filter(None, names))
            elif declarations and "{" in declarations[-1][1][0] and line[0] != "@":
                declarations[-1][1].append(line)  # a list of values may run on
            elif not line.lower().startswith("@relation"):
                raise self._fault(number, "expected @attribute or @data", line)
        raise DataError(f"{self.name} has no @data line")

    def _attribute(self, number: int, line: str) -> Attribute:
        if match := _ATTRIBUTE.fullmatch(line):
            name, declared = self._unquoted(number, match[1]), match[2]
            word, *rest = re.split(r"[\s\[(]+", declared, maxsplit=1)
            if declared[0] == "{" and declared[-1] == "}":
                values = [v for v in self._values(number, declared[1:-1].strip()) if v is not None]
                return Attribute(name, next(iter(values), None), dict.fromkeys(values))
            match word.lower():
                case "numeric" | "real" | "integer":
                    return Attribute(name, "0", parse=float)
                case "string":
                    return Attribute(name)
                case "date":
                    return _dates(name, self._unquoted(number, rest[0]) if rest else _DEFAULT_DATE)
        raise self._fault(number, "expected a name, then numeric, string, date or {...}", line)

    def _row(self, number: int, line: str) -> Sequence[str | None]:
        values = self._values(number, line)
        width = len(self._attributes)
        if isinstance(values, dict):
            if max(values, default=0) >= width:
                raise self._fault(number, f"expected indices below {width}", line)
            return [values.get(i, attribute.zero) for i, attribute in enumerate(self._attributes)]
        if len(values) != width:
            raise self._fault(number, f"expected {width} values, not {len(values)}", line)
        return values

    def _unquoted(self, number: int, text: str) -> str:
        return (self._values(number, text)[0] or "") if text[:1] in ("'", '"') else text

    def _values(self, number: int, text: str) -> Any:
        """A list with None for each gap or, from a sparse row, a dict by position."""
        if "\t" in text and not text.startswith("{"):
            text = _TOKEN.sub(lambda token: "," if token["tab"] else token[0], text)
        try:
            return _parse_values(text) if text else []
        except (ArffException, ValueError, csv.Error):
            fault = "expected values between commas, in quotes if they have spaces, and no weight"
            raise self._fault(number, fault, text) from None

    def _fault(self, number: int, fault: str, text: str) -> DataError:
        return DataError(f"{self.name}, row {number}: {fault}, in {shown(text)}")


def _dates(name: str, pattern: str) -> Attribute:
    """A column of dates in a format of Java's SimpleDateFormat."""

    def directive(field: re.Match[str]) -> str:
        if field[1] is not None:
            return field[1].replace("%", "%%")
        return _DATE_FIELDS.get(field[0]) or _DATE_FIELDS.get(field[0][0], field[0])

    layout = _JAVA_FIELD.sub(directive, pattern)
    # Without a year, Java takes 1970.
    year, year_layout = ("", "") if "%y" in layout.lower() else ("1970 ", "%Y ")

    def parse(text: str) -> float:
        return to_days(datetime.strptime(year + text, year_layout + layout))

    return Attribute(name, parse=parse, expected=f"a date like {shown(pattern)}")
