"""The moves of a local search on a whole rule list, which minimise errors plus a price per test.

A rule is an array of integers: its class, its length, then its literals (see `BitMatrix`). The rows
at stake for a rule are those that reach it and that it would fix or break if it covered them. Its
worth is the weight that it fixes, less the weight that it breaks and the price of its tests.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from symrules.learners.arrays import Bits, Int32s, Integers
from symrules.learners.compact.bit_matrix import BLOCK, BitMatrix
from symrules.learners.intrinsics import count_bits, lowest_bit, popcount
from symrules.support.kernels import inlined_kernel, lean_inner_kernel, lean_kernel

LABEL, LENGTH, BODY = 0, 1, 2
LONGEST = 30  # The room for literals in each rule.
WIDTH = BODY + LONGEST

# The chances that a rival keeps each test of the rule that it challenges, and that it starts from
# nothing, for any class. The first favours refining a rule, and the second finding another.
_KEPT, _ANY_CLASS = 0.4, 0.2
# A growing rule is judged on about this many of the rows that it would break. More choose its
# first tests better, but slowly; refining then counts every row.
_ROWS_TO_GROW = 1000
_MOST_COUNTED = 255  # What a byte holds.
_WORK_PER_WORD = 6  # Starting on a word takes about as long as reading this many rows.
_NO_CAP = 2**31 - 1
_NONE: Any = np.int64(-1)  # Not a Python int, for which numba would compile each callee again.
_EVERY: Any = np.int64(1)  # The stride that skips no word.


class Objective(NamedTuple):
    """The price of a test, the mean loss that a move may bring, and the limits on a list."""

    price: float
    temperature: float = 0.0
    most_rules: int = _NO_CAP
    most_conditions: int = _NO_CAP
    fewest_rows: int = 0


class Workspace(NamedTuple):
    """One thread's scratch space.

    `tallies` has the weight fixed, then broken, among the rows that pass each test. `counts` has
    rows that are not yet in it. `work` counts the effort, in units of about a row read.
    """

    reach: Bits
    stake: Bits
    covered: Bits
    counts: NDArray[np.uint8]
    tallies: Int32s
    rival: Integers
    work: Integers


def make_workspace(matrix: BitMatrix) -> Workspace:
    reach, stake, covered = np.empty((3, len(matrix.rows)), np.uint64)
    counts = np.zeros((2, len(matrix.by_row), BLOCK), np.uint8)
    tallies = np.zeros((2, len(matrix.by_row) * BLOCK), np.int32)
    rival, work = np.empty(WIDTH, np.int64), np.zeros(1, np.int64)
    return Workspace(reach, stake, covered, counts, tallies, rival, work)


@lean_kernel
def sweep(
    matrix: BitMatrix,
    workspace: Workspace,
    rules: Integers,
    right: Bits,
    revised: Integers,
    objective: Objective,
    rng: Generator,
) -> int:
    """Go down the list, inserting rules in each gap and revising or dropping each rule.

    `right` is as `find_right` leaves it. The new list goes in `revised`, as far as it has space,
    and the default's rows in `workspace.reach`. Returns the number of rules.
    """
    room, n_revised = objective.most_conditions, 0
    for place in range(len(rules)):
        room -= _cost(matrix, rules[place])
    for word in range(len(matrix.rows)):
        workspace.reach[word] = matrix.rows[word]
    # Even steps fill the gap before a rule, for as long as that pays. Odd steps revise the rule.
    step = 0
    while step <= 2 * len(rules):
        place, is_gap = step // 2, step % 2 == 0
        if is_gap and n_revised + len(rules) - place >= len(revised):
            step += 1
            continue
        rule = revised[n_revised]
        rule[LENGTH] = 0
        if not is_gap:
            _copy(rules[place], rule)
            room += _cost(matrix, rule)
        is_kept = _fill_place(matrix, workspace, rule, right[(step + 1) // 2], objective, room, rng)
        if is_kept:
            room -= _cost(matrix, rule)
            n_revised += 1
        if not (is_gap and is_kept):
            step += 1
    return n_revised


@lean_kernel
def find_right(matrix: BitMatrix, rules: Integers, default: int, right: Bits) -> None:
    """For each place in the list, the rows that the rules from there on would get right."""
    for word in range(len(matrix.rows)):
        is_default = matrix.labels[word] == default
        right[len(rules), word] = matrix.rows[word] if is_default else np.uint64(0)
    for place in range(len(rules) - 1, -1, -1):
        here, after, own = right[place], right[place + 1], rules[place, LABEL]
        _cover(matrix, rules[place], _NONE, matrix.rows, here)
        for word in range(len(here)):
            is_own = matrix.labels[word] == own
            here[word] = after[word] | here[word] if is_own else after[word] & ~here[word]


@lean_kernel
def reorder(
    matrix: BitMatrix, rules: Integers, covers: Bits, order: Integers, rng: Generator
) -> None:
    """Move each rule in turn to its best place in `order`; chance breaks ties.

    `covers` is scratch space, with a line for each rule and one more.
    """
    rows = covers[len(rules)]
    for index in range(len(rules)):
        _cover(matrix, rules[index], _NONE, matrix.rows, covers[index])
    for moved in range(len(rules)):
        _cover(matrix, rules[moved], _NONE, matrix.rows, rows)
        place, gain, best_place, best_gain, ties = 0, 0, 0, 0, 1
        for other in order:
            if other == moved:
                continue
            order[place] = other
            place += 1
            label, new_label = rules[moved, LABEL], rules[other, LABEL]
            gain += _transfer_rows(matrix, rows, label, covers[other], new_label)
            if gain >= best_gain:
                ties = ties + 1 if gain == best_gain else 1
                if rng.random() * ties < 1:
                    best_place, best_gain = place, gain
        for place in range(len(order) - 1, best_place, -1):
            order[place] = order[place - 1]
        order[best_place] = moved


@lean_inner_kernel
def _transfer_rows(matrix: BitMatrix, rows: Bits, label: int, taken: Bits, new_label: int) -> int:
    """Take rows from a rule and give them to another; the gain in weight decided rightly."""
    gain, labels, weights = 0, matrix.labels, matrix.weights
    for word in range(len(rows)):
        sign = np.int64(labels[word] == new_label) - np.int64(labels[word] == label)
        gain += popcount(rows[word] & taken[word]) * weights[word] * sign
        rows[word] &= ~taken[word]
    return gain


@inlined_kernel
def _fill_place(
    matrix: BitMatrix,
    workspace: Workspace,
    rule: Integers,
    right: Bits,
    objective: Objective,
    room: int,
    rng: Generator,
) -> bool:
    """Keep the better of this rule, refined, and a rival for a wrong row; False if neither pays."""
    worth, label, rival, reach = -np.inf, _NONE, workspace.rival, workspace.reach
    if rule[LENGTH]:
        _find_stake(matrix, reach, right, rule[LABEL], workspace.stake)
        worth = _refine(matrix, workspace, rule, objective, room)
        label = _NONE if rng.random() < _ANY_CLASS else rule[LABEL]
    seed = _draw_wrong_row(matrix, reach, right, label, rng.random())
    if seed != _NONE:
        rival[LABEL], rival[LENGTH] = matrix.labels[seed // 64], 0
        for slot in range(0 if label == _NONE else rule[LENGTH]):
            literal = rule[BODY + slot]
            if rng.random() < _KEPT and _passed_literal(matrix, literal // 2, seed) == literal:
                rival[BODY + rival[LENGTH]] = literal
                rival[LENGTH] += 1
        _find_stake(matrix, reach, right, rival[LABEL], workspace.stake)
        _grow(matrix, workspace, rival, seed, objective, room)
        if rival[LENGTH]:
            rival_worth = _refine(matrix, workspace, rival, objective, room)
            if rival_worth > worth + objective.temperature * math.log(1 - rng.random()):
                worth = rival_worth
                _copy(rival, rule)
    if worth <= objective.temperature * math.log(1 - rng.random()):
        return False
    _cover(matrix, rule, _NONE, reach, workspace.covered)
    for word in range(len(reach)):
        reach[word] &= ~workspace.covered[word]
    return True


@inlined_kernel
def _grow(
    matrix: BitMatrix,
    workspace: Workspace,
    rule: Integers,
    seed: int,
    objective: Objective,
    room: int,
) -> None:
    """Add tests that the seed passes, by FOIL's gain, and keep the prefix of most worth."""
    tallies, gaps = workspace.tallies, matrix.gaps
    costs = matrix.costs[int(rule[LABEL] == matrix.positive)]
    best_worth, best_length = -np.inf, rule[LENGTH]
    while rule[LENGTH] < LONGEST:
        _cover(matrix, rule, _NONE, workspace.stake, workspace.covered)
        stride = _count(workspace.covered, matrix.rows) // _ROWS_TO_GROW + 1
        fixed, broken = _tally(matrix, workspace, rule[LABEL], stride, seed)
        left, inverse_precision = room - _cost(matrix, rule), (fixed + broken * stride) / fixed
        best_gain, best, best_p, best_n = 0.0, _NONE, 0, 0
        for test in range(len(gaps)):
            literal, gap = _passed_literal(matrix, test, seed), gaps[test]
            p = fixed - tallies[0, test] - tallies[0, gap] if literal & 1 else tallies[0, test]
            n = broken - tallies[1, test] - tallies[1, gap] if literal & 1 else tallies[1, test]
            n *= stride
            # Since log(x) <= x - 1, few tests need the logarithm.
            if p * (p * inverse_precision - p - n) > best_gain * (p + n) and n < broken * stride:
                gain = p * math.log(p * inverse_precision / (p + n))
                gain -= objective.price * (matrix.prices[literal] - 1)
                if gain > best_gain and costs[literal] <= left:
                    best_gain, best, best_p, best_n = gain, literal, p, n
        if best == _NONE or not _has_support(
            matrix, workspace, rule, rule[LENGTH], best, objective
        ):
            break
        rule[BODY + rule[LENGTH]] = best
        rule[LENGTH] += 1
        paid = objective.price * _price(matrix, rule, _NONE)
        if best_p - best_n - paid > best_worth:
            best_worth, best_length = best_p - best_n - paid, rule[LENGTH]
        if best_p - paid - objective.price <= best_worth:
            break
    rule[LENGTH] = best_length


@lean_inner_kernel
def _refine(
    matrix: BitMatrix, workspace: Workspace, rule: Integers, objective: Objective, room: int
) -> float:
    """Add, drop or swap one test at a time while that pays; the rule's final worth."""
    worth, slot, n_idle = -np.inf, rule[LENGTH], 0
    while n_idle <= rule[LENGTH]:
        is_extra = slot == rule[LENGTH]
        n_others = rule[LENGTH] if is_extra else rule[LENGTH] - 1
        _cover(matrix, rule, slot, workspace.stake, workspace.covered)
        fixed, broken = _tally(matrix, workspace, rule[LABEL], _EVERY, _EVERY)
        costs = matrix.costs[int(rule[LABEL] == matrix.positive)]
        left = room - _cost(matrix, rule) + (0 if is_extra else costs[rule[BODY + slot]])
        literal, within = _best_literal(
            matrix, workspace.tallies, fixed - broken, objective.price, costs, left
        )
        paid = objective.price * _price(matrix, rule, slot)
        without, within = fixed - broken - paid, within - paid
        if not n_others or not _has_support(matrix, workspace, rule, slot, _NONE, objective):
            without = -np.inf
        n_idle += 1
        if is_extra:
            worth = without
        is_better = within > max(worth, without) and n_others < LONGEST
        if is_better and _has_support(matrix, workspace, rule, slot, literal, objective):
            rule[BODY + slot] = literal
            worth, rule[LENGTH], n_idle = within, n_others + 1, 1
        elif without > worth:
            rule[BODY + slot] = rule[BODY + n_others]
            worth, rule[LENGTH], n_idle = without, n_others, 0
        slot = slot + 1 if slot < rule[LENGTH] else 0
    return worth


@lean_inner_kernel
def _has_support(
    matrix: BitMatrix,
    workspace: Workspace,
    rule: Integers,
    slot: int,
    literal: int,
    objective: Objective,
) -> bool:
    """Whether the rule would decide enough real rows with this literal, or none, in a slot."""
    if not objective.fewest_rows:
        return True
    _cover(matrix, rule, slot, workspace.reach, workspace.covered)
    if literal != _NONE:
        _narrow(matrix, literal, workspace.covered)
    return _count(workspace.covered, matrix.real) >= objective.fewest_rows


@lean_inner_kernel
def _best_literal(
    matrix: BitMatrix, tallies: Int32s, net: int, price: float, costs: Integers, room: int
) -> tuple[int, float]:
    """The earliest literal that leaves the most weight fixed, less weight broken and its price."""
    best, best_worth, to_beat = _NONE, -np.inf, -(2**62)
    for test in range(len(matrix.gaps)):
        gap, passing = matrix.gaps[test], tallies[0, test] - tallies[1, test]
        failing = net - passing - tallies[0, gap] + tallies[1, gap]
        if max(passing, failing) > to_beat:
            for literal in range(2 * test, 2 * test + 2):
                worth = (failing if literal & 1 else passing) - price * matrix.prices[literal]
                if worth > best_worth and costs[literal] <= room:
                    best, best_worth, to_beat = literal, worth, int(worth + price)
    return best, best_worth


@lean_inner_kernel
def _tally(
    matrix: BitMatrix, workspace: Workspace, label: int, stride: int, phase: int
) -> tuple[int, int]:
    """The weight of the `covered` rows in a class and outside it; by test, in `tallies`.

    Outside the class, only one word in every `stride` is read, from a place that `phase` sets.
    """
    covered, counts, tallies = workspace.covered, workspace.counts, workspace.tallies
    for test in range(len(matrix.gaps)):
        tallies[0, test] = tallies[1, test] = 0
    fixed, broken, n_read, wait = 0, 0, 0, phase % stride
    weight: Any = np.int64(0)
    n_counted = 0
    for word in range(len(covered)):
        rows = covered[word]
        if not rows:
            continue
        side = int(matrix.labels[word] != label)
        wait -= side
        if side and wait >= 0:
            continue
        if matrix.weights[word] != weight or n_counted + popcount(rows) > _MOST_COUNTED:
            _flush(matrix, workspace, weight)
            weight, n_counted = np.int64(matrix.weights[word]), 0
        for block in range(len(matrix.by_row)):
            count_bits(matrix.by_row[block], word, rows, counts[side, block])
        n_counted += popcount(rows)
        n_read += popcount(rows) + _WORK_PER_WORD
        wait += side * stride
        fixed += popcount(rows) * weight * (1 - side)
        broken += popcount(rows) * weight * side
    _flush(matrix, workspace, weight)
    workspace.work[0] += n_read * len(matrix.by_row) + len(matrix.gaps) + len(covered) // 2
    return fixed, broken


@lean_inner_kernel
def _flush(matrix: BitMatrix, workspace: Workspace, weight: int) -> None:
    """Move the counts of rows, which all have this weight, to the tallies."""
    for side in range(2):
        for block in range(len(matrix.by_row)):
            counts, tallies = (
                workspace.counts[side, block],
                workspace.tallies[side, BLOCK * block :],
            )
            for test in range(BLOCK):
                tallies[test] += counts[test] * np.int32(weight)
                counts[test] = 0


@lean_inner_kernel
def _cover(matrix: BitMatrix, rule: Integers, skipped: int, among: Bits, covered: Bits) -> None:
    """Find the rows that pass the literals in all slots but one."""
    for word in range(len(covered)):
        covered[word] = among[word]
    for slot in range(rule[LENGTH]):
        if slot != skipped:
            _narrow(matrix, rule[BODY + slot], covered)


@lean_inner_kernel
def _narrow(matrix: BitMatrix, literal: int, rows: Bits) -> None:
    passing, gaps = matrix.by_test[literal // 2], matrix.by_test[matrix.gaps[literal // 2]]
    for word in range(len(rows)):
        rows[word] &= ~(passing[word] | gaps[word]) if literal & 1 else passing[word]


@lean_inner_kernel
def _count(rows: Bits, among: Bits) -> int:
    count = 0
    for word in range(len(rows)):
        count += popcount(rows[word] & among[word])
    return count


@lean_inner_kernel
def _find_stake(matrix: BitMatrix, reach: Bits, right: Bits, label: int, stake: Bits) -> None:
    for word in range(len(stake)):
        stake[word] = reach[word] & (~right[word] if matrix.labels[word] == label else right[word])


@lean_inner_kernel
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


@lean_inner_kernel
def _passed_literal(matrix: BitMatrix, test: int, row: int) -> int:
    """The test or its negation, whichever a row passes; else literal 0, which no rule may use."""
    literal = 2 * test + 1 - _passes(matrix, np.uint64(test), np.uint64(row))
    return 0 if _passes(matrix, np.uint64(matrix.gaps[test]), np.uint64(row)) else literal


@lean_inner_kernel
def _passes(matrix: BitMatrix, test: np.uint64, row: np.uint64) -> Any:
    block, place = test // np.uint64(BLOCK), test % np.uint64(BLOCK)
    bit, byte = place // np.uint64(64), place % np.uint64(64)
    return np.int64(matrix.by_row[block, row, byte]) >> np.int64(bit) & 1


@lean_inner_kernel
def _cost(matrix: BitMatrix, rule: Integers) -> int:
    cost = 0
    for slot in range(rule[LENGTH]):
        cost += matrix.costs[int(rule[LABEL] == matrix.positive), rule[BODY + slot]]
    return cost


@lean_inner_kernel
def _price(matrix: BitMatrix, rule: Integers, skipped: int) -> float:
    price = 0.0
    for slot in range(rule[LENGTH]):
        if slot != skipped:
            price += matrix.prices[rule[BODY + slot]]
    return price


@lean_inner_kernel
def _copy(rule: Integers, target: Integers) -> None:
    for index in range(BODY + rule[LENGTH]):
        target[index] = rule[index]
