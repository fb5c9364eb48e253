"""Sample weights on a scale where a row counts as about one, as the papers' formulas assume."""

from dataclasses import replace

import numpy as np

from symrules.learners.arrays import Floats
from symrules.learners.examples import Examples

_WEIGHT_STEP = 2.0**-20  # Finer is truer to the weights, but sums stay exact over fewer rows.
_MOST_REPEATS = 2**24  # A larger weight is taken for an amount, not a count of rows.
_LIGHTEST = 1e-100  # Of the heaviest row. A lighter weight could underflow to none.


def relative_weights(examples: Examples) -> Floats:
    """Each weight as a share of the heaviest, and never 0."""
    return np.maximum(examples.weights / examples.weights.max(), _LIGHTEST)


def row_weights(examples: Examples) -> Floats:
    """The weights scaled to a mean of 1; or empty if all are equal, so kernels can count words.

    They are whole multiples of a power of two, so their sums are exact in any order.
    """
    if examples.weights.min() == (heaviest := examples.weights.max()):
        return np.empty(0)
    shares = examples.weights / heaviest
    return np.maximum(np.rint(shares / (shares.mean() * _WEIGHT_STEP)), 1) * _WEIGHT_STEP


def case_weights(examples: Examples) -> Floats:
    """Whole-number weights from 1 up count as repeated rows; others are as `row_weights` gives."""
    given, scaled = examples.weights, row_weights(examples)
    are_small = len(scaled) and given.min() == 1 and given.max() <= _MOST_REPEATS
    return given if are_small and (given == given.round()).all() else scaled


def with_case_weights(examples: Examples) -> Examples:
    weights = case_weights(examples)
    return replace(examples, weights=weights if len(weights) else np.ones(examples.n_rows))
