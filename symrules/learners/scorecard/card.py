"""A learned scorecard, first with coded tests and then in the conditions that people read."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Floats
from symrules.learners.base import Learned
from symrules.learners.decoding import condition_of
from symrules.learners.examples import Examples
from symrules.learners.scorecard.cuts import HeldOut
from symrules.learners.scorecard.terms import Design, Term
from symrules.rules import Arithmetic, Condition, Constant, Name

# The points that double the odds. With more, points grow long; with fewer, rounding loses accuracy.
DOUBLING = 20
LOG_ODDS_PER_POINT = math.log(2) / DOUBLING


@dataclass(frozen=True)
class Scorecard:
    """The intercept, plus each term times its amount, summed in order.

    For two classes these are whole points, and 0 is even odds. For a number they are short
    decimals, and the sum is kept within `bounds`.
    """

    intercept: float
    amounts: dict[Term, float]
    bounds: tuple[float, float] = (-math.inf, math.inf)

    def scores(self, examples: Examples) -> Floats:
        """For rows that are coded as those that it learned from."""
        design, scores = Design(examples), np.full(examples.n_rows, self.intercept)
        for term, amount in self.amounts.items():
            scores += amount * design.values(term)
        return scores.clip(*self.bounds)


@dataclass(frozen=True, kw_only=True)
class LearnedScorecard(Learned):
    """With the points of rows that were held out, if a cut is to be chosen."""

    card: Scorecard
    held_out: HeldOut | None = None


class Addition(NamedTuple):
    """`if body then score += amount`, times `factor` if there is one. The body may be `ALWAYS`."""

    body: Condition
    amount: float
    factor: Name | Arithmetic | None


def decode_scorecard(examples: Examples, card: Scorecard) -> list[Addition]:
    return [
        Addition(condition_of(examples, term.body), amount, _factor(examples, term))
        for term, amount in card.amounts.items()
    ]


def _factor(examples: Examples, term: Term) -> Name | Arithmetic | None:
    if term.column is None:
        return None
    name = Name(examples.columns[term.column].name)
    if not term.centre:
        return name
    return Arithmetic(name, "-" if term.centre > 0 else "+", Constant(abs(term.centre)))
