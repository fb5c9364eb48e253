"""The types of a file's names, and the checking of expressions against them."""

from dataclasses import dataclass, field, replace
from typing import cast

from symrules.data.cells.matching import categories_of
from symrules.errors import RuleError, quoted, suggestion
from symrules.language.inference import kind_of_value
from symrules.language.printer import print_expression
from symrules.language.queries import QueryBuilder, connected, refuse_split_variables, unsafe
from symrules.language.relation_names import Relations
from symrules.language.words import HOLDS, backticked
from symrules.rules import (
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Between,
    Compare,
    Concept,
    Condition,
    Constant,
    Field,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Term,
    Variable,
)
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind

_DATE_ARITHMETIC = {
    (Kind.DATE, "-", Kind.DATE): Kind.NUMBER,
    (Kind.DATE, "-", Kind.NUMBER): Kind.DATE,
    (Kind.DATE, "+", Kind.NUMBER): Kind.DATE,
    (Kind.NUMBER, "+", Kind.DATE): Kind.DATE,
}


@dataclass
class Scope:
    """`values` types the columns, features and derived values; `concepts` are the named tests.

    `computed` names the values that are no columns.
    """

    target_name: str
    relations: Relations = field(default_factory=dict)
    computed: set[str] = field(default_factory=set)
    values: dict[str, Column] = field(default_factory=dict)
    concepts: set[str] = field(default_factory=set)
    _categories: dict[str, frozenset[str]] = field(default_factory=dict)

    def add(self, column: Column) -> None:
        self.values[column.name] = column
        self._categories[column.name] = frozenset(column.categories)

    def kind(self, term: Term) -> Kind:
        """The type of a term; an integer is a number like any other."""
        match term:
            case Constant(value):
                return kind_of_value(value)
            case Name():
                kind = self._column(term).kind
                return Kind.NUMBER if kind is Kind.INTEGER else kind
            case Negative(operand):
                return self._computed(term, self.kind(operand), "*", Kind.NUMBER)
            case Arithmetic(left, operation, right):
                return self._computed(term, self.kind(left), operation, self.kind(right))
            case Aggregate():
                return self._queries().aggregate(term).kind
            case Variable():
                raise unsafe(term)
            case Field(name):
                raise RuleError(f"{quoted(name)} is a column only inside its atom", term.at)

    def checked(self, condition: Condition) -> Condition:
        """The condition with each literal in the type of what it is compared with."""
        match condition:
            case Compare():
                return self._comparison(condition)
            case Atom():
                self._queries().exists([condition])
            case And(operands) if self.relations:
                return replace(condition, operands=self._conjuncts(operands))
            case And(operands) | Or(operands):
                return type(condition)(tuple(map(self.checked, operands)), at=condition.at)
            case Not(operand):
                return replace(condition, operand=self.checked(operand))
            case Member(term, values):
                return replace(condition, values=tuple(self._literal(v, term) for v in values))
            case Between():
                for half in condition.halves:
                    self._comparison(half)
            case Missing(term):
                self.kind(term)
            case Concept(name) if name not in self.concepts:
                raise self._not_a_concept(condition)
        return condition

    def _conjuncts(self, tests: tuple[Condition, ...]) -> tuple[Condition, ...]:
        """Tests that share variables are checked together, and stay as they are written."""
        refuse_split_variables(tests, set())
        joined = [group for group in connected(tests) if len(group) > 1]
        for group in joined:
            self._queries().exists(group)
        done = {id(test) for group in joined for test in group}
        return tuple(test if id(test) in done else self.checked(test) for test in tests)

    def _queries(self) -> QueryBuilder:
        return QueryBuilder(self.relations, self._kind_of_column)

    def _kind_of_column(self, name: Name) -> Kind:
        if name.name in self.computed and name.name != self.target_name:
            message = f"{quoted(name.name)} is computed, and a relational test reads only columns"
            raise RuleError(message, name.at)
        return self.kind(name)

    def _column(self, name: Name) -> Column:
        if name.name in self.values:
            return self.values[name.name]
        if name.name == self.target_name:
            message = f"{quoted(name.name)} is the target, so no test may read it"
        elif name.name in self.concepts:
            message = f'{quoted(name.name)} is a test already; write it alone, or after "not"'
        else:
            message = f"no column {quoted(name.name)}{suggestion(name.name, self.values)}"
        raise RuleError(message, name.at)

    def _not_a_concept(self, concept: Concept) -> RuleError:
        name = concept.name
        if name in self.values:
            example = "= true" if self.values[name].kind is Kind.BOOLEAN else "is not missing"
            written = print_expression(concept)
            message = f"{quoted(name)} is a value, not a test; write, say, {written} {example}"
        else:
            hint = suggestion(name, sorted(self.concepts)) or "; define it, or compare it"
            message = f"no concept {quoted(name)}{hint}"
        return RuleError(message, concept.at)

    def _computed(self, term: Term, left: Kind, operation: str, right: Kind) -> Kind:
        if left is right is Kind.NUMBER:
            return Kind.NUMBER
        if (left, operation, right) in _DATE_ARITHMETIC:
            return _DATE_ARITHMETIC[left, operation, right]
        culprit = right if left is Kind.NUMBER else left
        message = f"cannot compute {print_expression(term)}, since part of it is {HOLDS[culprit]}"
        raise RuleError(message, term.at)

    def _comparison(self, test: Compare) -> Compare:
        left, right = test.left, test.right
        kind = self.kind(left)
        if not kind.is_ordered and test.comparison not in ("=", "!="):
            message = f'{print_expression(left)} is {HOLDS[kind]}, which has no order; use "in"'
            raise RuleError(message, test.at)
        if not kind.is_ordered and isinstance(right, Arithmetic | Negative):
            raise RuleError("a value with symbols in it needs double quotes", right.at)
        if isinstance(right, Constant):
            right = self._literal(right, left)
        elif isinstance(left, Constant) and test.comparison in ("=", "!="):
            left = self._literal(left, right)
        elif self.kind(right) is not kind:
            raise self._mismatch(left, right)
        unchanged = left is test.left and right is test.right
        return test if unchanged else replace(test, left=left, right=right)

    def _literal(self, constant: Constant, term: Term) -> Constant:
        """A literal as a value of the term that it is compared with."""
        kind = self.kind(term)
        if kind.is_ordered or not isinstance(term, Name):
            if kind_of_value(constant.value) is not kind:
                raise self._mismatch(term, constant)
            return constant
        category, column = constant.category, self.values[term.name]
        if self._is_no_category(category, column):
            hint = suggestion(category, column.categories)
            message = f"{quoted(column.name)} has no value {quoted(category)}"
            raise RuleError(message + (self._backtick_hint(constant) or hint), constant.at)
        value = category if kind is Kind.TEXT else category == BOOLEAN_CATEGORIES[True]
        return constant if value is constant.value else Constant(value, at=constant.at)

    def _is_no_category(self, text: str, column: Column) -> bool:
        """A partial list admits any other category, but no other spelling of one that it has."""
        if not column.categories or text in self._categories[column.name]:
            return False
        return not column.is_partial or categories_of(column.categories).find(text) is not None

    def _mismatch(self, term: Term, other: Term) -> RuleError:
        sides = (f"{print_expression(each)} is {HOLDS[self.kind(each)]}" for each in (term, other))
        return RuleError(", but ".join(sides) + self._backtick_hint(other), other.at)

    def _backtick_hint(self, term: Term) -> str:
        if isinstance(term, Constant) and term.value in self.values:
            return f"; to compare with that column, write {backticked(cast(str, term.value))}"
        return ""
