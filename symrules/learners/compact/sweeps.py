"""The moves of a local search on a whole rule list, which minimise errors plus a price per test.

A rule is an array of integers: its class, its length, then its literals (see `BitMatrix`). The rows
at stake for a rule are those that reach it and that it would fix or break if it covered them. Its
worth is the weight that it fixes, less the weight that it breaks and the price of its tests.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Bits, Integers
from symrules.learners.compact.bit_matrix import BitMatrix
from symrules.learners.intrinsics import lowest_bit, popcount
from symrules.support.kernels import inner_kernel, kernel

LABEL, LENGTH, BODY = 0, 1, 2
LONGEST = 30  # The room for literals in each rule.
WIDTH = BODY + LONGEST

# The chances that a rival keeps each test of the rule that it challenges, and that it starts from
# nothing, for any class. The first favours refining a rule, and the second finding another.
_KEPT, _ANY_CLASS = 0.4, 0.2
_NO_CAP = 2**31 - 1
_NONE: Any = np.int64(-1)  # Not a Python int, for which numba would compile each callee again.


class Objective(NamedTuple):
    """The price of a test, the mean loss that a move may bring, and the caps."""

    price: float
    temperature: float = 0.0
    most_rules: int = _NO_CAP
    most_conditions: int = _NO_CAP


class Workspace(NamedTuple):
    """Scratch space. `tallies` has the weight fixed, then broken, among rows passing each test."""

    stake: Bits
    covered: Bits
    tallies: Integers
    rival: Integers
    work: Integers


def make_workspace(matrix: BitMatrix) -> Workspace:
    tallies = np.empty((2, len(matrix.gaps)), np.int64)
    rival, work = np.empty(WIDTH, np.int64), np.zeros(1, np.int64)
    return Workspace(np.empty_like(matrix.rows), np.empty_like(matrix.rows), tallies, rival, work)


@kernel
def sweep(
    matrix: BitMatrix,
    workspace: Workspace,
    rules: Integers,
    right: Bits,
    reach: Bits,
    objective: Objective,
    rng: Generator,
) -> Integers:
    """Go down the list, inserting rules in each gap and revising or dropping each rule.

    `right` is as `decided_rightly` gives it. `reach` goes from all rows to the default's rows.
    """
    revised = np.empty((min(2 * len(rules) + 8, objective.most_rules), WIDTH), np.int64)
    room, n_revised = objective.most_conditions, 0
    for rule in rules:
        room -= _cost(matrix, rule)
    for place in range(len(rules) + 1):
        while n_revised + len(rules) - place < len(revised):
            rule = revised[n_revised]
            rule[LENGTH] = 0
            if not _fill_place(matrix, workspace, rule, reach, right[place], objective, room, rng):
                break
            room -= _cost(matrix, rule)
            n_revised += 1
        if place < len(rules):
            rule = revised[n_revised]
            _copy(rules[place], rule)
            room += _cost(matrix, rule)
            if _fill_place(matrix, workspace, rule, reach, right[place + 1], objective, room, rng):
                room -= _cost(matrix, rule)
                n_revised += 1
    return revised[:n_revised]


@kernel
def decided_rightly(matrix: BitMatrix, rules: Integers, default: int) -> Bits:
    """For each place in the list, the rows that the rules from there on would get right."""
    right = np.empty((len(rules) + 1, len(matrix.rows)), np.uint64)
    for word, label in enumerate(matrix.labels):
        right[-1, word] = matrix.rows[word] if label == default else np.uint64(0)
    for place in range(len(rules) - 1, -1, -1):
        here, after, own = right[place], right[place + 1], rules[place, LABEL]
        _cover(matrix, rules[place], _NONE, matrix.rows, here)
        for word in range(len(here)):
            is_own = matrix.labels[word] == own
            here[word] = after[word] | here[word] if is_own else after[word] & ~here[word]
    return right


@kernel
def reorder(matrix: BitMatrix, rules: Integers, rng: Generator) -> Integers:
    """The order after moving each rule in turn to its best place; chance breaks ties."""
    covers = np.empty((len(rules), len(matrix.rows)), np.uint64)
    order, rows = np.empty(len(rules), np.int64), np.empty(len(matrix.rows), np.uint64)
    for index, rule in enumerate(rules):
        order[index] = index
        _cover(matrix, rule, _NONE, matrix.rows, covers[index])
    for moved, rule in enumerate(rules):
        _cover(matrix, rule, _NONE, matrix.rows, rows)
        place, gain, best_place, best_gain, ties = 0, 0, 0, 0, 1
        for other in order:
            if other == moved:
                continue
            order[place] = other
            place += 1
            gain += _transfer_rows(matrix, rows, rule[LABEL], covers[other], rules[other, LABEL])
            if gain >= best_gain:
                ties = ties + 1 if gain == best_gain else 1
                if rng.random() * ties < 1:
                    best_place, best_gain = place, gain
        for place in range(len(order) - 1, best_place, -1):
            order[place] = order[place - 1]
        order[best_place] = moved
    return order


@inner_kernel
def _transfer_rows(matrix: BitMatrix, rows: Bits, label: int, taken: Bits, new_label: int) -> int:
    """Take rows from a rule and give them to another; the gain in weight decided rightly."""
    gain, labels, weights = 0, matrix.labels, matrix.weights
    for word in range(len(rows)):
        sign = np.int64(labels[word] == new_label) - np.int64(labels[word] == label)
        gain += popcount(rows[word] & taken[word]) * weights[word] * sign
        rows[word] &= ~taken[word]
    return gain


@inner_kernel
def _fill_place(
    matrix: BitMatrix,
    workspace: Workspace,
    rule: Integers,
    reach: Bits,
    right: Bits,
    objective: Objective,
    room: int,
    rng: Generator,
) -> bool:
    """Keep the better of this rule, refined, and a rival for a wrong row; False if neither pays."""
    worth, label, rival = -np.inf, _NONE, workspace.rival
    if rule[LENGTH]:
        _find_stake(matrix, reach, right, rule[LABEL], workspace.stake)
        worth = _refine(matrix, workspace, rule, objective.price, room)
        label = _NONE if rng.random() < _ANY_CLASS else rule[LABEL]
    seed = _draw_wrong_row(matrix, reach, right, label, rng.random())
    if seed != _NONE:
        rival[LABEL], rival[LENGTH] = matrix.labels[seed // 64], 0
        n_inherited = 0 if label == _NONE else rule[LENGTH]
        for literal in rule[BODY : BODY + n_inherited]:
            if rng.random() < _KEPT and _passed_literal(matrix, literal // 2, seed) == literal:
                rival[BODY + rival[LENGTH]] = literal
                rival[LENGTH] += 1
        _find_stake(matrix, reach, right, rival[LABEL], workspace.stake)
        _grow(matrix, workspace, rival, seed, objective.price, room)
        if rival[LENGTH]:
            rival_worth = _refine(matrix, workspace, rival, objective.price, room)
            if rival_worth > worth + objective.temperature * math.log(1 - rng.random()):
                worth = rival_worth
                _copy(rival, rule)
    if worth <= objective.temperature * math.log(1 - rng.random()):
        return False
    _cover(matrix, rule, _NONE, reach, workspace.covered)
    for word in range(len(reach)):
        reach[word] &= ~workspace.covered[word]
    return True


@inner_kernel
def _grow(
    matrix: BitMatrix, workspace: Workspace, rule: Integers, seed: int, price: float, room: int
) -> None:
    """Add tests that the seed passes, by FOIL's gain, and keep the prefix of most worth."""
    tallies, gaps, costs = workspace.tallies, matrix.gaps, matrix.costs
    best_worth, best_length = -np.inf, rule[LENGTH]
    while rule[LENGTH] < LONGEST:
        fixed, broken = _tally(matrix, workspace, rule, _NONE)
        left, inverse_precision = room - _cost(matrix, rule), (fixed + broken) / fixed
        best_gain, best, best_p, best_n = 0.0, _NONE, 0, 0
        for test, gap in enumerate(gaps):
            literal = _passed_literal(matrix, test, seed)
            p = fixed - tallies[0, test] - tallies[0, gap] if literal & 1 else tallies[0, test]
            n = broken - tallies[1, test] - tallies[1, gap] if literal & 1 else tallies[1, test]
            # Since log(x) <= x - 1, few tests need the logarithm.
            if p * (p * inverse_precision - p - n) > best_gain * (p + n) and n < broken:
                gain = p * math.log(p * inverse_precision / (p + n))
                if gain > best_gain and costs[literal] <= left:
                    best_gain, best, best_p, best_n = gain, literal, p, n
        if best == _NONE:
            break
        rule[BODY + rule[LENGTH]] = best
        rule[LENGTH] += 1
        worth = best_p - best_n - price * rule[LENGTH]
        if worth > best_worth:
            best_worth, best_length = worth, rule[LENGTH]
        if best_p - price * (rule[LENGTH] + 1) <= best_worth:
            break
    rule[LENGTH] = best_length


@inner_kernel
def _refine(
    matrix: BitMatrix, workspace: Workspace, rule: Integers, price: float, room: int
) -> float:
    """Add, drop or swap one test at a time while that pays; the rule's final worth."""
    worth, slot, n_idle = -np.inf, rule[LENGTH], 0
    while n_idle <= rule[LENGTH]:
        is_extra = slot == rule[LENGTH]
        n_others = rule[LENGTH] if is_extra else rule[LENGTH] - 1
        fixed, broken = _tally(matrix, workspace, rule, slot)
        left = room - _cost(matrix, rule) + (0 if is_extra else matrix.costs[rule[BODY + slot]])
        literal, net = _best_literal(matrix, workspace.tallies, fixed - broken, left)
        without = fixed - broken - price * n_others if n_others else -np.inf
        within = net - price * (n_others + 1) if n_others < LONGEST else -np.inf
        n_idle += 1
        if is_extra:
            worth = without
        if without > worth and without >= within:
            rule[BODY + slot] = rule[BODY + n_others]
            worth, rule[LENGTH], n_idle = without, n_others, 0
        elif within > worth:
            rule[BODY + slot] = literal
            worth, rule[LENGTH], n_idle = within, n_others + 1, 1
        slot = slot + 1 if slot < rule[LENGTH] else 0
    return worth


@inner_kernel
def _best_literal(matrix: BitMatrix, tallies: Integers, net: int, room: int) -> tuple[int, int]:
    """The earliest literal that leaves the most weight fixed less weight broken, and that sum."""
    best, best_net, costs = _NONE, -(2**62), matrix.costs
    for test, gap in enumerate(matrix.gaps):
        passing = tallies[0, test] - tallies[1, test]
        failing = net - passing - tallies[0, gap] + tallies[1, gap]
        if passing > best_net and costs[2 * test] <= room:
            best, best_net = 2 * test, passing
        if failing > best_net and costs[2 * test + 1] <= room:
            best, best_net = 2 * test + 1, failing
    return best, best_net


@inner_kernel
def _tally(
    matrix: BitMatrix, workspace: Workspace, rule: Integers, skipped: int
) -> tuple[int, int]:
    """The weight that a rule fixes and breaks without one slot; by test, in `tallies`."""
    covered, tallies, by_word = workspace.covered, workspace.tallies, matrix.by_word
    _cover(matrix, rule, skipped, workspace.stake, covered)
    n_tests = by_word.shape[1]
    for test in range(n_tests):
        tallies[0, test] = tallies[1, test] = 0
    fixed, broken, n_visited = 0, 0, 0
    for word, rows in enumerate(covered):
        if rows:
            weight, side = np.int64(matrix.weights[word]), int(matrix.labels[word] != rule[LABEL])
            for test in range(n_tests):
                tallies[side, test] += popcount(by_word[word, test] & rows) * weight
            fixed += popcount(rows) * weight * (1 - side)
            broken += popcount(rows) * weight * side
            n_visited += 1
    # The work is in words read, with fixed charges for clearing the tallies and for the cover.
    workspace.work[0] += (n_visited + 16) * n_tests + 8 * len(covered)
    return fixed, broken


@inner_kernel
def _cover(matrix: BitMatrix, rule: Integers, skipped: int, among: Bits, covered: Bits) -> None:
    """Find the rows that pass the literals in all slots but one."""
    for word in range(len(covered)):
        covered[word] = among[word]
    for slot in range(rule[LENGTH]):
        if slot != skipped:
            test, is_negated = rule[BODY + slot] // 2, rule[BODY + slot] % 2
            passing, gaps = matrix.by_test[test], matrix.by_test[matrix.gaps[test]]
            for word in range(len(covered)):
                covered[word] &= ~(passing[word] | gaps[word]) if is_negated else passing[word]


@inner_kernel
def _find_stake(matrix: BitMatrix, reach: Bits, right: Bits, label: int, stake: Bits) -> None:
    for word in range(len(stake)):
        stake[word] = reach[word] & (~right[word] if matrix.labels[word] == label else right[word])


@inner_kernel
def _draw_wrong_row(matrix: BitMatrix, reach: Bits, right: Bits, label: int, chance: float) -> int:
    """A row of this class, or of any, that later rules get wrong; drawn by weight."""
    total, labels, weights = 0, matrix.labels, matrix.weights
    for word in range(len(reach)):
        is_wanted = (label == _NONE) | (labels[word] == label)
        total += popcount(reach[word] & ~right[word]) * weights[word] * is_wanted
    left = int(chance * total)
    for word in range(len(reach)):
        if label == _NONE or labels[word] == label:
            wrong = reach[word] & ~right[word]
            if left < popcount(wrong) * weights[word]:
                for _ in range(left // weights[word]):
                    wrong &= wrong - np.uint64(1)
                return 64 * word + lowest_bit(wrong)
            left -= popcount(wrong) * weights[word]
    return _NONE


@inner_kernel
def _passed_literal(matrix: BitMatrix, test: int, row: int) -> int:
    """The test or its negation, whichever a row passes; else literal 0, which no rule may use."""
    word, bit = np.uint64(row >> 6), np.uint64(1) << np.uint64(row & 63)
    fails = (matrix.by_word[word, np.uint64(test)] & bit) == 0
    return 0 if matrix.by_word[word, matrix.gaps[test]] & bit else 2 * test + fails


@inner_kernel
def _cost(matrix: BitMatrix, rule: Integers) -> int:
    cost = 0
    for slot in range(rule[LENGTH]):
        cost += matrix.costs[rule[BODY + slot]]
    return cost


@inner_kernel
def _copy(rule: Integers, target: Integers) -> None:
    for index in range(BODY + rule[LENGTH]):
        target[index] = rule[index]
