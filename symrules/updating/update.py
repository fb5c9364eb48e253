"""From a model and new labelled rows to a model with a few edits, if the data has moved."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from symrules.analysis.counting import counted_on
from symrules.analysis.edits import edits
from symrules.analysis.monitor import NEEDS_WEIGHTS, Comparison
from symrules.analysis.weights import read_weights
from symrules.data.conform import column_names
from symrules.data.labels import conform_labels
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions, RuleAnswers
from symrules.engines.inputs import labelled_table
from symrules.engines.related import notice_strangers
from symrules.errors import DataError, OptionError, quoted, suggestion
from symrules.language.fingerprint import has_fresh_counts
from symrules.program import Program
from symrules.rules import Rule, ScoreRule, Statement
from symrules.updating.columns import testable
from symrules.updating.report import UpdateReport
from symrules.updating.search import Search

_UNMOVED = "Nothing is changed, since the data has not moved from that of the counts."
_NO_GAIN = "Nothing is changed, since no edit surely pays on the rows held out."
_BLIND = (
    "The model had no fresh counts to tell whether the data has moved, so any large gain counted."
)


def update(
    program: Program,
    X: Any,
    y: Any,
    max_edits: int,
    keep: Iterable[str],
    ignore: Iterable[str],
    sample_weight: Any,
    seed: int,
) -> tuple[Program, UpdateReport]:
    """The mended program with fresh counts; or, if no edit pays, the very same program."""
    for name, value in ("max_edits", max_edits), ("seed", seed):
        if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 0:
            raise OptionError(f"{name} cannot be {value!r}; give a whole number of at least 0")
    kept, hidden = _named_rules(program, _listed(keep)), _named_columns(program, X, _listed(ignore))
    table, labels = labelled_table(program, X, y)
    notice_strangers(program, table)
    weights = read_weights(sample_weight, X, table.n_rows)
    rows = np.flatnonzero((labels.indices >= 0) & (True if weights is None else weights > 0))
    if len(rows) < 2:
        raise DataError(f"update needs rows with a value of {quoted(program.target.name)}")
    if program.file.odds_score and not np.isin(labels.indices[rows], program.odds_classes).any():
        first, second = (quoted(str(labels.classes[index])) for index in program.odds_classes)
        raise DataError(
            f"the score gives the odds of {first} against {second}, but no row has either label; "
            "use the same names in the model and the data"
        )
    decisions = Decider(program).in_numpy(table)
    has_counts = has_fresh_counts(program)
    if has_counts:
        comparison = Comparison(decisions, labels, weights)
        if comparison.lacks_weights:
            raise OptionError(f"{NEEDS_WEIGHTS}, or recount the model without them")
        if not (comparison.result(any_size=True).has_moved or comparison.worsened_rules()):
            return program, UpdateReport(note=_UNMOVED)
    hidden += [name for name in (sample_weight, getattr(y, "name", None)) if isinstance(name, str)]
    columns = testable(program, X, table, hidden)
    decisions = Decisions(
        RuleAnswers(program),
        decisions.rules,
        table,
        replace(decisions.table, cells=decisions.table.cells | columns),
    )
    weights = None if weights is None else weights[rows]
    search = Search(decisions.take(rows), labels.take(rows), weights, columns, kept, seed)
    search.run(max_edits)
    if not search.changes:
        return program, UpdateReport(note=_NO_GAIN)
    inputs = replace(table, cells=table.cells | columns).take(rows)
    # Without a target line, an edit may change the order of the classes.
    new = counted_on(
        search.checked, inputs, conform_labels(labels.take(rows), search.checked.target), weights
    )
    note = None if has_counts else _BLIND
    return new, UpdateReport(edits(program, new), search.held_out(), note, tuple(search.changes))


def _named_rules(program: Program, names: list[str]) -> list[Statement]:
    file = program.file
    rules: dict[str, Rule | ScoreRule] = dict(
        zip(file.rule_names + file.score_rule_names, file.rules + file.score_rules, strict=True)
    )
    for name in names:
        if name not in rules:
            raise OptionError(f"no rule {quoted(name)} to keep{suggestion(name, rules)}")
    return [rules[name] for name in names]


def _named_columns(program: Program, X: Any, names: list[str]) -> list[str]:
    known = [*program.columns, *(column_names(X) or ())] if names else []
    for name in names:
        if name not in known:
            raise OptionError(f"no column {quoted(name)} to ignore{suggestion(name, known)}")
    return names


def _listed(names: Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else [*map(str, names or ())]
