"""Tables of counts, in which a row stands for as many cases as its weight.

Other weights, such as a survey's or the size of a loan, add no evidence. Reading those as counts
would make noise look certain, so a table must show that it was made by counting.
"""

from dataclasses import replace

import numpy as np

from symrules.errors import notice
from symrules.learners.arrays import Integers
from symrules.learners.examples import Examples

MOST_COPIES = 200_000  # Larger counts are scaled down. More would find rarer rules, more slowly.


def as_cases(examples: Examples) -> tuple[Examples, Integers] | None:
    """A row for each case that a table of counts stands for, and the row that it came from."""
    if counted_pairs(examples) is None:
        return None
    notice("the weights are read as counts of cases, since equal rows appear once for each class")
    counts = examples.weights
    copies = np.ceil(counts * min(1, MOST_COPIES / counts.sum())).astype(np.int64)
    rows = np.repeat(np.arange(examples.n_rows), copies)
    return replace(examples.take(rows), weights=(counts / copies)[rows]), rows


def counted_pairs(examples: Examples) -> Integers | None:
    """In a table of counts, the pairs of rows that differ only in their class; otherwise None.

    Such a table has two classes, whole weights, no row twice, and most of its weight in the pairs.
    """
    weights = examples.weights
    if len(examples.classes) != 2 or (weights == 1).all() or (weights % 1).any():
        return None
    order = np.lexsort([examples.labels, *examples.codes])
    codes = examples.codes[:, order]
    pairs = np.column_stack([order[:-1], order[1:]])[(codes[:, :-1] == codes[:, 1:]).all(axis=0)]
    has_repeats = not np.diff(examples.labels[pairs]).all()
    return None if has_repeats or weights[pairs].sum() <= weights.sum() / 2 else pairs
