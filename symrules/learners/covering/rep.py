"""REP and Grow: overfit, then choose which of those rules, and which of their tests, to keep."""

from symrules.learners.covering import steps
from symrules.learners.covering.coverage import Clause
from symrules.learners.covering.loops import CoveringLearner, overfit
from symrules.learners.covering.prefixes import Prefixes
from symrules.learners.covering.task import Task


class REP(CoveringLearner):
    """Reduced error pruning, from C. A. Brunk and M. J. Pazzani, "An Investigation of
    Noise-Tolerant Relational Concept Learning Algorithms", ML 1991.

    A simplification deletes a rule or any final run of its tests. Among equally accurate ones,
    that which removes most tests is made. Classes, numbers and gaps are handled as in RIPPER.
    On noisy data the time grows with the square of the rows, or faster.
    """

    def _learn_class(self, task: Task) -> list[Clause]:
        growing, pruning = task.split(task.rows)
        rules = Prefixes(task, overfit(task, growing), pruning, present=True)
        steps.stage("Prune the rule set while that does no harm")
        while True:
            gains = rules.gains()
            harmless = rules.simplifications() & (gains >= 0)
            if not rules.make_best(harmless, gains, rules.tests_removed()):
                return rules.kept()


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
        steps.stage("Build a new rule set from prefixes while that helps")
        while True:
            gains = rules.gains()
            helpful = rules.generalisations() & (gains > 0)
            if not rules.make_best(helpful, gains, -rules.n_tests):
                return rules.kept()
