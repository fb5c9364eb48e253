"""Finding the columns that only name their rows, and so would teach nothing true."""

import re

import numpy as np

from symrules.data.table import Cells, Table
from symrules.schema import Kind

FEWEST_TEXT_ROWS = 30
DISTINCT_SHARE = 0.95

# The last word of the name; "unnamed" and "index level" are what saved row numbers are called.
_ID_NAME = re.compile(
    r"(?i:(?<![a-z])(?:id|uid|uuid|key|identifier|index|idx|rowid|row ?number)\W*$)(?<!\w[ _]index)"
    r"|[a-z](?:Id|ID)$|^(?i:id[ _]|unnamed:? \d+$|__index_level_\d+__$|(?:row|rownames|no\.?|#)$)"
)


def identifiers(table: Table) -> list[str]:
    """Text that differs in nearly every row, and ids that are whole numbers and never repeat."""
    return [name for name, cells in table.cells.items() if _is_identifier(cells)]


def _is_identifier(cells: Cells) -> bool:
    column = cells.column
    if column.kind is Kind.TEXT and len(column.categories) >= DISTINCT_SHARE * FEWEST_TEXT_ROWS:
        codes = cells.array[cells.known]
        n_distinct = np.count_nonzero(np.bincount(codes))
        return len(codes) >= FEWEST_TEXT_ROWS and bool(n_distinct >= DISTINCT_SHARE * len(codes))
    if column.kind is Kind.INTEGER and _ID_NAME.search(column.name):
        numbers = cells.array[cells.known]
        return len(numbers) > 1 and len(np.unique(numbers)) == len(numbers)
    return False
