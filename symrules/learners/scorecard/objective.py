"""What the search minimises: a lesson's loss, a ridge on the amounts, and a price on conditions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symrules.data.table import NUMERIC_KINDS
from symrules.learners.arrays import Floats
from symrules.learners.derived import sources_of
from symrules.learners.scorecard.losses import LOGISTIC, SQUARED, Features, fit_ridge
from symrules.learners.scorecard.teaching import Lesson
from symrules.learners.scorecard.terms import Constraints, Design, Term, known, rounded

# A larger ridge shrinks the amounts of rules with few rows more. Taught points have many such
# rules. Elsewhere it would only make two copies of a strong rule look better than one.
RIDGE, TAUGHT_POINTS_RIDGE = 0.05, 0.3
# The parts of `Objective.price`. Higher prices give shorter scorecards, which miss more detail.
TESTS_PER_COLUMN, OUTLIER, FADING, BREVITY = 300, 0.75, 3, 0.019
USUAL_VARIANCE = 0.11  # That of a label with one positive row in eight, which pays `BREVITY`.
WIDEST = 1e100  # A column beyond this, or with a spread below its inverse, gets no line.


@dataclass(frozen=True)
class Fit:
    """Terms from `CONSTANT` on, with their best coefficients, and the scores that these give."""

    terms: list[Term]
    coefficients: Floats
    hessian: Floats
    scores: Floats
    loss: float
    n_conditions: int

    def total(self, price: float) -> float:
        return self.loss + price * self.n_conditions


class Objective:
    """Turns terms into features on a lesson's rows, fits them, and prices their conditions.

    `lines` has the plain line of each column that may have one, which needs a numeric target.
    A line's feature is in standard deviations of its column, which `spreads` has.
    """

    def __init__(self, lesson: Lesson, constraints: Constraints, detail: float) -> None:
        self.lesson, self.constraints, self.detail = lesson, constraints, detail
        self.examples, self.targets = lesson.examples, lesson.targets
        self.design = Design(lesson.examples)
        are_taught_points = lesson.is_taught and self.targets.loss is LOGISTIC
        self.ridge = TAUGHT_POINTS_RIDGE if are_taught_points else RIDGE
        self.lines: dict[int, Term] = {}
        self.spreads: dict[int | None, float] = {None: 1.0}
        for column, about in enumerate(self.examples.columns):
            if (
                self.targets.loss is SQUARED
                and about.kind in NUMERIC_KINDS
                and not sources_of(about)
            ):
                values = self.design.numbers(column)[self.design.passes(known(column))]
                if len(values) and np.abs(values).max() < WIDEST and np.ptp(values) > 1 / WIDEST:
                    self.spreads[column] = spread = float(values.std())
                    self.lines[column] = Term((), column, rounded(values.mean(), spread))

    def price(self, fit: Fit) -> float:
        """The loss that a condition must save: a part against chance, and a part for brevity.

        Among m useless tests the best gains about log(m) nats, or more if it can single out an
        outlier. That fades as the teachers' targets replace the real ones. The part for brevity
        grows as the root of what there is to learn. It is lower for a rare class, where a nat goes
        further in ranking the few rows that get flagged.
        """
        dispersion = max(self.lesson.dispersion, self.targets.dispersion(fit.scores))
        n_tests = TESTS_PER_COLUMN * max(len(self.examples.columns), 1)
        chance = max(
            math.log(n_tests) * dispersion, OUTLIER * self.targets.losses(fit.scores).max()
        )
        brevity = BREVITY * math.sqrt(self.targets.reducible_loss * dispersion)
        if self.targets.loss is LOGISTIC:
            brevity *= (self.targets.mean * (1 - self.targets.mean) / USUAL_VARIANCE) ** 0.25
        return (chance * self.lesson.observed**FADING + brevity) / self.detail

    def feature(self, term: Term) -> Features:
        return self.features([term])[0]

    def features(self, terms: Sequence[Term]) -> Features:
        features = np.empty((len(terms), self.design.n_rows), np.float32)
        for line, term in zip(features, terms, strict=True):
            values = self.design.values(term)
            line[:] = values if term.column is None else values / self.spreads[term.column]
        return features

    def ridges(self, n_terms: int) -> Floats:
        """The intercept is all but free."""
        return np.append(1e-9, np.full(n_terms - 1, self.ridge))

    def fit(self, terms: list[Term], start: Floats) -> Fit:
        """The best coefficients, after dropping each term that goes against a direction."""
        features, ridges = self.features(terms), self.ridges(len(terms))
        coefficients, hessian = fit_ridge(features, self.targets, ridges, start)
        agreement = coefficients * np.array([self.constraints.sign(term) for term in terms])
        if agreement[worst := int(agreement.argmin())] < 0:
            return self.fit(terms[:worst] + terms[worst + 1 :], np.delete(coefficients, worst))
        scores = (coefficients.astype(np.float32) @ features).astype(np.float64)
        loss = self.targets.total_loss(scores) + float(ridges @ coefficients**2) / 2
        return Fit(
            terms, coefficients, hessian, scores, loss, sum(map(self.constraints.cost, terms))
        )
