"""What the search learns from: the real rows and, on a small table, synthetic rows near them.

Fitting the teachers' probabilities on many rows, instead of the labels of a few, lets a scorecard
hold more rules than the real rows could vouch for one by one.
"""

from dataclasses import dataclass
from functools import partial
from operator import call

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Floats
from symrules.learners.examples import Examples
from symrules.learners.sampling import branches
from symrules.learners.scorecard.binning import Bins, bin_columns
from symrules.learners.scorecard.blends import with_blends
from symrules.learners.scorecard.losses import LOGISTIC, Targets
from symrules.learners.scorecard.teachers import boosted_trees, forest, kernel_model, stacked
from symrules.support.threads import in_threads

MOST_TAUGHT = 10_000  # With more real rows than this, teaching costs much time and adds little.
LEAST_EVIDENCE = 5.5  # In nats. Teachers that gain less on held-out rows may have learned noise.
EXACT = 0.99  # A scorecard that explains this share of the loss leaves nothing to teach.
# The nats by which each condition flatters a scorecard on its own rows, and the standard errors by
# which it must still lead the teachers. Lower values keep more short but overfitted scorecards.
OPTIMISM, CLEAR_LEAD = 4.0, 2.5
OWN = 0.25  # The share of a real row's target that is its own label, and not the teachers' view.
# The real rows' share of the weight starts at `LEAST_REAL`, and is halfway to 1 at `HALFWAY_ROWS`.
# More weight on them brings in their noise; less, the teachers' bias.
LEAST_REAL, HALFWAY_ROWS = 0.2, 8000


@dataclass(frozen=True)
class Lesson:
    """Rows and their `targets`, which together weigh as much as the real rows did.

    The labels and weights of `examples` play no part.

    Attributes
    ----------
    observed
        The share of the targets that comes from real labels, and so carries their noise.
    dispersion
        That of the teachers' held-out errors; 0 without teachers.
    """

    examples: Examples
    bins: Bins
    targets: Targets
    observed: float = 1.0
    dispersion: float = 0.0

    @property
    def is_taught(self) -> bool:
        return self.observed < 1


def untaught(examples: Examples, targets: Targets) -> Lesson:
    return Lesson(examples, bin_columns(examples), targets)


def teach(
    examples: Examples, targets: Targets, plain: Floats, size: int, rng: Generator
) -> Lesson | None:
    """None unless teachers can improve on the `plain` scores of an untaught scorecard of this size.

    Where the truth is a few sharp rules, that scorecard has them, and teachers only blur them.
    """
    if not examples.columns or len(targets) > MOST_TAUGHT or _is_exact(plain, targets):
        return None
    extended = with_blends(examples, targets.loss is not LOGISTIC, rng)
    bins, streams = bin_columns(extended), branches(rng, 3)
    teachers = (
        partial(forest, bins, targets, streams[0]),
        partial(boosted_trees, bins, targets, streams[1]),
        partial(kernel_model, extended, bins, targets, streams[2]),
    )
    opinions = np.array(list(in_threads(call, teachers)))
    if _evidence(opinions[:, : len(targets)].mean(axis=0), targets) < LEAST_EVIDENCE:
        return None
    scores = stacked(opinions, targets)
    if _is_clearly_better(plain, size, scores[: len(targets)], targets):
        return None
    return _mixed(extended, bins, targets, scores)


def _is_exact(scores: Floats, targets: Targets) -> bool:
    """Whether the scores part the classes, or explain nearly all of the loss."""
    saved = targets.total_loss(targets.base) - targets.total_loss(scores)
    part_classes = targets.loss is LOGISTIC and np.array_equal(scores > 0, targets.values > 0.5)
    return part_classes or saved > EXACT * targets.reducible_loss


def _evidence(scores: Floats, targets: Targets) -> float:
    """The nats by which held-out scores, or timid copies of them, beat the best constant."""
    copies = (targets.base + share * (scores - targets.base) for share in (0.25, 0.5, 1))
    gain = targets.total_loss(targets.base) - min(map(targets.total_loss, copies))
    return gain / targets.dispersion(targets.base)


def _is_clearly_better(plain: Floats, size: int, held_out: Floats, targets: Targets) -> bool:
    """A paired test, so that a lead which rests on a few outliers does not count."""
    leads = targets.losses(held_out) - targets.losses(plain)
    lead = leads.sum() - OPTIMISM * size * targets.dispersion(plain)
    return bool(lead > CLEAR_LEAD * leads.std() * np.sqrt(len(leads)))


def _mixed(examples: Examples, bins: Bins, targets: Targets, scores: Floats) -> Lesson:
    values, n_real, total = targets.loss.mean(scores).copy(), len(targets), targets.weights.sum()
    values[:n_real] += OWN * (targets.values - values[:n_real])
    real = LEAST_REAL + (1 - LEAST_REAL) * total / (total + HALFWAY_ROWS)
    synthetic = (1 - real) * total * examples.weights[n_real:]
    mixed = Targets(values, np.append(real * targets.weights, synthetic), targets.loss)
    return Lesson(examples, bins, mixed, real * OWN, targets.dispersion(scores[:n_real]))
