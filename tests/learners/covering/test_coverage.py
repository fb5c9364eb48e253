import numpy as np
import pytest
from encoded import examples_of, passing, random_examples, task_of, weights_of

from symrules.learners import bitsets
from symrules.learners.bitsets import pack, unpack
from symrules.learners.covering import coverage as search
from symrules.learners.covering.coverage import TOP

BODY = np.array([(0, 3, TOP), (2, 1, 4), (1, 2, 2)])


@pytest.mark.parametrize("n_rows", [1, 63, 64, 65, 300, 70_000])
def test_a_test_passes_the_same_rows_at_every_width_and_length(n_rows):
    values = np.random.default_rng(0).permutation(n_rows).astype(float)
    values[1::7] = np.nan
    examples = examples_of({"x": values}, np.zeros(n_rows, int))
    middle = examples.n_levels[0] // 2 + 1
    for body in np.array([[(0, 1, middle)], [(0, middle, TOP)]]):
        rows = pack(np.ones(n_rows, bool))
        search.narrow(rows, examples.codes, body)
        assert np.array_equal(rows, pack(passing(examples, body)))
        assert np.array_equal(rows, bitsets.cover(examples, search.tests_of(examples, body)))


def naive_counts(examples, mask):
    weights = weights_of(examples)
    return [weights[mask & (examples.labels == label)].sum() for label in (1, 0)]


@pytest.mark.parametrize("seed", [0, 1])
def test_prefixes_are_counted_as_row_by_row(seed):
    examples = random_examples(seed, 200)
    some = np.arange(200) % 3 > 0
    expected = [naive_counts(examples, some & passing(examples, BODY[:k])) for k in range(4)]
    assert task_of(examples).prefix_counts(BODY, pack(some)) == expected


@pytest.mark.parametrize("seed", [0, 1])
def test_a_row_is_credited_to_the_first_rule_that_covers_it(seed):
    examples = random_examples(seed, 200)
    a, b, c = masks = np.random.default_rng(0).random((3, 200)) < 0.4
    expected = [naive_counts(examples, mask) for mask in (a, b & ~a, c & ~b & ~a)]
    assert task_of(examples).credits(pack(masks)).tolist() == expected


def test_a_set_of_rows_is_counted_weighed_and_unpacked():
    mask = np.arange(130) % 3 == 0
    assert bitsets.count(pack(mask)) == 44
    assert bitsets.weigh(pack(mask), np.arange(130.0)) == np.flatnonzero(mask).sum()
    assert np.array_equal(unpack(pack(mask), 130), mask)
