"""RECLA's trials: the cross-validated error of treating a target's intervals as classes."""

from collections.abc import Callable
from dataclasses import replace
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


def targets_of(examples: Examples) -> Targets:
    return Targets.of(np.array(examples.classes), examples.class_weights())


def by_interval(examples: Examples, cuts: Floats) -> Examples:
    """The rows relabelled: the classes are now the medians of the intervals that have rows."""
    parts = [part for part in targets_of(examples).parts(cuts) if len(part.values)]
    intervals = np.searchsorted([part.values[-1] for part in parts], examples.classes)
    medians = tuple(part.median() for part in parts)
    return replace(examples, labels=intervals.astype(np.int32)[examples.labels], classes=medians)


class CrossValidator:
    """Runs a classifier's trials on one set of folds, and each grouping of the targets once."""

    def __init__(
        self,
        examples: Examples,
        folds: Integers,
        measure: str,
        parallel: Parallel,
        predict: Predict,
    ) -> None:
        self._examples, self._folds, self._loss = examples, folds, LOSSES[measure]
        self._parallel, self._predict = parallel, predict
        self._targets = targets_of(examples)
        self._truth = np.array(examples.classes)[examples.labels]
        self._trials: dict[bytes, Trial] = {}

    def trial(self, cuts: Floats) -> Trial:
        grouping = self._targets.bounds(cuts).tobytes()
        if grouping not in self._trials:
            self._trials[grouping] = self._run(cuts)
        return self._trials[grouping]._replace(cuts=cuts.tolist())

    def _run(self, cuts: Floats) -> Trial:
        held_out = [self._folds == fold for fold in range(self._folds.max() + 1)]
        jobs = (delayed(_guess)(self._predict, self._examples, cuts, mask) for mask in held_out)
        guesses = np.empty_like(self._truth)
        for mask, guessed in zip(held_out, self._parallel(jobs), strict=True):
            guesses[mask] = guessed
        weights, intervals = self._examples.weights, cuts.searchsorted(self._truth)
        losses = weights * self._loss(self._truth, guesses)
        interval_errors = np.bincount(intervals, losses) / np.bincount(intervals, weights)
        medians = [part.median() for part in self._targets.parts(cuts)]
        error = float(losses.sum() / weights.sum())
        return Trial(cuts.tolist(), medians, interval_errors.tolist(), error)


def _guess(predict: Predict, examples: Examples, cuts: Floats, is_held_out: Flags) -> Floats:
    training = by_interval(examples.take(np.flatnonzero(~is_held_out)), cuts)
    return predict(training, examples.take(np.flatnonzero(is_held_out)))
