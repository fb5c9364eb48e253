"""A learner's trade-off between size and cross-validated loss, with its models."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from symrules.analysis.metric_tables import COLUMNS, baseline_name
from symrules.analysis.metrics import Baseline
from symrules.data.labels import to_labels
from symrules.errors import OptionError, SymrulesError
from symrules.model import Model
from symrules.schema import Label
from symrules.selection.comparison import cross_validate, folds_for, weighted_table
from symrules.selection.score import Score, by_class_text, figure_columns
from symrules.support.wording import aligned
from symrules.training import train
from symrules.training.fit import related_data
from symrules.training.task import (
    REGRESSOR,
    aimed_at,
    choose_learner,
    default_learner,
    is_regression_task,
)

DETAILS = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


@dataclass(frozen=True)
class Point:
    """The model that one value of `detail` gives on all rows, and that value's score."""

    detail: float
    model: Model
    score: Score


@dataclass(frozen=True, repr=False)
class TradeOff:
    """Points by their `detail`, in rising order. `measure` is "error" or "mae".

    Points are judged by their score's `loss`, which is what the learner optimises.
    """

    points: dict[float, Point]
    measure: str

    @property
    def suggested(self) -> Point:
        """The shortest model whose loss is within a standard error of the lowest."""
        best = min(self._scores, key=lambda score: score.loss)
        bound = best.loss + best.loss_standard_error
        close = (point for point in self.points.values() if point.score.loss <= bound)
        return min(close, key=lambda point: (point.model.n_conditions, point.score.loss))

    @property
    def objective(self) -> str:
        """The name of the loss: "error", "log_loss", "mae" or "mse"."""
        return self._scores[0].objective

    @property
    def baseline(self) -> Baseline:
        return self._scores[0].baseline

    @property
    def _scores(self) -> list[Score]:
        return [point.score for point in self.points.values()]

    @property
    def _loss_name(self) -> str:
        figures = ((score.loss, getattr(score, self.objective)) for score in self._scores)
        is_plain = all(math.isclose(*pair) for pair in figures)
        return ("" if is_plain else "class-weighted ") + COLUMNS[self.objective][0]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON. Sizes are those of the models learned from all rows."""
        points = [
            {"detail": detail}
            | point.score.to_dict()
            | {"n_rules": point.model.n_rules, "n_conditions": point.model.n_conditions}
            for detail, point in self.points.items()
        ]
        return {
            "measure": self.measure,
            "objective": self.objective,
            "baseline": self.baseline.to_dict(),
            "suggested": self.suggested.detail,
            "points": points,
        }

    def plot(self, axes: Any = None) -> Any:
        """Draw the loss against size on matplotlib axes, or on new ones; return the figure."""
        axes = new_axes() if axes is None else axes
        points = sorted(self.points.values(), key=lambda point: point.model.n_conditions)
        scale, heading = (
            (100, f"{self._loss_name}, %") if self.objective == "error" else (1, self._loss_name)
        )
        sizes = [point.model.n_conditions for point in points]
        errors = [scale * point.score.loss for point in points]
        spreads = [scale * point.score.loss_standard_error for point in points]
        axes.errorbar(sizes, errors, spreads, marker="o", capsize=3)
        names: dict[tuple[int, float], list[str]] = {}
        for point, size, error in zip(points, sizes, errors, strict=True):
            names.setdefault((size, error), []).append(f"{point.detail:g}")
        for place, details in names.items():
            axes.annotate(", ".join(details), place, (5, 5), textcoords="offset points")
        axes.set_xscale("symlog", linthresh=1, linscale=0.3, subs=(2, 3, 4, 6))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("{x:g}")
        axes.set(xlabel="conditions", ylabel=f"cross-validated {heading}")
        axes.set_title("Loss against size, by detail")
        return axes.figure

    def __repr__(self) -> str:
        points, shown = self.points.values(), COLUMNS[self.objective][1]
        sizes = [
            [f"{p.detail:g}", f"{p.model.n_rules:,}", f"{p.model.n_conditions:,}"] for p in points
        ]
        sizes = [["detail", "rules", "conditions"], *sizes, [baseline_name(self.baseline), "", ""]]
        marks = ["", *("*" if point is self.suggested else "" for point in points), ""]
        figures = figure_columns(self._scores, self.measure)
        if self._loss_name not in figures[0]:
            losses = [self._loss_name, *(shown(score.loss) for score in self._scores), ""]
            figures = [[*line, loss] for line, loss in zip(figures, losses, strict=True)]
        lines = zip(sizes, figures, marks, strict=True)
        table = aligned([*size, *line, mark] for size, line, mark in lines)
        by_class = by_class_text({f"{point.detail:g}": point.score for point in points})
        key = f"* the shortest within a standard error of the best {self._loss_name}"
        return "\n\n".join(filter(None, [table, by_class, key]))


def trade_off(
    X: Any,
    y: Any,
    details: Iterable[float] = DETAILS,
    *,
    learner: str | None = None,
    options: Mapping[str, Any] | None = None,
    task: str | None = None,
    positive: Label | None = None,
    sample_weight: Any = None,
    folds: int = 10,
    seed: int = 0,
    n_jobs: int | None = None,
    on_fold: Callable[[], object] = lambda: None,
) -> TradeOff:
    """Cross-validate a learner at each `detail`, and learn its model from all rows.

    `learner` is "compact" or "scorecard"; by default the one that `learn` would choose.
    `options` are the learner's, such as `class_weight` or `knowledge`. The other parameters
    are those of `compare`.
    """
    (table, weights), labels = weighted_table(X, sample_weight), to_labels(y)
    regression = is_regression_task(labels, task)
    options = {"random_state": seed, **(options or {})}
    if learner is None:
        learner, options = default_learner(labels, regression, options, weights)
        learner = "compact" if learner == REGRESSOR else learner
    learners = {
        detail: choose_learner(learner, options | {"detail": detail}, regression)
        for detail in details
    }
    if not learners or "detail" in options:
        raise OptionError("the curve varies detail; list its values in details (--detail)")
    related = related_data(next(iter(learners.values())))
    for each in learners.values():
        each.related = related
    points, fold_of = {}, folds_for(learners.values(), table, labels, folds, seed, weights)
    shared: dict[str, Any] = {"weights": weights, "positive": positive, "n_jobs": n_jobs}
    for detail, each in sorted(learners.items()):
        score = cross_validate(each, table, labels, fold_of, on_fold=on_fold, **shared)
        model = train(aimed_at(each, score.positive), table, labels, weights, is_trial=True).model
        assert model is not None
        points[detail] = Point(detail, model, score)
    return TradeOff(points, "mae" if regression else "error")


def new_axes() -> Any:
    """Matplotlib axes on a figure of their own, which needs no display."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise SymrulesError("a plot needs matplotlib: pip install matplotlib") from None
    return Figure(layout="constrained").add_subplot()
