"""From the counts noted beside rules to class probabilities."""

import numpy as np
from numpy.typing import NDArray

from symrules.language.fingerprint import has_fresh_counts
from symrules.program import Program
from symrules.schema import label_key


def noted_counts(program: Program) -> NDArray[np.float64]:
    """The counts, of shape (n_rules, n_classes); for a numeric target, (n_rules, 1)."""
    table = np.zeros((len(program.rules), len(program.target.classes) or 1))
    for row, rule in zip(table, program.rules, strict=True):
        for label, count in rule.counts or ():
            row[program.class_indices.get(label_key(label), 0)] += count
    return table


def rule_probabilities(program: Program) -> NDArray[np.float64] | None:
    """Laplace's estimates, of shape (n_rules, n_classes). They need classes and fresh counts."""
    if program.target.is_numeric or not has_fresh_counts(program):
        return None
    table = noted_counts(program) + 1
    return table / table.sum(axis=1, keepdims=True)
