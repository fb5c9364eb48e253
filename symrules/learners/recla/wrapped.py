"""The classifiers that RECLA wraps. Each learns intervals as classes, and predicts medians."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symrules.data.table import Table
from symrules.errors import OptionError
from symrules.learners.arrays import Floats
from symrules.learners.base import Caps, Learned, Learner
from symrules.learners.examples import Examples
from symrules.learners.recla.features import Features
from symrules.learners.recla.intervals import cheapest
from symrules.learners.registry import make_learner
from symrules.learners.rule_lists import CodedRule, RuleList
from symrules.learners.tables import table_of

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
        """Each rule gets its own median or, with costs, the cheapest for the rows it decides."""
        learned = self.learner.learn(training, self.caps, np.random.default_rng(self.seed))
        coded = learned.rule_list
        assert coded is not None
        values = np.array(learned.outcomes or training.classes)[coded.labels]
        if self.costs:
            counts = np.zeros((len(values), training.n_classes))
            np.add.at(counts, (coded.decide(training), training.labels), training.weights)
            by_cost = np.array(training.classes)[cheapest(counts)]
            values = np.where(counts.any(axis=1), by_cost, values)
        rules = [CodedRule(rule.body, position) for position, rule in enumerate(coded.rules)]
        return Learned(RuleList(rules, len(rules)), outcomes=tuple(values.tolist()))

    def predict(self, training: Examples, held_out: Examples) -> Floats:
        learned = self.learn(training)
        assert learned.rule_list is not None
        return np.array(learned.outcomes)[learned.rule_list.decide(held_out)]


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
        return Learned(None, {"predictor": self._fit(training)})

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
