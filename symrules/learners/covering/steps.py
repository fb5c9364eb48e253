"""The steps of the covering learners in words. p and n count positive and negative rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Protocol

from symrules.learners.arrays import Bits, Flags
from symrules.learners.covering.coverage import Clause, Spans, tests_of
from symrules.learners.examples import Examples
from symrules.learners.trace import class_text, step, tests_text, weight_text
from symrules.support.wording import counted

_VALUES = {"accuracy": "(p+N-n)/(P+N)", "margin": "(p-n)/(p+n)", "precision": "(p+1)/(p+n+2)"}


class _Task(Protocol):
    @property
    def examples(self) -> Examples: ...
    def count(self, rows: Bits) -> tuple[float, float]: ...
    def prefix_counts(self, body: Spans, rows: Bits) -> list[list[float]]: ...


def _text(task: _Task, body: Spans) -> str:
    return tests_text(task.examples, tests_of(task.examples, body))


def _counts(p: float, n: float) -> str:
    return f"p={weight_text(p)} n={weight_text(n)}"


@step
def stage(title: str) -> Iterator[str]:
    yield title


@step
def class_begun(task: _Task, label: int, rows: Bits) -> Iterator[str]:
    yield f"Class {class_text(task.examples, label)} against the rest: {_counts(*task.count(rows))}"


@step
def class_ended(task: _Task, label: int, clauses: Sequence[Clause]) -> Iterator[str]:
    yield f"Class {class_text(task.examples, label)} has {counted(len(clauses), 'rule')}"
    for clause in clauses:
        yield f"  {_text(task, clause.body)}"


@step
def default_chosen(examples: Examples, label: int) -> Iterator[str]:
    yield f"Default class: {class_text(examples, label)}"


@step
def split(task: _Task, growing: Bits, pruning: Bits) -> Iterator[str]:
    grow, prune = (_counts(*task.count(rows)) for rows in (growing, pruning))
    yield f"  split: grow set {grow}, prune set {prune}"


@step
def grown(
    task: _Task, body: Spans, n_given: int, rows: Bits, gain: Callable[..., float]
) -> Iterator[str]:
    counts = task.prefix_counts(body, rows)[n_given:]
    start = _text(task, body[:n_given]) if n_given else "the empty rule"
    yield f"    grow from {start}: {_counts(*counts[0])}"
    for place, (before, after) in enumerate(pairwise(counts), n_given):
        test = _text(task, body[place : place + 1])
        yield f"      add {test}: {_counts(*after)}, gain {gain(*before, *after):.3f}"


@step
def pruned(
    task: _Task, body: Spans, rows: Bits, value: str, values: Mapping[int, float], length: int
) -> Iterator[str]:
    """`values` has the value of each prefix that was judged, by its length."""
    counts = task.prefix_counts(body, rows)
    P, N = map(weight_text, counts[0])
    yield f"    prune {_text(task, body)}, by {_VALUES[value]} with P={P} N={N}"
    for size, worth in values.items():
        other = "" if size or value == "precision" else f", by {_VALUES['precision']}"
        yield f"      {counted(size, 'test')}: {_counts(*counts[size])}, value {worth:.3f}{other}"
    yield f"      pruned away: {_text(task, body[length:]) if length < len(body) else 'nothing'}"


@step
def judged(p: float, n: float) -> Iterator[str]:
    if p + n:
        yield f"    error rate {n / (p + n):.1%}: {_counts(p, n)}"


@step
def measured(theory: float, before: float, after: float, excess: float) -> Iterator[str]:
    yield (
        f"    description length: the rule costs {theory:.2f} bits, and exceptions go from "
        f"{before:.2f} to {after:.2f}; now {excess:.2f} above the shortest so far"
    )


@step
def added(task: _Task, clause: Clause, p_left: float) -> Iterator[str]:
    yield f"    keep the rule {_text(task, clause.body)}; positives left: {weight_text(p_left)}"


@step
def stopped() -> Iterator[str]:
    yield "    discard the rule, and stop"


@step
def reconsidered(task: _Task, position: int, clause: Clause) -> Iterator[str]:
    yield f"  rule {position + 1}, to revise and then to replace: {_text(task, clause.body)}"


@step
def dropped(position: int) -> Iterator[str]:
    yield f"  no positives are left, so rule {position + 1} and any after it are dropped"


@step
def compared(
    task: _Task, rivals: Mapping[str, Clause], bits: Mapping[str, float], best: str
) -> Iterator[str]:
    for name, length in bits.items():
        yield f"    {name} {_text(task, rivals[name].body)}: description length {length:.2f}"
    yield f"    keep the {best}" + ("" if bits else ": the revision and replacement equal it")


@step
def swept(
    task: _Task,
    clauses: Sequence[Clause],
    harmful: Flags,
    total: Callable[[Sequence[Clause]], float],
) -> Iterator[str]:
    yield f"Delete rules that lengthen the description ({total(clauses):.2f} bits) or mostly err"
    for clause, goes in zip(clauses, harmful, strict=True):
        if goes:
            yield f"  delete {_text(task, clause.body)}"
    kept = [clause for clause, goes in zip(clauses, harmful, strict=True) if not goes]
    yield f"  {counted(len(kept), 'rule')} left, with description length {total(kept):.2f}"


@step
def changed(task: _Task, body: Spans, old: int, new: int, gain: float) -> Iterator[str]:
    """A length beyond the body's stands for leaving the rule out."""
    if new > len(body):
        change = f"delete {_text(task, body[:old])}"
    elif old > len(body):
        change = f"add {_text(task, body[:new])}"
    else:
        change = f"prune {_text(task, body[:old])} to {_text(task, body[:new])}"
    yield f"  {change}; errors saved on the prune set: {weight_text(gain)}"
