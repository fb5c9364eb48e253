"""The last touches to a rule list: exact, short thresholds, and no rule without real support."""

import math
from collections.abc import Iterator
from functools import cache, reduce
from itertools import chain
from operator import and_

import numpy as np

from symrules.learners.arrays import Floats, Integers
from symrules.learners.bitsets import all_rows, count, pack, passes, unpack
from symrules.learners.derived import Pair, Scale
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.rule_lists import CodedRule, RuleList, covers_of
from symrules.schema import Kind

_FLOAT_DIGITS = 17


def polish(examples: Examples, rule_list: RuleList, slack: float) -> RuleList:
    """Move each threshold to its best place among all values, then shorten it.

    A shorter threshold may cost up to `slack` in the weight of errors.
    """
    rules, default = rule_list
    passing = cache(lambda *test: pack(passes(examples, Test(*test))))
    of_class = cache(lambda label: pack(examples.labels == label))
    right = [of_class(default)]  # The rows that each tail of the list gets right.
    for covered, (_, label) in zip(covers_of(examples, rules)[::-1], reversed(rules), strict=True):
        right.append(covered & of_class(label) | ~covered & right[-1])
    reach, polished = all_rows(examples), []
    for (tests, label), right_after in zip(rules, reversed(right[:-1]), strict=True):
        # The rows that the rule would put right or wrong by covering them.
        stake = reach & (of_class(label) ^ right_after)
        body, covers = list(tests), [passing(*test[:3]) for test in tests]
        for slot, test in enumerate(body):
            is_bound = test.operator in (Operator.AT_MOST, Operator.AT_LEAST)
            if is_bound and not isinstance(examples.columns[test.column], Scale):
                pass_others = reduce(and_, covers[:slot] + covers[slot + 1 :], stake)
                rows = np.flatnonzero(unpack(pass_others, examples.n_rows))
                gains = np.where(examples.labels[rows] == label, 1, -1) * examples.weights[rows]
                body[slot] = polish_bound(examples, test, rows, gains, slack)
                covers[slot] = passing(*body[slot][:3])
        polished.append(CodedRule(tuple(sorted(body, key=lambda test: test.column)), label))
        reach &= ~reduce(and_, covers)
    return RuleList(polished, default)


def supported(examples: Examples, rule_list: RuleList, fewest_rows: int = 1) -> RuleList:
    """Only the rules that decide so many rows, and at least one of them rightly."""
    reach, kept = all_rows(examples), []
    for rule, covered in zip(rule_list.rules, covers_of(examples, rule_list.rules), strict=True):
        decided = reach & covered
        if count(decided) >= fewest_rows and (decided & pack(examples.labels == rule.label)).any():
            reach &= ~decided
            kept.append(rule)
    return RuleList(kept, rule_list.default)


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
    column = examples.columns[test.column]
    cuts = _plain_values(low, high, column.kind, is_upper)
    if isinstance(column, Pair) and column.operation == "-":
        cuts = chain([0.0], cuts)  # The rule then compares the two columns.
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
