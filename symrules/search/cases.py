"""Weights for learners that count cases, and so cannot ignore the scale of the weights."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from symrules.search.coverage import row_weights
from symrules.search.examples import Examples

_MOST_REPEATS = 2**24


def case_weights(examples: Examples) -> NDArray[np.float64]:
    """Whole-number weights from 1 up count as repeated rows; others are as `row_weights` gives."""
    given, scaled = examples.weights, row_weights(examples)
    are_small = len(scaled) and given.min() == 1 and given.max() <= _MOST_REPEATS
    return given if are_small and (given == given.round()).all() else scaled


def as_cases(examples: Examples) -> Examples:
    weights = case_weights(examples)
    return replace(examples, weights=weights if len(weights) else np.ones(examples.n_rows))
