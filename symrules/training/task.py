"""Choosing the task, and the learner for it, from what a user names."""

from dataclasses import fields
from typing import Any

from symrules.data.labels import Labels
from symrules.errors import OptionError, notice, quoted
from symrules.learners.base import Learner
from symrules.learners.registry import make_learner

REGRESSOR = "recla"
MOST_NUMERIC_CLASSES = 20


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


def choose_learner(name: str | None, options: dict[str, Any], regression: bool) -> Learner:
    """In regression, a learner of classes serves inside RECLA, with its own options."""
    if name is None:
        name = REGRESSOR if regression else "compact"
    if not regression or name == REGRESSOR:
        return make_learner(name, **options)
    outer = {each.name for each in fields(make_learner(REGRESSOR))}
    inner = make_learner(name, **{key: v for key, v in options.items() if key not in outer})
    shared = {key: value for key, value in options.items() if key in outer}
    return make_learner(REGRESSOR, **shared | {"classifier": inner})


def as_list(option: Any) -> list[Any]:
    """An option that takes None, one value or several, as a list."""
    return [] if option is None else [*option] if isinstance(option, list | tuple) else [option]
