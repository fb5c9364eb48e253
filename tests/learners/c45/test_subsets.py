import numpy as np
import pytest
from encoded import random_examples

from symrules.learners.bitsets import cover, unpack
from symrules.learners.c45 import subsets
from symrules.learners.c45.paths import paths
from symrules.learners.c45.simplification import simplify
from symrules.learners.c45.subsets import best_subset, bits_per_test, candidates_of, subset_lengths
from symrules.learners.c45.tree import grow_tree
from symrules.learners.c45.walks import Confidence, pessimistic_errors

USUAL = Confidence.of(0.25)


def rates(examples, body, label):
    weights = examples.weights * unpack(cover(examples, body), examples.n_rows)
    covered, errors = weights.sum(), weights[examples.labels != label].sum()
    return pessimistic_errors(covered, errors, USUAL) / covered, errors / covered


def naively_simplified(examples, body, label):
    while body:
        whole = np.array(rates(examples, body, label))
        shorter = [body[:place] + body[place + 1 :] for place in reversed(range(len(body)))]
        without = np.array([rates(examples, each, label) for each in shorter])
        if not (without <= whole + 1e-9).any():
            break
        body = shorter[without[:, 0].argmin()]
    return frozenset(body), label


@pytest.mark.parametrize("seed", range(4))
def test_simplification_agrees_with_a_naive_version(seed):
    examples = random_examples(seed, 300)
    rules = [rule for rule in paths(grow_tree(examples, 2), 1) if cover(examples, rule.body).any()]
    base = 1 - (examples.class_weights() + 1) / (examples.weights.sum() + 2)
    expected = {
        (body, label)
        for body, label in (naively_simplified(examples, *rule) for rule in rules)
        if body and rates(examples, body, label)[0] < min(base[label], 0.7)
    }
    found = simplify(examples, rules, USUAL, 1000)
    assert {(frozenset(each.rule.body), each.rule.label) for each in found} == expected
    assert len(found) == len(expected) > 5


@pytest.mark.parametrize("seed", range(4))
def test_climbing_finds_the_subset_that_enumeration_does(seed, monkeypatch):
    examples = random_examples(seed, 600)
    rated = simplify(examples, paths(grow_tree(examples, 2), 1), USUAL, 1000)
    rules = [each.rule for each in rated if each.rule.label == 0][:10]
    candidates = candidates_of(examples, rules, bits_per_test(examples, 1))
    monkeypatch.setattr(subsets, "_MOST_ENUMERATED", 0)
    climbed, bits = best_subset(candidates, np.random.default_rng(0))
    lengths = subset_lengths(candidates)
    assert lengths[climbed @ 2 ** np.arange(len(rules))] == pytest.approx(lengths.min())
    assert bits == pytest.approx(lengths.min())
    assert 0 < climbed.sum() < len(rules)


@pytest.mark.parametrize("seed", range(2))
def test_a_climb_on_a_shortlist_ends_where_no_flip_of_any_rule_pays(seed, monkeypatch):
    examples = random_examples(seed, 600)
    rated = simplify(examples, paths(grow_tree(examples, 2), 1), USUAL, 1000)
    rules = [each.rule for each in rated if each.rule.label == 0][:10]
    candidates = candidates_of(examples, rules, bits_per_test(examples, 1))
    monkeypatch.setattr(subsets, "_SHORTLIST", 2)
    lengths, bits = subset_lengths(candidates), 2 ** np.arange(len(rules))
    starts = np.random.default_rng(0).random((20, len(rules))) < 0.5
    for length, subset in zip(subsets._climbs(candidates, starts), starts, strict=True):
        assert length == pytest.approx(lengths[subset @ bits])
        assert length <= lengths[subset @ bits ^ bits].min() + 1e-5
