"""Finding the columns that only name their rows, and so would teach nothing true."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from symrules.data.table import Cells, Table
from symrules.errors import listed, notice
from symrules.learners.common_categories import common_codes
from symrules.program import PrologFile
from symrules.schema import Kind
from symrules.support.names import is_named_like_an_id

# In a shorter table, text that never repeats may still be a true category.
FEWEST_TEXT_ROWS = 30
# Below 1, so that a few rows that were entered twice do not hide an identifier.
DISTINCT_SHARE = 0.95
# Where no value is common, each may be there twice. Less would catch postcodes, which can teach.
_SPARSE_SHARE = 0.5
# A measurement repeats a value about half as often as it takes the next one, so this many steps of
# one with no repeat are no accident. Fewer would catch the 1, 2, 3 of a small table made by hand.
_FEWEST_STEPS = 19
# The share of a counter's steps that must be of one. It is low enough for a random half of a table.
_STEP_SHARE = 0.4
# Knowledge may list only some rows. With a lower share, its thresholds would pass for keys.
_MENTIONED_SHARE = 0.25
# Most columns repeat a value within this many rows, and then need not be sorted whole.
_GLANCE = 64

# Time is the one measurement that often does rise by one from row to row.
_TIME_NAME = re.compile(r"(?i)(?<![a-z])(?:age|year|month|week|day|hour|minute|time)s?(?![a-z])")
_NUMERIC_ARGUMENT = re.compile(r"[(\[,]\s*(-?\d+)(?:\.0)?\s*(?=[,)\]])")


def identifiers(
    table: Table, ignored: Collection[str] = (), knowledge: Sequence[PrologFile] = ()
) -> list[str]:
    """The columns, other than those ignored, that name or count their rows.

    A counter is not among them if there is nothing else to learn from, as in `y = x > 50`.
    """
    columns = {name: cells for name, cells in table.cells.items() if name not in ignored}
    naming = {name for name, cells in columns.items() if _names_rows(cells, knowledge)}
    counting = {name for name, cells in columns.items() if counts_rows(cells)}
    found = naming | counting
    if len(found) == len(columns) and not knowledge:
        found = naming
    return [name for name in columns if name in found]


def leave_out_identifiers(
    table: Table, ignored: Collection[str] = (), knowledge: Sequence[PrologFile] = ()
) -> list[str]:
    """As `identifiers`, with a notice that names them."""
    if found := identifiers(table, ignored, knowledge):
        notice(
            f"left out as identifiers: {listed(found)}; "
            "--keep-identifiers (keep_identifiers=True) lets rules test them"
        )
    return found


def _names_rows(cells: Cells, knowledge: Sequence[PrologFile]) -> bool:
    """Values that hardly repeat, in long text, under a name like `id`, or as knowledge's keys."""
    column = cells.column
    is_read = any(source.reads_any or column.name in source.reads for source in knowledge)
    if column.kind is Kind.TEXT:
        fewest = 2 if is_read else FEWEST_TEXT_ROWS
        if len(column.categories) < _SPARSE_SHARE * fewest:
            return False
        codes = cells.array[cells.known]
        n_distinct = np.count_nonzero(np.bincount(codes))
        is_sparse = len(codes) >= FEWEST_TEXT_ROWS and not len(common_codes(cells))
        share = _SPARSE_SHARE if is_sparse else DISTINCT_SHARE
        return len(codes) >= fewest and bool(n_distinct >= share * len(codes))
    if column.kind is not Kind.INTEGER or not (is_read or is_named_like_an_id(column.name)):
        return False
    numbers = cells.array[cells.known]
    if len(numbers) < 2 or len(np.unique(numbers)) < DISTINCT_SHARE * len(numbers):
        return False
    if is_named_like_an_id(column.name):
        return True
    # Knowledge may read a number to compute with it. A key is also found in its facts.
    arguments = [float(n) for source in knowledge for n in _NUMERIC_ARGUMENT.findall(source.text)]
    return bool(np.isin(numbers, arguments).mean() >= _MENTIONED_SHARE)


def counts_rows(cells: Cells) -> bool:
    """Whole numbers that, once sorted, often rise by one and hardly ever repeat."""
    if cells.column.kind is not Kind.INTEGER or len(cells.array) <= _FEWEST_STEPS:
        return False
    first = cells.array[:_GLANCE].tolist()
    if len(set(first)) < 0.8 * len(first) or _TIME_NAME.search(cells.column.name):
        return False
    steps = np.diff(np.sort(cells.array[np.isfinite(cells.array)]))
    n_ones, n_repeats = int((steps == 1).sum()), int((steps == 0).sum())
    return n_ones >= max(_FEWEST_STEPS * max(1, n_repeats), _STEP_SHARE * len(cells.array))
