"""How much a split of the cases says about their labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.relations.keys import Flags, Floats, Rows
from symrules.support.kernels import kernel

_TINY = 1e-9


@kernel
def _add_rows(matrix: Flags, rows: Rows, groups: Rows, weights: Floats, sums: Floats) -> None:
    for at in range(len(rows)):
        row, total, weight = matrix[rows[at]], sums[groups[at]], weights[at]
        for column in range(len(row)):
            total[column] += weight * row[column]


def group_sums(matrix: Flags, rows: Rows, groups: Rows, weights: Floats, n_groups: int) -> Floats:
    """For each group, the weighted sum of its rows of the matrix."""
    sums = np.zeros((n_groups, matrix.shape[1]))
    _add_rows(np.ascontiguousarray(matrix).view(np.uint8), rows, groups, weights, sums)
    return sums


@dataclass(frozen=True)
class Labelled:
    """Some of the cases, by position, with class codes or (as floats) numbers to predict.

    A gain is twice the log likelihood ratio, so that one scale of chance serves both kinds.
    """

    cases: Rows
    labels: NDArray[Any]
    weights: Floats

    @property
    def is_numeric(self) -> bool:
        return self.labels.dtype.kind == "f"

    @property
    def n_classes(self) -> int:
        return 2 if self.is_numeric else int(np.count_nonzero(np.bincount(self.labels)))

    @property
    def impurity(self) -> float:
        """The deviance of the best constant prediction."""
        if self.is_numeric:
            return float(self.weights @ self._centred() ** 2) if np.ptp(self.labels) else 0.0
        return float(_deviance(np.bincount(self.labels, self.weights)[:, None])[0])

    def where(self, holds: Flags) -> Labelled:
        inside = holds[self.cases]
        return Labelled(self.cases[inside], self.labels[inside], self.weights[inside])

    def gains(self, splits: Flags) -> Floats:
        """The gain of each column of a matrix that has a row for every case."""
        at, groups, weights = self._statistics()
        totals = np.bincount(groups, weights)
        return self._gains(group_sums(splits, self.cases[at], groups, weights, len(totals)), totals)

    def best_split(self, column: NDArray[Any]) -> tuple[float, Flags]:
        """The gain of the best threshold on a value of every case, and the cases that pass it."""
        if column.dtype == np.bool_:
            return float(self.gains(column[:, None])[0]), column
        levels, ranks = np.unique(column[self.cases], return_inverse=True)
        at, groups, weights = self._statistics()
        totals = np.bincount(groups, weights)
        sums = np.bincount(groups * len(levels) + ranks[at], weights, len(totals) * len(levels))
        sums = sums.reshape(len(totals), -1) * ~np.isnan(levels)
        below = sums.cumsum(axis=1)
        gains = self._gains(np.hstack([below, below[:, -1:] - below]), totals)
        is_above, level = divmod(int(gains.argmax()), len(levels))
        return float(gains.max()), column > levels[level] if is_above else column <= levels[level]

    def _centred(self) -> Floats:
        return self.labels - self.weights @ self.labels / self.weights.sum()

    def _statistics(self) -> tuple[Rows, Rows, Floats]:
        """What each case adds to which sum: its class's weight, or the weight and the total."""
        at = np.arange(len(self.cases))
        if not self.is_numeric:
            return at, self.labels, self.weights
        amounts = np.concatenate([self.weights, self.weights * self._centred()])
        return np.tile(at, 2), np.repeat([0, 1], len(at)), amounts

    def _gains(self, inside: Floats, totals: NDArray[Any]) -> Floats:
        if not self.is_numeric:
            whole = totals[:, None]
            return _deviance(whole) - _deviance(inside) - _deviance(whole - inside)
        (weight, total), n = inside, totals[0]
        spread = weight * (n - weight) / n
        explained = total**2 / np.maximum(spread, _TINY) / max(self.impurity, _TINY)
        # One outlier must not pass for a pattern, so a side gains only so much for each case.
        return np.minimum(-n * np.log(np.maximum(1 - explained, _TINY)), 4 * spread)


def _deviance(class_weights: NDArray[Any]) -> Floats:
    def x_log_x(x: Floats) -> Floats:
        return x * np.log(np.maximum(x, _TINY))

    return 2 * (x_log_x(class_weights.sum(axis=0)) - x_log_x(class_weights).sum(axis=0))
