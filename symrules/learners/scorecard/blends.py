"""Synthetic rows on which teachers show what they have learned: blends of two real rows."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Floats, UInt32s
from symrules.learners.associations import classes_of
from symrules.learners.examples import Examples
from symrules.learners.mixing import mixed_codes
from symrules.learners.sampling import draw

N_BLENDS = 6000  # More show the teachers more finely, and slow the search.
# A blend takes up to this share of its values from a donor, the nearest of so many rows of its
# class. Farther donors give rows unlike any real one, on which rules are wasted. Nearer ones, or
# a lower share, show the teachers only where they have seen the labels.
MOST_SWAPPED, N_CANDIDATES = 0.8, 5


def with_blends(examples: Examples, is_numeric: bool, rng: Generator) -> Examples:
    """The real rows, then blends of two rows of one class, which weigh 1 in all.

    Each class gets as many blends as any other, so a rare one is shown as finely as the rest.
    """
    classes = classes_of(examples, is_numeric)
    shares = np.bincount(classes, examples.weights)[classes] / examples.weights.sum()
    drawn = draw(examples.weights / shares, N_BLENDS, rng)
    # A number is predicted better with any donor: far ones tell correlated columns' slopes apart.
    n_candidates = 1 if is_numeric else N_CANDIDATES
    shuffles = (rng.permutation(drawn) for _ in range(1 + n_candidates))
    parents, *candidates = (rows[classes[rows].argsort(kind="stable")] for rows in shuffles)
    donors = nearest(examples, parents, np.array(candidates))
    codes = mixed_codes(examples, parents, donors, rng.uniform(0, MOST_SWAPPED, N_BLENDS), rng)
    return replace(
        examples.take(np.append(np.arange(examples.n_rows), parents)),
        codes=codes.astype(examples.codes.dtype),
        weights=np.append(examples.weights, shares[parents] / shares[parents].sum()),
    )


def nearest(examples: Examples, rows: UInt32s, candidates: UInt32s) -> UInt32s:
    """For each row, the nearest other row in its column of `candidates`.

    Ordered values are compared by rank, and every column counts the same on average.
    """
    distances: Floats = np.where(candidates == rows, np.inf, 0)
    for codes, is_ordered in zip(examples.codes, examples.is_ordered, strict=True):
        gaps = codes[candidates].astype(np.float64) - codes[rows]
        squares = gaps**2 if is_ordered else gaps != 0
        distances += squares / (squares.mean() or 1)
    return candidates[distances.argmin(axis=0), np.arange(len(rows))]
