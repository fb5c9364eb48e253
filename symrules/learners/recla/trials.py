"""RECLA's trials: the cross-validated error of treating a target's intervals as classes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from symrules.learners.arrays import Flags, Floats, Integers
from symrules.learners.examples import Examples
from symrules.learners.recla.intervals import Targets

# Learns from the first examples, whose classes are medians, and gives a number for each other.
Predict = Callable[[Examples, Examples], Floats]

LOSSES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "mae": lambda truth, guess: np.abs(truth - guess),
    "mse": lambda truth, guess: (truth - guess) ** 2,
    "mape": lambda truth, guess: 100 * np.abs((truth - guess) / truth),
}


class Trial(NamedTuple):
    """Intervals, with the mean loss of the held-out rows that truly lie in each, and of all."""

    cuts: list[float]
    medians: list[float]
    interval_errors: list[float]
    error: float


def targets_of(examples: Examples, values: Floats) -> Targets:
    """`values` are the classes as an array, which is too slow to make for every fold."""
    weights = examples.class_weights()
    present = np.flatnonzero(weights > 0)
    return Targets(values[present], weights[present])


def by_interval(examples: Examples, values: Floats, cuts: Floats) -> Examples:
    """The rows relabelled: the classes are now the medians of the intervals that have rows."""
    parts = [part for part in targets_of(examples, values).parts(cuts) if len(part.values)]
    intervals = np.searchsorted([part.values[-1] for part in parts], values)
    medians = tuple(part.median() for part in parts)
    return replace(examples, labels=intervals.astype(np.int32)[examples.labels], classes=medians)


@dataclass
class CrossValidator:
    """Runs a classifier's trials on one set of folds, and each grouping of the targets once."""

    examples: Examples
    folds: Integers
    measure: str
    parallel: Parallel
    predict: Predict

    def __post_init__(self) -> None:
        self._values = np.array(self.examples.classes)
        self._targets = targets_of(self.examples, self._values)
        self._truth = self._values[self.examples.labels]
        self._trials: dict[bytes, Trial] = {}

    def trial(self, cuts: Floats) -> Trial:
        grouping = self._targets.bounds(cuts).tobytes()
        if grouping not in self._trials:
            self._trials[grouping] = self._run(cuts)
        return self._trials[grouping]._replace(cuts=cuts.tolist())

    def _run(self, cuts: Floats) -> Trial:
        held_out = [self.folds == fold for fold in range(self.folds.max() + 1)]
        jobs = (
            delayed(_guess)(self.predict, self.examples, self._values, cuts, mask)
            for mask in held_out
        )
        guesses = np.empty_like(self._truth)
        for mask, guessed in zip(held_out, self.parallel(jobs), strict=True):
            guesses[mask] = guessed
        weights, intervals = self.examples.weights, cuts.searchsorted(self._truth)
        losses = weights * LOSSES[self.measure](self._truth, guesses)
        interval_errors = np.bincount(intervals, losses) / np.bincount(intervals, weights)
        medians = [part.median() for part in self._targets.parts(cuts)]
        error = float(losses.sum() / weights.sum())
        return Trial(cuts.tolist(), medians, interval_errors.tolist(), error)


def _guess(
    predict: Predict, examples: Examples, values: Floats, cuts: Floats, is_held_out: Flags
) -> Floats:
    training = by_interval(examples.take(np.flatnonzero(~is_held_out)), values, cuts)
    return predict(training, examples.take(np.flatnonzero(is_held_out)))
