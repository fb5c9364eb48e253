"""Fitting as scikit-learn expects, for any estimator that is also a learner."""

import inspect
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from symrules.data.conform import conform
from symrules.data.frames.tables import container, positional_names, to_table
from symrules.data.labels import Labels, to_labels
from symrules.data.table import Table
from symrules.errors import DataError, quoted
from symrules.estimators.feature_names import require_same_columns
from symrules.estimators.model_base import ClassPredictor, ModelHolder, NumberPredictor
from symrules.learners.base import FLAG, Learner, one_of, option
from symrules.learners.trace import Trace
from symrules.model import EngineName
from symrules.schema import Column, Kind
from symrules.training.fit import related_data, train
from symrules.training.privacy import listing
from symrules.training.replay import NO_STEPS, Replay

_PARAMETERS = "Parameters\n----------\n"
_FITTED = """
engine
    "prolog", or "numpy" to predict on a host without SWI-Prolog.
trace
    Whether to make `trace_` during the fit. Only a table of over a million cells needs this.

Attributes
----------
model_
    The rules, to print, save, explain and export.
trace_
    The steps of a classic learner, to print.
"""
# These details may quote private categories that no rule names, so a pickle leaves them out.
_PRIVATE_DETAILS = ("attributes_", "removed_", "_replay", "_loaded")
# An estimator keeps a coded table up to this size, of a few megabytes, to trace its fit on request.
_MOST_CELLS_KEPT = 1_000_000


class _CellError(DataError, TypeError):
    """scikit-learn expects a TypeError for a cell that is a collection."""


@dataclass(kw_only=True, eq=False, repr=False)
class RuleEstimator(ModelHolder, Learner):
    """Its parameters are those of the learner that it is combined with, `engine` and `trace`."""

    engine: EngineName = option("prolog", one_of("prolog", "numpy"))  # noqa: RUF009
    trace: bool = option(False, FLAG)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__doc__ is None:
            own, shared = (inspect.getdoc(each) or "" for each in (cls.__bases__[-1], Learner))
            opening = "\n" if _PARAMETERS in own else f"\n\n{_PARAMETERS}"
            cls.__doc__ = own + opening + shared.partition(_PARAMETERS)[2] + _FITTED

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn rules from a raw table: text, Booleans, numbers, dates and gaps need no encoding.

        Rows without a target are left out, and so are those whose weight is 0.
        """
        self.validate()
        if y is None:
            raise DataError("this estimator requires y to be passed, but the target y is None")
        table = to_table(_dense(X))
        trained = train(self._with_related_loaded(), table, self._target_labels(y), sample_weight)
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        self.n_features_in_ = len(table.cells)
        if container(X).names is not None:
            self.feature_names_in_ = np.array(list(table.cells), object)
        self._columns = _columns_to_keep(table, trained.details.get("predictor"))
        for name, value in (trained.details | {"model": trained.model}).items():
            setattr(self, f"{name}_", value)
        self._replay: Replay | None = None
        if self.trace and "trace" not in trained.details:
            self.trace_ = trained.trace()
        elif trained.replay and trained.replay.n_cells <= _MOST_CELLS_KEPT:
            self._replay = trained.replay.detached()
        return self

    @cached_property
    def trace_(self) -> Trace:
        """The steps of the fit, which is run again to find them when this is first read."""
        check_is_fitted(self)
        if replay := getattr(self, "_replay", None):
            return replay.trace()
        if not self.has_steps:
            return Trace([NO_STEPS])
        raise AttributeError(
            "no rows were kept to trace this fit, as after pickling or on a table of over "
            f"{_MOST_CELLS_KEPT:,} cells; fit it again with trace=True"
        )

    def __sklearn_clone__(self) -> Self:
        """Clones share the related files that any of them has read, so folds read them once."""
        twin: Self = super().__sklearn_clone__()
        if self.related is not None:
            twin._loaded = self._loaded
        return twin

    @cached_property
    def _loaded(self) -> dict[object, Any]:
        return {}

    def _with_related_loaded(self) -> Self:
        if self.related is None:
            return self
        from symrules.relations.loading import stamp

        # Frames have no stamp, since they may change in place; they are read for each fit.
        if not (mark := stamp(self.related)):
            return self
        learner = copy(self)
        learner.related = self._loaded.get(mark) or related_data(self)
        self._loaded.clear()
        self._loaded[mark] = learner.related
        return learner

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {
            name: value
            for name, value in state.items()
            if name not in _PRIVATE_DETAILS and not isinstance(value, Trace)
        }

    def _target_labels(self, y: Any) -> Labels:
        labels = to_labels(y, numeric=self.is_regressor)
        if len(getattr(y, "shape", ())) > 1:
            column_or_1d(y, warn=True)
        return labels

    def _with_fitted_names(self, X: Any) -> Any:
        check_is_fitted(self)
        held = container(_dense(X))
        names = [column.name for column in self._columns]
        is_named = hasattr(self, "feature_names_in_") or names != positional_names(len(names))
        require_same_columns(type(self).__name__, names, is_named, held)
        if held.names == names:
            return X
        # Only one of the two tables had names, so the columns pair up by position.
        return {name: held.fetch(position) for position, name in enumerate(names)}


def _dense(X: Any) -> Any:
    """An array or sparse matrix gets the checks, and so the messages, of any other estimator."""
    if hasattr(X, "toarray") or (isinstance(X, np.ndarray) and not X.dtype.names):
        check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
        if X.dtype == object and not {dict, list, set}.isdisjoint(map(type, X.flat)):
            raise _CellError("the X argument must be made of strings, numbers, Booleans and dates")
    return X


def _columns_to_keep(table: Table, predictor: Any) -> tuple[Column, ...]:
    """Categories may be private, so only those that a predictor encodes stay, numbered afresh."""
    columns = {column.name: Column(column.name, column.kind) for column in table.columns}
    encoded = predictor.features.learned if predictor else {}
    for column in table.columns:
        if column.name in encoded and column.kind is Kind.TEXT:
            common = [column.categories[code] for code in encoded[column.name]]
            columns[column.name] = kept = listing(column, set(common))
            encoded[column.name] = np.array([kept.categories.index(each) for each in common])
        elif column.name in encoded:
            columns[column.name] = column
    return tuple(columns.values())


class RuleClassifier(ClassPredictor, RuleEstimator):
    """Also has `classes_`, in sorted order."""

    def _target_labels(self, y: Any) -> Labels:
        labels = super()._target_labels(y)
        if any(isinstance(label, float) and label % 1 for label in labels.classes):
            raise DataError(
                f"the target {quoted(labels.name)} is continuous; use ScorecardRegressor, or "
                "make the labels text if they are classes"
            )
        return labels


class RuleRegressor(NumberPredictor, RuleEstimator):
    """With a scikit-learn classifier inside, `model_` is None and `predictor_` predicts."""

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The number predicted for each row."""
        check_is_fitted(self)
        if self.model_ is not None:
            return super().predict(X)
        return self.predictor_.predict(conform(self._with_fitted_names(X), self._columns))
