"""The compact learner's trade-off between size and cross-validated error, with its models."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.errors import OptionError, SymrulesError
from symrules.model import Model
from symrules.selection.comparison import Score, cross_validate, error_column, folds_for
from symrules.support.wording import aligned
from symrules.training import train
from symrules.training.task import choose_learner, is_regression_task

DETAILS = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


@dataclass(frozen=True)
class Point:
    """The model that one value of `detail` gives on all rows, and that value's score."""

    detail: float
    model: Model
    score: Score


@dataclass(frozen=True, repr=False)
class TradeOff:
    """Points by their `detail`, in rising order. `measure` is "error" or "mae"."""

    points: dict[float, Point]
    measure: str

    @property
    def suggested(self) -> Point:
        """The shortest model whose error is within a standard error of the lowest."""
        best = min((point.score for point in self.points.values()), key=lambda score: score.error)
        bound = best.error + best.standard_error
        close = (point for point in self.points.values() if point.score.error <= bound)
        return min(close, key=lambda point: (point.model.n_conditions, point.score.error))

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON. Sizes are those of the models learned from all rows."""
        points = [
            {"detail": detail}
            | asdict(point.score)
            | {"n_rules": point.model.n_rules, "n_conditions": point.model.n_conditions}
            for detail, point in self.points.items()
        ]
        return {"measure": self.measure, "suggested": self.suggested.detail, "points": points}

    def plot(self, axes: Any = None) -> Any:
        """Draw error against conditions on matplotlib axes, or on new ones; return the figure."""
        axes = new_axes() if axes is None else axes
        points = sorted(self.points.values(), key=lambda point: point.model.n_conditions)
        scale, heading = (1, "MAE") if self.measure == "mae" else (100, "error, %")
        sizes = [point.model.n_conditions for point in points]
        errors = [scale * point.score.error for point in points]
        spreads = [scale * point.score.standard_error for point in points]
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
        axes.set_title("Error against size, by detail")
        return axes.figure

    def __repr__(self) -> str:
        heading, shown = error_column(self.measure)
        rows = [["detail", "rules", "conditions", heading, "+/-", ""]]
        for detail, point in self.points.items():
            sizes = f"{point.model.n_rules:,}", f"{point.model.n_conditions:,}"
            errors = shown(point.score.error), shown(point.score.standard_error)
            rows.append([f"{detail:g}", *sizes, *errors, "*" if point is self.suggested else ""])
        return f"{aligned(rows)}\n\n* the shortest within a standard error of the best"


def trade_off(
    X: Any,
    y: Any,
    details: Iterable[float] = DETAILS,
    *,
    options: Mapping[str, Any] | None = None,
    task: str | None = None,
    folds: int = 10,
    seed: int = 0,
    n_jobs: int | None = None,
    on_fold: Callable[[], object] = lambda: None,
) -> TradeOff:
    """Cross-validate the compact learner at each `detail`, and learn its model from all rows.

    `options` are the learner's, such as `class_weight` or `knowledge`. The other parameters
    are those of `compare`.
    """
    table, labels = to_table(X), to_labels(y)
    regression = is_regression_task(labels, task)
    options = {"random_state": seed, **(options or {})}
    learners = {
        detail: choose_learner("compact", options | {"detail": detail}, regression)
        for detail in details
    }
    if not learners or "detail" in options:
        raise OptionError("the curve varies detail; list its values in details (--detail)")
    points, fold_of = {}, folds_for(learners.values(), table, labels, folds, seed)
    for detail, learner in sorted(learners.items()):
        score = cross_validate(learner, table, labels, fold_of, n_jobs=n_jobs, on_fold=on_fold)
        model = train(learner, table, labels).model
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
