"""What an edit does to a model's figures on labelled rows."""

from dataclasses import dataclass
from typing import Any

from symrules.analysis.labelled import MAX_MATRIX_CLASSES, labelled_run
from symrules.analysis.metric_tables import beside_baseline, class_table
from symrules.analysis.metrics import Baseline, Metrics, baseline, measure
from symrules.analysis.weights import Weights
from symrules.data.labels import Labels, conform_labels
from symrules.engines.decisions import Decisions
from symrules.schema import Label
from symrules.support.wording import aligned, figure


@dataclass(frozen=True)
class Errors:
    """A score before and after: the "error" rate for classes, the "mae" for numbers."""

    measure: str
    old: float
    new: float

    def __str__(self) -> str:
        if self.measure == "mae":
            return f"The mean absolute error goes from {figure(self.old)} to {figure(self.new)}."
        return f"The error goes from {self.old:.2%} to {self.new:.2%}."


@dataclass(frozen=True)
class Figures:
    """The metrics of two models on the same rows, for the same positive class."""

    old: Metrics
    new: Metrics
    baseline: Baseline
    notes: tuple[str, ...] = ()

    @property
    def errors(self) -> Errors | None:
        """A policy, whose outcomes are not the labels, has none."""
        if self.old.error is None or self.new.error is None:
            return None
        return Errors("error" if self.new.mae is None else "mae", self.old.error, self.new.error)

    def to_dict(self) -> dict[str, Any]:
        figures = {"old": self.old, "new": self.new, "baseline": self.baseline}
        return {name: each.to_dict() for name, each in figures.items()} | {"notes": [*self.notes]}

    def __str__(self) -> str:
        lines = [("old", self.old), ("new", self.new)]
        tables = beside_baseline(lines, self.baseline), class_table(lines, MAX_MATRIX_CLASSES)
        parts = [aligned(table) for table in tables if table]
        if self.notes:
            parts[-1:] = ["\n".join([*parts[-1:], *self.notes])]
        return "\n\n".join(parts)


_NO_PROBABILITIES = "AUC, average precision and log loss need fresh counts, or a score with odds."


def compare_figures(
    was: Decisions, now: Decisions, labels: Labels, weights: Weights, positive: Label | None
) -> Figures | None:
    """None if only one model predicts a number. The labels are conformed to the new model."""
    target = was.program.target
    if target.is_numeric != now.program.target.is_numeric:
        return None
    after = labelled_run(now, labels, weights, positive)
    new = measure(after.predictions)
    old_labels = conform_labels(labels, target)
    # A class that only the new model knows cannot be the old one's positive class.
    is_shared = str(new.positive) in map(str, old_labels.classes)
    before = labelled_run(was, old_labels, weights, new.positive if is_shared else positive)
    old = measure(before.predictions)
    notes = [*dict.fromkeys(run.odds_note for run in (before, after) if run.odds_note)]
    if new.positive is not None and None in (old.log_loss, new.log_loss):
        notes.append(_NO_PROBABILITIES)
    return Figures(old, new, baseline(after.predictions), tuple(notes))
