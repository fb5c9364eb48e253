"""Depth-first walks that pass the training rows down a tree, to grow it and to prune it.

A node's rows are one slice of `rows`. Those that lack the tested value visit every branch in
turn, with their weights scaled in place and then restored, so memory never exceeds the table's.
The stack is an array, so a tree may be of any depth and a walk can pause for Python.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from symrules.learners.arrays import Array, Floats, Int32s, UInt32s
from symrules.learners.c45.splits import NO_COLUMN
from symrules.learners.examples import MISSING, Examples
from symrules.support.kernels import kernel

Record = Any

ROOT = 0
NO_NODE = 0  # The root is nobody's child.

# A branch's `value` is a category's code or, for a cut, 1 for codes up to `cut` and else 2.
# Children are linked in order of value. A branch without rows has no node.
NODE = np.dtype(
    [(name, "i4") for name in ("column", "cut", "value", "child", "sibling", "label")]
    + [(name, "f8") for name in ("weight", "errors", "estimate")]
)
# The rows of the branch being visited end at `cursor`, which is -1 before the first. `total` sums
# the estimates of the children visited. If `gaps_to` names a branch, it alone gets the gaps.
_FRAME = np.dtype(
    [(name, "i8") for name in ("node", "start", "stop", "cursor", "child", "n_gaps", "gaps_to")]
    + [(name, "f8") for name in ("known", "share", "total")]
)

# C4.5's margins: the errors that a subtree must save to stay, as it grows and when it is pruned.
_COLLAPSE_MARGIN, _PRUNE_MARGIN = 1e-3, 0.1
_ROUNDING = 1e-9
_VISITS_PER_CALL = 2_000_000  # Then the kernel returns, so that Ctrl-C is heard.
_MOST_COPIES_PER_ROW = 100  # Sharing gaps among more branches follows C4.5, in quadratic time.
# C4.5's table of confidence levels and their normal deviates.
_DEVIATES = (
    (0.0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.0),
    (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0.0),
)


class Confidence(NamedTuple):
    """A confidence level, with the normal deviate that C4.5's table gives for it."""

    level: float
    deviate: float

    @classmethod
    def of(cls, level: float) -> "Confidence":
        return cls(float(level), float(np.interp(level, *_DEVIATES)))


class Walk(NamedTuple):
    """The state of a walk, but for its depth and the tree, which may move as it grows."""

    codes: Array
    labels: Int32s
    weights: Floats
    rows: UInt32s
    spare_rows: UInt32s
    class_weights: Floats
    stack: Array


def start_walk(examples: Examples) -> Walk:
    """A walk that is about to enter the root, at depth 0."""
    rows = np.arange(examples.n_rows, dtype=np.uint32)
    stack = np.zeros(examples.n_rows + 3, _FRAME)  # The last frame takes the root's estimate.
    stack["stop"][0], stack["cursor"][0] = examples.n_rows, -1
    weights, class_weights = examples.weights.astype(np.float64), np.zeros(examples.n_classes)
    return Walk(examples.codes, examples.labels, weights, rows, rows.copy(), class_weights, stack)


@kernel
def pessimistic_errors(weight: float, errors: float, confidence: Confidence) -> float:
    """The errors to expect where these were observed: an upper confidence limit."""
    if errors >= 1:
        return errors + _extra_errors(weight, errors, confidence.deviate)
    if_none = weight * (1 - confidence.level ** (1 / weight))
    return errors + if_none + errors * (_extra_errors(weight, 1.0, confidence.deviate) - if_none)


@kernel
def _extra_errors(n: float, errors: float, z: float) -> float:
    h = errors + 0.5
    if h >= n:
        return 0.67 * (n - errors)
    return n * (h + z * z / 2 + z * math.sqrt(h * (1 - h / n) + z * z / 4)) / (n + z * z) - errors


@kernel
def pessimistic_rates(weights: Floats, errors: Floats, confidence: Confidence) -> Floats:
    """Pessimistic errors per unit of weight, for positive weights."""
    rates = np.empty(len(weights))
    for index, weight in enumerate(weights):
        rates[index] = pessimistic_errors(weight, errors[index], confidence) / weight
    return rates


@kernel
def grow_on(
    walk: Walk, tree: Array, n_nodes: int, depth: int, column: int, cut: int, least: float
) -> tuple[int, int, int, int]:
    """Give the current node this test, if any, and walk on until another node wants one.

    Returns the number of nodes, the depth (-1 at the end), and the slice of that node's rows.
    The slice is empty if the walk paused because `tree` is full.
    """
    stack = walk.stack
    if column != NO_COLUMN:
        node = tree[stack[depth]["node"]]
        node["column"], node["cut"] = column, cut
    while depth >= 0 and n_nodes < len(tree):
        frame = stack[depth]
        node = tree[frame["node"]]
        value = 0 if node["column"] == NO_COLUMN else _next_branch(walk, node, depth)
        if value:
            n_nodes, depth = _enter_child(walk, tree, n_nodes, depth, value), depth + 1
            child = tree[stack[depth]["node"]]
            if child["errors"] > _ROUNDING and child["weight"] >= least - _ROUNDING:
                return n_nodes, depth, stack[depth]["start"], stack[depth]["stop"]
            continue
        if node["column"] == NO_COLUMN or frame["total"] >= node["errors"] - _COLLAPSE_MARGIN:
            node["column"], frame["total"] = NO_COLUMN, node["errors"]
        depth -= 1
        stack[depth]["total"] += frame["total"]
    return n_nodes, depth, 0, 0


@kernel
def prune_on(
    walk: Walk, tree: Array, n_nodes: int, depth: int, confidence: Confidence, raises: bool
) -> tuple[int, int, int]:
    """Prune for a while, from the leaves up.

    Returns the number of nodes, the depth (-1 at the end), and the rows visited.
    """
    stack, visits = walk.stack, 0
    while depth >= 0 and n_nodes < len(tree) and visits < _VISITS_PER_CALL:
        frame = stack[depth]
        node = tree[frame["node"]]
        value = 0 if node["column"] == NO_COLUMN else _next_branch(walk, node, depth)
        if value:
            n_nodes, depth = _enter_child(walk, tree, n_nodes, depth, value), depth + 1
            continue
        visits += frame["stop"] - frame["start"]
        node["estimate"] = pessimistic_errors(node["weight"], node["errors"], confidence)
        if node["column"] != NO_COLUMN:
            heaviest, as_tree, as_branch = _heaviest_child(tree, node), frame["total"], math.inf
            if raises:
                as_branch, more = _estimate_raised(walk, tree, heaviest, depth, confidence)
                visits += more
            if node["estimate"] <= min(as_tree, as_branch) + _PRUNE_MARGIN:
                node["column"] = NO_COLUMN
            elif as_branch <= as_tree + _PRUNE_MARGIN:
                child = tree[heaviest]
                node["column"], node["cut"] = child["column"], child["cut"]
                node["child"] = child["child"]
                _reset(frame, frame["start"], frame["stop"])
                continue
            else:
                node["estimate"] = as_tree
        depth -= 1
        stack[depth]["total"] += node["estimate"]
    return n_nodes, depth, visits


@kernel
def _estimate_raised(
    walk: Walk, tree: Array, top: int, base: int, confidence: Confidence
) -> tuple[float, int]:
    """The estimate of a pruned subtree given all the rows at depth `base`; and the rows visited."""
    stack, depth, estimate, visits = walk.stack, base + 1, 0.0, 0
    _reset(stack[depth], stack[base]["start"], stack[base]["stop"])
    stack[depth]["node"] = top
    while depth > base:
        frame = stack[depth]
        node = tree[frame["node"]]
        if frame["cursor"] < 0:
            visits += frame["stop"] - frame["start"]
            _, weight, errors = _tally(walk, frame)
            is_leaf = frame["node"] == NO_NODE or node["column"] == NO_COLUMN
            if is_leaf or abs(weight - node["weight"]) < _ROUNDING:  # Or no row was added.
                as_leaf = pessimistic_errors(weight, errors, confidence)
                estimate, depth = estimate + (as_leaf if is_leaf else node["estimate"]), depth - 1
                continue
        value = _next_branch(walk, node, depth)
        if value:
            stack[depth + 1]["node"] = _find_child(tree, frame, value)
        depth += 1 if value else -1
    return estimate, visits


@kernel
def _heaviest_child(tree: Array, node: Record) -> int:
    heaviest = child = node["child"]
    while child != NO_NODE:
        if tree[child]["weight"] >= tree[heaviest]["weight"] - _ROUNDING:
            heaviest = child
        child = tree[child]["sibling"]
    return heaviest


@kernel
def _find_child(tree: Array, frame: Record, value: int) -> int:
    """The child for a value, or NO_NODE. `frame.child` moves to the last child not above it."""
    child = tree[frame["child"]]["sibling"] if frame["child"] else tree[frame["node"]]["child"]
    while child != NO_NODE and tree[child]["value"] <= value:
        frame["child"], child = child, tree[child]["sibling"]
    return frame["child"] if tree[frame["child"]]["value"] == value else NO_NODE


@kernel
def _enter_child(walk: Walk, tree: Array, n_nodes: int, depth: int, value: int) -> int:
    """Describe the branch's rows in its node, a new leaf if need be; returns the nodes in use."""
    frame, below = walk.stack[depth], walk.stack[depth + 1]
    if _find_child(tree, frame, value) == NO_NODE:
        leaf, parent, elder = tree[n_nodes], tree[frame["node"]], tree[frame["child"]]
        leaf["column"], leaf["value"] = NO_COLUMN, value
        if frame["child"] == NO_NODE:
            leaf["sibling"], parent["child"] = parent["child"], n_nodes
        else:
            leaf["sibling"], elder["sibling"] = elder["sibling"], n_nodes
        frame["child"], n_nodes = n_nodes, n_nodes + 1
    below["node"], child = frame["child"], tree[frame["child"]]
    child["label"], child["weight"], child["errors"] = _tally(walk, below)
    return n_nodes


@kernel
def _tally(walk: Walk, frame: Record) -> tuple[int, float, float]:
    """The majority class of a frame's rows, their weight, and the weight of the other classes."""
    class_weights = walk.class_weights
    class_weights[:] = 0.0
    for row in walk.rows[frame["start"] : frame["stop"]]:
        class_weights[walk.labels[row]] += walk.weights[row]
    majority, total = 0, 0.0
    for label, weight in enumerate(class_weights):
        total += weight
        if weight > class_weights[majority] * (1 + _ROUNDING):
            majority = label
    return majority, total, total - class_weights[majority]


@kernel
def _reset(frame: Record, start: int, stop: int) -> None:
    frame["start"], frame["stop"], frame["cursor"] = start, stop, -1
    frame["child"], frame["total"] = NO_NODE, 0.0


@kernel
def _next_branch(walk: Walk, node: Record, depth: int) -> int:
    """Put the rows of a node's next branch in the frame below; returns its value, or 0."""
    frame, below, rows, weights = walk.stack[depth], walk.stack[depth + 1], walk.rows, walk.weights
    codes, cut = walk.codes[node["column"]], node["cut"]
    if frame["cursor"] < 0:
        _group(walk, frame, codes, cut)
    elif frame["n_gaps"]:
        _take_back_gaps(walk, codes, below["start"], frame["cursor"], frame["share"])
    start = stop = frame["cursor"]
    if start == frame["stop"]:
        return 0
    gaps_to, weight = frame["gaps_to"], 0.0
    value = _branch(codes[rows[start]], cut, gaps_to)
    while stop < frame["stop"] and _branch(codes[rows[stop]], cut, gaps_to) == value:
        weight, stop = weight + weights[rows[stop]], stop + 1
    frame["cursor"], frame["share"] = stop, max(weight / frame["known"], _ROUNDING)
    for row in rows[start - frame["n_gaps"] : start]:
        weights[row] *= frame["share"]
    _reset(below, start - frame["n_gaps"], stop)
    return value


@kernel
def _branch(code: int, cut: int, gaps_to: int) -> int:
    if code == MISSING:
        return gaps_to
    return 1 + (code > cut) if cut else code


@kernel
def _group(walk: Walk, frame: Record, codes: Array, cut: int) -> None:
    """Sort a frame's rows by branch, gaps first, unless sharing those out would cost too much."""
    rows, highest = walk.rows[frame["start"] : frame["stop"]], 2
    if not cut:
        for row in rows:
            highest = max(highest, codes[row])
    places, weights = np.zeros(highest + 1, np.int64), np.zeros(highest + 1)
    for place, row in enumerate(rows):
        value, walk.spare_rows[place] = _branch(codes[row], cut, MISSING), row
        places[value] += 1
        weights[value] += walk.weights[row]
    heaviest, n_branches, known = 1, 0, 0.0
    for value in range(1, highest + 1):
        heaviest = value if weights[value] >= weights[heaviest] else heaviest
        n_branches, known = n_branches + (places[value] > 0), known + weights[value]
    gaps_to = MISSING
    if not n_branches or places[MISSING] * n_branches > _MOST_COPIES_PER_ROW * len(rows):
        gaps_to, known = heaviest, known + weights[MISSING]
        places[heaviest], places[MISSING] = places[heaviest] + places[MISSING], 0
    frame["gaps_to"], frame["known"], frame["n_gaps"] = gaps_to, known, places[MISSING]
    frame["cursor"], start = frame["start"] + places[MISSING], 0
    for value in range(len(places)):
        places[value], start = start, start + places[value]
    for row in walk.spare_rows[: len(rows)]:
        value = _branch(codes[row], cut, gaps_to)
        rows[places[value]] = row
        places[value] += 1


@kernel
def _take_back_gaps(walk: Walk, codes: Array, start: int, stop: int, share: float) -> None:
    """Restore the gaps' weights, and move them to the end of a slice, beside the next branch."""
    rows = walk.rows
    for place in range(stop - 1, start - 1, -1):
        row = rows[place]
        if codes[row] == MISSING:
            stop -= 1
            rows[place], rows[stop] = rows[stop], row
            walk.weights[row] /= share
