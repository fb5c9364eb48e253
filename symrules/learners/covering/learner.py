"""What the separate-and-conquer learners share: all but how to learn one class's rules."""

from dataclasses import dataclass

import numpy as np

from symrules.learners.base import Caps, Learned, Learner
from symrules.learners.covering.coverage import Clause, tests_of
from symrules.learners.covering.growing import Growth
from symrules.learners.covering.loops import cover_classes
from symrules.learners.covering.task import Task
from symrules.learners.covering.trimming import trim
from symrules.learners.decoding import decode
from symrules.learners.examples import Examples


@dataclass(kw_only=True, eq=False, repr=False)
class CoveringLearner(Learner):
    """Learns rules for each class against the commoner ones, from the rarest up.

    Tests are `=` on categories, and `<=` or `>=` a value seen in training. Weights count only
    in proportion to each other: they are scaled to a mean of 1. A list that outgrows a cap loses
    the rules and final tests that the training rows miss least.
    """

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        rule_list = cover_classes(examples, self._learn_class, self._growth(), rng)
        rules, default = trim(examples, rule_list, caps.rules, caps.conditions)
        bodies = ((tests_of(examples, body), label) for body, label in rules)
        return Learned(decode(examples, bodies, default))

    def _growth(self) -> Growth:
        return Growth()

    def _learn_class(self, task: Task) -> list[Clause]:
        raise NotImplementedError
