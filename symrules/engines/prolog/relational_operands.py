"""Relational tests as the solver's operands: one for all those that ask the same."""

from functools import cache

from symrules.engines.prolog import terms
from symrules.language import core
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.relations.query import Atom, Term
from symrules.relations.subsumption import Pattern
from symrules.schema import Reading

Relational = core.Exists | core.Aggregate


class RelationalOperands:
    """The relational tests of one program, or of two that are compared."""

    def __init__(self) -> None:
        # For each distinct test: its pattern, how the case's columns are read, and its operand.
        self._known: list[tuple[Pattern, dict[core.Column, Reading], str]] = []
        self._positions: dict[tuple[int, Relational], int] = {}
        self._subsumes = cache(self._compare)

    def add(self, program: Program) -> None:
        for node in lower(program).relational:
            self._position(program, node)

    def operand(self, program: Program, node: Relational) -> str:
        return self._known[self._position(program, node)][2]

    def implied(self, program: Program, test: core.Exists) -> list[str]:
        """The operands that hold wherever the test does, with its own."""
        own = self._position(program, test)
        return [each[2] for at, each in enumerate(self._known) if self._subsumes(at, own)]

    def _position(self, program: Program, node: Relational) -> int:
        if (key := (id(program), node)) not in self._positions:
            lowered, new = lower(program), len(self._known)

            def resolve(atom: Atom) -> tuple[object, dict[str, Term]]:
                return lowered.relation(atom), lowered.terms(atom)

            readings = {column: program.column(column.name).reading for column in node.columns}
            kind = {None: "concept", "count": "count"}.get(node.query.aggregate, "number")
            reads = terms.listing(f"col({terms.atom(column.name)})" for column in node.columns)
            operand = f"related({new},{reads},{kind})"
            self._known.append((Pattern(node.query, resolve), readings, operand))
            same = (at for at in range(new) if self._compare(at, new) and self._compare(new, at))
            self._positions[key] = next(same, new)
            if self._positions[key] != new:
                self._known.pop()
        return self._positions[key]

    def _compare(self, general: int, specific: int) -> bool:
        (pattern, readings, _), (other, other_readings, _) = (
            self._known[at] for at in (general, specific)
        )
        return readings.items() <= other_readings.items() and pattern.subsumes(other)


def is_relational(node: core.Node) -> bool:
    return any(isinstance(part, Relational) for part in core.walk(node))
