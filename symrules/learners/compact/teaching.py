"""Synthetic rows near the real ones, labelled by an ensemble of trees and rule lists."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Int32s, UInt32s
from symrules.learners.compact.candidates import useful_tests
from symrules.learners.compact.ensemble import (
    MOST_LISTS,
    NO_VOTE,
    count_votes,
    list_votes,
    tree_votes,
)
from symrules.learners.examples import Examples, Test
from symrules.learners.mixing import mixed_codes
from symrules.learners.sampling import draw

# More synthetic rows show the ensemble's boundary more finely, and slow the search.
FEWEST_SYNTHETIC, SYNTHETIC_PER_ROW, MOST_SYNTHETIC = 16_000, 8, 32_000
# The share of a synthetic row's values that come from a second row, and how often that row is of
# the same class. More mixing explores further, among rows that are less like real ones; so where
# the real rows are many, there is less.
MOST_SWAPPED, LEAST_SWAPPED, SAME_CLASS = 0.25, 0.15, 0.5
TRIES = 2.5  # Splits tried at a node, per root of the columns. More make trees better, but alike.

# The synthetic rows weigh up to so many times the real ones. They weigh less where there is little
# noise to see through, or where the real rows are many, since they also add the teachers' errors.
MOST_WEIGHT, WEIGHT_PER_NOISE, WEIGHT_AMONG_MANY = 12, 100, 1.5
FEW_ROWS = 1000
LEAD_STEPS = 4  # Few distinct weights, so that rows fill the words of a bit matrix.


@dataclass(frozen=True)
class Augmented:
    """The real rows, then the synthetic; the tests to try; and the out-of-bag votes and error."""

    examples: Examples
    tests: list[Test]
    votes: Int32s
    noise: float


def teach(examples: Examples, rng: Generator) -> Augmented:
    """Add synthetic rows, weighted by their class's lead in the vote; none outweighs a real row."""
    n_real = examples.n_rows
    n_synthetic = min(max(SYNTHETIC_PER_ROW * n_real, FEWEST_SYNTHETIC), MOST_SYNTHETIC)
    codes = _with_synthetic_rows(examples, n_synthetic, rng)

    trees, splits = tree_votes(examples, codes, round(TRIES * math.sqrt(len(codes))), rng)
    tests = useful_tests(examples, splits)
    winners, _ = count_votes(trees[:, :n_real].copy(), np.full(len(trees), 1), examples.n_classes)
    lists = list_votes(examples, codes, tests, _error(examples, winners), rng)
    # A full set of lists has as much say as the trees.
    voter_weights = np.repeat([MOST_LISTS, len(trees)], [len(trees), len(lists)])
    winners, leads = count_votes(np.concatenate([trees, lists]), voter_weights, examples.n_classes)

    noise = _error(examples, winners[:n_real])
    by_rows = max(MOST_WEIGHT * FEW_ROWS / n_real, WEIGHT_AMONG_MANY)
    share = min(MOST_WEIGHT, WEIGHT_PER_NOISE * noise, by_rows, n_synthetic / n_real)
    certainty = np.round(leads[n_real:] / voter_weights.sum() * LEAD_STEPS) / LEAD_STEPS
    full_weight = share * examples.weights.sum() / n_synthetic
    weights = np.concatenate([examples.weights, certainty * full_weight]) / (1 + share)
    labels = np.concatenate([examples.labels, winners[n_real:]])
    taught = replace(examples, codes=codes, labels=labels, weights=weights)
    return Augmented(taught.take(np.flatnonzero(weights)), tests, winners[:n_real], noise)


def _with_synthetic_rows(examples: Examples, count: int, rng: Generator) -> UInt32s:
    """The real rows' codes, then copies of rows that take some values from one other row."""
    parents, donors = draw(examples.weights, count, rng), draw(examples.weights, count, rng)
    # Both draws hold the classes in like shares, so sorting them pairs rows of one class.
    for rows in parents, donors:
        paired = rows[: round(SAME_CLASS * count)]
        paired[:] = paired[np.argsort(examples.labels[paired], kind="stable")]
    swapped = np.clip(
        MOST_SWAPPED * (FEW_ROWS / examples.n_rows) ** 0.5, LEAST_SWAPPED, MOST_SWAPPED
    )
    return mixed_codes(examples, parents, donors, swapped, rng)


def _error(examples: Examples, winners: Int32s) -> float:
    is_wrong = (winners != examples.labels) & (winners != NO_VOTE)
    return float(np.average(is_wrong, weights=examples.weights))
