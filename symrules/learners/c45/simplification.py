"""C4.5rules' first step: deleting from each rule the tests that do not lower its error."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Bits, Flags, Floats, Integers
from symrules.learners.bitsets import all_rows, pack, passes
from symrules.learners.c45 import steps
from symrules.learners.c45.walks import Confidence, pessimistic_rates
from symrules.learners.examples import Examples, Test
from symrules.learners.intrinsics import lowest_bit, popcount
from symrules.learners.rule_lists import CodedRule
from symrules.support.kernels import kernel

# Neighbouring paths share most of their tests, and a batch needs the bits of only those.
_BATCH = 256
_DELETED = -1
_WORST_RATE = 0.7  # C4.5rules drops a rule with a higher pessimistic error.
_ROUNDING = 1e-9


class Rated(NamedTuple):
    """A rule with its pessimistic error rate, and the weight of the rows that it covers."""

    rule: CodedRule
    rate: float
    covered: float


def simplify(
    examples: Examples, rules: Iterable[CodedRule], confidence: Confidence, max_conditions: int
) -> list[Rated]:
    """The distinct simplified rules that beat guessing their class, in their first order."""
    class_weights = examples.class_weights()
    base_rates = 1 - (class_weights + 1) / (class_weights.sum() + 2)
    distinct: dict[object, Rated] = {}
    rules = iter(rules)
    steps.simplifying()
    while batch := list(islice(rules, _BATCH)):
        for rated in _simplify_batch(examples, batch, confidence, max_conditions):
            body, label = rated.rule
            is_useful = body and rated.rate < base_rates[label] and rated.rate <= _WORST_RATE
            kept = distinct.setdefault((frozenset(body), label), rated) if is_useful else None
            steps.judged(examples, rated.rule, kept is not None, kept is rated)
    return list(distinct.values())


def _simplify_batch(
    examples: Examples, rules: Sequence[CodedRule], confidence: Confidence, max_conditions: int
) -> Iterator[Rated]:
    """Delete one test from every rule that can spare one, round after round."""
    tests = list(dict.fromkeys(test for rule in rules for test in rule.body))
    bodies = _numbered(rules, {test: number for number, test in enumerate(tests)})
    labels, classes = np.unique([rule.label for rule in rules], return_inverse=True)
    failing = np.array([~pack(passes(examples, test)) for test in tests])
    members = pack(examples.labels == labels[:, None])
    everyone = all_rows(examples)
    weights = np.empty(0) if (examples.weights == 1).all() else examples.weights
    costs = np.append(examples.costs[[test.column for test in tests]], 0)  # _DELETED costs 0.
    results, live = np.empty((len(rules), 2)), np.arange(len(rules))
    rounds: list[steps.Round] = []
    while len(live):
        covered, errors = _omissions(
            failing, bodies[live], members, classes[live], everyone, weights
        )
        rates, observed = _rates(covered, errors, confidence)
        results[live] = np.column_stack([rates[:, -1], covered[:, -1]])
        is_present = bodies[live] != _DELETED
        is_no_worse = _no_higher_than_last(rates) | _no_higher_than_last(observed)
        is_too_long = costs[bodies[live]].sum(axis=1) > max_conditions
        can_spare = (is_present & is_no_worse).any(axis=1) | is_too_long
        places = _last_lowest(rates[can_spare, :-1], is_present[can_spare])
        judged, live = live, live[can_spare]
        rounds.append(steps.Round(judged, covered, errors, rates, live, places))
        bodies[live, places] = _DELETED
    for index, (rule, (rate, weight)) in enumerate(zip(rules, results.tolist(), strict=True)):
        steps.simplified(examples, rule, index, rounds)
        body = tuple(tests[number] for number in bodies[index].tolist() if number != _DELETED)
        yield Rated(CodedRule(body, rule.label), rate, weight)


def _numbered(rules: Sequence[CodedRule], numbers: dict[Test, int]) -> Integers:
    bodies = np.full((len(rules), max(len(rule.body) for rule in rules)), _DELETED)
    for body, rule in zip(bodies, rules, strict=True):
        body[: len(rule.body)] = [numbers[test] for test in rule.body]
    return bodies


def _rates(covered: Floats, errors: Floats, confidence: Confidence) -> tuple[Floats, Floats]:
    """The pessimistic and observed error rates; those of a rule that covers nothing are 1 and 0."""
    some, pessimistic, observed = covered > 0, np.ones(covered.shape), np.zeros(covered.shape)
    pessimistic[some] = pessimistic_rates(covered[some], errors[some], confidence)
    observed[some] = errors[some] / covered[some]
    return pessimistic, observed


def _no_higher_than_last(rates: Floats) -> Flags:
    return rates[:, :-1] <= rates[:, -1:] + _ROUNDING


def _last_lowest(rates: Floats, is_present: Flags) -> Integers:
    return rates.shape[1] - 1 - np.where(is_present, rates, np.inf)[:, ::-1].argmin(axis=1)


@kernel
def _omissions(
    failing: Bits,
    bodies: Integers,
    members: Bits,
    classes: Integers,
    everyone: Bits,
    weights: Floats,
) -> tuple[Floats, Floats]:
    """The rows covered, and the errors, of each rule without each test; and, last, with all."""
    shape = len(bodies), bodies.shape[1] + 1
    covered, errors = np.zeros(shape), np.zeros(shape)
    once, twice = np.empty_like(everyone), np.empty_like(everyone)  # Rows that fail so often.
    for rule, body in enumerate(bodies):
        for index, word in enumerate(everyone):
            once[index] = twice[index] = ~word
        for test in body:
            if test != _DELETED:
                for index in range(len(everyone)):
                    twice[index] |= once[index] & failing[test, index]
                    once[index] |= failing[test, index]
        own = members[classes[rule]]
        whole, wrong = _weigh_outside(once, everyone, own, weights)
        covered[rule, -1], errors[rule, -1] = whole, wrong
        for place, test in enumerate(body):
            if test != _DELETED:
                more, more_wrong = _weigh_outside(twice, failing[test], own, weights)
                covered[rule, place], errors[rule, place] = whole + more, wrong + more_wrong
    return covered, errors


@kernel
def _weigh_outside(excluded: Bits, rows: Bits, own: Bits, weights: Floats) -> tuple[float, float]:
    """The weight of the rows not excluded, and of those not `own`. No weights means all 1."""
    if not len(weights):
        count = n_wrong = 0
        for index in range(len(rows)):
            count += popcount(rows[index] & ~excluded[index])
            n_wrong += popcount(rows[index] & ~excluded[index] & ~own[index])
        return float(count), float(n_wrong)
    total = wrong = 0.0
    for index in range(len(rows)):
        word = rows[index] & ~excluded[index]
        while word:
            bit, word = lowest_bit(word), word & (word - np.uint64(1))
            total += weights[64 * index + bit]
            wrong += weights[64 * index + bit] * (~own[index] >> np.uint64(bit) & np.uint64(1))
    return total, wrong
