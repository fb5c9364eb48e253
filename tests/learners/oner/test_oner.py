import pickle
from itertools import groupby

import numpy as np
import pytest
from encoded import PLAY, WEATHER, examples_of, learn, lines, random_examples
from sklearn.datasets import load_iris

from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.errors import OptionError
from symrules.language.printer import print_expression
from symrules.learners.oner.oner import OneR
from symrules.training.fit import train


def table_of(learned):
    return {
        attribute.name: [(print_expression(test), *rest) for test, *rest in attribute.branches]
        for attribute in learned.details["attributes"]
    }


def test_the_weather_table_of_the_textbook():
    learned = learn("oner", examples_of(WEATHER, PLAY), min_bucket=3)
    assert [each.errors for each in learned.details["attributes"]] == [4, 5, 3, 5]
    assert lines(learned) == [
        "if humidity < 82.5 then y = yes",
        "if 82.5 <= humidity < 95.5 then y = no",
        "if humidity >= 95.5 then y = yes",
        "otherwise y = yes",
    ]
    table = table_of(learned)
    assert table["temperature"] == [
        ("temperature < 77.5", "yes", 3, 10),
        ("temperature >= 77.5", "no", 2, 4),
    ]
    assert table["windy"] == [("windy = false", "yes", 2, 8), ("windy = true", "no", 3, 6)]


@pytest.mark.parametrize(
    ("min_bucket", "class_order", "name", "cuts"),
    [
        (1, ["yes"], "temperature", [64.5, 66.5, 70.5, 71.5, 77.5, 80.5, 84]),
        (1, None, "temperature", [64.5, 66.5, 70.5, 73.5, 77.5, 80.5, 84]),
        (2, "yes, no", "temperature", [70.5, 73.5, 84]),
        (4, ["yes", "no"], "humidity", [82.5, 95.5]),
    ],
)
def test_cuts_depend_on_bucket_and_class_order_as_in_weka(min_bucket, class_order, name, cuts):
    examples = examples_of(WEATHER, PLAY)
    rules = learn("oner", examples, min_bucket=min_bucket, class_order=class_order).rules
    assert rules[0].body.left.name == name
    # An interval that holds one whole number shows as that number, half a step below its cut.
    halves = [0.5 * (getattr(rule.body, "comparison", "") == "=") for rule in rules[:-2]]
    assert (np.add([rule.body.right.value for rule in rules[:-2]], halves) == cuts).all()


def test_the_earliest_of_equal_columns_wins():
    learned = learn("oner", examples_of(WEATHER, PLAY), class_order=["yes"])
    assert [each.errors for each in learned.details["attributes"]][::2] == [4, 4]
    assert learned.rules[0].body.left.name == "outlook"


def test_iris_is_cut_on_petal_width():
    X, y = load_iris(return_X_y=True)
    learned = learn("oner", examples_of(dict(zip("abcd", X.T, strict=True)), y))
    assert table_of(learned)["d"] == [
        ("d < 0.8", 0, 0, 50),
        ("0.8 <= d < 1.75", 1, 5, 54),
        ("d >= 1.75", 2, 1, 46),
    ]
    assert lines(learned)[0] == "if d < 0.8 then y = 0"


def naive_branches(examples, column, min_bucket):
    """Each branch's weight by class."""
    codes, weights, is_ordered = (
        examples.codes[column],
        examples.weights,
        examples.is_ordered[column],
    )
    alone, buckets = [], []
    for code in np.unique(codes):
        group = np.bincount(examples.labels, weights * (codes == code))
        if code == 0 or not is_ordered:
            alone.append(group)
        elif buckets and (buckets[-1].max() < min_bucket or buckets[-1].argmax() == group.argmax()):
            buckets[-1] += group
        else:
            buckets.append(group)
    return alone + [sum(run) for _, run in groupby(buckets, key=np.argmax)]


@pytest.mark.parametrize(("n_classes", "min_bucket"), [(2, 1), (3, 6), (40, 2)])
@pytest.mark.parametrize("seed", range(4))
def test_branches_match_a_plain_reading_of_the_algorithm(seed, n_classes, min_bucket):
    examples = random_examples(seed, 200, n_classes)
    attributes = learn("oner", examples, min_bucket=min_bucket).details["attributes"]
    assert len(attributes) == len(examples.columns)
    for column, attribute in enumerate(attributes):
        assert [branch[1:] for branch in attribute.branches] == [
            (examples.classes[held.argmax()], held.sum() - held.max(), held.sum())
            for held in naive_branches(examples, column, min_bucket)
        ]


def test_a_gap_is_a_value_and_an_empty_column_is_no_candidate():
    examples = examples_of({"empty": [np.nan] * 5, "x": [1, 2, 3, None, None]}, list("aaabb"))
    learned = learn("oner", examples)
    assert list(table_of(learned)) == ["x"]
    assert lines(learned)[:2] == ["if x is missing then y = b", "if x is not missing then y = a"]


def test_a_constant_column_gives_only_a_default():
    examples = examples_of({"x": [1] * 20}, ["yes"] * 19 + ["no"])
    assert lines(learn("oner", examples)) == ["otherwise y = yes"]


def test_neighbouring_floats_are_cut_at_the_higher():
    high = float(np.nextafter(1, 2))
    learned = learn("oner", examples_of({"x": [1.0, high] * 6}, list("ab") * 6))
    assert lines(learned)[0] == f"if x < {high} then y = a"


def test_under_a_cap_columns_compete_with_the_branches_that_fit():
    columns = {"fine": list("aabbccddddddd"), "coarse": list("pppppqqqqqqqq")}
    examples = examples_of(columns, list("yyyyyynnnnnnn"))
    assert len(learn("oner", examples).rules) == 5
    for caps in ({"rules": 1}, {"conditions": 1}):
        assert lines(learn("oner", examples, **caps)) == [
            "if coarse = p then y = y",
            "otherwise y = n",
        ]


def test_an_inner_interval_counts_as_two_conditions():
    examples = examples_of({"x": range(30)}, list("a" * 10 + "b" * 10 + "a" * 10))
    assert [len(learn("oner", examples, conditions=cap).rules) for cap in range(5)] == [
        1,
        1,
        2,
        2,
        4,
    ]


def test_the_table_keeps_no_training_rows():
    x = np.arange(30_000) / 7
    learned = learn("oner", examples_of({"x": x}, x > 9))
    assert len(stored := pickle.dumps(learned)) < 5000
    assert table_of(pickle.loads(stored)) == table_of(learned)


def test_an_unknown_class_in_the_order_is_named():
    with pytest.raises(OptionError, match='no class "yess"; did you mean "yes"'):
        learn("oner", examples_of(WEATHER, PLAY), class_order=["yess"])


def test_counts_as_weights_stand_for_repeated_rows():
    x, y, counts = np.arange(6), np.array(list("aabbaa")), [1, 9, 4, 4, 2, 7]
    weighted = learn("oner", examples_of({"x": x}, y, counts))
    repeated = learn("oner", examples_of({"x": x.repeat(counts)}, y.repeat(counts)))
    assert len(weighted.rules) == 4
    assert table_of(weighted) == table_of(repeated)


def test_weights_that_sum_to_one_still_fill_buckets():
    x = np.arange(40)
    weights = (1 + x % 2) / 60
    assert (
        lines(learn("oner", examples_of({"x": x}, x >= 15, weights)))[0]
        == "if x < 14.5 then y = false"
    )


@pytest.mark.parametrize("max_rules", [None, 2])
@pytest.mark.parametrize("gaps", [0, 20])
@pytest.mark.parametrize("kind", [float, "v{}".format])
def test_training_counts_are_those_of_the_printed_rules(kind, gaps, max_rules):
    rng = np.random.default_rng(0)
    X = {"x": [None] * gaps + [kind(value) for value in rng.integers(40, size=300 - gaps)]}
    y = rng.integers(3, size=300)
    model = train(OneR(max_rules=max_rules), to_table(X), to_labels(y)).model
    decided = model.decide(X, engine="numpy")
    assert model.n_rules > 1
    for position, rule in enumerate(model.program.rules):
        assert sum(count for _, count in rule.counts) == np.sum(decided == position)
