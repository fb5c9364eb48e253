"""The sums, differences and ratios of two columns that are worth testing.

A greedy tree grows on a sample, with every pair on offer beside the single columns. A pair is
kept if it wins a node by more than chance would give the best of so many.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Floats, Integers
from symrules.learners.associations import classes_of
from symrules.learners.derived import Pair, calculate, sources_of
from symrules.learners.examples import Examples
from symrules.learners.ranking import Ranking, list_by_rank, rank
from symrules.learners.splitter import Bins, Splitter, bin_lines
from symrules.rules import Operation
from symrules.schema import Kind
from symrules.support.threads import in_threads

# Each of these buys time. Raised, it makes a weak but useful pair less likely to be lost.
SAMPLE_ROWS, DEPTH = 4000, 7
FEWEST_ROWS = 20  # In a node worth splitting; on fewer, a pair can hardly win.
MOST_SINGLES, MOST_PAIRED, MOST_PAIRS = 100, 20, 32  # Columns screened, and paired; pairs kept.
# In nats: what a pair must win by beyond chance, and what a sum or a ratio must win by besides,
# since a difference can be read as `a > b`. Lower admits more false pairs.
MARGIN, FURTHER_MARGIN = 2.5, 1.0
LIKE_SPREAD = 4  # Columns whose spreads differ by more than this factor are not in one unit.
MOST_ZEROS = 0.05  # The share of a divisor that may be zero, which makes the ratio missing.
_LARGEST = 1e150  # Below this no difference overflows, so `a - b > 0` says the same as `a > b`.


class _Candidate(NamedTuple):
    left: int
    operation: Operation
    right: int


def with_pairs(
    examples: Examples, rng: Generator, is_numeric: bool = False, margin: float = MARGIN
) -> Examples:
    """With a column for each useful pair. A column with a direction or a cost is in none."""
    if sum(_can_pair(examples, column) for column in range(len(examples.columns))) < 2:
        return examples
    rows = _sample(examples, rng)
    _, labels = np.unique(classes_of(examples, is_numeric)[rows], return_inverse=True)
    chosen = _screen(examples.take(rows), labels, margin)

    def derive(candidate: _Candidate) -> tuple[Pair, Ranking]:
        left, operation, right = candidate
        sides = (examples.values(column, examples.codes[column]) for column in (left, right))
        pair = Pair.of(examples.columns[left], operation, examples.columns[right])
        return pair, _listed(calculate(next(sides), operation, next(sides)))

    return examples.with_columns(dict(in_threads(derive, chosen)), len(examples.columns))


def _can_pair(examples: Examples, column: int) -> bool:
    described = examples.columns[column]
    name = described.name
    if sources_of(described) or name in examples.directions or name in examples.concepts:
        return False
    return described.kind.is_ordered and examples.n_levels[column] > 2


def _sample(examples: Examples, rng: Generator) -> Integers:
    """Distinct rows, the heavier more likely (Efraimidis and Spirakis, 2006)."""
    if examples.n_rows <= SAMPLE_ROWS:
        return np.arange(examples.n_rows)
    # Unshuffled, the draws would follow a column that was simulated from the same seed.
    keys = np.log(rng.permutation(rng.exponential(size=examples.n_rows))) - np.log(examples.weights)
    return np.sort(keys.argpartition(SAMPLE_ROWS)[:SAMPLE_ROWS])


def _listed(values: Floats) -> Ranking:
    ranks, highest, distinct = rank(values)
    if distinct is None:
        list_by_rank(values, ranks, by_rank := np.empty(highest + 1))
        distinct = by_rank[1:]
    return Ranking(ranks, highest, distinct)


def _screen(sample: Examples, labels: Integers, margin: float) -> list[_Candidate]:
    """Pair the columns that gain most alone, and keep the pairs that lead most in the tree."""
    singles = bin_lines(sample.codes.astype(np.float64), np.zeros(len(sample.codes), np.bool_))
    gains, _ = Splitter(singles, labels).best_cuts(np.arange(sample.n_rows))
    strongest = np.argsort(-gains, kind="stable")[:MOST_SINGLES]
    paired = [column for column in strongest.tolist() if _can_pair(sample, column)][:MOST_PAIRED]
    # Iterating lists one column's levels at a time, and keeps none.
    values = {
        column: np.append(np.nan, levels)[sample.codes[column]]
        for column, levels in enumerate(sample.levels)
        if column in paired and max(-levels[0], levels[-1]) < _LARGEST
    }
    if not (candidates := list(_candidates(sample, values))):
        return []

    def bin_pairs(part: list[_Candidate]) -> Bins:
        results = np.array([calculate(values[a], operation, values[b]) for a, operation, b in part])
        return bin_lines(results, np.array([each.operation == "-" for each in part]))

    # A few at a time stay in the cache.
    parts = (
        candidates[start : start + MOST_PAIRS] for start in range(0, len(candidates), MOST_PAIRS)
    )
    bins = np.concatenate([singles[strongest], *in_threads(bin_pairs, parts)])
    chance = max(math.log(len(candidates) / len(strongest)), 0) + margin
    handicaps = np.array([chance + FURTHER_MARGIN * (c.operation != "-") for c in candidates])
    leads = _leads(Splitter(bins, labels), handicaps, margin)
    winners = np.argsort(-leads, kind="stable")[: min(np.count_nonzero(leads), MOST_PAIRS)]
    return [candidates[index] for index in sorted(winners)]


def _leads(splitter: Splitter, handicaps: Floats, margin: float) -> Floats:
    """By how much each pair beats the single columns, over the nodes that it wins.

    The pairs are the splitter's last lines, and each has a handicap.
    """
    n_singles = len(splitter.bins) - len(handicaps)
    leads, nodes = np.zeros(len(handicaps)), [(np.arange(splitter.bins.shape[1]), 1)]
    for rows, depth in nodes:
        gains, cuts = splitter.best_cuts(rows)
        gains[n_singles:] -= handicaps
        if gains[best := gains.argmax()] <= margin:
            continue
        if best >= n_singles:
            leads[best - n_singles] += gains[best] - gains[:n_singles].max()
        if depth < DEPTH:
            is_below = splitter.bins[best, rows] <= cuts[best]
            sides = rows[is_below], rows[~is_below]
            nodes += [(side, depth + 1) for side in sides if len(side) >= FEWEST_ROWS]
    return leads


def _candidates(sample: Examples, values: dict[int, Floats]) -> Iterator[_Candidate]:
    """Differences and sums of columns in like units, and ratios of those never negative."""
    spreads, zeros, dates = {}, {}, set()
    for column, each in values.items():
        if len(known := each[~np.isnan(each)]):
            spreads[column] = known.std()
            if sample.columns[column].kind is Kind.DATE:
                dates.add(column)
            elif known.min() >= 0:
                zeros[column] = np.count_nonzero(known == 0)
    for a, b in combinations(spreads, 2):
        narrow, wide = sorted([spreads[a], spreads[b]])
        if {a, b} <= dates:
            yield _Candidate(b, "-", a)
        elif dates.isdisjoint({a, b}) and wide <= LIKE_SPREAD * narrow:
            yield _Candidate(a, "-", b)
            yield _Candidate(a, "+", b)
        if a in zeros and b in zeros and min(zeros[a], zeros[b]) <= MOST_ZEROS * sample.n_rows:
            yield _Candidate(a, "/", b) if zeros[b] <= zeros[a] else _Candidate(b, "/", a)
