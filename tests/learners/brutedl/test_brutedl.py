from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from encoded import decoded, examples_of, learn, lines, random_examples
from monks import monks

from symrules import BruteDLClassifier, SymrulesNotice
from symrules.language.printer import print_expression
from symrules.learners.bitsets import passes
from symrules.learners.brutedl.conjunctions import chi_squared
from symrules.learners.brutedl.pool import laplace
from symrules.learners.brutedl.space import candidate_tests
from symrules.learners.rule_lists import RuleList, tightest

CRITICAL = 3.8414588


def test_five_rows_of_one_class_in_three():
    assert laplace(5, 5, 3) == 0.75
    assert chi_squared(5.0, 5.0, 50.0, 150.0) == pytest.approx(10)


def enumerated(examples, store, homogeneity, max_depth, max_cuts):
    """The list, by trying every set of tests."""
    tests = candidate_tests(examples, max_cuts, 100)
    masks = np.array([passes(examples, test) for test in tests])

    def counts(body):
        weights = examples.weights * masks[list(body)].all(axis=0)
        return np.bincount(examples.labels, weights, examples.n_classes).astype(int)

    def differs(special, general, label):
        n, q = counts(special).sum(), counts(general)[label] / counts(general).sum()
        return (
            n and 0 < q < 1 and (counts(special)[label] - n * q) ** 2 > CRITICAL * n * q * (1 - q)
        )

    def rank(body):
        own = counts(body)
        return -Fraction(int(own.max()) + 1, int(own.sum()) + len(own)), -own.sum(), len(body), body

    indices = range(len(tests))
    bodies = (body for size in range(max_depth) for body in combinations(indices, size + 1))
    label = {body: int(counts(body).argmax()) for body in bodies if counts(body).any()}
    pool = [b for b in label if all(differs(b, set(b) - {test}, label[b]) for test in b)]
    if homogeneity == "data":
        pool = [b for b in pool if not any(differs((*b, test), b, label[b]) for test in indices)]
    pool.sort(key=rank)
    if store == "best":
        covers = np.array([masks[list(body)].all(axis=0) for body in pool])
        pool = [pool[i] for i in np.unique(covers.argmax(axis=0)[covers.any(axis=0)])]
    if homogeneity == "stored":
        pool = [
            b for b in pool if not any(set(b) < set(s) and differs(s, b, label[b]) for s in pool)
        ]
    rules = [(tightest(tests[index] for index in body), label[body]) for body in pool]
    return decoded(examples, RuleList(rules, int(examples.class_weights().argmax()))).rules


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("store", ["best", "all"])
@pytest.mark.parametrize("homogeneity", ["stored", "data"])
def test_the_search_equals_a_naive_enumeration_with_or_without_pruning(seed, store, homogeneity):
    examples = random_examples(seed, 90, n_classes=2 + seed // 2)
    options = {"store": store, "homogeneity": homogeneity, "max_depth": 3, "max_cuts": 2}
    expected = enumerated(examples, **options)
    assert len(expected) > 2
    assert learn("brutedl", examples, **options).rules == expected
    assert learn("brutedl", examples, prune=False, **options).rules == expected


@pytest.mark.parametrize(("problem", "noise", "accuracy"), [(1, 0, 1), (3, 0.05, 0.97)])
def test_the_monks_problems_are_learned_from_a_sample(problem, noise, accuracy):
    (X, y), rng = monks(problem), np.random.default_rng(0)
    rows = rng.permutation(len(y))[:200]
    fitted = BruteDLClassifier(engine="numpy").fit(X[rows], y[rows] ^ (rng.random(200) < noise))
    assert fitted.score(X, y) >= accuracy


def test_cuts_are_spread_over_the_changes_of_class():
    examples = examples_of({"x": range(12)}, [0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1])
    for max_cuts, cuts in (10, [2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5]), (2, [3.5, 7.5]):
        assert [test.threshold for test in candidate_tests(examples, max_cuts, 1)[::2]] == cuts


def test_only_the_commonest_categories_are_tested():
    examples = examples_of({"word": list("abbbccd")}, [0, 1, 0, 1, 0, 1, 0])
    assert [test.code for test in candidate_tests(examples, 10, 2)] == [2, 2, 3, 3]


@pytest.mark.parametrize("homogeneity", ["stored", "data"])
def test_a_removed_rule_is_reported_with_the_specialisation_that_removed_it(homogeneity):
    columns = {"a": [True] * 40 + [False] * 60, "b": [True, False] * 50}
    y = [1, 1, 1, 0] * 10 + [0] * 60
    learned = learn("brutedl-all", examples_of(columns, y), homogeneity=homogeneity)
    reasons = {print_expression(each["rule"].body): each for each in learned.details["removed"]}
    assert print_expression(reasons["a = true"]["specialisation"].body).startswith("a = true and b")
    assert reasons["a = true"]["chi_squared"] == pytest.approx(20 / 3)
    assert "if a = true then y = 1" not in lines(learned)


@pytest.mark.parametrize(("limit", "value"), [("budget", 2e6), ("max_stored", 50)])
def test_a_search_past_its_limit_keeps_the_depth_that_it_completed_and_says_so(limit, value):
    examples = random_examples(0, 300)
    with pytest.warns(SymrulesNotice, match=f"up to 2 of 4 tests.*{limit}"):
        learned = learn("brutedl-all", examples, max_depth=4, **{limit: value})
    assert learned == learn("brutedl-all", examples, max_depth=2)
