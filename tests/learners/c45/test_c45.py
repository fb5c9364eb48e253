import numpy as np
import polars as pl
import pytest
from encoded import PLAY, WEATHER, examples_of, learn, lines, random_examples
from monks import monks
from sklearn.datasets import load_iris

from symrules import C45Classifier, C45RulesClassifier
from symrules.learners.bitsets import passes
from symrules.learners.c45.paths import as_rule_list, paths
from symrules.learners.c45.simplification import simplify
from symrules.learners.c45.subsets import bits_per_test, candidates_of, subset_lengths
from symrules.learners.c45.tree import grow_tree, prune_tree
from symrules.learners.c45.walks import Confidence

USUAL = Confidence.of(0.25)


@pytest.fixture
def golf():
    """Quinlan's own version of the weather table, with its classes in his order."""
    humidity = [{2: 78, 13: 80}.get(row, value) for row, value in enumerate(WEATHER["humidity"])]
    return examples_of(
        WEATHER | {"humidity": humidity}, [{"yes": "play"}.get(y, "rest") for y in PLAY]
    )


def test_the_golf_tree(golf):
    learned = learn("c45", golf)
    assert learned.details == {"tree_size": 8, "unpruned_tree_size": 8}
    assert lines(learned) == [
        "if outlook = overcast then y = play",
        "if outlook = rainy and windy = true then y = rest",
        "if outlook = rainy then y = play",
        "if humidity <= 75 then y = play",
        "otherwise y = rest",
    ]


def test_the_golf_rules(golf):
    assert lines(learn("c45rules", golf)) == [
        "if outlook = overcast then y = play",
        "if outlook = rainy and windy = false then y = play",
        "if outlook = sunny and humidity > 75 then y = rest",
        "if outlook = rainy and windy = true then y = rest",
        "otherwise y = play",
    ]


@pytest.mark.parametrize(
    ("label", "confidences", "bits"),
    [(0, [0.707, 0.630], [21.3, 17.6, 20.5, 14.9]), (1, [0.630, 0.5], [18.8, 15.9, 17.7, 10.5])],
)
def test_the_confidences_and_description_lengths_of_the_golf_rules(golf, label, confidences, bits):
    rated = simplify(golf, paths(grow_tree(golf, 2), 1), USUAL, 10)
    own = sorted((each for each in rated if each.rule.label == label), key=lambda each: each.rate)
    assert [1 - each.rate for each in own] == pytest.approx(confidences, abs=5e-4)
    candidates = candidates_of(golf, [each.rule for each in own], bits_per_test(golf, 1))
    assert subset_lengths(candidates) == pytest.approx(bits, abs=0.05)


def test_the_simple_variant_sorts_every_simplified_rule_by_accuracy():
    examples = random_examples(0, 400)
    rated = simplify(examples, paths(grow_tree(examples, 2), 1), USUAL, 1000)
    simple, full = (learn("c45rules", examples, variant=name) for name in ("simple", "full"))
    by_rate = sorted(rated, key=lambda each: (each.rate, -each.covered))
    assert [rule.outcome for rule in simple.rules[:-1]] == [each.rule.label for each in by_rate]
    assert len(full.rules) < len(simple.rules)


def test_the_iris_tree_has_nine_nodes_and_three_errors():
    X, y = load_iris(return_X_y=True)
    fitted = C45Classifier(engine="numpy").fit(X, y)
    assert (fitted.tree_size_, (fitted.predict(X) != y).sum()) == (9, 3)


@pytest.mark.parametrize("seed", range(4))
def test_the_rules_decide_as_the_tree_does_with_gaps_going_down_the_heaviest_branch(seed):
    examples = random_examples(seed, 300, n_classes=3)
    tree, expected = prune_tree(grow_tree(examples, 2), USUAL), []
    for row in range(examples.n_rows):
        node = tree.root
        while not node.is_leaf:
            children = list(tree.children(node))[::-1]
            taken = [c for c in children if passes(examples, tree.test(node, c.value))[row]]
            node = taken[0] if taken else max(children, key=lambda child: child.weight)
        expected.append(node.label)
    assert as_rule_list(tree).predict(examples).tolist() == expected


def test_a_missing_or_unseen_value_goes_down_the_heaviest_branch():
    wards, y = ["a"] * 5 + ["b"] * 8 + ["c"] * 5, ["no"] * 5 + ["yes"] * 8 + ["no"] * 5
    fitted = C45Classifier().fit(pl.DataFrame({"ward": wards}), y)
    with pytest.warns(UserWarning, match="new"):
        predicted = fitted.predict(pl.DataFrame({"ward": [None, "new", "a"]}))
    assert predicted.tolist() == ["yes", "yes", "no"]


def test_rules_find_the_first_monks_concept_in_a_sample():
    X, y = monks(1)
    rows = np.random.default_rng(0).permutation(len(y))[:250]
    assert C45RulesClassifier(engine="numpy").fit(X[rows], y[rows]).score(X, y) == 1


@pytest.mark.parametrize("name", ["c45", "c45rules", "brutedl"])
def test_whole_weights_act_as_repeated_rows(name):
    weighted = random_examples(1, 80)
    repeated = weighted.take(np.arange(80).repeat(weighted.weights.astype(int)))
    repeated.weights[:] = 1
    assert learn(name, weighted).rules == learn(name, repeated).rules


def test_a_lower_confidence_prunes_more():
    examples = random_examples(1, 1000)
    options = [{"confidence": 0.01}, {}, {"prune": False}]
    small, usual, whole = (learn("c45", examples, **each).details["tree_size"] for each in options)
    assert small < usual < whole
