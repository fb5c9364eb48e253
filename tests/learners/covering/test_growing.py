import math

import numpy as np
import pytest
from encoded import examples_of, passing, random_examples, task_of, weights_of

from symrules.learners.bitsets import pack
from symrules.learners.covering.coverage import TOP


def candidates(examples, covered):
    """Every test, in the order that breaks ties."""
    for column, codes in enumerate(examples.codes):
        for code in sorted(set(codes[covered].tolist()) - {0}):
            if examples.is_ordered[column]:
                yield from ([column, code, TOP], [column, 1, code])
            else:
                yield [column, code, code]


def naive_grow(examples, covered, smoothing, min_cover):
    weights, is_positive = weights_of(examples), examples.labels == 1

    def score(mask):
        p, total = weights[mask & is_positive].sum(), weights[mask].sum()
        return p, math.log((p + smoothing) / (total + smoothing)) if p else 0

    body = []
    while (covered & ~is_positive).any():
        before, best = score(covered)[1], (0, 0, None)
        for test in candidates(examples, covered):
            p, after = score(covered & passing(examples, [test]))
            if p * (after - before) > best[0]:
                best = p * (after - before), p, test
        if best[2] is None or best[1] < min_cover:
            break
        body.append(best[2])
        covered = covered & passing(examples, [best[2]])
    return body


@pytest.mark.parametrize(("smoothing", "min_cover"), [(0, 0), (1, 2)])
@pytest.mark.parametrize("seed", range(8))
def test_rules_grow_as_if_every_threshold_were_tried(seed, smoothing, min_cover):
    examples = random_examples(seed, 20 + 40 * seed)
    task, rng = (
        task_of(examples, smoothing=smoothing, min_cover=min_cover),
        np.random.default_rng(0),
    )
    pool = np.ones(examples.n_rows, bool)
    for _ in range(4):  # Later rounds start from the counts that earlier ones left.
        rows = pool & (rng.random(examples.n_rows) < 0.7)
        body = task.grow(pack(rows), pack(pool)).tolist()
        assert body == naive_grow(examples, rows, smoothing, min_cover)
        pool &= ~passing(examples, body)


def test_a_revision_grows_on_from_its_body():
    examples, start = random_examples(0, 200), np.array([(2, 1, 4)])
    task = task_of(examples)
    added = naive_grow(examples, passing(examples, start), 0, 0)
    assert added
    assert task.grow_on(start, task.rows).tolist() == [[2, 1, 4], *added]


def test_a_rule_may_need_more_tests_than_one_call_adds_and_more_columns_than_one_pass_counts():
    ones = np.vstack([np.eye(70), np.zeros((5, 70))])
    task = task_of(examples_of({f"x{i}": x for i, x in enumerate(ones.T)}, ones.sum(axis=1) == 0))
    assert task.grow(task.rows, task.rows).tolist() == [[column, 1, 1] for column in range(70)]


def test_a_column_may_have_more_categories_than_16_bits_hold():
    words = [f"w{i:05}" for i in range(70_000)] + ["w69999"] * 3
    task = task_of(examples_of({"word": words}, [word == "w69999" for word in words]))
    [(_, code, _)] = task.grow(task.rows, task.rows)
    assert task.examples.columns[0].categories[code - 1] == "w69999"


@pytest.mark.parametrize("seed", [0, 1])
def test_sharing_the_count_between_threads_changes_nothing(monkeypatch, seed):
    examples = random_examples(seed, 2000)
    task = task_of(examples)
    alone = task.grow(task.rows, task.rows).tolist()
    monkeypatch.setattr("symrules.learners.covering.growing._FEWEST_SHARED", 50)
    assert task_of(examples).grow(task.rows, task.rows).tolist() == alone
