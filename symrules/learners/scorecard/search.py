"""The search for a scorecard's terms: propose many, keep the best few, refit, and repeat."""

import numpy as np
from numpy.random import Generator

from symrules.learners.base import Caps
from symrules.learners.scorecard.losses import LOGISTIC
from symrules.learners.scorecard.objective import Fit, Objective
from symrules.learners.scorecard.proposals import Proposer
from symrules.learners.scorecard.selection import select
from symrules.learners.scorecard.terms import CONSTANT, Term

# The search makes so many rounds, fewer on many rows, and ends early after so many without a gain.
# More rounds, or more proposals in each, find better scorecards in more time.
FEWEST_ROUNDS, MOST_ROUNDS, ROWS_IN_ALL_ROUNDS, PATIENCE = 12, 20, 240_000, 3
N_PROPOSALS = 150
MOST_RULES = 200  # At any detail. Nobody reads more, and time grows with their square.
# The price starts this many times too high, and has fallen after this share of the rounds. So the
# rules that matter most come first, and are not imitated by many small ones.
FIRST_MARKUP, FALLEN_AT = 8.0, 0.3
# In log-odds. The quadratic exaggerates what a surprising row can gain, so its pull is limited,
# as in LogitBoost (Friedman, Hastie and Tibshirani 2000).
LONGEST_PULL = 4.0


def search(objective: Objective, caps: Caps, rng: Generator) -> Fit:
    """Terms with a low loss plus price, within the caps."""
    proposer = Proposer(objective, rng)
    fit = objective.fit([CONSTANT], np.array([objective.targets.base]))
    n_rounds = min(max(ROWS_IN_ALL_ROUNDS // len(objective.targets), FEWEST_ROUNDS), MOST_ROUNDS)
    last_gain = fallen = round(FALLEN_AT * n_rounds)
    for done in range(n_rounds):
        price = objective.price(fit) * FIRST_MARKUP ** max(0, 1 - done / fallen)
        revised = _best_of(_pool(proposer, objective, fit), objective, fit, price, caps)
        if revised.terms != fit.terms and revised.total(price) < fit.total(price):
            fit, last_gain = revised, max(done, last_gain)
        elif done - last_gain >= PATIENCE:
            break
    return fit


def _pool(proposer: Proposer, objective: Objective, fit: Fit) -> list[Term]:
    """The fit's terms, then new ones that are allowed."""
    pool = dict.fromkeys(fit.terms)
    for term in proposer.propose(fit):
        if term not in pool and objective.constraints.allow(term):
            pool[term] = None
        if len(pool) == len(fit.terms) + N_PROPOSALS:
            break
    return list(pool)


def _best_of(pool: list[Term], objective: Objective, fit: Fit, price: float, caps: Caps) -> Fit:
    """The best few of a pool that starts with the fit's terms, by the loss's quadratic there."""
    residuals, curvatures = objective.targets.derivatives(fit.scores)
    if objective.targets.loss is LOGISTIC:
        curvatures = np.maximum(curvatures, np.abs(residuals) / LONGEST_PULL)
    features, ridges = objective.features(pool), objective.ridges(len(pool))
    current = np.append(fit.coefficients, np.zeros(len(pool) - len(fit.terms)))
    descent = features @ residuals.astype(np.float32) - ridges * current
    features *= np.sqrt(curvatures).astype(np.float32)
    hessian = features @ features.T + np.diag(ridges)
    table = np.column_stack([hessian, hessian @ current + descent])
    costs = np.array([objective.constraints.cost(term) for term in pool])
    signs = np.array([objective.constraints.sign(term) for term in pool])
    most_rules = min(caps.rules, MOST_RULES)
    is_chosen = select(table, len(fit.terms), costs, signs, price, most_rules, caps.conditions)
    return objective.fit([pool[i] for i in np.flatnonzero(is_chosen)], table[is_chosen, -1])
