"""A fitted scikit-learn tree as a list with a rule for each leaf."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree

from symrules.analysis.baseline import TREE, with_declared_counts
from symrules.analysis.counting import with_counts
from symrules.data.frames.tables import positional_names
from symrules.errors import OptionError, notice
from symrules.importers.assembly import assemble, unused_name
from symrules.language.fingerprint import fingerprint
from symrules.program import Program
from symrules.rules import Between, Compare, Condition, Constant, Missing, Name, Rule, all_of
from symrules.schema import Column, Kind, Label, Target
from symrules.support.collector import collector_paused

# A rule file of the greatest size holds about this many rules.
MAX_LEAVES = 100_000
_NO_CHILD = -1


class _Range(NamedTuple):
    """The known values `low <= x < high` of a feature."""

    low: float = -math.inf
    high: float = math.inf


@collector_paused()
def import_tree(estimator: Any, target: str | None, feature_names: Sequence[str] | None) -> Program:
    _require_one_fitted_tree(estimator)
    tree, names = estimator.tree_, _names(estimator, feature_names)
    classes = _classes(estimator)
    leaves, ranges = zip(*_leaves(tree), strict=True)
    values = tree.value[list(leaves), 0]
    outcomes = [classes[best] for best in values.argmax(1)] if classes else values[:, 0].tolist()
    rules = [
        Rule(all_of(_test(Name(names[feature]), *each) for feature, each in path.items()), outcome)
        for path, outcome in zip(ranges, outcomes, strict=True)
    ]
    program = assemble(
        [f"Imported from a scikit-learn {type(estimator).__name__}."],
        Target(target or unused_name("class" if classes else "value", names), classes),
        [Column(name, Kind.NUMBER) for name in names],
        rules,
    )
    if classes and estimator.class_weight is not None:
        notice("the counts include the tree's class weights; recount for plain probabilities")
    shares = values if classes else np.ones_like(values)
    return _counted(program, shares * tree.weighted_n_node_samples[list(leaves), np.newaxis])


def _require_one_fitted_tree(estimator: Any) -> None:
    kind = type(estimator).__name__
    if isinstance(estimator, Pipeline):
        raise OptionError(
            "rules cannot hold the steps of a pipeline; import its tree, pipeline[-1], with "
            "feature_names=pipeline[:-1].get_feature_names_out(), and give it transformed rows"
        )
    if not isinstance(estimator, BaseDecisionTree):
        advice = "give a fitted DecisionTreeClassifier or DecisionTreeRegressor"
        if hasattr(estimator, "best_estimator_"):
            advice = "give its best_estimator_"
        elif hasattr(estimator, "n_estimators"):
            advice = "give one of its trees, or learn short rules with CompactRulesClassifier"
        raise OptionError(f"this {kind} is not one scikit-learn tree; {advice}")
    if not hasattr(estimator, "tree_"):
        raise OptionError(f"this {kind} is not fitted; call its fit(X, y) first")
    if estimator.n_outputs_ > 1:
        raise OptionError(f"this tree has {estimator.n_outputs_} targets; fit a tree for each")
    if estimator.get_n_leaves() > MAX_LEAVES:
        raise OptionError(f"this tree passes the limit of {MAX_LEAVES:,} leaves; prune it")


def _names(estimator: Any, given: Sequence[str] | None) -> list[str]:
    n_features = estimator.n_features_in_
    if given is None:
        given = getattr(estimator, "feature_names_in_", positional_names(n_features))
    if len(given) != n_features:
        raise OptionError(f"the tree has {n_features} features, but there are {len(given)} names")
    return list(map(str, given))


def _classes(estimator: Any) -> tuple[Label, ...]:
    if not is_classifier(estimator):
        return ()
    if estimator.classes_.dtype.kind not in "biufUO":
        raise OptionError("a class must be text, a number or a Boolean; convert y, and fit again")
    return tuple(
        each.item() if isinstance(each, np.generic) else each for each in estimator.classes_
    )


def _leaves(tree: Any) -> Iterator[tuple[int, dict[int, _Range]]]:
    """Each leaf, in the order of the rules, with the ranges that its rule must test.

    A test on a gap fails, so the side of a split that gets no gaps comes first, with the test.
    Its rules take every row that passes, and so the other side needs no test.
    """
    lefts, rights = tree.children_left.tolist(), tree.children_right.tolist()
    features, gaps_go_left = tree.feature.tolist(), tree.missing_go_to_left.tolist()
    cuts = _cuts(tree.threshold)
    pending: list[tuple[int, dict[int, _Range]]] = [(0, {})]
    while pending:
        node, ranges = pending.pop()
        if lefts[node] == _NO_CHILD:
            yield node, ranges
            continue
        low, high = ranges.get(features[node], _Range())
        if gaps_go_left[node]:
            first, second, narrowed = rights[node], lefts[node], _Range(max(low, cuts[node]), high)
        else:
            first, second, narrowed = lefts[node], rights[node], _Range(low, min(high, cuts[node]))
        pending += [(second, ranges), (first, ranges | {features[node]: narrowed})]


def _cuts(thresholds: Any) -> list[float]:
    """For each threshold, the least 64-bit float that goes right.

    The tree rounds a value to 32 bits before it compares, so the true boundary lies midway
    between two 32-bit floats. A split on gaps alone has an infinite threshold, which stays so.
    """
    nearest = thresholds.astype(np.float32)
    below = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
    middle = (below.astype(np.float64) + np.nextafter(below, np.inf)) / 2
    rounds_up = middle.astype(np.float32) > thresholds
    return np.where(rounds_up, middle, np.nextafter(middle, np.inf)).tolist()


def _test(name: Name, low: float, high: float) -> Condition:
    if low == -math.inf and high == math.inf:
        return Missing(name, negated=True)
    (start, is_strict), (end, is_inclusive) = _shortest(low), _shortest(high)
    if high == math.inf:
        return Compare(name, ">" if is_strict else ">=", start)
    if low == -math.inf:
        return Compare(name, "<=" if is_inclusive else "<", end)
    return Between(start, "<" if is_strict else "<=", name, "<=" if is_inclusive else "<", end)


def _shortest(cut: float) -> tuple[Constant, bool]:
    """The cut or, if it has fewer digits, the float just before; and whether it is the latter."""
    value = min(cut, math.nextafter(cut, -math.inf), key=lambda each: len(repr(each)))
    return Constant(value), value != cut


def _counted(program: Program, weights: Any) -> Program:
    """`weights` has a row for each rule, and a column for each class."""
    whole = weights.round()  # The tree keeps shares, so a count comes back with float noise.
    weights = np.where(np.isclose(weights, whole, rtol=1e-12, atol=0), whole, weights)
    counted = with_counts(program, weights.clip(min=0))
    counted = with_declared_counts(counted, {program.target.name: {TREE: len(program.rules)}})
    return replace(counted, file=replace(counted.file, fingerprint=fingerprint(counted)))
