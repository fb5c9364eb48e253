"""Predicting as scikit-learn expects, for any estimator that holds a model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from symrules.model import EngineName, Model


class ModelHolder(BaseEstimator):
    """An estimator that predicts with `model_`, on raw tables."""

    model_: Model
    engine: EngineName
    related: Any = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        return tags

    def _with_fitted_names(self, X: Any) -> Any:
        """X, with its columns named as they were in `fit`."""
        return X


class ClassPredictor(ClassifierMixin, ModelHolder):
    @property
    def classes_(self) -> NDArray[Any]:
        """The classes in sorted order, which scikit-learn's scorers assume."""
        classes = self.model_.classes
        kinds = set(map(type, classes))
        ordered = [classes[position] for position in self._class_order()]
        return np.array(ordered, object if str in kinds or len(kinds) > 1 else None)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of the first rule that fires on each row."""
        X = self._with_fitted_names(X)
        decisions = self.model_.decisions(X, self.engine, related=self.related)
        return decisions.spelled_as(self.classes_[np.argsort(self._class_order())])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """From the odds of a score, or else the smoothed class counts of each row's rule.

        The order is that of `classes_`. A cut, class weights and bans can make `predict` give a
        class that is not the likeliest.
        """
        X = self._with_fitted_names(X)
        probabilities = self.model_.predict_proba(X, engine=self.engine, related=self.related)
        return probabilities[:, self._class_order()]

    def _class_order(self) -> list[int]:
        classes = self.model_.classes
        return sorted(range(len(classes)), key=lambda i: (isinstance(classes[i], str), classes[i]))


class NumberPredictor(RegressorMixin, ModelHolder):
    def predict(self, X: Any) -> NDArray[np.float64]:
        """The outcome of the first rule that fires on each row."""
        X = self._with_fitted_names(X)
        return self.model_.predict(X, engine=self.engine, related=self.related)
