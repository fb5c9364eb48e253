"""What RIPPER, IREP, IREP*, REP and Grow must all do."""

from functools import partial

import numpy as np
import pytest
from encoded import examples_of, learn, lines, random_examples

from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.learners.covering.coverage import NO_TESTS
from symrules.learners.covering.growing import Growth
from symrules.learners.covering.loops import cover_classes
from symrules.learners.registry import make_learner
from symrules.rules import RuleFile, conjuncts
from symrules.training.fit import train


@pytest.fixture(params=["ripper", "irep", "irep original", "irep-star", "rep", "grow"])
def choice(request):
    name, *variant = request.param.split()
    return name, {"variant": variant[0]} if variant else {}


@pytest.fixture
def fit(choice):
    name, options = choice
    return partial(learn, name, **options)


def planted(n_rows, noise=0.0):
    rng = np.random.default_rng(0)
    a, b, c, d = rng.integers(5, size=(4, n_rows))
    columns = {"a": a, "b": b, "c": np.array(list("pqrst"))[c], "d": d}
    return columns, ((a >= 3) & (b <= 1) | (c == 2) & (d >= 4)) ^ (rng.random(n_rows) < noise)


def bodies(learned):
    return {frozenset(conjuncts(rule.body)) for rule in learned.rules}


def n_conditions(learned):
    return sum(RuleFile("y", ()).count_conditions(rule.body) for rule in learned.rules)


def test_a_planted_concept_is_recovered(fit):
    found = [
        line.removeprefix("if ").removesuffix(" then y = true")
        for line in lines(fit(examples_of(*planted(3000))))
    ]
    assert sorted(sorted(line.split(" and ")) for line in found) == [
        ["a >= 3", "b <= 1"],
        ["c = r", "d >= 4"],
        ["otherwise y = false"],
    ]


def test_noise_is_mostly_pruned_away(choice):
    name, options = choice
    (columns, y), (_, truth) = planted(3000, noise=0.1), planted(3000)
    columns["e"] = np.random.default_rng(1).random(3000)
    model = train(make_learner(name, **options), to_table(columns), to_labels(y)).model
    assert np.mean(model.predict(columns, engine="numpy") != truth) < 0.02
    assert model.n_rules < 20


def test_classes_take_turns_from_the_rarest_with_exact_thresholds(fit):
    x = np.repeat(np.arange(1000) / 8, 12)
    learned = fit(
        examples_of({"x": x}, np.where(x < 30.3, "mid", np.where(x > 111.1, "rare", "common")))
    )
    assert lines(learned) == [
        "if x >= 111.125 then y = rare",
        "if x <= 30.25 then y = mid",
        "otherwise y = common",
    ]


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1] * 20, ["yes"] * 19 + ["no"]),
        (range(9), ["yes"] * 9),
        ([1], ["yes"]),
        ([np.nan] * 9, ["no"] * 4 + ["yes"] * 5),
    ],
)
def test_a_table_with_nothing_to_learn_gives_only_a_default(fit, x, y):
    assert lines(fit(examples_of({"x": x}, y))) == ["otherwise y = yes"]


def test_tiny_thresholds_keep_their_split(fit):
    learned = fit(examples_of({"dose": [2e-7, 3e-7, 8e-7, 9e-7] * 10}, list("aabb") * 10))
    assert learned.rules[0].body.right.value == 3e-7


def test_a_gap_passes_no_test(fit):
    examples = examples_of({"x": [1, 2, None, None, None] * 12}, list("aabbb") * 12)
    assert lines(fit(examples)) == ["if x >= 1 then y = a", "otherwise y = b"]


def test_the_seed_alone_decides_the_rules(fit):
    examples = random_examples(0, 400, n_classes=3)
    assert fit(examples, seed=1) == fit(examples, seed=1) != fit(examples, seed=2)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("scale", [1e-300, 1 / 777, 1e300])
def test_only_the_proportions_of_weights_matter(fit, seed, scale):
    columns, y = planted(600, noise=0.1)
    weights = 1.0 + seed * np.arange(600) % 3
    learned = fit(examples_of(columns, y, weights))
    assert len(learned.rules) > 1
    assert fit(examples_of(columns, y, weights * scale)) == learned


def test_light_rows_cannot_outvote_heavy_ones(fit):
    columns, y = planted(6000)
    is_heavy = np.arange(6000) % 3 == 0
    misleading = np.where(is_heavy, y, columns["a"] == 0)
    learned = fit(examples_of(columns, misleading, np.where(is_heavy, 1, 1e-4)))
    assert bodies(fit(examples_of(columns, y))) <= bodies(learned)


@pytest.mark.parametrize("cap", [0, 1, 2, 5])
def test_caps_hold_over_the_whole_list(fit, cap):
    a, b = np.random.default_rng(0).integers(6, size=(2, 900))
    examples = examples_of({"a": a, "b": b}, a // 2 * 3 + b // 2, 1 + a)
    assert n_conditions(fit(examples)) > 5
    assert len(fit(examples, rules=cap).rules) - 1 <= cap
    assert n_conditions(fit(examples, conditions=cap)) <= cap


def test_a_cap_is_spent_on_the_rules_that_matter_most(fit):
    examples = examples_of({"x": list("aaaabbbc") * 20}, list("ppppqqqr") * 20)
    for caps in ({"rules": 1}, {"conditions": 1}):
        assert lines(fit(examples, **caps)) == ["if x = b then y = q", "otherwise y = p"]


def test_a_cap_shortens_a_rule_that_is_still_worth_having(fit):
    a, b, c = np.random.default_rng(0).random((3, 900)) < [[0.5], [0.5], [0.8]]
    examples = examples_of({"a": a, "b": b, "c": c}, a & b & c)
    assert bodies(fit(examples, conditions=2)) == bodies(fit(examples_of({"a": a, "b": b}, a & b)))


def test_a_concept_costs_the_tests_in_it(fit):
    holds = np.arange(90) % 3 == 0
    examples = examples_of({"old": holds}, holds, concepts={"old": 3})
    assert lines(fit(examples, conditions=3))[0] == "if old then y = true"
    assert len(fit(examples, conditions=2).rules) == 1


def test_a_rule_pruned_to_nothing_makes_its_class_the_default():
    examples = examples_of({"x": list("abbccc")}, list("abbccc"))
    bodies_by_turn = iter([np.array([(0, 1, 1)]), NO_TESTS])
    rules, default = cover_classes(
        examples,
        lambda task: [task.clause(next(bodies_by_turn))],
        Growth(),
        np.random.default_rng(0),
    )
    assert ([label for _, label in rules], default) == ([0], 1)
