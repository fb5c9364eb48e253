"""Finding the columns that only name their rows, and so would teach nothing true."""

import re

import numpy as np

from symrules.data.table import Cells, Table
from symrules.schema import Kind

FEWEST_TEXT_ROWS = 30
DISTINCT_SHARE = 0.95

_ID_NAME = re.compile(
    r"""(?x)
      (?i: (?<![a-z]) (?:id|uid|uuid|guid|identifier) (?![a-z]) )
    | [a-z] (?:Id|ID) $
    | (?i: ^ (?:index|idx|key|no\.?|\#|row[ _]?(?:id|names?|number)?) $ )
    | (?i: ^ (?:user|customer|client|patient|order|case|record|sample|passenger) id $ )
    | (?i: ^ (?:unnamed:?\ \d+|__index_level_\d+__) $ )  # what saved row numbers are called
    """
)


def identifiers(table: Table) -> list[str]:
    """Text that differs in nearly every row, and ids that are whole numbers and never repeat."""
    return [name for name, cells in table.cells.items() if _is_identifier(cells)]


def is_named_like_an_id(name: str) -> bool:
    return _ID_NAME.search(name) is not None


def _is_identifier(cells: Cells) -> bool:
    column = cells.column
    if column.kind is Kind.TEXT and len(column.categories) >= DISTINCT_SHARE * FEWEST_TEXT_ROWS:
        codes = cells.array[cells.known]
        n_distinct = np.count_nonzero(np.bincount(codes))
        return len(codes) >= FEWEST_TEXT_ROWS and bool(n_distinct >= DISTINCT_SHARE * len(codes))
    if column.kind is Kind.INTEGER and is_named_like_an_id(column.name):
        numbers = cells.array[cells.known]
        return len(numbers) > 1 and len(np.unique(numbers)) == len(numbers)
    return False
