"""Grow: overfit, then build a new rule set from the best generalisations of those rules."""

from symrules.learners.covering.coverage import Clause
from symrules.learners.covering.loops import CoveringLearner, overfit
from symrules.learners.covering.prefixes import Prefixes
from symrules.learners.covering.task import Task


class Grow(CoveringLearner):
    """Grow, from W. W. Cohen, "Efficient Pruning Methods for Separate-and-Conquer Rule Learning
    Systems", IJCAI 1993.

    The generalisations of a rule are its prefixes. Among equally accurate ones the shortest is
    added, and it replaces a longer prefix of the same rule, which it makes redundant. Rules keep
    the order in which they were grown. Classes, numbers and gaps are handled as in RIPPER.
    On noisy data the time grows with the square of the rows, or faster.
    """

    def _learn_class(self, task: Task) -> list[Clause]:
        growing, pruning = task.split(task.rows)
        rules = Prefixes(task, overfit(task, growing), pruning, present=False)
        while True:
            gains = rules.gains()
            helpful = rules.generalisations() & (gains > 0)
            if not rules.make_best(helpful, gains, -rules.n_tests):
                return rules.kept()
