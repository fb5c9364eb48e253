"""The compact learner: a short rule list, annealed as a whole and taught by a forest."""

import math
from dataclasses import dataclass, replace

import numpy as np

from symrules.learners.base import Caps, Learned, Learner, between, option
from symrules.search.annealing import anneal
from symrules.search.board import lay_out, literal_test, weight_of
from symrules.search.decoding import decode
from symrules.search.examples import Examples
from symrules.search.polishing import polish, supported
from symrules.search.sampling import perplexity, thin
from symrules.search.teaching import screen_columns, teach

MOST_ROWS = 65_000
BASE_PRICE = 0.02
BASE_ROWS = 1000
NOISE_PRICE = 0.03
KPOW = 0.3
SLACK = 0.3


@dataclass(kw_only=True, eq=False, repr=False)
class CompactRules(Learner):
    """A short ordered rule list that minimises its errors plus a price for each condition.

    A forest labels synthetic rows near the real ones, and simulated annealing fits the whole
    list to both. The price follows from the number of rows and the forest's out-of-bag error.

    Parameters
    ----------
    detail
        Divides the price of a condition: 2 gives a longer list, and 0.5 a shorter one.
    """

    detail: float = option(1.0, between(0.001, 1000))

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        examples = replace(examples, weights=examples.weights / examples.weights.max())
        class_weights = examples.class_weights()
        if not examples.columns or np.count_nonzero(class_weights) == 1:
            return Learned(decode(examples, [], int(class_weights.argmax())))
        examples = screen_columns(examples, rng)
        sample = thin(examples, MOST_ROWS, rng)
        lesson = teach(sample, rng)
        price = _price(sample, lesson.noise) / self.detail

        board = lay_out(lesson.examples, lesson.tests)
        found, default = anneal(
            board, weight_of(board, price), int(caps.rules), int(caps.conditions), rng
        )
        rules = [
            ([literal_test(examples, lesson.tests, literal) for literal in literals], label)
            for literals, label in found
        ]

        judges = lesson.examples if sample is examples else examples
        rules = polish(judges, rules, default, SLACK * price * class_weights.sum())
        return Learned(decode(examples, supported(examples, rules), default))


def _price(examples: Examples, noise: float) -> float:
    """The share of the rows that a condition must put right."""
    n_rows, n_classes = perplexity(examples.weights), perplexity(examples.class_weights())
    rows = BASE_PRICE * math.sqrt(min(n_rows, BASE_ROWS)) + NOISE_PRICE * math.sqrt(noise * n_rows)
    return rows / n_rows * (2 / max(2, n_classes)) ** KPOW
