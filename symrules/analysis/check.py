"""Faults in a rule file: dead rules and tests, stale counts, and broken bans."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symrules.analysis.bans import breaches
from symrules.analysis.cases import DOUBTS, EXCEPT_ROUNDING, Case, json_case
from symrules.data.table import Table
from symrules.engines.probabilities import rule_probabilities
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import ConstraintWriter
from symrules.engines.prolog.engine import Compound, ask
from symrules.errors import Position, SymrulesError, quoted, suggestion
from symrules.language.fingerprint import has_fresh_counts, is_as_learned
from symrules.language.printer import print_expression, print_label, print_name
from symrules.program import Program
from symrules.rules import And, Between, Condition, Not, Or

_Path = tuple[int, ...]
_QUESTIONS = {
    "shadowed": "can decide any case",
    "no_effect": "changes any outcome",
    "redundant": "needs all of its tests",
}
_ROUGH_ANSWERS = {
    "shadowed": "decides no case",
    "no_effect": "changes no outcome",
    "redundant": "has a test that it does not need",
}
_NOTES = ("open", "missing_lifts_ban", "absent_value", "sql_refuses")


@dataclass(frozen=True, repr=False)
class Finding:
    """A fault or, unless `is_fault`, a note. `case` is a counterexample.

    The kinds of fault are "impossible", "shadowed", "no_effect", "redundant_test",
    "stale_counts", "broken_ban", "unproved_ban", "engines_disagree" and "invalid". The kinds
    of note are "open", "missing_lifts_ban", "absent_value" and "sql_refuses". One of the first
    four kinds is a note too, if it `is_excused` for a reason that its message gives.
    """

    kind: str
    message: str
    position: Position | None = None
    rule: str | None = None
    case: Case | None = None
    is_excused: bool = False

    @classmethod
    def of_error(cls, error: SymrulesError) -> "Finding":
        return cls("invalid", error.message, error.position)

    @property
    def is_fault(self) -> bool:
        return self.kind not in _NOTES and not self.is_excused

    def __repr__(self) -> str:
        place = f"{self.position}: " if self.position else ""
        return f"{place}{'' if self.is_fault else 'note: '}{self.message}"

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {
            "kind": self.kind,
            "is_fault": self.is_fault,
            "message": self.message,
            "file": self.position and self.position.source,
            "line": self.position and self.position.line,
            "rule": self.rule,
            "case": self.case and json_case(self.case),
        }


def check(program: Program, table: Table | None = None) -> list[Finding]:
    """The faults, then the notes. A table adds notes on tested values that no row has."""
    findings = [*_ban_findings(program), *_rule_findings(program), *_count_findings(program)]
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


def _rule_findings(program: Program) -> Iterator[Finding]:
    writer = ConstraintWriter(program)
    banned = [ban.body for ban in program.file.bans]
    tests = [dict(_tests(rule.body, banned)) for rule in program.rules]
    paths = terms.listing(str([list(path) for path in each]) for each in tests)
    rules = writer.statements(program.rules)
    faults = ask("faults", "faults", writer.columns(), rules, _probability_groups(program), paths)
    is_learned = is_as_learned(program.file)
    doubted = set()
    for fault in sorted(faults, key=lambda fault: fault.arguments[0]):
        index = fault.arguments[0]
        if fault.name != "open" or index not in doubted:
            finding = _rule_finding(program, fault, tests[index])
            if is_learned and finding.is_fault:
                message = f"{finding.message}; the file is as learned, so this is no fault"
                finding = replace(finding, message=message, is_excused=True)
            yield finding
        if fault.name == "open":
            doubted.add(index)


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
        for position, part in enumerate(parts):
            yield (*path, position), part
            yield from _tests(part, banned, (*path, position))


def _rule_finding(program: Program, fault: Compound, tests: dict[_Path, Condition]) -> Finding:
    index, *details = fault.arguments
    names, rule = program.file.rule_names, program.rules[index]
    subject, kind, position = f"rule {print_name(names[index])}", fault.name, rule.at
    match kind:
        case "impossible":
            message = f"{subject} can never fire: no case passes all of its tests"
        case "shadowed":
            culprits = ", ".join(print_name(names[earlier]) for earlier in details[0])
            jointly = " together" * (len(details[0]) > 1)
            message = f"{subject} is shadowed by {culprits}{jointly}, so it decides no case"
        case "no_effect" | "other_odds":
            later = f"later rules give {print_label(rule.outcome)} to every case that it decides"
            message = f"{subject} changes no outcome: {later}"
            if kind == "other_odds":
                message += ", but with other probabilities"
                return Finding("no_effect", message, position, names[index], is_excused=True)
        case "redundant":
            test = tests[tuple(details[0])]
            kind, position = "redundant_test", test.at or position
            message = (
                f"the test {print_expression(test)} is redundant: "
                f"{subject} decides the same cases without it"
            )
        case _ if details[1] == "rounding":
            message = f"{subject} {_ROUGH_ANSWERS[details[0]]}, {EXCEPT_ROUNDING}"
        case _:
            question, doubt = _QUESTIONS[details[0]], DOUBTS[details[1]]
            message = f"it is left open whether {subject} {question}, since {doubt}"
    return Finding(kind, message, position, names[index])


def _count_findings(program: Program) -> Iterator[Finding]:
    with_counts = [rule for rule in program.rules if rule.counts is not None]
    if with_counts and not has_fresh_counts(program):
        message = (
            "the counts are stale, since they, the rules or their knowledge were edited after "
            "counting; run `symrules recount MODEL DATA`"
        )
        yield Finding("stale_counts", message, with_counts[0].at)


def _value_findings(program: Program, table: Table) -> Iterator[Finding]:
    """Without a declaration, only the data can show that a value is misspelt."""
    for name, named in program.named_categories.items():
        if cells := table.cells.get(name):
            codes = np.unique(cells.array[cells.known])
            present = [cells.column.categories[code] for code in codes]
            for value in sorted(set(named).difference(present)):
                message = f"no row has {quoted(value)} for {print_name(name)}"
                yield Finding("absent_value", message + suggestion(value, present))
