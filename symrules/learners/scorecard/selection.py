"""The best few of many features under a quadratic loss, by adding, dropping and swapping them.

The search works on the normal equations alone, through the sweep operator (Goodnight 1979). With
the chosen features swept, the table holds for a chosen feature its coefficient and minus its
inverse hessian, and for any other its gradient and hessian once the chosen ones have been refitted.
So the exact gain of each move takes a few operations.
"""

import numpy as np

from symrules.learners.arrays import Flags, Floats, Integers
from symrules.support.kernels import inner_kernel, kernel

NONE = -1
_LEAST_GAIN = 1e-6
_MOVES_PER_FEATURE = 4  # Far more than are needed, unless rounding errors make moves repeat.
# A feature with less of its hessian left is a sum of the chosen ones, but for rounding errors.
_LEAST_LEFT = 1e-4


@kernel
def select(
    table: Floats,
    n_chosen: int,
    costs: Integers,
    signs: Integers,
    price: float,
    most_features: int,
    most_cost: int,
) -> Flags:
    """Which features to keep, starting from the first `n_chosen`, when no single move gains.

    `table` is the hessian, with the right-hand side as one more column; it is left swept. The
    objective is the loss plus `price` times the costs. Feature 0 is the intercept, which always
    stays and counts against no cap. A coefficient must agree with its sign, unless that is 0.
    Ties go to the earliest feature.
    """
    n_features = len(table)
    is_chosen, floors = np.zeros(n_features, np.bool_), np.empty(n_features)
    for feature in range(n_features):
        floors[feature] = _LEAST_LEFT * table[feature, feature]
    for feature in range(n_chosen):
        if table[feature, feature] > floors[feature]:
            _sweep(table, is_chosen, feature)
    for _ in range(_MOVES_PER_FEATURE * n_features):
        old, new, room, budget = NONE, NONE, most_features, most_cost
        for feature in range(1, n_features):
            if is_chosen[feature]:
                room, budget = room - 1, budget - costs[feature]
                if table[feature, -1] * signs[feature] < 0:
                    old = feature
        if old != NONE:
            floors[old] = np.inf  # It may not return, or the search could go round in circles.
        else:
            old, new = _best_move(table, is_chosen, floors, costs, signs, price, room, budget)
        if old == new == NONE:
            break
        for feature in old, new:
            if feature != NONE:
                _sweep(table, is_chosen, feature)
    return is_chosen


@inner_kernel
def _best_move(
    table: Floats,
    is_chosen: Flags,
    floors: Floats,
    costs: Integers,
    signs: Integers,
    price: float,
    room: int,
    budget: int,
) -> tuple[int, int]:
    """The feature to drop and the one to add, either of which may be `NONE`."""
    best, move = _LEAST_GAIN, (NONE, NONE)
    for old in range(len(table)):
        if not is_chosen[old] or (old == 0 and room <= 0):
            continue
        dropped, freed, stiffness = old, costs[old], -1 / table[old, old]
        if old == 0:  # The intercept's turn serves for the moves that drop nothing.
            dropped, freed, stiffness = NONE, 0, 0.0
        coefficient = table[old, -1]
        saving = price * freed - stiffness * coefficient**2 / 2
        if saving > best:
            best, move = saving, (dropped, NONE)
        for new in range(len(table)):
            overlap = table[old, new]
            hessian = table[new, new] + stiffness * overlap**2
            descent = table[new, -1] + stiffness * overlap * coefficient
            if is_chosen[new] or hessian <= floors[new] or descent * signs[new] < 0:
                continue
            gain = saving + descent**2 / (2 * hessian) - price * costs[new]
            if gain > best + _LEAST_GAIN and costs[new] <= budget + freed:
                best, move = gain, (dropped, new)
    return move


@inner_kernel
def _sweep(table: Floats, is_chosen: Flags, pivot: int) -> None:
    """Move a feature into the chosen ones, or out of them."""
    pivots, inverse = table[pivot], 1 / table[pivot, pivot]
    sign = -1.0 if is_chosen[pivot] else 1.0
    for feature in range(len(table)):
        if feature != pivot:
            line, factor = table[feature], table[feature, pivot] * inverse
            for place in range(len(line)):
                line[place] -= factor * pivots[place]
            line[pivot] = sign * factor
    for place in range(len(pivots)):
        pivots[place] *= sign * inverse
    pivots[pivot], is_chosen[pivot] = -inverse, not is_chosen[pivot]
