"""The categories of a text column in training: their order, rare misspellings, and gaps."""

import re
from collections.abc import Callable, Mapping, Set

from symrules.data.cells.conversion import Origin, shown
from symrules.data.cells.raw import Coded, Scalar, texts_of
from symrules.data.table import Cells
from symrules.errors import notice, quoted
from symrules.schema import Column, Kind

# Odd cells count as typing mistakes if there are at most this many, or this share of the usual.
STRAY_CELLS = 2
STRAY_SHARE = 0.05

_MANY_VALUES = 20
_MOST_COMPARED = 20_000  # categories; a column with more holds names, and is slow to compare
_QUANTITY = re.compile(r"\s*[-+<>~]? ?(?!0[0-9])[0-9][0-9.,]* ?[^\s0-9]{0,8}\s*")


def is_stray(n_odd: int, n_usual: int) -> bool:
    return n_odd < n_usual and n_odd <= max(STRAY_CELLS, STRAY_SHARE * n_usual)


def sorted_categories(name: str, texts: Coded) -> Cells:
    """Sorted, so that a table gives the same rules in any container and any order of rows."""
    categories = sorted(dict.fromkeys(texts_of(texts)))
    code_of: dict[Scalar, int] = {text: code for code, text in enumerate(categories)}
    codes = texts.recoded(list(map(code_of.get, texts.values)))
    return Cells(Column(name, Kind.TEXT, tuple(categories)), codes)


def cleaned(
    cells: Cells, origin: Origin, gap_words: Set[str], key: Callable[[str], str]
) -> tuple[Cells, list[str]]:
    """A file's text column without its stray spellings, and the words that were taken for gaps."""
    note_quantities(cells.column)
    gaps = _gaps(cells.column, origin, gap_words)
    cells = _replaced(cells, dict.fromkeys(gaps))
    if len(cells.column.categories) > _MOST_COMPARED:
        return cells, gaps
    return _replaced(cells, _respellings(cells, origin, key)), gaps


def _replaced(cells: Cells, replacements: Mapping[str, str | None]) -> Cells:
    if not replacements:
        return cells
    texts = [replacements.get(text, text) for text in cells.column.categories]
    return sorted_categories(cells.column.name, Coded(cells.array, texts))


def _gaps(column: Column, origin: Origin, gap_words: Set[str]) -> list[str]:
    """Words such as NA that the file's numbers use for gaps, if two other categories remain."""
    name, found = quoted(column.name), sorted(gap for gap in gap_words if gap in column.categories)
    if found and len(column.categories) - len(found) >= 2:
        notice(
            f"{shown(found[0])} in column {name} is read as a gap, as it is among the file's "
            f"numbers; {origin.to_set(Kind.TEXT)} to keep it"
        )
        return found
    if "NA" in column.categories:
        notice(f'"NA" in column {name} is read as a category; use --missing NA if it is a gap')
    return []


def _respellings(cells: Cells, origin: Origin, key_of: Callable[[str], str]) -> dict[str, str]:
    """The usual spelling for each rare one. Two common spellings may be two things."""
    categories, name = cells.column.categories, quoted(cells.column.name)
    keys = list(map(key_of, categories))
    if len(set(keys)) == len(keys):
        return {}
    counts = dict(zip(categories, Coded(cells.array, categories).counts(), strict=True))
    usual: dict[str, str] = {}
    merged: dict[str, str] = {}
    apart: dict[str, str] = {}
    for key, text in sorted(zip(keys, categories, strict=True), key=lambda p: -counts[p[1]]):
        if (other := usual.setdefault(key, text)) != text:
            is_typo = is_stray(counts[text], counts[other]) and counts[other] > 3 * counts[text]
            (merged if is_typo else apart)[text] = other
    for text, other in list(merged.items())[:1]:
        notice(
            f"{shown(text)} in column {name} is read as {shown(other)}; "
            f"{origin.to_set(Kind.TEXT)} to keep such spellings apart"
        )
    for text, other in list(apart.items())[:1]:
        notice(
            f"column {name} has both {shown(other)} and {shown(text)}, which count as two "
            "values; if they are one, spell them alike"
        )
    return merged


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
