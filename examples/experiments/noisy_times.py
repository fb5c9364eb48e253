"""Cohen (1995): how the time to learn grows with the rows of a noisy table."""

import time

import numpy as np
import polars as pl
from protocol import parse_arguments, plot_lines, show

from symrules import (
    C45RulesClassifier,
    GrowClassifier,
    IREPClassifier,
    REPClassifier,
    RipperClassifier,
)

LEARNERS = {
    "REP": REPClassifier(),
    "Grow": GrowClassifier(),
    "IREP": IREPClassifier(),
    "C4.5rules": C45RulesClassifier(),
    "RIPPER": RipperClassifier(),
}


def seconds_to_fit(learner, n_rows):
    """The concept is ab + bcd + defg among 48 bits, and a fifth of the labels are flipped."""
    rng = np.random.default_rng(0)
    X = rng.random((n_rows, 48)) < 0.5
    y = X[:, :2].all(axis=1) | X[:, 1:4].all(axis=1) | X[:, 3:7].all(axis=1)
    y ^= rng.random(n_rows) < 0.2
    start = time.perf_counter()
    learner.fit(X, y)
    return time.perf_counter() - start


arguments = parse_arguments(__doc__, tables=False, plot=True)
sizes = [100, 200] if arguments.quick else [1000 * 2**doublings for doublings in range(6)]
for learner in LEARNERS.values():
    seconds_to_fit(learner, sizes[0])  # Loads the compiled code.
times = pl.DataFrame(
    {"learner": name, "rows": n_rows, "seconds": seconds_to_fit(learner, n_rows)}
    for name, learner in LEARNERS.items()
    for n_rows in sizes
)
show(times.pivot("rows", index="learner"), digits=3)
log_rows, log_seconds = pl.col("rows").log(), pl.col("seconds").log()
exponent = pl.cov(log_rows, log_seconds) / log_rows.var()
show(times.group_by("learner", maintain_order=True).agg(exponent=exponent), digits=2)
if arguments.plot:
    plot_lines(arguments.plot, times, "rows", "seconds", "learner", logarithmic=True)
