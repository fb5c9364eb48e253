import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

import symrules

TREES = [DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor]


def rows_on_thresholds(tree, X, rng):
    """For each split, rows that reach it, with a gap or a value at or beside its boundary."""
    reached = tree.decision_path(X).toarray()
    for node in np.flatnonzero(tree.tree_.children_left >= 0):
        threshold = tree.tree_.threshold[node]
        values = [np.nan]
        if np.isfinite(threshold):
            near = np.float32(threshold)
            singles = np.array(
                [np.nextafter(near, -np.inf), near, np.nextafter(near, np.inf)], float
            )
            edges = np.array([threshold, *singles, *(singles[1:] + singles[:-1]) / 2])
            values += [*edges, *np.nextafter(edges, -np.inf), *np.nextafter(edges, np.inf)]
        # With gaps, scikit-learn 1.6 can grow a node that no training row reaches.
        there = np.flatnonzero(reached[:, node])
        rows = X[rng.choice(there if len(there) else len(X), len(values))]
        rows[:, tree.tree_.feature[node]] = values
        yield rows


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", TREES)
def test_a_saved_tree_decides_as_scikit_learn_on_thresholds_and_gaps(kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 4)) * [1, 1e-4, 1e9, 3]
    X[:, 3] = X[:, 3].round()
    X[rng.random(X.shape) < seed % 3 * 0.15] = np.nan
    y = rng.integers(3, size=80) + 3 * np.isnan(X[:, 0])
    tree = kind(random_state=seed, max_depth=7).fit(X, y)
    rows = np.vstack([X, *rows_on_thresholds(tree, X, rng)])
    model = symrules.parse(str(symrules.from_tree(tree)))
    assert model.predict(rows).tolist() == tree.predict(rows).tolist()


def test_a_split_on_gaps_alone_is_a_test_for_a_gap():
    tree = DecisionTreeClassifier().fit([[1], [2], [np.nan], [np.nan]], ["a", "a", "b", "b"])
    assert "if x0 is not missing then class = a  [a: 2]" in str(symrules.from_tree(tree))


def test_the_order_of_the_list_stands_in_for_tests():
    X = np.arange(31)[:, None]
    tree = DecisionTreeClassifier().fit(X, np.repeat(list("abcde"), [1, 2, 4, 8, 16]))
    model = symrules.from_tree(tree)
    assert model.n_rules == 4
    assert model.n_conditions < tree.decision_path([[0], [1], [3], [7], [15]]).sum() - 5


@pytest.mark.parametrize("labels", [["no", "yes"], [0, 1], [0.0, 1.0], [False, True], ["0", "1"]])
def test_names_and_the_types_of_classes_survive(labels):
    X = pd.DataFrame({"net income": [1.0, 2.0, 3.0, 4.0], "class": [True, False, True, False]})
    model = symrules.from_tree(DecisionTreeClassifier().fit(X, labels * 2))
    predicted = symrules.parse(str(model)).predict(X[["class", "net income"]]).tolist()
    assert list(map(repr, predicted)) == list(map(repr, labels * 2))


def test_the_leaves_give_the_counts_for_probabilities():
    tree = DecisionTreeClassifier().fit([[0]] * 49 + [[1]] * 3, ["a"] * 48 + ["b"] * 4)
    model = symrules.parse(str(symrules.from_tree(tree, target="risk", feature_names=["age"])))
    expected = [[49 / 51, 2 / 51], [1 / 5, 4 / 5]]
    assert model.predict_proba({"age": [0, 1]}) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("estimator", "y", "advice"),
    [
        (DecisionTreeClassifier(), None, "not fitted"),
        (DecisionTreeRegressor(), [[0, 1], [1, 0]], "a tree for each"),
        (RandomForestClassifier(2), [0, 1], "one of its trees"),
        (make_pipeline(DecisionTreeClassifier()), [0, 1], r"pipeline\[-1\]"),
        ("tree.pickle", None, "give a fitted"),
    ],
)
def test_anything_but_one_fitted_tree_is_refused_with_advice(estimator, y, advice):
    with pytest.raises(symrules.OptionError, match=advice):
        symrules.from_tree(estimator if y is None else estimator.fit([[0], [1]], y))
