"""Digests that reveal edits: the fingerprint of the counts, and the seal of a learned file."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from symrules.language.printer import print_expression, print_label, print_rule, print_statement
from symrules.program import Program
from symrules.rules import Blank, Relation, Rule, RuleFile, ScoreRule, Use
from symrules.schema import Column, Target


def fingerprint(program: Program) -> str:
    """A digest of the rules, their counts and the knowledge as they now stand."""
    return _fingerprint(program, _logic(program.file))


def has_fresh_counts(program: Program) -> bool:
    is_counted = all(rule.counts is not None for rule in program.file.statements_of(Rule))
    return is_counted and program.file.fingerprint == fingerprint(program)


def sealed(program: Program) -> Program:
    """Marked as a learner's own text, with its counts as fresh."""
    file, logic = program.file, _logic(program.file)
    marked = replace(file, fingerprint=_fingerprint(program, logic), seal=_seal(file, logic))
    return replace(program, file=marked)


def is_as_learned(file: RuleFile) -> bool:
    return file.seal == _seal(file, _logic(file))


def _logic(file: RuleFile) -> str:
    """A digest of what decides which rule a row meets; names and comments are no part."""
    rules = (f"{print_label(rule.outcome)} {print_expression(rule.body)}" for rule in file.rules)
    defines = (f"{name} {print_expression(body)}" for name, body in file.defines.items())
    # Odds turn points into probabilities, and move no row.
    scores = (print_statement(replace(score, odds=None), "") for score in file.scores.values())
    amounts = (print_rule(replace(rule, name=None), "") for rule in file.score_rules)
    relations = {print_statement(each, "") for each in file.statements_of(Relation)}
    return _digest([*rules, *sorted(defines), *sorted(scores), *amounts, *sorted(relations)])


def _fingerprint(program: Program, logic: str) -> str:
    parts = [logic, *(source.text for source in program.knowledge)]
    if program.file.format > 1:
        # Gap codes move rows between rules, and each class has a share in Laplace's estimate.
        subjects: list[Column | Target] = [program.target, *program.columns.values()]
        parts += sorted(f"{each.name} {code}" for each in subjects for code in each.reading.gaps)
        parts += sorted(map(print_label, program.target.classes))
        rules = program.rules + program.file.score_rules
        parts += (" ".join(sorted(map(repr, rule.counts or ()))) for rule in rules)
        parts += _declared_counts(program.file)
    return _digest(parts)


def _declared_counts(file: RuleFile) -> list[str]:
    return sorted(f"{each.name} {count!r}" for each in file.declared for count in each.counts)


def _seal(file: RuleFile, logic: str) -> str:
    """A digest of all but the layout, and the paths, which depend on where the file is saved."""
    rest = (
        repr((each.name, each.counts))
        if isinstance(each, Rule | ScoreRule)
        else print_statement(each, "")
        for each in file.statements
        if not isinstance(each, Use | Blank)
    )
    return _digest([logic, *rest, *_declared_counts(file)])


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]
