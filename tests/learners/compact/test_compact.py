from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from encoded import examples_of, learn, lines, random_examples

from symrules import CompactRulesClassifier, OptionError, ReclaRegressor
from symrules.learners.compact import compact
from symrules.rules import RuleFile
from symrules.support import threads


def noisy(n_rows, seed=0):
    """Columns, the planted answer of 2 rules and 4 conditions, and labels with a tenth flipped."""
    rng = np.random.default_rng(seed)
    x = {f"x{index}": rng.random(n_rows) for index in range(5)}
    x["c"] = rng.choice(list("abcd"), n_rows)
    truth = ((x["x0"] > 0.6) & (x["c"] == "b")) | ((x["x1"] < 0.4) & (x["x2"] > 0.5))
    return pl.DataFrame(x), truth, truth ^ (rng.random(n_rows) < 0.1)


def predicted(learner, X):
    return np.asarray(learner.model_.predict(X, engine="numpy"))


def size(learned):
    count = RuleFile("y", ()).count_conditions
    return len(learned.rules) - 1, sum(count(rule.body) for rule in learned.rules)


@pytest.mark.parametrize("most_rows", [compact.MOST_ROWS, 3000])
def test_a_planted_concept_is_found_through_noise(most_rows, monkeypatch):
    monkeypatch.setattr(compact, "MOST_ROWS", most_rows)
    X, _, y = noisy(6000)
    learner = CompactRulesClassifier().fit(X, y)
    unseen, truth, _ = noisy(5000, seed=1)
    assert learner.model_.n_conditions == 4
    assert (predicted(learner, unseen) == truth).mean() > 0.99


def test_parity_is_found_though_no_single_test_gains():
    bits = np.random.default_rng(0).integers(2, size=(300, 6))
    y = bits[:, 1] ^ bits[:, 4]
    learner = CompactRulesClassifier().fit(bits, y)
    assert learner.model_.n_conditions == 4
    assert (predicted(learner, bits) == y).all()


def test_the_default_need_not_be_the_commonest_class():
    bits = np.random.default_rng(0).random((400, 4)) < 0.9
    assert bits.all(axis=1).mean() > 0.6
    learned = learn("compact", examples_of(bits, bits.all(axis=1)), rules=1)
    assert size(learned) == (1, 4)
    assert lines(learned)[-1] == "otherwise y = false"


def test_more_detail_gives_a_longer_list():
    examples = random_examples(0, 400, 3)
    sizes = [size(learn("compact", examples, detail=detail))[1] for detail in (0.002, 0.3, 1, 4)]
    assert 0 == sizes[0] < sizes[1] < sizes[2] < sizes[3]


@pytest.mark.parametrize(("rules", "conditions"), [(0, 9), (9, 0), (1, 9), (9, 1), (2, 3), (3, 7)])
def test_caps_hold_and_are_used(rules, conditions):
    examples = random_examples(1, 300, 3)
    learned = learn("compact", examples, rules=rules, conditions=conditions, detail=5)
    n_rules, n_conditions = size(learned)
    assert n_rules <= rules and n_conditions <= conditions
    assert n_rules == rules or n_conditions == conditions


def test_a_concept_is_preferred_to_its_parts_unless_it_breaks_the_cap():
    a, b, c = np.random.default_rng(0).random((3, 200)) < 0.7
    columns = {"all": a & b & c, "a": a, "b": b, "c": c}
    examples = examples_of(columns, a & b & c, concepts={"all": 3})
    assert lines(learn("compact", examples)) == ["if all then y = true", "otherwise y = false"]
    assert "all" not in "".join(lines(learn("compact", examples, conditions=2)))


def test_class_weights_make_a_rare_class_count():
    rng = np.random.default_rng(0)
    X = rng.random((3000, 3))
    y = rng.random(3000) < np.where(X[:, 0] > 0.9, 0.2, 0.002)
    assert predicted(CompactRulesClassifier().fit(X, y), X)[y].mean() < 0.1
    flagged = predicted(CompactRulesClassifier(class_weight="balanced").fit(X, y), X)
    assert flagged[y].mean() > 0.85 and flagged.mean() < 0.15


@pytest.mark.parametrize("scale", [1e-200, 1, 1e90])
def test_heavy_rows_outvote_many_light_ones_at_any_scale(scale):
    x = np.tile(np.arange(20), 5)
    is_heavy = np.arange(100) < 20
    examples = examples_of({"x": x}, (x >= 15) == is_heavy, np.where(is_heavy, 50, 1) * scale)
    assert lines(learn("compact", examples)) in (
        ["if x >= 15 then y = true", "otherwise y = false"],
        ["if x <= 14 then y = false", "otherwise y = true"],
    )


def test_counts_are_of_real_rows_and_back_each_rule():
    X, _, y = noisy(300)
    rules = CompactRulesClassifier(detail=10).fit(X, y).model_.program.rules
    assert sum(count for rule in rules for _, count in rule.counts) == 300
    assert all(dict(rule.counts)[rule.outcome] >= 1 for rule in rules[:-1])


def test_a_seed_gives_one_model_on_any_thread():
    examples = random_examples(2, 300, 3)
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda seed: lines(learn("compact", examples, seed=seed)), [5] * 3))
    assert models == [lines(learn("compact", examples, seed=5))] * 3


def test_the_number_of_threads_changes_nothing(monkeypatch):
    X, _, y = noisy(1500)
    models = set()
    for count in 1, 2, 5:
        monkeypatch.setattr(threads, "THREADS", count)
        models.add(str(CompactRulesClassifier(detail=4).fit(X, y).model_))
    assert len(models) == 1


@pytest.mark.parametrize("n_rows", [40, 300, 6000])
@pytest.mark.parametrize(("share", "class_weight"), [(0.5, None), (0.1, None), (0.05, "balanced")])
def test_pure_noise_gives_no_rules(n_rows, share, class_weight):
    X, _, _ = noisy(n_rows)
    y = np.random.default_rng(9).permutation(n_rows) < share * n_rows
    assert CompactRulesClassifier(class_weight=class_weight).fit(X, y).model_.n_rules == 0


def test_a_small_true_rule_survives_among_noise():
    X, _, _ = noisy(5000)
    y = (np.random.default_rng(9).random(5000) < 0.4) | (X["x3"].to_numpy() > 0.95)
    rules = CompactRulesClassifier().fit(X, y).model_.program
    assert [column.name for column in rules.inputs()] == ["x3"]


def test_stray_rows_of_a_heavy_class_get_no_rules_of_their_own():
    rng = np.random.default_rng(0)
    X = rng.random((6000, 4))
    y = rng.random(6000) < np.where(X[:, 0] > 0.9, 0.06, 0.001)
    rules = CompactRulesClassifier(class_weight="balanced").fit(X, y).model_.program.rules
    assert len(rules) > 1
    assert all(dict(rule.counts)[rule.outcome] > 2 for rule in rules[:-1])


@pytest.mark.parametrize("min_rows", [10, 60])
def test_each_rule_decides_enough_rows_whatever_their_weights(min_rows):
    X, _, y = noisy(500)

    def supports(**options):
        learner = CompactRulesClassifier(detail=30, class_weight={True: 3}, **options)
        rules = learner.fit(X, y).model_.program.rules
        return [sum(count for _, count in rule.counts) for rule in rules[:-1]]

    assert min(supports()) < min_rows <= min(supports(min_rows=min_rows))


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_direction_holds_for_every_value_even_against_the_data(sign, positive, write):
    rng = np.random.default_rng(0)
    X = pl.DataFrame({"a": rng.random(800), "b": rng.random(800), "f": rng.integers(2, size=800)})
    y = ((np.sin(9 * X["a"]) + X["a"] - X["b"] + X["f"]) > 0.5).to_numpy()
    knowledge = write("band.rules", "define band as 0.35 < a < 0.7\ndefine turned as 1 - a\n")
    options = {"monotone": {"a": sign, "f": sign}, "positive": positive, "knowledge": knowledge}
    learner = CompactRulesClassifier(detail=3, **options).fit(X, y)
    assert "a" in [column.name for column in learner.model_.program.inputs()]
    for name in "af":
        moved = (X.with_columns(pl.lit(value).alias(name)) for value in np.arange(-20, 41) / 20)
        is_positive = np.array([predicted(learner, each) == positive for each in moved], int)
        assert (sign * np.diff(is_positive, axis=0)).min() == 0


@pytest.mark.parametrize(
    ("options", "n_classes", "message"),
    [
        ({"monotone": {"x00": 1}}, 2, 'no column "x00".*did you mean "x0"'),
        ({"monotone": {"c": 1}}, 2, "has no order"),
        ({"monotone": {"x0": 2}}, 2, "1 or -1"),
        ({"monotone": {"x0": 1}}, 3, "two classes"),
        ({"positive": 7}, 2, 'no class "7"'),
    ],
)
def test_a_direction_that_means_nothing_is_refused(options, n_classes, message):
    with pytest.raises(OptionError, match=message):
        CompactRulesClassifier(**options).fit(noisy(60)[0], np.arange(60) % n_classes)


@pytest.mark.parametrize("cap", [2, 3])
def test_a_costly_number_counts_against_the_cap(cap):
    x = np.arange(100)
    examples = examples_of({"total": x, "other": x % 7}, x >= 50, concepts={"total": 3})
    assert ("total" in lines(learn("compact", examples, conditions=cap))[0]) == (cap == 3)


@pytest.mark.parametrize(
    "values",
    [
        [2e-7, 3e-7, 8e-7, 9e-7],
        [-np.inf, -np.inf, np.inf, np.inf],
        [1.0, 1.0, np.nextafter(1, 2), 2.0],
        [0.0, 1.7e308, 1.79e308, np.inf],
        [None, None, 1.5, 2.5],
        ["a", "b", None, None],
        [datetime(2024, 3, 1) + timedelta(hours=hours) for hours in (1, 2, 3, 4)],
    ],
)
def test_awkward_values_are_parted_exactly(values):
    X, y = pl.DataFrame({"x": values * 5}), [0, 0, 1, 1] * 5
    learner = CompactRulesClassifier().fit(X, y)
    assert predicted(learner, X).tolist() == y
    assert learner.model_.n_conditions == 1


@pytest.mark.parametrize("y", [["yes"], ["yes"] * 3, ["yes"] * 19 + ["no"]])
def test_nothing_to_tell_apart_gives_only_a_default(y):
    assert lines(learn("compact", examples_of({"x": [1] * len(y)}, y))) == ["otherwise y = yes"]


def test_two_columns_are_found_among_hundreds():
    X = np.random.default_rng(0).random((300, 400))
    model = CompactRulesClassifier().fit(X, (X[:, 7] > 0.4) & (X[:, 390] < 0.6)).model_
    assert model.n_conditions == 2
    assert {column.name for column in model.program.inputs()} == {"x7", "x390"}


def test_columns_that_matter_only_together_are_found_among_thousands():
    rng = np.random.default_rng(1)
    X = rng.integers(5, size=(6000, 2000))
    y = (X[:, 3] == 0) & (X[:, 900] == 0) | (X[:, 1200] > 2) & (X[:, 1500] > 2) & (X[:, 1999] < 3)
    model = CompactRulesClassifier().fit(X, y ^ (rng.random(6000) < 0.1)).model_
    assert (model.predict(X, engine="numpy") == y).all()


def test_a_hundred_classes_each_get_a_rule():
    y = np.tile(np.arange(100), 8)
    X = pl.DataFrame({"code": [f"c{label}" for label in y], "spare": np.arange(800) % 7})
    assert (predicted(CompactRulesClassifier().fit(X, y), X) == y).all()


def test_it_serves_inside_recla():
    X = np.random.default_rng(0).random((120, 2))
    y = np.where(X[:, 0] > 0.5, 10.0, 2.0)
    regressor = ReclaRegressor(classifier=CompactRulesClassifier()).fit(X, y)
    assert predicted(regressor, X).tolist() == y.tolist()
