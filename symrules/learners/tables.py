"""Coded examples as a table again."""

import numpy as np

from symrules.data.table import Cells, Table
from symrules.learners.derived import Scale, sources_of
from symrules.learners.examples import Examples


def table_of(examples: Examples) -> Table:
    """The values that the codes stand for, without the derived columns."""
    cells = []
    for index, (column, codes) in enumerate(zip(examples.columns, examples.codes, strict=True)):
        if isinstance(column, Scale) and not column.is_learned:
            column = column.source
        if sources_of(column):
            continue
        is_ordered = column.kind.is_ordered
        values = examples.values(index, codes) if is_ordered else codes.astype(np.int32) - 1
        cells.append(Cells(column, values))
    return Table.of(cells, examples.n_rows)
