"""The two losses of a score, and ridge regression under either by Newton's method."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Floats

# Of shape (n_features, n_rows). Single precision halves the time of their products.
Features = NDArray[np.floating[Any]]

_MOST_STEPS = 25
_TOLERANCE = 0.1  # In nats. Newton's last step takes nearly all that is left.
_LEAST_DISPERSION = 1e-3  # Of the variance. On exact data, less buys digits that nobody wants.


class Loss(Protocol):
    def mean(self, scores: Floats) -> Floats:
        """The target that each score predicts."""

    def score(self, means: Any) -> Any:
        """The inverse of `mean`."""

    def curvature(self, means: Floats) -> Floats:
        """The second derivative by the score. The first is the mean less the target."""

    def of(self, targets: Floats, scores: Floats) -> Floats:
        """Each row's loss."""


class Logistic:
    """Log loss. A score is the log-odds of the positive class, and a target lies from 0 to 1."""

    def mean(self, scores: Floats) -> Floats:
        return 0.5 + 0.5 * np.tanh(scores / 2)

    def score(self, means: Any) -> Any:
        return np.log(means / (1 - means))

    def curvature(self, means: Floats) -> Floats:
        return np.maximum(means * (1 - means), 1e-6)

    def of(self, targets: Floats, scores: Floats) -> Floats:
        return np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - targets * scores


class Squared:
    """Half the squared error, of a target that has been scaled to unit variance."""

    def mean(self, scores: Floats) -> Floats:
        return scores

    def score(self, means: Any) -> Any:
        return means

    def curvature(self, means: Floats) -> Floats:
        return np.ones_like(means)

    def of(self, targets: Floats, scores: Floats) -> Floats:
        return (targets - scores) ** 2 / 2


LOGISTIC, SQUARED = Logistic(), Squared()


@dataclass(frozen=True)
class Targets:
    """What the scores of some rows should predict, and how a miss is judged."""

    values: Floats
    weights: Floats
    loss: Loss

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @cached_property
    def base(self) -> float:
        """The best score for all rows at once."""
        return float(self.loss.score(self.mean))

    @cached_property
    def reducible_loss(self) -> float:
        """What perfect scores would save over the base."""
        perfect = self.values.clip(1e-9, 1 - 1e-9) if self.loss is LOGISTIC else self.values
        return max(self.total_loss(self.base) - self.total_loss(self.loss.score(perfect)), 1e-9)

    def losses(self, scores: Any) -> Floats:
        return self.weights * self.loss.of(self.values, scores)

    def total_loss(self, scores: Any) -> float:
        return float(self.losses(scores).sum())

    def derivatives(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each row's weighted residual, which is minus its gradient, and its curvature."""
        means = self.loss.mean(scores)
        return self.weights * (self.values - means), self.weights * self.loss.curvature(means)

    def dispersion(self, scores: Any) -> float:
        """The loss that makes one nat of likelihood: for a number, the variance of the errors."""
        if self.loss is LOGISTIC:
            return 1.0
        return max(2 * self.total_loss(scores) / self.weights.sum(), _LEAST_DISPERSION)


def fit_ridge(
    features: Features, targets: Targets, ridge: Floats, start: Floats, offset: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """The coefficients with the least loss plus `ridge * coefficient**2 / 2`, and the hessian.

    `offset` is added to every row's score.
    """

    def evaluate(coefficients: Floats) -> tuple[Floats, float]:
        scores = offset + coefficients.astype(features.dtype) @ features
        return scores, targets.total_loss(scores) + float(ridge @ coefficients**2) / 2

    coefficients, (scores, loss) = start, evaluate(start)
    for _ in range(_MOST_STEPS):
        residuals, curvatures = targets.derivatives(scores)
        scaled = features * np.sqrt(curvatures).astype(features.dtype)
        hessian = scaled @ scaled.T + np.diag(ridge)
        descent = features @ residuals.astype(features.dtype) - ridge * coefficients
        step = np.linalg.solve(hessian, descent)
        if targets.loss is SQUARED or step @ descent < _TOLERANCE:
            return coefficients + step, hessian
        # Far from the optimum, a full step can overshoot.
        while (trial := evaluate(coefficients + step))[1] > loss + _TOLERANCE:
            step /= 2
        coefficients, (scores, loss) = coefficients + step, trial
    return coefficients, hessian
