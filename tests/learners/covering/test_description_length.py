from dataclasses import replace

import numpy as np
import pytest
from encoded import PLAY, WEATHER, examples_of, task_of

from symrules.learners.bitsets import pack
from symrules.learners.covering.coverage import Clause
from symrules.learners.covering.description_length import (
    DescriptionLength,
    LengthLimit,
    theory_bits,
)

ROWS = np.arange(300)


def clause(mask, n_tests=1):
    return Clause(np.zeros((n_tests, 3), np.int64), pack(mask))


@pytest.fixture
def length():
    """For a hundred positives and then two hundred negatives."""
    return DescriptionLength(task_of(examples_of({"x": ROWS}, ROWS < 100)))


def test_theory_lengths_match_jrip():
    lengths = [theory_bits(k, 10) for k in range(4)]
    assert lengths == pytest.approx([0, 2.3450, 4.1096, 5.8634], abs=1e-4)


@pytest.mark.parametrize(
    ("share", "covered", "missed", "fp", "fn", "bits"),
    [
        (5 / 14, 0, 14, 0, 5, 17.907920),
        (5 / 14, 3, 11, 0, 2, 11.714527),
        (0.5, 60, 40, 10, 5, 68.033043),
    ],
)
def test_exception_lengths_match_jrip(share, covered, missed, fp, fn, bits):
    rows = np.arange(covered + missed)
    task = task_of(examples_of({"x": rows}, (fp <= rows) & (rows < covered + fn)))
    length = DescriptionLength(replace(task, share=share))
    assert length.exceptions(pack(rows >= covered)) == pytest.approx(bits, abs=1e-6)


def test_a_numeric_value_counts_as_two_possible_tests():
    length = DescriptionLength(task_of(examples_of(WEATHER, PLAY)))
    assert length.theory(clause(np.ones(14, bool), 2)) == theory_bits(2, 49)


def test_rules_that_cost_more_than_they_save_or_are_mostly_wrong_are_deleted(length):
    good, costly = clause(ROWS < 60), clause(ROWS == 60, 5)
    wrong = clause((ROWS > 60) & (ROWS < 139))
    for harmful in (costly, wrong):
        [kept] = length.without_harmful([good, harmful])
        assert kept is good


def test_a_rival_is_credited_with_the_later_rules_that_it_makes_needless(length):
    first, second = clause(ROWS < 50), clause((ROWS >= 50) & (ROWS < 100), 3)
    whole = clause(ROWS < 100, 2)
    assert length.shortest([first, second], 0, {"old": first, "new": whole}) is whole
    assert length.shortest([first, second], 0, {"old": first, "new": clause(ROWS < 50)}) is first


def test_the_limit_is_64_bits_above_the_shortest_description_so_far(length):
    limit, useless = LengthLimit(length), clause(ROWS < 0, 3)
    assert not limit.is_passed_by(clause(ROWS < 90), pack(ROWS >= 0))
    verdicts = [limit.is_passed_by(useless, pack(ROWS >= 90)) for _ in range(9)]
    assert verdicts.index(True) == 64 // length.theory(useless)
