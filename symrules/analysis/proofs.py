"""Why a condition holds or fails on one row, down through defines into Prolog knowledge."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from symrules.analysis.cases import Case, case_term, json_case, print_entry
from symrules.engines.decisions import Decisions
from symrules.engines.prolog import terms
from symrules.engines.prolog.engine import Compound, ask
from symrules.engines.prolog.runner import runner_for
from symrules.errors import visible
from symrules.language.printer import print_expression, print_name
from symrules.rules import (
    And,
    Concept,
    Condition,
    Expression,
    Name,
    Not,
    Or,
    Term,
    conjuncts,
    names_in,
)


@dataclass(frozen=True)
class Step:
    """A test, a calculation or a Prolog goal, with the values it read and the steps under it.

    `holds` is None for a calculation.
    """

    text: str
    holds: bool | None
    values: Case = field(default_factory=dict)
    steps: tuple[Step, ...] = ()

    def lines(self, indent: str = "") -> Iterator[str]:
        mark = {True: "yes", False: "no", None: ""}[self.holds]
        values = ", ".join(print_entry(name, value) for name, value in self.values.items())
        yield f"{mark:<4} {indent}{self.text}" + (f"  ({values})" if values else "")
        for step in self.steps:
            yield from step.lines(f"{indent}  ")

    def to_dict(self) -> dict[str, Any]:
        steps = [step.to_dict() for step in self.steps]
        values = json_case(self.values)
        return {"text": self.text, "holds": self.holds, "values": values, "steps": steps}


class Prover:
    """The truth of a program's conditions on a table of one row."""

    def __init__(self, decisions: Decisions) -> None:
        self.program, self._evaluator = decisions.program, decisions.evaluator
        self.case: Case = {name: cells.value(0) for name, cells in decisions.inputs.cells.items()}

    def holds(self, condition: Condition) -> bool:
        return bool(self._evaluator.holds(condition)[0])

    def failing(self, condition: Condition) -> list[Condition]:
        return [test for test in conjuncts(condition) if not self.holds(test)]

    def steps(self, condition: Condition) -> tuple[Step, ...]:
        return tuple(map(self.step, conjuncts(condition)))

    def step(self, condition: Condition) -> Step:
        text, holds = print_expression(condition), self.holds(condition)
        match condition:
            case And(operands) | Or(operands):
                return Step(text, holds, steps=tuple(map(self.step, operands)))
            case Not(operand):
                negated = self.step(operand)
                return Step(text, holds, negated.values, negated.steps)
            case Concept(name):
                defined = self.program.file.defines.get(name)
                if defined is None:
                    return Step(text, holds, steps=self._prolog_steps(name, 1))
                assert not isinstance(defined, Term)
                return Step(text, holds, steps=self.steps(defined))
        return self._reading(text, holds, condition)

    def _reading(self, text: str, holds: bool | None, expression: Expression) -> Step:
        names = dict.fromkeys(names_in(expression))
        values = {name: self._evaluator.cells(Name(name)).value(0) for name in names}
        return Step(text, holds, values, tuple(s for name in names for s in self._sources(name)))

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


def _goal_step(step: Compound) -> Step:
    text, steps = step.arguments
    return Step(visible(text), True, steps=tuple(map(_goal_step, steps)))
