"""How well rules do: on a labelled table, or by the counts that they carry."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.counting import count_matches, count_rows
from symrules.analysis.evaluation import (
    ClassEvaluation,
    Evaluation,
    NumberEvaluation,
    RuleScore,
    ScoreRuleScore,
)
from symrules.analysis.groups import measure_groups, read_groups
from symrules.analysis.labelled import LabelledRun, labelled_run
from symrules.analysis.metrics import NO_LABEL, baseline, measure
from symrules.analysis.weights import read_weights
from symrules.data.files.reader import Source
from symrules.data.table import Cells
from symrules.engines.decider import Decider, EngineName
from symrules.engines.inputs import input_columns, labelled_table
from symrules.engines.probabilities import noted_counts, rule_probabilities
from symrules.language.fingerprint import has_fresh_counts
from symrules.language.printer import print_amount, print_expression, print_label
from symrules.program import Program
from symrules.rules import Condition
from symrules.schema import Label, label_key

# A rule with fewer rows than this could get the same counts from other data by chance.
_MIN_MATCHING_ROWS = 30
_NOTED_PRECISION = 1e-5  # A sum of weights is noted to six digits.
_TRAINING_ROWS = (
    "These rows give the model's own counts. If they are its training rows, the figures are too "
    "good: score it on other rows, or cross-validate."
)


def run_labelled(
    decider: Decider,
    X: Any,
    y: Any,
    engine: EngineName,
    positive: Label | None,
    sample_weight: Any,
    by: Any,
) -> tuple[LabelledRun, Cells | None]:
    """Decide a user's labelled rows, and read their groups."""
    program = decider.program
    if isinstance(X, Source):  # One pass over the file serves all.
        named = [each for each in (sample_weight, by) if isinstance(each, str)]
        X.load([*(c.name for c in input_columns(program, X.names)), program.target.name, *named])
    table, labels = labelled_table(program, X, y)
    weights, groups = read_weights(sample_weight, X, table.n_rows), read_groups(by, X, table.n_rows)
    decisions = decider.run_table(table, engine, keep_concepts=True)
    return labelled_run(decisions, labels, weights, positive), groups


def evaluate(run: LabelledRun, groups: Cells | None = None) -> Evaluation:
    """Score a run, in all, by rule and by group."""
    rows, program = run.predictions, run.decisions.program
    # The counts may have been taken without the weights that are given now.
    is_training = _were_counted(run) or (
        run.weights is not None and _were_counted(replace(run, weights=None))
    )
    shared: dict[str, Any] = measure(rows).figures() | {
        "baseline": baseline(rows),
        "rules": tuple(_rule_scores(run)),
        "score_rules": tuple(_score_rule_scores(run)),
        "n_rows": len(run.kept),
        "unlabelled": run.unlabelled,
        "is_weighted": run.weights is not None,
        "caution": _TRAINING_ROWS if is_training else None,
        "notes": tuple(_notes(run)),
        "by": groups and groups.column.name,
        "groups": measure_groups(run, groups) if groups else (),
    }
    if program.target.is_numeric:
        return NumberEvaluation(**shared)
    shape = len(run.labels.classes), len(program.target.classes)
    cells = run.labels.indices.astype(np.intp) * shape[1] + run.decisions.class_indices
    confusion = np.bincount(cells, run.weights, shape[0] * shape[1]).reshape(shape)
    label_rows = dict(zip(run.real_classes, rows.classes, strict=True))
    return ClassEvaluation(
        classes=run.labels.classes, confusion=confusion, label_rows=label_rows, **shared
    )


def _rule_scores(run: LabelledRun) -> Iterator[RuleScore]:
    program, rows = run.decisions.program, run.predictions
    counts = count_rows(run.decisions, run.labels, run.weights)
    if program.target.is_numeric:
        with np.errstate(over="ignore", invalid="ignore"):
            errors = np.abs(rows.actual - rows.predicted) * rows.weights
        error_sums = np.bincount(run.decisions.rules, errors, len(program.rules)).tolist()
    has_rates = rows.classes and not np.isin(program.outcome_indices, run.real_classes).all()
    for index, (name, condition, outcome) in enumerate(_headings(program)):
        decided, figures = counts[index].sum().item(), dict[str, Any]()
        if program.target.is_numeric:
            figures["mae"] = error_sums[index] / decided if decided else None
        elif (own := program.outcome_indices[index]) in run.real_classes:
            right = counts[index, own].item()
            figures |= {"right": right, "wrong": decided - right}
        if has_rates and decided:
            shares = (counts[index, run.real_classes] / decided).tolist()
            figures["rates"] = dict(zip(rows.classes, shares, strict=True))
        if program.file.target_score and program.rules[index].is_default:
            outcome = program.file.target_score.name
        _, matched = _matching(run, program.rules[index].body)
        yield RuleScore(name, condition, outcome, decided, matched, **figures)


def _score_rule_scores(run: LabelledRun) -> Iterator[ScoreRuleScore]:
    file, rows = run.decisions.program.file, run.predictions
    for name, rule in zip(file.score_rule_names, file.score_rules, strict=True):
        matches, matched = _matching(run, rule.body)
        actual, weights, figures = rows.actual[matches], rows.weights[matches], {}
        if matched and not rows.classes:
            figures["mean"] = float(actual @ (weights / matched))
        elif matched and rows.positive is not None:
            figures["positive_rate"] = float((actual == rows.positive) @ weights / matched)
        condition, amount = print_expression(rule.body), print_amount(rule.amount)
        yield ScoreRuleScore(name, condition, rule.score, amount, matched, **figures)


def _matching(run: LabelledRun, body: Condition) -> tuple[NDArray[np.bool_], float]:
    """Whether each row meets a condition, and the rows or the weight of those that do."""
    matches = run.decisions.evaluator.holds(body)
    if run.weights is None:
        return matches, int(np.count_nonzero(matches))
    return matches, float(run.weights @ matches)


def _notes(run: LabelledRun) -> Iterator[str]:
    """What the figures leave out or assume."""
    program, rows = run.decisions.program, run.predictions
    if rows.predicted is not None and rows.classes and (aside := rows.predicted == NO_LABEL).any():
        given = np.unique(run.decisions.class_indices[aside])
        names = " or ".join(print_label(program.target.classes[index]) for index in given)
        note = (
            f"No row has the label {names}, so the {rows.mean(aside):.1%} given it count as wrong"
        )
        rest = None if aside.all() else measure(rows.take(~aside)).accuracy
        yield f"{note}." if rest is None else f"{note}; on the others, accuracy is {rest:.2%}."
    if rows.positive is None:
        return
    positive = print_label(rows.classes[rows.positive])
    left_out = "AUC, average precision and log loss are left out"
    if rows.probabilities is not None:
        if run.odds_note:
            yield run.odds_note
        if not (ranking := rows.ranking()) or not ranking.has_both_kinds:
            yield f"AUC and average precision need rows with {positive} and rows without."
    elif rows.predicted is None:
        yield f"{left_out}: they need a score with odds, and two labels."
    elif run.decisions.probabilities is None:
        yield f"{left_out}: they need fresh counts (`symrules recount`)."
    else:
        yield f"{left_out}: the model has no probability for some of the labels."


def _were_counted(run: LabelledRun) -> bool:
    """Whether the rows give the counts of every rule or, after an edit, those of some."""
    decisions, labels, program = run.decisions, run.labels, run.decisions.program
    if not program.target.is_numeric and len(labels.classes) > len(program.target.classes):
        return False
    noted, found = noted_counts(program), count_rows(decisions, labels, run.weights)
    if program.file.target_score:  # Its implied default has no counts, but its own rules have.
        matched = [[sum(n for _, n in rule.counts or ())] for rule in program.file.score_rules]
        noted = np.concatenate([noted[:-1], np.reshape(matched, (-1, 1))])
        found = np.concatenate([found[:-1], count_matches(decisions, labels, run.weights)])
    tolerance = 0 if run.weights is None else _NOTED_PRECISION
    is_same = np.isclose(noted, found, tolerance, 0).all(axis=1)
    if not noted.any():
        return False
    if has_fresh_counts(program):
        return bool(is_same.all())
    # An edit that removes a rule takes its rows out of the totals.
    is_within = (noted.sum(axis=0) <= found.sum(axis=0) * (1 + tolerance)).all()
    has_same_totals = np.allclose(noted.sum(axis=0), found.sum(axis=0), tolerance, 0)
    return bool(
        has_same_totals
        or (is_within and (is_same & (noted.sum(axis=1) >= _MIN_MATCHING_ROWS)).any())
    )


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
