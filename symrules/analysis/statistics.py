"""How well rules do: on a labelled table, or by the counts that they carry."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.counting import count_rows, labelled_rows
from symrules.data.labels import Labels
from symrules.engines.decisions import Decisions
from symrules.engines.probabilities import noted_counts, rule_probabilities
from symrules.errors import DataError, quoted
from symrules.language.fingerprint import has_fresh_counts
from symrules.language.printer import print_expression, print_label
from symrules.program import Program
from symrules.schema import Label, label_key
from symrules.support.wording import aligned, counted, figure

# Past this many classes a matrix is unreadable, so the commonest mistakes are listed instead.
MAX_MATRIX_CLASSES = 30
_LISTED_MISTAKES = 20
# A rule with fewer rows than this could get the same counts from other data by chance.
_MIN_MATCHING_ROWS = 30
_TRAINING_ROWS = (
    "These rows give the model's own counts. If they are its training rows, the figures are too "
    "good: score it on other rows, or cross-validate."
)


@dataclass(frozen=True)
class RuleScore:
    """The rows that one rule decides. `right` and `wrong` are for classes, `mae` for numbers."""

    rule: str
    condition: str
    outcome: Label
    decided: int
    right: int | None = None
    wrong: int | None = None
    mae: float | None = None


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Scores on the rows that have a target; `unlabelled` counts the others.

    `caution` is a sentence if these seem to be the rows that the model was learned from.
    """

    rules: tuple[RuleScore, ...]
    unlabelled: int
    caution: str | None = field(default=None, kw_only=True)

    @property
    def n_rows(self) -> int:
        return sum(rule.decided for rule in self.rules)

    @property
    def default_share(self) -> float:
        return self.rules[-1].decided / self.n_rows

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        rules = [{k: v for k, v in asdict(rule).items() if v is not None} for rule in self.rules]
        return {
            "rows": self.n_rows,
            "unlabelled": self.unlabelled,
            "caution": self.caution,
            "default_share": self.default_share,
            "rules": rules,
        }

    def __repr__(self) -> str:
        default = (
            f"The default decides {counted(self.rules[-1].decided, 'row')} "
            f"({self.default_share:.1%})."
        )
        if self.unlabelled:
            default += f" Left out for want of a target: {counted(self.unlabelled, 'row')}."
        if self.caution:
            default += f"\n{self.caution}"
        summary, *tables = self._sections()
        return "\n\n".join([f"{summary}\n{default}", *tables])

    def _sections(self) -> Iterator[str]:
        raise NotImplementedError

    def _rule_table(self, headings: list[str], figures: list[list[str]]) -> str:
        rows = (
            [rule.rule, print_label(rule.outcome), f"{rule.decided:,}", *more, rule.condition]
            for rule, more in zip(self.rules, figures, strict=True)
        )
        header = ["rule", "outcome", "decided", *headings, "condition"]
        return aligned([header, *rows], left=(0, 1, len(header) - 1))


@dataclass(frozen=True, repr=False, eq=False)
class ClassEvaluation(Evaluation):
    """`confusion` has a row for each of `classes`, and a column for each that the model knows."""

    classes: tuple[Label, ...]
    confusion: NDArray[np.int64]

    @property
    def wrong(self) -> int:
        return self.n_rows - int(self.confusion.trace())

    @property
    def error(self) -> float:
        return self.wrong / self.n_rows

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.n_rows

    def mistakes(self) -> list[tuple[Label, Label, int]]:
        """The commonest mistakes: the actual class, the predicted one, and how many rows."""
        cells = [(i, j) for i, j in zip(*self.confusion.nonzero(), strict=True) if i != j]
        cells.sort(key=lambda cell: -self.confusion[cell])
        return [
            (self.classes[i], self.classes[j], int(self.confusion[i, j]))
            for i, j in cells[:_LISTED_MISTAKES]
        ]

    def to_dict(self) -> dict[str, Any]:
        scores = {"accuracy": self.accuracy, "error": self.error, "wrong": self.wrong}
        matrix = {"classes": list(self.classes), "confusion": self.confusion.tolist()}
        return scores | super().to_dict() | matrix

    def _sections(self) -> Iterator[str]:
        yield (
            f"Accuracy {self.accuracy:.2%}, error {self.error:.2%}: "
            f"{self.wrong:,} wrong of {counted(self.n_rows, 'row')}."
        )
        figures = [[f"{rule.right:,}", f"{rule.wrong:,}"] for rule in self.rules]
        yield self._rule_table(["right", "wrong"], figures)
        if len(self.classes) > MAX_MATRIX_CLASSES:
            rows = [[print_label(a), print_label(p), f"{n:,}"] for a, p, n in self.mistakes()]
            yield aligned([["actual", "mistaken for", "rows"], *rows], left=(0, 1))
            return
        names = [print_label(label) for label in self.classes]
        rows = [
            [name, *(f"{count:,}" for count in counts)]
            for name, counts in zip(names, self.confusion, strict=True)
        ]
        yield aligned([["actual \\ predicted", *names[: self.confusion.shape[1]]], *rows])


@dataclass(frozen=True, repr=False)
class NumberEvaluation(Evaluation):
    """`mape` is a percentage, and None if a target is 0; `r2` is None if all targets are equal."""

    mae: float
    mse: float
    mape: float | None
    r2: float | None

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    def to_dict(self) -> dict[str, Any]:
        names = "mae", "mse", "rmse", "mape", "r2"
        return {name: getattr(self, name) for name in names} | super().to_dict()

    def _sections(self) -> Iterator[str]:
        mape = "" if self.mape is None else f", MAPE {self.mape:.1f}%"
        r2 = "" if self.r2 is None else f", R2 {self.r2:.3f}"
        yield (
            f"MAE {figure(self.mae)}, RMSE {figure(self.rmse)}{mape}{r2} "
            f"on {counted(self.n_rows, 'row')}."
        )
        yield self._rule_table(["MAE"], [[figure(rule.mae)] for rule in self.rules])


def evaluate(decisions: Decisions, labels: Labels) -> Evaluation:
    """Score a run against labels that are conformed to its target."""
    target, n_rows = decisions.program.target, len(labels.indices)
    decisions, labels = labelled_rows(decisions, labels)
    if not len(labels.indices):
        raise DataError(f"no row has a value for {quoted(target.name)} to score against")
    score = _score_numbers if target.is_numeric else _score_classes
    evaluation = score(decisions, labels, n_rows - len(labels.indices))
    is_training = _were_counted(decisions, labels)
    return replace(evaluation, caution=_TRAINING_ROWS) if is_training else evaluation


def _were_counted(decisions: Decisions, labels: Labels) -> bool:
    """Whether the rows give the counts of every rule or, after an edit, those of some."""
    program = decisions.program
    if not program.target.is_numeric and len(labels.classes) > len(program.target.classes):
        return False
    noted, found = noted_counts(program), count_rows(decisions, labels)
    is_same = (noted == found).all(axis=1)
    if has_fresh_counts(program):
        return bool(is_same.all())
    # An edit that removes a rule takes its rows out of the totals.
    is_within = (noted.sum(axis=0) <= found.sum(axis=0)).all()
    has_same_totals = (noted.sum(axis=0) == found.sum(axis=0)).all()
    return bool(
        has_same_totals
        or (is_within and (is_same & (noted.sum(axis=1) >= _MIN_MATCHING_ROWS)).any())
    )


def residuals(decisions: Decisions, labels: Labels) -> NDArray[np.float64]:
    """Each row's target less its prediction; NaN where the target is missing."""
    return np.array([*labels.classes, np.nan], np.float64)[labels.indices] - decisions.predictions


def _score_classes(decisions: Decisions, labels: Labels, unlabelled: int) -> ClassEvaluation:
    program, decided = decisions.program, decisions.rules
    predicted, n_rules = decisions.class_indices, len(program.rules)
    confusion = np.zeros((len(labels.classes), len(program.target.classes)), np.int64)
    np.add.at(confusion, (labels.indices, predicted), 1)
    totals = np.bincount(decided, minlength=n_rules).tolist()
    rights = np.bincount(decided[predicted == labels.indices], minlength=n_rules).tolist()
    rules = tuple(
        RuleScore(*heading, total, right, total - right)
        for heading, total, right in zip(_headings(program), totals, rights, strict=True)
    )
    return ClassEvaluation(rules, unlabelled, tuple(labels.classes), confusion)


@np.errstate(over="ignore", invalid="ignore")
def _score_numbers(decisions: Decisions, labels: Labels, unlabelled: int) -> NumberEvaluation:
    program, decided = decisions.program, decisions.rules
    actual = np.array(labels.classes, np.float64)[labels.indices]
    errors, n_rules = np.abs(residuals(decisions, labels)), len(program.rules)
    totals = np.bincount(decided, minlength=n_rules).tolist()
    sums = np.bincount(decided, errors, n_rules).tolist()
    rules = tuple(
        RuleScore(*heading, total, mae=summed / total if total else None)
        for heading, total, summed in zip(_headings(program), totals, sums, strict=True)
    )
    mse = float(np.mean(errors**2))
    mape = float(100 * np.mean(errors / np.abs(actual))) if actual.all() else None
    r2 = 1 - mse / float(actual.var()) if np.ptp(actual) and actual.var() else None
    return NumberEvaluation(rules, unlabelled, float(errors.mean()), mse, mape, r2)


def _headings(program: Program) -> Iterator[tuple[str, str, Label]]:
    for name, rule in zip(program.file.rule_names, program.rules, strict=True):
        yield name, "" if rule.is_default else print_expression(rule.body), rule.outcome


def rule_records(program: Program) -> list[dict[str, Any]]:
    """A record per rule. The figures from its counts are None if those are stale or absent."""
    records: list[dict[str, Any]] = [
        {"rule": name, "condition": condition, "outcome": outcome}
        | {"n_conditions": program.file.conditions_of(rule)}
        | dict.fromkeys(("decided", "right", "wrong", "confidence"))
        for rule, (name, condition, outcome) in zip(program.rules, _headings(program), strict=True)
    ]
    if program.file.target_score:  # The implied default has neither one outcome nor counts.
        records[-1]["outcome"] = None
    if not has_fresh_counts(program):
        return records
    if program.target.is_numeric:
        totals = noted_counts(program).ravel().tolist()
        return [
            each | {"decided": None if rule.counts is None else n}
            for each, rule, n in zip(records, program.rules, totals, strict=True)
        ]
    probabilities = rule_probabilities(program)
    for index, (record, rule) in enumerate(zip(records, program.rules, strict=True)):
        counts = {label_key(label): count for label, count in rule.counts or ()}
        own = label_key(rule.outcome)
        right, wrong = float(counts.pop(own, 0)), float(sum(counts.values()))
        record.update(decided=right + wrong, right=right, wrong=wrong)
        if probabilities is not None:
            record["confidence"] = float(probabilities[index, program.class_indices[own]])
    return records
