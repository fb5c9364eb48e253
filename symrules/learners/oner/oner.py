"""1R: a rule for each value or interval of the one column that makes the fewest mistakes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from symrules.errors import OptionError, quoted, suggestion
from symrules.learners.arrays import Floats, Integers
from symrules.learners.base import NONE, Allowed, Caps, Learned, Learner, option, whole
from symrules.learners.decoding import condition_of
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.oner.buckets import Buckets, make_buckets
from symrules.learners.rule_lists import CodedRule, RuleList
from symrules.learners.thresholds import split_between
from symrules.learners.trace import condition_text, label_text, step, weight_text
from symrules.learners.weights import case_weights
from symrules.rules import Condition
from symrules.schema import Label
from symrules.support.collector import collector_paused
from symrules.support.threads import map_columns

_CLASSES = Allowed(
    "a list of classes, or their names joined by commas",
    lambda value: isinstance(value, list | tuple | np.ndarray | str),
)


@dataclass(kw_only=True, eq=False, repr=False)
class OneR(Learner):
    """1R, from R. C. Holte, "Very Simple Classification Rules Perform Well on Most Commonly Used
    Datasets", Machine Learning 11, 1993.

    Intervals are made as in Weka's OneR, with cuts halfway between values; a value on a cut goes
    to the right. A gap is one more value. Ties go to the earliest class and column. Unlike in
    Weka, a value never seen gets the commonest class, and if no column does better than that
    class there are no other rules. Under a cap, each column keeps only its most useful branches,
    and competes with those. Whole-number weights from 1 up count as repeated rows; any others are
    scaled to a mean of 1.

    After fitting, `attributes_` has an `Attribute` for each column that holds any value.

    Parameters
    ----------
    min_bucket
        The rows of its commonest class that an interval needs before the next may begin.
    class_order
        Classes in the order in which they win ties; any others follow.
    """

    has_steps = True

    min_bucket: int = option(6, whole(1))
    class_order: Sequence[Label] | str | None = option(None, _CLASSES | NONE)

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        examples, weights = self._reorder_classes(examples), case_weights(examples)
        default = int(np.bincount(examples.labels, weights if len(weights) else None).argmax())
        divide = partial(make_buckets, examples, weights, int(self.min_bucket), default)
        divisions = map_columns(
            divide, range(len(examples.columns)), examples.n_levels.max(initial=0)
        )
        attributes = tuple(
            Attribute(examples, column, levels, buckets)
            for column, (levels, buckets) in enumerate(zip(examples.levels, divisions, strict=True))
            if buckets.spans[-1, 1] != MISSING
        )
        best = max(attributes, key=lambda attribute: attribute.gain(caps), default=None)
        details = {"attributes": attributes}
        for attribute in attributes:
            _show_attribute(attribute)
        if best is None or best.gain(caps) == 0:
            _show_choice(None)
            return Learned(RuleList([], default), details, examples.classes)
        _show_choice(best)
        rule_list = RuleList(best.rules(examples, caps), default)
        return Learned(rule_list, details, examples.classes, best.decide(examples, caps))

    def _reorder_classes(self, examples: Examples) -> Examples:
        if (wanted := self.class_order) is None:
            return examples
        listed = map(str.strip, wanted.split(",")) if isinstance(wanted, str) else wanted
        first = [_index_of(label, examples.classes) for label in listed]
        order = list(dict.fromkeys([*first, *range(examples.n_classes)]))
        labels = np.argsort(order).astype(np.int32)[examples.labels]
        return replace(examples, labels=labels, classes=tuple(examples.classes[i] for i in order))


def _index_of(label: Any, classes: tuple[Label, ...]) -> int:
    if label in classes:
        return classes.index(label)
    name, names = str(label), [str(each) for each in classes]
    if name not in names:
        raise OptionError(f"class_order names no class {quoted(name)}{suggestion(name, names)}")
    return names.index(name)


class Branch(NamedTuple):
    """A rule of one column, with the training rows that it gets wrong and that it covers."""

    condition: Condition
    outcome: Label
    errors: float
    total: float


class Attribute:
    """A line of 1R's table: a column's `name`, its `errors` in `total` rows, and its `branches`.

    The branches are written out only when asked for, and no training row is kept for that.
    """

    def __init__(self, examples: Examples, column: int, levels: Floats, buckets: Buckets) -> None:
        self.name, self._column, self._buckets = examples.columns[column].name, column, buckets
        self._n_gaps = int(buckets.spans[0, 0] == MISSING)
        self._is_ordered = len(levels) > 0
        ends = levels[buckets.spans[self._n_gaps :].ravel() - 1] if self._is_ordered else levels
        self._outline = examples.outline(column, ends)

    @property
    def errors(self) -> float:
        return float(self._buckets.errors.sum())

    @property
    def total(self) -> float:
        return float(self._buckets.total.sum())

    def __repr__(self) -> str:
        return f"Attribute({self.name!r}, errors={self.errors:g}, total={self.total:g})"

    @cached_property
    def branches(self) -> tuple[Branch, ...]:
        """The gaps if there were any, then the values or intervals in order."""
        buckets, outline, spans = self._buckets, self._outline, self._buckets.spans.copy()
        if self._is_ordered:  # The outline's levels are just the two ends of each interval.
            spans[self._n_gaps :] = np.arange(len(outline.levels[0])).reshape(-1, 2) + 1
        conditions = [condition_of(outline, body) for body in _bodies(outline, 0, spans)]
        outcomes = [outline.classes[label] for label in buckets.labels.tolist()]
        counts = buckets.errors.tolist(), buckets.total.tolist()
        return tuple(map(Branch, conditions, outcomes, *counts))

    def gain(self, caps: Caps) -> float:
        """The rows that its rules get right, beyond those that the default would."""
        return float(self._buckets.gains[self._kept(caps)].sum())

    @collector_paused()
    def rules(self, examples: Examples, caps: Caps) -> list[CodedRule]:
        bodies, labels = _bodies(examples, self._column, self._buckets.spans), self._buckets.labels
        return [CodedRule(bodies[i], labels.item(i)) for i in self._kept(caps).tolist()]

    def decide(self, examples: Examples, caps: Caps) -> Integers:
        """The position of each training row's rule: a look-up, however many rules there are."""
        kept, highest = self._kept(caps), self._buckets.spans[:, 1]
        by_bucket = np.full(len(highest), len(kept))
        by_bucket[kept] = np.arange(len(kept))
        by_code = by_bucket.repeat(np.diff(highest, prepend=-1))
        return by_code.take(examples.codes[self._column])

    def _kept(self, caps: Caps) -> Integers:
        """All the branches if they fit, or else the most gainful that do."""
        gains = self._buckets.gains
        sizes = [self._outline.concepts.get(self.name, 1)] * len(gains)
        if self._is_ordered:
            inner = slice(self._n_gaps + 1, -1)
            sizes[inner] = [2] * len(sizes[inner])
        if len(sizes) <= caps.rules and sum(sizes) <= caps.conditions:
            return np.arange(len(sizes))
        kept: list[int] = []
        room = caps.conditions
        for index in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)].tolist():
            if len(kept) < caps.rules and sizes[index] <= room:
                kept.append(index)
                room -= sizes[index]
        return np.array(sorted(kept), np.intp)


@step
def _show_attribute(attribute: Attribute) -> Iterator[str]:
    def errors(of: Attribute | Branch) -> str:
        return f"errors {weight_text(of.errors)}/{weight_text(of.total)}"

    yield f"Attribute {attribute.name}: {errors(attribute)}"
    for branch in attribute.branches:
        condition, outcome = condition_text(branch.condition), label_text(branch.outcome)
        yield f"  {condition} -> {outcome}: {errors(branch)}"


@step
def _show_choice(best: Attribute | None) -> Iterator[str]:
    yield f"Choose {best.name}" if best else "No attribute beats the commonest class"


def _bodies(examples: Examples, column: int, spans: Integers) -> list[tuple[Test, ...]]:
    """The tests of each branch, from its lowest and highest code."""
    known = [(low, high) for low, high in spans.tolist() if low != MISSING]
    gaps = [(Test(column, Operator.IS_MISSING),)] * (len(spans) - len(known))
    if not examples.columns[column].kind.is_ordered:
        return [*gaps, *((Test(column, Operator.EQUAL, code),) for code, _ in known)]
    if len(known) == 1:
        return [*gaps, (Test(column, Operator.NOT_EQUAL, MISSING),)]
    cuts = [split_between(examples, column, end, start) for (_, end), (start, _) in pairwise(known)]
    inner = ((above, below) for (_, above), (below, _) in pairwise(cuts))
    return [*gaps, cuts[0][:1], *inner, cuts[-1][1:]]
