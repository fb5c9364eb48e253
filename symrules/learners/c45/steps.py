"""The steps of C4.5 and C4.5rules in words. As in C4.5, (n/e) is n rows, of which e are errors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symrules.learners.arrays import Floats, Integers
from symrules.learners.c45.tree import Node, Tree
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import CodedRule, RuleList
from symrules.learners.trace import class_text, rule_text, step, tests_text, weight_text
from symrules.support.wording import counted


class Round(NamedTuple):
    """A round of simplifying a batch: the rules `shortened` lost the tests at `places`.

    For each rule judged there is a row of figures: without each of its tests and, last, with all.
    """

    judged: Integers
    covered: Floats
    errors: Floats
    rates: Floats
    shortened: Integers
    places: Integers


def _counts(weight: float, errors: float) -> str:
    return f"({weight_text(weight)}/{weight_text(errors)})"


def _nodes(tree: Tree, estimates: bool) -> Iterator[str]:
    pending: list[tuple[Node, int, str]] = [(tree.root, 0, "all rows")]
    while pending:
        node, depth, test = pending.pop()
        outcome = f" -> {class_text(tree.examples, node.label)}" if node.is_leaf else ""
        estimate = f", estimated errors {node.estimate:.2f}" if estimates else ""
        yield f"  {'|  ' * depth}{test}{outcome} {_counts(node.weight, node.errors)}{estimate}"
        for child in [] if node.is_leaf else list(tree.children(node))[::-1]:
            test = tests_text(tree.examples, [tree.test(node, child.value)])
            pending.append((child, depth + 1, test))


@step
def grown(tree: Tree) -> Iterator[str]:
    yield f"Unpruned tree, of {counted(tree.size, 'node')} (rows/errors)"
    yield from _nodes(tree, estimates=False)


@step
def pruned(tree: Tree) -> Iterator[str]:
    yield f"Pruned tree, of {counted(tree.size, 'node')} (rows/errors)"
    yield from _nodes(tree, estimates=True)


@step
def simplifying() -> Iterator[str]:
    yield "Simplify the path to each leaf"


@step
def simplified(
    examples: Examples, path: CodedRule, index: int, rounds: Sequence[Round]
) -> Iterator[str]:
    def figures(each: Round, place: int) -> str:
        at = each.judged.searchsorted(index), place
        counts = _counts(each.covered[at], each.errors[at])
        return f"{counts}, pessimistic error {each.rates[at]:.1%}"

    yield f"  {rule_text(examples, *path)} {figures(rounds[0], -1)}"
    for each in rounds:
        for place in each.places[each.shortened == index]:
            yield f"    delete {tests_text(examples, [path.body[place]])} {figures(each, place)}"


@step
def judged(examples: Examples, rule: CodedRule, is_useful: bool, is_new: bool) -> Iterator[str]:
    if is_new:
        yield f"    keep {rule_text(examples, *rule)}"
    elif is_useful:
        yield "    discard: it repeats an earlier rule"
    else:
        yield f"    discard: {'too inaccurate' if rule.body else 'no test is left'}"


@step
def subset_chosen(
    examples: Examples, label: int, kept: Sequence[CodedRule], n_rules: int, bits: float
) -> Iterator[str]:
    share = f"{len(kept):,} of {counted(n_rules, 'rule')}"
    yield f"Class {class_text(examples, label)}: keep {share}, with description length {bits:.1f}"
    yield from (f"  {rule_text(examples, *rule)}" for rule in kept)


@step
def sifted(examples: Examples, before: RuleList, after: RuleList) -> Iterator[str]:
    count, kept = counted(len(before.rules) - len(after.rules), "rule"), set(after.rules)
    yield f"Order the classes by false positives, and drop {count} for doing more harm than good"
    yield from (f"  {rule_text(examples, *rule)}" for rule in before.rules if rule not in kept)


@step
def listed(examples: Examples, rule_list: RuleList) -> Iterator[str]:
    yield f"Rules in order, with the default class {class_text(examples, rule_list.default)}"
    yield from (f"  {rule_text(examples, *rule)}" for rule in rule_list.rules)
