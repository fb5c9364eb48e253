"""The classifiers that RECLA wraps, each turned from classes that are medians to numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Table
from symrules.errors import OptionError
from symrules.learners.base import Caps, Learned, Learner
from symrules.learners.c45.c45 import C45
from symrules.learners.examples import Examples
from symrules.learners.recla.features import Features, table_of
from symrules.learners.recla.intervals import Floats, cheapest
from symrules.learners.recla.recoding import deciding_rules
from symrules.learners.registry import make_learner
from symrules.learners.rule_lists import deciding

# Training applies these, and only for the outermost learner.
_OUTER_OPTIONS = ("class_weight", "knowledge", "ignore")


def wrap(
    classifier: Any, caps: Caps, costs: bool, seed: int
) -> "WrappedLearner | WrappedEstimator":
    if isinstance(classifier, str):
        classifier = make_learner(classifier)
    if isinstance(classifier, Learner):
        return WrappedLearner(classifier, _inner_caps(classifier, caps), costs, seed)
    if caps != Caps():
        raise OptionError("max_rules and max_conditions need a rule learner as the classifier")
    return WrappedEstimator(_seeded_copy(classifier, seed), costs)


def _inner_caps(learner: Learner, caps: Caps) -> Caps:
    """The tighter of the two learners' caps, once the inner one is known to be usable."""
    learner.validate()
    if learner.is_regressor:
        raise OptionError("classifier cannot be a regressor; give a classifier, such as c45")
    for name in _OUTER_OPTIONS:
        if getattr(learner, name) is not None:
            raise OptionError(f"RECLA's classifier cannot take {name}; set it on the regressor")
    pairs = (caps.rules, learner.max_rules), (caps.conditions, learner.max_conditions)
    return Caps(*(outer if inner is None else min(outer, inner) for outer, inner in pairs))


@dataclass(frozen=True)
class WrappedLearner:
    """One of our learners, whose rules get numbers as their outcomes."""

    learner: Learner
    caps: Caps
    costs: bool
    seed: int

    def learn(self, training: Examples) -> Learned:
        rules = self.learner.learn(training, self.caps, np.random.default_rng(self.seed)).rules
        outcomes = [rule.outcome for rule in rules]
        values = self._values(training, deciding_rules(training, rules), outcomes).tolist()
        return Learned(tuple(replace(r, outcome=v) for r, v in zip(rules, values, strict=True)))

    def predict(self, training: Examples, held_out: Examples) -> Floats:
        if not isinstance(self.learner, C45):
            rules = self.learn(training).rules
            return np.array([rule.outcome for rule in rules])[deciding_rules(held_out, rules)]
        # Decoding a large tree would take longer than growing it.
        coded = self.learner.coded_rules(training, self.caps)
        outcomes = [training.classes[label] for label in coded.outcomes]
        values = self._values(training, deciding(training, coded.rules), outcomes)
        return values[deciding(held_out, coded.rules)]

    def _values(
        self, training: Examples, decided: NDArray[np.int64], outcomes: list[Any]
    ) -> Floats:
        """Each rule's own median or, with costs, the cheapest for the rows that it decides."""
        if not self.costs:
            return np.array(outcomes)
        counts = np.zeros((len(outcomes), training.n_classes))
        np.add.at(counts, (decided, training.labels), training.weights)
        return np.where(counts.any(axis=1), np.array(training.classes)[cheapest(counts)], outcomes)


def _seeded_copy(estimator: Any, seed: int) -> Any:
    from sklearn.base import clone, is_classifier

    if isinstance(estimator, type) or not is_classifier(estimator):
        raise OptionError(f"classifier cannot be {estimator!r}; give an instance of a classifier")
    unset = (
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    )
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


@dataclass(frozen=True)
class Predictor:
    """A fitted scikit-learn classifier, or None if there was one class, that predicts medians."""

    estimator: Any
    features: Features
    medians: Floats
    costs: bool

    def predict(self, table: Table) -> Floats:
        """A number for each row of a table that was conformed to the training columns."""
        if self.estimator is None or not table.n_rows:
            return np.full(table.n_rows, self.medians[0])
        matrix = self.features.matrix(table)
        if self.costs and hasattr(self.estimator, "predict_proba"):
            return self.medians[cheapest(self.estimator.predict_proba(matrix))]
        return self.medians[self.estimator.predict(matrix)]


@dataclass(frozen=True)
class WrappedEstimator:
    """A scikit-learn classifier, which gives a `Predictor` and no rules."""

    estimator: Any
    costs: bool

    def learn(self, training: Examples) -> Learned:
        return Learned((), {"predictor": self._fit(training)})

    def predict(self, training: Examples, held_out: Examples) -> Floats:
        return self._fit(training).predict(table_of(held_out))

    def _fit(self, training: Examples) -> Predictor:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        table = table_of(training)
        features, fitted, extra = Features.of(table), None, {}
        if (training.weights != 1).any():
            if not has_fit_parameter(self.estimator, "sample_weight"):
                raise OptionError(f"{type(self.estimator).__name__} takes no sample weights")
            extra["sample_weight"] = training.weights
        if training.n_classes > 1:
            fitted = clone(self.estimator).fit(features.matrix(table), training.labels, **extra)
        return Predictor(fitted, features, np.array(training.classes), self.costs)
