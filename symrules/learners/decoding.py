"""From a learner's tests on codes to rules that people read."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

from symrules.learners.base import Learned
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.thresholds import plain_bound
from symrules.rules import (
    ALWAYS,
    Between,
    Compare,
    Comparison,
    Concept,
    Condition,
    Constant,
    Member,
    Missing,
    Name,
    Not,
    Rule,
    all_of,
)
from symrules.schema import Kind, from_days
from symrules.support.collector import collector_paused

Body = Sequence[Test]


@collector_paused()
def decode(examples: Examples, learned: Learned) -> tuple[Rule, ...]:
    """The learned rules and then the default, or nothing if there is no list."""
    if learned.rule_list is None:
        return ()
    rules, default = learned.rule_list
    outcomes, merge = learned.outcomes or examples.classes, cache(partial(_merge, examples))
    decoded = (Rule(_conjunction(body, merge), outcomes[label]) for body, label in rules)
    return *decoded, Rule(ALWAYS, outcomes[default])


def condition_of(examples: Examples, body: Body) -> Condition:
    """A conjunction of tests, with those on one column merged."""
    return _conjunction(body, partial(_merge, examples))


def _conjunction(body: Body, merge: Callable[..., list[Condition]]) -> Condition:
    by_column: dict[int, list[Test]] = {}
    for test in body:
        by_column.setdefault(test.column, []).append(test)
    return all_of([part for tests in by_column.values() for part in merge(*tests)])


def _merge(examples: Examples, *tests: Test) -> list[Condition]:
    column = examples.columns[tests[0].column]
    name = Name(column.name)
    by_operator: tuple[list[Test], ...] = [], [], [], [], []
    for test in dict.fromkeys(tests):
        by_operator[test.operator].append(test)
    equal, unequal, upper, lower, missing = by_operator
    if unequal and unequal[0].code == MISSING:
        return [Missing(name, negated=True)]
    parts: list[Condition] = [Missing(name)] if missing else []
    if column.kind is Kind.BOOLEAN and column.name in examples.concepts:
        concept = Concept(column.name)
        holds = (bool(test.code - 1) == (test in equal) for test in equal + unequal)
        return parts + [concept if positive else Not(concept) for positive in dict.fromkeys(holds)]
    parts += [Compare(name, "=", _constant(examples, test)) for test in equal]
    excluded = tuple(
        _constant(examples, test)
        for test in unequal
        if not equal or any(test.code == other.code for other in equal)
    )
    if excluded:
        one = len(excluded) == 1
        parts.append(Compare(name, "!=", excluded[0]) if one else Member(name, excluded, True))
    return parts + _bounds(examples, name, lower, upper)


def _bounds(
    examples: Examples, name: Name, lower: list[Test], upper: list[Test]
) -> list[Condition]:
    """The tightest bound on each side, as a range if there are two."""
    low = max(lower, key=lambda test: test.code, default=None)
    high = min(upper, key=lambda test: test.code, default=None)
    if low and high:
        left, right = _constant(examples, low), _constant(examples, high)
        return [Between(left, _below(low), name, _below(high), right)]
    if low:
        return [Compare(name, ">" if low.strict else ">=", _constant(examples, low))]
    return [Compare(name, _below(high), _constant(examples, high))] if high else []


def _below(test: Test) -> Comparison:
    return "<" if test.strict else "<="


def _constant(examples: Examples, test: Test) -> Constant:
    column = examples.columns[test.column]
    if column.kind is Kind.BOOLEAN:
        return Constant(bool(test.code - 1))
    if column.kind is Kind.TEXT:
        return Constant(column.categories[test.code - 1])
    value = _level(examples, test) if test.threshold is None else test.threshold
    return Constant(from_days(value) if column.kind is Kind.DATE else value)


def _level(examples: Examples, test: Test) -> float:
    """The value that has a test's code; for a bound, a plainer one that splits the rows alike."""
    levels, index = examples.levels[test.column], int(test.code) - 1
    step = {Operator.AT_MOST: 1, Operator.AT_LEAST: -1}.get(test.operator)
    if step is None or examples.columns[test.column].kind is not Kind.NUMBER:
        return float(levels[index])
    beyond = levels[index + step] if 0 <= index + step < len(levels) else step * math.inf
    return plain_bound(float(levels[index]), float(beyond))
