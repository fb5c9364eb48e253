"""Weights for learners that count cases, and so cannot ignore the scale of the weights."""

from dataclasses import replace

import numpy as np

from symrules.search.coverage import row_weights
from symrules.search.examples import Examples


def as_cases(examples: Examples) -> Examples:
    """The same rows, of which the average counts as one case."""
    weights = row_weights(examples)
    return replace(examples, weights=weights if len(weights) else np.ones(examples.n_rows))
