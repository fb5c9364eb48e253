"""Counting by class the rows that a rule decides, or a score rule matches, to note beside it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.baseline import with_baseline
from symrules.analysis.weights import Weights, read_weights
from symrules.data.labels import Labels
from symrules.data.table import Table
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions
from symrules.engines.inputs import labelled_table
from symrules.engines.related import notice_strangers
from symrules.errors import DataError, listed, quoted
from symrules.language.checker import check_file
from symrules.language.fingerprint import fingerprint
from symrules.program import Program
from symrules.rules import FORMAT_VERSION, ROWS, Rule, ScoreRule
from symrules.schema import Label
from symrules.support.collector import collector_paused


def labelled_rows(decisions: Decisions, labels: Labels) -> tuple[Decisions, Labels]:
    """Both, without the rows that have no label."""
    if (known := labels.indices >= 0).all():
        return decisions, labels
    return decisions.take(rows := np.flatnonzero(known)), labels.take(rows)


def count_rows(
    decisions: Decisions, labels: Labels, weights: NDArray[np.float64] | None = None
) -> NDArray[Any]:
    """Of shape (n_rules, n_classes), or (n_rules, 1) for a number. No label may be missing."""
    n_rules, cells, n_classes = len(decisions.program.rules), decisions.rules, 1
    if target_classes := decisions.program.target.classes:
        n_classes = max(len(target_classes), len(labels.classes))
        cells = cells * n_classes + labels.indices
    return np.bincount(cells, weights, n_rules * n_classes).reshape(n_rules, -1)


def count_matches(
    decisions: Decisions, labels: Labels, weights: NDArray[np.float64] | None = None
) -> NDArray[Any]:
    """As `count_rows`, but of the rows that each score rule matches."""
    program = decisions.program
    n_classes = (
        max(len(program.target.classes), len(labels.classes)) if program.target.classes else 1
    )
    classes = labels.indices if program.target.classes else np.zeros_like(labels.indices)
    counts = np.zeros((len(program.file.score_rules), n_classes))
    for row, rule in zip(counts, program.file.score_rules, strict=True):
        matches = decisions.evaluator.holds(rule.body)
        row[:] = np.bincount(classes, matches if weights is None else matches * weights, n_classes)
    return counts


@collector_paused()
def with_counts(
    program: Program, counts: NDArray[Any], kind: type[Rule | ScoreRule] = Rule
) -> Program:
    """Note `count_rows`' counts beside the rules, or `count_matches`' beside the score rules.

    The commonest class comes first.
    """
    classes, totals = program.target.classes or (ROWS,), counts.ravel()
    cells = np.flatnonzero(totals)
    cells = cells[np.argsort(-totals[cells], kind="stable")]
    noted: list[list[tuple[Label, float]]] = [[] for _ in counts]
    for cell, total in zip(cells.tolist(), totals[cells].tolist(), strict=True):
        rule, label = divmod(cell, len(classes))
        noted[rule].append((classes[label], _rounded(total)))
    remaining = iter(noted)

    statements = (
        replace(each, counts=tuple(next(remaining))) if isinstance(each, kind) else each
        for each in program.file.statements
    )
    file = replace(program.file, statements=tuple(statements))
    return replace(program, file=file)


def with_all_counts(
    program: Program,
    decisions: Decisions,
    labels: Labels,
    weights: NDArray[np.float64] | None = None,
) -> Program:
    """The program with counts beside its rules and declarations. No label may be missing."""
    program = with_baseline(program, decisions, labels, weights)
    program = with_counts(program, count_rows(decisions, labels, weights))
    if not program.file.score_rules:
        return program
    return with_counts(program, count_matches(decisions, labels, weights), ScoreRule)


def recounted(program: Program, X: Any, y: Any, sample_weight: Any = None) -> Program:
    """The program with fresh counts from labelled rows, and their fingerprint."""
    table, labels = labelled_table(program, X, y)
    notice_strangers(program, table)
    return counted_on(program, table, labels, read_weights(sample_weight, X, table.n_rows))


def counted_on(program: Program, table: Table, labels: Labels, weights: Weights) -> Program:
    """As `recounted`, on rows that are typed already."""
    target = program.target
    others = () if target.is_numeric else labels.classes[len(target.classes) :]
    if others and target in program.file.declared:
        raise DataError(
            f"the data has classes that the model lacks: {listed(map(str, others))}; "
            'add them to its "target" line, or correct the data'
        )
    if not (labels.indices >= 0).any():
        raise DataError(f"no row has a value of {quoted(target.name)}, so there is none to count")
    widened = replace(program, target=replace(target, classes=target.classes + others))
    weights = None if weights is None else weights[labels.indices >= 0]
    decisions, labels = labelled_rows(Decider(program).in_numpy(table), labels)
    file = with_all_counts(widened, decisions, labels, weights).file
    counted = check_file(replace(file, format=FORMAT_VERSION), program.knowledge)
    return replace(counted, file=replace(counted.file, fingerprint=fingerprint(counted)))


def _rounded(weight: float) -> float:
    return float(weight) if weight == int(weight) else float(f"{weight:.6g}")
