"""Sample weights, from an array or from a column of the data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.conform import conform
from symrules.data.frames.tables import is_sequence
from symrules.errors import DataError, quoted
from symrules.schema import Column, Kind, plain_text

Weights = NDArray[np.float64] | None

_HEAVIEST = 1e100  # Sums and products of weights must stay finite.
_WANTED = "a weight must be a number below 1e100 that is not negative; 0 leaves its row out"


def read_weights(given: Any, X: Any = None, n_rows: int | None = None) -> Weights:
    """The weights that are `given`, or those in the column of `X` that it names."""
    if given is None:
        return None
    if not isinstance(given, str):
        if not is_sequence(given) and hasattr(given, "__array__"):
            given = np.asarray(given)
        if not is_sequence(given) or getattr(given, "ndim", 1) != 1:
            raise DataError("give sample_weight as the name of a column, or a number for each row")
        X, given = {"sample_weight": given}, "sample_weight"
    elif X is None:
        raise DataError(f"give sample_weight as a number for each row, such as X[{quoted(given)}]")
    try:
        table = conform(X, [Column(given, Kind.NUMBER)])
    except DataError as error:
        raise DataError(f"cannot read the weights, which must be numbers: {error}") from None
    if n_rows not in (None, table.n_rows):
        raise DataError(f"give a sample weight for each of {n_rows:,} rows, not {table.n_rows:,}")
    weights = table.cells[given].array
    for row in np.flatnonzero(~((weights >= 0) & (weights < _HEAVIEST)))[:1]:
        value = "missing" if np.isnan(weights[row]) else plain_text(float(weights[row]))
        raise DataError(f"the weight of data row {table.row_numbers[row]} is {value}; {_WANTED}")
    if len(weights) and not weights.any():
        raise DataError("every sample weight is zero; at least one must be positive")
    return weights
