"""Pruning one rule: the measures that judge it on the pruning rows, and the cuts that they guide.

A measure is a function of the positives and negatives that a rule covers (p, n), out of all the
pruning rows (P, N). Higher is better, and it is defined for a rule that covers nothing.
The trace words each by its function's name, in `steps.py`.
"""

from collections.abc import Callable

from symrules.learners.arrays import Bits
from symrules.learners.covering import steps
from symrules.learners.covering.coverage import Spans
from symrules.learners.covering.task import Task

Measure = Callable[[float, float, float, float], float]


def accuracy(p: float, n: float, P: float, N: float) -> float:
    """IREP's measure, and RIPPER's while it optimises."""
    return (p + N - n) / (P + N) if P + N else 0.0


def margin(p: float, n: float, P: float, N: float) -> float:
    """IREP*'s measure."""
    return (p - n) / (p + n) if p + n else 0.0


def precision(p: float, n: float, P: float, N: float) -> float:
    """RIPPER's measure while it adds rules, with Laplace's correction."""
    return (p + 1) / (p + n + 2)


def prune_final_tests(
    task: Task, body: Spans, rows: Bits, measure: Measure, *, may_empty: bool = False
) -> Spans:
    """The best prefix of a body, and the shortest of equals.

    The empty prefix, if it may win, is judged by `precision` whatever the measure.
    """
    (P, N), *counts = task.prefix_counts(body, rows)
    if not counts or P + N == 0:
        return body
    values = {0: precision(P, N, P, N)} if may_empty else {}
    for length, (p, n) in enumerate(counts, 1):
        values[length] = measure(p, n, P, N)
    length = max(values, key=values.__getitem__)
    steps.pruned(task, body, rows, measure.__name__, values, length)
    return body[:length]


def prune_last_test(task: Task, body: Spans, rows: Bits, measure: Measure) -> Spans:
    """A body without its last test, again and again while that does no harm."""
    (P, N), *counts = task.prefix_counts(body, rows)
    values = {length: measure(p, n, P, N) for length, (p, n) in enumerate(counts, 1)}
    length = len(body)
    while P + N and length > 1 and values[length - 1] >= values[length]:
        length -= 1
    steps.pruned(task, body, rows, measure.__name__, values, length)
    return body[:length]
