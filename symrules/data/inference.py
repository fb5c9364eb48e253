"""Choosing the type of a column for training, from its values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from symrules.data import spelling
from symrules.data.conversion import Origin, convert, recoded, shown
from symrules.data.raw import Coded, Numbers, Raw, Scalar, Style
from symrules.data.table import MISSING_CODE, Cells
from symrules.errors import DataError, notice, quoted
from symrules.schema import Column, Kind

# Up to this many words, or this share, in a column of numbers are taken for slips.
STRAY_CELLS = 2
STRAY_SHARE = 0.05
MANY_VALUES = 20

_GLANCE = 64
# A leading zero, or more digits than a float holds, would be lost in a number.
_CODE = re.compile(r"0[0-9]+|[0-9]{17,}")
_QUANTITY = re.compile(r"[-+<>~]? ?[0-9][0-9.,]* ?[^\s0-9]{0,8}")
_SHORT_YEAR = re.compile(r"(?!.*[0-9]{4})")


def infer(raw: Raw, origin: Origin, gaps: frozenset[str] = frozenset()) -> Cells:
    """A typed column. `gaps` has the words that the file's other columns use for a gap."""
    if isinstance(raw, Numbers):
        return typed(raw, Kind.DATE if raw.are_dates else Kind.NUMBER, origin)
    if raw.style is Style.DECLARED:
        return typed(raw, Kind.TEXT, origin)
    if raw.style is Style.TYPED and all(isinstance(value, str | None) for value in raw.values):
        return _strings(raw, origin)
    kind = _kind(raw, origin)
    if kind is Kind.TEXT and raw.style is Style.WRITTEN:
        return _words(raw, origin, gaps)
    return typed(raw, kind, origin)


def typed(raw: Raw, kind: Kind, origin: Origin) -> Cells:
    """A column of this kind; whole numbers are marked as such, and categories are sorted."""
    kind = Kind.NUMBER if kind is Kind.INTEGER else kind
    cells = convert(raw, Column(origin.column, kind), origin)
    if kind is Kind.NUMBER and _is_whole(cells.array):
        return Cells(Column(origin.column, Kind.INTEGER), cells.array)
    if kind is Kind.TEXT and not (isinstance(raw, Coded) and raw.style is Style.DECLARED):
        return _with_categories(cells, sorted(cells.column.categories))
    return cells


def _is_whole(array: NDArray[np.float64]) -> bool:
    if any(np.any(part > np.floor(part)) for part in (array[:_GLANCE], array)):
        return False
    return len(array) > 0 and bool(
        np.isfinite([np.fmin.reduce(array), np.fmax.reduce(array)]).all()
    )


def _with_categories(cells: Cells, categories: Sequence[str]) -> Cells:
    """The column with these categories; any others become gaps."""
    code_of = {name: code for code, name in enumerate(categories)}
    old = cells.column.categories
    codes = recoded(Coded(cells.array, old), [code_of.get(name, MISSING_CODE) for name in old])
    return Cells(replace(cells.column, categories=tuple(categories)), codes)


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
    return isinstance(value, str) and bool(_CODE.fullmatch(value.strip()))


def _strings(raw: Coded, origin: Origin) -> Cells:
    """Strings in a frame are text, unless all are ISO dates."""
    texts = [value for value in raw.values if isinstance(value, str)]
    if not texts:
        return typed(raw, Kind.NUMBER, origin)
    if all(spelling.ISO_DATE.fullmatch(text) and kind_of(text) is Kind.DATE for text in texts):
        return typed(raw, Kind.DATE, origin)
    _note_quantities(texts, origin)
    categories = sorted(set(texts))
    code_of: dict[Scalar, int] = {name: code for code, name in enumerate(categories)}
    codes = recoded(raw, [code_of.get(value, MISSING_CODE) for value in raw.values])
    return Cells(Column(origin.column, Kind.TEXT, tuple(categories)), codes)


def _kind(raw: Coded, origin: Origin) -> Kind:
    """The kind that all cells share, or else text; a few stray cells are an error."""
    kinds = {code: kind_of(v) for code, v in enumerate(raw.values) if not origin.is_gap(v)}
    if not kinds:
        words = {spelling.tidied(value) for value in raw.values if isinstance(value, str)}
        return Kind.TEXT if words - spelling.GAPS - origin.gaps else Kind.NUMBER
    counts = raw.counts()
    rows = dict.fromkeys(Kind, 0)
    for code, kind in kinds.items():
        rows[kind] += counts[code]
    kind, total = max(rows, key=rows.__getitem__), sum(rows.values())
    if kind is Kind.NUMBER and _holds_codes(raw, origin):
        return Kind.TEXT
    if rows[kind] == total:
        _check_spellings([raw.values[code] for code in kinds], kind, origin)
        return kind
    if kind.is_ordered:
        strays = [code for code in kinds if kinds[code] is not kind]
        n_strays = total - rows[kind]
        is_slip = n_strays < rows[kind] and n_strays <= max(STRAY_CELLS, STRAY_SHARE * total)
        _report_strays(raw, strays, kind, origin, is_slip)
    return Kind.TEXT


def _holds_codes(raw: Coded, origin: Origin) -> bool:
    codes = [value for value in raw.values if is_code(value)]
    if not codes or any(isinstance(v, str) and ("." in v or "," in v) for v in raw.values):
        return False
    notice(
        f"column {quoted(origin.column)} is read as text, to keep codes such as "
        f"{shown(codes[0])}; {_to_set(origin, Kind.NUMBER)} to compare them as numbers"
    )
    return True


def _report_strays(raw: Coded, strays: list[int], kind: Kind, origin: Origin, fail: bool) -> None:
    row = int(np.isin(raw.codes, strays).argmax())
    fault = f"{origin.cell(row, raw.values[raw.codes[row]])} is not a {kind}"
    gap = "name it with --missing" if origin.file else "replace it with None"
    if fail:
        raise DataError(
            f"{fault}, unlike the rest of the column; correct it, {gap} if it means a gap, "
            f"or {_to_set(origin, Kind.TEXT)}"
        )
    notice(f"{fault}, so the column is read as text; {gap} if it means a gap")


def _check_spellings(values: Iterable[Scalar], kind: Kind, origin: Origin) -> None:
    texts = [value for value in values if isinstance(value, str)]
    name = quoted(origin.column)
    if len(signs := sorted(set(spelling.CURRENCY.findall("".join(texts))))) > 1:
        raise DataError(
            f"column {name} mixes {' and '.join(signs)}; convert the amounts to one currency, "
            f"or {_to_set(origin, Kind.TEXT)}"
        )
    if kind is Kind.DATE and any(map(_SHORT_YEAR.match, texts)):
        years = spelling.TWO_DIGIT_YEARS
        notice(f"the two-digit years in column {name} are read as {years[0]} to {years[-1]}")


def _to_set(origin: Origin, kind: Kind) -> str:
    if origin.file:
        return f"use --type {quoted(f'{origin.column}={kind}')}"
    return f"convert the column to {'text' if kind is Kind.TEXT else 'a numeric type'}"


def _words(raw: Coded, origin: Origin, gaps: frozenset[str]) -> Cells:
    """The text column of a file."""
    cells, name = typed(raw, Kind.TEXT, origin), quoted(origin.column)
    categories = cells.column.categories
    kept = [text for text in categories if text not in gaps]
    if 2 <= len(kept) < len(categories):
        notice(
            f"{shown(min(gaps.intersection(categories)))} in column {name} is read as a gap, as "
            f"it is among the file's numbers; {_to_set(origin, Kind.TEXT)} to keep it"
        )
        cells = _with_categories(cells, kept)
    elif "NA" in categories and origin.file:
        notice(f'"NA" in column {name} is read as a category; use --missing NA if it is a gap')
    if not any(map(is_code, categories)):
        _note_quantities(categories, origin)
    _note_lookalikes(cells.column)
    return cells


def _note_quantities(texts: Sequence[str], origin: Origin) -> None:
    sample = texts[:: len(texts) // _GLANCE + 1]
    if len(texts) > MANY_VALUES:
        quantities = [text for text in sample if _QUANTITY.fullmatch(text.strip())]
        if len(quantities) > 0.9 * len(sample):
            notice(
                f"column {quoted(origin.column)} is text, with values such as "
                f"{shown(quantities[0])}; make them plain numbers to compare them as numbers"
            )


def _note_lookalikes(column: Column) -> None:
    seen: dict[str, str] = {}
    for text in column.categories:
        other = seen.setdefault(spelling.folded(text).removesuffix("."), text)
        if other != text:
            notice(
                f"column {quoted(column.name)} has both {shown(other)} and {shown(text)}, which "
                "count as two values; if they are one, spell them alike"
            )
            return
