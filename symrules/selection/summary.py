"""The cross-validated figures that `learn --cv` adds to a fit."""

import warnings
from collections.abc import Callable

from symrules.analysis import metric_tables
from symrules.analysis.labelled import MAX_MATRIX_CLASSES
from symrules.analysis.weights import Weights
from symrules.data.labels import Labels
from symrules.data.table import Table
from symrules.errors import SymrulesNotice
from symrules.learners.base import Learner
from symrules.schema import Label
from symrules.selection.comparison import cross_validate, folds_for
from symrules.support.wording import aligned

FOLDS = 10


def cross_validated_text(
    learner: Learner,
    table: Table,
    labels: Labels,
    *,
    weights: Weights = None,
    positive: Label | None = None,
    seed: int = 0,
    on_fold: Callable[[], object] = lambda: None,
) -> str:
    """The error with its standard error, and the other figures beside the baseline."""
    fold_of = folds_for([learner], table, labels, FOLDS, seed, weights)
    # Each fold would repeat the notices of the fit itself.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SymrulesNotice)
        score = cross_validate(
            learner, table, labels, fold_of, weights=weights, positive=positive, on_fold=on_fold
        )
    if score.mae is None:
        line = f"cross-validated error: {score.error:.2%} +/- {score.standard_error:.2%}"
    else:
        figures = f"{score.error:.4g} +/- {score.standard_error:.2g}"
        line = f"cross-validated mean absolute error: {figures}"
    tables = (
        metric_tables.beside_baseline([("held out", score)], score.baseline),
        metric_tables.class_table([("", score)], MAX_MATRIX_CLASSES),
    )
    return "\n".join([line, *(aligned(table) for table in tables if table)])
