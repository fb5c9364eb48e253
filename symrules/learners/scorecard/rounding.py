"""The last touches for a reader: round thresholds, short amounts, and an order."""

import math

import numpy as np

from symrules.learners.arrays import Floats
from symrules.learners.compact.polishing import polish_bound
from symrules.learners.examples import Test
from symrules.learners.scorecard.objective import Fit, Objective
from symrules.learners.scorecard.terms import CONSTANT, SIDES, Term, rounded

SLACK = 0.2  # What a rounder threshold may cost, as a share of the price.
# An amount is rounded to at most this share of the change that would cost a price.
COARSEST = 0.7


def polish(objective: Objective, fit: Fit) -> Fit:
    """Move each threshold to the roundest value that does nearly as well as the best."""
    slack = SLACK * objective.price(fit)
    scores, polished = fit.scores, {CONSTANT: fit.coefficients[0]}
    for term, coefficient in zip(fit.terms[1:], fit.coefficients[1:], strict=True):
        others = scores - coefficient * objective.feature(term)
        for test in term.body:
            if test.operator in SIDES:
                term = _with_polished(objective, term, test, coefficient, others, slack)
        scores = others + coefficient * objective.feature(term)
        polished[term] = polished.get(term, 0) + coefficient
    return objective.fit(list(polished), np.array(list(polished.values())))


def _with_polished(
    objective: Objective, term: Term, test: Test, coefficient: float, others: Floats, slack: float
) -> Term:
    """The term with one bound polished, where `others` are the scores without the term."""
    rest, targets = term.without(test), objective.targets
    rows = np.flatnonzero(objective.design.covered(rest.body))
    values, without = targets.values[rows], others[rows]
    within = without + coefficient * objective.feature(rest)[rows]
    gains = targets.loss.of(values, without) - targets.loss.of(values, within)
    gains *= targets.weights[rows]
    # If the best bound leaves too few rows, the next try may only take in more.
    keeping = gains + objective.design.passes(test)[rows] * (np.abs(gains).sum() + 2 * slack)
    for each in gains, keeping:
        moved = rest.with_test(polish_bound(objective.examples, test, rows, each, slack))
        if term.centre != test.threshold:  # Only a hinge's centre goes with its bound.
            moved = moved._replace(centre=term.centre)
        if objective.constraints.allow(moved):
            return moved
    return term


def round_amounts(
    objective: Objective, fit: Fit, origin: float, unit: float, *, whole: bool
) -> dict[Term, float]:
    """Each term's amount in `origin + unit * score`, as a whole number or a short decimal.

    They are rounded one at a time, and those still free make up for each error as far as they can.
    The intercept goes last. Other terms that come to 0 are left out.
    """
    factors = unit / np.array([objective.spreads[term.column] for term in fit.terms])
    coefficients, covariance, amounts = fit.coefficients.copy(), np.linalg.inv(fit.hessian), {}
    price = objective.price(fit)
    coefficients[0] += origin / unit
    for index, term in reversed(list(enumerate(fit.terms))):
        exact, variance = coefficients[index] * factors[index], covariance[index, index]
        leeway = COARSEST * math.sqrt(2 * price * abs(variance)) * factors[index]
        amount = float(round(exact)) if whole else rounded(exact, leeway)
        amounts[term] = 0.0 if amount * (objective.constraints.sign(term) or 0) < 0 else amount
        influence = covariance[index] / variance
        coefficients += influence * (amounts[term] - exact) / factors[index]
        covariance = covariance - variance * np.outer(influence, influence)
    return {term: amount for term, amount in amounts.items() if amount or term == CONSTANT}


def in_reading_order(objective: Objective, amounts: dict[Term, float]) -> dict[Term, float]:
    """The rules grouped by the column that matters most in them, weightiest column first.

    In a group come the line, the rules on that column alone by their thresholds, then the others.
    """
    importance = np.zeros(len(objective.examples.columns))
    for term, amount in amounts.items():
        values = objective.design.values(term)
        importance[term.columns] += abs(amount) * np.abs(values - values.mean()).mean()
    ranks = np.argsort(-importance, kind="stable").argsort().tolist()

    def place(term: Term) -> tuple[object, ...]:
        columns = sorted(ranks[column] for column in term.columns)
        return columns[0], len(columns), columns, term.column is None, [t.code for t in term.body]

    def weightiest_first(body: tuple[Test, ...]) -> tuple[Test, ...]:
        return tuple(sorted(body, key=lambda test: ranks[test.column]))

    return {
        term._replace(body=weightiest_first(term.body)): amounts[term]
        for term in sorted(amounts, key=place)
    }
