"""An estimator for each learner, which gives it its parameters and its docstring."""

from dataclasses import dataclass

from sklearn.utils import Tags

from symrules.estimators.fitting import RuleClassifier, RuleRegressor
from symrules.learners.brutedl import BruteDL
from symrules.learners.c45 import C45
from symrules.learners.c45rules import C45Rules
from symrules.learners.compact import CompactRules
from symrules.learners.grow import Grow
from symrules.learners.irep import IREP
from symrules.learners.irep_star import IREPStar
from symrules.learners.oner import OneR
from symrules.learners.recla import Recla
from symrules.learners.rep import REP
from symrules.learners.ripper import Ripper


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
class ReclaRegressor(RuleRegressor, Recla):
    pass
