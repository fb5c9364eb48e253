"""Monotone directions: from options and knowledge to the learner, and into the model."""

from copy import copy
from typing import Any

from symrules.errors import OptionError, quoted, suggestion
from symrules.language.printer import print_label
from symrules.learners.base import Learner
from symrules.program import Program
from symrules.rules import Direction
from symrules.schema import Label, label_key
from symrules.training.prior import Prior


def directed(learner: Learner, prior: Prior, positive: Label | None) -> Learner:
    """A copy whose `monotone` has the knowledge's directions too. The prior gets them all.

    `positive` is None for a number, or for more than two classes.
    """
    if not hasattr(learner, "monotone"):
        return learner
    target, known = prior.program.target, prior.program.file.directions
    given = {name: int(sign) for name, sign in (learner.monotone or {}).items() if sign}
    outcome = target.name if target.is_numeric else positive
    if outcome is None:
        if given:
            raise OptionError("monotone needs a number or two classes; merge classes to leave two")
        return learner
    signs: dict[str, int] = {}
    for line in known:
        is_of_outcome = label_key(line.outcome) == label_key(outcome)
        _add(signs, line.column, 1 if line.rising == is_of_outcome else -1)
    for name, sign in given.items():
        _require_order(prior, name)
        if name not in signs:
            prior.directions.append(Direction(sign > 0, outcome, name))
        _add(signs, name, sign)
    prior.hide_readers_of(signs)
    settled: Any = copy(learner)
    settled.monotone = {name: sign for name, sign in signs.items() if name in prior.testable}
    return settled


def require_directions_kept(learner: Learner, program: Program) -> None:
    """A learner that takes directions keeps them, but expert rules and other learners may not."""
    if not (learner.knowledge and program.file.directions):
        return
    from symrules.analysis.directions import reversals

    takes_directions = hasattr(learner, "monotone")
    for reversal in reversals(program):
        line = reversal.direction
        words = "rising" if line.rising else "falling", print_label(line.outcome), line.column
        claim = quoted("{} {} with {}".format(*words))
        if not takes_directions:
            others = "" if program.target.is_numeric else " or compact"
            raise OptionError(
                f"this learner cannot be held to {claim}, and its rules are not proved to keep it; "
                f"use --learner scorecard{others}, or delete that line"
            )
        if reversal.is_refuted:
            raise OptionError(
                f"the model cannot keep {claim}; see that the target has two classes, and that no "
                f"expert rule or ban goes against it\n{reversal.describe(program)}"
            )


def _add(signs: dict[str, int], name: str, sign: int) -> None:
    if signs.setdefault(name, sign) != sign:
        raise OptionError(
            f"{quoted(name)} is given both directions; keep one, or ignore the column"
        )


def _require_order(prior: Prior, name: str) -> None:
    cells = prior.table.cells
    if name not in cells:
        raise OptionError(f"no column {quoted(name)} to give a direction{suggestion(name, cells)}")
    if not cells[name].column.kind.is_ordered:
        raise OptionError(
            f"{quoted(name)} has no order, so no direction; give one to a number or a date, "
            "such as a column that numbers these values in order"
        )
