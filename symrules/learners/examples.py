"""Training rows encoded once as small integers, and the tests that learners put to them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.learners.arrays import Array, Flags, Floats, Int32s, Integers
from symrules.learners.derived import Scale, sources_of
from symrules.learners.ranking import Ranking, list_by_rank, rank
from symrules.schema import Column, Kind, Label
from symrules.support.threads import map_columns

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
    NOT_EQUAL to MISSING shows as `is not missing`.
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
        Some may be derived from others; see `derived`.
    codes : uint8, uint16 or uint32 of shape (n_columns, n_rows)
        0 is missing. A category has its index plus 1; an ordered value has its rank among the
        column's distinct values, from 1.
    levels
        For an ordered column, its distinct values in order: code c is `levels[column][c - 1]`.
    n_levels : int64 of shape (n_columns,)
        The highest code that each column can have.
    labels : int32 of shape (n_rows,)
        Indices into `classes`. In regression the classes are the distinct targets, in order.
    weights : float64 of shape (n_rows,)
        All positive.
    concepts
        By name, the conditions that a test on a column counts as. The Boolean columns among these
        stand for concepts.
    directions
        By name, 1 or -1 for the columns that a model may follow one way only.
    """

    columns: tuple[Column, ...]
    codes: Array
    levels: Sequence[Floats]
    n_levels: Integers
    labels: Int32s
    classes: tuple[Label, ...]
    weights: Floats
    concepts: Mapping[str, int]
    directions: Mapping[str, int] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def is_ordered(self) -> Flags:
        return np.array([column.kind.is_ordered for column in self.columns], dtype=np.bool_)

    @cached_property
    def costs(self) -> Integers:
        """The conditions that a test on each column counts as; on a `Scale`, at the least."""
        return np.array(list(map(self._column_cost, self.columns)), dtype=np.int64)

    def cost(self, test: Test) -> int:
        """The conditions that one test counts as."""
        column = self.columns[test.column]
        if isinstance(column, Scale) and test.code != MISSING:
            is_upper = test.operator is Operator.AT_MOST
            is_inside = column.ranks <= test.code if is_upper else column.ranks >= test.code
            return len(column.listing(is_inside)[0]) * self.costs.item(test.column)
        return self.costs.item(test.column)

    def _column_cost(self, column: Column) -> int:
        if sources := sources_of(column):
            return sum(map(self._column_cost, sources))
        return self.concepts.get(column.name, 1)

    def is_concept(self, column: int) -> bool:
        described = self.columns[column]
        return described.kind is Kind.BOOLEAN and described.name in self.concepts

    def class_weights(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.n_classes).astype(np.float64)

    def commonest(self) -> list[int]:
        """The labels from the heaviest class to the lightest; ties keep their order."""
        return np.argsort(-self.class_weights(), kind="stable").tolist()

    def take(self, rows: NDArray[np.integer[Any]]) -> Examples:
        """Some of the rows, with the same codes; so a level may then have no row."""
        codes = self.codes.take(rows, axis=1)
        return replace(self, codes=codes, labels=self.labels[rows], weights=self.weights[rows])

    def select(self, columns: Sequence[int]) -> Examples:
        return replace(
            self,
            columns=tuple(self.columns[column] for column in columns),
            codes=self.codes[columns],
            levels=tuple(self.levels[column] for column in columns),
            n_levels=self.n_levels[columns],
        )

    def with_columns(self, new: Mapping[Column, Ranking], place: int) -> Examples:
        """With more columns, which go before the one at `place`."""
        if not new:
            return self
        highest = [ranking.highest for ranking in new.values()]
        width = np.promote_types(self.codes.dtype, np.min_scalar_type(max(highest)))
        codes = [*self.codes[:place], *(each.ranks for each in new.values()), *self.codes[place:]]
        return replace(
            self,
            columns=(*self.columns[:place], *new, *self.columns[place:]),
            codes=np.stack(codes, dtype=width, casting="unsafe"),
            levels=_Spliced(self.levels, [ranking.distinct for ranking in new.values()], place),
            n_levels=np.insert(self.n_levels, place, highest),
        )

    def values(self, column: int, codes: Array) -> Floats:
        """What codes of an ordered column stand for, with NaN for a gap."""
        return np.append(np.nan, self.levels[column]).take(codes)

    def outline(self, column: int, levels: Floats) -> Examples:
        """One column with these levels and no rows: enough to decode tests on it."""
        return Examples(
            columns=(self.columns[column],),
            codes=np.empty((1, 0), np.uint8),
            levels=(levels,),
            n_levels=np.array([len(levels) or self.n_levels[column]]),
            labels=np.empty(0, np.int32),
            classes=self.classes,
            weights=np.empty(0),
            concepts=self.concepts,
            directions=self.directions,
        )


def encode(
    table: Table,
    labels: Int32s,
    classes: tuple[Label, ...],
    weights: Floats | None = None,
    concepts: Mapping[str, int] | None = None,
    ordered: Collection[str] = (),
) -> Examples:
    """Encode a table whose rows all have a label and a positive weight.

    The text columns named in `ordered` list their categories in order, and are tested by ranges.
    """
    cells = list(table.cells.values())
    codes = np.empty((len(cells), table.n_rows), np.uint8)
    n_levels, levels = np.empty(len(cells), np.int64), []
    for column, (ranks, highest, distinct) in enumerate(map_columns(_rank, cells, table.n_rows)):
        if highest >> 8 * codes.itemsize:
            narrow, codes = codes, np.empty(codes.shape, np.min_scalar_type(highest))
            codes[:column] = narrow[:column]
            del narrow
        codes[column], n_levels[column] = ranks, highest
        levels.append(distinct)
    columns = list(table.columns)
    for column, each in enumerate(table.columns):
        if each.name in ordered and each.kind is Kind.TEXT:
            levels[column] = np.arange(1.0, n_levels[column] + 1)
            columns[column] = Scale.in_listed_order(each)
    return Examples(
        columns=tuple(columns),
        codes=codes,
        levels=_Levels(levels, cells, codes, n_levels),
        n_levels=n_levels,
        labels=labels,
        classes=classes,
        weights=np.ones(table.n_rows) if weights is None else weights,
        concepts=concepts or {},
    )


def _rank(cells: Cells) -> Ranking:
    if cells.column.kind.is_ordered:
        return rank(cells.array)
    return Ranking(cells.array + 1, len(cells.column.categories), np.empty(0))


@dataclass(frozen=True)
class _Levels(Sequence[Floats]):
    """Levels that are listed on demand, since all together could be as large as the table."""

    listed: list[Floats | None]
    cells: Sequence[Cells]
    codes: Array
    n_levels: Integers

    def __len__(self) -> int:
        return len(self.listed)

    def __getitem__(self, column: Any) -> Any:
        self.listed[column] = self._list(column)
        return self.listed[column]

    def __iter__(self) -> Iterator[Floats]:
        """Unlike indexing, this does not cache, so one pass needs little memory."""
        return map(self._list, range(len(self)))

    def _list(self, column: int) -> Floats:
        if (levels := self.listed[column]) is not None:
            return levels
        by_code = np.empty(self.n_levels[column] + 1)
        list_by_rank(self.cells[column].array, self.codes[column], by_code)
        return by_code[1:]


@dataclass(frozen=True)
class _Spliced(Sequence[Floats]):
    """Levels with more put in at one place. Those on demand remain so."""

    old: Sequence[Floats]
    new: Sequence[Any]
    place: int

    def __len__(self) -> int:
        return len(self.old) + len(self.new)

    def __getitem__(self, column: Any) -> Any:
        if column < self.place:
            return self.old[column]
        is_new = column < self.place + len(self.new)
        return self.new[column - self.place] if is_new else self.old[column - len(self.new)]

    def __iter__(self) -> Iterator[Floats]:
        old = iter(self.old)
        return chain(islice(old, self.place), self.new, old)
