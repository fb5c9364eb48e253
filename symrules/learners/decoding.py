"""From a learner's tests on codes to rules that people read."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from operator import eq, ge, gt, le, lt, ne

import numpy as np

from symrules.learners.base import Learned
from symrules.learners.derived import Gaps, Pair, Scale
from symrules.learners.examples import MISSING, Examples, Operator, Test
from symrules.learners.thresholds import plain_bound
from symrules.rules import (
    ALWAYS,
    Arithmetic,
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
    Term,
    all_of,
)
from symrules.schema import Column, Kind, from_days
from symrules.support.collector import collector_paused

Body = Sequence[Test]

_COMPARE = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_FLAG_LEVELS = 4  # An outline can list each of a flag's two values twice.


@collector_paused()
def decode(examples: Examples, learned: Learned) -> tuple[Rule, ...]:
    """The learned rules and then the default, or nothing if there is no list."""
    if learned.rule_list is None:
        return ()
    rules, default = learned.rule_list
    outcomes, merge = learned.outcomes or examples.classes, cache(partial(_merge, examples))
    subjects = list(map(_subject, examples.columns))
    decoded = (Rule(_conjunction(body, subjects, merge), outcomes[label]) for body, label in rules)
    return *decoded, Rule(ALWAYS, outcomes[default])


def condition_of(examples: Examples, body: Body) -> Condition:
    """A conjunction of tests, with those on one column merged."""
    subjects = {test.column: _subject(examples.columns[test.column]) for test in body}
    return _conjunction(body, subjects, partial(_merge, examples))


def _subject(column: Column) -> Term:
    """What a rule's tests on a column are about."""
    if isinstance(column, Gaps | Scale):
        return _subject(column.source)
    return column.term if isinstance(column, Pair) else Name(column.name)


def _conjunction(
    body: Body, subjects: Sequence[Term] | Mapping[int, Term], merge: Callable[..., list[Condition]]
) -> Condition:
    by_subject: dict[Term, list[Test]] = {}
    for test in body:
        by_subject.setdefault(subjects[test.column], []).append(test)
    return all_of(
        [part for subject, tests in by_subject.items() for part in merge(subject, *tests)]
    )


def _merge(examples: Examples, subject: Term, *tests: Test) -> list[Condition]:
    wants_gap, on_values = False, []
    for test in dict.fromkeys(tests):
        if isinstance(examples.columns[test.column], Gaps):
            wants_gap |= _says_true(test)
        elif test.operator is Operator.IS_MISSING:
            wants_gap = True
        elif test.code != MISSING or test.operator is not Operator.NOT_EQUAL:
            on_values.append(test)
    # Any test on a value fails on a gap, and so needs no `is not missing`.
    if not on_values:
        return [Missing(subject, negated=not wants_gap)]
    parts: list[Condition] = [Missing(subject)] if wants_gap else []
    return parts + _value_tests(examples, subject, on_values)


def _says_true(test: Test) -> bool:
    """Whether a test on a Boolean column asks for true."""
    return bool(test.code - 1) == (test.operator is Operator.EQUAL)


def _value_tests(examples: Examples, subject: Term, tests: list[Test]) -> list[Condition]:
    for test in tests:
        if isinstance(column := examples.columns[test.column], Scale):
            return [_among(examples, subject, column, tests)]
    if examples.is_concept(tests[0].column):
        concept = Concept(column.name)
        return [
            concept if holds else Not(concept) for holds in dict.fromkeys(map(_says_true, tests))
        ]
    by_operator: tuple[list[Test], ...] = [], [], [], []
    for test in tests:
        by_operator[test.operator].append(test)
    equal, unequal, upper, lower = by_operator
    excluded = tuple(
        _constant(examples, test)
        for test in unequal
        if not equal or any(test.code == other.code for other in equal)
    )
    parts: list[Condition] = [Compare(subject, "=", _constant(examples, test)) for test in equal]
    if excluded:
        parts.append(_member(subject, excluded, is_negated=True))
    low = max(lower, key=lambda test: test.code, default=None)
    high = min(upper, key=lambda test: test.code, default=None)
    return parts + _bounds(examples, subject, low, high)


def _member(subject: Term, values: tuple[Constant, ...], is_negated: bool) -> Condition:
    if len(values) == 1:
        return Compare(subject, "!=" if is_negated else "=", values[0])
    return Member(subject, values, is_negated)


def _among(examples: Examples, subject: Term, scale: Scale, tests: list[Test]) -> Condition:
    """One set of categories, for all the tests on a text column and on its scales."""
    categories = scale.source.categories
    is_inside = np.ones(len(categories), np.bool_)
    for test in tests:
        if isinstance(column := examples.columns[test.column], Scale):
            is_inside &= _COMPARE[_comparison(test)](column.ranks, _value(examples, test))
        else:
            is_inside &= _COMPARE[_comparison(test)](np.arange(len(categories)) + 1, test.code)
    listed, is_negated = scale.listing(is_inside)
    return _member(subject, tuple(Constant(categories[index]) for index in listed), is_negated)


def _bounds(
    examples: Examples, subject: Term, low: Test | None, high: Test | None
) -> list[Condition]:
    """The bounds on a column, as a range if there are two, or as the one value that they leave."""
    if (only := _only_value(examples, low, high)) is not None:
        return [Compare(subject, "=", only)]
    if low and high:
        left, right = _constant(examples, low), _constant(examples, high)
        return [Between(left, _below(low), subject, _below(high), right)]
    return [_bound(examples, subject, test) for test in (low, high) if test]


def _only_value(examples: Examples, low: Test | None, high: Test | None) -> Constant | None:
    """The only value within the bounds: of a 0/1 flag, of the whole numbers, or of all."""
    if not (either := low or high):
        return None
    column, levels = examples.columns[either.column], examples.levels[either.column]
    if column.name in examples.directions:
        return None
    if low and high:
        first, last = _value(examples, low), _value(examples, high)
        if column.kind is Kind.INTEGER and math.isfinite(last - first):
            first = math.floor(first) + 1.0 if low.strict else float(math.ceil(first))
            last = math.ceil(last) - 1.0 if high.strict else float(math.floor(last))
        elif low.strict or high.strict:
            return None
        return _constant(examples, low._replace(threshold=first)) if first == last else None
    if column.kind is Kind.DATE or len(levels) > _FLAG_LEVELS or set(levels.tolist()) != {0, 1}:
        return None
    zero, one = (_COMPARE[_comparison(either)](flag, _value(examples, either)) for flag in (0, 1))
    return Constant(float(one)) if zero != one else None


def _bound(examples: Examples, subject: Term, test: Test) -> Condition:
    """A bound on a difference that parts the rows as zero does compares the two columns."""
    if isinstance(subject, Arithmetic) and subject.operation == "-":
        is_upper, levels = test.operator is Operator.AT_MOST, examples.levels[test.column]
        n_below = test.code if is_upper else test.code - 1
        for strict in True, False:
            if n_below == levels.searchsorted(0, "left" if strict == is_upper else "right"):
                return Compare(
                    subject.left, _comparison(test._replace(strict=strict)), subject.right
                )
    return Compare(subject, _comparison(test), _constant(examples, test))


def _comparison(test: Test) -> Comparison:
    match test.operator:
        case Operator.AT_MOST:
            return _below(test)
        case Operator.AT_LEAST:
            return ">" if test.strict else ">="
    return "=" if test.operator is Operator.EQUAL else "!="


def _below(test: Test) -> Comparison:
    return "<" if test.strict else "<="


def _constant(examples: Examples, test: Test) -> Constant:
    column = examples.columns[test.column]
    if column.kind is Kind.BOOLEAN:
        return Constant(bool(test.code - 1))
    if column.kind is Kind.TEXT:
        return Constant(column.categories[test.code - 1])
    value = _value(examples, test)
    return Constant(from_days(value) if column.kind is Kind.DATE else value)


def _value(examples: Examples, test: Test) -> float:
    return _level(examples, test) if test.threshold is None else test.threshold


def _level(examples: Examples, test: Test) -> float:
    """The value that has a test's code; for a bound, a plainer one that splits the rows alike."""
    levels, index = examples.levels[test.column], int(test.code) - 1
    step = {Operator.AT_MOST: 1, Operator.AT_LEAST: -1}.get(test.operator)
    if step is None or examples.columns[test.column].kind is not Kind.NUMBER:
        return float(levels[index])
    beyond = levels[index + step] if 0 <= index + step < len(levels) else step * math.inf
    return plain_bound(float(levels[index]), float(beyond))
