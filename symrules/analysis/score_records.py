"""A model's score rules as records, for tables and data frames."""

from typing import Any

from symrules.analysis.statistics import rule_records
from symrules.language.fingerprint import has_fresh_counts
from symrules.language.printer import print_amount, print_expression
from symrules.program import Program
from symrules.rules import Constant


def score_records(program: Program) -> list[dict[str, Any]]:
    """A record per score rule. `points` is None if it is computed, `matched` if not counted."""
    file, is_fresh = program.file, has_fresh_counts(program)
    return [
        {
            "rule": name,
            "condition": print_expression(rule.body),
            "n_conditions": file.conditions_of(rule),
            "score": rule.score,
            "amount": print_amount(rule.amount),
            "points": rule.amount.number if isinstance(rule.amount, Constant) else None,
            "matched": float(sum(count for _, count in rule.counts))
            if is_fresh and rule.counts is not None
            else None,
        }
        for name, rule in zip(file.score_rule_names, file.score_rules, strict=True)
    ]


def record_columns(program: Program) -> dict[str, list[Any]]:
    """The records of the score rules and then of the list, with None for what a kind lacks."""
    listed, scored = rule_records(program), score_records(program)
    keys = listed[0] | (scored[0] if scored else {})
    return {key: [record.get(key) for record in scored + listed] for key in keys}
