from dataclasses import dataclass, field

import numpy as np
import pytest
from encoded import examples_of, random_examples

from symrules.learners.c45 import tree as trees
from symrules.learners.c45.tree import grow_tree, prune_tree
from symrules.learners.c45.walks import Confidence, pessimistic_errors

USUAL = Confidence.of(0.25)


@pytest.mark.parametrize(
    ("cases", "errors", "rate"),
    [
        (1, 0, 0.7500),
        (2, 0, 0.5000),
        (4, 0, 0.2929),
        (6, 0, 0.2063),
        (9, 0, 0.1428),
        (16, 1, 0.1567),
        (14, 5, 0.4854),
    ],
)
def test_pessimistic_rates_are_those_of_release_8(cases, errors, rate):
    expected = pessimistic_errors(float(cases), float(errors), USUAL)
    assert expected / cases == pytest.approx(rate, abs=5e-5)


def test_a_fraction_of_an_error_is_interpolated():
    none, half, one = (pessimistic_errors(8.0, errors, USUAL) for errors in (0.0, 0.5, 1.0))
    assert half == pytest.approx((none + one) / 2)


@dataclass
class Plain:
    """A node of the naive tree below, where a node's rows are a weight for every row."""

    column: int = -1
    cut: int = 0
    children: dict = field(default_factory=dict)


class Naive:
    def __init__(self, examples):
        self.examples = examples

    def counts(self, weights):
        return np.bincount(self.examples.labels, weights, self.examples.n_classes)

    def errors(self, weights):
        return weights.sum() - self.counts(weights).max()

    def values(self, node):
        codes = self.examples.codes[node.column]
        return np.where(codes == 0, 0, 1 + (codes > node.cut)) if node.cut else codes

    def known_parts(self, node, weights):
        values = self.values(node)
        return {int(v): weights * (values == v) for v in np.unique(values[weights > 0]) if v}

    def branches(self, node, weights):
        parts, gaps = self.known_parts(node, weights), weights * (self.values(node) == 0)
        known = weights.sum() - gaps.sum()
        return {value: part + gaps * part.sum() / known for value, part in parts.items()}

    def score(self, node, weights, least):
        parts, total = list(self.known_parts(node, weights).values()), weights.sum()
        sizes = [part.sum() for part in parts]
        if sum(size >= least - 1e-9 for size in sizes) < 2:
            return None
        gain = information(self.counts(sum(parts))) - sum(map(information, map(self.counts, parts)))
        return gain / total, information(np.array([*sizes, total - sum(sizes)])) / total, node

    def best_cut(self, column, weights):
        codes, levels = self.examples.codes[column], self.examples.levels[column]
        present = np.unique(codes[(weights > 0) & (codes > 0)]).tolist()
        least = np.clip(0.1 * weights[codes > 0].sum() / self.examples.n_classes, 2, 25)
        scores = [self.score(Plain(column, code), weights, least) for code in present[:-1]]
        if not (scores := [score for score in scores if score]):
            return None
        gain, split, node = max(scores, key=lambda score: round(score[0], 9))
        middle = levels[node.cut - 1] / 2 + levels[present[present.index(node.cut) + 1] - 1] / 2
        gain -= np.log2(len(scores)) / weights.sum()
        return (gain, split, Plain(column, int((levels <= middle).sum()))) if gain > 0 else None

    def grow(self, weights):
        """The tree, and its training errors."""
        as_leaf = Plain(), self.errors(weights)
        scores = [
            self.best_cut(column, weights) if is_ordered else self.score(Plain(column), weights, 2)
            for column, is_ordered in enumerate(self.examples.is_ordered)
        ]
        if as_leaf[1] < 1e-9 or not (scores := [score for score in scores if score]):
            return as_leaf
        average = np.mean([score[0] for score in scores])
        good = [score for score in scores if score[0] >= average - 1e-3]
        node, errors = max(good, key=lambda score: round(score[0] / score[1], 9))[2], 0
        for value, part in self.branches(node, weights).items():
            node.children[value], more = self.grow(part)
            errors += more
        return (node, errors) if errors < as_leaf[1] - 1e-3 else as_leaf

    def estimate(self, node, weights):
        if not node.children:
            return pessimistic_errors(weights.sum(), self.errors(weights), USUAL)
        parts = self.branches(node, weights).items()
        return sum(self.estimate(node.children.get(v, Plain()), part) for v, part in parts)

    def prune(self, node, weights):
        if not node.children:
            return node
        parts = self.branches(node, weights)
        children = {v: self.prune(node.children.get(v, Plain()), parts[v]) for v in parts}
        tree = Plain(node.column, node.cut, children)
        heaviest = children[max(reversed(parts), key=lambda v: round(parts[v].sum(), 9))]
        as_leaf, as_tree, as_branch = (self.estimate(n, weights) for n in (Plain(), tree, heaviest))
        if as_leaf <= min(as_tree, as_branch) + 0.1:
            return Plain()
        return self.prune(heaviest, weights) if as_branch <= as_tree + 0.1 else tree


def information(weights):
    weights = weights[weights > 1e-12]
    return -weights @ np.log2(weights / weights.sum())


def plain(tree, node):
    if node.is_leaf:
        return Plain()
    children = {child.value: plain(tree, child) for child in tree.children(node)}
    return Plain(node.column, node.cut, children)


@pytest.mark.parametrize("seed", range(8))
def test_growing_and_pruning_agree_with_a_naive_version(seed):
    examples = random_examples(seed, 120, n_classes=2 + seed % 3)
    naive, grown = Naive(examples), grow_tree(examples, 2)
    pruned, (expected, _) = prune_tree(grown, USUAL), naive.grow(examples.weights)
    assert plain(grown, grown.root) == expected
    assert plain(pruned, pruned.root) == naive.prune(expected, examples.weights)


def test_a_tree_may_be_deeper_than_pythons_stack():
    n_steps, width = 1100, 20
    rows = np.arange(n_steps * width)
    tree = grow_tree(examples_of({"x": rows}, rows // width % 2, np.full(len(rows), 2.0)), 2)
    depth, node = 0, prune_tree(tree, USUAL).root
    while not node.is_leaf:
        depth, node = depth + 1, max(tree.children(node), key=lambda child: child.weight)
    assert depth == n_steps - 1


def test_pruning_goes_on_without_raising_once_its_allowance_is_spent(monkeypatch):
    grown = grow_tree(random_examples(1, 2000), 2)
    raised = prune_tree(grown, USUAL)
    monkeypatch.setattr(trees, "_VISITS_PER_ROW", 0)
    assert raised.size < prune_tree(grown, USUAL).size < grown.size


@pytest.mark.parametrize(("n_values", "n_with_gaps"), [(50, 50), (500, 1)])
def test_gaps_are_shared_out_unless_the_branches_are_too_many(n_values, n_with_gaps):
    known = np.arange(4 * n_values) % n_values
    words = [f"w{value}" for value in known] + [None] * len(known)
    tree = grow_tree(examples_of({"word": words}, np.tile(known % 2, 2)), 2)
    weights = np.array([child.weight for child in tree.children(tree.root)])
    assert weights.sum() == pytest.approx(len(words))
    assert (weights > 4).sum() == n_with_gaps
