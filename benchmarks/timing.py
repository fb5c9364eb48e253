"""How the benchmarks time a fit: from a data frame to a fitted estimator, kernels compiled."""

import time
import warnings
from collections.abc import Callable

import polars as pl

from symrules import estimators
from symrules.learners.registry import LEARNERS

# A fit is repeated, and the best time kept, until it has run this often or for this long.
REPEATS = 3
PATIENCE_SECONDS = 20


def fitting(learner: str, frame: pl.DataFrame, *, pandas: bool = False) -> Callable[[], object]:
    """A call that fits the learner of this name to a frame whose last column is the class."""
    _, class_name, options = LEARNERS[learner]
    estimator = getattr(estimators, f"{class_name}Classifier")(**options)
    X, y = frame[:, :-1], frame[:, -1]
    if pandas:
        X, y = X.to_pandas(), y.to_pandas()

    def fit() -> object:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return estimator.fit(X, y)

    return fit


def best_seconds(call: Callable[[], object]) -> float:
    call()  # Kernels are compiled for each width of code, so warm up on the rows themselves.
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < PATIENCE_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)
