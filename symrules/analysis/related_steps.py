"""The related rows that meet a relational test on one case, or the literal that none met."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symrules.analysis.cases import Case, typed_value
from symrules.analysis.steps import Step
from symrules.data.table import Table
from symrules.language import core
from symrules.language.lowering import lower
from symrules.language.printer import print_expression
from symrules.language.queries import QueryBuilder
from symrules.language.relation_names import variables_in
from symrules.program import Program
from symrules.relations import query
from symrules.relations.joins import Joiner
from symrules.relations.keys import GAP
from symrules.relations.witnesses import witness
from symrules.rules import (
    Aggregate,
    And,
    Atom,
    Condition,
    Expression,
    Field,
    Name,
    Not,
    Value,
    Variable,
    children,
    conjuncts,
    walk,
)
from symrules.schema import Kind


class RelatedSteps:
    """Explains the relational tests of a program that holds its data, on a table of one row.

    Only the first solution is shown, so the steps are few however many rows there are.
    """

    def __init__(self, program: Program, row: Table) -> None:
        self._lowered, self._relations, self._row = lower(program), program.file.relations, row
        self._joiner = Joiner(program.related, row)

    def joined(self, tests: Sequence[Condition]) -> tuple[Step, ...]:
        """For tests that share variables: a solution, or as much of one as there is."""
        met: list[Condition] = []
        for test in _in_order(tests):
            if not self._holds([*met, test]):
                return *self._solution(met, met), self._failure(met, test)
            met.append(test)
        return self._solution(met, met)

    def aggregates(self, expression: Expression) -> tuple[Step, ...]:
        """The value of each aggregate in a test, and the number of rows that went into it."""
        if not isinstance(expression, Aggregate):
            return tuple(step for part in children(expression) for step in self.aggregates(part))
        node = self._lowered.term(expression)
        assert isinstance(node, core.Aggregate)
        body, over, value = node.query.body, node.query.over, self.answer(node)
        are_numbers = (query.Comparison(over, "<=", over),) if over else ()
        n_rows = self._joiner.column(query.Query(body + are_numbers, "count")).item()
        values = {"value": None if value is None else typed_value(value, node.kind), "rows": n_rows}
        return (Step(print_expression(expression), None, values),)

    def answer(self, node: core.Exists | core.Aggregate) -> float | None:
        """An aggregate's number, or 1 if a test holds and 0 if not."""
        value = float(self._joiner.column(node.query).item())
        return value if value == value else None

    def _query(self, tests: Sequence[Condition]) -> query.Query:
        builder = QueryBuilder(self._relations, lambda name: self._lowered.term(name).kind)
        return builder.exists(tests).query

    def _holds(self, tests: Sequence[Condition]) -> bool:
        return bool(self._joiner.column(self._query(tests)).item())

    def _failure(self, met: list[Condition], test: Condition) -> Step:
        """Under it go the rows that break a negation, or a row that passes some of its tests."""
        steps: tuple[Step, ...] = ()
        if isinstance(test, Not):
            broken_by = conjuncts(test.operand)
            steps = self._solution([*met, *broken_by], broken_by)
        elif isinstance(test, Atom):
            steps = tuple(self._unmet_argument(met, test))
        known = self._values(met)[0]
        values = self._read(test, known, {})
        return Step(print_expression(test), False, values, (*steps, *self.aggregates(test)))

    def _unmet_argument(self, met: list[Condition], atom: Atom) -> Iterator[Step]:
        tests = [each for each in atom.arguments if isinstance(each, Condition)]
        bindings = tuple(each for each in atom.arguments if each not in tests)
        passed: tuple[Step, ...] = ()
        for n_tests in range(0 if bindings else 1, len(tests) + 1) if tests else ():
            part = replace(atom, arguments=(*bindings, *tests[:n_tests]))
            if not self._holds([*met, part]):
                unmet = f"has {print_expression(tests[n_tests - 1])}" if passed else "is there"
                yield from passed
                yield Step(f"no {'such ' * bool(passed)}row {unmet}", None)
                return
            passed = self._solution([*met, part], [part])

    def _solution(self, tests: Sequence[Condition], shown: Sequence[Condition]) -> tuple[Step, ...]:
        variables, rows = self._values(tests)
        return tuple(
            Step(
                print_expression(test),
                True,
                self._read(test, variables, rows.get(test, {})),
                self.aggregates(test),
            )
            for test in shown
        )

    def _values(self, tests: Sequence[Condition]) -> tuple[Case, dict[Condition, Case]]:
        """In the first solution, the value of each variable, and the row that each atom matched."""
        body = self._query(tests).body if tests else ()
        found = witness(body, self._joiner.related, self._row, 0)
        variables: Case = {}
        rows: dict[Condition, Case] = {}
        written = (test for test in tests if isinstance(test, Atom))
        lowered = (literal for literal in body if isinstance(literal, query.Atom))
        for test, atom in zip(written, lowered, strict=False):
            declared = self._lowered.relation(atom)
            for column, term in self._lowered.terms(atom).items():
                if isinstance(term, query.Variable):
                    variables[str(term)] = _typed(found.values.get(term), declared.kind(column))
            if atom in found.rows:
                relation = self._joiner.related.resolve(atom)[0]
                keys = (int(column[found.rows[atom]]) for column in relation.keys)
                cells = (None if key == GAP else self._joiner.texts.value(key) for key in keys)
                rows[test] = {
                    column: _typed(cell, declared.kind(column))
                    for column, cell in zip(relation.columns, cells, strict=True)
                }
        return variables, rows

    def _read(self, test: Condition, variables: Case, row: Case) -> Case:
        values: Case = {}
        for node in walk(test):
            match node:
                case Name(name):
                    values[name] = self._row.cells[name].value(0)
                case Variable(name) if f"?{name}" in variables:
                    values[f"?{name}"] = variables[f"?{name}"]
                case Field(name) if name in row:
                    values[name] = row[name]
        return values


def _in_order(tests: Sequence[Condition]) -> Iterator[Condition]:
    """Each test as soon as its variables have values, and first the atoms that have a key."""
    waiting, known = list(tests), set[str]()
    shared = {name for test in tests if isinstance(test, Atom) for name in _bound_by(test)}

    def delay(test: Condition) -> int:
        own = _bound_by(test) if isinstance(test, Atom) else set()
        if not (variables_in(test) & shared) - own <= known:
            return 3
        has_key = own & known or any(isinstance(node, Name) for node in walk(test))
        return 0 if not isinstance(test, Atom) else 1 if has_key else 2

    while waiting:
        test = min(waiting, key=delay)
        if delay(test) == 3:  # These atoms test each other's variables, so none can go first.
            yield And(tuple(waiting))
            return
        waiting.remove(test)
        known |= variables_in(test) & shared
        yield test


def _bound_by(atom: Atom) -> set[str]:
    terms = (each for each in atom.arguments if not isinstance(each, Condition))
    return {name for term in terms for name in variables_in(term)}


def _typed(cell: str | float | None, kind: Kind | None) -> Value | None:
    if kind is Kind.BOOLEAN and cell is not None:
        return cell == "true"
    return typed_value(cell, kind) if kind is Kind.DATE and isinstance(cell, float) else cell
