"""Noticing a target that cannot be learned, and a column that gives the target away."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.labels import Labels
from symrules.data.table import Cells, Table
from symrules.errors import DataError, notice, quoted
from symrules.program import Program

# A shorter table may be a list of cases written by hand, each with an outcome of its own.
_FEWEST_ROWS = 10
# The share of rows with a class of their own. Lower would refuse real targets with a long tail.
_LONE_SHARE = 2 / 3
# In a shorter table, a column may well match the target by chance.
_FEWEST_LEAK_ROWS = 20
# A leak leaves at most this share of the error of a constant guess. A higher share would
# also name columns that are merely strong.
_LEAK_ERROR = 0.1
# Rows to compare, and the error allowed on them. The first, loose test clears most columns cheaply.
_LEAK_TESTS = (50, 0.5), (20_000, _LEAK_ERROR)


def require_repeating_classes(labels: Labels, weights: NDArray[np.float64] | None = None) -> None:
    """Refuse labels, without gaps, that are names or free text. They are private, so not quoted."""
    n_rows = len(labels.indices)
    if n_rows < _FEWEST_ROWS or len(labels.classes) < _LONE_SHARE * n_rows:
        return
    sizes = np.bincount(labels.indices, None if weights is None else np.maximum(weights, 1))
    if np.count_nonzero((sizes > 0) & (sizes < 2)) >= _LONE_SHARE * n_rows:
        raise DataError(
            f"the target {quoted(labels.name)} has {np.count_nonzero(sizes):,} different values "
            f"in {n_rows:,} rows, so it has no classes to learn; name the column to predict with "
            "--target (y in Python) or, if this is a quantity, give --task regression "
            "(ScorecardRegressor)"
        )


def notice_leaks(program: Program, read: Table, labels: Labels) -> None:
    """Name any column, of those that the learned rules `read`, that all but equals the target.

    `program` has its counts, and `labels` has no gaps.
    """
    is_numeric = program.target.is_numeric
    if not (is_numeric or _is_nearly_perfect(program)):
        return
    for name, cells in read.cells.items():
        if is_leak(cells, labels, is_numeric):
            notice(
                f"the column {quoted(name)} all but equals the target, so it may be a leak; "
                "if it is known only once the outcome is, leave it out with --ignore (ignore=)"
            )


def _is_nearly_perfect(program: Program) -> bool:
    by_class: dict[Any, float] = {}
    wrong = 0.0
    for rule in program.rules:
        for label, count in rule.counts or ():
            by_class[label] = by_class.get(label, 0) + count
            wrong += count if label != rule.outcome else 0
    return wrong <= _LEAK_ERROR * (sum(by_class.values()) - max(by_class.values(), default=0))


def is_leak(cells: Cells, labels: Labels, is_numeric: bool) -> bool:
    """Whether a column all but equals the target, perhaps under other names for its values.

    Its gaps alone may do so, as with a date of closing that only closed accounts have.
    """
    if len(cells.array) < _FEWEST_LEAK_ROWS:
        return False
    errors = _rank_errors if is_numeric and cells.column.kind.is_ordered else _recoding_errors
    return _matches(cells.array, labels, errors) or _matches(cells.known, labels, _recoding_errors)


def _matches(
    values: NDArray[Any], labels: Labels, errors: Callable[..., tuple[float, float]]
) -> bool:
    for n_rows, share in _LEAK_TESTS:
        rows = slice(None, None, len(values) // n_rows | 1)
        error, baseline = errors(values[rows], labels.indices[rows])
        if error > share * baseline:
            return False
    return baseline > 0


def _recoding_errors(values: NDArray[Any], classes: NDArray[np.int32]) -> tuple[float, float]:
    """The rows that a one-to-one recoding gets wrong, and that the commonest class does."""
    # Gaps are one more value. As floats they would all differ, so their bits are compared.
    codes, labels = values.view(f"i{values.itemsize}").tolist(), classes.tolist()
    recoding: dict[int, int] = {}
    taken, right = set(), 0
    for (code, label), count in Counter(zip(codes, labels, strict=True)).most_common():
        if count > 1 and code not in recoding and label not in taken:
            recoding[code] = label
            taken.add(label)
            right += count
    return len(labels) - right, len(labels) - max(Counter(labels).values())


def _rank_errors(values: NDArray[Any], classes: NDArray[np.int32]) -> tuple[float, float]:
    """How far the target's ranks are from the column's, in either order, and from the middle."""
    column, target = _ranks(values), _ranks(classes)
    error = min(np.abs(target - column).sum(), np.abs(target + column).sum())
    return float(error), float(np.abs(target - np.median(target)).sum())


def _ranks(values: NDArray[Any]) -> NDArray[np.float64]:
    """Centred on 0. Equal values share their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2 - len(values) / 2)[inverse]
