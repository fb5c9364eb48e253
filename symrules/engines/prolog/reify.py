"""A program as ground Prolog terms, for the libraries that reason about it.

prolog/spaces.pl describes conditions, and prolog/subjects.pl the things that they test.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import chain, count

from symrules.data.cells.matching import categories_of, category_key
from symrules.data.cells.spelling import gap_values
from symrules.engines.prolog import terms
from symrules.engines.prolog.runner import runner_for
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
    Expression,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Rule,
    Term,
    children,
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

    `inputs` give the values that a case may have. Where they serve two programs, they have the
    categories of both and the gap codes that both share, and each test allows for the rest.
    """

    def __init__(
        self,
        program: Program,
        inputs: Iterable[Column] | None = None,
        beside: Reifier | None = None,
    ) -> None:
        self.program = program
        inputs = program.inputs(list(program.columns)) if inputs is None else inputs
        self.inputs = {column.name: _apart_from_gaps(column) for column in inputs}
        self._class_numbers: dict[tuple[type, Label], int] = beside._class_numbers if beside else {}
        shares_knowledge = beside and _knowledge(beside.program) == _knowledge(program)
        self._host: Program = beside.program if beside and shares_knowledge else program

    def columns(self) -> str:
        columns = self.inputs.values()
        types = [f"'-'({terms.atom(each.name)},{_type(each)})" for each in columns]
        gaps = [
            f"'-'(gaps({terms.atom(each.name)}),{terms.listing(map(terms.value, codes))})"
            for each in columns
            if (codes := gap_codes(each))
        ]
        return terms.listing(types + gaps)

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
                return self._unless_gap(self._comparison(condition), *children(condition))
            case Member(term, values, negated):
                test = self._membership(self.term(term), map(self.term, values), negated)
                return self._unless_gap(test, term)
            case Missing(term, negated):
                known = self._unless_gap(self._membership(self.term(term), [], True), term)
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
                if name in self.program.features:
                    kind = _type(self.program.column(name))
                    return Subject(f"feature({self._predicate(name)},{kind})")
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
        return self._membership(left, [right], comparison == "!=")

    def _membership(self, subject: Reified, values: Iterable[Reified], negated: bool) -> str:
        if not isinstance(subject, Subject):
            return _TRUE if subject is not None and (subject in values) != negated else _FALSE
        if (spellings := self._spellings.get(subject)) is not None:
            values = (each for value in values for each in spellings.get(value, [value]))
        members = terms.listing(map(_text, values))
        return f"test({subject},{'not_in' if negated else 'in'}({members}))"

    @cached_property
    def _spellings(self) -> dict[str, dict[Reified, list[Reified]]]:
        """For a column whose input has other spellings, those that each category matches."""
        spellings: dict[str, dict[Reified, list[Reified]]] = {}
        for name, column in self.inputs.items():
            own = self.program.column(name).categories
            if column.kind is Kind.TEXT and own != column.categories:
                matches = spellings[f"col({terms.atom(name)})"] = {}
                for text in column.categories:
                    if (code := categories_of(own).find(text)) is not None:
                        matches.setdefault(own[code], []).append(text)
        return spellings

    def _unless_gap(self, test: str, *operands: Expression) -> str:
        """A test fails on a gap code, though another program may take that for a value."""
        names = self.program.names_under(operands) if self._own_gaps else ()
        guards = [self._own_gaps[name] for name in names if name in self._own_gaps]
        return f"and({terms.listing([test, *guards])})" if guards else test

    @cached_property
    def _own_gaps(self) -> dict[str, str]:
        guards = {}
        for name, column in self.inputs.items():
            own = {*gap_codes(self.program.column(name))} - {*gap_codes(column)}
            if codes := sorted(map(terms.value, own)):
                known = f"test(col({terms.atom(name)}),in({terms.listing(codes)}))"
                guards[name] = f"not({known})"
        return guards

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
    reifier = Reifier(program, [*map(program.column, program.columns), *program.inputs()])
    meanings = terms.listing(
        f"'-'({terms.atom(name)},{_meaning(reifier, name)})"
        for name in (*program.file.defines, *program.prolog_names)
    )
    rules = terms.listing(
        f"rule({terms.atom(name)},{reifier.condition(rule.body)},{terms.label(rule.outcome)})"
        for name, rule in zip(program.file.rule_names, program.rules, strict=True)
    )
    module, vocabulary = runner_for(program).module, f"vocabulary({reifier.columns()},{meanings})"
    classes = terms.listing(map(terms.label, program.target.classes))
    offer = f"offer_questions({module},{vocabulary},{rules},{classes})"
    return f":- symrules_{QUERY_LIBRARY}:{offer}.\n"


def gap_codes(column: Column) -> tuple[float | str, ...]:
    """The gap codes that the column could otherwise hold as values."""
    return () if column.kind is Kind.BOOLEAN else gap_values(column)


def another_spelling(text: str, taken: Collection[str]) -> str:
    """A text with the same key, which is not `taken`."""
    spaced = (f"{text[:1]}{' ' * width}{text[1:]}" for width in count(1))
    spellings = chain([text.lower(), text.title(), text.upper()], spaced)
    return next(s for s in spellings if s not in taken and category_key(s) == category_key(text))


def _apart_from_gaps(column: Column) -> Column:
    """A gap code is one exact spelling, so a category that is spelled so is met by another."""
    gaps = column.reading.gaps
    if column.kind is not Kind.TEXT or not gaps:
        return column
    taken = {*column.categories, *gaps}
    texts = (another_spelling(text, taken) if text in gaps else text for text in column.categories)
    return replace(column, categories=tuple(texts))


def _knowledge(program: Program) -> list[object]:
    """The knowledge, and how the cells that it reads come to it."""
    sources = program.knowledge
    names = {name for source in sources for name in source.reads}
    if any(source.reads_any for source in sources):
        names.update(program.columns)
    columns = map(program.column, sorted(names))
    return [*(each.text for each in sources), *((c.categories, c.reading) for c in columns)]


def _meaning(reifier: Reifier, name: str) -> str:
    program = reifier.program
    if name not in program.features and not isinstance(program.file.defines.get(name), Term):
        return f"condition({reifier.condition(Concept(name))})"
    subject = reifier.term(Name(name))
    return f"subject({subject})" if isinstance(subject, Subject) else "constant"


def _type(column: Column) -> str:
    if column.kind is Kind.TEXT:
        listed = terms.listing(map(terms.atom, column.categories))
        return f"text(partial({listed}))" if column.is_partial else f"text({listed})"
    return column.kind.value


def _text(reified: Reified) -> str:
    assert reified is not None
    return reified if isinstance(reified, Subject) else terms.value(reified)


def _calculation(left: Reified, operation: str, right: Reified) -> Reified:
    if left is None or right is None or (operation == "/" and right == 0):
        return None
    if isinstance(left, float) and isinstance(right, float):
        result = _OPERATIONS[operation](left, right)
        return result if math.isfinite(result) else None
    return Subject(f"'{operation}'({_text(left)},{_text(right)})")
