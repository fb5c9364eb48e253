"""The report's sections on how a model does: its figures, plots and confusion matrix."""

from collections.abc import Iterator, Sequence

import numpy as np

from symrules.analysis.evaluation import ClassEvaluation, Evaluation
from symrules.analysis.labelled import MAX_MATRIX_CLASSES
from symrules.analysis.metrics import Predictions
from symrules.language.printer import print_label
from symrules.report.markup import Html, capitalised, grid, tag
from symrules.report.plots import calibration_plot, precision_recall_plot, residual_plot
from symrules.support.wording import counted, figure

_ROOMY_CLASSES = 6
# A smaller group could be a few people, so it is not named. A higher limit would hide minorities.
_FEWEST_GROUP_ROWS = 10


def metrics(scores: Evaluation) -> Iterator[Html]:
    yield from (_grid(table) for table in (scores.metric_table(), scores.class_table()) if table)
    yield from (tag("p", note) for note in scores.notes)


def groups(scores: Evaluation) -> Iterator[Html]:
    shown = [group for group in scores.groups if group.n_rows >= _FEWEST_GROUP_ROWS]
    if shown:
        yield _grid(scores.group_table(shown))
    if n_hidden := len(scores.groups) - len(shown):
        small = f"{counted(n_hidden, 'group')} of fewer than {_FEWEST_GROUP_ROWS} rows"
        yield tag("p", f"Not shown, for privacy: {small}.")


def _grid(table: Sequence[Sequence[str]]) -> Html:
    corner, *headings = table[0]
    header = [corner, *map(capitalised, headings)]
    return tag("div", grid(header, table[1:], "figures"), class_="wide")


def probabilities(rows: Predictions, scores: Evaluation) -> Iterator[Html]:
    ranking = rows.ranking()
    if not (ranking and ranking.has_both_kinds):
        return
    cut, curve = None, "Each possible cut, above the dashed line of chance."
    if scores.share_flagged and scores.recall is not None and scores.precision is not None:
        cut, curve = (scores.recall, scores.precision), f"{curve} The dot marks these rules."
    plots = (
        ("Precision and recall", curve, precision_recall_plot(ranking, cut)),
        (
            "Calibration",
            "On the dashed line, the probabilities are right.",
            calibration_plot(ranking),
        ),
    )
    figures = (tag("figure", tag("h3", name), tag("p", text), svg) for name, text, svg in plots)
    yield tag("div", *figures, class_="plots")


def residuals(rows: Predictions) -> Iterator[Html]:
    if not rows.classes and rows.predicted is not None:
        yield tag("p", "Above the line, the rules predict too little. A larger dot is more rows.")
        with np.errstate(over="ignore"):
            differences = rows.actual - rows.predicted
        yield residual_plot(rows.predicted, differences)


def confusion(scores: Evaluation) -> Iterator[Html]:
    if not isinstance(scores, ClassEvaluation):
        return
    if len(scores.label_rows) > MAX_MATRIX_CLASSES:
        yield tag("p", f"{len(scores.classes):,} classes are too many to show; the top mistakes:")
        rows = [[print_label(a), print_label(p), figure(n)] for a, p, n in scores.mistakes()]
        yield grid(["Actual", "Mistaken for", "Rows"], rows, "mistakes")
        return

    def cell(actual: int, predicted: int) -> Html:
        count = scores.confusion[actual, predicted]
        strength = 0.06 + 0.5 * count / scores.confusion[actual].sum() if count else 0
        colour = "--right" if actual == predicted else "--wrong"
        colour = colour if predicted in scores.label_rows else "--soft"
        shade = f"color-mix(in srgb, var({colour}) {strength:.0%}, white)"
        return tag("span", figure(count), style=f"background: {shade}")

    known = range(scores.confusion.shape[1])
    rows = [
        [print_label(label), *(cell(actual, predicted) for predicted in known)]
        for actual, label in scores.label_rows.items()
    ]
    kind = "confusion dense" if len(known) > _ROOMY_CLASSES else "confusion"
    header = ["actual \\ predicted", *map(print_label, scores.classes[: len(known)])]
    yield tag("div", grid(header, rows, kind), class_="wide")
