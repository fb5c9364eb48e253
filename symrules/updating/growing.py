"""Growing the body of a new rule, one test at a time, towards the rows that would gain by it."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells
from symrules.engines.numpy.evaluator import Floats
from symrules.errors import quoted
from symrules.rules import Compare, Condition, Constant, Missing, Name, all_of
from symrules.schema import Column, Kind, from_days

# More would find a few more rules, which nobody would call a small edit.
_MOST_CONDITIONS = 4
# A step may tighten an earlier test, and so add no condition.
_MOST_STEPS = 7
# These need only be near: the thresholds of a finished rule are moved to their best places.
_BINS = 24
# A new rule names no category that is rarer than this, since it might identify someone.
_COMMON_ROWS, _COMMON_SHARE = 10, 0.01


class Tests(NamedTuple):
    """The tests on a column. `passes` has a row for each, and a column for each of the `bins`."""

    conditions: list[Condition]
    passes: NDArray[np.bool_]
    bins: NDArray[np.intp]


def tests_on(cells: Cells, declared: Column, names: Collection[str]) -> Tests:
    """`names` are those of all columns, which a category must not be mistaken for."""
    name, known = Name(declared.name), cells.known
    conditions: list[Condition] = []
    passes: list[NDArray[np.bool_]] = []
    if declared.kind.is_ordered:
        edges = _edges(cells)
        bins = np.where(known, edges.searchsorted(cells.array, "right") + 1, 0)
        codes = np.arange(len(edges) + 2)
        for code, edge in enumerate(edges.tolist(), 2):
            constant = Constant(from_days(edge) if declared.kind is Kind.DATE else edge)
            conditions += Compare(name, ">=", constant), Compare(name, "<", constant)
            passes += codes >= code, (codes > 0) & (codes < code)
    else:
        common = _common(cells, declared)
        bin_of = np.ones(len(cells.column.categories) + 1, np.intp)
        bin_of[common], bin_of[-1] = np.arange(len(common)) + 2, 0  # A gap's code is -1.
        bins, codes = bin_of[cells.array], np.arange(len(common) + 2)
        for code, index in enumerate(common, 2):
            text = cells.column.categories[index]
            constant = Constant(text, quoted(text) if text in names else None)
            constant = Constant(bool(index)) if declared.kind is Kind.BOOLEAN else constant
            conditions += Compare(name, "=", constant), Compare(name, "!=", constant)
            passes += codes == code, (codes > 0) & (codes != code)
    return Tests([*conditions, Missing(name)], np.array([*passes, codes == 0]), bins)


def grown(columns: Iterable[Tests], gains: Floats, rows: NDArray[np.intp]) -> Iterator[Condition]:
    """Ever narrower bodies. Each test best tells the higher `gains` among `rows` from the lower."""
    body: dict[object, Condition] = {}
    for _ in range(_MOST_STEPS):
        if len(rows) < 2:
            return
        centred = gains[rows] - gains[rows].mean()
        choices = ((*_best_test(tests, centred, rows), tests) for tests in columns)
        merit, index, tests = max(choices, key=lambda each: each[0], default=(0, 0, None))
        if tests is None or not merit > 0:
            return
        test = tests.conditions[index]
        is_bound = isinstance(test, Compare) and test.comparison in ("<", ">=")
        body[(test.left, test.comparison) if isinstance(test, Compare) and is_bound else test] = (
            test
        )
        if len(body) > _MOST_CONDITIONS:
            return
        rows = rows[tests.passes[index][tests.bins[rows]]]
        yield all_of(body.values())


def _best_test(tests: Tests, centred: Floats, rows: NDArray[np.intp]) -> tuple[float, int]:
    bins, n_bins = tests.bins[rows], tests.passes.shape[1]
    totals, sizes = (tests.passes @ np.bincount(bins, each, n_bins) for each in (centred, None))
    balance = sizes * (len(rows) - sizes)
    merits = np.where(balance > 0, totals / np.sqrt(np.maximum(balance, 1)), 0)
    return float(merits.max()), int(merits.argmax())


def _edges(cells: Cells) -> Floats:
    """Round numbers near the quantiles."""
    values = cells.array[np.isfinite(cells.array)]
    if not len(values):
        return values
    quantiles = np.unique(np.quantile(values, np.linspace(0, 1, _BINS + 1), method="lower"))
    if len(quantiles) < 2:
        return quantiles[:0]
    digits = -math.floor(math.log10(np.median(np.diff(quantiles / 2)) or 1))
    digits = digits if cells.column.kind is Kind.NUMBER else min(digits, 0)
    return np.unique([round(each, digits) + 0.0 for each in quantiles[1:].tolist()])


def _common(cells: Cells, declared: Column) -> list[int]:
    """The codes of the categories that a new rule may name."""
    counts = np.bincount(cells.array + 1)[1:]
    codes = np.flatnonzero(counts >= max(_COMMON_ROWS, _COMMON_SHARE * len(cells.array))).tolist()
    if declared.is_partial or not declared.categories:
        return list(codes)
    return [code for code in codes if cells.column.categories[code] in declared.categories]
