"""Making a rule list smaller: to fit the caps, or to be rid of rules that do harm."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from symrules.learners.arrays import Bits, Flags, Floats, Int32s, Integers
from symrules.learners.base import Caps
from symrules.learners.examples import Examples
from symrules.learners.intrinsics import lowest_bit
from symrules.learners.rule_lists import CodedRule, RuleList, covers_of, tightest, with_default
from symrules.learners.weights import with_case_weights
from symrules.support.kernels import kernel

_Data = tuple[Integers, Int32s, Floats]  # The rules' labels, and the rows' labels and weights.

_ROUNDING = 1e-9
_UNMATCHED = -1
# Each class tried as the default costs one more trimming, and a rare class seldom wins.
_DEFAULTS_TRIED = 2
# Shortening a rule is slower to judge than deleting it, so it waits until the list is within
# this many conditions of the cap.
_SHORTENED_WITHIN = 64


def within_caps(examples: Examples, rule_list: RuleList, caps: Caps) -> RuleList:
    """The list itself if it fits; or else without the rules and final tests that help least.

    What a rule is worth depends on the default, so the commonest classes are tried as that too.
    """
    rules = rule_list.rules
    if caps == Caps() or (
        len(rules) <= caps.rules and _sizes(examples, rules).sum() <= caps.conditions
    ):
        return rule_list
    examples = with_case_weights(examples)
    rules = [rules[index] for index in np.unique(rule_list.decide(examples)) if index < len(rules)]
    loose = Caps(caps.rules, caps.conditions + _SHORTENED_WITHIN)

    def trimmed(default: int) -> RuleList:
        kept = _trim(examples, RuleList(rules, default), loose, shortens=False)
        if _sizes(examples, kept).sum() > caps.conditions:
            kept = _trim(examples, RuleList(kept, default), caps, shortens=True)
        return with_default(examples, kept)

    def errors_and_size(each: RuleList) -> tuple[float, int]:
        return examples.weights @ (each.predict(examples) != examples.labels), len(each.rules)

    defaults = dict.fromkeys([rule_list.default, *examples.commonest()[:_DEFAULTS_TRIED]])
    return min(map(trimmed, defaults), key=errors_and_size)


def without_harmful(examples: Examples, rule_list: RuleList) -> RuleList:
    """Remove the first rule that hurts more rows than it helps, until there is none."""
    scored = _ScoredList(examples, rule_list)
    while (is_harmful := scored.is_kept & (scored.worth < -_ROUNDING)).any():
        scored.remove(int(is_harmful.argmax()))
    return RuleList(scored.kept(), rule_list.default)


def _trim(examples: Examples, rule_list: RuleList, caps: Caps, shortens: bool) -> list[CodedRule]:
    """Make the change that loses least, until the list fits and every rule is worth something.

    While the conditions are too many, a loss is measured for each condition that it saves.
    """
    scored, rules = _ScoredList(examples, rule_list), rule_list.rules
    cuts = [(i, n) for i, rule in enumerate(rules) if shortens for n in range(1, len(rule.body))]
    prefixes = [CodedRule(rules[i].body[:length], rules[i].label) for i, length in cuts]
    owners, covers = np.array([i for i, _ in cuts], np.int64), covers_of(examples, prefixes)
    sizes, prefix_sizes = _sizes(examples, rules), _sizes(examples, prefixes)
    while scored.is_kept.any():
        excess = sizes @ scored.is_kept - caps.conditions
        saved = np.minimum(sizes, excess) if excess > 0 else 1
        losses = np.where(scored.is_kept, scored.worth / saved, np.inf)
        least = int(losses.argmin())
        if excess <= 0 and losses[least] > _ROUNDING and scored.is_kept.sum() <= caps.rules:
            break
        if excess > 0 and prefixes:
            saved = np.minimum(sizes[owners] - prefix_sizes, excess)
            live = np.flatnonzero(scored.is_kept[owners] & (saved > 0))
            cut_losses = -scored.widening_gains(owners[live], covers[live]) / saved[live]
            if cut_losses.min(initial=np.inf) < losses[least]:
                best = live[cut_losses.argmin()]
                scored.replace(owners[best], prefixes[best], covers[best])
                sizes[owners[best]] = prefix_sizes[best]
                continue
        scored.remove(least)
    return scored.kept()


def _sizes(examples: Examples, rules: Sequence[CodedRule]) -> Integers:
    """The conditions that each rule counts as."""
    cost = cache(examples.cost)
    return np.array([sum(map(cost, tightest(body))) for body, _ in rules], np.int64)


class _ScoredList:
    """A list with each rule's `worth`: the weight of the errors that deleting it would add."""

    def __init__(self, examples: Examples, rule_list: RuleList) -> None:
        self._rules, self._covers = list(rule_list.rules), covers_of(examples, rule_list.rules)
        self._data = rule_list.labels, examples.labels, examples.weights
        self._matches = np.empty((2, examples.n_rows), np.int64)  # Each row's first two rules.
        self.is_kept = np.ones(len(self._rules), np.bool_)
        self._score_afresh()

    def kept(self) -> list[CodedRule]:
        return [self._rules[index] for index in np.flatnonzero(self.is_kept).tolist()]

    def remove(self, position: int) -> None:
        self.is_kept[position] = False
        _rematch(self._covers, self.is_kept, self._data, self._matches, self.worth, position)

    def replace(self, position: int, rule: CodedRule, cover: Bits) -> None:
        self._rules[position], self._covers[position] = rule, cover
        self._score_afresh()

    def widening_gains(self, positions: Integers, covers: Bits) -> Floats:
        """The weight of the errors saved if the rule at a position had a wider cover; for each."""
        gains = np.zeros(len(positions))
        _add_widening_gains(positions, covers, self._data, self._matches[0], gains)
        return gains

    def _score_afresh(self) -> None:
        self._matches[:], self.worth = _UNMATCHED, np.zeros(len(self._rules))
        _rematch(self._covers, self.is_kept, self._data, self._matches, self.worth, _UNMATCHED)


@kernel
def _add_widening_gains(
    positions: Integers, covers: Bits, data: _Data, deciding: Integers, gains: Floats
) -> None:
    outcomes, labels, weights = data
    for place, rule in enumerate(positions):
        for index, word in enumerate(covers[place]):
            while word:
                row, word = 64 * index + lowest_bit(word), word & (word - np.uint64(1))
                if deciding[row] > rule:
                    was_right = outcomes[deciding[row]] == labels[row]
                    gains[place] += weights[row] * ((outcomes[rule] == labels[row]) - was_right)


@kernel
def _rematch(
    covers: Bits, is_kept: Flags, data: _Data, matches: Integers, worth: Floats, gone: int
) -> None:
    """Find the first two matches anew for the rows where one was `gone`, and mend `worth`."""
    outcomes, labels, weights = data
    for row, label in enumerate(labels):
        first, second = matches[0, row], matches[1, row]
        if first != gone and second != gone:
            continue
        if gone == _UNMATCHED:
            first = second = _next_match(covers, is_kept, row, _UNMATCHED)
        elif first == gone:
            first = second
        else:
            worth[first] -= weights[row] * ((outcomes[first] == label) - (outcomes[gone] == label))
        second = _next_match(covers, is_kept, row, second)
        if first < len(covers):
            worth[first] += weights[row] * (
                (outcomes[first] == label) - (outcomes[second] == label)
            )
        matches[0, row], matches[1, row] = first, second


@kernel
def _next_match(covers: Bits, is_kept: Flags, row: int, after: int) -> int:
    for rule in range(after + 1, len(covers)):
        if is_kept[rule] and covers[rule, row >> 6] >> np.uint64(row & 63) & np.uint64(1):
            return rule
    return len(covers)
