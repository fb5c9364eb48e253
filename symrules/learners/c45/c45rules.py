"""C4.5rules: the paths of an unpruned tree, simplified, sifted and ordered by class."""

import math
from dataclasses import dataclass

import numpy as np

from symrules.learners.arrays import Bits
from symrules.learners.base import Caps, Learned, Learner, between, one_of, option, whole
from symrules.learners.bitsets import pack, weigh
from symrules.learners.c45 import steps
from symrules.learners.c45.paths import paths
from symrules.learners.c45.simplification import Rated, simplify
from symrules.learners.c45.subsets import best_subset, bits_per_test, candidates_of
from symrules.learners.c45.tree import grow_tree
from symrules.learners.c45.walks import Confidence
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import CodedRule, covers_of, with_default
from symrules.learners.trimming import within_caps, without_harmful
from symrules.learners.weights import with_case_weights

_LEAST_LEAF_WEIGHT = 1 - 1e-9  # One row, allowing for rounding.


@dataclass(kw_only=True, eq=False, repr=False)
class C45Rules(Learner):
    """C4.5rules, release 8 (Quinlan 1993, *C4.5: Programs for Machine Learning*).

    Subsets of rules are chosen by the description length of Quinlan (1995). The details are
    `unpruned_tree_size` and `n_simplified`, the number of distinct rules that simplification left.

    Departures from C4.5rules, beside those of the tree (see `C45`):

    - Where a class has over 128 simplified rules, each step of a hill climb takes the best of a
      shortlist, which is renewed as it runs out.
    - A path of over 100 tests first loses the bounds that later ones imply.
    - Under a cap, no simplified rule is longer than the cap, and the list loses the rules and
      final tests that save the fewest training errors.

    Parameters
    ----------
    min_cases
        The weight that at least two branches of every test in the tree must have.
    confidence
        The confidence level of the pessimistic error. A lower one gives shorter rules.
    redundancy
        How many times more columns there are than the task needs. More gives more rules.
    variant
        "simple" is the textbook shortcut, which is not C4.5rules: it keeps every simplified rule
        and sorts them by pessimistic accuracy.
    """

    has_steps = True

    min_cases: int = option(2, whole(1))
    confidence: float = option(0.25, between(0, 1))
    redundancy: float = option(1.0, between(0, math.inf))
    variant: str = option("full", one_of("full", "simple"))

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        examples = with_case_weights(examples)
        tree = grow_tree(examples, self.min_cases)
        steps.grown(tree)
        confidence = Confidence.of(self.confidence)
        rated = simplify(examples, paths(tree, _LEAST_LEAF_WEIGHT), confidence, caps.conditions)
        if self.variant == "simple":
            rule_list = with_default(examples, _by_accuracy(rated))
        else:
            subsets = _choose_subsets(examples, rated, self.redundancy, rng)
            ordered = with_default(examples, _order_classes(examples, subsets))
            rule_list = without_harmful(examples, ordered)
            steps.sifted(examples, ordered, rule_list)
        steps.listed(examples, rule_list)
        details = {"unpruned_tree_size": tree.size, "n_simplified": len(rated)}
        return Learned(within_caps(examples, rule_list, caps), details)


def _by_accuracy(rated: list[Rated]) -> list[CodedRule]:
    return [each.rule for each in sorted(rated, key=lambda each: (each.rate, -each.covered))]


def _choose_subsets(
    examples: Examples, rated: list[Rated], redundancy: float, rng: np.random.Generator
) -> dict[int, list[CodedRule]]:
    """The rules worth their bits, for each class in order."""
    by_class: dict[int, list[Rated]] = {}
    for each in rated:
        by_class.setdefault(each.rule.label, []).append(each)
    test_bits, subsets = bits_per_test(examples, redundancy), {}
    for label, own in sorted(by_class.items()):
        candidates = candidates_of(examples, [each.rule for each in own], test_bits)
        is_kept, bits = best_subset(candidates, rng)
        subsets[label] = _by_accuracy([own[index] for index in np.flatnonzero(is_kept)])
        steps.subset_chosen(examples, label, subsets[label], len(own), bits)
    return subsets


def _order_classes(examples: Examples, subsets: dict[int, list[CodedRule]]) -> list[CodedRule]:
    """Put next, each time, the class with the fewest false positives among the rows still left."""
    covered: dict[int, Bits] = {
        label: np.bitwise_or.reduce(covers_of(examples, rules)) for label, rules in subsets.items()
    }
    mistaken = {label: rows & pack(examples.labels != label) for label, rows in covered.items()}
    ordered = []
    while mistaken:
        label = min(mistaken, key=lambda each: weigh(mistaken[each], examples.weights))
        ordered += subsets[label]
        mistaken = {
            each: rows & ~covered[label] for each, rows in mistaken.items() if each != label
        }
    return ordered
