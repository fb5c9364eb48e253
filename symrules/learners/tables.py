"""Coded examples as a table again."""

import numpy as np

from symrules.data.table import Cells, Table
from symrules.learners.examples import Examples


def table_of(examples: Examples) -> Table:
    """The values that the codes stand for."""

    def cells_of(index: int) -> Cells:
        column, codes = examples.columns[index], examples.codes[index]
        if column.kind.is_ordered:
            return Cells(column, np.append(np.nan, examples.levels[index])[codes])
        return Cells(column, codes.astype(np.int32) - 1)

    return Table.of(map(cells_of, range(len(examples.columns))), examples.n_rows)
