"""What a model shows of its authors' wishes, which an update must not take for mistakes."""

import numpy as np

from symrules.data.labels import Labels
from symrules.engines.numpy.evaluator import Floats, Mask
from symrules.engines.probabilities import noted_counts
from symrules.program import Program
from symrules.rules import Statement

# A rule with fewer counted rows says too little about what a class is worth.
_TELLING_ROWS = 30


def class_costs(program: Program, labels: Labels) -> Floats | None:
    """What missing each class costs, if rules give a rare class though it is not the likeliest.

    The cost is high enough for each such rule to be right, and low enough for the other rules to
    be. Between those bounds the geometric mean is taken.
    """
    if program.target.is_numeric or program.file.odds_score:
        return None
    counts = noted_counts(program)
    totals, is_telling = counts.sum(axis=0), counts.sum(axis=1) >= _TELLING_ROWS
    counts, given = counts[is_telling] + 1, program.outcome_indices[is_telling]
    break_even = counts.max(axis=1, keepdims=True) / counts
    costs = np.ones(len(labels.classes))
    for index in np.flatnonzero(totals):
        if (low := break_even[given == index, index].max(initial=1)) > 1:
            balanced = totals.max() / totals[index]
            high = break_even[given != index, index].min(initial=np.inf)
            costs[index] = min(balanced, np.sqrt(low * max(low, high)))
    return costs if (costs > 1).any() else None


def policies(program: Program, labels: Labels) -> Mask:
    """Which rules of a list give an outcome, such as "refer", that is never a label."""
    if program.target.is_numeric or program.file.odds_score:
        return np.zeros(len(program.rules), np.bool_)
    is_label = np.bincount(labels.indices, minlength=len(labels.classes)) > 0
    is_label[: len(program.target.classes)] |= noted_counts(program).any(axis=0)
    return ~is_label[program.outcome_indices]


def knowledge(program: Program) -> list[Statement]:
    """The statements that came from another file, by a `use` line."""
    own = (program.file.target_score or program.rules[-1]).at
    return [s for s in program.file.statements if own and s.at and s.at.source != own.source]
