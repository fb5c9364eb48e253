"""The two ways to read a decision tree as rules."""

from collections.abc import Iterator

from symrules.learners.c45.tree import Node, Tree
from symrules.learners.examples import Test
from symrules.learners.rule_lists import CodedRule, RuleList, tightest

_MOST_EMPTY_BRANCHES = 100  # More would follow C4.5 further, at a rule for each unseen value.
_LONGEST_PATH = 100  # A longer one loses its implied bounds, which make simplifying slow.

Path = tuple[Test, ...]


def as_rule_list(tree: Tree) -> RuleList:
    """A rule for each leaf, in an order that decides as the tree does.

    At each node the heaviest branch comes last and omits its test, so it also takes missing and
    unseen values. No rule then has more tests than the logarithm of the number of rows.
    """
    rules: list[CodedRule] = []
    pending: list[tuple[Node, Path]] = [(tree.root, ())]
    while pending:
        node, path = pending.pop()
        if node.is_leaf:
            rules.append(CodedRule(tightest(path), node.label))
            continue
        children = list(tree.children(node))[::-1]
        heaviest = max(children, key=lambda child: child.weight)
        pending.append((heaviest, path))
        for child in _empty_leaves(tree, node, children, heaviest) + children:
            if child is not heaviest:
                pending.append((child, (*path, tree.test(node, child.value))))
    return RuleList(rules[:-1], rules[-1].label)


def _empty_leaves(tree: Tree, node: Node, children: list[Node], heaviest: Node) -> list[Node]:
    """Leaves of the node's own class for the values without rows, where they change anything."""
    n_branches = tree.n_branches(node)
    is_moot = heaviest.is_leaf and heaviest.label == node.label
    if is_moot or not 0 < n_branches - len(children) <= _MOST_EMPTY_BRANCHES:
        return []
    taken = {child.value for child in children}
    return [node.as_leaf(value) for value in range(n_branches, 0, -1) if value not in taken]


def paths(tree: Tree, least_weight: float) -> Iterator[CodedRule]:
    """Every test from the root to each leaf of some weight, the leftmost leaf first."""
    pending: list[tuple[Node, Path]] = [(tree.root, ())]
    while pending:
        node, path = pending.pop()
        if len(path) > _LONGEST_PATH:
            path = tightest(path)
        if not node.is_leaf:
            children = list(tree.children(node))[::-1]
            pending += [(child, (*path, tree.test(node, child.value))) for child in children]
        elif path and node.weight >= least_weight:
            yield CodedRule(path, node.label)
