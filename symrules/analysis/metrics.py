"""Figures of merit, as scikit-learn defines them, for predictions of any origin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.schema import Label

Floats = NDArray[np.float64]

NO_LABEL = -1  # In place of a class: an outcome that no row can have, such as "refer".
_EPSILON = float(np.finfo(np.float64).eps)  # Where scikit-learn clips probabilities.
_FOR_NUMBERS = "mae", "mse", "rmse", "mape", "r2"


@dataclass(frozen=True)
class ClassMetrics:
    """One class against the rest. `support` is the weight of the rows that have it."""

    label: Label
    precision: float
    recall: float
    support: float


@dataclass(frozen=True, kw_only=True)
class Metrics:
    """How good some predictions are. A figure that does not apply is None.

    Attributes
    ----------
    error
        The share that is wrong or, for numbers, the mean absolute error.
    positive, positive_rate
        The class of interest, and the share of rows that have it.
    precision, recall, share_flagged
        Of the decisions for `positive`. A ratio with nothing to divide by is 0.
    auc, average_precision, log_loss
        Of the probabilities. The first two need rows with and without `positive`.
    mape, r2
        `mape` is a percentage, and None if a target is 0; `r2` is None if all targets are equal.
    """

    error: float | None = None
    accuracy: float | None = None
    positive: Label | None = None
    positive_rate: float | None = None
    precision: float | None = None
    recall: float | None = None
    share_flagged: float | None = None
    auc: float | None = None
    average_precision: float | None = None
    log_loss: float | None = None
    by_class: tuple[ClassMetrics, ...] = ()
    mae: float | None = None
    mse: float | None = None
    rmse: float | None = None
    mape: float | None = None
    r2: float | None = None

    def figures(self) -> dict[str, Any]:
        """The fields of `Metrics` by name, to make a subclass from."""
        return {each.name: getattr(self, each.name) for each in fields(Metrics)}

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON: those for numbers, or those for classes."""
        figures = self.figures() | {"by_class": list(map(asdict, self.by_class))}
        is_numeric = self.mae is not None
        return {name: v for name, v in figures.items() if (name in _FOR_NUMBERS) == is_numeric}


@dataclass(frozen=True, kw_only=True)
class Baseline(Metrics):
    """Always giving one `outcome`: the commonest class, with the classes' shares, or the mean."""

    outcome: Label

    def to_dict(self) -> dict[str, Any]:
        return {"outcome": self.outcome} | super().to_dict()


@dataclass(frozen=True)
class Predictions:
    """Predictions beside the truth, on rows that have a label and a weight above 0.

    `actual` and `predicted` hold positions in `classes`, or numbers if there are no classes.
    A policy, whose outcomes are not the labels, has no `predicted`.
    """

    actual: NDArray[Any]
    predicted: NDArray[Any] | None
    weights: Floats
    classes: tuple[Label, ...] = ()
    positive: int | None = None
    probabilities: Floats | None = None

    @classmethod
    def joined(cls, parts: Sequence[Predictions]) -> Predictions:
        def rows(name: str) -> Any:
            arrays = [getattr(part, name) for part in parts]
            return None if any(each is None for each in arrays) else np.concatenate(arrays)

        return replace(parts[0], **{name: rows(name) for name in _BY_ROW})

    def take(self, rows: NDArray[Any]) -> Predictions:
        arrays = {name: getattr(self, name) for name in _BY_ROW}
        return replace(self, **{name: a[rows] for name, a in arrays.items() if a is not None})

    def mean(self, values: NDArray[Any]) -> float:
        return float(np.average(values, weights=self.weights))

    def ranking(self) -> Ranking | None:
        """The rows by their probability of the positive class, if they have one."""
        if self.probabilities is None or self.positive is None:
            return None
        levels, level_of = np.unique(self.probabilities[:, self.positive], return_inverse=True)
        is_positive = self.actual == self.positive
        positives = np.bincount(level_of, self.weights * is_positive)
        negatives = np.bincount(level_of, self.weights * ~is_positive)
        return Ranking(levels[::-1], positives[::-1], negatives[::-1])


_BY_ROW = "actual", "predicted", "weights", "probabilities"


class Ranking(NamedTuple):
    """The distinct probabilities, highest first, with the weight of each kind of row there."""

    levels: Floats
    positives: NDArray[Any]
    negatives: NDArray[Any]

    @property
    def has_both_kinds(self) -> bool:
        return bool(self.positives.any() and self.negatives.any())

    def auc(self) -> float:
        """The chance that a positive row ranks above a negative one; a tie counts half."""
        above = self.positives.cumsum() - self.positives / 2
        return float((above / self.positives.sum()) @ (self.negatives / self.negatives.sum()))

    def precision_recall(self) -> tuple[Floats, Floats]:
        """Of flagging the rows down to each level."""
        found = self.positives.cumsum()
        return found / (found + self.negatives.cumsum()), found / found[-1]

    def average_precision(self) -> float:
        precision, recall = self.precision_recall()
        return float(np.diff(recall, prepend=0) @ precision)

    def calibration(self, n_bins: int) -> tuple[Floats, Floats]:
        """The mean probability and the rate of positives, in bins that never split a level.

        The bins hold about equal shares of the rows plus the expected positives. Equal shares of
        rows alone would put all that matters for a rare class in one bin.
        """
        totals = self.positives + self.negatives
        expected = totals * self.levels
        shares = totals / totals.sum() + expected / (expected.sum() or 1)
        middles = (shares.cumsum() - shares / 2) / shares.sum()
        bins = np.unique((middles * n_bins).astype(int), return_inverse=True)[1]
        sizes = np.bincount(bins, totals)
        return np.bincount(bins, expected) / sizes, np.bincount(bins, self.positives) / sizes


def measure(rows: Predictions) -> Metrics:
    """All the figures that apply to these predictions."""
    if not rows.classes:
        return _number_metrics(rows)
    return Metrics(**_decision_figures(rows), **_probability_figures(rows))


def baseline(rows: Predictions) -> Baseline:
    """The figures of the best guess that knows nothing about a row."""
    n_rows = len(rows.actual)
    if not rows.classes:
        with np.errstate(over="ignore", invalid="ignore"):
            mean = rows.mean(rows.actual)
        constant = replace(rows, predicted=np.full(n_rows, mean))
        return Baseline(outcome=mean, **measure(constant).figures())
    # Rows of one class get the same guess, so one row can stand for them all.
    totals = np.bincount(rows.actual, rows.weights, len(rows.classes)).astype(np.float64)
    present, commonest = np.flatnonzero(totals), int(totals.argmax())
    constant = replace(
        rows,
        actual=present,
        predicted=None if rows.predicted is None else np.full(len(present), commonest),
        weights=totals[present],
        probabilities=np.broadcast_to(totals / totals.sum(), (len(present), len(totals))),
    )
    return Baseline(outcome=rows.classes[commonest], **measure(constant).figures())


def _decision_figures(rows: Predictions) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    if rows.positive is not None:
        figures["positive"] = rows.classes[rows.positive]
        figures["positive_rate"] = rows.mean(rows.actual == rows.positive)
    if rows.predicted is None:
        return figures
    n_classes, is_right = len(rows.classes), rows.actual == rows.predicted
    support = np.bincount(rows.actual, rows.weights, n_classes).tolist()
    right = np.bincount(rows.actual, rows.weights * is_right, n_classes).tolist()
    given = np.bincount(rows.predicted - NO_LABEL, rows.weights, n_classes + 1)[1:].tolist()
    by_class = tuple(
        ClassMetrics(label, hits / (flagged or 1), hits / (total or 1), total)
        for label, hits, flagged, total in zip(rows.classes, right, given, support, strict=True)
    )
    figures |= {"accuracy": rows.mean(is_right), "error": rows.mean(~is_right)}
    if rows.positive is not None:
        figures["precision"] = by_class[rows.positive].precision
        figures["recall"] = by_class[rows.positive].recall
        figures["share_flagged"] = rows.mean(rows.predicted == rows.positive)
    return figures | {"by_class": by_class}


def _probability_figures(rows: Predictions) -> dict[str, Any]:
    if rows.probabilities is None:
        return {}
    of_actual = rows.probabilities[np.arange(len(rows.actual)), rows.actual]
    figures = {"log_loss": rows.mean(-np.log(of_actual.clip(_EPSILON, 1 - _EPSILON)))}
    if (ranking := rows.ranking()) and ranking.has_both_kinds:
        figures |= {"auc": ranking.auc(), "average_precision": ranking.average_precision()}
    return figures


@np.errstate(over="ignore", invalid="ignore")
def _number_metrics(rows: Predictions) -> Metrics:
    actual, errors = rows.actual, np.abs(rows.actual - rows.predicted)
    mae, mse = rows.mean(errors), rows.mean(errors**2)
    variance = rows.mean((actual - rows.mean(actual)) ** 2)
    return Metrics(
        error=mae,
        mae=mae,
        mse=mse,
        rmse=mse**0.5,
        mape=100 * rows.mean(errors / np.abs(actual)) if actual.all() else None,
        r2=1 - mse / variance if np.ptp(actual) and variance else None,
    )
