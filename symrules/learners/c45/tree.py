"""C4.5's decision tree: its nodes, and the loops that grow and prune it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symrules.learners.arrays import Array
from symrules.learners.c45.splits import NO_COLUMN, choose_test, make_splitter
from symrules.learners.c45.walks import (
    NO_NODE,
    NODE,
    ROOT,
    Confidence,
    grow_on,
    prune_on,
    start_walk,
)
from symrules.learners.examples import Examples, Operator, Test

_SPARE_NODES = 64  # Added at each doubling, so that a small tree is not copied often.
# Raising branches costs up to the cube of the depth, so it stops after this many visits a
# row. Only a tree hundreds of levels deep needs more. A small table counts as a larger one.
_VISITS_PER_ROW = 2000
_FEWEST_ROWS_ALLOWED_FOR = 50_000


class Node(NamedTuple):
    """A record of `walks.NODE`."""

    column: int
    cut: int
    value: int
    child: int
    sibling: int
    label: int
    weight: float
    errors: float
    estimate: float

    @property
    def is_leaf(self) -> bool:
        return self.column == NO_COLUMN

    def as_leaf(self, value: int) -> Node:
        return self._replace(column=NO_COLUMN, value=value)


@dataclass(frozen=True)
class Tree:
    """A tree over its training examples. `records` also holds nodes that were pruned away."""

    examples: Examples
    records: Array

    @property
    def root(self) -> Node:
        return self._node(ROOT)

    @property
    def size(self) -> int:
        """The number of nodes, as C4.5 counts them: a branch without rows ends in a leaf."""
        columns, cuts, child, sibling = (
            self.records[name].tolist() for name in ("column", "cut", "child", "sibling")
        )
        size, pending = 1, [ROOT]
        while pending:
            node = pending.pop()
            if sibling[node] != NO_NODE:
                pending.append(sibling[node])
            if columns[node] != NO_COLUMN:
                size += 2 if cuts[node] else self._n_levels[columns[node]]
                pending.append(child[node])
        return size

    def children(self, node: Node) -> Iterator[Node]:
        """The children that training rows reach, in order of value."""
        index = node.child
        while index != NO_NODE:
            yield (child := self._node(index))
            index = child.sibling

    def n_branches(self, node: Node) -> int:
        return 2 if node.cut else self._n_levels[node.column]

    def test(self, node: Node, value: int) -> Test:
        """What a row must pass to take the branch of this value."""
        if not node.cut:
            return Test(node.column, Operator.EQUAL, value)
        if value == 1:
            return Test(node.column, Operator.AT_MOST, node.cut)
        threshold = float(self.examples.levels[node.column][node.cut - 1])
        return Test(node.column, Operator.AT_LEAST, node.cut + 1, threshold, strict=True)

    def _node(self, index: int) -> Node:
        return Node._make(self.records.item(index))

    @cached_property
    def _n_levels(self) -> list[int]:
        return self.examples.n_levels.tolist()


def grow_tree(examples: Examples, min_cases: float) -> Tree:
    """The unpruned tree, in which two branches of every test have `min_cases` or more."""
    splitter, walk = make_splitter(examples, min_cases), start_walk(examples)
    records, n_nodes, depth, start, stop = _root(examples), 1, 0, 0, examples.n_rows
    while depth >= 0:
        column, cut = NO_COLUMN, 0
        if start < stop:
            column, low, high = choose_test(splitter, walk.rows[start:stop], walk.weights)
            cut = _cut(examples, column, low, high) if high > low + 1 else low
        records = _with_room(records, n_nodes)
        n_nodes, depth, start, stop = grow_on(
            walk, records, n_nodes, depth, column, cut, 2.0 * min_cases
        )
    return Tree(examples, records[:n_nodes])


def prune_tree(tree: Tree, confidence: Confidence) -> Tree:
    """Replace each subtree by a leaf, or by its heaviest branch, if that should err no more."""
    walk, records, n_nodes, depth = start_walk(tree.examples), tree.records, len(tree.records), 0
    allowance = _VISITS_PER_ROW * max(tree.examples.n_rows, _FEWEST_ROWS_ALLOWED_FOR)
    while depth >= 0:
        records = _with_room(records, n_nodes)  # The first is a copy, since `tree` has no room.
        n_nodes, depth, visits = prune_on(walk, records, n_nodes, depth, confidence, allowance > 0)
        allowance -= visits
    return Tree(tree.examples, records[:n_nodes])


def _root(examples: Examples) -> Array:
    weights = examples.class_weights()
    total, label = weights.sum(), int(weights.argmax())
    root = Node(NO_COLUMN, 0, 0, NO_NODE, NO_NODE, label, total, total - weights[label], 0.0)
    return np.array([root], NODE)


def _with_room(records: Array, n_nodes: int) -> Array:
    if n_nodes < len(records):
        return records
    larger = np.zeros(2 * n_nodes + _SPARE_NODES, NODE)
    larger[:n_nodes] = records
    return larger


def _cut(examples: Examples, column: int, low: int, high: int) -> int:
    """The highest code in the whole table that is not above the midpoint of two others."""
    levels = examples.levels[column]
    middle = levels.item(low - 1) / 2 + levels.item(high - 1) / 2
    return max(low, min(int(levels.searchsorted(middle, "right")), high - 1))
