"""Derived columns that are offered where they go with the class: gaps, and sets of categories."""

from itertools import count, filterfalse

import numpy as np

from symrules.learners.arrays import Array, Floats, Int32s
from symrules.learners.derived import Gaps, Scale
from symrules.learners.examples import MISSING, Examples
from symrules.learners.ranking import Ranking
from symrules.schema import Column, Kind

# How far above chance an association must be, in standard deviations. Lower offers weaker columns,
# which cost time and fit noise.
_LEAST_EVIDENCE = 6
_FEWEST_CATEGORIES = 6  # With fewer, tests on single categories say the same as briefly.
_CLASSES_RANKED = 4  # The commonest classes. Each can add a column for every text column.
_STEPS = 32  # Of a learned order. More part the categories more finely, and are more to search.
_NUMBER_CLASSES = 4  # A numeric target is judged as this many classes, of like size.


def classes_of(examples: Examples, is_numeric: bool) -> Int32s:
    """The labels to measure an association with."""
    if not is_numeric:
        return examples.labels
    counts = np.bincount(examples.labels)
    middles = (counts.cumsum() - counts / 2) / examples.n_rows
    return (middles * _NUMBER_CLASSES).astype(np.int32)[examples.labels]


def with_gap_flags(examples: Examples, is_numeric: bool = False) -> Examples:
    """With a Boolean column for `x is missing` wherever that tells the classes apart.

    They follow the concepts, and so win ties against their sources.
    """
    with_gaps = np.flatnonzero(examples.codes.min(axis=1, initial=1) == MISSING).tolist()
    if not with_gaps:
        return examples
    labels = classes_of(examples, is_numeric)
    totals = np.bincount(labels)
    flags: dict[Column, Ranking] = {}
    for column in with_gaps:
        is_gap = examples.codes[column] == MISSING
        gaps = np.bincount(labels[is_gap], minlength=len(totals))
        if _evidence(gaps, totals) > _LEAST_EVIDENCE:
            flag = Gaps.of(examples.columns[column])
            flags[flag] = Ranking(is_gap.view(np.uint8) + 1, 2, np.empty(0))
    return examples.with_columns(flags, next(filterfalse(examples.is_concept, count())))


def with_sets(examples: Examples, is_numeric: bool = False) -> Examples:
    """With the categories of each telling text column in order of a class's share of them.

    For two classes the best set of categories is a range of that order (Breiman et al., 1984).
    """
    labels = classes_of(examples, is_numeric)
    sizes = np.bincount(labels)
    commonest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    # Evidence is in rows, so weights only tell the rows of one class apart.
    weights = examples.weights * sizes[labels] / np.bincount(labels, examples.weights)[labels]
    scales: dict[Column, Ranking] = {}
    for column, codes in zip(examples.columns, examples.codes, strict=True):
        if column.kind is not Kind.TEXT or len(column.categories) < _FEWEST_CATEGORIES:
            continue
        totals = _by_category(column, codes, weights)
        for label in commonest[: _CLASSES_RANKED if len(commonest) > 2 else 1].tolist():
            hits = _by_category(column, codes, weights * (labels == label))
            if _evidence(hits, totals) > _LEAST_EVIDENCE:
                scale = _scale(column, f"{column.name} by class {label}", hits, totals)
                levels = np.arange(1.0, scale.ranks.max() + 1)
                scales[scale] = Ranking(np.append(MISSING, scale.ranks)[codes], len(levels), levels)
    return examples.with_columns(scales, len(examples.columns))


def _by_category(column: Column, codes: Array, weights: Floats) -> Floats:
    return np.bincount(codes, weights, len(column.categories) + 1)[1:].astype(np.float64)


def _evidence(hits: Array, totals: Array) -> float:
    """How much the groups' shares of hits differ: Pearson's chi-square, as a standard score."""
    hits, totals = hits[totals > 0], totals[totals > 0]
    if len(totals) < 2 or not 0 < (share := hits.sum() / totals.sum()) < 1:
        return 0.0
    variances, freedom = totals * share * (1 - share), len(totals) - 1
    chi_square = ((hits - totals * share) ** 2 / variances).sum()
    # Groups that expect few hits widen the spread (Haldane, 1937).
    widening = (np.maximum(1 - 6 * share * (1 - share), 0) / variances).sum()
    return float((chi_square - freedom) / np.sqrt(2 * freedom + widening))


def _scale(column: Column, name: str, hits: Floats, totals: Floats) -> Scale:
    """The categories in equal steps of their log-odds, drawn towards those of all rows."""
    share, is_seen = hits.sum() / totals.sum(), totals > 0
    odds = np.log((hits + share) / (np.maximum(totals - hits, 0) + 1 - share))[is_seen]
    ranks, steps = np.zeros(len(totals), np.int64), np.linspace(odds.min(), odds.max(), _STEPS)
    ranks[is_seen] = np.unique(steps[1:-1].searchsorted(odds), return_inverse=True)[1] + 1
    return Scale(name, Kind.INTEGER, source=column, ranks=ranks, is_learned=True)
