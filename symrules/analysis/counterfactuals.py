"""The fewest changes to a row that give it another outcome."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from symrules.analysis.cases import (
    Case,
    case_from,
    case_term,
    decide_case,
    doubt_of,
    json_value,
    print_rule_name,
)
from symrules.analysis.proofs import Prover
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import ConstraintWriter, Folded
from symrules.engines.prolog.engine import ask
from symrules.errors import OptionError, quoted, suggestion
from symrules.language import core
from symrules.language.lowering import lower
from symrules.language.printer import print_label, print_name, print_value
from symrules.program import Program
from symrules.rules import Concept, Constant, Name, Value
from symrules.schema import Label, label_key


@dataclass(frozen=True)
class Suggestion:
    """The old and new value of each column to change, and what the row then gets."""

    changes: dict[str, tuple[Value | None, Value]]
    outcome: Label
    rule: str

    def __str__(self) -> str:
        changes = " and ".join(
            f"{print_name(name)} from {'missing' if old is None else print_value(old)} "
            f"to {print_value(new)}"
            for name, (old, new) in self.changes.items()
        )
        return f"{changes}: {print_label(self.outcome)}, by {print_rule_name(self.rule)}"

    def to_dict(self) -> dict[str, Any]:
        changes = [
            {"column": name, "from": json_value(old), "to": json_value(new)}
            for name, (old, new) in self.changes.items()
        ]
        return {"changes": changes, "outcome": self.outcome, "rule": self.rule}


class _RowWriter(ConstraintWriter):
    """Writes whatever rests on related data as the value that it has on the row."""

    def __init__(self, prover: Prover) -> None:
        super().__init__(prover.program, map(prover.program.column, prover.case))
        self._prover = prover

    def constraint(self, condition: core.Condition) -> str:
        if isinstance(condition, core.Exists):
            holds = bool(self._prover.related.answer(condition))
        elif isinstance(condition, core.PrologConcept) and self.program.relations_in_knowledge:
            holds = self._prover.holds(Concept(condition.name))
        else:
            return super().constraint(condition)
        return super().constraint(core.And(()) if holds else core.Or(()))

    def term(self, term: core.Term) -> Folded:
        if isinstance(term, core.Aggregate):
            return self._prover.related.answer(term)
        if isinstance(term, core.PrologFeature) and self.program.relations_in_knowledge:
            value = self._prover.value(term.name)
            return (
                None if value is None else super().term(lower(self.program).term(Constant(value)))
            )
        return super().term(term)


def read_with_related_data(program: Program, case: Case) -> list[str]:
    """The columns that relational tests read. To change one would be to have other related rows."""
    read = {column.name for node in lower(program).relational for column in node.columns}
    read.update(program.read_by_knowledge(case) if program.relations_in_knowledge else ())
    return [name for name in case if name in read]


def suggest(
    prover: Prover, outcome: Label, want: Label | None, fixed: Iterable[str]
) -> tuple[tuple[Suggestion, ...], str | None]:
    """Ways from `outcome` to `want`, or to any other, and why shorter ones are not ruled out."""
    program, case, writer = prover.program, prover.case, _RowWriter(prover)
    wanted = f"not({writer.outcome(outcome)})" if want is None else f"is({writer.outcome(want)})"
    found, answer = ask(
        "counterfactuals",
        "counterfactuals",
        writer.columns(),
        writer.statements(program.rules),
        case_term(case),
        wanted,
        terms.listing(map(terms.atom, fixed)),
    ).arguments
    cases = (case_from(entries, writer.inputs.values()) for entries in found)
    suggestions = tuple(
        each
        for each in _classified(program, case, cases)
        if label_key(each.outcome) != label_key(outcome)
        and (want is None or label_key(each.outcome) == label_key(want))
    )
    is_settled = answer == "none" and (suggestions or not found)
    return suggestions, None if is_settled else doubt_of(answer, program)


def _classified(program: Program, case: Case, found: Iterable[Case]) -> Iterator[Suggestion]:
    for values in found:
        changes = {
            name: (case[name], value)
            for name, value in values.items()
            if value is not None and value != case[name]
        }
        changed = case | {name: value for name, (_, value) in changes.items()}
        decisions = decide_case(program, changed, map(program.column, changed), is_real=True)
        if decisions and not any(decisions.breaking(ban)[0] for ban in program.file.bans):
            yield Suggestion(changes, decisions.predictions.item(), decisions.rule_names.item())


def columns_held(program: Program, case: Case, fixed: Iterable[str]) -> list[str]:
    """The columns that may not change. To fix a define or a predicate is to fix what it reads."""
    known = [*(program.columns | case), *program.file.definitions, *program.prolog_names]
    names = list(fixed)
    for name in names:
        if name not in known:
            raise OptionError(f"no column {quoted(name)} to keep fixed{suggestion(name, known)}")
    under = list(program.names_under(map(Name, names)))
    for source in (program.prolog_names[name] for name in [*under] if name in program.prolog_names):
        under += case if source.reads_any else source.reads
    return [name for name in case if name in under]
