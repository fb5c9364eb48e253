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
from symrules.learners.compact.annealing import Budget, Solution, cool
from symrules.learners.compact.bit_matrix import make_bit_matrix, restrict, weight_of
from symrules.learners.compact.forest import Splits, TreeData, grow_tree
from symrules.learners.compact.sweeps import Objective
from symrules.learners.examples import Examples, Test
from symrules.learners.sampling import branches, draw, perplexity
from symrules.support.kernels import kernel
from symrules.support.threads import in_threads

Votes = NDArray[np.signedinteger[Any]]

NO_VOTE = -1
SEEN = 0.8  # The share of the rows that a voter learns from; the rest measure its error.

# More voters, and more rows or work for each, give steadier labels and take longer.
FEWEST_TREES, MOST_TREES = 24, 100
ROWS_IN_ONE_TREE, ROWS_IN_ALL_TREES = 10_000, 240_000
MOST_LISTS, WORK_ON_ALL_LISTS = 20, 1.2e7
LIST_BUDGET = Budget(sweeps=5, work=5e6)
# A condition costs so many rows, plus so many times the root of the rows that the trees get wrong.
LIST_PRICE, LIST_NOISE_PRICE = 0.5, 0.05


def tree_votes(
    examples: Examples, codes: UInt32s, tries: int, rng: Generator
) -> tuple[Votes, Splits]:
    """The votes of trees that try so many splits at each node, and all the splits that won."""
    data = TreeData(codes, examples.is_ordered, examples.labels, examples.n_classes)
    n_rows = perplexity(examples.weights)
    size = min(math.ceil(SEEN * n_rows), ROWS_IN_ONE_TREE)
    n_seen = min(round(size / n_rows * examples.n_rows), examples.n_rows)
    n_trees = min(max(ROWS_IN_ALL_TREES // size, FEWEST_TREES), MOST_TREES)
    votes = _no_votes(examples, codes, n_trees)
    others = np.arange(examples.n_rows, codes.shape[1], dtype=np.uint32)

    def vote(job: tuple[Votes, Generator]) -> Splits:
        own_votes, own_rng = job
        # Heavy rows are held out as often as light ones, or no tree would ever vote on them.
        seen, held_out = np.split(own_rng.permutation(examples.n_rows).astype(np.uint32), [n_seen])
        sample = draw(examples.weights, size, own_rng, seen)
        unseen, wide_votes = np.concatenate([np.sort(held_out), others]), own_votes.astype(np.int32)
        splits = grow_tree(data, sample, unseen, wide_votes, tries, own_rng)
        own_votes[:] = wide_votes
        return splits

    splits = in_threads(vote, zip(votes, branches(rng, len(votes)), strict=True))
    return votes, Splits(*map(np.concatenate, zip(*splits, strict=True)))


def list_votes(
    examples: Examples, codes: UInt32s, tests: Sequence[Test], noise: float, rng: Generator
) -> Votes:
    """The votes of lists learned from real rows alone: fewer lists, if they take much work."""
    n_rows = perplexity(examples.weights)
    objective = Objective(
        weight_of((LIST_PRICE + LIST_NOISE_PRICE * math.sqrt(noise * n_rows)) / n_rows)
    )
    matrix = make_bit_matrix(replace(examples, directions={}), tests, examples.n_rows)
    narrow = codes.astype(examples.codes.dtype)
    queries = replace(examples, codes=narrow, labels=np.empty(codes.shape[1], np.int32))

    def vote(job: tuple[int, Generator]) -> Votes:
        """Half the lists, which start from one default."""
        (default, own_rng), work = job, 0
        votes = _no_votes(examples, codes, MOST_LISTS // 2)
        for index, own_votes in enumerate(votes):
            if work > WORK_ON_ALL_LISTS / 2:
                return votes[:index]
            is_seen = own_rng.random(examples.n_rows) < SEEN
            seen, start = restrict(matrix, is_seen), Solution.empty(default)
            solution, spent = cool(seen, objective, (0, 1), LIST_BUDGET, start, own_rng)
            work += spent
            own_votes[:] = solution.rule_list(examples, tests).predict(queries)
            own_votes[np.flatnonzero(is_seen)] = NO_VOTE
        return votes

    jobs = zip(examples.commonest()[:2], branches(rng, 2), strict=True)
    return np.concatenate(list(in_threads(vote, jobs)))


def _no_votes(examples: Examples, codes: UInt32s, n_voters: int) -> Votes:
    return np.full((n_voters, codes.shape[1]), NO_VOTE, np.min_scalar_type(-examples.n_classes))


def count_votes(votes: Votes, voter_weights: Integers, n_classes: int) -> tuple[Int32s, Integers]:
    """Each row's winning class or `NO_VOTE`, and its lead, when each voter counts so many times.

    A tie goes to the class that got there first.
    """
    winners, leads = np.empty(votes.shape[1], np.int32), np.empty(votes.shape[1], np.int64)
    _count_votes(votes, voter_weights, np.zeros(n_classes + 1, np.int64), winners, leads)
    return winners, leads


@kernel
def _count_votes(
    votes: Votes, voter_weights: Integers, counts: Integers, winners: Int32s, leads: Integers
) -> None:
    """`counts` starts and ends as zeros. NO_VOTE counts in its last place."""
    for row in range(len(winners)):
        winner, most, second = NO_VOTE, 0, 0
        for voter in range(len(votes)):
            label = votes[voter, row]
            counts[label] += voter_weights[voter]
            if counts[label] > most and label != NO_VOTE:
                winner, most = label, counts[label]
        counts[winner] = counts[NO_VOTE] = 0
        for voter in range(len(votes)):
            second = max(second, counts[votes[voter, row]])
            counts[votes[voter, row]] = 0
        winners[row], leads[row] = winner, most - second
