"""Separate and conquer: a class at a time, rarest first, and within it a rule at a time."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Bits
from symrules.learners.base import Caps, Learned, Learner
from symrules.learners.bitsets import all_rows, pack
from symrules.learners.covering import steps
from symrules.learners.covering.coverage import Clause, Spans, tests_of
from symrules.learners.covering.growing import Grower, Growth
from symrules.learners.covering.holdout import Holdout
from symrules.learners.covering.task import Task
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import CodedRule, RuleList
from symrules.learners.trimming import within_caps
from symrules.learners.weights import row_weights


class CoveringLearner(Learner):
    """Learns rules for each class against the commoner ones, from the rarest up.

    Tests are `=` on categories, and `<=` or `>=` a value seen in training. Weights count only
    in proportion to each other: they are scaled to a mean of 1. A list that outgrows a cap loses
    the rules and final tests that the training rows miss least.
    """

    has_steps = True

    def learn(self, examples: Examples, caps: Caps, rng: Generator) -> Learned:
        # Stopping at the caps would spend them all on the rarest classes, which come first.
        rule_list = cover_classes(examples, self._learn_class, self._growth(), rng)
        return Learned(within_caps(examples, rule_list, caps))

    def _growth(self) -> Growth:
        return Growth()

    def _learn_class(self, task: Task) -> list[Clause]:
        raise NotImplementedError


def cover_classes(
    examples: Examples, learn_class: Callable[[Task], list[Clause]], growth: Growth, rng: Generator
) -> RuleList:
    """Rules for each class against the commoner ones; the commonest is the default."""
    weights = row_weights(examples)
    totals = np.bincount(examples.labels, weights if len(weights) else None)
    *order, default = (label for label in totals.argsort(kind="stable").tolist() if totals[label])
    grower, holdout = Grower(examples, weights, growth), Holdout(rng)
    rows, remaining = all_rows(examples), totals.sum()
    rules: list[CodedRule] = []
    for label in order:
        positives, share = pack(examples.labels == label), float(totals[label] / remaining)
        task = Task(examples, rows, positives, share, weights, grower, holdout)
        steps.class_begun(task, label, rows)
        clauses = learn_class(task)
        steps.class_ended(task, label, clauses)
        if not all(len(clause.body) for clause in clauses):
            default = label  # A rule without tests takes every row that is left.
            break
        rules += [CodedRule(tests_of(examples, clause.body), label) for clause in clauses]
        rows, remaining = task.uncovered(clauses), remaining - totals[label]
    steps.default_chosen(examples, default)
    return RuleList(rules, default)


def cover_positives(
    task: Task, rows: Bits, next_rule: Callable[[Bits], Clause | None]
) -> Iterator[Clause]:
    """Ask for a rule on the rows left and remove those that it covers, while positives remain.

    It also ends if there is no rule, or one that covers no positive.
    """
    p_left, _ = task.count(rows)
    while p_left and (clause := next_rule(rows)):
        rows = rows & ~clause.cover
        p_before, (p_left, _) = p_left, task.count(rows)
        if p_left == p_before:
            break
        steps.added(task, clause, p_left)
        yield clause
    if p_left:
        steps.stopped()


def overfit(task: Task, growing: Bits) -> list[Spans]:
    """Unpruned rules for all the positives of these rows that tests can set apart."""

    def next_rule(rows: Bits) -> Clause | None:
        body = task.grow(rows, rows)
        return task.clause(body) if len(body) else None

    steps.stage("Overfit the grow set")
    return [clause.body for clause in cover_positives(task, growing, next_rule)]
