"""Telling a table with something to learn from one whose labels are noise."""

import math

import numpy as np

from symrules.learners.arrays import Array, Int32s
from symrules.learners.bitsets import all_rows, unpack
from symrules.learners.compact.ensemble import NO_VOTE
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import RuleList, covers_of, with_default

FEWEST_ROWS = 20  # On fewer, even a true rule looks like chance, so none is refused.
# In standard deviations, and in nats. Higher lets less noise through, and loses more faint rules.
TEACHERS_LEAD, RULE_LEAD = 3.0, 3.0


def beats_chance(examples: Examples, votes: Int32s) -> bool:
    """Whether out-of-bag votes match the labels clearly more often than shuffled votes would."""
    if examples.n_rows < FEWEST_ROWS:
        return True
    is_voted = votes != NO_VOTE
    labels, votes = examples.labels[is_voted], votes[is_voted]
    true, voted = (
        np.bincount(each, minlength=examples.n_classes) / max(len(each), 1)
        for each in (labels, votes)
    )
    by_chance = (true * voted).sum()
    # The variance of Cohen's kappa under independence (Fleiss, Cohen and Everitt, 1969).
    variance = by_chance + by_chance**2 - (true * voted * (true + voted)).sum()
    lead = np.count_nonzero(labels == votes) - by_chance * len(labels)
    # Less a row, since a single lucky vote for a rare class would be many deviations.
    return bool(lead - 1 > TEACHERS_LEAD * math.sqrt(max(variance, 0) * len(labels)))


def significant(examples: Examples, rule_list: RuleList) -> RuleList:
    """Only the rules that save more nats on the labels than it takes to name their tests."""
    # Neighbouring thresholds are nearly the same test.
    choices = np.where(examples.is_ordered, np.log2(examples.n_levels + 1), examples.n_levels)
    nats_per_test = math.log1p(2 * choices.sum())
    reach, kept = all_rows(examples), []
    for rule, covered in zip(rule_list.rules, covers_of(examples, rule_list.rules), strict=True):
        inside, outside = (
            np.bincount(examples.labels[unpack(rows, examples.n_rows)] == rule.label, minlength=2)
            for rows in (reach & covered, reach & ~covered)
        )
        saved = _nats(inside + outside) - _nats(inside) - _nats(outside)
        if saved > RULE_LEAD + nats_per_test * sum(map(examples.cost, rule.body)):
            reach &= ~covered
            kept.append(rule)
    default = rule_list.default if kept == rule_list.rules else with_default(examples, kept).default
    while kept and kept[-1].label == default:
        kept.pop()
    return RuleList(kept, default)


def _nats(counts: Array) -> float:
    counts = counts[counts > 0]
    return float(-(counts * np.log(counts / counts.sum())).sum())
