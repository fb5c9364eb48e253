"""BruteDL's pool of rules: filling it ever deeper within a budget, and testing its homogeneity."""

from collections.abc import Iterator
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Array, Bits
from symrules.learners.brutedl.conjunctions import (
    FOUND,
    NONE,
    Criteria,
    chi_squared,
    count_classes,
    differing_extension,
    no_best,
    search_on,
    start_cursor,
    work_per_rule,
)
from symrules.learners.brutedl.space import Space

_WORK_PER_CALL = 2**27  # Then the kernel returns, so that Ctrl-C is heard.
_FIRST_ROOM = 1024  # For the rules found; it doubles when they fill it.
# The forecast ignores the bound on scores, so a search is tried unless it is clearly too large.
_FORECAST_SLACK = 2


class Found(NamedTuple):
    """A rule in a space: indices of tests and of a class, and weights of rows."""

    tests: tuple[int, ...]
    label: int
    right: float
    covered: float


class Pool(NamedTuple):
    """The minimal rules, best first, from a complete search to `depth`."""

    rules: list[Found]
    depth: int
    is_full: bool = False


class Removal(NamedTuple):
    """A rule that is not homogeneous, and a specialisation that shows it."""

    rule: Found
    specialisation: Found
    chi_squared: float


def laplace(right: float, covered: float, n_classes: int) -> float:
    return (right + 1) / (covered + n_classes)


def fill_pool(
    space: Space, criteria: Criteria, max_depth: int, budget: float, max_stored: int
) -> Pool:
    """Search one test deeper each time, and keep what the last complete search found."""
    best, found, n_found = no_best(space), np.zeros(_FIRST_ROOM, FOUND), 0
    cost = work_per_rule(space)
    visits_left, forecast, kept = budget / cost, len(space.bits), np.arange(0)
    for depth in range(1, max_depth + 1):
        if forecast > _FORECAST_SLACK * visits_left:
            return Pool(_ranked(space, found[kept]), depth - 1)
        cursor, level, forecast = start_cursor(space, depth), 0, 0
        while level >= 0:
            if n_found == len(found):
                found = np.concatenate([found, found])
            most_visits = int(min(visits_left, _WORK_PER_CALL / cost)) + 1
            level, n_found, visits, deeper = search_on(
                space, criteria, best, cursor, level, found, n_found, most_visits
            )
            visits_left, forecast = visits_left - visits, forecast + deeper
            is_full = criteria.keeps_all and n_found > max_stored
            if is_full or visits_left < 0:
                return Pool(_ranked(space, found[kept]), depth - 1, is_full)
        kept = np.arange(n_found) if criteria.keeps_all else np.setdiff1d(best.rules, NONE)
    return Pool(_ranked(space, found[kept]), max_depth)


def _ranked(space: Space, records: Array) -> list[Found]:
    """By Laplace accuracy, then coverage; ties keep the order of the search, shortest first."""
    bodies = (tuple(test for test in tests if test != NONE) for tests in records["tests"].tolist())
    rules = map(Found, bodies, *(records[name].tolist() for name in Found._fields[1:]))
    n_classes = len(space.labels)
    return sorted(rules, key=lambda r: (-laplace(r.right, r.covered, n_classes), -r.covered))


def refuted_by_pool(space: Space, critical: float, rules: list[Found]) -> list[Removal]:
    """The rules from which a specialisation among them differs, each with the best such one."""
    by_tests = {rule.tests: rule for rule in rules}
    removals: dict[Found, Removal] = {}
    for special in rules:
        subsets = (combinations(special.tests, size) for size in range(1, len(special.tests)))
        for tests in chain.from_iterable(subsets):
            if (rule := by_tests.get(tests)) and rule not in removals:
                removal = _compare(space, rule, special.tests)
                if removal.chi_squared > critical:
                    removals[rule] = removal
    return [removals[rule] for rule in rules if rule in removals]


def refuted_by_data(space: Space, critical: float, rules: list[Found]) -> Iterator[Removal]:
    """The rules whose accuracy one more test would change, each with the first such test."""
    for rule in rules:
        test = differing_extension(space, critical, _cover(space, rule.tests), *rule[1:])
        if test != NONE:
            yield _compare(space, rule, (*rule.tests, test))


def _compare(space: Space, rule: Found, tests: tuple[int, ...]) -> Removal:
    counts = np.empty(len(space.labels))
    label, covered = count_classes(space, _cover(space, tests), space.all_rows, counts)
    statistic = chi_squared(counts[rule.label], covered, rule.right, rule.covered)
    return Removal(rule, Found(tests, label, float(counts[label]), covered), statistic)


def _cover(space: Space, tests: tuple[int, ...]) -> Bits:
    return np.bitwise_and.reduce(space.bits[list(tests)])
