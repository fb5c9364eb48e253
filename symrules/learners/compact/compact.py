"""The compact learner: a short rule list, annealed as a whole and taught by an ensemble."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from symrules.learners.base import (
    CLASS,
    DIRECTIONS,
    FLAG,
    NONE,
    Caps,
    Learned,
    Learner,
    between,
    option,
    whole,
)
from symrules.learners.compact.annealing import Budget, anneal
from symrules.learners.compact.bit_matrix import make_bit_matrix, weight_of
from symrules.learners.compact.candidates import MOST_COLUMNS, useful_columns
from symrules.learners.compact.chance import beats_chance, significant
from symrules.learners.compact.polishing import polish, supported
from symrules.learners.compact.sweeps import Objective
from symrules.learners.compact.teaching import teach
from symrules.learners.covering.ripper import Ripper
from symrules.learners.derived import sources_of
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import CodedRule, RuleList
from symrules.learners.sampling import perplexity, thin
from symrules.learners.weights import relative_weights
from symrules.learners.widening import widened
from symrules.schema import Label

MOST_ROWS = 65_000  # A larger table is searched on a sample: faster, but blind to the rarest rules.
RIPPER_ROWS = 10_000  # The sample on which RIPPER screens a wide table, for the same trade.
STARTS, SWEEPS = 4, 80  # More of either find better lists, in proportionally more time.
# The search's effort, in rows read. It cuts the search for a long list short.
LEAST_WORK, WORK_PER_ROW, MOST_WORK = 6e7, 6.5e3, 12e7
# The parts of `_price`. Higher prices give shorter lists, which miss more true detail.
BASE_PRICE, BASE_ROWS, NOISE_PRICE, UNEXPLAINED_PRICE = 0.023, 2500, 0.035, 2
CLASS_POWER = 0.65  # How fast the price falls with more classes.
HEAVY_PRICE = 1.0  # In rows of a heavy class. Lower admits rules on one or two of them.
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
    pairs
        Whether a test may compare two columns, or bound their sum, difference or ratio.
    min_rows
        The fewest training rows that a rule may decide, whatever their weights.
    monotone
        For two classes. By column, 1 if raising it may only turn an outcome into the positive
        class, or -1 if only out of it.
    positive
        The class that `monotone` speaks of; by default the rarer.
    """

    detail: float = option(1.0, between(0.001, 1000))
    pairs: bool = option(True, FLAG)
    min_rows: int = option(1, whole(1))
    monotone: Mapping[str, int] | None = option(None, DIRECTIONS | NONE)
    positive: Label | None = option(None, CLASS | NONE)

    def prepare(self, examples: Examples, rng: Generator) -> Examples:
        """No flags for gaps are needed, since the search tries those tests itself."""
        return widened(examples, self.monotone, self.pairs, rng)

    def learn(self, examples: Examples, caps: Caps, rng: Generator) -> Learned:
        examples = replace(examples, weights=relative_weights(examples))
        if not examples.columns or np.count_nonzero(examples.class_weights()) == 1:
            return Learned(RuleList([], examples.commonest()[0]))
        given = [place for place, column in enumerate(examples.columns) if not sources_of(column)]
        if len(given) <= MOST_COLUMNS and len(examples.columns) <= 2 * MOST_COLUMNS:
            return Learned(self._rule_list(examples, caps, rng))
        columns = useful_columns(examples, _tested_by_ripper(examples, rng), rng)
        rules, default = self._rule_list(examples.select(columns), caps, rng)
        return Learned(RuleList([_renumbered(rule, columns) for rule in rules], default))

    def _rule_list(self, examples: Examples, caps: Caps, rng: Generator) -> RuleList:
        sample = thin(examples, MOST_ROWS, rng)
        taught = teach(sample, rng)
        price = _price(examples, sample, taught.noise) / float(self.detail)
        # `supported` sees to a single row, at no cost to the search.
        fewest_rows = math.ceil(self.min_rows * sample.n_rows / examples.n_rows)
        objective = Objective(
            weight_of(price), 0.0, caps.rules, caps.conditions, fewest_rows * (fewest_rows > 1)
        )
        # Training names the positive class wherever there are directions.
        positive = examples.classes.index(self.positive) if examples.directions else 0
        matrix = make_bit_matrix(taught.examples, taught.tests, sample.n_rows, positive)
        defaults = np.resize(taught.examples.commonest(), STARTS).tolist()
        solution = anneal(matrix, objective, defaults, _budget(sample), rng)
        rough = solution.rule_list(taught.examples, taught.tests)
        # Where only a sample was searched, all the real rows place a threshold more exactly.
        judged = taught.examples if sample is examples else examples
        polished = polish(judged, rough, SLACK * price * examples.class_weights().sum())
        rule_list = supported(examples, polished, self.min_rows)
        if self.min_rows > 1 and len(rule_list.rules) < len(polished.rules):
            # Moving a threshold can take a rule just under the least support.
            rule_list = max(rule_list, supported(examples, rough, self.min_rows), key=_n_rules)
        if beats_chance(sample, taught.votes):
            return rule_list
        return significant(examples, rule_list)


def _n_rules(rule_list: RuleList) -> int:
    return len(rule_list.rules)


def _tested_by_ripper(examples: Examples, rng: Generator) -> set[int]:
    """Among very many useless columns, random trees miss some that an exact search finds."""
    rule_list = Ripper().learn(thin(examples, RIPPER_ROWS, rng), Caps(), rng).rule_list
    assert rule_list is not None
    return {test.column for rule in rule_list.rules for test in rule.body}


def _renumbered(rule: CodedRule, columns: list[int]) -> CodedRule:
    return CodedRule(tuple(t._replace(column=columns[t.column]) for t in rule.body), rule.label)


def _price(examples: Examples, sample: Examples, noise: float) -> float:
    """The share of the rows that a condition must put right.

    Chance gains grow as the root of the number of noisy rows, and shrink with more classes.
    Where the teachers hardly beat the commonest class, most gains are chance. Under uneven
    weights one heavy row is a large share, and must not pay for a rule by itself.
    """
    class_weights = sample.class_weights()
    n_rows, n_classes = perplexity(sample.weights), max(2, perplexity(class_weights))
    rows = BASE_PRICE * math.sqrt(min(n_rows, BASE_ROWS)) + NOISE_PRICE * math.sqrt(noise * n_rows)
    default_error = 1 - class_weights.max() / class_weights.sum()
    unexplained = noise / default_error if noise < default_error else 1
    price = (
        rows / n_rows * (2 / n_classes) ** CLASS_POWER * (1 + UNEXPLAINED_PRICE * unexplained**4)
    )
    shares = examples.weights / examples.weights.sum()
    excess = (shares**2).sum() - 1 / examples.n_rows
    return max(price, HEAVY_PRICE * excess * 2 / n_classes)


def _budget(examples: Examples) -> Budget:
    return Budget(SWEEPS, min(max(WORK_PER_ROW * examples.n_rows, LEAST_WORK), MOST_WORK))
