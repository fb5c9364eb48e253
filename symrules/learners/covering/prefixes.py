"""How many leading tests REP and Grow keep of each rule, by the accuracy of the whole set."""

from collections.abc import Sequence

import numpy as np

from symrules.learners.arrays import Array, Bits, Flags, Floats, Integers
from symrules.learners.bitsets import unpack
from symrules.learners.covering import steps
from symrules.learners.covering.coverage import NO_TESTS, Clause, Spans
from symrules.learners.covering.task import Task
from symrules.support.kernels import kernel

# Pairs of a row and a rule that one call of the kernel may try, so that Ctrl-C is heard.
_PAIRS_PER_CALL = 2**24


class Prefixes:
    """One class's rules, which can be cut short, with what each change would gain on some rows.

    Rule i keeps its first `lengths[i]` tests; the length `absent` stands for leaving it out.
    After a change, only the rows that enter or leave the changed rule are looked at again.
    """

    def __init__(self, task: Task, bodies: Sequence[Spans], rows: Bits, *, present: bool) -> None:
        self._task, self._bodies, self._rows = task, bodies, rows
        self.full_lengths = np.array([len(body) for body in bodies], np.int64)
        self.absent = int(self.full_lengths.max(initial=0)) + 1
        self.lengths = self.full_lengths.copy() if present else np.full(len(bodies), self.absent)
        self.n_tests = np.append(np.arange(self.absent), 0)  # By length.
        self._tests = np.concatenate([NO_TESTS, *bodies]), np.cumsum([0, *self.full_lengths])
        weights = task.weights if len(task.weights) else 1.0
        self._row_gains = np.where(unpack(task.positives, task.examples.n_rows), weights, -weights)
        # By rule and number of its tests passed: the gain of the rows that no other rule covers.
        self._stakes = np.zeros((len(bodies), self.absent + 1))
        self._tally(rows, 1.0)

    def gains(self) -> Floats:
        """By rule and new length: the weight of rows put right, less that of rows put wrong."""
        worth = self._stakes[:, ::-1].cumsum(axis=1)[:, ::-1]
        return worth - np.take_along_axis(worth, self.lengths[:, None], axis=1)

    def generalisations(self) -> Flags:
        """By rule and new length: whether that cuts tests off the rule, or brings a prefix in."""
        new = np.arange(self.absent + 1)
        return (new > 0) & (new < np.minimum(self.lengths, self.full_lengths + 1)[:, None])

    def simplifications(self) -> Flags:
        """By rule and new length: whether that cuts tests off a present rule, or deletes it."""
        changes = self.generalisations()
        changes[:, self.absent] = True
        changes[self.lengths == self.absent] = False
        return changes

    def tests_removed(self) -> Integers:
        """By rule and new length: how many tests fewer the list would have."""
        return self.n_tests[self.lengths, None] - self.n_tests

    def make_best(self, allowed: Flags, gains: Floats, *tie_breaks: Array) -> bool:
        """Make the allowed change with the highest gain, if any is allowed.

        On a tie the highest of each tie-break wins in turn, and then the earliest rule.
        """
        rules, lengths = allowed.nonzero()
        if len(rules) == 0:
            return False
        for score in (gains, *tie_breaks):
            values = np.broadcast_to(score, allowed.shape)[rules, lengths]
            is_best = values == values.max()
            rules, lengths = rules[is_best], lengths[is_best]
        rule, length = rules[0], lengths[0]
        gain = gains[rule, length]
        steps.changed(self._task, self._bodies[rule], self.lengths[rule], length, gain)
        self.change(rule, length)
        return True

    def change(self, rule: int, length: int) -> None:
        moved = self._cover(rule, self.lengths[rule]) ^ self._cover(rule, length)
        self._tally(moved, -1.0)
        self.lengths[rule] = length
        self._tally(moved, 1.0)

    def kept(self) -> list[Clause]:
        pairs = zip(self._bodies, self.lengths, strict=True)
        return [self._task.clause(body[:length]) for body, length in pairs if length < self.absent]

    def _cover(self, rule: int, length: int) -> Bits:
        if length == self.absent:
            return np.zeros_like(self._rows)
        return self._task.passing(self._bodies[rule][:length], self._rows)

    def _tally(self, rows: Bits, sign: float) -> None:
        indices = np.flatnonzero(unpack(rows, len(self._row_gains)))
        step = _PAIRS_PER_CALL // (len(self._bodies) + 1) + 1
        for start in range(0, len(indices), step):
            _tally(
                indices[start : start + step], sign, self._task.examples.codes, self._row_gains,
                *self._tests, self.lengths, np.empty_like(self.lengths), self._stakes,
            )  # fmt: skip


@kernel
def _tally(
    rows: Integers,
    sign: float,
    codes: Array,
    row_gains: Floats,
    tests: Spans,
    starts: Integers,
    lengths: Integers,
    passed: Integers,
    stakes: Floats,
) -> None:
    """Add each row's gain to the only rule that covers it or, if none does, to every rule."""
    for row in rows:
        n_covering, first, stop = 0, 0, len(lengths)
        for rule in range(len(lengths)):
            test, end = starts[rule], starts[rule + 1]
            while test < end and tests[test, 1] <= codes[tests[test, 0], row] <= tests[test, 2]:
                test += 1
            passed[rule] = test - starts[rule]
            if passed[rule] >= lengths[rule]:
                n_covering, first, stop = n_covering + 1, rule, rule + 1
                if n_covering > 1:
                    break
        if n_covering <= 1:
            for rule in range(first, stop):
                stakes[rule, passed[rule]] += sign * row_gains[row]
