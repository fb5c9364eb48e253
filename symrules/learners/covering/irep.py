"""IREP and IREP*: prune each rule as soon as it is grown, and stop at the first bad one."""

from dataclasses import dataclass
from functools import partial

from symrules.learners.arrays import Bits
from symrules.learners.base import one_of, option
from symrules.learners.covering import steps
from symrules.learners.covering.coverage import Clause
from symrules.learners.covering.description_length import DescriptionLength, LengthLimit
from symrules.learners.covering.loops import CoveringLearner, cover_positives
from symrules.learners.covering.pruning import accuracy, margin, prune_final_tests, prune_last_test
from symrules.learners.covering.task import Task


@dataclass(kw_only=True, eq=False, repr=False)
class IREP(CoveringLearner):
    """Incremental reduced error pruning, from J. Fürnkranz and G. Widmer, "Incremental Reduced
    Error Pruning", ICML 1994, as W. W. Cohen describes it in "Fast Effective Rule Induction".

    Pruning keeps at least one test, and prefers the shorter of equally good rules. Both variants
    handle classes, numbers and gaps as RIPPER does, though the original knew only two classes.

    Parameters
    ----------
    variant
        "cohen" drops any final run of tests, and stops at a rule that is wrong on over half of
        the pruning rows that it covers (or of the growing rows, if it covers none).
        "original" drops one final test at a time, and stops at a rule that is less accurate on
        the pruning rows than having no rule.
    """

    variant: str = option("cohen", one_of("cohen", "original"))

    def _learn_class(self, task: Task) -> list[Clause]:
        return list(cover_positives(task, task.rows, partial(self._next_rule, task)))

    def _next_rule(self, task: Task, rows: Bits) -> Clause | None:
        is_cohens = self.variant == "cohen"
        prune = prune_final_tests if is_cohens else prune_last_test
        growing, pruning = task.split(rows)
        rule = task.clause(prune(task, task.grow(growing, rows), pruning, accuracy))
        p, n = task.count(rule.cover & pruning)
        if is_cohens and p + n == 0:
            p, n = task.count(rule.cover & growing)
        steps.judged(p, n)
        # Being less accurate than no rule, and being mostly wrong, both come to n > p.
        return None if len(rule.body) == 0 or n > p else rule


class IREPStar(CoveringLearner):
    """IREP*, from W. W. Cohen, "Fast Effective Rule Induction", ICML 1995.

    Pruning keeps at least one test, and prefers the shorter of equally good rules. Lengths are
    measured, and harmful rules deleted, as in Weka's JRip: so a rule that is wrong on half of its
    rows is deleted too.
    """

    def _learn_class(self, task: Task) -> list[Clause]:
        length = DescriptionLength(task)
        limit = LengthLimit(length)

        def next_rule(rows: Bits) -> Clause | None:
            growing, pruning = task.split(rows)
            rule = task.clause(prune_final_tests(task, task.grow(growing, rows), pruning, margin))
            return None if len(rule.body) == 0 or limit.is_passed_by(rule, rows) else rule

        return length.without_harmful(list(cover_positives(task, task.rows, next_rule)))
