import numpy as np
import pytest
from encoded import passing, random_examples, task_of, weights_of

from symrules.learners.bitsets import pack
from symrules.learners.covering.loops import overfit
from symrules.learners.covering.prefixes import Prefixes


@pytest.mark.parametrize("present", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_gains_stay_equal_to_a_full_recount(seed, present):
    examples, rng = random_examples(seed, 150, n_classes=3), np.random.default_rng(seed)
    task, judged = task_of(examples), rng.random(150) < 0.7
    rules = overfit(task, task.rows)[:6]
    prefixes = Prefixes(task, rules, pack(judged), present=present)

    def right(lengths):
        covered = np.zeros(150, bool)
        for body, length in zip(rules, lengths, strict=True):
            if length != prefixes.absent:
                covered |= passing(examples, body[:length])
        return weights_of(examples)[judged & (covered == (examples.labels == 2))].sum()

    for _ in range(8):
        changes = np.argwhere(prefixes.simplifications() | prefixes.generalisations())
        gains, now = prefixes.gains(), prefixes.lengths
        for rule, length in changes:
            changed = np.where(np.arange(len(rules)) == rule, length, now)
            assert gains[rule, length] == right(changed) - right(now)
        prefixes.change(*rng.choice(changes))
