"""A program's conditions as constraints: the Prolog terms that the solver reasons about.

prolog/solver/spaces.pl describes conditions, and operands.pl the things that they test.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, count

from symrules.data.cells.matching import categories_of
from symrules.data.cells.spelling import gap_values
from symrules.engines.prolog import terms
from symrules.engines.prolog.relational_operands import RelationalOperands
from symrules.engines.prolog.runner import runner_for
from symrules.language import core
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.rules import Ban, Rule
from symrules.schema import Column, Kind, Label, category_key, label_key

QUERY_LIBRARY = "backward"

_TRUE, _FALSE = "and([])", "or([])"
_ORDERINGS = {"<": "<", "<=": "=<", ">": ">", ">=": ">="}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}


class Operand(str):
    """The text of a term whose value depends on the case."""


# A term after constant folding: an operand, or else a number, a category, or None for missing.
Folded = Operand | float | str | None


class ConstraintWriter:
    """Writes a program's statements, with defines written out and constants folded.

    Rules are known by their positions, and classes by numbers. `inputs` give the values that a
    case may have. Knowledge is called in `module`, by default that of the program's runner.

    To compare two programs, make the second writer `beside` the first. It then numbers classes
    alike and, if the knowledge is the same, calls the same predicates. Give both the same
    `inputs`, with the categories of either program and only the gap codes that both have.
    """

    def __init__(
        self,
        program: Program,
        inputs: Iterable[Column] | None = None,
        beside: ConstraintWriter | None = None,
        module: str | None = None,
    ) -> None:
        self.program, self._module = program, module
        inputs = program.inputs(list(program.columns)) if inputs is None else inputs
        self.inputs = {column.name: _apart_from_gaps(column) for column in inputs}
        self._class_numbers: dict[tuple[type, Label], int] = beside._class_numbers if beside else {}
        shares_knowledge = beside and _knowledge(beside.program) == _knowledge(program)
        self._host: Program = beside.program if beside and shares_knowledge else program
        self._relational: RelationalOperands = (
            beside._relational if beside else RelationalOperands()
        )
        self._relational.add(program)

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
        lowered = lower(self.program).condition
        return terms.listing(
            f"rule({position},{self.constraint(lowered(each.body))},{self._class_of(each)})"
            for position, each in enumerate(statements)
        )

    def _class_of(self, statement: Rule | Ban) -> int | str:
        is_default = isinstance(statement, Rule) and statement.is_default
        is_scored = is_default and self.program.file.target_score
        return "score" if is_scored else self.outcome(statement.outcome)

    def outcome(self, label: Label) -> int:
        return self._class_numbers.setdefault(label_key(label), len(self._class_numbers))

    def constraint(self, condition: core.Condition) -> str:
        match condition:
            case core.And(operands):
                return f"and({terms.listing(map(self.constraint, operands))})"
            case core.Or(operands):
                return f"or({terms.listing(map(self.constraint, operands))})"
            case core.Not(operand):
                return f"not({self.constraint(operand)})"
            case core.Compare():
                return self._unless_gap(self._comparison(condition), condition)
            case core.Member(term, values, negated):
                test = self._membership(self.term(term), [each.value for each in values], negated)
                return self._unless_gap(test, term)
            case core.Missing(term, negated):
                known = self._unless_gap(self._membership(self.term(term), [], True), term)
                return known if negated else f"not({known})"
            case core.DefinedConcept(_, body):
                return self.constraint(body)
            case core.PrologConcept(name):
                return f"test({self._predicate(name)},known)"
            case core.Exists():
                # Stating the weaker tests too is how the solver learns that they follow.
                implied = self._relational.implied(self.program, condition)
                return f"and({terms.listing(f'test({each},known)' for each in implied)})"

    def term(self, term: core.Term) -> Folded:
        match term:
            case core.Constant(value):
                return value
            case core.Column(name):
                return Operand(f"col({terms.atom(name)})")
            case core.PrologFeature(name):
                return Operand(self._predicate(name, _type(self.program.column(name))))
            case core.Aggregate():
                return Operand(self._relational.operand(self.program, term))
            case core.DerivedValue(_, body):
                return self.term(body)
            case core.Arithmetic(left, operation, right):
                return _calculation(self.term(left), operation, self.term(right))
            case core.Score(_, base, rules, bounds):
                amounts = [(rule, self.term(rule.amount)) for rule in rules]
                adds = [
                    (self._unless_gap(self.constraint(rule.body), rule.amount), _text(amount))
                    for rule, amount in amounts
                    if amount is not None
                ]
                return score_operand(base, adds, bounds)

    def relational_meanings(self) -> Iterator[str]:
        """Each relational test under its text, by which answers name it."""
        for node in lower(self.program).relational:
            operand = self._relational.operand(self.program, node)
            is_test = isinstance(node, core.Exists)
            meaning = f"condition(test({operand},known))" if is_test else f"subject({operand})"
            yield f"'-'({terms.atom(str(node.query))},{meaning})"

    def _comparison(self, test: core.Compare) -> str:
        left, comparison, right = self.term(test.left), test.comparison, self.term(test.right)
        if left is None or right is None:
            return _FALSE
        # The same two sides must make the same operand, whichever is written first.
        if isinstance(right, Operand) and not (isinstance(left, Operand) and left <= right):
            left, comparison, right = right, core.MIRRORED[comparison], left
        if not isinstance(left, Operand):
            return _TRUE if _COMPARISONS[comparison](left, right) else _FALSE
        if isinstance(right, Operand):
            if test.left.kind.is_ordered:
                left, right = Operand(f"versus({left},{right})"), 0.0
            else:
                left, right = Operand(f"same({left},{right})"), "true"
        if comparison in _ORDERINGS:
            return f"test({left},'{_ORDERINGS[comparison]}'({_text(right)}))"
        return self._membership(left, [right], comparison == "!=")

    def _membership(self, operand: Folded, values: Iterable[Folded], negated: bool) -> str:
        if not isinstance(operand, Operand):
            return _TRUE if operand is not None and (operand in values) != negated else _FALSE
        if (spellings := self._spellings.get(operand)) is not None:
            values = (each for value in values for each in spellings.get(value, [value]))
        members = terms.listing(map(_text, values))
        return f"test({operand},{'not_in' if negated else 'in'}({members}))"

    @cached_property
    def _spellings(self) -> dict[str, dict[Folded, list[Folded]]]:
        """By column and category, the spellings in `inputs` that match the category."""
        spellings: dict[str, dict[Folded, list[Folded]]] = {}
        for name, column in self.inputs.items():
            own = self.program.column(name).categories
            if column.kind is Kind.TEXT and own != column.categories:
                matches = spellings[f"col({terms.atom(name)})"] = {}
                for text in column.categories:
                    if (code := categories_of(own).find(text)) is not None:
                        matches.setdefault(own[code], []).append(text)
        return spellings

    def _unless_gap(self, test: str, tested: core.Node) -> str:
        """Make a test fail on the gap codes that only this program has."""
        nodes = _outside_scores(tested) if self._own_gaps else ()
        names = dict.fromkeys(node.name for node in nodes if isinstance(node, core.Column))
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

    def _predicate(self, name: str, kind: str | None = None) -> str:
        """The operand for a concept, or for a feature of this type."""
        module = self._module or runner_for(self._host).module
        called = f"':'({module},{terms.atom(name)}),{self._reads}"
        if self.program.relations_in_knowledge:
            return f"related({called},{kind or 'concept'})"
        return f"feature({called},{kind})" if kind else f"concept({called})"

    @cached_property
    def _reads(self) -> str:
        """One file's predicates may call another's, so each may read what any file does."""
        atoms = map(terms.atom, self.program.read_by_knowledge(self.inputs))
        return terms.listing(f"'='({atom},col({atom}))" for atom in atoms)


def score_operand(
    base: float, adds: Iterable[tuple[str, object]], bounds: tuple[float, float] | None = None
) -> Operand:
    """A score, from the constraint and the amount of each of its rules."""
    rules = terms.listing(f"adds({condition},{amount})" for condition, amount in adds)
    limits = f"bounds({','.join(map(terms.number, bounds))})" if bounds else "none"
    return Operand(f"score({terms.number(base)},{rules},{limits})")


def _outside_scores(node: core.Node) -> Iterator[core.Node]:
    """The nodes that make a test fail by being missing, as none in a score or an aggregate does."""
    yield (node := core.definition(node))
    for child in () if isinstance(node, core.Aggregate) else core.children(node):
        yield from _outside_scores(child)


def query_clauses(program: Program) -> str:
    """What gives a program's module the predicates of `QUERY_LIBRARY`."""
    return f":- symrules_{QUERY_LIBRARY}:{question_offer(program, runner_for(program).module)}.\n"


def question_offer(program: Program, module: str) -> str:
    """The goal of `QUERY_LIBRARY` that defines its questions in the module of a program."""
    inputs = [*map(program.column, program.columns), *program.inputs()]
    writer = ConstraintWriter(program, inputs, module=module)
    lowered, names = lower(program), program.file.rule_names
    named = {
        name: lowered.meaning(name) for name in (*program.file.definitions, *program.prolog_names)
    }
    meanings = terms.listing(
        [
            *(f"'-'({terms.atom(name)},{_meaning(writer, node)})" for name, node in named.items()),
            *writer.relational_meanings(),
        ]
    )
    outcomes = [terms.label(rule.outcome) for rule in program.rules]
    if program.file.target_score:
        outcomes[-1] = f"score({terms.atom(program.target.name)})"
    rules = terms.listing(
        f"rule({terms.atom(name)},{writer.constraint(body)},{outcome})"
        for name, body, outcome in zip(names, lowered.rules, outcomes, strict=True)
    )
    vocabulary = f"vocabulary({writer.columns()},{meanings})"
    classes = terms.listing(map(terms.label, program.target.classes))
    return f"offer_questions({module},{vocabulary},{rules},{classes})"


def gap_codes(column: Column) -> tuple[float | str, ...]:
    """The gap codes that the column could otherwise hold as values."""
    return () if column.kind is Kind.BOOLEAN else gap_values(column)


def another_spelling(text: str, taken: Collection[str]) -> str:
    """A text with the same key, which is not `taken`."""
    spaced = (f"{text[:1]}{' ' * width}{text[1:]}" for width in count(1))
    spellings = chain([text.lower(), text.title(), text.upper()], spaced)
    return next(s for s in spellings if s not in taken and category_key(s) == category_key(text))


def _apart_from_gaps(column: Column) -> Column:
    """Respell any category that equals a gap code: a cell with that exact text is missing."""
    gaps = column.reading.gaps
    if column.kind is not Kind.TEXT or not gaps:
        return column
    taken = {*column.categories, *gaps}
    texts = (another_spelling(text, taken) if text in gaps else text for text in column.categories)
    return replace(column, categories=tuple(texts))


def _knowledge(program: Program) -> list[object]:
    """What two programs must share for their Prolog predicates to give the same answers."""
    columns = map(program.column, sorted(program.read_by_knowledge(program.columns)))
    readings = [(column.categories, column.reading) for column in columns]
    return [[each.text for each in program.knowledge], readings, program.relations_in_knowledge]


def _meaning(writer: ConstraintWriter, node: core.Node) -> str:
    if not isinstance(node, core.Term):
        return f"condition({writer.constraint(node)})"
    operand = writer.term(node)
    return f"subject({operand})" if isinstance(operand, Operand) else "constant"


def _type(column: Column) -> str:
    if column.kind is Kind.TEXT:
        listed = terms.listing(map(terms.atom, column.categories))
        return f"text(partial({listed}))" if column.is_partial else f"text({listed})"
    return column.kind.value


def _text(folded: Folded) -> str:
    assert folded is not None
    return folded if isinstance(folded, Operand) else terms.value(folded)


def _calculation(left: Folded, operation: str, right: Folded) -> Folded:
    if left is None or right is None or (operation == "/" and right == 0):
        return None
    if isinstance(left, float) and isinstance(right, float):
        result = _OPERATIONS[operation](left, right)
        return result if math.isfinite(result) else None
    return Operand(f"'{operation}'({_text(left)},{_text(right)})")
