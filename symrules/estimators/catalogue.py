"""An estimator for each learner, with its parameters and docstring. Users' pickles name these."""

import sys
from dataclasses import dataclass

from sklearn.utils import Tags

from symrules.estimators.learner_base import RuleClassifier, RuleRegressor
from symrules.learners.brutedl.brutedl import BruteDL
from symrules.learners.c45.c45 import C45
from symrules.learners.c45.c45rules import C45Rules
from symrules.learners.compact.compact import CompactRules
from symrules.learners.covering.irep import IREP, IREPStar
from symrules.learners.covering.rep import REP, Grow
from symrules.learners.covering.ripper import Ripper
from symrules.learners.oner.oner import OneR
from symrules.learners.recla.recla import Recla
from symrules.learners.scorecard.learner import AmountsScorecard, PointsScorecard

# Estimators pickled by version 0.1.0 name these modules. Unpickling one imports this file first.
_MOVED = {
    "symrules.search.buckets": "symrules.learners.oner.buckets",
    "symrules.search.examples": "symrules.learners.examples",
    "symrules.search.regression.features": "symrules.learners.recla.features",
    "symrules.learners.wrapped": "symrules.learners.recla.wrapped",
}
sys.modules.update({old: sys.modules[new] for old, new in _MOVED.items()})


@dataclass(kw_only=True, eq=False, repr=False)
class OneRClassifier(RuleClassifier, OneR):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class REPClassifier(RuleClassifier, REP):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class GrowClassifier(RuleClassifier, Grow):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class IREPClassifier(RuleClassifier, IREP):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class IREPStarClassifier(RuleClassifier, IREPStar):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class RipperClassifier(RuleClassifier, Ripper):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class C45Classifier(RuleClassifier, C45):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class C45RulesClassifier(RuleClassifier, C45Rules):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class BruteDLClassifier(RuleClassifier, BruteDL):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class CompactRulesClassifier(RuleClassifier, CompactRules):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class ScorecardClassifier(RuleClassifier, PointsScorecard):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class ScorecardRegressor(RuleRegressor, AmountsScorecard):
    pass


@dataclass(kw_only=True, eq=False, repr=False)
class ReclaRegressor(RuleRegressor, Recla):
    pass
