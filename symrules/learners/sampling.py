"""Drawing rows by their weights."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Floats, UInt32s
from symrules.learners.examples import Examples


def perplexity(weights: Floats) -> float:
    """How many equal weights would be as evenly spread as these."""
    shares = weights / weights.sum()
    shares = shares[shares > 0]
    return float(np.exp(-(shares * np.log(shares)).sum()))


def draw(weights: Floats, count: int, rng: Generator, among: UInt32s | None = None) -> UInt32s:
    """Rows in random order, each as often as its share of `count`, rounded up or down.

    They are drawn from all, or else `among` some, which must be shuffled.
    """
    order = rng.permutation(len(weights)).astype(np.uint32) if among is None else among
    shares = weights[order].cumsum()
    ends = (shares / shares[-1] * count + rng.random()).astype(np.int64)
    return rng.permutation(order.repeat(np.diff(ends, prepend=0)))


def branches(rng: Generator, count: int) -> list[Generator]:
    """A generator for each job, so that no result depends on which thread runs first."""
    return np.random.default_rng(rng.integers(2**63)).spawn(count)


def thin(examples: Examples, most: int, rng: Generator) -> Examples:
    """About `most` rows or fewer, weighted to stand for all. Rare classes lose the fewest."""
    if examples.n_rows <= most:
        return examples
    claims = examples.weights / np.sqrt(examples.class_weights())[examples.labels]
    chances = np.minimum(1, claims * (most / claims.sum()))
    # Unshuffled, the draws would equal a column that was simulated from the same seed.
    rows = np.flatnonzero(rng.permutation(rng.random(examples.n_rows)) < chances)
    return replace(examples.take(rows), weights=examples.weights[rows] / chances[rows])
