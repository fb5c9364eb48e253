"""The moves of a local search on a whole rule list, which minimise errors plus a price per test.

A rule is a line of integers: its class, its length, then its literals (see `Board`). The rows at
stake for a rule are those that reach it and that it would fix or break if it covered them. Its
worth is the weight that it fixes, less the weight that it breaks and the price of its tests.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.kernels import inner_kernel, kernel
from symrules.learners.bitsets import Bits, lowest_bit, popcount
from symrules.learners.compact.bit_matrix import Board

Integers = NDArray[np.int64]

LABEL, LENGTH, BODY = 0, 1, 2
LONGEST = 30
WIDTH = BODY + LONGEST

_KEPT = 0.4  # The chance that a rival starts with each test of the rule that it challenges.
_ANY_CLASS = 0.2  # The chance that a rival starts from nothing, for any class.
_NO_CAP = 2**31 - 1
_NONE: Any = np.int64(-1)  # Not a Python int, for which numba would compile each callee again.


class Terms(NamedTuple):
    """The price of a test, the mean loss that a move may bring, and the caps."""

    price: float
    heat: float = 0.0
    most_rules: int = _NO_CAP
    most_conditions: int = _NO_CAP


class Bench(NamedTuple):
    """Scratch space. `tallies` has the weight fixed, then broken, among rows passing each test."""

    stake: Bits
    covered: Bits
    tallies: Integers
    rival: Integers
    work: Integers


def bench_for(board: Board) -> Bench:
    tallies = np.empty((2, len(board.gaps)), np.int64)
    rival, work = np.empty(WIDTH, np.int64), np.zeros(1, np.int64)
    return Bench(np.empty_like(board.rows), np.empty_like(board.rows), tallies, rival, work)


@kernel
def sweep(
    board: Board,
    bench: Bench,
    rules: Integers,
    right: Bits,
    reach: Bits,
    terms: Terms,
    rng: np.random.Generator,
) -> Integers:
    """Go down the list, inserting rules in each gap and revising or dropping each rule.

    `right` is as `decided_rightly` gives it. `reach` goes from all rows to the default's rows.
    """
    revised = np.empty((min(2 * len(rules) + 8, terms.most_rules), WIDTH), np.int64)
    room, n_revised = terms.most_conditions, 0
    for rule in rules:
        room -= _cost(board, rule)
    for place in range(len(rules) + 1):
        while n_revised + len(rules) - place < len(revised):
            rule = revised[n_revised]
            rule[LENGTH] = 0
            if not _settle(board, bench, rule, reach, right[place], terms, room, rng):
                break
            room -= _cost(board, rule)
            n_revised += 1
        if place < len(rules):
            rule = revised[n_revised]
            _copy(rules[place], rule)
            room += _cost(board, rule)
            if _settle(board, bench, rule, reach, right[place + 1], terms, room, rng):
                room -= _cost(board, rule)
                n_revised += 1
    return revised[:n_revised]


@kernel
def decided_rightly(board: Board, rules: Integers, default: int) -> Bits:
    """For each place in the list, the rows that the rules from there on would get right."""
    right = np.empty((len(rules) + 1, len(board.rows)), np.uint64)
    for word, label in enumerate(board.labels):
        right[-1, word] = board.rows[word] if label == default else np.uint64(0)
    for place in range(len(rules) - 1, -1, -1):
        here, after, own = right[place], right[place + 1], rules[place, LABEL]
        _cover(board, rules[place], _NONE, board.rows, here)
        for word in range(len(here)):
            is_own = board.labels[word] == own
            here[word] = after[word] | here[word] if is_own else after[word] & ~here[word]
    return right


@kernel
def reorder(board: Board, rules: Integers, rng: np.random.Generator) -> Integers:
    """The order after moving each rule in turn to its best place; chance breaks ties."""
    covers = np.empty((len(rules), len(board.rows)), np.uint64)
    order, rows = np.empty(len(rules), np.int64), np.empty(len(board.rows), np.uint64)
    for index, rule in enumerate(rules):
        order[index] = index
        _cover(board, rule, _NONE, board.rows, covers[index])
    for moved, rule in enumerate(rules):
        _cover(board, rule, _NONE, board.rows, rows)
        place, gain, best_place, best_gain, ties = 0, 0, 0, 0, 1
        for other in order:
            if other == moved:
                continue
            order[place] = other
            place += 1
            gain += _give_way(board, rows, rule[LABEL], covers[other], rules[other, LABEL])
            if gain >= best_gain:
                ties = ties + 1 if gain == best_gain else 1
                if rng.random() * ties < 1:
                    best_place, best_gain = place, gain
        for place in range(len(order) - 1, best_place, -1):
            order[place] = order[place - 1]
        order[best_place] = moved
    return order


@inner_kernel
def _give_way(board: Board, rows: Bits, label: int, taken: Bits, new_label: int) -> int:
    """Take rows from a rule and give them to another; the gain in weight decided rightly."""
    gain, labels, weights = 0, board.labels, board.weights
    for word in range(len(rows)):
        sign = np.int64(labels[word] == new_label) - np.int64(labels[word] == label)
        gain += popcount(rows[word] & taken[word]) * weights[word] * sign
        rows[word] &= ~taken[word]
    return gain


@inner_kernel
def _settle(
    board: Board,
    bench: Bench,
    rule: Integers,
    reach: Bits,
    right: Bits,
    terms: Terms,
    room: int,
    rng: np.random.Generator,
) -> bool:
    """Fill one place, with its rule refined or a rival grown from a wrong row, if either pays."""
    worth, label, rival = -np.inf, _NONE, bench.rival
    if rule[LENGTH]:
        _find_stake(board, reach, right, rule[LABEL], bench.stake)
        worth = _refine(board, bench, rule, terms.price, room)
        label = _NONE if rng.random() < _ANY_CLASS else rule[LABEL]
    seed = _draw_wrong_row(board, reach, right, label, rng.random())
    if seed != _NONE:
        rival[LABEL], rival[LENGTH] = board.labels[seed // 64], 0
        for literal in rule[BODY : BODY + rule[LENGTH] * (label != _NONE)]:
            if rng.random() < _KEPT and _passed_literal(board, literal // 2, seed) == literal:
                rival[BODY + rival[LENGTH]] = literal
                rival[LENGTH] += 1
        _find_stake(board, reach, right, rival[LABEL], bench.stake)
        _grow(board, bench, rival, seed, terms.price, room)
        if rival[LENGTH]:
            rival_worth = _refine(board, bench, rival, terms.price, room)
            if rival_worth > worth + terms.heat * math.log(1 - rng.random()):
                worth = rival_worth
                _copy(rival, rule)
    if worth <= terms.heat * math.log(1 - rng.random()):
        return False
    _cover(board, rule, _NONE, reach, bench.covered)
    for word in range(len(reach)):
        reach[word] &= ~bench.covered[word]
    return True


@inner_kernel
def _grow(board: Board, bench: Bench, rule: Integers, seed: int, price: float, room: int) -> None:
    """Add tests that the seed passes, by FOIL's gain, and keep the prefix of most worth."""
    tallies, gaps, costs = bench.tallies, board.gaps, board.costs
    best_worth, best_length = -np.inf, rule[LENGTH]
    while rule[LENGTH] < LONGEST:
        fixed, broken = _tally(board, bench, rule, _NONE)
        left, inverse_precision = room - _cost(board, rule), (fixed + broken) / fixed
        best_gain, best, best_p, best_n = 0.0, _NONE, 0, 0
        for test, gap in enumerate(gaps):
            literal = _passed_literal(board, test, seed)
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
def _refine(board: Board, bench: Bench, rule: Integers, price: float, room: int) -> float:
    """Add, drop or swap one test at a time while that pays; the rule's final worth."""
    worth, slot, n_idle = -np.inf, rule[LENGTH], 0
    while n_idle <= rule[LENGTH]:
        is_extra = slot == rule[LENGTH]
        n_others = rule[LENGTH] - (not is_extra)
        fixed, broken = _tally(board, bench, rule, slot)
        left = room - _cost(board, rule) + (0 if is_extra else board.costs[rule[BODY + slot]])
        literal, net = _best_literal(board, bench.tallies, fixed - broken, left)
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
def _best_literal(board: Board, tallies: Integers, net: int, room: int) -> tuple[int, int]:
    """The earliest literal that leaves the most weight fixed less weight broken, and that sum."""
    best, best_net, costs = _NONE, -(2**62), board.costs
    for test, gap in enumerate(board.gaps):
        passing = tallies[0, test] - tallies[1, test]
        failing = net - passing - tallies[0, gap] + tallies[1, gap]
        if passing > best_net and costs[2 * test] <= room:
            best, best_net = 2 * test, passing
        if failing > best_net and costs[2 * test + 1] <= room:
            best, best_net = 2 * test + 1, failing
    return best, best_net


@inner_kernel
def _tally(board: Board, bench: Bench, rule: Integers, skipped: int) -> tuple[int, int]:
    """The weight that a rule fixes and breaks without one slot; and by test, on the bench."""
    covered, tallies, by_word = bench.covered, bench.tallies, board.by_word
    _cover(board, rule, skipped, bench.stake, covered)
    n_tests = by_word.shape[1]
    for test in range(n_tests):
        tallies[0, test] = tallies[1, test] = 0
    fixed, broken, n_visited = 0, 0, 0
    for word, rows in enumerate(covered):
        if rows:
            weight, side = np.int64(board.weights[word]), int(board.labels[word] != rule[LABEL])
            for test in range(n_tests):
                tallies[side, test] += popcount(by_word[word, test] & rows) * weight
            fixed += popcount(rows) * weight * (1 - side)
            broken += popcount(rows) * weight * side
            n_visited += 1
    bench.work[0] += (n_visited + 16) * n_tests + 8 * len(covered)
    return fixed, broken


@inner_kernel
def _cover(board: Board, rule: Integers, skipped: int, among: Bits, covered: Bits) -> None:
    """Find the rows that pass the literals in all slots but one."""
    for word in range(len(covered)):
        covered[word] = among[word]
    for slot in range(rule[LENGTH]):
        if slot != skipped:
            test, is_negated = rule[BODY + slot] // 2, rule[BODY + slot] % 2
            passing, gaps = board.by_test[test], board.by_test[board.gaps[test]]
            for word in range(len(covered)):
                covered[word] &= ~(passing[word] | gaps[word]) if is_negated else passing[word]


@inner_kernel
def _find_stake(board: Board, reach: Bits, right: Bits, label: int, stake: Bits) -> None:
    for word in range(len(stake)):
        stake[word] = reach[word] & (~right[word] if board.labels[word] == label else right[word])


@inner_kernel
def _draw_wrong_row(board: Board, reach: Bits, right: Bits, label: int, chance: float) -> int:
    """A row of this class, or of any, that later rules get wrong; drawn by weight."""
    total, labels, weights = 0, board.labels, board.weights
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
def _passed_literal(board: Board, test: int, row: int) -> int:
    """The test or its negation, whichever a row passes; else literal 0, which no rule may use."""
    word, bit = np.uint64(row >> 6), np.uint64(1) << np.uint64(row & 63)
    fails = (board.by_word[word, np.uint64(test)] & bit) == 0
    return 0 if board.by_word[word, board.gaps[test]] & bit else 2 * test + fails


@inner_kernel
def _cost(board: Board, rule: Integers) -> int:
    cost = 0
    for slot in range(rule[LENGTH]):
        cost += board.costs[rule[BODY + slot]]
    return cost


@inner_kernel
def _copy(rule: Integers, target: Integers) -> None:
    for index in range(BODY + rule[LENGTH]):
        target[index] = rule[index]
