"""A finished model as an estimator, so that scikit-learn can score and calibrate it."""

from typing import Any, Self

from symrules.estimators.model_base import ClassPredictor, ModelHolder, NumberPredictor
from symrules.model import EngineName, Model


class FixedRules(ModelHolder):
    """Fitting changes nothing. Like its model, it needs only the columns that the rules read."""

    def __init__(self, model: Model, *, engine: EngineName = "prolog", related: Any = None) -> None:
        self.model = model
        self.related = related
        self.engine = engine

    @property
    def model_(self) -> Model:  # type: ignore[override]
        return self.model.with_related(self.related)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True


class FixedClassifier(ClassPredictor, FixedRules):
    """Rules that give classes."""


class FixedRegressor(NumberPredictor, FixedRules):
    """Rules that give numbers."""


def as_estimator(model: Model, *, engine: EngineName = "prolog", related: Any = None) -> FixedRules:
    """A fitted scikit-learn estimator that predicts with the model, and that `fit` leaves alone."""
    kind = FixedRegressor if model.program.target.is_numeric else FixedClassifier
    return kind(model, engine=engine, related=related)
