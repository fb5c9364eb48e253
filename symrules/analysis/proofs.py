"""Why a condition holds or fails on one row, down to related rows and into Prolog knowledge."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from symrules.analysis.cases import Case, case_term
from symrules.analysis.steps import Step
from symrules.engines.decisions import Decisions
from symrules.engines.prolog import terms
from symrules.engines.prolog.engine import Compound, ask
from symrules.engines.prolog.relational_operands import is_relational
from symrules.engines.prolog.runner import runner_for
from symrules.errors import visible
from symrules.language.lowering import lower
from symrules.language.printer import print_expression, print_name
from symrules.language.queries import connected
from symrules.rules import (
    And,
    Atom,
    Concept,
    Condition,
    Expression,
    Name,
    Not,
    Or,
    Value,
    all_of,
    conjuncts,
    names_in,
)

if TYPE_CHECKING:
    from symrules.analysis.related_steps import RelatedSteps


class Prover:
    """The truth of a program's conditions on a table of one row. It holds its related data."""

    def __init__(self, decisions: Decisions) -> None:
        self.program, self._evaluator = decisions.program, decisions.evaluator
        self.case: Case = {name: cells.value(0) for name, cells in decisions.inputs.cells.items()}
        self._row = decisions.inputs

    @cached_property
    def related(self) -> RelatedSteps:
        from symrules.analysis.related_steps import RelatedSteps

        return RelatedSteps(self.program, self._row)

    def holds(self, condition: Condition) -> bool:
        return bool(self._evaluator.holds(condition)[0])

    def value(self, name: str) -> Value | None:
        return self._evaluator.cells(Name(name)).value(0)

    def failing(self, condition: Condition) -> list[Condition]:
        return [test for test in _tests(condition) if not self.holds(test)]

    def steps(self, condition: Condition) -> tuple[Step, ...]:
        return tuple(map(self.step, _tests(condition)))

    def step(self, condition: Condition) -> Step:
        text, holds = print_expression(condition), self.holds(condition)
        match condition:
            case Atom():
                return self.related.joined([condition])[0]
            case And(operands) if len(_tests(condition)) == 1 < len(operands):
                return Step(text, holds, steps=self.related.joined(operands))
            case And():
                return Step(text, holds, steps=self.steps(condition))
            case Or(operands):
                return Step(text, holds, steps=tuple(map(self.step, operands)))
            case Not(operand):
                negated = self.step(operand)
                return Step(text, holds, negated.values, negated.steps)
            case Concept(name):
                defined = self.program.file.defines.get(name)
                if defined is None:
                    return Step(text, holds, steps=self._prolog_steps(name, 1))
                assert isinstance(defined, Condition)
                return Step(text, holds, steps=self.steps(defined))
        return self._reading(text, holds, condition)

    def relational_steps(self, condition: Condition) -> tuple[Step, ...]:
        """The steps for those tests that read related data."""
        lowered = lower(self.program).condition
        return tuple(self.step(test) for test in _tests(condition) if is_relational(lowered(test)))

    def _reading(self, text: str, holds: bool | None, expression: Expression) -> Step:
        names = dict.fromkeys(names_in(expression))
        values = {name: self.value(name) for name in names}
        sources = tuple(step for name in names for step in self._sources(name))
        aggregates = self.related.aggregates(expression) if self.program.file.relations else ()
        return Step(text, holds, values, aggregates + sources)

    def _sources(self, name: str) -> tuple[Step, ...]:
        """Where a value that is no column comes from."""
        if (defined := self.program.file.defines.get(name)) is not None:
            text = f"{print_name(name)} is {print_expression(defined)}"
            return (self._reading(text, None, defined),)
        return self._prolog_steps(name, 2) if name in self.program.features else ()

    def _prolog_steps(self, name: str, arity: int) -> tuple[Step, ...]:
        module, case = runner_for(self.program).module, case_term(self.case)
        found = ask("proofs", "proof", module, terms.atom(name), str(arity), case)
        return tuple(map(_goal_step, found))


def _tests(condition: Condition) -> list[Condition]:
    """The conjuncts, with those that share variables as one."""
    return [all_of(group) for group in connected(conjuncts(condition))]


def _goal_step(step: Compound) -> Step:
    text, holds, steps = step.arguments
    return Step(
        visible(text),
        holds if isinstance(holds, bool) else None,
        steps=tuple(map(_goal_step, steps)),
    )
