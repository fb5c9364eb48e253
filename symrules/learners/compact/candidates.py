"""The columns and the tests that are worth a search, as the splits of randomised trees show."""

from collections.abc import Collection

import numpy as np
from numpy.random import Generator

from symrules.learners.compact.ensemble import tree_votes
from symrules.learners.compact.forest import Splits
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.sampling import thin

# Each of these buys time. Raised, it makes a weak but useful column or test less likely to be lost.
MOST_COLUMNS, MOST_TESTS = 100, 480
SCREENED_ROWS, MOST_TRIES = 2000, 100  # The rows, and splits tried at a node, to screen columns.


def useful_columns(examples: Examples, favoured: Collection[int], rng: Generator) -> list[int]:
    """Of a wide table: the concepts, then the favoured columns, then those that gain most."""
    n_columns, concepts = len(examples.columns), _concepts(examples)
    sample = thin(examples, SCREENED_ROWS, rng)
    _, splits = tree_votes(sample, sample.codes.astype(np.uint32), MOST_TRIES, rng)
    gains = np.bincount(splits.columns, splits.gains, n_columns).astype(np.float64)
    gains[list(favoured)] += gains.max() + 1
    gains[concepts] = np.inf
    return sorted(np.argsort(-gains, kind="stable")[: MOST_COLUMNS + len(concepts)].tolist())


def useful_tests(examples: Examples, splits: Splits) -> list[Test]:
    """The splits that gained most, the concepts, and tests for their gaps; in column order."""
    # One test and its negation serve both values of a two-valued column.
    is_second_of_two = (examples.n_levels[splits.columns] == 2) & (splits.codes == 2)
    keys = splits.columns << 32 | splits.codes - is_second_of_two
    keys, key_of = np.unique(keys, return_inverse=True)
    best = keys[np.argsort(-np.bincount(key_of, splits.gains), kind="stable")[:MOST_TESTS]]
    pairs = {divmod(key, 2**32) for key in best.tolist()}
    pairs |= {(column, 1) for column in _concepts(examples)}
    has_gaps, is_ordered = examples.codes.min(axis=1) == MISSING, examples.is_ordered
    pairs |= {(column, MISSING) for column, _ in pairs if has_gaps[column]}
    return [
        Test(column, Operator.AT_MOST if is_ordered[column] else Operator.EQUAL, code)
        if code != MISSING
        else Test(column, Operator.IS_MISSING)
        for column, code in sorted(pairs)
    ]


def _concepts(examples: Examples) -> list[int]:
    return list(filter(examples.is_concept, range(len(examples.columns))))
