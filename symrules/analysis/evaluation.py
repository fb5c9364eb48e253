"""The result of `evaluate`: its figures, and their text."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import NDArray

from symrules.analysis import metric_tables
from symrules.analysis.groups import Group
from symrules.analysis.labelled import MAX_MATRIX_CLASSES
from symrules.analysis.metrics import Baseline, Metrics
from symrules.language.printer import print_label
from symrules.schema import Label
from symrules.support.wording import aligned, counted, figure

_LISTED_MISTAKES = 20


@dataclass(frozen=True)
class RuleScore:
    """The rows that one rule decides, and those that it `matched` wherever they were decided.

    `right` and `wrong` are for an outcome that is a label, and `mae` for a number. If some
    outcomes are not labels, `rates` has the share of each label among the rows decided.
    A default that gives a score has the score's name as its outcome.
    """

    rule: str
    condition: str
    outcome: Label
    decided: float
    matched: float
    right: float | None = None
    wrong: float | None = None
    mae: float | None = None
    rates: dict[Label, float] | None = None


@dataclass(frozen=True)
class ScoreRuleScore:
    """The rows that a score rule matches, with their rate of the positive class, or their mean."""

    rule: str
    condition: str
    score: str
    amount: str
    matched: float
    positive_rate: float | None = None
    mean: float | None = None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Evaluation(Metrics):
    """Figures on the `n_rows` that have a target; `unlabelled` counts the others.

    With weights, every count but those two is a sum of weights. `caution` is a sentence if these
    seem to be the rows that the model was learned from, and `notes` say what is left out and why.
    `groups` has the figures for each value of the column `by`.
    """

    rules: tuple[RuleScore, ...]
    score_rules: tuple[ScoreRuleScore, ...]
    baseline: Baseline
    n_rows: int
    unlabelled: int
    is_weighted: bool
    caution: str | None
    notes: tuple[str, ...]
    by: str | None
    groups: tuple[Group, ...]

    @property
    def total_weight(self) -> float:
        return sum(rule.decided for rule in self.rules)

    @property
    def default_share(self) -> float:
        return self.rules[-1].decided / self.total_weight

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return super().to_dict() | {
            "baseline": self.baseline.to_dict(),
            "rows": self.n_rows,
            "total_weight": self.total_weight,
            "unlabelled": self.unlabelled,
            "caution": self.caution,
            "notes": list(self.notes),
            "default_share": self.default_share,
            "rules": _records(self.rules),
            "score_rules": _records(self.score_rules),
            "by": self.by,
            "groups": [group.to_dict() for group in self.groups],
        }

    def __repr__(self) -> str:
        lines = [*self._summary(), *self.notes, *filter(None, [self.caution])]
        tables = (
            aligned(self.metric_table()),
            aligned(self.class_table()),
            aligned(self.group_table(self.groups)),
            self._score_table(),
            self._rule_table(),
            self._last_table(),
        )
        return "\n\n".join(filter(None, ["\n".join(lines), *tables]))

    def metric_table(self) -> list[list[str]]:
        return metric_tables.beside_baseline([("these rules", self)], self.baseline)

    def class_table(self) -> list[list[str]]:
        return metric_tables.class_table([("", self)], MAX_MATRIX_CLASSES)

    def group_table(self, groups: Iterable[Group]) -> list[list[str]]:
        names = metric_tables.figure_names([self])
        header = [self.by or "", "rows", *metric_tables.headings(names)]
        if self.positive is not None:
            names.insert(0, "positive_rate")
            header.insert(2, self.rate_heading(self.positive))
        rows = [
            [group.value or "(missing)", f"{group.n_rows:,}", *metric_tables.cells(group, names)]
            for group in groups
        ]
        return [header, *rows] if rows else []

    def rule_figures(self) -> dict[str, list[str]]:
        """The columns of figures beside the list's rules, by their headings."""
        names = [
            name
            for name in ("matched", "decided", "right", "wrong", "mae")
            if any(getattr(rule, name) is not None for rule in self.rules)
        ]
        columns = {
            name.replace("mae", "MAE"): [figure(getattr(rule, name)) for rule in self.rules]
            for name in names
        }
        for label in next((rule.rates for rule in self.rules if rule.rates), {}):
            rates = [f"{rule.rates[label]:.1%}" if rule.rates else "" for rule in self.rules]
            columns[self.rate_heading(label)] = rates
        return columns

    def score_figures(self) -> dict[str, list[str]]:
        """As `rule_figures`, for the score rules."""
        columns = {"matched": [figure(rule.matched) for rule in self.score_rules]}
        if self.mae is not None:
            columns["mean"] = [figure(rule.mean) for rule in self.score_rules]
        elif self.positive is not None:
            rates = (rule.positive_rate for rule in self.score_rules)
            shown = ["" if rate is None else f"{rate:.1%}" for rate in rates]
            columns[self.rate_heading(self.positive)] = shown
        return columns

    @staticmethod
    def rate_heading(label: Label) -> str:
        return f"rate of {print_label(label)}"

    def _summary(self) -> Iterator[str]:
        yield from self._headlines()
        sentences = []
        if len(self.rules) > 1 or not self.score_rules:
            rows = self._amount(self.rules[-1].decided)
            sentences.append(f"The default decides {rows} ({self.default_share:.1%}).")
        if self.unlabelled:
            sentences.append(f"Left out for want of a target: {counted(self.unlabelled, 'row')}.")
        if sentences:
            yield " ".join(sentences)

    def _amount(self, total: float) -> str:
        return f"a weight of {figure(total)}" if self.is_weighted else counted(int(total), "row")

    def _headlines(self) -> Iterator[str]:
        raise NotImplementedError

    def _last_table(self) -> str:
        return ""

    def _rule_table(self) -> str:
        starts = [[rule.rule, print_label(rule.outcome)] for rule in self.rules]
        conditions = [rule.condition for rule in self.rules]
        return _with_figures(["rule", "outcome"], starts, self.rule_figures(), conditions)

    def _score_table(self) -> str:
        if not self.score_rules:
            return ""
        starts = [[rule.rule, f"{rule.score} {rule.amount}"] for rule in self.score_rules]
        conditions = [rule.condition for rule in self.score_rules]
        return _with_figures(["rule", "adds"], starts, self.score_figures(), conditions)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ClassEvaluation(Evaluation):
    """`confusion` has a row for each of `classes`, and a column for each that the model knows.

    `label_rows` has the positions of the classes that a row can have, unlike "refer". If no
    outcome is a label, the model is a policy, and has no `accuracy`, `error` or `wrong`.
    """

    classes: tuple[Label, ...]
    confusion: NDArray[Any]
    label_rows: dict[int, Label]

    @property
    def wrong(self) -> float | None:
        if self.accuracy is None:
            return None
        return sum(rule.decided - (rule.right or 0) for rule in self.rules)

    def mistakes(self) -> list[tuple[Label, Label, float]]:
        """The commonest mistakes: the actual class, the predicted one, and how many rows."""
        cells = [(i, j) for i, j in zip(*self.confusion.nonzero(), strict=True) if i != j]
        cells.sort(key=lambda cell: -self.confusion[cell])
        return [
            (self.classes[i], self.classes[j], self.confusion[i, j].item())
            for i, j in cells[:_LISTED_MISTAKES]
        ]

    def to_dict(self) -> dict[str, Any]:
        matrix = {"classes": list(self.classes), "confusion": self.confusion.tolist()}
        return super().to_dict() | {"wrong": self.wrong} | matrix

    def finding(self) -> str | None:
        """A sentence on how much of the positive class is found, which accuracy can hide."""
        if self.positive is None or self.recall is None or self.positive_rate is None:
            return None
        total = self.positive_rate * self.total_weight
        if not self.is_weighted:
            total = round(total)
        found = figure(self.recall * total) if self.recall else "none"
        return (
            f"Of {self._amount(total)} with {print_label(self.positive)}, the rules find {found}."
        )

    def _headlines(self) -> Iterator[str]:
        rows = counted(self.n_rows, "row")
        if self.accuracy is None:
            yield f"The outcomes are not the labels, so each rule has its rates, on {rows}."
            return
        if self.is_weighted:
            rows = f"{self._amount(self.total_weight)}, in {rows}"
        wrong = figure(self.wrong)
        yield f"Accuracy {self.accuracy:.2%}, error {self.error:.2%}: {wrong} wrong of {rows}."
        yield from filter(None, [self.finding()])

    def _last_table(self) -> str:
        if len(self.label_rows) > MAX_MATRIX_CLASSES:
            rows = [[print_label(a), print_label(p), figure(n)] for a, p, n in self.mistakes()]
            return aligned([["actual", "mistaken for", "rows"], *rows], left=(0, 1))
        outcomes = map(print_label, self.classes[: self.confusion.shape[1]])
        rows = [
            [print_label(label), *map(figure, self.confusion[index])]
            for index, label in self.label_rows.items()
        ]
        return aligned([["actual \\ predicted", *outcomes], *rows])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NumberEvaluation(Evaluation):
    """The figures of a model that predicts a number."""

    def _headlines(self) -> Iterator[str]:
        mape = "" if self.mape is None else f", MAPE {self.mape:.1f}%"
        r2 = "" if self.r2 is None else f", R2 {self.r2:.3f}"
        rows = counted(self.n_rows, "weighted row" if self.is_weighted else "row")
        yield f"MAE {figure(self.mae)}, RMSE {figure(self.rmse)}{mape}{r2} on {rows}."


def _records(rules: Iterable[RuleScore | ScoreRuleScore]) -> list[dict[str, Any]]:
    return [{key: v for key, v in asdict(rule).items() if v is not None} for rule in rules]


def _with_figures(
    header: list[str], starts: list[list[str]], figures: dict[str, list[str]], conditions: list[str]
) -> str:
    lines = zip(starts, *figures.values(), conditions, strict=True)
    header = [*header, *figures, "condition"]
    rows = [[*start, *rest] for start, *rest in lines]
    return aligned([header, *rows], left=(0, 1, len(header) - 1))
