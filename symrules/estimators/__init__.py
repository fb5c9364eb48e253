"""The learners as scikit-learn estimators."""

from symrules.estimators.catalogue import (
    BruteDLClassifier,
    C45Classifier,
    C45RulesClassifier,
    CompactRulesClassifier,
    GrowClassifier,
    IREPClassifier,
    IREPStarClassifier,
    OneRClassifier,
    ReclaRegressor,
    REPClassifier,
    RipperClassifier,
)

__all__ = [
    "BruteDLClassifier",
    "C45Classifier",
    "C45RulesClassifier",
    "CompactRulesClassifier",
    "GrowClassifier",
    "IREPClassifier",
    "IREPStarClassifier",
    "OneRClassifier",
    "REPClassifier",
    "ReclaRegressor",
    "RipperClassifier",
]
