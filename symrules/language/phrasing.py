"""From the queries that a search found to tests as a person would write them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from symrules import rules
from symrules.errors import quoted
from symrules.language.relation_names import spare_name
from symrules.language.words import is_bare, print_number
from symrules.relations import query
from symrules.relations.relation import Related, Relation
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Reading, from_days

MAX_POSITIONAL = 3  # columns; in a wider atom, a reader loses track of which is which

Place = tuple[Relation, int]  # a column of a relation
Tested = query.Comparison | query.OneOf


class Phrasing:
    """The `expression` for each of some queries, and the `declarations` that they need.

    `columns` are those of the cases. Join the expressions of two queries by `all_apart`.
    """

    def __init__(
        self, queries: Iterable[query.Query], related: Related, columns: Iterable[Column]
    ) -> None:
        self._related = related
        self._case_kinds = {column.name: column.kind for column in columns}
        self._joined: set[Place] = set()
        self._tested: set[Place] = set()
        self._ordered: set[Place] = set()
        self._hints: dict[Place, str] = {}
        self._used: dict[Relation, None] = {}
        for each in queries:
            for part in query.with_inner(each):
                self._note_uses(part)
        self._declared = {relation: self._declaration(relation) for relation in self._used}

    def declarations(self, expressions: Iterable[rules.Expression]) -> list[rules.Relation]:
        """The `relation` lines for the atoms in these expressions."""
        nodes = (node for expression in expressions for node in rules.walk(expression))
        names = {node.relation for node in nodes if isinstance(node, rules.Atom)}
        return [each for each in self._declared.values() if each.name in names]

    def expression(self, found: query.Query) -> rules.Condition | rules.Term:
        """A condition or, for an aggregate, a term."""
        return _Phrase(self, found, set()).expression()

    def _places(self, body: query.Body) -> Iterator[tuple[Place, query.Term]]:
        for atom in query.atoms(body):
            relation, terms = self._related.resolve(atom)
            self._used[relation] = None
            yield from (((relation, at), term) for at, term in terms.items())

    def _note_uses(self, found: query.Query) -> None:
        places = list(self._places(found.body))
        occurrences = Counter(term for _, term in places)
        ordered: set[query.Term | None] = {found.over}
        tested: set[query.Term] = set()
        for test in query.literals(found.body):
            if isinstance(test, query.Comparison | query.OneOf):
                terms = set(query.terms([test]))
                if isinstance(test, query.OneOf):
                    tested |= terms
                elif test.operator not in ("=", "!=") or _has(test, query.Difference, query.Query):
                    ordered |= terms
                elif _has(test, query.Constant):
                    tested |= terms
                else:
                    occurrences.update(terms)
        for place, term in places:
            if isinstance(term, query.Constant) or term in tested:
                self._tested.add(place)
            if isinstance(term, query.Variable) and term in ordered:
                self._ordered.add(place)
            if isinstance(term, query.CaseColumn) or occurrences[term] > 1:
                self._joined.add(place)
            if not isinstance(term, query.Constant):
                self._hints.setdefault(place, term.name)

    def _declaration(self, relation: Relation) -> rules.Relation:
        columns, entities, taken = [], set(), set[str]()
        for at, (name, kind) in enumerate(zip(relation.columns, relation.kinds, strict=True)):
            place = relation, at
            if relation.is_facts:
                name = spare_name(_word(self._hints.get(place, "value")), taken)
            reading = relation.readings[at] if relation.readings else Reading()
            # Read as text, a key such as "1,234" would no longer be the number that it was.
            may_name = kind in (Kind.TEXT, Kind.INTEGER) and reading.convention is None
            if place in self._ordered:
                kind = kind if kind.is_ordered else Kind.NUMBER
            elif may_name and place in self._joined - self._tested:
                entities.add(name)
                kind = Kind.TEXT
            categories = BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else ()
            columns.append(Column(name, kind, categories, reading=reading))
        return rules.Relation(relation.name, tuple(columns), frozenset(entities))


class _Phrase:
    """Writes one query. A test moves into its atom, where it needs no variable."""

    def __init__(self, phrasing: Phrasing, found: query.Query, taken: set[str]) -> None:
        self.phrasing, self.query, self.taken = phrasing, found, taken
        self.uses = Counter(query.terms([*found.body, found.over]))
        self.names: dict[query.Term, str] = {}
        self.kinds: dict[query.Operand, Kind | None] = {}
        for (relation, at), term in phrasing._places(found.body):
            declared = phrasing._declared[relation]
            if not ((known := self.kinds.get(term)) and known.is_ordered):
                self.kinds[term] = declared.kind(declared.columns[at].name) or known
        self.over: rules.Field | None = None

    def expression(self) -> rules.Condition | rules.Term:
        body, function, over = self._body(self.query.body), self.query.aggregate, self.query.over
        if function is None:
            return body
        return rules.Aggregate(
            function, self.over or (self._variable(over) if over else None), body
        )

    def _body(self, body: query.Body) -> rules.Condition:
        inside: dict[int, list[Tested]] = {}
        rest = []
        for position, literal in enumerate(body):
            hosts = (at for at, atom in enumerate(body) if self._fits(literal, atom))
            if (host := next(hosts, None)) is None:
                rest.append(position)
            elif isinstance(literal, Tested):
                inside.setdefault(host, []).append(literal)
        is_alone = body is self.query.body and len(rest) == 1
        return rules.all_of(self._literal(body[at], inside.get(at, []), is_alone) for at in rest)

    def _literal(self, literal: query.Literal, tests: list[Tested], alone: bool) -> rules.Condition:
        if isinstance(literal, query.Atom):
            return self._atom(literal, tests, alone)
        if isinstance(literal, query.Not):
            return rules.Not(self._body(literal.body))
        return self._test(literal, {})

    def _fits(self, test: query.Literal, atom: query.Literal) -> bool:
        if not (isinstance(test, Tested) and isinstance(atom, query.Atom)):
            return False
        if atom.columns is None or atom.is_closure or _has(test, query.Query):
            return False
        own = self.phrasing._related.resolve(atom)[0].columns
        terms = query.terms([test])
        is_hidden = any(isinstance(t, query.CaseColumn) and t.name in own for t in terms)
        return not is_hidden and set() < query.variables([test]) <= query.variables([atom])

    def _atom(self, atom: query.Atom, tests: list[Tested], is_alone: bool) -> rules.Atom:
        relation, terms = self.phrasing._related.resolve(atom)
        declared = self.phrasing._declared[relation]
        names = [column.name for column in declared.columns]
        fields = {term: names[at] for at, term in terms.items() if isinstance(term, query.Variable)}
        inside = Counter(query.terms(tests))
        over = self.query.over
        if over and is_alone and atom.columns is not None and not atom.is_closure:
            self.over = rules.Field(fields[over])
            inside[over] += 1
        given: dict[str, rules.Expression] = {}
        for at, term in terms.items():
            if isinstance(term, query.Constant):
                given[names[at]] = self._constant(term.value, declared.kind(names[at]))
            elif isinstance(term, query.CaseColumn) or self.uses[term] > 1 + inside[term]:
                given[names[at]] = self._operand(term, {})
            elif atom.is_closure:
                given[names[at]] = rules.Anything()
        is_narrow = len(given) == len(names) <= MAX_POSITIONAL and not (tests or self.over)
        if atom.columns is None or is_narrow or not (given or tests):
            in_order = tuple(given.get(name, rules.Anything()) for name in names)
            return rules.Atom(atom.relation, in_order, atom.is_closure)
        joins: list[rules.Expression] = []
        filters: list[rules.Expression] = []
        for name, value in given.items():
            if isinstance(value, rules.Constant) and not atom.is_closure:
                filters.append(rules.Compare(rules.Field(name), "=", self._plain(value, names)))
            else:
                joins.append(rules.Binding(name, value))
        filters += (self._test(test, fields, names) for test in tests)
        return rules.Atom(atom.relation, (*joins, *filters), atom.is_closure)

    def _test(
        self, test: Tested, fields: dict[query.Variable, str], own: Iterable[str] = ()
    ) -> rules.Condition:
        if isinstance(test, query.OneOf):
            term = self._operand(test.term, fields)
            values = tuple(self._constant(value, self._kind(test.term)) for value in test.values)
            if len(values) > 1:
                return rules.Member(term, values, test.is_negated)
            return rules.Compare(
                term, "!=" if test.is_negated else "=", self._plain(values[0], own)
            )
        left = self._operand(test.left, fields, self._kind(test.right))
        right = self._operand(test.right, fields, self._kind(test.left))
        if isinstance(right, rules.Constant):
            right = self._plain(right, own)
        return rules.Compare(left, test.operator, right)

    def _operand(
        self, operand: query.Operand, fields: dict[query.Variable, str], kind: Kind | None = None
    ) -> rules.Term:
        """`kind` is the type that a constant takes."""
        match operand:
            case query.Variable():
                return (
                    rules.Field(fields[operand]) if operand in fields else self._variable(operand)
                )
            case query.CaseColumn(name):
                return rules.Name(name)
            case query.Constant(value):
                return self._constant(value, kind)
            case query.Difference(left, right):
                first = self._operand(left, fields, self._kind(right))
                return rules.Arithmetic(first, "-", self._operand(right, fields, Kind.NUMBER))
        term = _Phrase(self.phrasing, operand, self.taken).expression()
        assert isinstance(term, rules.Aggregate)
        return term

    def _kind(self, operand: query.Operand) -> Kind | None:
        match operand:
            case query.CaseColumn(name):
                return self.phrasing._case_kinds[name]
            case query.Difference(left, right):
                is_date = self._kind(left) is Kind.DATE and self._kind(right) is not Kind.DATE
                return Kind.DATE if is_date else Kind.NUMBER
            case query.Query(over=over):
                return _Phrase(self.phrasing, operand, set()).kinds[over] if over else Kind.NUMBER
            case query.Constant():
                return Kind.NUMBER
        return self.kinds[operand]

    def _variable(self, variable: query.Variable) -> rules.Variable:
        if variable not in self.names:
            self.names[variable] = spare_name(_word(variable.name), self.taken)
        return rules.Variable(self.names[variable])

    def _constant(self, value: str | float, kind: Kind | None) -> rules.Constant:
        if isinstance(value, str):
            return rules.Constant(value == "true" if kind is Kind.BOOLEAN else value)
        if kind is Kind.DATE:
            with suppress(OverflowError):
                return rules.Constant(from_days(value))
        return rules.Constant(float(value), print_number(value))

    def _plain(self, constant: rules.Constant, own: Iterable[str]) -> rules.Constant:
        """A value for after `=`, where a word needs quotes only if a column has that name."""
        word = constant.value
        if isinstance(word, str) and is_bare(word) and word in {*own, *self.phrasing._case_kinds}:
            return rules.Constant(word, quoted(word))
        return constant


def _has(test: Tested, *kinds: type) -> bool:
    sides = (test.left, test.right) if isinstance(test, query.Comparison) else ()
    return any(isinstance(side, kinds) for side in sides)


def _word(name: str) -> str:
    return "_".join(re.findall(r"[^\W\d]\w*", name)) or "x"
