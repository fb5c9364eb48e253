"""Choosing how many leading tests to keep of each rule in a list, by the whole list's accuracy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.kernels import kernel
from symrules.learners.bitsets import Bits, unpack
from symrules.learners.covering.coverage import NO_TESTS, Spans, narrow
from symrules.learners.covering.task import Task

# Pairs of a row and a rule that one call of the kernel may try, so that Ctrl-C is heard.
_PAIRS_PER_CALL = 2**24


class SpanList(NamedTuple):
    """Bodies with their classes, and the default class."""

    rules: list[tuple[Spans, int]]
    default: int


class Prefixes:
    """A rule list whose rules can be cut short, with what each possible change would gain.

    Rule i keeps its first `lengths[i]` tests; the length `absent` stands for leaving it out.
    After a change, only the rows that enter or leave the changed rule are looked at again.
    """

    def __init__(
        self,
        rule_list: SpanList,
        codes: NDArray[Any],
        labels: NDArray[np.int32],
        weights: NDArray[np.float64],
        rows: Bits,
        *,
        present: bool = True,
    ) -> None:
        self._rule_list, self._rows, self._data = rule_list, rows, (codes, labels, weights)
        bodies = [body for body, _ in rule_list.rules]
        self.full_lengths = np.array([len(body) for body in bodies], np.int64)
        self.absent = int(self.full_lengths.max(initial=0)) + 1
        self.lengths = self.full_lengths.copy() if present else np.full(len(bodies), self.absent)
        self.n_tests = np.arange(self.absent + 1) % self.absent  # By length.
        self._tests = np.concatenate([NO_TESTS, *bodies]), np.cumsum([0, *self.full_lengths])
        self._heads = np.array([label for _, label in rule_list.rules] + [rule_list.default])
        # By rule and the number of its tests passed: what deciding those rows gains over not.
        self._stakes = np.zeros((len(bodies), self.absent + 1))
        self._tally(rows, 1.0)

    @classmethod
    def of_class(
        cls, task: Task, bodies: Sequence[Spans], rows: Bits, *, present: bool
    ) -> "Prefixes":
        """Rules for a task's positives, judged on these rows."""
        labels = unpack(task.positives, task.examples.n_rows).astype(np.int32)
        rule_list = SpanList([(body, 1) for body in bodies], 0)
        return cls(rule_list, task.examples.codes, labels, task.weights, rows, present=present)

    def gains(self) -> NDArray[np.float64]:
        """By rule and new length: the weight of rows put right, less that of rows put wrong."""
        worth = self._stakes[:, ::-1].cumsum(axis=1)[:, ::-1]
        return worth - np.take_along_axis(worth, self.lengths[:, None], axis=1)

    def generalisations(self) -> NDArray[np.bool_]:
        """By rule and new length: whether that cuts tests off the rule, or brings a prefix in."""
        new = np.arange(self.absent + 1)
        return (new > 0) & (new < np.minimum(self.lengths, self.full_lengths + 1)[:, None])

    def simplifications(self) -> NDArray[np.bool_]:
        """By rule and new length: whether that cuts tests off a present rule, or deletes it."""
        changes = self.generalisations()
        changes[:, self.absent] = True
        changes[self.lengths == self.absent] = False
        return changes

    def tests_removed(self) -> NDArray[np.int64]:
        """By rule and new length: how many tests fewer the list would have."""
        return self.n_tests[self.lengths, None] - self.n_tests

    def make_best(self, allowed: NDArray[np.bool_], *scores: NDArray[Any]) -> bool:
        """Make the allowed change with the highest score, if any is allowed.

        Later scores break ties, and then the earliest rule wins.
        """
        rules, lengths = allowed.nonzero()
        if len(rules) == 0:
            return False
        for score in scores:
            values = np.broadcast_to(score, allowed.shape)[rules, lengths]
            is_best = values == values.max()
            rules, lengths = rules[is_best], lengths[is_best]
        self.change(rules[0], lengths[0])
        return True

    def change(self, rule: int, length: int) -> None:
        moved = self._cover(rule, self.lengths[rule]) ^ self._cover(rule, length)
        self._tally(moved, -1.0)
        self.lengths[rule] = length
        self._tally(moved, 1.0)

    def kept(self) -> SpanList:
        pairs = zip(self._rule_list.rules, self.lengths, strict=True)
        rules = [(body[:length], label) for (body, label), length in pairs if length < self.absent]
        return SpanList(rules, self._rule_list.default)

    def _cover(self, rule: int, length: int) -> Bits:
        if length == self.absent:
            return np.zeros_like(self._rows)
        rows = self._rows.copy()
        narrow(rows, self._data[0], self._rule_list.rules[rule][0][:length])
        return rows

    def _tally(self, rows: Bits, sign: float) -> None:
        indices = np.flatnonzero(unpack(rows, len(self._data[1])))
        step = _PAIRS_PER_CALL // len(self._heads) + 1
        for start in range(0, len(indices), step):
            _tally(
                indices[start : start + step], sign, *self._data, *self._tests, self._heads,
                self.lengths, np.empty_like(self.lengths), self._stakes,
            )  # fmt: skip


@kernel
def _tally(
    rows: NDArray[np.intp],
    sign: float,
    codes: NDArray[Any],
    labels: NDArray[np.int32],
    weights: NDArray[np.float64],
    tests: Spans,
    starts: NDArray[np.int64],
    heads: NDArray[np.int64],
    lengths: NDArray[np.int64],
    passed: NDArray[np.int64],
    stakes: NDArray[np.float64],
) -> None:
    """Add each row's stake to the rules that it reaches: those up to the one that decides it."""
    default = len(lengths)
    for row in rows:
        decider = runner_up = default
        for rule in range(default):
            test = starts[rule]
            while (
                test < starts[rule + 1]
                and tests[test, 1] <= codes[tests[test, 0], row] <= tests[test, 2]
            ):
                test += 1
            passed[rule] = test - starts[rule]
            if passed[rule] >= lengths[rule]:
                if decider < default:
                    runner_up = rule
                    break
                decider = rule
        weight = sign * (weights[row] if len(weights) else 1.0)
        for rule in range(min(decider + 1, default)):
            otherwise = heads[runner_up if rule == decider else decider]
            stake = int(heads[rule] == labels[row]) - int(otherwise == labels[row])
            stakes[rule, passed[rule]] += stake * weight
