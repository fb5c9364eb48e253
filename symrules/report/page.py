"""One self-contained HTML page on a model and how it does, for the people who sign it off."""

import re
from collections.abc import Iterator
from importlib.resources import files

import numpy as np

from symrules import __version__
from symrules.analysis.check import Finding
from symrules.analysis.statistics import (
    MAX_MATRIX_CLASSES,
    ClassEvaluation,
    Evaluation,
    NumberEvaluation,
    evaluate,
    residuals,
)
from symrules.data.labels import Labels
from symrules.data.table import Table
from symrules.engines.decisions import Decisions
from symrules.errors import OptionError
from symrules.export.sql.agreement import check_with_sql
from symrules.language.fingerprint import fingerprint
from symrules.language.printer import print_label, print_value
from symrules.program import Program
from symrules.report.markup import CODE_STYLE, Html, code, condition, grid, tag
from symrules.report.notebook import knowledge_files, knowledge_text
from symrules.report.residual_plot import residual_plot
from symrules.support.wording import counted, figure

_ROOMY_CLASSES = 6
_SUGGESTION = re.compile("; (did you mean|choose from) .*", re.DOTALL)
_META = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def report(decisions: Decisions, labels: Labels, *, samples: int = 0, facts: bool = False) -> str:
    """The page. It holds no data, unless asked for `samples` of rows or the knowledge's `facts`."""
    if not isinstance(samples, int | np.integer) or samples < 0:
        raise OptionError(f"samples cannot be {samples!r}; give a whole number of at least 0")
    program, scores = decisions.program, evaluate(decisions, labels)
    sections = {
        "Rules": _rules(scores),
        "Confusion matrix": _confusion(scores),
        "Residuals": _residuals(decisions, labels),
        "Knowledge": _knowledge(program, facts),
        "Findings": _findings(decisions),
        "Sample rows": _samples(decisions, labels, samples),
    }
    title = f"Rules that predict “{program.target.name}”"
    body = [tag("h1", title), *_summary(program, scores)]
    for heading, section in sections.items():
        if content := list(section):
            body.append(tag("section", tag("h2", heading), *content))
    body.append(tag("footer", f"symrules {__version__}, fingerprint {fingerprint(program)}"))
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8") + CODE_STYLE
    head = tag("head", _META, tag("title", title), tag("style", Html(style)))
    page = tag("html", head, tag("body", *body, class_="symrules"), lang="en")
    return f"<!DOCTYPE html>\n{page}\n"


def _summary(program: Program, scores: Evaluation) -> Iterator[Html]:
    unlabelled = f", leaving out {scores.unlabelled:,} without a target" * bool(scores.unlabelled)
    yield tag("p", f"Scored on {counted(scores.n_rows, 'row')}{unlabelled}.")
    if scores.caution:
        yield tag("p", scores.caution, class_="caution", role="note")
    if isinstance(scores, ClassEvaluation):
        tiles = {"Accuracy": f"{scores.accuracy:.1%}", "Rows wrong": f"{scores.wrong:,}"}
    else:
        assert isinstance(scores, NumberEvaluation)
        tiles = {"Mean absolute error": figure(scores.mae), "RMSE": figure(scores.rmse)}
    tiles |= {
        "Rules": f"{len(program.rules) - 1:,}",
        "Conditions": f"{sum(program.file.count_conditions(r.body) for r in program.rules):,}",
        "Left to the default": f"{scores.default_share:.0%}",
    }
    pairs = (tag("div", tag("dt", name), tag("dd", value)) for name, value in tiles.items())
    yield tag("dl", *pairs, class_="tiles")


def _rules(scores: Evaluation) -> Iterator[Html]:
    most = max(rule.decided for rule in scores.rules)

    def bar(right: int, wrong: int) -> Html:
        parts = (
            tag("span", class_=name, style=f"width: {rows / most:.2%}; min-width: 1px")
            for name, rows in (("right", right), ("wrong", wrong))
            if rows
        )
        return tag("div", *parts, class_="bar")

    rows = (
        [
            rule.rule,
            condition(rule.condition) if rule.condition else "any other row",
            code(print_label(rule.outcome)),
            f"{rule.decided:,}",
            figure(rule.mae) if rule.wrong is None else f"{rule.wrong:,}",
            bar(rule.decided - (rule.wrong or 0), rule.wrong or 0),
        ]
        for rule in scores.rules
    )
    key = (tag("span", tag("i", class_=f"key {name}"), name) for name in ("right", "wrong"))
    last = ["Wrong", tag("span", *key)] if isinstance(scores, ClassEvaluation) else ["MAE", ""]
    yield tag("p", "Read from the top: the first rule whose condition holds decides the row.")
    yield grid(["Rule", "If", "Then", "Decided", *last], rows, "rules")


def _confusion(scores: Evaluation) -> Iterator[Html]:
    if not isinstance(scores, ClassEvaluation):
        return
    if len(scores.classes) > MAX_MATRIX_CLASSES:
        yield tag("p", f"{len(scores.classes):,} classes are too many to show; the top mistakes:")
        rows = [[print_label(a), print_label(p), f"{n:,}"] for a, p, n in scores.mistakes()]
        yield grid(["Actual", "Mistaken for", "Rows"], rows, "mistakes")
        return

    def cell(actual: int, predicted: int) -> Html:
        count = int(scores.confusion[actual, predicted])
        strength = 0.06 + 0.5 * count / scores.confusion[actual].sum() if count else 0
        colour = "--right" if actual == predicted else "--wrong"
        shade = f"color-mix(in srgb, var({colour}) {strength:.0%}, white)"
        return tag("span", f"{count:,}", style=f"background: {shade}")

    names, known = list(map(print_label, scores.classes)), range(scores.confusion.shape[1])
    rows = [[name, *(cell(i, j) for j in known)] for i, name in enumerate(names)]
    kind = "confusion dense" if len(known) > _ROOMY_CLASSES else "confusion"
    header = ["actual \\ predicted", *names[: len(known)]]
    yield tag("div", grid(header, rows, kind), class_="wide")


def _residuals(decisions: Decisions, labels: Labels) -> Iterator[Html]:
    if decisions.program.target.is_numeric:
        yield tag("p", "Above the line, the rules predict too little. A larger dot is more rows.")
        yield residual_plot(decisions.predictions, residuals(decisions, labels))


def _knowledge(program: Program, facts: bool) -> Iterator[Html]:
    if text := knowledge_text(program):
        yield tag("pre", code(text))
    yield from knowledge_files(program, facts=facts)


def _findings(decisions: Decisions) -> Iterator[Html]:
    items = [
        tag(
            "li",
            tag("b", "Fault" if finding.is_fault else "Note"),
            f": {_without_data(finding)}",
            class_="fault" if finding.is_fault else "note",
        )
        for finding in check_with_sql(decisions.program, decisions.inputs, decisions)
    ]
    yield tag("ul", *items, class_="findings") if items else tag("p", "The check found no faults.")


def _without_data(finding: Finding) -> str:
    """What `check` suggests for an absent value is taken from the rows."""
    if finding.kind == "absent_value":
        return _SUGGESTION.sub("", finding.message)
    return finding.message


def _samples(decisions: Decisions, labels: Labels, samples: int) -> Iterator[Html]:
    if not samples:
        return
    program, table = decisions.program, decisions.inputs
    yield tag("p", "The first rows that each rule decides, in the columns that it reads.")
    for index, (name, rule) in enumerate(zip(program.file.rule_names, program.rules, strict=True)):
        if rows := np.flatnonzero(decisions.rules == index)[:samples].tolist():
            is_plain = not (rule.is_default or program.rests_on_prolog(rule.body))
            read = program.names_under([rule.body]) if is_plain else table.cells
            shown = table.select(column for column in read if column in table.cells)
            header = ["Row", *shown.cells, f"actual {program.target.name}"]
            lines = (_sample(shown, labels, row) for row in rows)
            yield tag("h3", f"{name}, which gives {print_label(rule.outcome)}")
            yield tag("div", grid(header, lines, "samples"), class_="wide")


def _sample(table: Table, labels: Labels, row: int) -> list[str]:
    values = [cells.value(row) for cells in table.cells.values()]
    shown = ["" if value is None else print_value(value) for value in values]
    label = labels.indices[row]
    return [f"{row + 1:,}", *shown, print_label(labels.classes[label]) if label >= 0 else ""]
