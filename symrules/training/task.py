"""Choosing the task, and the learner for it, from what a user names."""

from copy import copy
from pathlib import Path
from typing import Any

from symrules.analysis.weights import Weights
from symrules.data.labels import Labels
from symrules.errors import OptionError, notice, quoted
from symrules.language.loader import Inliner
from symrules.learners.base import Learner
from symrules.learners.registry import REGRESSORS, make_learner, option_names
from symrules.rules import Direction
from symrules.schema import Label
from symrules.training.classes import rarest_first
from symrules.training.prior import inlined

REGRESSOR = "recla"
SCORECARD = "scorecard"
MOST_NUMERIC_CLASSES = 20
# Below this share, a list that minimises errors finds few of the rarer class, and ranks poorly.
RARE_SHARE = 0.15


def is_regression(labels: Labels) -> bool:
    """Whether the labels are numbers that have fractions or are too many to be classes."""
    numbers = [c for c in labels.classes if isinstance(c, int | float) and not isinstance(c, bool)]
    if len(numbers) < len(labels.classes):
        return False
    return len(numbers) > MOST_NUMERIC_CLASSES or any(number % 1 for number in numbers)


def is_regression_task(labels: Labels, task: str | None, *learners: str | None) -> bool:
    """Whether to predict a number: as asked, or else as the labels suggest, with a notice."""
    if task not in (None, "classification", "regression"):
        raise OptionError(f'task cannot be {task!r}; give "classification" or "regression"')
    if REGRESSOR in learners and task == "classification":
        raise OptionError("recla predicts numbers; choose another learner, or drop --task")
    if task or REGRESSOR in learners:
        return task != "classification"
    if found := is_regression(labels):
        notice(
            f"{quoted(labels.name)} is a number, so this is regression; "
            "give --task classification if its values are classes"
        )
    return found


def default_learner(
    labels: Labels, regression: bool, options: dict[str, Any], weights: Weights = None
) -> tuple[str, dict[str, Any]]:
    """The learner that serves where none is named, and its options. A scorecard gets a notice."""
    other = REGRESSOR if regression else "compact"
    if options.keys() - option_names(SCORECARD, regression) - {"cut"}:
        return other, options
    shares = {} if regression else rarest_first(labels, weights)
    is_rare = len(shares) == 2 and min(shares.values()) < RARE_SHARE
    if regression:
        reason = "the target is a number"
    elif is_rare:
        rarer, share = next(iter(shares.items()))
        reason = f"{quoted(str(labels.classes[rarer]))} is rare ({share:.1%})"
    elif "cut" in options:
        reason = "a cut is given"
    elif len(shares) == 2 and (options.get("monotone") or _states_directions(options)):
        reason = "directions are given"
    else:
        return other, options
    cuts_at_f1 = is_rare and "cut" not in options and options.get("class_weight") is None
    how = ", cut at the best F1" if cuts_at_f1 else ""
    notice(f"{reason}, so the default is a scorecard{how}; for a list: --learner {other}")
    return SCORECARD, options | ({"cut": "f1"} if cuts_at_f1 else {})


def _states_directions(options: dict[str, Any]) -> bool:
    make_learner(SCORECARD, **options)  # So that the knowledge is known to be paths.
    known = inlined(Inliner(Path(), ""), as_list(options.get("knowledge")))
    return any(isinstance(statement, Direction) for statement in known)


def choose_learner(name: str, options: dict[str, Any], regression: bool) -> Learner:
    """In regression, a learner of classes serves inside RECLA, with its own options."""
    if not regression or name in REGRESSORS:
        return make_learner(name, regression, **options)
    outer = option_names(REGRESSOR)
    inner = make_learner(name, **{key: v for key, v in options.items() if key not in outer})
    shared = {key: value for key, value in options.items() if key in outer}
    return make_learner(REGRESSOR, **shared | {"classifier": inner})


def aimed_at(learner: Learner, positive: Label | None) -> Learner:
    """A copy with this `positive`, if the learner has that option and has not set it."""
    if positive is None or getattr(learner, "positive", positive) is not None:
        return learner
    settled: Any = copy(learner)
    settled.positive = positive
    return settled


def as_list(option: Any) -> list[Any]:
    """An option that takes None, one value or several, as a list."""
    return [] if option is None else [*option] if isinstance(option, list | tuple) else [option]
