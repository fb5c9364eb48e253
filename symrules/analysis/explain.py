"""Why a row gets its outcome, why not another, and what would change it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from symrules.analysis.cases import print_default, print_rule_name
from symrules.analysis.counterfactuals import (
    Suggestion,
    columns_held,
    read_with_related_data,
    suggest,
)
from symrules.analysis.proofs import Prover
from symrules.analysis.steps import Step
from symrules.analysis.tallies import Tally, tallies
from symrules.data.conform import column_names
from symrules.data.labels import conform_labels
from symrules.data.table import Table
from symrules.engines.bans import enforce
from symrules.engines.decider import Decider
from symrules.engines.inputs import input_table
from symrules.engines.related import ready
from symrules.errors import DataError, OptionError, quoted, suggestion
from symrules.language.printer import print_label, print_name, print_rule, print_statement
from symrules.program import Program
from symrules.rules import Rule
from symrules.schema import Label, label_key
from symrules.support.names import is_named_like_an_id
from symrules.support.wording import counted

_NEAREST_RULES = 3


@dataclass(frozen=True)
class Reason:
    """A rule or a ban as written, with the steps that bear on a question.

    `blocked_by` names the rule that decides first, if this one comes after it.
    """

    rule: str | None
    text: str
    outcome: Label
    steps: tuple[Step, ...] = ()
    blocked_by: str | None = None

    def lines(self) -> Iterator[str]:
        yield f"  {self.text}"
        yield from (f"    {line}" for step in self.steps for line in step.lines())
        if self.blocked_by is not None:
            also = "and" if self.steps else "it would fire, but"
            yield f"    {also} {print_rule_name(self.blocked_by)} comes first"

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"steps": [step.to_dict() for step in self.steps]}


@dataclass(frozen=True, repr=False)
class Explanation:
    """The answers about one row.

    `why` is the deciding rule with its proof, and `overridden` the later rules that fire too.
    `why_not` has the bans and the nearest rules for `want` or, without it, for other outcomes.
    No `suggestions` with fewer changes exist, unless `doubt` says why that is left open.
    `tallies` show how each score adds up. If the outcome `is_a_sum`, almost any change moves it,
    so changes are suggested only towards a `want`. If the model `has_relations`, related data is
    held as it is, and the columns that lead to it are among those `fixed`.
    """

    target: str
    why: Reason
    overridden: tuple[Reason, ...]
    want: Label | None
    why_not: tuple[Reason, ...]
    fixed: tuple[str, ...]
    suggestions: tuple[Suggestion, ...]
    doubt: str | None
    tallies: tuple[Tally, ...] = ()
    is_a_sum: bool = False
    has_relations: bool = False

    @property
    def outcome(self) -> Label:
        return self.why.outcome

    @property
    def rule(self) -> str:
        return str(self.why.rule)

    def __repr__(self) -> str:
        decision = f"{print_name(self.target)} = {print_label(self.outcome)}"
        other = "another outcome" if self.want is None else print_label(self.want)
        no_rule = [] if self.why.steps or self.is_a_sum else ["    no other rule fires"]
        sections = {
            f"{decision}, by {print_rule_name(self.rule)}": [*self.why.lines(), *no_rule],
            **{f"The sum of {print_name(each.score)}": [*each.lines()] for each in self.tallies},
            "Later rules that it overrides": _lines(self.overridden),
            f"Why not {other}": _lines(self.why_not),
            self._changes_heading(): [f"  {line}" for line in self._changes()],
        }
        return "\n\n".join("\n".join([head, *lines]) for head, lines in sections.items() if lines)

    def _changes_heading(self) -> str:
        aim = "change it" if self.want is None else f"give {print_label(self.want)}"
        held = [", ".join(map(print_name, self.fixed)), "the related data" * self.has_relations]
        fixed = f", with {' and '.join(filter(None, held))} fixed" if any(held) else ""
        return f"What would {aim}{fixed}"

    def _changes(self) -> Iterator[str]:
        yield from map(str, self.suggestions)
        if self.want is not None and label_key(self.want) == label_key(self.outcome):
            yield "No change is needed."
        elif self.doubt is not None:
            question = "fewer changes would do" if self.suggestions else "any change works"
            yield f"It is left open whether {question}, since {self.doubt}."
        elif not self.suggestions and not (self.is_a_sum and self.want is None):
            yield "No permitted change works."

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return (
            {
                "target": self.target,
                "outcome": self.outcome,
                "rule": self.rule,
                "why": self.why.to_dict(),
                "overridden": [reason.to_dict() for reason in self.overridden],
                "want": self.want,
                "why_not": [reason.to_dict() for reason in self.why_not],
                "fixed": list(self.fixed),
                "suggestions": [each.to_dict() for each in self.suggestions],
                "doubt": self.doubt,
            }
            | ({"tallies": [each.to_dict() for each in self.tallies]} if self.tallies else {})
            | ({"related_data_is_fixed": True} if self.has_relations else {})
        )


def explain(
    decider: Decider,
    data: Any,
    want: Label | None = None,
    fixed: Iterable[str] = (),
    row_number: int | None = None,
) -> Explanation:
    """Explain the only row of `data`, or the one so numbered. No `fixed` column is changed."""
    program = decider.program
    row = _one_row(input_table(program, data), row_number)
    if (with_data := ready(program, row)) is not program:
        program, decider = with_data, Decider(with_data)
    decisions = decider.in_numpy(row)
    enforce(decider.row_bans, decisions)
    want = None if want is None else _outcome_named(program, want)
    prover, fixed = Prover(decisions), _fixed_names(program, data, row, fixed)
    fixed = tuple(dict.fromkeys([*fixed, *read_with_related_data(program, prover.case)]))
    held = columns_held(program, prover.case, fixed)
    decided, outcome = decisions.rules.item(), decisions.predictions.item()
    rule = program.rules[decided]
    why = replace(_reason(program, decided, prover.steps(rule.body)), outcome=outcome)
    later = range(decided + 1, len(program.rules) - 1)
    overridden = tuple(_reason(program, i) for i in later if prover.holds(program.rules[i].body))
    is_a_sum = rule.is_default and program.file.target_score is not None
    explanation = Explanation(
        program.target.name,
        why,
        overridden,
        want,
        (),
        fixed,
        (),
        None,
        tallies(decisions),
        is_a_sum,
        bool(program.file.relations),
    )
    if is_a_sum if want is None else label_key(want) == label_key(outcome):
        return explanation
    why_not = tuple(_why_not(prover, decided, outcome, want))
    suggestions, doubt = suggest(prover, outcome, want, held)
    return replace(explanation, why_not=why_not, suggestions=suggestions, doubt=doubt)


def _one_row(table: Table, number: int | None) -> Table:
    if number is None:
        if table.n_rows != 1:
            raise DataError(f"explain takes one row, not {table.n_rows}")
        return table
    for position in (table.row_numbers == number).nonzero()[0]:
        return table.take(slice(position, position + 1))
    if number < table.row_numbers.max(initial=0):
        raise DataError(f"row {number} is empty, so there is nothing to explain")
    raise DataError(f"there is no row {number}: the table has {counted(table.n_rows, 'row')}")


def _fixed_names(program: Program, data: Any, row: Table, fixed: Iterable[str]) -> tuple[str, ...]:
    # A column that the model does not know can never change, so fixing it says nothing.
    unread = {*(column_names(data) or ())} - {*program.columns, *row.cells}
    names = [fixed] if isinstance(fixed, str) else [*fixed]
    # Identifiers that knowledge looks up are fixed too: "be another customer" is no advice.
    names += filter(is_named_like_an_id, program.read_by_knowledge())
    return tuple(dict.fromkeys(name for name in names if name not in unread))


def _why_not(prover: Prover, decided: int, outcome: Label, want: Label | None) -> Iterator[Reason]:
    program = prover.program

    def is_wanted(label: Label) -> bool:
        if want is None:
            return label_key(label) != label_key(outcome)
        return label_key(label) == label_key(want)

    for ban in program.file.bans:
        if is_wanted(ban.outcome) and prover.holds(ban.body):
            text = print_statement(ban, program.target.name)
            yield Reason(None, text, ban.outcome, prover.steps(ban.body))
    failing = {
        index: prover.failing(rule.body)
        for index, rule in enumerate(_with_fixed_outcome(program))
        if is_wanted(rule.outcome)
    }
    for index in sorted(failing, key=lambda index: len(failing[index]))[:_NEAREST_RULES]:
        blocker = program.file.rule_names[decided] if index > decided else None
        yield _reason(program, index, tuple(map(prover.step, failing[index])), blocker)


def _reason(
    program: Program, index: int, steps: tuple[Step, ...] = (), blocked_by: str | None = None
) -> Reason:
    rule, name = program.rules[index], program.file.rule_names[index]
    label = "" if rule.name else f"{name}: "
    text = (
        print_default(program) if rule.is_default else label + print_rule(rule, program.target.name)
    )
    return Reason(name, text, rule.outcome, steps, blocked_by)


def _with_fixed_outcome(program: Program) -> tuple[Rule, ...]:
    return program.rules[:-1] if program.file.target_score else program.rules


def _outcome_named(program: Program, want: Label) -> Label:
    """The outcome that `want` is, or spells."""
    outcomes = program.target.classes or tuple(
        rule.outcome for rule in _with_fixed_outcome(program)
    )
    labels = conform_labels([want], program.target)
    named = {label_key(labels.classes[index]) for index in labels.indices if index >= 0}
    for outcome in outcomes:
        if label_key(outcome) in named:
            return outcome
    if program.file.target_score:
        raise OptionError("a score gives this number, so explain cannot aim at one; drop `want`")
    hint = suggestion(str(want), map(str, dict.fromkeys(outcomes)))
    raise OptionError(f"{quoted(str(want))} is not an outcome of this model{hint}")


def _lines(reasons: Iterable[Reason]) -> list[str]:
    return [line for reason in reasons for line in reason.lines()]
