"""RIPPERk: add pruned rules while they pay, then k times reconsider each one in turn."""

from dataclasses import dataclass

import numpy as np

from symrules.learners.arrays import Bits
from symrules.learners.base import FLAG, option, whole
from symrules.learners.covering import steps
from symrules.learners.covering.coverage import Clause
from symrules.learners.covering.description_length import DescriptionLength, LengthLimit
from symrules.learners.covering.growing import Growth
from symrules.learners.covering.loops import CoveringLearner, cover_positives
from symrules.learners.covering.pruning import accuracy, precision, prune_final_tests
from symrules.learners.covering.task import Task


@dataclass(kw_only=True, eq=False, repr=False)
class Ripper(CoveringLearner):
    """RIPPERk, from W. W. Cohen, "Fast Effective Rule Induction", ICML 1995.

    Where the paper and Weka's JRip differ, this follows JRip: gain and pruning values are
    smoothed, a rule that is wrong on half of its rows also ends covering, and harmful rules are
    deleted only after a pass, so `k=0` is not IREP*. It departs from JRip in that splits are
    stratified by the class being learned against the rest, equally frequent classes keep their
    order, a rule always predicts its own class, and weights are scaled to a mean of 1.

    Parameters
    ----------
    k
        The passes of optimisation.
    min_cover
        The fewest positive growing rows that a new test may leave a rule.
    prune
        If false, rules grow on all the rows and stay as grown: no passes, and no chance.
    """

    k: int = option(2, whole(0))
    min_cover: int = option(2, whole(1))
    prune: bool = option(True, FLAG)

    def _growth(self) -> Growth:
        return Growth(smoothing=1, min_cover=self.min_cover)

    def _learn_class(self, task: Task) -> list[Clause]:
        length = DescriptionLength(task)
        rules = self._extend(task, length, [])
        for _ in range(self.k if self.prune else 0):
            rules = _optimise(task, length, rules)
            rules = self._extend(task, length, rules)
            rules = length.without_harmful(rules)
        return rules

    def _extend(self, task: Task, length: DescriptionLength, rules: list[Clause]) -> list[Clause]:
        """Add rules for the positives that are still uncovered."""
        steps.stage("Add rules for the uncovered positives")
        limit = LengthLimit(length)

        def next_rule(rows: Bits) -> Clause | None:
            growing, pruning = task.split(rows) if self.prune else (rows, np.zeros_like(rows))
            body = task.grow(growing, rows)
            rule = task.clause(prune_final_tests(task, body, pruning, precision, may_empty=True))
            p, n = task.count(rule.cover & rows)
            steps.judged(p, n)
            return None if n >= p or limit.is_passed_by(rule, rows) else rule

        return [*rules, *cover_positives(task, task.uncovered(rules), next_rule)]


def _optimise(task: Task, length: DescriptionLength, rules: list[Clause]) -> list[Clause]:
    """Let each rule compete with a revision of it and a replacement for it."""
    steps.stage("Optimise each rule")
    rules, rows = list(rules), task.rows
    covers = [np.zeros_like(rows), *(rule.cover for rule in reversed(rules))]
    covered_by_last = np.bitwise_or.accumulate(covers)  # Item i: by the last i rules.
    for position, original in enumerate(rules):
        if task.count(rows)[0] == 0:
            steps.dropped(position)
            return rules[:position]
        if any(task.count(original.cover & rows)):
            steps.reconsidered(task, position, original)
            growing, pruning = task.split(rows)
            pruning &= ~covered_by_last[len(rules) - position - 1]
            revision, replacement = task.grow_on(original.body, growing), task.grow(growing, rows)
            rivals = {"original": original}
            for name, grown in ("revision", revision), ("replacement", replacement):
                body = prune_final_tests(task, grown, pruning, accuracy, may_empty=True)
                if body.tobytes() != original.body.tobytes():
                    rivals[name] = task.clause(body)
            rules[position] = length.shortest(rules, position, rivals)
        rows = rows & ~rules[position].cover
    return rules
