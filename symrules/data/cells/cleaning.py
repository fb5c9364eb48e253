"""Cleaning a file's text column for training: its rare misspellings, and its words for a gap."""

from collections.abc import Callable, Set

from symrules.data.cells.inference import is_stray, note_quantities, typed
from symrules.data.cells.origin import Origin, shown
from symrules.data.cells.raw import Coded, texts_of
from symrules.data.table import Cells
from symrules.errors import notice, quoted
from symrules.schema import Column, Kind

_MOST_COMPARED = 20_000  # categories; a column with more holds names, and is slow to compare


def cleaned(
    cells: Cells, origin: Origin, gap_words: Set[str], key: Callable[[str], str]
) -> tuple[Cells, list[str]]:
    """A file's text column without its stray spellings, and the words that were taken for gaps."""
    note_quantities(cells.column)
    raw, gaps = Coded(cells.array, cells.column.categories), _gaps(cells.column, origin, gap_words)
    changes: dict[str, str | None] = dict.fromkeys(gaps)
    if len(words := [text for text in texts_of(raw) if text not in gaps]) <= _MOST_COMPARED:
        changes |= _respellings(raw, list(map(key, words)), words, origin)
    texts = [changes.get(text, text) for text in cells.column.categories]
    return typed(Coded(cells.array, texts), Kind.TEXT, origin) if changes else cells, gaps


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


def _respellings(raw: Coded, keys: list[str], words: list[str], origin: Origin) -> dict[str, str]:
    """The usual spelling for each rare one. Two common spellings may be two things."""
    if len(set(keys)) == len(keys):
        return {}
    counts, name = dict(zip(raw.values, raw.counts(), strict=True)), quoted(origin.column)
    usual: dict[str, str] = {}
    merged: dict[str, str] = {}
    apart: dict[str, str] = {}
    for key, text in sorted(zip(keys, words, strict=True), key=lambda p: -counts[p[1]]):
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
