"""A program as ground Prolog terms, for the libraries that reason about it.

prolog/spaces.pl describes conditions, and prolog/subjects.pl the things that they test.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

from symrules.logic import terms
from symrules.logic.runner import runner_for
from symrules.program import Program
from symrules.rules import (
    And,
    Arithmetic,
    Ban,
    Between,
    Compare,
    Concept,
    Condition,
    Constant,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Rule,
    Term,
)
from symrules.schema import Column, Kind, Label, label_key, to_days

QUERY_LIBRARY = "questions"

_TRUE, _FALSE = "and([])", "or([])"
_ORDERINGS = {"<": "<", "<=": "=<", ">": ">", ">=": ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}


class Subject(str):
    """The text of a term whose value depends on the case."""


# A term's value, where it is the same on every case, is a number, a category or missing.
Reified = Subject | float | str | None


class Reifier:
    """Writes a program's statements, with defines written out and constants folded.

    Rules are known by their positions, and classes by numbers. The terms of a reifier that is
    made `beside` another share its numbers and, if the knowledge is the same, its predicates.
    """

    def __init__(
        self,
        program: Program,
        inputs: Iterable[Column] | None = None,
        beside: Reifier | None = None,
    ) -> None:
        self.program = program
        inputs = program.inputs(list(program.columns)) if inputs is None else inputs
        self.inputs = {column.name: column for column in inputs}
        self._class_numbers: dict[tuple[type, Label], int] = beside._class_numbers if beside else {}
        shares_knowledge = beside and _knowledge(beside.program) == _knowledge(program)
        self._host: Program = beside.program if beside and shares_knowledge else program

    def columns(self) -> str:
        columns = self.inputs.values()
        return terms.listing(f"'-'({terms.atom(each.name)},{_type(each)})" for each in columns)

    def statements(self, statements: Iterable[Rule | Ban]) -> str:
        return terms.listing(
            f"rule({position},{self.condition(each.body)},{self.outcome(each.outcome)})"
            for position, each in enumerate(statements)
        )

    def outcome(self, label: Label) -> int:
        return self._class_numbers.setdefault(label_key(label), len(self._class_numbers))

    def condition(self, condition: Condition) -> str:
        match condition:
            case And(operands):
                return f"and({terms.listing(map(self.condition, operands))})"
            case Or(operands):
                return f"or({terms.listing(map(self.condition, operands))})"
            case Not(operand):
                return f"not({self.condition(operand)})"
            case Between():
                return self.condition(And(condition.halves))
            case Compare():
                return self._comparison(condition)
            case Member(term, values, negated):
                return _membership(self.term(term), [self.term(each) for each in values], negated)
            case Missing(term, negated):
                known = _membership(self.term(term), [], negated=True)
                return known if negated else f"not({known})"
            case Concept(name):
                defined = self.program.file.defines.get(name)
                if defined is None:
                    return f"test(concept({self._predicate(name)}),known)"
                assert not isinstance(defined, Term)
                return self.condition(defined)

    def term(self, term: Term) -> Reified:
        match term:
            case Constant(value):
                if isinstance(value, datetime):
                    return to_days(value)
                return term.category if isinstance(value, str | bool) else float(value)
            case Negative(operand):
                return _calculation(self.term(operand), "*", -1.0)
            case Arithmetic(left, operation, right):
                return _calculation(self.term(left), operation, self.term(right))
            case Name(name):
                if isinstance(defined := self.program.file.defines.get(name), Term):
                    return self.term(defined)
                if feature := self.program.features.get(name):
                    return Subject(f"feature({self._predicate(name)},{_type(feature)})")
                return Subject(f"col({terms.atom(name)})")

    def _comparison(self, test: Compare) -> str:
        left, comparison, right = self.term(test.left), str(test.comparison), self.term(test.right)
        if left is None or right is None:
            return _FALSE
        # The same two sides must make the same subject, whichever is written first.
        if isinstance(right, Subject) and not (isinstance(left, Subject) and left <= right):
            left, comparison, right = right, _MIRRORED[comparison], left
        if not isinstance(left, Subject):
            return _TRUE if _COMPARISONS[comparison](left, right) else _FALSE
        if isinstance(right, Subject):
            if self._is_ordered(test.left):
                left, right = Subject(f"versus({left},{right})"), 0.0
            else:
                left, right = Subject(f"same({left},{right})"), "true"
        if comparison in _ORDERINGS:
            return f"test({left},'{_ORDERINGS[comparison]}'({_text(right)}))"
        return _membership(left, [right], comparison == "!=")

    def _is_ordered(self, term: Term) -> bool:
        if not isinstance(term, Name):
            return True
        if isinstance(defined := self.program.file.defines.get(term.name), Term):
            return self._is_ordered(defined)
        typed = self.program.features.get(term.name) or self.program.column(term.name)
        return typed.kind.is_ordered

    def _predicate(self, name: str) -> str:
        return f"':'({runner_for(self._host).module},{terms.atom(name)}),{self._reads}"

    @cached_property
    def _reads(self) -> str:
        """One file's predicates may call another's, so each may read what any file does."""
        knowledge = self.program.knowledge
        names = [name for source in knowledge for name in source.reads]
        if any(source.reads_any for source in knowledge):
            names += self.inputs
        atoms = map(terms.atom, dict.fromkeys(names))
        return terms.listing(f"'='({atom},col({atom}))" for atom in atoms)


def query_clauses(program: Program) -> str:
    """What gives a program's module the predicates of `QUERY_LIBRARY`."""
    reifier = Reifier(program, [*program.columns.values(), *program.inputs()])
    meanings = terms.listing(
        f"'-'({terms.atom(name)},{_meaning(reifier, name)})"
        for name in (*program.file.defines, *program.prolog_names)
    )
    rules = terms.listing(
        f"rule({terms.atom(name)},{reifier.condition(rule.body)},{terms.label(rule.outcome)})"
        for name, rule in zip(program.file.rule_names, program.rules, strict=True)
    )
    module, vocabulary = runner_for(program).module, f"vocabulary({reifier.columns()},{meanings})"
    return f":- symrules_{QUERY_LIBRARY}:offer_questions({module},{vocabulary},{rules}).\n"


def _knowledge(program: Program) -> list[str]:
    return [source.text for source in program.knowledge]


def _meaning(reifier: Reifier, name: str) -> str:
    program = reifier.program
    if name not in program.features and not isinstance(program.file.defines.get(name), Term):
        return f"condition({reifier.condition(Concept(name))})"
    subject = reifier.term(Name(name))
    return f"subject({subject})" if isinstance(subject, Subject) else "constant"


def _type(column: Column) -> str:
    if column.kind is Kind.TEXT:
        return f"text({terms.listing(map(terms.atom, column.categories))})"
    return column.kind.value


def _text(reified: Reified) -> str:
    assert reified is not None
    return reified if isinstance(reified, Subject) else terms.value(reified)


def _membership(subject: Reified, values: list[Reified], negated: bool) -> str:
    if not isinstance(subject, Subject):
        return _TRUE if subject is not None and (subject in values) != negated else _FALSE
    return f"test({subject},{'not_in' if negated else 'in'}({terms.listing(map(_text, values))}))"


def _calculation(left: Reified, operation: str, right: Reified) -> Reified:
    if left is None or right is None or (operation == "/" and right == 0):
        return None
    if isinstance(left, float) and isinstance(right, float):
        result = _OPERATIONS[operation](left, right)
        return result if math.isfinite(result) else None
    return Subject(f"'{operation}'({_text(left)},{_text(right)})")
