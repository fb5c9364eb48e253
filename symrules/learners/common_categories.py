"""The categories that so many rows share that they single nobody out."""

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells

# Higher figures hide more people, but let `check` catch fewer misspellings in an edited rule.
COMMON_ROWS, COMMON_SHARE = 10, 0.01
# On a small table, this much is common too.
SMALL_ROWS, SMALL_SHARE = 3, 0.1


def common_codes(cells: Cells) -> NDArray[np.intp]:
    n_rows = len(cells.array)
    least = max(COMMON_ROWS, COMMON_SHARE * n_rows)
    least = min(least, max(SMALL_ROWS, SMALL_SHARE * n_rows))
    return np.flatnonzero(np.bincount(cells.array + 1)[1:] >= least)  # A gap's code is -1.
