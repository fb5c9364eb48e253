"""Weights for learners that count cases, and so cannot ignore the scale of the weights."""

from dataclasses import replace

import numpy as np

from symrules.search.coverage import row_weights
from symrules.search.examples import Examples

_MOST_REPEATS = 2**24


def as_cases(examples: Examples) -> Examples:
    """Whole-number weights from 1 up count as repeated rows; others are scaled to a mean of 1."""
    given = examples.weights
    if given.min() == 1 and given.max() <= _MOST_REPEATS and (given == given.round()).all():
        return examples
    weights = row_weights(examples)
    return replace(examples, weights=weights if len(weights) else np.ones(examples.n_rows))
