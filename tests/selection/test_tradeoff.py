import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from symrules import CompactRulesClassifier, OptionError, SymrulesNotice, read_table, trade_off
from symrules.model import parse
from symrules.selection.tradeoff import Point, TradeOff

PENGUINS = Path(__file__).parents[2] / "examples/penguins.csv"
COMMAND = "tradeoff", PENGUINS, "--folds", 2, "--detail", 1, "--detail", 0.01


@pytest.fixture(scope="module")
def penguins():
    frame = read_table(PENGUINS)
    return frame.drop("species"), frame["species"]


@pytest.fixture(scope="module")
def curve(penguins):
    return trade_off(*penguins, [1, 0.005], folds=3, seed=4, options={"ignore": "island"})


def test_a_longer_list_buys_a_lower_error(curve):
    short, long = curve.points.values()
    assert short.model.n_conditions < long.model.n_conditions
    assert short.score.error > long.score.error


def test_a_point_holds_the_model_that_its_detail_learns(curve, penguins):
    learner = CompactRulesClassifier(detail=1, random_state=4, ignore="island").fit(*penguins)
    assert str(curve.points[1].model) == str(learner.model_)


def test_the_plot_shows_each_point(curve):
    drawn = curve.plot().axes[0].lines[0].get_xydata()
    points = curve.points.values()
    assert np.allclose(drawn, [(p.model.n_conditions, 100 * p.score.error) for p in points])


def test_the_suggestion_is_the_shortest_within_a_standard_error_of_the_best(curve):
    def point(size, error):
        model = parse("if x > 1 then y = a\n" * size + "otherwise y = b")
        return Point(
            size, model, replace(curve.suggested.score, loss=error, loss_standard_error=0.01)
        )

    points = {size: point(size, error) for size, error in [(1, 0.115), (2, 0.105), (3, 0.1)]}
    assert TradeOff(points, "error").suggested is points[2]


@pytest.mark.parametrize(("details", "options"), [([], {}), ([0], {}), ([1], {"detail": 2})])
def test_bad_details_are_refused(penguins, details, options):
    with pytest.raises(OptionError, match="detail"):
        trade_off(*penguins, details, options=options)


def test_the_command_gives_a_table_and_a_plot(run, tmp_path):
    table = run(*COMMAND, "--plot", tmp_path / "curve.svg").stdout.splitlines()
    assert [line.split()[0] for line in table[:3]] == ["detail", "0.01", "1"]
    assert "<svg" in (tmp_path / "curve.svg").read_text()


def test_learn_gives_the_model_of_a_point(run):
    point = json.loads(run(*COMMAND, "--json").stdout)["points"][0]
    model = parse(run("learn", PENGUINS, "--set", f"detail={point['detail']}").stdout)
    assert (model.n_rules, model.n_conditions) == (point["n_rules"], point["n_conditions"])


def test_a_plot_replaces_no_other_file_of_the_command(run, write):
    data = write("table.svg", PENGUINS.read_text())
    run("tradeoff", data, "--plot", data, status=2)
    run(*COMMAND, "--plot", "out.svg", "-o", "out.svg", status=2)
    assert data.read_text() == PENGUINS.read_text()


def test_class_weights_are_part_of_the_loss():
    x, y = {"x": np.arange(300) % 2}, np.where(np.arange(300) % 10, "no", "yes")
    curve = trade_off(x, y, [1], learner="compact", options={"class_weight": "balanced"}, folds=2)
    score = curve.suggested.score
    assert score.loss == pytest.approx(1 - np.mean([each.recall for each in score.by_class]))
    assert score.loss < score.error and "class-weighted error" in str(curve)


@pytest.mark.parametrize("objective", ["log_loss", "mse"])
def test_a_rare_class_or_a_number_gets_a_scorecard_judged_by_its_own_loss(objective):
    x = np.random.default_rng(0).random(600)
    y = x * 10 if objective == "mse" else np.where(x > 0.9, "yes", "no")
    with pytest.warns(SymrulesNotice):
        curve = trade_off({"x": x}, y, [1], folds=2)
    score = curve.suggested.score
    assert curve.objective == objective and curve.suggested.model.program.file.scores
    assert score.loss == pytest.approx(getattr(score, objective))
    assert score.loss < getattr(curve.baseline, objective)
