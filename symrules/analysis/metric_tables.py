"""Metrics as rows of text, the same for every command and for the report."""

from collections.abc import Callable, Iterable, Sequence

from symrules.analysis.metrics import Baseline, Metrics
from symrules.language.printer import print_label
from symrules.support.wording import figure

# The heading and the printer of each figure, in the order of a table's columns.
COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "error": ("error", "{:.2%}".format),
    "accuracy": ("accuracy", "{:.2%}".format),
    "positive_rate": ("rate", "{:.2%}".format),
    "precision": ("precision", "{:.1%}".format),
    "recall": ("recall", "{:.1%}".format),
    "share_flagged": ("flagged", "{:.2%}".format),
    "auc": ("AUC", "{:.3f}".format),
    "average_precision": ("avg precision", "{:.3f}".format),
    "log_loss": ("log loss", "{:.4f}".format),
    "mae": ("MAE", figure),
    "mse": ("MSE", figure),
    "rmse": ("RMSE", figure),
    "r2": ("R2", "{:z.3f}".format),
}


def figure_names(lines: Iterable[Metrics], without: Iterable[str] = ()) -> list[str]:
    """The figures that are worth a column: one of each kind, and none that all lines lack."""
    lines, hidden = list(lines), {"error", "mse", "positive_rate", *without}
    return [
        name
        for name in COLUMNS
        if name not in hidden and any(getattr(line, name) is not None for line in lines)
    ]


def headings(names: Iterable[str]) -> list[str]:
    return [COLUMNS[name][0] for name in names]


def cells(metrics: Metrics, names: Iterable[str]) -> list[str]:
    values = ((COLUMNS[name][1], getattr(metrics, name)) for name in names)
    return ["" if value is None else shown(value) for shown, value in values]


def baseline_name(baseline: Baseline) -> str:
    if baseline.mae is not None:
        return "always the mean"
    if baseline.accuracy is None:
        return "no ranking"
    return f"always {print_label(baseline.outcome)}"


def of_positive(metrics: Metrics) -> str:
    """The corner of a table, which names the class that its figures are about."""
    return "" if metrics.positive is None else f"finding {print_label(metrics.positive)}"


def beside_baseline(lines: Sequence[tuple[str, Metrics]], baseline: Baseline) -> list[list[str]]:
    """A header, the named lines, and the baseline; or nothing, if there are no figures."""
    names = figure_names(metrics for _, metrics in lines)
    named = [*lines, (baseline_name(baseline), baseline)]
    rows = [[name, *cells(metrics, names)] for name, metrics in named]
    return [[of_positive(baseline), *headings(names)], *rows] if names else []


def class_table(lines: Sequence[tuple[str, Metrics]], most: int) -> list[list[str]]:
    """Precision and recall for the `most` commonest classes, if there are more than two."""
    by_label = [{each.label: each for each in metrics.by_class} for _, metrics in lines]
    if len(by_label[0]) <= 2:
        return []
    commonest = sorted(by_label[0], key=lambda label: -by_label[0][label].support)[:most]
    rows = [["class"]]
    for name, _ in lines:
        rows[0] += f"{name} precision".strip(), "recall"
    for label in filter(set(commonest).__contains__, by_label[0]):
        rows.append([print_label(label)])
        for found in (each.get(label) for each in by_label):
            rows[-1] += (f"{found.precision:.1%}", f"{found.recall:.1%}") if found else ("", "")
    return rows
