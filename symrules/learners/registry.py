"""The learners by their command-line names, imported only when asked for."""

from __future__ import annotations

from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from symrules.errors import OptionError, quoted, suggestion

if TYPE_CHECKING:
    from symrules.learners.base import Learner

# Name: module, class, and the options that the name implies.
LEARNERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "oner": ("oner.oner", "OneR", {}),
    "rep": ("covering.rep", "REP", {}),
    "grow": ("covering.rep", "Grow", {}),
    "irep": ("covering.irep", "IREP", {}),
    "irep-star": ("covering.irep", "IREPStar", {}),
    "ripper": ("covering.ripper", "Ripper", {}),
    "c45": ("c45.c45", "C45", {}),
    "c45rules": ("c45.c45rules", "C45Rules", {}),
    "brutedl": ("brutedl.brutedl", "BruteDL", {}),
    "brutedl-all": ("brutedl.brutedl", "BruteDL", {"store": "all"}),
    "compact": ("compact.compact", "CompactRules", {}),
    "scorecard": ("scorecard.learner", "PointsScorecard", {}),
    "recla": ("recla.recla", "Recla", {}),
}
# The learners that predict a number themselves, and their classes for that.
REGRESSORS = {"scorecard": "AmountsScorecard", "recla": "Recla"}


def learner_class(name: str, regression: bool = False) -> type[Learner]:
    if name not in LEARNERS:
        raise OptionError(f"no learner {quoted(name)}{suggestion(name, LEARNERS)}")
    module, class_name, _ = LEARNERS[name]
    class_name = REGRESSORS.get(name, class_name) if regression else class_name
    kind: type[Learner] = getattr(import_module(f"symrules.learners.{module}"), class_name)
    return kind


def option_names(name: str, regression: bool = False) -> set[str]:
    return {each.name for each in fields(learner_class(name, regression))}


def make_learner(name: str, regression: bool = False, /, **options: Any) -> Learner:
    """The learner of this name, with its options checked."""
    valid = sorted(option_names(name, regression))
    for option in options:
        if option == "cut" and option not in valid:
            raise OptionError("a cut needs a target of two classes, and --learner scorecard")
        if option not in valid:
            raise OptionError(
                f"{name} has no option {quoted(option)}; its options are {', '.join(valid)}"
            )
    learner = learner_class(name, regression)(**LEARNERS[name][2] | options)
    learner.validate()
    return learner
