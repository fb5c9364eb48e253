"""Faults in a rule file: dead rules and tests, stale counts, and broken bans and directions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symrules.analysis.bans import breaches
from symrules.analysis.cases import DOUBTS, EXCEPT_ROUNDING, Case, json_case
from symrules.analysis.directions import reversals
from symrules.data.table import Table
from symrules.engines.probabilities import rule_probabilities
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import ConstraintWriter
from symrules.engines.prolog.engine import Compound, ask
from symrules.errors import Fix, Position, RuleError, Span, listed, quoted, suggestion
from symrules.language.fingerprint import has_fresh_counts, is_as_learned
from symrules.language.fixes import fix_for, span_of
from symrules.language.lowering import lower
from symrules.language.printer import print_expression, print_label, print_name
from symrules.language.queries import connected
from symrules.program import Program
from symrules.rules import And, Between, Condition, Constant, Not, Or, Rule, ScoreRule

_Path = tuple[int, ...]
_Tests = dict[_Path, Condition]
_QUESTIONS = {
    "impossible": "can ever fire",
    "shadowed": "can decide any case",
    "no_effect": "changes any outcome",
    "redundant": "needs all of its tests",
}
_ROUGH_ANSWERS = {
    "impossible": "never fires",
    "shadowed": "decides no case",
    "no_effect": "changes no outcome",
    "redundant": "has a test that it does not need",
}
_NOTES = ("open", "missing_lifts_ban", "absent_value", "sql_refuses")


@dataclass(frozen=True, repr=False)
class Finding:
    """A fault or, unless `is_fault`, a note. `case` is a counterexample.

    The kinds of fault are "impossible", "shadowed", "no_effect", "redundant_test",
    "always_fires", "stale_counts", "broken_ban", "unproved_ban", "broken_direction",
    "engines_disagree" and "invalid". The kinds of note are "open", "missing_lifts_ban",
    "absent_value" and "sql_refuses". A needless rule or test, or a stale count, is a note too if
    it `is_excused`, as in a learner's unedited file; its message says why. A broken direction has
    a `second_case`, with a larger value of its column.
    """

    kind: str
    message: str
    position: Position | None = None
    rule: str | None = None
    case: Case | None = None
    is_excused: bool = False
    second_case: Case | None = None
    fix: Fix | None = None

    @classmethod
    def of_error(cls, error: RuleError) -> "Finding":
        return cls("invalid", error.message, error.position, fix=fix_for(error))

    @property
    def is_fault(self) -> bool:
        return self.kind not in _NOTES and not self.is_excused

    def __repr__(self) -> str:
        place = f"{self.position}: " if self.position else ""
        return f"{place}{'' if self.is_fault else 'note: '}{self.message}"

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        fix = self.fix
        return {
            "kind": self.kind,
            "is_fault": self.is_fault,
            "message": self.message,
            "file": self.position and self.position.source,
            **_json_span(span_of(self.position) if self.position else None),
            "fix": fix and {"title": fix.title, **_json_span(fix.span), "text": fix.text},
            "rule": self.rule,
            "case": self.case and json_case(self.case),
        } | ({"second_case": json_case(self.second_case)} if self.second_case else {})


def _json_span(span: Span | None) -> dict[str, int | None]:
    return {key: getattr(span, key, None) for key in ("line", "column", "end_line", "end_column")}


def check(program: Program, table: Table | None = None) -> list[Finding]:
    """The faults, then the notes. A table adds notes on tested values that no row has."""
    findings = [*_ban_findings(program), *_direction_findings(program)]
    idle = [*_score_findings(program), *_rule_findings(program), *_cut_findings(program)]
    findings += map(_excused, idle) if is_as_learned(program.file) else idle
    findings += _count_findings(program)
    if table is not None:
        findings += _value_findings(program, table)
    return faults_first(findings)


def faults_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: not finding.is_fault)


def _ban_findings(program: Program) -> Iterator[Finding]:
    if not program.file.bans:
        return
    for breach in breaches(program):
        unbroken = "unproved_ban" if breach.is_refused(program) else "open"
        yield Finding(
            unbroken if breach.case is None else "broken_ban",
            breach.describe(program),
            program.rules[breach.index].at,
            program.file.rule_names[breach.index],
            breach.case,
        )
    writer = ConstraintWriter(program)
    gaps = ask("bans", "gaps", writer.columns(), writer.statements(program.file.bans))
    for ban, columns in zip(program.file.bans, gaps, strict=True):
        if columns:
            message = (
                f"this line does not ban {print_label(ban.outcome)} where "
                f"{' or '.join(map(print_name, columns))} is missing, "
                "since a test on a missing value fails"
            )
            yield Finding("missing_lifts_ban", message, ban.at)


def _direction_findings(program: Program) -> Iterator[Finding]:
    for reversal in reversals(program):
        message, position = reversal.describe(program), reversal.direction.at
        if reversal.is_refuted:
            first, second = reversal.cases
            yield Finding("broken_direction", message, position, case=first, second_case=second)
        else:
            yield Finding("open", message, position)


def _excused(finding: Finding) -> Finding:
    message = f"{finding.message}; the file is as learned, so this is no fault"
    return replace(finding, message=message, is_excused=True) if finding.is_fault else finding


def _rule_findings(program: Program) -> Iterator[Finding]:
    writer = ConstraintWriter(program)
    banned = [ban.body for ban in program.file.bans]
    tests = [dict(_tests(rule.body, banned)) for rule in program.rules]
    rules, groups = writer.statements(program.rules), _probability_groups(program)
    faults = ask("faults", "faults", writer.columns(), rules, groups, _paths(tests))
    return _findings(program, faults, program.rules, program.file.rule_names, tests)


def _score_findings(program: Program) -> Iterator[Finding]:
    rules, names = program.file.score_rules, program.file.score_rule_names
    for rule, name in zip(rules, names, strict=True):
        if isinstance(rule.amount, Constant) and rule.amount.number == 0:
            yield Finding("no_effect", f"rule {print_name(name)} adds 0", rule.at, name)
    tests = [dict(_tests(rule.body, [])) for rule in rules]
    faults = _lone_faults(program, [rule.body for rule in rules], tests)
    yield from _findings(program, faults, rules, names, tests)


def _cut_findings(program: Program) -> Iterator[Finding]:
    named = zip(program.rules, program.file.rule_names, strict=True)
    cuts = [(rule, name) for rule, name in named if program.file.is_cut(rule)]
    for fault in _lone_faults(program, [Not(rule.body) for rule, _ in cuts], [{}] * len(cuts)):
        if fault.name == "impossible":
            rule, name = cuts[fault.arguments[0]]
            message = f"every case has {print_expression(rule.body)}, so no later rule decides any"
            yield Finding("always_fires", message, rule.at, name)


def _lone_faults(program: Program, bodies: list[Condition], tests: list[_Tests]) -> list[Compound]:
    if not bodies:
        return []
    writer, lowered = ConstraintWriter(program), lower(program).condition
    conditions = terms.listing(writer.constraint(lowered(body)) for body in bodies)
    return list(ask("faults", "lone_faults", writer.columns(), conditions, _paths(tests)))


def _paths(tests: list[_Tests]) -> str:
    return terms.listing(str([list(path) for path in each]) for each in tests)


def _findings(
    program: Program,
    faults: list[Compound],
    rules: Sequence[Rule | ScoreRule],
    names: Sequence[str],
    tests: list[_Tests],
) -> Iterator[Finding]:
    """In the order of the rules, with at most one open question for each.

    Related data leaves some question open about nearly every rule, so those make one note.
    """
    doubted, relational = set(), {}
    for fault in sorted(faults, key=lambda fault: fault.arguments[0]):
        index = fault.arguments[0]
        if fault.name == "open" and fault.arguments[2] == "related":
            relational[index] = names[index]
        elif fault.name != "open" or index not in doubted:
            yield _rule_finding(program, fault, rules[index], names, tests[index])
            if fault.name == "open":
                doubted.add(index)
    if relational:
        first, needless = (
            min(relational),
            f"a needless rule or test in {listed(relational.values())}",
        )
        message = f"it is left open whether there is {needless}, since {DOUBTS['related']}"
        yield Finding("open", message, rules[first].at, names[first])


def _probability_groups(program: Program) -> str:
    """A number for each rule, the same for those that give the same probabilities."""
    if (probabilities := rule_probabilities(program)) is None:
        return str([0] * len(program.rules))
    return str(np.unique(probabilities, axis=0, return_inverse=True)[1].ravel().tolist())


def _tests(
    condition: Condition, banned: list[Condition], path: _Path = ()
) -> Iterator[tuple[_Path, Condition]]:
    """Each part that could be struck out, with its place among the `and`s and `or`s."""
    while isinstance(condition, Not):
        condition = condition.operand
    # A test that repeats a ban's condition is not split: readers and the ban's proof need it whole.
    if isinstance(condition, And | Or | Between) and condition not in banned:
        parts = condition.halves if isinstance(condition, Between) else condition.operands
        # Literals that share variables are one test to the solver.
        groups = connected(parts) if isinstance(condition, And) else [[part] for part in parts]
        for position, group in enumerate(groups if len(groups) > 1 else ()):
            if len(group) > 1:
                yield (*path, position), And(tuple(group), at=group[0].at)
            else:
                yield (*path, position), group[0]
                yield from _tests(group[0], banned, (*path, position))


def _rule_finding(
    program: Program, fault: Compound, rule: Rule | ScoreRule, names: Sequence[str], tests: _Tests
) -> Finding:
    index, *details = fault.arguments
    subject, kind, position = f"rule {print_name(names[index])}", fault.name, rule.at
    match kind:
        case "impossible" if isinstance(rule, Rule) and program.file.is_cut(rule):
            message = f"{subject} can never fire: no case has {print_expression(rule.body)}"
        case "impossible":
            message = f"{subject} can never fire: no case passes all of its tests"
        case "shadowed":
            culprits = ", ".join(print_name(names[earlier]) for earlier in details[0])
            jointly = " together" * (len(details[0]) > 1)
            message = f"{subject} is shadowed by {culprits}{jointly}, so it decides no case"
        case "no_effect" | "other_odds" if isinstance(rule, Rule):
            later = f"later rules give {print_label(rule.outcome)} to every case that it decides"
            message = f"{subject} changes no outcome: {later}"
            if kind == "other_odds":
                message += ", but with other probabilities"
                return Finding("no_effect", message, position, names[index], is_excused=True)
        case "redundant":
            test = tests[tuple(details[0])]
            kind, position = "redundant_test", test.at or position
            verb = "decides" if isinstance(rule, Rule) else "fires on"
            message = (
                f"the test {print_expression(test)} is redundant: "
                f"{subject} {verb} the same cases without it"
            )
        case _ if details[1] == "rounding":
            message = f"{subject} {_ROUGH_ANSWERS[details[0]]}, {EXCEPT_ROUNDING}"
        case _:
            question, doubt = _QUESTIONS[details[0]], DOUBTS[details[1]]
            message = f"it is left open whether {subject} {question}, since {doubt}"
    return Finding(kind, message, position, names[index])


def _count_findings(program: Program) -> Iterator[Finding]:
    rules: list[Rule | ScoreRule] = [*program.file.score_rules, *program.rules]
    with_counts = [rule for rule in rules if rule.counts is not None]
    if with_counts and not has_fresh_counts(program):
        message = (
            "the counts are stale, since they, the rules or their knowledge were edited after "
            "counting; run `symrules recount MODEL DATA`"
        )
        has_odds = program.file.odds_score is not None
        message += "; the probabilities come from the odds, so this is no fault" * has_odds
        yield Finding("stale_counts", message, with_counts[0].at, is_excused=has_odds)


def _value_findings(program: Program, table: Table) -> Iterator[Finding]:
    """Without a declaration, only the data can show that a value is misspelt."""
    for name, named in program.named_categories.items():
        if cells := table.cells.get(name):
            codes = np.unique(cells.array[cells.known])
            present = [cells.column.categories[code] for code in codes]
            for value in sorted(set(named).difference(present)):
                message = f"no row has {quoted(value)} for {print_name(name)}"
                yield Finding("absent_value", message + suggestion(value, present))
