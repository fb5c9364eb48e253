"""From relational tests as they are written to queries, with their types checked on the way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from symrules import rules
from symrules.errors import RuleError, quoted, suggestion
from symrules.language import core
from symrules.language.inference import kind_of_value
from symrules.language.printer import print_expression
from symrules.language.relation_names import (
    Relations,
    bindings,
    is_positional,
    relation_of,
    spare_name,
    variables_in,
)
from symrules.language.words import HOLDS, backticked, print_name
from symrules.relations import query
from symrules.schema import Kind, to_days

MAX_ATOMS = 100  # in one query; joins recurse on them, within Python's stack

# An operand with its type. That of a column which names entities is None.
Typed = tuple[query.Operand, Kind | None]


def connected(tests: Sequence[rules.Condition]) -> list[list[rules.Condition]]:
    """The tests of a conjunction, grouped by the variables that its atoms give values to."""
    if not (shared := _bound_by(tests)):
        return [[test] for test in tests]
    groups: list[tuple[set[str], list[int]]] = []
    for position, test in enumerate(tests):
        names, positions = variables_in(test) & shared, [position]
        for other in [group for group in groups if group[0] & names] if names else ():
            groups.remove(other)
            names, positions = names | other[0], other[1] + positions
        groups.append((names, positions))
    return [[tests[at] for at in group] for group in sorted(sorted(ats) for _, ats in groups)]


def separate_tests(condition: rules.Condition) -> list[rules.Condition]:
    """The conjuncts, with those that share variables as one, so that each can stand alone."""
    return [rules.all_of(group) for group in connected(rules.conjuncts(condition))]


def refuse_split_variables(tests: Sequence[rules.Condition], known: set[str]) -> None:
    """A variable that only the branches of an `or` give a value has none outside them."""
    if not (choices := [test for test in tests if isinstance(test, rules.Or)]):
        return
    known, used = known | _bound_by(tests), list(map(variables_in, tests))
    for test in choices:
        for name in sorted(variables_in(test) - known):
            if sum(name in each for each in used) > 1:
                message = (
                    f'?{name} gets its value inside "or"; move its other tests into each branch'
                )
                raise RuleError(message, test.operands[0].at)


def unsafe(variable: rules.Variable) -> RuleError:
    message = (
        f"no relation gives ?{variable.name} a value here; "
        f'put it in an atom that is joined to this test by "and", outside any "not"'
    )
    return RuleError(message, variable.at)


def _bound_by(tests: Sequence[rules.Condition]) -> set[str]:
    arguments = (each for test in tests if isinstance(test, rules.Atom) for each in test.arguments)
    terms = (each.term if isinstance(each, rules.Binding) else each for each in arguments)
    return {term.name for term in terms if isinstance(term, rules.Variable)}


@dataclass
class _Visible:
    """The variables that have a value at some place, and the columns of the atom there."""

    variables: dict[str, Kind | None] = field(default_factory=dict)
    fields: dict[str, Typed] = field(default_factory=dict)


class QueryBuilder:
    """Makes one node of the core. `kind_of` types a column of the case, or raises an error."""

    def __init__(self, relations: Relations, kind_of: Callable[[rules.Name], Kind]) -> None:
        self._relations, self._kind_of = relations, kind_of
        self._columns: dict[core.Column, None] = {}
        self._names: set[str] = set()
        self._n_atoms = 0

    def exists(self, tests: Sequence[rules.Condition]) -> core.Exists:
        self._names.update(*map(variables_in, tests))
        body = self._body(tests, _Visible())
        return core.Exists(query.Query(body), tuple(self._columns))

    def aggregate(self, term: rules.Aggregate) -> core.Aggregate:
        self._names |= variables_in(term)
        found, kind = self._aggregate(term, _Visible())
        return core.Aggregate(found, tuple(self._columns), kind)

    def _aggregate(self, term: rules.Aggregate, outer: _Visible) -> tuple[query.Query, Kind]:
        for name in sorted(variables_in(term) & outer.variables.keys()):
            message = f"an aggregate sees the case, but not ?{name} from outside; join inside it"
            raise RuleError(message, term.at)
        tests, visible = rules.conjuncts(term.body), _Visible()
        if not any(isinstance(test, rules.Atom) for test in tests):
            raise RuleError(f'"{term.function}" needs a relation whose rows it takes', term.at)
        body = self._body(tests, visible, term.over)
        if term.over is None:
            return query.Query(body, term.function), Kind.NUMBER
        over, kind = self._ordered(term.over, visible)
        if not isinstance(over, query.Variable):
            raise RuleError(f"{print_expression(term.over)} has one value here already", term.at)
        if kind is Kind.DATE and term.function == "sum":
            raise RuleError("dates have no sum; use min, max or mean", term.at)
        return query.Query(body, term.function, over), kind

    def _body(
        self,
        tests: Sequence[rules.Condition],
        visible: _Visible,
        over: rules.Field | rules.Variable | None = None,
    ) -> query.Body:
        """`visible` gains the variables that the atoms bind, and the field to aggregate `over`."""
        refuse_split_variables(tests, set(visible.variables))
        atoms = {at: test for at, test in enumerate(tests) if isinstance(test, rules.Atom)}
        relations = {at: relation_of(atom, self._relations) for at, atom in atoms.items()}
        for at, atom in atoms.items():
            for binding in bindings(atom, relations[at]):
                if isinstance(binding.term, rules.Variable):
                    name, kind = binding.term.name, _kind(relations[at], binding)
                    if not _is_ordered(known := visible.variables.get(name)):
                        visible.variables[name] = kind or known
        owner = _owner(over, relations) if isinstance(over, rules.Field) else None
        body: list[query.Literal] = []
        for at, test in enumerate(tests):
            if at not in atoms:
                body += self._test(test, visible)
                continue
            inside = _Visible(visible.variables)
            body += self._atom(atoms[at], relations[at], inside, over if at == owner else None)
            if at == owner:
                visible.fields = inside.fields
        return tuple(body)

    def _atom(
        self,
        atom: rules.Atom,
        relation: rules.Relation,
        visible: _Visible,
        over: rules.Expression | None,
    ) -> Iterator[query.Literal]:
        self._n_atoms += 1
        if self._n_atoms > MAX_ATOMS:
            raise RuleError(f"this joins more than {MAX_ATOMS} atoms, which is the limit", atom.at)
        given = bindings(atom, relation)
        tests = [each for each in atom.arguments if isinstance(each, rules.Condition)]
        if not is_positional(atom) and len(given) + len(tests) < len(atom.arguments):
            example = f"{print_name(relation.columns[0].name)}: ..."
            message = f"name the column of every argument, as in {example}, or of none"
            raise RuleError(message, atom.at)
        if atom.is_closure and (len(given) != 2 or tests):
            name = print_name(atom.relation)
            message = f"a closure takes just a start and an end, as in {name}+(x, y)"
            raise RuleError(message, atom.at)
        terms: dict[str, query.Term] = {}
        for binding in given:
            if binding.column in terms:
                raise RuleError(f"{quoted(binding.column)} is given twice; keep one", binding.at)
            if atom.is_closure or not isinstance(binding.term, rules.Anything):
                terms[binding.column] = self._argument(binding, relation, visible)
        nodes = [node for each in (*tests, *filter(None, [over])) for node in rules.walk(each)]
        for node in nodes:
            if isinstance(node, rules.Atom):
                raise RuleError('an atom cannot hold another; join the two by "and"', node.at)
            if isinstance(node, rules.Field):
                if node.name not in terms:
                    terms[node.name] = self._fresh(node.name)
                visible.fields[node.name] = terms[node.name], relation.kind(node.name)
        filters = []
        for test in tests:
            self._refuse_unclear_word(test, relation)
            for literal in self._test(test, visible):
                match test, literal:
                    case (
                        rules.Compare(rules.Field(name)),
                        query.OneOf(query.Variable(), (value,), False),
                    ) if nodes.count(rules.Field(name)) == 1 and all(
                        each.column != name for each in given
                    ):
                        terms[name] = query.Constant(value)  # An index can then find the rows.
                    case _:
                        filters.append(literal)
        names = tuple(column.name for column in relation.columns)
        if len(self._relations[atom.relation]) > 1:
            yield query.Atom(atom.relation, tuple(map(terms.get, names)), None, atom.is_closure)
        else:
            names = tuple(name for name in names if name in terms)
            yield query.Atom(atom.relation, tuple(map(terms.get, names)), names, atom.is_closure)
        yield from filters

    def _fresh(self, name: str) -> query.Variable:
        return query.Variable(spare_name(name, self._names))

    def _argument(
        self, binding: rules.Binding, relation: rules.Relation, visible: _Visible
    ) -> query.Term:
        term, column = binding.term, rules.Field(binding.column)
        if isinstance(term, rules.Anything):
            return self._fresh(binding.column)
        if isinstance(term, rules.Constant):
            return query.Constant(_value(term, column, _kind(relation, binding)))
        if not isinstance(term, rules.Name | rules.Variable):
            message = "an argument is a column, a variable, a value or _; test the rest separately"
            raise RuleError(message, term.at)
        operand, kind = self._operand(term, visible)
        _refuse_mismatch(column, _kind(relation, binding), term, kind)
        assert isinstance(operand, query.Term)
        return operand

    def _refuse_unclear_word(self, test: rules.Condition, relation: rules.Relation) -> None:
        """After `=` a bare word is a value, which is rarely meant where a column could be."""
        for node in rules.walk(test):
            match node:
                case rules.Compare(rules.Field(name), "=" | "!=", rules.Constant() as value):
                    word = value.category
                    is_column = any(column.name == word for column in relation.columns)
                    if (
                        value.is_bare
                        and isinstance(value.value, str)
                        and (is_column or relation.kind(name) is None)
                    ):
                        start = f"{print_name(name)} {node.comparison}"
                        raise RuleError(
                            f"{quoted(word)} may be a column or a value; write {start} "
                            f"{backticked(word)} for the column, or {start} {quoted(word)} "
                            "for the value",
                            value.at,
                        )

    def _test(self, test: rules.Condition, visible: _Visible) -> query.Body:
        match test:
            case rules.Compare():
                return (self._comparison(test, visible),)
            case rules.Between():
                return tuple(self._comparison(half, visible) for half in test.halves)
            case rules.Member(term, values, negated):
                return (self._membership(term, values, negated, visible),)
            case rules.Missing(term, negated):
                operand, _ = self._operand(term, visible)
                is_known = (query.Comparison(operand, "=", operand),)
                return is_known if negated else (query.Not(is_known),)
            case rules.Not(operand):
                inner = replace(visible, variables=dict(visible.variables))
                return (query.Not(self._body(rules.conjuncts(operand), inner)),)
            case rules.Or(operands):  # Some branch holds: it is not so that none does.
                return (query.Not(tuple(self._test(rules.Not(o), visible)[0] for o in operands)),)
            case rules.And(operands):
                return self._body(operands, visible)
        message = f"{print_expression(test)} cannot stand inside a relational test; move it outside"
        raise RuleError(message, test.at)

    def _comparison(self, test: rules.Compare, visible: _Visible) -> query.Literal:
        left, comparison, right = test.left, test.comparison, test.right
        if isinstance(left, rules.Constant):
            left, comparison, right = right, core.MIRRORED[comparison], left
        is_equality = comparison in ("=", "!=")
        if is_equality and isinstance(right, rules.Constant):
            return self._membership(left, (right,), comparison == "!=", visible)
        read = self._operand if is_equality else self._ordered
        first, kind = read(left, visible)
        if isinstance(right, rules.Constant):
            return query.Comparison(first, comparison, query.Constant(_value(right, left, kind)))
        second, other_kind = read(right, visible)
        _refuse_mismatch(left, kind, right, other_kind)
        return query.Comparison(first, comparison, second)

    def _membership(
        self, term: rules.Term, values: Sequence[rules.Constant], negated: bool, visible: _Visible
    ) -> query.Literal:
        operand, kind = self._operand(term, visible)
        typed = tuple(_value(value, term, kind) for value in values)
        if isinstance(operand, query.Term):
            return query.OneOf(operand, typed, negated)
        if len(typed) > 1:
            raise RuleError('inside a relational test, "in" takes a column or a variable', term.at)
        return query.Comparison(operand, "!=" if negated else "=", query.Constant(typed[0]))

    def _ordered(self, term: rules.Term, visible: _Visible) -> tuple[query.Operand, Kind]:
        operand, kind = self._operand(term, visible)
        if kind is None:
            raise RuleError(
                f"{print_expression(term)} names entities, which have no order; if it holds "
                'numbers or dates, give its column that type in the "relation" line',
                term.at,
            )
        if not kind.is_ordered:
            message = f"{print_expression(term)} is {HOLDS[kind]}, which has no order"
            raise RuleError(message, term.at)
        return operand, kind

    def _operand(self, term: rules.Term, visible: _Visible) -> Typed:
        match term:
            case rules.Variable(name):
                if name not in visible.variables:
                    raise unsafe(term)
                return query.Variable(name), visible.variables[name]
            case rules.Field(name):
                return visible.fields[name]
            case rules.Name(name):
                try:
                    kind = self._kind_of(term)
                except RuleError as error:
                    raise self._nearest(term, error) from None
                self._columns[core.Column(name, kind)] = None
                return query.CaseColumn(name), kind
            case rules.Constant(value):
                kind = kind_of_value(value)
                return query.Constant(_value(term, term, kind)), kind
            case rules.Aggregate():
                return self._aggregate(term, visible)
            case rules.Arithmetic(left, "+", rules.Constant(float()) as right):
                return self._operand(
                    replace(term, operation="-", right=rules.negated(right)), visible
                )
            case rules.Arithmetic(left, "-", right):
                first, kind = self._ordered(left, visible)
                second, other = self._ordered(right, visible)
                if (kind, other) == (Kind.NUMBER, Kind.DATE):
                    raise RuleError("a date cannot be taken from a number", term.at)
                if isinstance(first, query.Term) and isinstance(second, query.Term):
                    return query.Difference(first, second), Kind.NUMBER if kind is other else kind
        message = "inside a relational test, arithmetic is limited to one difference, such as a - b"
        raise RuleError(message, term.at)

    def _nearest(self, name: rules.Name, error: RuleError) -> RuleError:
        """An unknown name may be a slip for a column of a relation, too."""
        columns = (c.name for each in self._relations.values() for r in each for c in r.columns)
        hint = suggestion(name.name, (column for column in columns if column != name.name))
        if error.message.startswith("no column") and "did you mean" in hint:
            return RuleError(f"no column {quoted(name.name)}{hint}", name.at)
        return error


def _is_ordered(kind: Kind | None) -> bool:
    return kind is not None and kind.is_ordered


def _kind(relation: rules.Relation, binding: rules.Binding) -> Kind | None:
    names = [column.name for column in relation.columns]
    if binding.column not in names:
        message = f"the relation {quoted(relation.name)} has no column {quoted(binding.column)}"
        raise RuleError(message + suggestion(binding.column, names), binding.at)
    return relation.kind(binding.column)


def _owner(over: rules.Field, relations: dict[int, rules.Relation]) -> int:
    """The position of the one atom that has a column."""
    names = {at: [column.name for column in each.columns] for at, each in relations.items()}
    owners = [at for at in names if over.name in names[at]]
    if len(owners) > 1:
        message = f"several atoms have the column {quoted(over.name)}; use a variable"
        raise RuleError(message, over.at)
    if not owners:
        hint = suggestion(over.name, (name for each in names.values() for name in each))
        raise RuleError(f"no relation here has the column {quoted(over.name)}{hint}", over.at)
    return owners[0]


def _value(constant: rules.Constant, term: rules.Term, kind: Kind | None) -> str | float:
    """A literal as a value of the term that it is compared with."""
    value, given = constant.value, kind_of_value(constant.value)
    if kind is None or kind is Kind.TEXT:
        is_number = kind is None and print_expression(rules.Constant(value)) == constant.category
        return value if is_number and isinstance(value, float) else constant.category
    if given is not kind:
        raise _mismatch(term, kind, constant, given)
    if isinstance(value, datetime):
        return to_days(value)
    return constant.number if kind is Kind.NUMBER else constant.category


def _refuse_mismatch(
    term: rules.Term, kind: Kind | None, other: rules.Term, other_kind: Kind | None
) -> None:
    """Keys match across text and numbers, as "7" does 7. A date matches only a date."""
    if kind and other_kind and (kind is Kind.DATE) != (other_kind is Kind.DATE):
        raise _mismatch(term, kind, other, other_kind)


def _mismatch(term: rules.Term, kind: Kind, other: rules.Term, other_kind: Kind) -> RuleError:
    first, second = print_expression(term), print_expression(other)
    return RuleError(f"{first} is {HOLDS[kind]}, but {second} is {HOLDS[other_kind]}", other.at)
