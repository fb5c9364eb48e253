"""A forest as teacher: it labels synthetic rows, and shows which tests are worth trying."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symrules.search.examples import MISSING, Examples, Operator, Test
from symrules.search.forest import NO_VOTE, Ground, Splits, count_votes, grow_tree
from symrules.search.sampling import draw, perplexity

MOST_COLUMNS = 100
MOST_TESTS = 480

FEWEST_TREES, MOST_TREES = 32, 100
ROWS_IN_ALL_TREES = 400_000
ROWS_IN_ONE_TREE = 20_000
BAG = 0.8
TRIES = 1.5

FEWEST_SYNTHETIC, MOST_SYNTHETIC = 16_000, 40_000
SYNTHETIC_PER_ROW = 4
WEIGHT_PER_NOISE = 1e9
SWAPPED = 0.25
SAME_CLASS = 0.5
LEAD_STEPS = 4
POWER = 1.0


@dataclass(frozen=True)
class Lesson:
    """The real rows, then the synthetic; the tests to try; and the forest's out-of-bag error."""

    examples: Examples
    tests: list[Test]
    noise: float


def screen_columns(examples: Examples, rng: np.random.Generator) -> Examples:
    """Of a wide table, the concepts and the columns that a forest finds most useful."""
    n_columns = len(examples.columns)
    if n_columns <= MOST_COLUMNS:
        return examples
    _, splits = _poll(examples, examples.codes.astype(np.uint32, copy=False), n_columns // 4, rng)
    gains = np.bincount(splits.columns, splits.gains, n_columns).astype(np.float64)
    gains[: len(examples.concepts)] = np.inf
    kept = np.sort(np.argsort(-gains, kind="stable")[: MOST_COLUMNS + len(examples.concepts)])
    return replace(
        examples,
        columns=tuple(examples.columns[column] for column in kept),
        codes=examples.codes[kept],
        levels=tuple(examples.levels[column] for column in kept),
        n_levels=examples.n_levels[kept],
    )


def teach(examples: Examples, rng: np.random.Generator) -> Lesson:
    """Add synthetic rows, each weighted by the lead of its class in the forest's vote."""
    n_real, total = examples.n_rows, examples.weights.sum()
    n_synthetic = min(max(SYNTHETIC_PER_ROW * n_real, FEWEST_SYNTHETIC), MOST_SYNTHETIC)
    codes = _with_synthetic_rows(examples, n_synthetic, rng)
    votes, splits = _poll(examples, codes, round(TRIES * math.sqrt(len(codes))), rng)
    winners, leads = count_votes(votes, examples.n_classes)
    del votes

    is_wrong = (winners[:n_real] != examples.labels) & (winners[:n_real] != NO_VOTE)
    noise = float(examples.weights[is_wrong].sum() / total)
    share = min(SYNTHETIC_PER_ROW, n_synthetic / n_real, WEIGHT_PER_NOISE * noise)
    # Few distinct weights, so that rows fill the words of a board.
    certainty = np.round(leads[n_real:] ** POWER * LEAD_STEPS) / LEAD_STEPS
    weights = np.concatenate([examples.weights, certainty * (share * total / n_synthetic)])
    labels = np.concatenate([examples.labels, winners[n_real:]])
    taught = replace(examples, codes=codes, labels=labels, weights=weights / (1 + share))
    return Lesson(taught.take(np.flatnonzero(weights)), _useful_tests(examples, splits), noise)


def _with_synthetic_rows(
    examples: Examples, count: int, rng: np.random.Generator
) -> NDArray[np.uint32]:
    """The real rows' codes, then copies of rows that take some values from one other row."""
    parents, donors = draw(examples.weights, count, rng), draw(examples.weights, count, rng)
    # Both draws hold the classes in like shares, so sorting them pairs rows of one class.
    for rows in parents, donors:
        kin = rows[: round(SAME_CLASS * count)]
        kin[:] = kin[np.argsort(examples.labels[kin], kind="stable")]
    codes = np.empty((len(examples.columns), examples.n_rows + count), np.uint32)
    for line, real in zip(codes, examples.codes, strict=True):
        sources = np.where(rng.random(count) < SWAPPED, donors, parents)
        np.concatenate([real, real[sources]], out=line)
    return codes


def _poll(
    examples: Examples, codes: NDArray[np.uint32], tries: int, rng: np.random.Generator
) -> tuple[NDArray[np.int32], Splits]:
    """Each tree's votes on the rows of `codes` that it did not see, and all the trees' splits."""
    ground = Ground(codes, examples.is_ordered, examples.labels, examples.n_classes)
    size = min(math.ceil(BAG * perplexity(examples.weights)), ROWS_IN_ONE_TREE)
    n_trees = min(max(ROWS_IN_ALL_TREES // size, FEWEST_TREES), MOST_TREES)
    votes = np.full((n_trees, codes.shape[1]), NO_VOTE, np.int32)
    splits = []
    for ballot in votes:
        sample = draw(examples.weights, size, rng)
        is_unseen = np.ones(len(ballot), np.bool_)
        is_unseen[sample] = False
        unseen = np.flatnonzero(is_unseen).astype(np.uint32)
        splits.append(grow_tree(ground, sample, unseen, ballot, tries, rng))
    return votes, Splits(*map(np.concatenate, zip(*splits, strict=True)))


def _useful_tests(examples: Examples, splits: Splits) -> list[Test]:
    """The splits that gained most, the concepts, and tests for their gaps; in column order."""
    is_ordered = examples.is_ordered
    # One test and its negation serve both values of a two-valued column.
    codes = np.where(
        (examples.n_levels[splits.columns] == 2) & (splits.codes == 2), 1, splits.codes
    )
    keys, key_of = np.unique(splits.columns << 32 | codes, return_inverse=True)
    best = keys[np.argsort(-np.bincount(key_of, splits.gains), kind="stable")[:MOST_TESTS]]
    pairs = {divmod(key, 2**32) for key in best.tolist()}
    pairs |= {(column, 1) for column in range(len(examples.concepts))}
    has_gaps = examples.codes.min(axis=1) == MISSING
    pairs |= {(column, MISSING) for column, _ in pairs if has_gaps[column]}
    return [
        Test(column, Operator.AT_MOST if is_ordered[column] else Operator.EQUAL, code)
        if code != MISSING
        else Test(column, Operator.IS_MISSING)
        for column, code in sorted(pairs)
    ]
