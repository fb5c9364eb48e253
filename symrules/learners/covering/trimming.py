"""Cutting a finished rule list down to a cap on its rules and conditions."""

import numpy as np

from symrules.learners.bitsets import pack
from symrules.learners.covering.coverage import TOP, Spans
from symrules.learners.covering.prefixes import Prefixes, SpanList
from symrules.learners.examples import Examples
from symrules.learners.weights import row_weights


def trim(examples: Examples, rule_list: SpanList, max_rules: int, max_conditions: int) -> SpanList:
    """Delete or shorten the rules that the training rows miss least, until the list fits.

    Stopping at the caps instead would spend them all on the rarest classes, which come first.
    """
    costs = examples.costs.tolist()
    sizes = [_prefix_sizes(body, costs) for body, _ in rule_list.rules]
    if len(sizes) <= max_rules and sum(each[-1] for each in sizes) <= max_conditions:
        return rule_list
    everyone = pack(np.ones(examples.n_rows, np.bool_))
    prefixes = Prefixes(rule_list, examples.codes, examples.labels, row_weights(examples), everyone)
    size = np.array([each + [0] * (prefixes.absent + 1 - len(each)) for each in sizes])
    is_deletion = np.arange(prefixes.absent + 1) == prefixes.absent
    while np.count_nonzero(prefixes.lengths < prefixes.absent) > max_rules:
        prefixes.make_best(prefixes.simplifications() & is_deletion, prefixes.gains())
    while (now := np.take_along_axis(size, prefixes.lengths[:, None], 1)).sum() > max_conditions:
        # Conditions saved beyond the need are worth nothing.
        saved = np.minimum(now - size, now.sum() - max_conditions)
        allowed = prefixes.simplifications() & (saved > 0)
        prefixes.make_best(allowed, prefixes.gains() / np.maximum(saved, 1), now - size)
    return prefixes.kept()


def _prefix_sizes(body: Spans, costs: list[int]) -> list[int]:
    """The conditions in a body's first 0, 1, 2, ... tests, once bounds on one side are merged."""
    sizes, sides = [0], set()
    for column, _, high in body.tolist():
        side = column, high == TOP
        sizes.append(sizes[-1] + (0 if side in sides else costs[column]))
        sides.add(side)
    return sizes
