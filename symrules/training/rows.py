"""The rows that a learner sees, and their weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.weights import Weights, read_weights
from symrules.data.labels import Labels
from symrules.data.table import Table
from symrules.errors import DataError, OptionError, notice, quoted, suggestion
from symrules.learners.base import Learner
from symrules.learners.examples import Examples, encode
from symrules.training.prior import Prior


def usable_rows(table: Table, labels: Labels, weights: Any) -> tuple[Table, Labels, Weights]:
    """The rows that have a label and some weight."""
    if len(labels.indices) != table.n_rows:
        raise DataError(f"X has {table.n_rows} rows, but y has {len(labels.indices)}")
    usable = labels.indices >= 0
    n_unlabelled = table.n_rows - int(np.count_nonzero(usable))
    if n_unlabelled == table.n_rows:
        raise DataError(f"no row has a value of {quoted(labels.name)}, so there is none to learn")
    if n_unlabelled:
        notice(f"left out {n_unlabelled:,} of {table.n_rows:,} rows, with no {quoted(labels.name)}")
    if (weights := read_weights(weights, n_rows=table.n_rows)) is not None:
        usable &= weights > 0
        if not usable.any():
            raise DataError("every sample weight is zero; at least one must be positive")
    if usable.all():
        return table, labels, weights
    rows = np.flatnonzero(usable)
    return table.take(rows), labels.take(rows), None if weights is None else weights[rows]


def class_factors(learner: Learner, labels: Labels, weights: Weights) -> Weights:
    """What `class_weight` multiplies the weights of each class by."""
    given = learner.class_weight
    if given is None:
        return None
    if learner.is_regressor:
        raise OptionError("class_weight needs classes, but the target is a number")
    if isinstance(given, Mapping):
        return _given_factors(given, labels)
    totals = np.bincount(labels.indices, weights, len(labels.classes))
    return totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)


def with_factors(factors: Weights, labels: Labels, weights: Weights) -> Weights:
    if factors is None:
        return weights
    return factors[labels.indices] * (1.0 if weights is None else weights)


def _given_factors(given: Mapping[Any, Any], labels: Labels) -> NDArray[np.float64]:
    # From the command line every class arrives as text.
    index_of: dict[Any, int] = {str(label): i for i, label in enumerate(labels.classes)}
    index_of |= {label: index for index, label in enumerate(labels.classes)}
    factors = np.ones(len(labels.classes))
    for label, factor in given.items():
        if label not in index_of:
            hint = suggestion(str(label), map(str, labels.classes))
            raise OptionError(f"class_weight names no class {quoted(str(label))}{hint}")
        if not (isinstance(factor, int | float | np.number) and 0 < float(factor) < 1e100):
            raise OptionError(f"the weight of class {quoted(str(label))} must be above 0")
        factors[index_of[label]] = factor
    return factors


def examples_of(
    prior: Prior, labels: Labels, weights: Weights, rows: NDArray[np.intp] | None
) -> Examples | None:
    """These rows, or else all, as a learner sees them; None if there are none."""
    table = prior.table.select(prior.testable)
    if rows is not None:
        table, labels = table.take(rows), labels.take(rows)
        weights = None if weights is None else weights[rows]
    if table.n_rows == 0:
        return None
    ordinal = [name for name, cells in table.cells.items() if cells.is_ordinal]
    return encode(table, labels.indices, labels.classes, weights, prior.concept_costs, ordinal)
