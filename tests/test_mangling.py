"""A short, seeded run of the newer fuzzers in benchmarks/endurance.py."""

import random

import pytest
from mangling import try_facts, try_imports, try_scores_and_relations

from symrules import SymrulesError


@pytest.mark.parametrize("attempt", [try_scores_and_relations, try_facts, try_imports])
def test_damaged_input_works_in_both_engines_or_gives_our_own_error(attempt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    n_refused = 0
    for seed in range(60):
        try:
            attempt(random.Random(seed))
        except SymrulesError:
            n_refused += 1
    assert 0 < n_refused < 60
