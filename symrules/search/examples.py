"""Training rows encoded once as small integers, and the tests that learners put to them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.schema import Column, Label

MISSING = 0


class Operator(IntEnum):
    """All but the last fail on a missing value."""

    EQUAL = 0
    NOT_EQUAL = 1
    AT_MOST = 2
    AT_LEAST = 3
    IS_MISSING = 4


class Test(NamedTuple):
    """A comparison of one column's codes with `code`.

    The rule shows the value that has this code, unless `threshold` gives another that splits
    the training rows alike. `strict` shows `<` or `>` that threshold.
    """

    column: int
    operator: Operator
    code: int = MISSING
    threshold: float | None = None
    strict: bool = False


@dataclass(frozen=True)
class Examples:
    """The rows that a learner sees.

    Attributes
    ----------
    columns
        Concepts come first, so that a learner that keeps the earliest column prefers them.
    codes : uint8, uint16 or uint32 of shape (n_columns, n_rows)
        0 is missing. A category has its index plus 1; an ordered value has its rank among the
        column's distinct values, from 1.
    levels
        For an ordered column, its distinct values in order: code c is `levels[column][c - 1]`.
    labels : int32 of shape (n_rows,)
        Indices into `classes`. In regression the classes are the distinct targets, in order.
    weights : float64 of shape (n_rows,)
        All positive.
    concepts
        The Boolean columns that stand for concepts, each with the conditions that it counts as.
    """

    columns: tuple[Column, ...]
    codes: NDArray[Any]
    levels: tuple[NDArray[np.float64], ...]
    labels: NDArray[np.int32]
    classes: tuple[Label, ...]
    weights: NDArray[np.float64]
    concepts: Mapping[str, int]

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def is_ordered(self) -> NDArray[np.bool_]:
        return np.array([column.kind.is_ordered for column in self.columns], dtype=np.bool_)

    @property
    def n_levels(self) -> NDArray[np.int64]:
        """The highest code that each column can have."""
        pairs = zip(self.columns, self.levels, strict=True)
        return np.array([len(levels) or len(c.categories) for c, levels in pairs], dtype=np.int64)

    @property
    def costs(self) -> NDArray[np.int64]:
        """The conditions that a test on each column counts as."""
        return np.array([self.concepts.get(c.name, 1) for c in self.columns], dtype=np.int64)

    def class_weights(self) -> NDArray[np.float64]:
        return np.bincount(self.labels, self.weights, self.n_classes).astype(np.float64)

    def take(self, rows: NDArray[np.integer[Any]]) -> Examples:
        """Some of the rows, with the same codes; so a level may then have no row."""
        codes = self.codes.take(rows, axis=1)
        return replace(self, codes=codes, labels=self.labels[rows], weights=self.weights[rows])


def encode(
    table: Table,
    labels: NDArray[np.int32],
    classes: tuple[Label, ...],
    weights: NDArray[np.float64] | None = None,
    concepts: Mapping[str, int] | None = None,
) -> Examples:
    """Encode a table whose rows all have a label and a positive weight."""
    ranked = [_rank(cells) for cells in table.cells.values()]
    highest = max((int(codes.max(initial=0)) for codes, _ in ranked), default=0)
    codes = np.empty((len(ranked), table.n_rows), np.min_scalar_type(highest))
    for column, (ranks, _) in enumerate(ranked):
        codes[column] = ranks
    return Examples(
        columns=table.columns,
        codes=codes,
        levels=tuple(levels for _, levels in ranked),
        labels=labels,
        classes=classes,
        weights=np.ones(table.n_rows) if weights is None else weights,
        concepts=concepts or {},
    )


def _rank(cells: Cells) -> tuple[NDArray[Any], NDArray[np.float64]]:
    if not cells.column.kind.is_ordered:
        return cells.array + 1, np.empty(0)
    known = cells.known
    levels, ranks = np.unique(cells.array[known], return_inverse=True)
    codes = np.zeros(len(known), np.uint32)
    codes[known] = ranks + 1
    return codes, levels
