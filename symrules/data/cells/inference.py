"""Choosing the type of a column for training, from its values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells import spelling
from symrules.data.cells.conversion import cell_reader, convert, iso_days
from symrules.data.cells.origin import Origin, shown
from symrules.data.cells.raw import Abridged, Coded, Raw, Scalar, Style, as_coded, texts_of
from symrules.data.table import EXACT_INTEGERS, NUMERIC_KINDS, Cells
from symrules.errors import DataError, notice, quoted
from symrules.schema import Column, Kind, plain_text

# Odd cells count as typing mistakes if there are at most this many, or this share of the usual.
STRAY_CELLS, STRAY_SHARE = 2, 0.05
_MANY_VALUES = 20
_GLANCE = 64  # first cells, which mostly show that a column has fractions
_SAMPLE = 500  # distinct values; if all are words, a column is text with no closer look
_QUANTITY = re.compile(r"\s*[-+<>~]? ?(?!0[0-9])[0-9][0-9.,]* ?[^\s0-9]{0,8}\s*")
_LEADING_ZERO = re.compile(r"0[0-9]+")
_LONG = re.compile(r"-?[0-9]{16,}")
_FULL_YEAR = re.compile("[0-9]{4}")
_RECENT_SERIAL_DATES = range(40_179, 47_848)  # 2010 to 2030, as spreadsheets count days


def infer(raw: Raw, origin: Origin) -> Cells:
    """A column, typed by its values."""
    if not isinstance(raw, Coded):
        integers = np.asarray(raw) if _are_integers(raw) else np.zeros(1)
        if not (is_code(int(integers.max(initial=0))) or is_code(int(integers.min(initial=0)))):
            return typed(raw, Kind.DATE if raw.dtype.kind == "M" else Kind.NUMBER, origin)
        raw = as_coded(raw)
    if raw.style is Style.DECLARED:
        return replace(typed(raw, Kind.TEXT, origin), is_ordinal=raw.is_ordinal)
    if iso_days(raw.values):
        return typed(raw, Kind.DATE, origin)
    if raw.style is Style.TYPED and set(map(type, raw.values)) <= {str, type(None)}:
        return _strings(raw, origin)
    return typed(raw, _common_kind(raw, origin), origin)


def typed(raw: Raw, kind: Kind, origin: Origin) -> Cells:
    """A column of this kind; whole numbers are marked as such, and categories are sorted."""
    if kind is Kind.TEXT and (raw := as_coded(raw)).style is not Style.DECLARED:
        read = cell_reader(Column(origin.column, kind), origin, raw.style)
        is_exact = raw.style is Style.TYPED and not origin.reading.gaps
        texts = [each if is_exact and type(each) is str else read(each) for each in raw.values]
        # Sorted, so that a table gives the same rules in any container and any order of rows.
        codes, categories = raw.recoded(texts, sorted(text for text in texts if text is not None))
        return Cells(Column(origin.column, kind, categories), codes)
    is_numeric = kind in NUMERIC_KINDS
    cells = convert(raw, Column(origin.column, Kind.NUMBER if is_numeric else kind), origin)
    if is_numeric and (_are_integers(raw) or _is_whole(cells.array)):
        if origin.file:
            _note_serial_dates(cells)
        return Cells(Column(origin.column, Kind.INTEGER), cells.array)
    return cells


def ordinal(raw: Raw, order: tuple[str, ...], origin: Origin) -> Cells:
    """Categories in this order or, if it is empty, in the order that the file declares."""
    name = quoted(origin.column)
    if not order and as_coded(raw).style is not Style.DECLARED:
        raise DataError(f"the order of column {name} is unknown; list it, as in size=S,M,L")
    cells = convert(raw, Column(origin.column, Kind.TEXT, tuple(dict.fromkeys(order))), origin)
    if order and (others := cells.column.categories[len(set(order)) :]):
        raise DataError(f"column {name} has {shown(others[0])}, which its order lacks; add it")
    return Cells(cells.column, cells.array, is_ordinal=True)


def _are_integers(raw: Raw) -> bool:
    return not isinstance(raw, Coded) and raw.dtype.kind in "iu"


def _is_whole(array: NDArray[np.float64]) -> bool:
    if any((part > np.floor(part)).any() for part in (array[:_GLANCE], array)):
        return False
    return not (np.isinf(array).any() or np.isnan(array).all())


def kind_of(value: Scalar) -> Kind:
    """What one cell looks like."""
    if not isinstance(value, str):
        kind = Kind.DATE if isinstance(value, date) else Kind.NUMBER
        return Kind.BOOLEAN if isinstance(value, bool) else kind
    text = spelling.tidied(value)
    if spelling.readings(text, Kind.NUMBER):
        return Kind.NUMBER
    if spelling.readings(text, Kind.DATE):
        return Kind.DATE
    return Kind.BOOLEAN if text.casefold() in spelling.TRUTH else Kind.TEXT


def is_code(value: Scalar) -> bool:
    """Whether a float would lose a leading zero of this whole number, or its last digits."""
    if not isinstance(value, str):
        return type(value) is int and abs(value) > EXACT_INTEGERS
    text = spelling.tidied(value)
    if _LONG.fullmatch(text):
        return len(text) > 17 or text[0] == "0" or is_code(int(text))
    return bool(_LEADING_ZERO.fullmatch(text))


def _strings(raw: Coded, origin: Origin) -> Cells:
    """Strings in a frame are text, unless all are ISO dates."""
    texts = [text for text in texts_of(raw) if not origin.is_gap_code(text)]
    if all(spelling.ISO_DATE.fullmatch(text) and kind_of(text) is Kind.DATE for text in texts):
        return typed(raw, Kind.DATE if texts else Kind.NUMBER, origin)
    cells = typed(raw, Kind.TEXT, origin)
    note_quantities(cells.column)
    return cells


def _common_kind(raw: Coded, origin: Origin) -> Kind:
    """The kind that all cells share, or else text; a few stray cells are an error."""
    sample = raw.values[:: len(raw.values) // _SAMPLE + 1]
    is_varied = len(sample) < len(raw.values) and not isinstance(raw, Abridged)
    if is_varied and all(kind_of(value) is Kind.TEXT for value in sample):
        return Kind.TEXT
    kinds = {code: kind_of(v) for code, v in enumerate(raw.values) if not origin.is_gap(v)}
    if not kinds:
        words = set(map(spelling.tidied, texts_of(raw))) - spelling.GAPS
        return Kind.NUMBER if all(map(origin.is_gap_code, words)) else Kind.TEXT
    rows = Counter(kinds.values())
    if rows.keys() == {Kind.TEXT}:
        return Kind.TEXT
    if len(rows) > 1:  # only then is it worth a pass to count the rows of each kind
        counts = raw.counts()
        rows = Counter({k: sum(counts[code] for code in kinds if kinds[code] is k) for k in rows})
    kind = max(Kind, key=rows.__getitem__)
    values = [raw.values[code] for code in kinds]
    if kind is Kind.NUMBER and _are_codes(values, origin):
        return Kind.TEXT
    if strays := [code for code in kinds if kinds[code] is not kind]:
        if kind.is_ordered:
            row = int(np.isin(raw.codes, strays).argmax())
            fault = f"{origin.cell(row, raw.values[raw.codes[row]])} is not a {kind}"
            _report_strays(fault, origin, is_stray(rows.total() - rows[kind], rows[kind]))
        return Kind.TEXT
    _check_spellings({value for value in values if isinstance(value, str)}, kind, origin)
    return kind


def _are_codes(values: Sequence[Scalar], origin: Origin) -> bool:
    codes = list(map(str, filter(is_code, values)))
    if not codes or any("." in text or "," in text for text in map(plain_text, values)):
        return False
    notice(
        f"column {quoted(origin.column)} is read as text, to keep codes such as "
        f"{shown(min(codes))}; {origin.to_set(Kind.NUMBER)} to compare them as numbers"
    )
    return True


def is_stray(n_odd: int, n_usual: int) -> bool:
    return n_odd < n_usual and n_odd <= max(STRAY_CELLS, STRAY_SHARE * n_usual)


def _report_strays(fault: str, origin: Origin, are_few: bool) -> None:
    as_gap = "name it with --missing" if origin.file else "replace it with None"
    if are_few:
        raise DataError(
            f"{fault}, unlike the rest of the column; correct it, {as_gap} if it means a gap, "
            f"or {origin.to_set(Kind.TEXT)}"
        )
    notice(f"{fault}, so the column is read as text; {as_gap} if it means a gap")


def _check_spellings(texts: set[str], kind: Kind, origin: Origin) -> None:
    name = quoted(origin.column)
    if len(signs := sorted(set(spelling.CURRENCY.findall("".join(texts))))) > 1:
        raise DataError(
            f"column {name} mixes {' and '.join(signs)}; convert the amounts to one currency, "
            f"or {origin.to_set(Kind.TEXT)}"
        )
    if kind is Kind.DATE and not all(map(_FULL_YEAR.search, texts)):
        years = spelling.TWO_DIGIT_YEARS
        notice(f"the two-digit years in column {name} are read as {years[0]} to {years[-1]}")


def _note_serial_dates(cells: Cells) -> None:
    first = {int(number) for number in cells.array[:_GLANCE].tolist() if number == number}
    if len(first) >= 10 and all(number in _RECENT_SERIAL_DATES for number in first):
        notice(
            f"column {quoted(cells.column.name)} is read as numbers, such as {min(first)}; if "
            "these are a spreadsheet's serial dates, give them a date format and save again"
        )


def note_quantities(column: Column) -> None:
    """Say so if many categories are numbers in all but type, such as "12 kg"."""
    if len(column.categories) > _MANY_VALUES:
        sample = column.categories[:: len(column.categories) // _MANY_VALUES]
        quantities = list(filter(_QUANTITY.fullmatch, sample))
        if len(quantities) > 0.8 * len(sample):
            notice(
                f"column {quoted(column.name)} is text, with values such as "
                f"{shown(quantities[0])}; make them plain numbers to compare them as numbers"
            )
