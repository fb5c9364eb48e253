"""C4.5: a pruned decision tree, read as an ordered rule list."""

from dataclasses import dataclass

import numpy as np

from symrules.learners.base import FLAG, Caps, Learned, Learner, between, option, whole
from symrules.learners.c45 import steps
from symrules.learners.c45.paths import as_rule_list
from symrules.learners.c45.tree import grow_tree, prune_tree
from symrules.learners.c45.walks import Confidence
from symrules.learners.examples import Examples
from symrules.learners.trimming import within_caps
from symrules.learners.weights import with_case_weights


@dataclass(kw_only=True, eq=False, repr=False)
class C45(Learner):
    """C4.5, release 8 (Quinlan 1993, *C4.5: Programs for Machine Learning*).

    Each leaf becomes a rule. A node's heaviest branch comes last and omits its test, so the rules
    are short, but mean what the tree means only in their order. The details are `tree_size` and
    `unpruned_tree_size`, in nodes.

    Departures from C4.5:

    - At prediction, a missing or unseen value goes down the heaviest branch, not down all.
    - Any two distinct numbers can be cut apart, not only those more than 1e-5 apart.
    - A test that leaves over 100 branches without rows treats their values as unseen, and one that
      would copy the average row over 100 times sends its gaps down the heaviest branch.
    - In a tree hundreds of levels deep, pruning stops raising branches after a set amount of work.
    - Under a cap, the list loses the rules and final tests that save the fewest training errors.

    Parameters
    ----------
    min_cases
        The weight that at least two branches of every test must have.
    confidence
        The confidence level of the pessimistic error. A lower one prunes more.
    prune
        Whether to prune the tree.
    """

    has_steps = True

    min_cases: int = option(2, whole(1))
    confidence: float = option(0.25, between(0, 1))
    prune: bool = option(True, FLAG)

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        unpruned = grow_tree(with_case_weights(examples), self.min_cases)
        tree = prune_tree(unpruned, Confidence.of(self.confidence)) if self.prune else unpruned
        steps.grown(unpruned)
        if self.prune:
            steps.pruned(tree)
        sizes = {"tree_size": tree.size, "unpruned_tree_size": unpruned.size}
        return Learned(within_caps(examples, as_rule_list(tree), caps), sizes)
