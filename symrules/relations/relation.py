"""Relations held as keys, with the indexes that joins use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from symrules.data.cells.matching import positions
from symrules.data.table import Table
from symrules.errors import DataError, quoted, suggestion
from symrules.relations.keys import GAP, Flags, Keys, Rows, Texts, distinct, find, run_starts
from symrules.relations.query import Atom, Term, is_derived
from symrules.schema import Kind, Reading
from symrules.support.wording import counted

if TYPE_CHECKING:
    from symrules.relations.graph import Graph


class Index:
    """The rows of a relation, grouped by their keys in some columns. A gap is in no group."""

    def __init__(self, columns: Sequence[Keys], n_rows: int) -> None:
        groups, self._steps = grouped(columns, n_rows)
        self.rows = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
        # The last group is empty. It is where the position -1 of an absent key leads.
        self._starts = np.append(run_starts(groups[self.rows]), len(self.rows))
        self._sizes = np.diff(self._starts, append=len(self.rows))

    @property
    def is_unique(self) -> bool:
        return len(self._starts) - 1 == len(self.rows)

    def look_up(self, columns: Sequence[Keys], n_rows: int) -> tuple[Rows, Rows]:
        """For each of these keys, where its group starts in `rows`, and its size."""
        groups = np.zeros(n_rows, np.int64)
        for step, (keys, (values, pairs)) in enumerate(zip(columns, self._steps, strict=True)):
            codes = find(values, keys)
            if step:
                codes = find(pairs, np.where(codes < 0, -1, groups * len(values) + codes))
            groups = codes
        return self._starts[groups], self._sizes[groups]


def grouped(columns: Sequence[Keys], n_rows: int) -> tuple[Rows, list[tuple[Keys, Keys]]]:
    """A number for each row's keys, or -1 if it has a gap, and the steps that led to them.

    Each column in turn splits the groups, which are numbered afresh to keep the numbers small.
    """
    groups, steps = np.zeros(n_rows, np.int64), []
    for step, keys in enumerate(columns):
        values, codes = _numbered(keys, keys != GAP)
        pairs = np.arange(len(values))
        if step:
            pairs, codes = _numbered(groups * len(values) + codes, (groups >= 0) & (codes >= 0))
        steps.append((values, pairs))
        groups = codes
    return groups, steps


def _numbered(keys: Keys, is_known: Flags) -> tuple[Keys, Rows]:
    codes = np.full(len(keys), -1)
    values, codes[is_known] = np.unique(keys[is_known], return_inverse=True)
    return values, codes


@dataclass(eq=False)
class Relation:
    """A table, or the facts of a predicate, whose columns are named 1, 2 and so on."""

    name: str
    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    keys: tuple[Keys, ...]
    n_rows: int
    is_facts: bool = False
    readings: tuple[Reading, ...] = ()
    _indexes: dict[tuple[int, ...], Index] = field(default_factory=dict, repr=False)
    _graphs: dict[tuple[int, int], Graph] = field(default_factory=dict, repr=False)
    _values: dict[int, Keys] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, name: str, table: Table, texts: Texts, is_facts: bool = False) -> Relation:
        kinds = tuple(column.kind for column in table.columns)
        keys = tuple(map(texts.keys, table.cells.values()))
        readings = tuple(column.reading for column in table.columns)
        return cls(name, tuple(table.cells), kinds, keys, table.n_rows, is_facts, readings)

    def __getstate__(self) -> dict[str, object]:
        """Indexes are built again on demand, so a pickle does without them."""
        return vars(self) | {"_indexes": {}, "_graphs": {}, "_values": {}}

    @property
    def is_derived(self) -> bool:
        return self.is_facts and is_derived(self.name)

    def index(self, columns: tuple[int, ...]) -> Index:
        if columns not in self._indexes:
            self._indexes[columns] = Index([self.keys[at] for at in columns], self.n_rows)
        return self._indexes[columns]

    def graph(self, source: int, target: int) -> Graph:
        from symrules.relations.graph import Graph  # It loads numba, which other joins do without.

        if (source, target) not in self._graphs:
            self._graphs[source, target] = Graph(self.keys[source], self.keys[target])
        return self._graphs[source, target]

    def values(self, column: int) -> Keys:
        if column not in self._values:
            self._values[column] = distinct(self.keys[column])
        return self._values[column]

    def atom(self, terms: Mapping[int, Term], is_closure: bool = False) -> Atom:
        """The atom with these terms, by the position of their column."""
        if self.is_facts:
            return Atom(self.name, tuple(map(terms.get, range(len(self.keys)))), None, is_closure)
        order = sorted(terms)
        names = tuple(self.columns[at] for at in order)
        return Atom(self.name, tuple(terms[at] for at in order), names, is_closure)


@dataclass(frozen=True, eq=False)
class Related:
    """The related data, loaded once for any number of calls.

    Unless it `is_whole`, it has only what one model's rules read.
    """

    relations: tuple[Relation, ...]
    texts: Texts
    is_whole: bool = True

    def __deepcopy__(self, memo: object) -> Related:
        """The rows never change, so the clones of an estimator share them."""
        return self

    def resolve(self, atom: Atom) -> tuple[Relation, dict[int, Term]]:
        """An atom's relation, and its terms by the position of their column."""
        name, arity = quoted(atom.relation), len(atom.terms)
        found = [each for each in self.relations if each.name == atom.relation]
        if atom.columns is None:
            fitting = [each for each in found if len(each.columns) == arity]
            if not fitting and (empty := _empty(atom)).is_derived:
                fitting = found = [empty]  # These facts happen to hold no such term.
            if found and not fitting:
                widths = " or ".join(counted(len(each.columns), "column") for each in found)
                raise DataError(f"the relation {name} has {widths}, not {arity}")
            found = fitting
        if not found:
            hint = suggestion(atom.relation, (r.name for r in self.relations if not r.is_derived))
            raise DataError(f"the related data has no relation {name}{hint}")
        columns: Sequence[int] = range(arity)
        if atom.columns is not None:
            columns = positions(atom.columns, found[0].columns, f"the relation {name}")
        if atom.is_closure and (arity != 2 or None in atom.terms):
            raise DataError(f"{atom} needs two values: where its path starts, and where it ends")
        return found[0], {at: term for at, term in zip(columns, atom.terms, strict=True) if term}


def _empty(atom: Atom) -> Relation:
    arity = len(atom.terms)
    names, keys = tuple(str(at + 1) for at in range(arity)), (np.empty(0, np.int64),) * arity
    return Relation(atom.relation, names, (Kind.TEXT,) * arity, keys, 0, is_facts=True)
