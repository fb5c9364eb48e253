"""The compact learner's teachers: randomised trees and quick rule lists, which vote on rows.

Each takes the examples and `codes`, which holds their rows and then any others. It gives an array
of votes for each voter, with `NO_VOTE` on the rows that the voter learned from.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from symrules.learners.arrays import Int32s, Integers, UInt32s
from symrules.learners.compact.annealing import Budget, anneal
from symrules.learners.compact.bit_matrix import make_bit_matrix, restrict, weight_of
from symrules.learners.compact.forest import Splits, TreeData, grow_tree
from symrules.learners.compact.sampling import draw, perplexity
from symrules.learners.compact.sweeps import Objective
from symrules.learners.examples import Examples, Test
from symrules.support.kernels import kernel

Votes = NDArray[np.signedinteger[Any]]

NO_VOTE = -1
SEEN = 0.8  # The share of the rows that a voter learns from; the rest measure its error.

# More voters, and more rows or work for each, give steadier labels and take longer.
FEWEST_TREES, MOST_TREES = 32, 100
ROWS_IN_ONE_TREE, ROWS_IN_ALL_TREES = 20_000, 400_000
MOST_LISTS, WORK_ON_ALL_LISTS = 20, 1.2e9
LIST_BUDGET = Budget(sweeps=4, work=5e8)
# A condition costs so many rows, plus so many times the root of the rows that the trees get wrong.
LIST_PRICE, LIST_NOISE_PRICE = 0.5, 0.05


def tree_votes(
    examples: Examples, codes: UInt32s, tries: int, rng: Generator
) -> tuple[Votes, Splits]:
    """The votes of trees that try so many splits at each node, and all the splits that won."""
    data = TreeData(codes, examples.is_ordered, examples.labels, examples.n_classes)
    size = min(math.ceil(SEEN * perplexity(examples.weights)), ROWS_IN_ONE_TREE)
    votes = _no_votes(
        examples, codes, min(max(ROWS_IN_ALL_TREES // size, FEWEST_TREES), MOST_TREES)
    )
    splits = []
    for own_votes in votes:
        sample, is_unseen = draw(examples.weights, size, rng), np.ones(len(own_votes), np.bool_)
        is_unseen[sample] = False
        unseen, wide_votes = np.flatnonzero(is_unseen).astype(np.uint32), own_votes.astype(np.int32)
        splits.append(grow_tree(data, sample, unseen, wide_votes, tries, rng))
        own_votes[:] = wide_votes
    return votes, Splits(*map(np.concatenate, zip(*splits, strict=True)))


def list_votes(
    examples: Examples, codes: UInt32s, tests: Sequence[Test], noise: float, rng: Generator
) -> Votes:
    """The votes of lists learned from real rows alone: fewer lists, if they take much work."""
    n_rows = perplexity(examples.weights)
    objective = Objective(
        weight_of((LIST_PRICE + LIST_NOISE_PRICE * math.sqrt(noise * n_rows)) / n_rows)
    )
    matrix, votes, work = (
        make_bit_matrix(examples, tests),
        _no_votes(examples, codes, MOST_LISTS),
        0,
    )
    queries = replace(examples, codes=codes, labels=np.empty(codes.shape[1], np.int32))
    commonest = examples.commonest()
    for index, own_votes in enumerate(votes):
        if work > WORK_ON_ALL_LISTS:
            return votes[:index]
        is_seen = rng.random(examples.n_rows) < SEEN
        defaults = [commonest[index % 2]]
        solution, spent = anneal(restrict(matrix, is_seen), objective, defaults, LIST_BUDGET, rng)
        work += spent
        own_votes[:] = solution.rule_list(examples, tests).predict(queries)
        own_votes[np.flatnonzero(is_seen)] = NO_VOTE
    return votes


def _no_votes(examples: Examples, codes: UInt32s, n_voters: int) -> Votes:
    return np.full((n_voters, codes.shape[1]), NO_VOTE, np.min_scalar_type(-examples.n_classes))


@kernel
def count_votes(votes: Votes, voter_weights: Integers, n_classes: int) -> tuple[Int32s, Integers]:
    """Each row's winning class or `NO_VOTE`, and its lead, when each voter counts so many times.

    A tie goes to the class that got there first.
    """
    n_rows = votes.shape[1]
    winners, leads = np.empty(n_rows, np.int32), np.empty(n_rows, np.int64)
    counts = np.zeros(n_classes + 1, np.int64)  # NO_VOTE counts in the last place.
    for row in range(n_rows):
        winner, most, second = NO_VOTE, 0, 0
        for voter, label in enumerate(votes[:, row]):
            counts[label] += voter_weights[voter]
            if counts[label] > most and label != NO_VOTE:
                winner, most = label, counts[label]
        counts[winner] = counts[NO_VOTE] = 0
        for label in votes[:, row]:
            second = max(second, counts[label])
            counts[label] = 0
        winners[row], leads[row] = winner, most - second
    return winners, leads
