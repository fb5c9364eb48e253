"""IREP*: IREP with a better pruning value, which stops by description length."""

from symrules.learners.arrays import Bits
from symrules.learners.covering.coverage import Clause
from symrules.learners.covering.description_length import DescriptionLength, LengthLimit
from symrules.learners.covering.loops import CoveringLearner, cover_positives
from symrules.learners.covering.pruning import margin, prune_final_tests
from symrules.learners.covering.task import Task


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
