"""Three accurate models that nobody could read, and their stacked score.

A teacher learns from the first rows of the examples, which have targets, and scores all of them.
Its score for a row with a target is held out: it comes from models that never saw that row.
"""

import math

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Array, Floats, Integers
from symrules.learners.examples import Examples
from symrules.learners.sampling import draw
from symrules.learners.scorecard.binning import RARE, Bins
from symrules.learners.scorecard.losses import Targets, fit_ridge
from symrules.learners.scorecard.trees import add_trees

SEEN = 0.7  # The share of the rows that a tree learns from. The rest judge it.
# A node tries so many splits, times the root of the number of columns. Fewer give smoother scores.
FOREST_TRIES, BOOSTING_TRIES = 4, 3
# More trees, or a lower rate, steady the scores in more time. Depth lets columns interact, and a
# ridge shrinks the leaves that have few rows.
N_TREES, FOREST_DEPTH, FOREST_RIDGE = 150, 40, 0.1
N_FOLDS, BOOSTING_DEPTH, BOOSTING_RIDGE, RATE = 5, 4, 1.0, 0.1
ROUNDS_PER_CHECK, MOST_CHECKS = 10, 30  # Checked more often, boosting would stop by chance.
IDLE_TREES = 2  # Votes for the mean, so that no row gets a probability of 0 or 1.
RIDGES = 4.0 ** np.arange(2, -5, -1)  # Those that the kernel model tries, strongest first.
MOST_FEATURES, N_LANDMARKS = 300, 120  # The kernel model's time grows with the square of their sum.
NARROWNESS = 1.5  # Of the kernel. More follows finer curves, and more noise.
FARTHEST = 3  # In standard deviations. Outliers would tilt a line.
FLAG_SCALE = 1.5  # It sets the penalty on a category's coefficient, against that on a number's.
EQUALITY = 10.0  # In nats: how firmly stacking holds to equal shares.
_NEGLIGIBLE = 1e-6


def forest(bins: Bins, targets: Targets, rng: Generator) -> Floats:
    """Extremely randomised trees (Geurts, Ernst and Wehenkel 2006)."""
    is_seen = rng.random((N_TREES, len(targets))) < SEEN
    weights, sums = is_seen * targets.weights, np.zeros((N_TREES, bins.n_rows))
    shape = FOREST_DEPTH, _tries(bins, FOREST_TRIES), FOREST_RIDGE
    residuals = weights * (targets.values - targets.mean)
    add_trees(bins.of_rows, bins.is_ordered, residuals, weights, sums, *shape, rng)
    n_votes = np.full(bins.n_rows, N_TREES + IDLE_TREES)
    sums[:, : len(targets)] *= ~is_seen
    n_votes[: len(targets)] -= is_seen.sum(axis=0)
    return targets.loss.score(targets.mean + sums.sum(axis=0) / n_votes)


def boosted_trees(bins: Bins, targets: Targets, rng: Generator) -> Floats:
    """Gradient boosting on several folds at once, until the held-out loss stops falling."""
    rows, folds = np.arange(len(targets)), deal_folds(targets.values, N_FOLDS, rng)
    in_fold = (folds != np.arange(N_FOLDS)[:, None]) * targets.weights
    sums, least = np.zeros((N_FOLDS, bins.n_rows)), math.inf
    shape = BOOSTING_DEPTH, _tries(bins, BOOSTING_TRIES), BOOSTING_RIDGE
    for _ in range(MOST_CHECKS):
        for _ in range(ROUNDS_PER_CHECK):
            means = targets.loss.mean(targets.base + RATE * sums[:, : len(rows)])
            weights = in_fold * (rng.random(len(rows)) < SEEN)
            residuals = weights * (targets.values - means)
            curvatures = weights * targets.loss.curvature(means)
            add_trees(bins.of_rows, bins.is_ordered, residuals, curvatures, sums, *shape, rng)
        if (loss := targets.total_loss(targets.base + RATE * sums[folds, rows])) >= least:
            break
        least = loss
    return targets.base + RATE * np.append(sums[folds, rows], sums[:, len(rows) :].mean(axis=0))


def kernel_model(examples: Examples, bins: Bins, targets: Targets, rng: Generator) -> Floats:
    """Ridge regression on the columns, and on the likeness to some rows.

    The penalty is the one that does best by leave-one-out (Rad and Maleki 2020).
    """
    plain = _standard_features(examples, bins)
    likeness = _kernel_features(plain, targets, rng)
    features = np.vstack([np.ones(examples.n_rows), plain / math.sqrt(len(plain) or 1), likeness])
    known = features[:, : len(targets)].copy()
    coefficients, least, best = np.zeros(len(features)), math.inf, np.zeros(examples.n_rows)
    for ridge in RIDGES:
        penalties = np.full(len(features), ridge)
        coefficients, hessian = fit_ridge(known, targets, penalties, coefficients, targets.base)
        scores = targets.base + coefficients @ features
        residuals, curvatures = targets.derivatives(scores[: len(targets)])
        reach = (np.linalg.inv(hessian) @ known * known).sum(axis=0)
        scores[: len(targets)] -= residuals * reach / (1 - curvatures * reach)
        if (loss := targets.total_loss(scores[: len(targets)])) >= least:
            break
        least, best = loss, scores
    return best


def stacked(scores: Floats, targets: Targets) -> Floats:
    """The teachers' scores, a row each, weighted and calibrated by their held-out part."""
    mean = scores.mean(axis=0)
    # Corrections to the mean: a free shift, a nearly free stretch, and a lean to each teacher.
    features = np.vstack([np.ones_like(mean), mean - targets.base, scores - mean])
    ridge = np.append([1e-3, 1], np.full(len(scores), EQUALITY))
    ridge *= targets.dispersion(mean[: len(targets)])
    known, offset = features[:, : len(targets)], mean[: len(targets)]
    return mean + fit_ridge(known, targets, ridge, np.zeros(len(ridge)), offset)[0] @ features


def deal_folds(values: Floats, n_folds: int, rng: Generator) -> Integers:
    """A fold for each row, at random, with like values spread evenly over the folds."""
    return np.lexsort((rng.random(len(values)), values)).argsort() % n_folds


def _tries(bins: Bins, factor: int) -> int:
    return round(factor * math.sqrt(len(bins.codes)))


def _kernel_features(plain: Floats, targets: Targets, rng: Generator) -> Floats:
    """Features whose products are nearly a Gaussian kernel (Williams and Seeger 2001).

    They rest on a few landmark rows, among which unusual targets are favoured.
    """
    claims = targets.weights * np.sqrt(np.abs(targets.values - targets.mean))
    landmarks = np.unique(draw(claims, N_LANDMARKS, rng))
    norms = (plain**2).sum(axis=0)
    distances = norms + norms[landmarks, None] - 2 * plain[:, landmarks].T @ plain
    kernel = np.exp(-NARROWNESS * distances / max(distances.mean(), _NEGLIGIBLE))
    variances, axes = np.linalg.eigh(kernel[:, landmarks])
    is_kept = variances > _NEGLIGIBLE
    features = (axes[:, is_kept] / np.sqrt(variances[is_kept])).T @ kernel
    return features - features.mean(axis=1, keepdims=True)


def _standard_features(examples: Examples, bins: Bins) -> Floats:
    """The ordered columns, and flags for the commonest categories and gaps."""
    features, flags = list[Floats](), []
    for column, line in enumerate(bins.of_rows):
        counts = np.bincount(line)[: 1 if bins.is_ordered[column] else RARE]
        flags += [(-counts[place], column, place) for place in np.flatnonzero(counts)]
        if bins.is_ordered[column] and line.any() and len(features) < MOST_FEATURES:
            features.append(_standardised(examples.levels[column], examples.codes[column]))
    for _, column, place in sorted(flags)[: MOST_FEATURES - len(features)]:
        flag = bins.of_rows[column] == place
        features.append(FLAG_SCALE * (flag - flag.mean()))
    return np.array(features).reshape(-1, examples.n_rows)


def _standardised(levels: Floats, codes: Array) -> Floats:
    """With 0 for a gap, and for a value that is not finite."""
    values = np.append(np.nan, levels)[codes]
    is_finite = np.isfinite(values)
    values = np.where(is_finite, values, 0)
    values /= np.abs(values).max() or 1  # Or their squares could overflow.
    values -= is_finite * values.sum() / (is_finite.sum() or 1)
    return (values / (values.std() or 1)).clip(-FARTHEST, FARTHEST)
