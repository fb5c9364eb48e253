"""The compact learner: a short rule list, annealed as a whole and taught by an ensemble."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from symrules.learners.base import Caps, Learned, Learner, between, option
from symrules.learners.compact.annealing import Budget, anneal
from symrules.learners.compact.bit_matrix import make_bit_matrix, weight_of
from symrules.learners.compact.candidates import MOST_COLUMNS, useful_columns
from symrules.learners.compact.polishing import polish, supported
from symrules.learners.compact.sampling import perplexity, thin
from symrules.learners.compact.sweeps import Objective
from symrules.learners.compact.teaching import Augmented, teach
from symrules.learners.covering.ripper import Ripper
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import CodedRule, RuleList

MOST_ROWS = 65_000  # A larger table is searched on a sample: faster, but blind to the rarest rules.
RIPPER_ROWS = 10_000  # The sample on which RIPPER screens a wide table, for the same trade.
STARTS, SWEEPS = 4, 100  # More of either find better lists, in proportionally more time.
LEAST_WORK, WORK_PER_ROW, MOST_WORK = 3e9, 1e6, 8e9  # Words scanned; they cut long searches short.
# The parts of `_price`. Higher prices give shorter lists, which miss more true detail.
BASE_PRICE, BASE_ROWS, NOISE_PRICE, UNEXPLAINED_PRICE = 0.025, 1000, 0.035, 2
SLACK = 0.3  # What a shorter threshold may cost, as a share of the price.


@dataclass(kw_only=True, eq=False, repr=False)
class CompactRules(Learner):
    """A short ordered rule list that minimises its errors plus a price for each condition.

    An ensemble of randomised trees and rule lists labels synthetic rows near the real ones, and
    simulated annealing fits the whole list to both kinds. The method is symrules' own.
    The price follows from the rows, the classes and the ensemble's out-of-bag error.

    Parameters
    ----------
    detail
        Divides the price of a condition: 2 gives a longer list, and 0.5 a shorter one.
    """

    detail: float = option(1.0, between(0.001, 1000))

    def learn(self, examples: Examples, caps: Caps, rng: Generator) -> Learned:
        examples = replace(examples, weights=examples.weights / examples.weights.max())
        if not examples.columns or np.count_nonzero(examples.class_weights()) == 1:
            return Learned(RuleList([], examples.commonest()[0]))
        if len(examples.columns) <= MOST_COLUMNS:
            return Learned(self._rule_list(examples, caps, rng))
        columns = useful_columns(examples, _tested_by_ripper(examples, rng), rng)
        rules, default = self._rule_list(examples.select(columns), caps, rng)
        return Learned(RuleList([_renumbered(rule, columns) for rule in rules], default))

    def _rule_list(self, examples: Examples, caps: Caps, rng: Generator) -> RuleList:
        sample = thin(examples, MOST_ROWS, rng)
        augmented = teach(sample, rng)
        price = _price(sample, augmented.noise) / float(self.detail)
        rule_list = _search(augmented, price, caps, _budget(sample), rng)
        # Where only a sample was searched, all the real rows place a threshold more exactly.
        judged = augmented.examples if sample is examples else examples
        slack = SLACK * price * examples.class_weights().sum()
        return supported(examples, polish(judged, rule_list, slack))


def _tested_by_ripper(examples: Examples, rng: Generator) -> set[int]:
    """Among very many useless columns, random trees miss some that an exact search finds."""
    rule_list = Ripper().learn(thin(examples, RIPPER_ROWS, rng), Caps(), rng).rule_list
    assert rule_list is not None
    return {test.column for rule in rule_list.rules for test in rule.body}


def _renumbered(rule: CodedRule, columns: list[int]) -> CodedRule:
    return CodedRule(tuple(t._replace(column=columns[t.column]) for t in rule.body), rule.label)


def _price(examples: Examples, noise: float) -> float:
    """The share of the rows that a condition must put right.

    Chance gains grow as the root of the number of noisy rows, and shrink with more classes.
    Where the teachers hardly beat the commonest class, most gains are chance.
    """
    class_weights = examples.class_weights()
    n_rows, n_classes = perplexity(examples.weights), max(2, perplexity(class_weights))
    rows = BASE_PRICE * math.sqrt(min(n_rows, BASE_ROWS)) + NOISE_PRICE * math.sqrt(noise * n_rows)
    default_error = 1 - class_weights.max() / class_weights.sum()
    unexplained = noise / default_error if noise < default_error else 1
    return rows / n_rows * math.sqrt(2 / n_classes) * (1 + UNEXPLAINED_PRICE * unexplained**4)


def _budget(examples: Examples) -> Budget:
    return Budget(SWEEPS, min(max(WORK_PER_ROW * examples.n_rows, LEAST_WORK), MOST_WORK))


def _search(
    augmented: Augmented, price: float, caps: Caps, budget: Budget, rng: Generator
) -> RuleList:
    matrix = make_bit_matrix(augmented.examples, augmented.tests)
    objective = Objective(weight_of(price), most_rules=caps.rules, most_conditions=caps.conditions)
    defaults = np.resize(augmented.examples.commonest(), STARTS)
    solution, _ = anneal(matrix, objective, defaults, budget, rng)
    return solution.rule_list(augmented.examples, augmented.tests)
