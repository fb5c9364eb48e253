"""Queries on related data as the goals of a clause. prolog/engine/joins.pl has what they call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from symrules.engines.prolog import terms
from symrules.engines.prolog.layout import COMPARISONS, clause, grouped, negation
from symrules.engines.prolog.predicates import relation_predicate
from symrules.errors import RuleError, quoted
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.relations import query
from symrules.relations.keys import Texts
from symrules.schema import Kind, category_key

Place = tuple[str, str]  # a relation's name, and one of its columns


class Constants:
    """The one term for each key that a program's queries name, however they spell it."""

    def __init__(self, program: Program) -> None:
        self._texts = Texts()
        parts = (part for each in lower(program).queries for part in query.with_inner(each))
        for literal in (each for part in parts for each in query.literals(part.body)):
            values = literal.values if isinstance(literal, query.OneOf) else ()
            found = (each for each in query.terms([literal]) if isinstance(each, query.Constant))
            for value in (*values, *(constant.value for constant in found)):
                self._texts.key(value)
        self.atoms = {category_key(text): terms.atom(text) for text in self._texts.spellings}

    def value(self, value: str | float) -> str | float:
        return self._texts.value(self._texts.key(value))

    def term(self, value: str | float) -> str:
        return terms.value(self.value(value))


@dataclass
class _Bound:
    """What the goals so far have settled. Goals under a negation work on a `copy`.

    `names` has the Prolog variable of each variable, and of each case column as a key; `values`
    that of each case column as it is. `origins` has the column that gave each variable its value.
    """

    names: dict[query.Term, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    origins: dict[query.Term, Place] = field(default_factory=dict)
    numbers: set[str] = field(default_factory=set)

    def copy(self) -> _Bound:
        return _Bound({**self.names}, {**self.values}, {**self.origins}, {*self.numbers})


class GoalWriter:
    """`variable` gives a new Prolog variable for a name, and `call` a goal on the case."""

    def __init__(
        self, program: Program, variable: Callable[[str], str], call: Callable[..., str]
    ) -> None:
        self.program, self._lowered = program, lower(program)
        self._variable, self._call, self._constants = variable, call, Constants(program)

    def exists(self, found: query.Query, values: dict[str, str], once: bool) -> list[str]:
        """`values` has the variable of each column that is fetched already, and gains the rest."""
        bound = _Bound(values=values)
        fetches = self._fetches(found.body, bound)
        goals = self._body(found.body, bound)
        return [*fetches, grouped("once(", goals, ")")] if once else [*fetches, *goals]

    def aggregate(self, found: query.Query, result: str) -> list[str]:
        """A missing key leaves no rows, so the case's columns are fetched inside."""
        bound = _Bound()
        goals = self._fetches(found.body, bound) + self._body(found.body, bound, found.over)
        if found.over is None:
            return [grouped("aggregate_all(count, ", goals, f", {result})")]
        number, numbers = self._number(found.over, goals, bound), self._variable("numbers")
        collect = grouped(f"findall({number}, ", goals, f", {numbers})")
        return [collect, f"symrules_aggregate({found.aggregate}, {numbers}, {result})"]

    def edge_clauses(self) -> Iterator[str]:
        """`symrules_edge/3` for each closure. A gap is no node."""
        closures = (atom for atom in self._lowered.atoms if atom.is_closure)
        for name, atom in {self._closure(atom): atom for atom in closures}.items():
            ends = query.Variable("from"), query.Variable("to")
            bound, step = _Bound(), query.Atom(atom.relation, ends, atom.columns)
            goals = self._atom(step, bound, Counter(ends * 2))
            start, end = (bound.names[each] for each in ends)
            goals += f"symrules_known({start})", f"symrules_known({end})"
            yield clause(f"symrules_edge({name}, {start}, {end})", goals)

    def _fetches(self, body: query.Body, bound: _Bound) -> list[str]:
        """Goals for the case's columns, so that no row of a join repeats them."""
        goals = []
        for literal in (each for each in body if not isinstance(each, query.Not)):
            for term, is_key in _uses(literal):
                if not isinstance(term, query.CaseColumn):
                    continue
                name = terms.atom(term.name)
                if is_key and self.program.column(term.name).kind is not Kind.DATE:
                    if term not in bound.names:
                        bound.names[term] = self._variable(term.name)
                        goals.append(self._call("symrules_key", name, bound.names[term]))
                elif term.name not in bound.values:
                    bound.values[term.name] = self._variable(term.name)
                    goals.append(self._call("value", name, bound.values[term.name]))
        return goals

    def _body(
        self, body: query.Body, bound: _Bound, over: query.Variable | None = None
    ) -> list[str]:
        goals: list[str] = []
        uses = Counter(query.terms([*body, over]))
        for literal in query.ordered(body, query.variables(bound.names)):
            match literal:
                case query.Atom():
                    goals += self._atom(literal, bound, uses)
                case query.Not(inner):
                    own = bound.copy()
                    goals.append(negation(self._fetches(inner, own) + self._body(inner, own)))
                case query.OneOf():
                    goals += self._membership(literal, bound)
                case query.Comparison():
                    goals += self._comparison(literal, bound)
        return goals

    def _atom(self, atom: query.Atom, bound: _Bound, uses: Counter[query.Term]) -> list[str]:
        relation, given = self._lowered.relation(atom), self._lowered.terms(atom)
        if atom.is_derived and not self._is_bound(given.get(relation.columns[0].name), bound):
            message = f"the first argument of {quoted(atom.relation)} must come from another atom"
            raise RuleError(message, relation.at)
        before: list[str] = []
        after: list[str] = []
        arguments = []
        for column in relation.columns:
            term, place = given.get(column.name), (relation.name, column.name)
            if term is None and atom.is_closure:
                continue
            was_bound = self._is_bound(term, bound)
            if term is None or not (was_bound or uses[term] > 1):
                arguments.append("_")
                continue
            if not was_bound:
                bound.names[term], bound.origins[term] = self._variable(str(term)), place
            text = self._key(term, bound)
            if atom.is_closure:
                arguments.append(text)
                continue
            if was_bound and bound.origins.get(term) == place:
                before.append(f"symrules_known({text})")  # A gap must not join to its own row.
            if column.kind is Kind.DATE:
                arguments.append(self._variable(f"{column.name} cell"))
                (before if was_bound else after).append(f"symrules_days({arguments[-1]}, {text})")
            elif column.kind is Kind.NUMBER and isinstance(term, query.Constant):
                arguments.append(self._variable(column.name))
                after.append(f"symrules_same({arguments[-1]}, {text})")
            else:
                arguments.append(text)
        return [*before, *self._calls(atom, arguments), *after]

    def _calls(self, atom: query.Atom, arguments: list[str]) -> list[str]:
        first, rest = arguments[0], ", ".join(arguments[1:])
        if atom.is_closure:
            return [f"symrules_path({self._closure(atom)}, {first}, {rest})"]
        if atom.relation == query.MEMBER:
            return [f"is_list({first})", f"member({rest}, {first})"]
        if atom.is_derived:
            return [f"{terms.operand(first)} = {terms.atom(atom.relation[1:])}({rest})"]
        name = relation_predicate(self.program, atom.relation, len(arguments))
        return [f"{terms.atom(name)}({', '.join(arguments)})"]

    def _closure(self, atom: query.Atom) -> str:
        """A closure is known by its relation and, in a wider one, by its two columns."""
        name, columns = terms.atom(atom.relation), self._lowered.terms(atom)
        is_whole = len(self._lowered.relation(atom).columns) == 2
        return name if is_whole else f"{name}({', '.join(map(terms.atom, columns))})"

    def _membership(self, test: query.OneOf, bound: _Bound) -> list[str]:
        item, values = self._key(test.term, bound), list(map(self._constants.term, test.values))
        if not all(isinstance(self._constants.value(value), str) for value in test.values):
            goal = f"symrules_among({item}, [{', '.join(values)}])"
        elif len(values) > 1:
            goal = f"memberchk({item}, [{', '.join(values)}])"
        else:
            goal = f"{terms.operand(item)} == {terms.operand(values[0])}"
        return [f"symrules_known({item})", negation([goal])] if test.is_negated else [goal]

    def _comparison(self, test: query.Comparison, bound: _Bound) -> list[str]:
        goals: list[str] = []
        sides = test.left, test.right
        if test.operator not in ("=", "!="):
            left, right = (self._number(side, goals, bound) for side in sides)
            return [*goals, f"{left} {COMPARISONS[test.operator]} {right}"]
        left, right = (
            self._key(side, bound)
            if isinstance(side, query.Term)
            else self._number(side, goals, bound)
            for side in sides
        )
        goals += (f"symrules_known({each})" for each in dict.fromkeys([left, right]))
        same = f"symrules_same({left}, {right})"
        return [*goals, same if test.operator == "=" else negation([same])]

    def _is_bound(self, term: query.Term | None, bound: _Bound) -> bool:
        return term is not None and (not isinstance(term, query.Variable) or term in bound.names)

    def _key(self, term: query.Term, bound: _Bound) -> str:
        if isinstance(term, query.Constant):
            return self._constants.term(term.value)
        return bound.names.get(term) or bound.values[term.name]

    def _number(self, operand: query.Operand, goals: list[str], bound: _Bound) -> str:
        """A variable or a constant, after any goals that bind it or make sure of a number."""
        match operand:
            case query.Constant(value):
                return terms.value(value)
            case query.CaseColumn(name):
                return bound.values[name]
            case query.Variable():
                if (name := bound.names[operand]) not in bound.numbers:
                    bound.numbers.add(name)
                    goals.append(f"number({name})")
                return name
            case query.Difference():
                left = self._number(operand.left, goals, bound)
                right = self._number(operand.right, goals, bound)
                result = self._variable("difference")
                subtrahend = f"({right})" if right[0] == "-" else right
                goals.append(f"calculate(float({left}) - {subtrahend}, {result})")
                return result
        goals += self.aggregate(operand, result := self._variable(str(operand.aggregate)))
        return result


def _uses(literal: query.Literal) -> Iterator[tuple[query.Term, bool]]:
    """Each term of a literal, and whether it is matched as a key there or else is a number."""
    if not isinstance(literal, query.Comparison):
        yield from ((term, True) for term in query.terms([literal]))
        return
    for side in (literal.left, literal.right):
        is_key = literal.operator in ("=", "!=") and isinstance(side, query.Term)
        yield from ((term, is_key) for term in query.terms([side]))
