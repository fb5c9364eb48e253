"""Class probabilities: from the counts noted beside rules, or from a score's odds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.language.fingerprint import has_fresh_counts
from symrules.program import Program
from symrules.rules import Rule, ScoreRule
from symrules.schema import label_key


def noted_counts(program: Program, of_scores: bool = False) -> NDArray[np.float64]:
    """The counts, of shape (n_rules, n_classes); for a numeric target, (n_rules, 1)."""
    rules: Sequence[Rule | ScoreRule] = program.file.score_rules if of_scores else program.rules
    table = np.zeros((len(rules), len(program.target.classes) or 1))
    for row, rule in zip(table, rules, strict=True):
        for label, count in rule.counts or ():
            row[program.class_indices.get(label_key(label), 0)] += count
    return table


def odds_probabilities(program: Program, points: NDArray[Any]) -> NDArray[np.float64]:
    """Of shape (n_rows, n_classes), from the points of the score that states odds."""
    score = program.file.odds_score
    assert score is not None and score.odds is not None
    favoured, against = program.odds_classes
    table = np.zeros((len(points), len(program.target.classes)))
    with np.errstate(over="ignore"):
        doublings = points / score.odds.doubling.number
        table[:, favoured] = 1 / (1 + np.exp2(-doublings))
        table[:, against] = 1 / (1 + np.exp2(doublings))
    return table


def rule_probabilities(program: Program) -> NDArray[np.float64] | None:
    """Laplace's estimates, of shape (n_rules, n_classes). They need classes and fresh counts.

    There are none where a score states odds, since then each row has its own.
    """
    if program.target.is_numeric or program.file.odds_score or not has_fresh_counts(program):
        return None
    table = noted_counts(program) + 1
    return table / table.sum(axis=1, keepdims=True)


def why_no_probabilities(program: Program) -> str | None:
    if program.target.is_numeric:
        return "this model predicts a number, so it has no probabilities"
    if program.file.odds_score or has_fresh_counts(program):
        return None
    return (
        "the rules have no counts, or were edited since they were counted; "
        "run `symrules recount MODEL DATA` or model.recount(X, y)"
    )
