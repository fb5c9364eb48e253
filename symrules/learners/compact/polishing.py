"""The last touches to a rule list: exact, short thresholds, and no rule without real support."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from symrules.learners.arrays import Bits, Floats, Integers
from symrules.learners.bitsets import cover, pack, unpack
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.rule_lists import CodedRule, RuleList
from symrules.schema import Kind

_FLOAT_DIGITS = 17


def polish(examples: Examples, rule_list: RuleList, slack: float) -> RuleList:
    """Move each threshold to its best place among all values, then shorten it.

    A shorter threshold may cost up to `slack` in the weight of errors.
    """
    rules, default = rule_list
    right = [pack(examples.labels == default)]  # The rows that each tail of the list gets right.
    for body, label in reversed(rules):
        covered = cover(examples, body)
        right.append(covered & pack(examples.labels == label) | ~covered & right[-1])
    reach, polished = cover(examples, ()), []
    for (body, label), right_after in zip(rules, reversed(right[:-1]), strict=True):
        stake = reach & (pack(examples.labels == label) ^ right_after)
        polished.append(CodedRule(_polish_body(examples, body, label, stake, slack), label))
        reach &= ~cover(examples, polished[-1].body)
    return RuleList(polished, default)


def supported(examples: Examples, rule_list: RuleList) -> RuleList:
    """Only the rules that decide at least one row rightly."""
    reach, kept = cover(examples, ()), []
    for rule in rule_list.rules:
        decided = reach & cover(examples, rule.body)
        if (decided & pack(examples.labels == rule.label)).any():
            reach &= ~decided
            kept.append(rule)
    return RuleList(kept, rule_list.default)


def _polish_body(
    examples: Examples, tests: Sequence[Test], label: int, stake: Bits, slack: float
) -> tuple[Test, ...]:
    """`stake` has the rows that the rule would put right or wrong by covering them."""
    body, covers = list(tests), [cover(examples, [test]) for test in tests]
    for slot, test in enumerate(body):
        if test.operator in (Operator.AT_MOST, Operator.AT_LEAST):
            pass_others = np.bitwise_and.reduce([stake, *covers[:slot], *covers[slot + 1 :]])
            rows = np.flatnonzero(unpack(pass_others, examples.n_rows))
            gains = np.where(examples.labels[rows] == label, 1, -1) * examples.weights[rows]
            body[slot] = polish_bound(examples, test, rows, gains, slack)
            covers[slot] = cover(examples, [body[slot]])
    return tuple(sorted(body, key=lambda test: test.column))


def polish_bound(
    examples: Examples, test: Test, rows: Integers, gains: Floats, slack: float
) -> Test:
    """The plainest bound like `test` within `slack` of the best, given what each row gains."""
    codes = examples.codes[test.column, rows]
    is_known = codes != MISSING
    ends = [1, examples.n_levels[test.column]]
    distinct, places = np.unique(np.concatenate([ends, codes[is_known]]), return_inverse=True)
    below = np.bincount(places[len(ends) :], gains[is_known], len(distinct)).cumsum()[:-1]
    by_cut = below if test.operator is Operator.AT_MOST else -below
    best, worse = by_cut.argmax(), np.flatnonzero(by_cut < by_cut.max() - slack)
    first = worse[worse < best].max(initial=-1) + 1
    last = worse[worse > best].min(initial=len(below))
    levels = examples.levels[test.column]
    low, high = float(levels[distinct[first] - 1]), float(levels[distinct[last] - 1])
    return _shortest_test(examples, test, low, high)


def _shortest_test(examples: Examples, test: Test, low: float, high: float) -> Test:
    """A test in the same direction that parts `low` from `high` with the fewest digits."""
    is_upper = test.operator is Operator.AT_MOST
    cuts = _plain_values(low, high, examples.columns[test.column].kind, is_upper)
    cut = next(cut for cut in cuts if low <= cut <= high) + 0.0
    goes_below = cut < high if is_upper else cut == low
    n_below = int(examples.levels[test.column].searchsorted(cut, "right" if goes_below else "left"))
    code = n_below if is_upper else n_below + 1
    return Test(test.column, test.operator, code, cut, strict=goes_below != is_upper)


def _plain_values(low: float, high: float, kind: Kind, is_upper: bool) -> Iterator[float]:
    """Finite values near the middle of a gap, plainest first. The last lies in the gap."""
    finite = [end for end in (low, high) if math.isfinite(end)] or [0.0]
    middle = min(max(finite[0] / 2 + finite[-1] / 2, finite[0]), finite[-1])
    if kind is not Kind.NUMBER:
        middle = float(math.floor(middle) if is_upper else math.ceil(middle))
    if kind is Kind.DATE:
        yield middle
    elif low < 0 < high:
        yield 0.0
    else:
        rounded = (float(f"{middle:.{digits}g}") for digits in range(1, _FLOAT_DIGITS + 1))
        yield from filter(math.isfinite, rounded)
    yield finite[0]
