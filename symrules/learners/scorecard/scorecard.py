"""The steps of learning a scorecard, whose amounts add up to log-odds or to a number.

Matrix products run on one thread each. They are too small to gain from more, and their rounding
then cannot depend on the number of cores. The threads go to the teachers and the folds.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from symrules.errors import OptionError, quoted, suggestion
from symrules.learners.arrays import Floats
from symrules.learners.base import Caps
from symrules.learners.copies import distinct_examples
from symrules.learners.examples import Examples
from symrules.learners.sampling import branches, thin
from symrules.learners.scorecard.card import LOG_ODDS_PER_POINT, Scorecard
from symrules.learners.scorecard.cuts import HeldOut
from symrules.learners.scorecard.losses import LOGISTIC, SQUARED, Targets
from symrules.learners.scorecard.objective import Fit, Objective
from symrules.learners.scorecard.rounding import in_reading_order, polish, round_amounts
from symrules.learners.scorecard.search import search
from symrules.learners.scorecard.teachers import deal_folds
from symrules.learners.scorecard.teaching import MOST_TAUGHT, Lesson, teach, untaught
from symrules.learners.scorecard.terms import CONSTANT, Constraints
from symrules.learners.weights import relative_weights
from symrules.support.threads import in_threads

MOST_ROWS = 50_000  # A larger table is searched on a sample: faster, but blind to the rarest rules.
# Labels move this share of the way to their mean, so that a rule whose rows are all of one class
# gets a few hundred points at most.
SMOOTHING = 0.002
RAREST = 1e-9  # Under extreme weights, a class may all but vanish from a sample.
WEIGHT_DIGITS = 6  # More would change no rule but by chance.
N_FOLDS = 5
ENOUGH_HELD_OUT = 1000  # Rows of the rarer class. They give a recall to within about 3 in 100.


@dataclass(frozen=True)
class Settings:
    """What a user may ask of a scorecard.

    Attributes
    ----------
    detail
        Divides the price of a condition.
    min_rows
        The fewest rows that a rule may cover, whatever their weights.
    monotone
        By the name of an ordered column, 1 if the score may never fall as it rises, or -1 if the
        score may never rise.
    """

    detail: float = 1.0
    caps: Caps = field(default_factory=Caps)
    min_rows: int = 5
    monotone: Mapping[str, int] = field(default_factory=dict)


def learn_points(
    examples: Examples, positive: int, settings: Settings, rng: Generator
) -> Scorecard:
    """Whole points for the class with the index `positive`, against the rest."""
    with threadpool_limits(1, "blas"):
        return _learn_points(examples, positive, settings, branches(rng, 1)[0])


def learn_and_hold_out(
    examples: Examples, positive: int, settings: Settings, rng: Generator
) -> tuple[Scorecard, HeldOut]:
    """What `learn_points` gives, and points by cross-validation on as many folds as a cut needs."""
    is_positive = examples.labels == positive
    own, dealer, *for_folds = branches(rng, N_FOLDS + 2)
    distinct, places = distinct_examples(examples)
    folds = deal_folds(is_positive[distinct], N_FOLDS, dealer)[places]
    n_rare = int(np.bincount(is_positive, minlength=2).min())
    n_folds = min(math.ceil(N_FOLDS * ENOUGH_HELD_OUT / max(n_rare, 1)), N_FOLDS, len(distinct))

    def learn(fold: int | None) -> Scorecard:
        if fold is None:
            return _learn_points(examples, positive, settings, own)
        seen = examples.take(np.flatnonzero(folds != fold))
        scaled = replace(settings, min_rows=settings.min_rows * (N_FOLDS - 1) // N_FOLDS)
        return _learn_points(seen, positive, scaled, for_folds[fold])

    with threadpool_limits(1, "blas"):
        card, *others = in_threads(learn, [None, *range(n_folds)])
    parts = [np.flatnonzero(folds == fold) for fold in range(n_folds)]
    points = [other.scores(examples.take(part)) for other, part in zip(others, parts, strict=True)]
    rows = np.concatenate(parts)
    return card, HeldOut(np.concatenate(points), is_positive[rows], examples.weights[rows], rows)


def learn_amounts(examples: Examples, settings: Settings, rng: Generator) -> Scorecard:
    """Short decimal amounts for a numeric target, whose values are the examples' classes."""
    numbers = np.array(examples.classes, np.float64)
    low, high = float(numbers[examples.labels].min()), float(numbers[examples.labels].max())
    constraints = _constraints(examples, settings)
    if low == high:
        return Scorecard(low, {}, (low, high))
    sample = thin(_unscaled(examples), MOST_ROWS, rng)
    scale = max(abs(low), abs(high))  # Dividing by it keeps squares from overflowing.
    values = numbers[sample.labels] / scale
    mean = float(np.average(values, weights=sample.weights))
    spread = math.sqrt(np.average((values - mean) ** 2, weights=sample.weights)) or 1
    weights = _as_rows(sample.weights, np.ones(len(values)))
    targets = Targets((values - mean) / spread, weights, SQUARED)
    with threadpool_limits(1, "blas"):
        card = _learn(sample, targets, constraints, settings, mean * scale, spread * scale, rng)
    return replace(card, bounds=(low, high))


def _learn_points(
    examples: Examples, positive: int, settings: Settings, rng: Generator
) -> Scorecard:
    constraints = _constraints(examples, settings)
    labels = (examples.labels == positive).astype(np.int32)
    n_others, n_positive = np.bincount(labels, minlength=2).tolist()
    if not (n_others and n_positive):
        log_odds = math.log((n_positive + 1) / (n_others + 1))
        return Scorecard(float(round(log_odds / LOG_ODDS_PER_POINT)), {})
    # A sample of this size still holds the whole rarer class, and so most of the evidence.
    n_needed = round(min(n_others, n_positive) + math.sqrt(n_others * n_positive))
    binary = replace(_unscaled(examples), labels=labels, classes=(False, True))
    sample = thin(binary, min(max(n_needed, MOST_TAUGHT * 9 // 10), MOST_ROWS), rng)
    rate = np.average(sample.labels, weights=sample.weights).clip(RAREST, 1 - RAREST)
    values = sample.labels + SMOOTHING * (rate - sample.labels)
    targets = Targets(values, _as_rows(sample.weights, (values - rate) ** 2), LOGISTIC)
    return _learn(sample, targets, constraints, settings, 0.0, 1 / LOG_ODDS_PER_POINT, rng)


def _learn(
    examples: Examples,
    targets: Targets,
    constraints: Constraints,
    settings: Settings,
    origin: float,
    unit: float,
    rng: Generator,
) -> Scorecard:
    """A scorecard for `origin + unit * score`: from the real rows, then taught if that can help."""

    def fit_to(lesson: Lesson) -> tuple[Objective, Fit]:
        objective = Objective(lesson, constraints, settings.detail)
        return objective, polish(objective, search(objective, settings.caps, rng))

    objective, fit = fit_to(untaught(examples, targets))
    if lesson := teach(examples, targets, fit.scores, fit.n_conditions, rng):
        objective, fit = fit_to(lesson)
    amounts = round_amounts(objective, fit, origin, unit, whole=targets.loss is LOGISTIC)
    intercept = amounts.pop(CONSTANT)
    return Scorecard(intercept, in_reading_order(objective, amounts))


def _constraints(examples: Examples, settings: Settings) -> Constraints:
    places = {column.name: place for place, column in enumerate(examples.columns)}
    for name in settings.monotone:
        if name not in places:
            hint = suggestion(name, places)
            raise OptionError(f"no column {quoted(name)} to give a direction{hint}")
        if not examples.columns[places[name]].kind.is_ordered:
            raise OptionError(
                f"{quoted(name)} has no order, so no direction; give one to a number or a date"
            )
    directions = {places[name]: sign for name, sign in settings.monotone.items() if sign}
    return Constraints(examples, settings.min_rows, directions)


def _unscaled(examples: Examples) -> Examples:
    """With the same weights in any unit. Their last bits differ, and would break ties otherwise."""
    fractions, powers = np.frexp(relative_weights(examples))
    return replace(examples, weights=np.ldexp(fractions.round(WEIGHT_DIGITS), powers))


def _as_rows(weights: Floats, variances: Floats) -> Floats:
    """The weights on the scale where 1 is the evidence of one row (Kish's effective size)."""
    weights = weights / weights.max()
    return weights * (weights @ variances) / (weights**2 @ variances)
