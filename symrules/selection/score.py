"""A learner's figures on held-out rows, and their text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from symrules.analysis import metric_tables
from symrules.analysis.labelled import MAX_MATRIX_CLASSES
from symrules.analysis.metrics import Baseline, Metrics, Predictions, baseline, measure
from symrules.support.wording import aligned

_OWN_FIGURES = "standard_error", "loss", "loss_standard_error", "n_rules", "n_conditions", "seconds"


class Fold(NamedTuple):
    """One fit, on the rows held out from it. `judged` has them weighted as the learner would."""

    predictions: Predictions
    judged: Predictions
    objective: str
    n_rules: int
    n_conditions: int
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Score(Metrics):
    """One learner's results.

    The figures are pooled over all rows, except `auc` and `average_precision`: each fold's model
    has its own scale, so those are means over the folds. `loss` is the figure named `objective`,
    which the learner optimises, under its class weights. Standard errors come from the spread of
    the folds. Sizes are means over the folds, and `seconds` is the median time of a fit, so that
    loading compiled code is left out.
    """

    error: float
    standard_error: float
    objective: str
    loss: float
    loss_standard_error: float
    n_rules: float
    n_conditions: float
    seconds: float
    baseline: Baseline

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in _OWN_FIGURES}
        return {"error": self.error} | own | super().to_dict()


def pooled(folds: Sequence[Fold]) -> Score:
    rows = Predictions.joined([fold.predictions for fold in folds])
    by_fold = [measure(fold.predictions) for fold in folds]
    figures = measure(rows).figures() | _ranking_means(by_fold)
    # Folds without a positive row drop out of those means, which flatters a guess as much.
    guesses = _ranking_means([baseline(fold.predictions) for fold in folds])
    objective = folds[0].objective
    losses = [getattr(measure(fold.judged), objective) for fold in folds]
    return Score(
        **figures,
        standard_error=_standard_error([each.error for each in by_fold]),
        objective=objective,
        loss=fmean(losses, [fold.judged.weights.sum() for fold in folds]),
        loss_standard_error=_standard_error(losses),
        n_rules=fmean(fold.n_rules for fold in folds),
        n_conditions=fmean(fold.n_conditions for fold in folds),
        seconds=median(fold.seconds for fold in folds),
        baseline=replace(baseline(rows), **guesses),
    )


def _ranking_means(by_fold: Sequence[Metrics]) -> dict[str, Any]:
    means = {}
    for name in "auc", "average_precision":
        values = [value for each in by_fold if (value := getattr(each, name)) is not None]
        means[name] = fmean(values) if values else None
    return means


def _standard_error(values: Sequence[Any]) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values)))


def figure_columns(scores: Sequence[Score], first: str) -> list[list[str]]:
    """A header, a line for each score, and the baseline's. `first` is "error" or "mae"."""
    names = metric_tables.figure_names(scores, without=("accuracy", first))
    heading, shown = metric_tables.COLUMNS[first]
    lines: list[Metrics] = [*scores, scores[0].baseline]
    spreads = [*(shown(score.standard_error) for score in scores), ""]
    rows = [
        [*metric_tables.cells(line, [first]), spread, *metric_tables.cells(line, names)]
        for line, spread in zip(lines, spreads, strict=True)
    ]
    return [[heading, "+/-", *metric_tables.headings(names)], *rows]


def by_class_text(scores: Mapping[str, Score]) -> str:
    """Precision and recall for each of more than two classes, a line for each score; or nothing."""
    rows = []
    for name, score in scores.items():
        table = metric_tables.class_table([("", score)], MAX_MATRIX_CLASSES)[1:]
        if not table:
            return ""
        header = ["precision / recall", *(label for label, _, _ in table)]
        rows.append([name, *(f"{precision} / {recall}" for _, precision, recall in table)])
    return aligned([header, *rows])
