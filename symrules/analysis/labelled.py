"""Setting a run's outcomes beside the labels, which need not be the same classes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.metrics import NO_LABEL, Floats, Predictions
from symrules.analysis.weights import Weights
from symrules.data.labels import Labels, conform_labels
from symrules.engines.decisions import Decisions
from symrules.engines.probabilities import noted_counts
from symrules.errors import DataError, OptionError, quoted, suggestion
from symrules.language.printer import print_label
from symrules.program import Program
from symrules.schema import Label, Target, label_key

# Past this many classes a table with a column for each is unreadable.
MAX_MATRIX_CLASSES = 30


@dataclass(frozen=True)
class LabelledRun:
    """A run on the rows that have a label and some weight. `kept` has their positions.

    `real_classes` has the position among the labels' classes of each of the predictions' classes.
    """

    decisions: Decisions
    labels: Labels
    weights: Weights
    kept: NDArray[np.intp]
    unlabelled: int
    real_classes: list[int]
    predictions: Predictions

    @property
    def odds_note(self) -> str | None:
        """What the figures assume if the odds are of an outcome that is no label."""
        program, rows = self.decisions.program, self.predictions
        if not program.file.odds_score or rows.positive is None or rows.probabilities is None:
            return None
        if (favoured := program.odds_classes[0]) in self.real_classes:
            return None
        return (
            f"The odds of {print_label(program.target.classes[favoured])} are read as those of "
            f"{print_label(rows.classes[rows.positive])}; "
            "--positive (positive=) names another label."
        )


def labelled_run(
    decisions: Decisions, labels: Labels, weights: Weights = None, positive: Label | None = None
) -> LabelledRun:
    """The labels must be conformed to the program's target."""
    program, is_kept = decisions.program, labels.indices >= 0
    unlabelled = int(np.count_nonzero(~is_kept))
    kept = np.flatnonzero(is_kept if weights is None else is_kept & (weights > 0))
    if not len(kept):
        raise DataError(f"no row has a value for {quoted(program.target.name)} to score against")
    if len(kept) < len(is_kept):
        decisions, labels = decisions.take(kept), labels.take(kept)
        weights = None if weights is None else weights[kept]
    real = _real_classes(program, labels)
    classes = tuple(labels.classes[index] for index in real)
    if program.file.odds_score and positive is None and program.odds_classes[0] in real:
        positive = program.target.classes[program.odds_classes[0]] if len(real) == 2 else None
    chosen = positive_index(
        among(labels, classes) if classes else labels, positive, bool(classes), weights
    )
    predictions = predictions_of(decisions, labels, weights, classes, chosen)
    if _is_policy(program, labels):
        predictions = _of_policy(predictions, decisions)
    return LabelledRun(decisions, labels, weights, kept, unlabelled, real, predictions)


def positive_index(
    labels: Labels, positive: Label | None, has_classes: bool = True, weights: Weights = None
) -> int | None:
    """The position of the class that is named, or else of the rarer of two."""
    if not has_classes:
        if positive is not None:
            raise OptionError("positive names a class, but the target is a number; leave it out")
        return None
    if positive is None:
        if len(labels.classes) != 2:
            return None
        _, first, second = np.bincount(labels.indices + 1, weights, 3)  # A gap's index is -1.
        return 0 if first < second else 1
    index = int(conform_labels([positive], Target(labels.name, labels.classes)).indices[0])
    if not 0 <= index < len(labels.classes):
        hint = suggestion(str(positive), map(str, labels.classes))
        raise OptionError(f"positive names no class {quoted(str(positive))}{hint}")
    return index


def among(labels: Labels, classes: tuple[Label, ...]) -> Labels:
    """The labels as positions in other classes, or `NO_LABEL`."""
    indices = _positions(labels.classes, classes)[labels.indices]
    return replace(labels, classes=classes, indices=indices)


def predictions_of(
    decisions: Decisions,
    labels: Labels,
    weights: Weights,
    classes: tuple[Label, ...],
    positive: int | None,
) -> Predictions:
    """A run's predictions, in terms of `classes`. Every row must have one of them as its label."""
    weights = np.ones(len(labels.indices)) if weights is None else weights
    known = decisions.program.target.classes
    if not known:
        actual = np.array(labels.classes, np.float64)[labels.indices]
        return Predictions(actual, decisions.predictions.astype(np.float64), weights)
    predicted = _positions(known, classes)[decisions.class_indices]
    columns, probabilities = _positions(classes, known), decisions.probabilities
    if probabilities is None or (columns == NO_LABEL).any():
        probabilities = None
    elif len(classes) == 2 < len(known) and positive is not None:
        probabilities = _two_columns(probabilities[:, columns[positive]], positive)
    else:
        probabilities = probabilities[:, columns]
    indices = among(labels, classes).indices
    return Predictions(indices, predicted, weights, classes, positive, probabilities)


def _real_classes(program: Program, labels: Labels) -> list[int]:
    """The positions of the classes that a row can have, as against outcomes such as "refer"."""
    if program.target.is_numeric:
        return []
    present = set(np.flatnonzero(np.bincount(labels.indices)).tolist())
    if _is_policy(program, labels):
        return sorted(present)
    real = present | set(np.flatnonzero(noted_counts(program).any(axis=0)).tolist())
    if program.file.odds_score:
        real.update(program.odds_classes)
    return sorted(real) if len(real) == 2 else list(range(len(labels.classes)))


def _is_policy(program: Program, labels: Labels) -> bool:
    """Whether no rule gives any of the labels, and not merely because the rows are few."""
    if program.target.is_numeric:
        return False
    present = np.flatnonzero(np.bincount(labels.indices))
    if np.isin(present, program.outcome_indices).any() or len(present) > MAX_MATRIX_CLASSES:
        return False
    is_foreign = present >= len(program.target.classes)
    return bool(is_foreign.all() or (len(present) > 1 and len(set(program.outcome_indices)) > 1))


def _of_policy(predictions: Predictions, decisions: Decisions) -> Predictions:
    """Odds of an outcome, such as "decline", are taken as those of the positive label."""
    program, positive = decisions.program, predictions.positive
    probabilities = predictions.probabilities
    has_two_labels = len(predictions.classes) == 2 and positive is not None
    if probabilities is None and program.file.odds_score and has_two_labels:
        assert decisions.probabilities is not None and positive is not None
        probabilities = _two_columns(decisions.probabilities[:, program.odds_classes[0]], positive)
    classes = tuple(map(_as_number, predictions.classes))
    return replace(predictions, predicted=None, classes=classes, probabilities=probabilities)


def _as_number(label: Label) -> Label:
    """A file gives the labels that a model lacks as text, but 0 and 1 are meant as numbers."""
    return int(label) if label in ("0", "1") else label


def _two_columns(of_positive: Floats, positive: int) -> Floats:
    columns = 1 - of_positive, of_positive
    return np.column_stack(columns if positive else columns[::-1])


def _positions(labels: tuple[Label, ...], classes: tuple[Label, ...]) -> NDArray[Any]:
    index_of = {label_key(label): index for index, label in enumerate(classes)}
    return np.array([index_of.get(label_key(label), NO_LABEL) for label in labels], np.int32)
