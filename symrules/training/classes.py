"""The classes of a fit: which is the positive one, and which the model never gives."""

from copy import copy
from typing import Any

import numpy as np

from symrules.analysis.labelled import positive_index
from symrules.analysis.weights import Weights
from symrules.data.labels import Labels
from symrules.errors import DataError, listed, notice, quoted
from symrules.learners.base import Learner
from symrules.program import Program
from symrules.schema import label_key


def rarest_first(labels: Labels, weights: Weights) -> dict[int, float]:
    """The share of each class that occurs, by its index. On a tie, the later is rarer."""
    is_known = labels.indices >= 0
    totals = np.bincount(labels.indices[is_known], None if weights is None else weights[is_known])
    present = sorted(np.flatnonzero(totals)[::-1].tolist(), key=totals.item)
    return {index: totals.item(index) / float(totals.sum()) for index in present}


def two_classes(learner: Learner, labels: Labels, weights: Weights) -> tuple[int, int] | None:
    """The indices of the positive class and of the other, if the learner has such an option."""
    if not hasattr(learner, "positive"):
        return None
    present = list(rarest_first(labels, weights))
    if len(present) > 2 and learner.gives_odds:
        # The first sentence is the one that scikit-learn's checks look for.
        raise DataError(
            "Only binary classification is supported. A scorecard weighs one class against "
            f"another, but {quoted(labels.name)} has {len(present):,}; use --learner compact "
            "(CompactRulesClassifier), merge classes to leave two or, if it is a quantity, "
            "give --task regression (ScorecardRegressor)"
        )
    named = [] if learner.positive is None else [positive_index(labels, learner.positive)]
    # A fold may lack one of the two classes.
    absent = range(len(labels.classes)) if len(present) < 2 else ()
    pair: Any = tuple(dict.fromkeys([*named, *present, *absent]))
    return pair[:2] if len(present) <= 2 <= len(pair) else None


def with_positive(learner: Learner, labels: Labels, weights: Weights) -> Learner:
    """A copy that names its positive class, so that any part of these rows gets the same."""
    if (pair := two_classes(learner, labels, weights)) is None:
        return learner
    settled: Any = copy(learner)
    settled.positive = labels.classes[pair[0]]
    return settled


def notice_classes_never_given(learner: Learner, program: Program, labels: Labels) -> None:
    """`program` has its counts, so a rule without any decided no row."""
    given = {label_key(rule.outcome) for rule in program.rules if rule.counts}
    present = [labels.classes[index] for index in np.flatnonzero(np.bincount(labels.indices))]
    missed = [str(label) for label in present if label_key(label) not in given]
    if not missed:
        return
    if not learner.gives_odds:
        advice = "try --set class_weight=balanced"
        advice += ", or --learner scorecard --cut f1" if len(present) == 2 else ""
    elif program.file.score_rules:
        advice = "move its cut with --cut f1 or --cut share=0.01 (cut= in Python)"
    else:
        advice = "no rule did better than chance, so try other columns, or --set detail=2"
    notice(f"the model never predicts {listed(missed)} on its training rows; {advice}")
