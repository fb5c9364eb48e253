"""How the benchmarks time a fit, from a data frame to a fitted estimator, and a command."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import polars as pl

import symrules
from symrules.learners.registry import LEARNERS

# A fit is repeated, and the best time kept, until it has run this often or for this long.
REPEATS = 3
PATIENCE_SECONDS = 20
COMMAND_SECONDS = 60
# A process inherits its parent's peak memory, so a small one stands between.
_LAUNCHER = f"""\
import resource, signal, subprocess, sys, time
start, quiet = time.perf_counter(), subprocess.DEVNULL
child = subprocess.Popen(sys.argv[1:], stdout=quiet, stderr=quiet)
signal.signal(signal.SIGALRM, lambda *_: child.kill())
signal.alarm({COMMAND_SECONDS})
status = child.wait()
seconds = time.perf_counter() - start if status in (0, 1) else "inf" if status == -9 else "nan"
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def fitting(learner: str, frame: pl.DataFrame, *, pandas: bool = False) -> Callable[[], object]:
    """A call that fits the learner of this name to a frame whose last column is the class."""
    _, class_name, options = LEARNERS[learner]
    estimator = getattr(symrules, f"{class_name.removeprefix('Points')}Classifier")(**options)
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


def run_command(
    arguments: list[str | Path], folder: str | Path, environment: dict[str, str] | None = None
) -> tuple[float, float]:
    """Seconds and peak megabytes. The seconds are NaN on a failure, and infinite if stopped."""
    command = sys.executable, "-c", _LAUNCHER, Path(sys.executable).with_name("symrules")
    output = subprocess.check_output(
        [*command, *arguments], cwd=folder, env=os.environ | (environment or {})
    )
    seconds, peak = map(float, output.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
