import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

from symrules.errors import OptionError
from symrules.learners.scorecard.cuts import HeldOut, choose_cut, possible_cuts

# Ten rows at each level, of which 8, 5, 2 and 0 are positive.
POINTS = np.repeat([30.0, 10, 0, -20], 10)
IS_POSITIVE = (np.arange(10) < np.array([[8], [5], [2], [0]])).ravel()
ONES = np.ones(40)
CUTS = possible_cuts(POINTS, ONES, HeldOut(POINTS, IS_POSITIVE, ONES))


@pytest.mark.parametrize(
    ("goal", "value", "points"),
    [
        ("f1", 0, 5),
        ("share", 0.6, 5),
        ("share", 0.25, 20),
        ("precision", 0.7, 20),
        ("precision", 0.1, -10),
        ("recall", 0.6, 5),
        ("recall", 1, -10),
        ("cost", 0.1, 31),
        ("cost", 2, 5),
        ("cost", 100, -10),
    ],
)
def test_each_goal_gets_the_cut_worked_by_hand(goal, value, points):
    assert choose_cut(CUTS, goal, value).points == points


def test_the_figures_of_a_cut_are_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    points, weights = 1.0 * rng.integers(-9, 9, 200), rng.random(200)
    truth = rng.normal(scale=5, size=200) < points
    for cut in possible_cuts(points, weights, HeldOut(points, truth, weights)):
        flagged, options = points >= cut.points, {"sample_weight": weights, "zero_division": 0}
        figures = [f(truth, flagged, **options) for f in (precision_score, recall_score, f1_score)]
        assert [cut.precision, cut.recall, cut.f1] == pytest.approx(figures)
        assert cut.share == pytest.approx(np.average(flagged, weights=weights))


def test_cuts_follow_the_final_points_where_the_held_out_ones_are_shifted():
    assert possible_cuts(POINTS, ONES, HeldOut(POINTS + 15, IS_POSITIVE, ONES)) == CUTS


@pytest.mark.parametrize(
    ("goal", "value", "nearest"), [("precision", 0.9, 0.8), ("share", 0.1, 0.25)]
)
def test_a_goal_that_no_cut_meets_is_refused_with_one_that_works(goal, value, nearest):
    with pytest.raises(OptionError, match=f"the nearest is {goal}={nearest}$"):
        choose_cut(CUTS, goal, value)
    assert choose_cut(CUTS, goal, nearest).points == 20


def test_without_rules_the_best_f1_flags_nothing():
    flat = np.full(40, -7.0)
    assert choose_cut(possible_cuts(flat, ONES, HeldOut(flat, IS_POSITIVE, ONES)), "f1").share == 0


def test_without_rules_the_best_f1_flags_every_row_for_the_commoner_class():
    flat = np.full(40, 7.0)
    assert choose_cut(possible_cuts(flat, ONES, HeldOut(flat, ~IS_POSITIVE, ONES)), "f1").share == 1
