"""One self-contained HTML page on a model and how it does, for the people who sign it off."""

import re
from collections.abc import Iterator
from importlib.resources import files

import numpy as np

from symrules import __version__
from symrules.analysis.check import Finding
from symrules.analysis.evaluation import ClassEvaluation, Evaluation, RuleScore
from symrules.analysis.labelled import LabelledRun
from symrules.analysis.metric_tables import COLUMNS
from symrules.analysis.statistics import evaluate
from symrules.data.table import Cells, Table
from symrules.engines.decisions import Decisions
from symrules.errors import OptionError
from symrules.export.sql.agreement import check_with_sql
from symrules.language.fingerprint import fingerprint
from symrules.language.printer import print_label, print_value
from symrules.program import Program
from symrules.report import figures, movement, scorecard
from symrules.report.markup import CODE_STYLE, Html, capitalised, code, condition, grid, tag
from symrules.report.notebook import knowledge_files, knowledge_text
from symrules.support.wording import counted

_TILES = {
    "precision": "Precision",
    "recall": "Recall",
    "auc": "AUC",
    "mae": "Mean absolute error",
    "rmse": "RMSE",
}
_SUGGESTION = re.compile("; (did you mean|choose from) .*", re.DOTALL)
_META = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def report(run: LabelledRun, groups: Cells | None, *, samples: int = 0, facts: bool = False) -> str:
    """The page. It holds no data, unless asked for `samples` of rows or the knowledge's `facts`."""
    if not isinstance(samples, int | np.integer) or samples < 0:
        raise OptionError(f"samples cannot be {samples!r}; give a whole number of at least 0")
    program, scores = run.decisions.program, evaluate(run, groups)
    sections = {
        "Against a baseline": figures.metrics(scores),
        "Points": scorecard.points_tables(program, scores),
        "Rules": _rules(program, scores),
        "Against the counted rows": movement.moves(run),
        "Directions": scorecard.directions(program),
        "Probabilities": figures.probabilities(run.predictions, scores),
        "Confusion matrix": figures.confusion(scores),
        "Residuals": figures.residuals(run.predictions),
        "By group": figures.groups(scores),
        "Knowledge": _knowledge(program, facts),
        "Findings": _findings(run.decisions),
        "Sample rows": _samples(run, samples),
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
    text = f"Scored on {counted(scores.n_rows, 'row')}{unlabelled}."
    if scores.is_weighted:
        text += " Figures and counts are weighted."
    if isinstance(scores, ClassEvaluation):
        text += f" {scores.finding() or ''}"
    yield tag("p", text)
    if scores.caution:
        yield tag("p", scores.caution, class_="caution", role="note")
    tiles = {
        heading: COLUMNS[name][1](value)
        for name, heading in _TILES.items()
        if (value := getattr(scores, name)) is not None
    }
    if scores.accuracy is not None:
        tiles = {"Accuracy": f"{scores.accuracy:.1%}"} | tiles
    tiles |= {"Rules": f"{program.file.n_rules:,}", "Conditions": f"{program.file.n_conditions:,}"}
    if not program.file.scores:
        tiles["Left to the default"] = f"{scores.default_share:.0%}"
    pairs = (tag("div", tag("dt", name), tag("dd", value)) for name, value in tiles.items())
    yield tag("dl", *pairs, class_="tiles")


def _rules(program: Program, scores: Evaluation) -> Iterator[Html]:
    if program.file.target_score and len(scores.rules) == 1:
        return
    most = max(rule.decided for rule in scores.rules)

    def bar(rule: RuleScore) -> Html:
        sizes = {"right": rule.right, "wrong": rule.wrong}
        parts = (
            tag("span", class_=name, style=f"width: {rows / most:.2%}; min-width: 1px")
            for name, rows in ({"plain": rule.decided} if rule.right is None else sizes).items()
            if rows
        )
        return tag("div", *parts, class_="bar")

    columns = scores.rule_figures()
    has_key = columns.pop("right", None) is not None
    rows = (
        [
            rule.rule,
            condition(rule.condition) if rule.condition else "any other row",
            code(print_label(rule.outcome)),
            *cells,
            bar(rule),
        ]
        for rule, *cells in zip(scores.rules, *columns.values(), strict=True)
    )
    key = (tag("span", tag("i", class_=f"key {name}"), name) for name in ("right", "wrong"))
    header = [
        "Rule",
        "If",
        "Then",
        *map(capitalised, columns),
        tag("span", *key) if has_key else "",
    ]
    yield tag("p", "Read from the top: of the rules that match a row, the first decides it.")
    yield grid(header, rows, "rules")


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


def _samples(run: LabelledRun, samples: int) -> Iterator[Html]:
    if not samples:
        return
    decisions = run.decisions
    program, table = decisions.program, decisions.inputs
    yield tag("p", "The first rows that each rule decides, in the columns that it reads.")
    for index, (name, rule) in enumerate(zip(program.file.rule_names, program.rules, strict=True)):
        if rows := np.flatnonzero(decisions.rules == index)[:samples].tolist():
            is_plain = not (rule.is_default or program.rests_on_prolog(rule.body))
            read = program.names_under([rule.body]) if is_plain else table.cells
            shown = table.select(column for column in read if column in table.cells)
            header = ["Row", *shown.cells, f"actual {program.target.name}"]
            lines = (_sample(shown, run, row) for row in rows)
            gives = "the score" if rule.is_default and program.file.target_score else None
            yield tag("h3", f"{name}, which gives {gives or print_label(rule.outcome)}")
            yield tag("div", grid(header, lines, "samples"), class_="wide")


def _sample(table: Table, run: LabelledRun, row: int) -> list[str]:
    values = [cells.value(row) for cells in table.cells.values()]
    shown = ["" if value is None else print_value(value) for value in values]
    label = run.labels.classes[run.labels.indices[row]]
    return [f"{run.kept[row] + 1:,}", *shown, print_label(label)]
