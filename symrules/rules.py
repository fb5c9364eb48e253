"""The immutable rule model: terms, conditions, and the statements of a rule file."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from symrules.errors import Position
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Label, Target

Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
Operation = Literal["+", "-", "*", "/"]
Function = Literal["count", "sum", "mean", "min", "max"]
Value = float | str | bool | datetime

DEFAULT_NAME = "otherwise"
FORMAT_VERSION = 2
MAX_DEPTH = 100
# What the count of a rule is called where there are no classes.
ROWS = "rows"


@dataclass(frozen=True, slots=True)
class Node:
    """Anything written in a rule file. Where it stood is no part of its value."""

    at: Position | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Name(Node):
    """A column, a defined number, or a Prolog feature."""

    name: str


@dataclass(frozen=True, slots=True)
class Constant(Node):
    """A number (always a float), category, Boolean or date; `spelling` is as it was typed."""

    value: Value
    spelling: str | None = field(default=None, compare=False, repr=False)

    @property
    def number(self) -> float:
        """The value, where only a number can stand."""
        return float(cast(float, self.value))

    @property
    def is_bare(self) -> bool:
        """Whether this was typed as a word without quotes."""
        return self.at is not None and self.at.line_text[self.at.column - 1].isidentifier()

    @property
    def category(self) -> str:
        """The category that this stands for in a text or Boolean column: `01` is not `1`."""
        if isinstance(self.value, bool):
            return BOOLEAN_CATEGORIES[self.value]
        return self.value if isinstance(self.value, str) else self.spelling or str(self.value)


@dataclass(frozen=True, slots=True)
class Arithmetic(Node):
    """Float arithmetic. A missing operand, or a result that is not finite, gives missing."""

    left: Term
    operation: Operation
    right: Term


@dataclass(frozen=True, slots=True)
class Negative(Node):
    operand: Term


@dataclass(frozen=True, slots=True)
class Compare(Node):
    """Fails if either side is missing, whatever the comparison."""

    left: Term
    comparison: Comparison
    right: Term


@dataclass(frozen=True, slots=True)
class Between(Node):
    """A chained range, such as `18 <= age < 65`."""

    left: Term
    left_comparison: Comparison
    middle: Term
    right_comparison: Comparison
    right: Term

    @property
    def halves(self) -> tuple[Compare, Compare]:
        return (
            Compare(self.left, self.left_comparison, self.middle, at=self.at),
            Compare(self.middle, self.right_comparison, self.right, at=self.at),
        )


@dataclass(frozen=True, slots=True)
class Member(Node):
    """`in` or, negated, `not in`. Both fail on a missing value."""

    term: Term
    values: tuple[Constant, ...]
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Missing(Node):
    term: Term
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Concept(Node):
    """A defined condition, or a Prolog concept."""

    name: str


@dataclass(frozen=True, slots=True)
class Not(Node):
    """Negation as failure: holds where its operand fails for want of a value, too."""

    operand: Condition


@dataclass(frozen=True, slots=True)
class And(Node):
    operands: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Or(Node):
    operands: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Variable(Node):
    """`?name`: some value, or under `not` any, that the atoms of one rule agree on."""

    name: str


@dataclass(frozen=True, slots=True)
class Field(Node):
    """A column of a relation, in a test inside its atom or after `min` and the like."""

    name: str


@dataclass(frozen=True, slots=True)
class Anything(Node):
    """`_`, which matches any cell."""


@dataclass(frozen=True, slots=True)
class Binding(Node):
    """`column: term`, an argument by name."""

    column: str
    term: Expression


@dataclass(frozen=True, slots=True)
class Atom(Node):
    """A row of a relation or, for a closure, a path of rows.

    The arguments are terms in the order of the columns, or else bindings and tests.
    """

    relation: str
    arguments: tuple[Expression, ...]
    is_closure: bool = False


@dataclass(frozen=True, slots=True)
class Aggregate(Node):
    """`count of body`, or `function over of body`."""

    function: Function
    over: Field | Variable | None
    body: Condition


Term = Name | Constant | Arithmetic | Negative | Variable | Field | Aggregate
Condition = Compare | Between | Member | Missing | Concept | Not | And | Or | Atom
Expression = Term | Condition | Binding | Anything
_N = TypeVar("_N", bound=Node)

ALWAYS = And(())


def all_of(conditions: Iterable[Condition]) -> Condition:
    """A flat conjunction, in the shape that the parser gives it."""
    operands = tuple(part for condition in conditions for part in conjuncts(condition))
    return operands[0] if len(operands) == 1 else And(operands)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.operands if isinstance(condition, And) else (condition,)


def negated(term: Term) -> Term:
    """The term with the other sign, which a product carries on its first factor."""
    match term:
        case Constant(float(value), spelling):
            if spelling is not None:
                spelling = spelling[1:] if spelling[0] == "-" else f"-{spelling}"
            return Constant(-value, spelling, at=term.at)
        case Arithmetic(left, "*" | "/"):
            return replace(term, left=negated(left))
        case Negative(operand):
            return operand
    return Negative(term, at=term.at)


def has_minus_sign(term: Term) -> bool:
    match term:
        case Constant(float(value)):
            return math.copysign(1, value) < 0
        case Arithmetic(left, "*" | "/"):
            return has_minus_sign(left)
    return isinstance(term, Negative)


def children(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Compare() | Arithmetic():
            return expression.left, expression.right
        case Between():
            return expression.left, expression.middle, expression.right
        case Member():
            return expression.term, *expression.values
        case Missing() | Binding():
            return (expression.term,)
        case Not() | Negative():
            return (expression.operand,)
        case And() | Or():
            return expression.operands
        case Atom():
            return expression.arguments
        case Aggregate(_, over, body):
            return (over, body) if over else (body,)
    return ()


def rebuilt(node: _N, change: Callable[[Expression], Expression]) -> _N:
    """A statement or an expression, with each expression directly in it changed."""

    def changed(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(changed, part))
        return change(part) if isinstance(part, Expression) else part

    return replace(node, **{each.name: changed(getattr(node, each.name)) for each in fields(node)})


def walk(expression: Expression) -> Iterator[Expression]:
    """An expression and everything inside it, in reading order."""
    pending = [expression]
    while pending:
        yield (current := pending.pop())
        if type(current) not in (Name, Constant):  # Most nodes are these, which have no children.
            pending += children(current)[::-1]


def _count_names(term: Term | Compare) -> int:
    """Those that a comparison or its arithmetic reads, outside any aggregate."""
    if isinstance(term, Compare | Arithmetic):
        return _count_names(term.left) + _count_names(term.right)
    return _count_names(term.operand) if isinstance(term, Negative) else isinstance(term, Name)


def names_in(expression: Expression) -> Iterator[str]:
    return (node.name for node in walk(expression) if isinstance(node, (Name, Concept)))


@dataclass(frozen=True, slots=True)
class Verdict(Node):
    """A statement that names an outcome."""

    outcome_at: Position | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Rule(Verdict):
    """`if body then outcome`; the default's body is `ALWAYS`.

    `counts` has the weight of each class among the rows that the rule decides, or of all `ROWS`
    if the target is a number. A rule that its author `wrapped` over several lines is printed so
    again.
    """

    body: Condition
    outcome: Label
    name: str | None = None
    counts: tuple[tuple[Label, float], ...] | None = None
    wrapped: bool = field(default=False, compare=False, repr=False)

    @property
    def is_default(self) -> bool:
        return isinstance(self.body, And) and not self.body.operands


@dataclass(frozen=True, slots=True)
class Declaration(Node):
    subject: Column | Target


@dataclass(frozen=True, slots=True)
class Relation(Node):
    """`relation name(columns)`. Those without a type name `entities`, and are read as text."""

    name: str
    columns: tuple[Column, ...]
    entities: frozenset[str] = frozenset()

    @classmethod
    def by_position(cls, name: str, arity: int) -> Relation:
        """One of entities alone, whose columns are a table's own in order, whatever their names."""
        names = [f"arg{number}" for number in range(1, arity + 1)]
        return cls(name, tuple(Column(each, Kind.TEXT) for each in names), frozenset(names))

    @property
    def is_by_position(self) -> bool:
        return all(each.name == f"arg{number}" for number, each in enumerate(self.columns, 1))

    def kind(self, name: str) -> Kind | None:
        """A column's type, or None if it names entities. An integer is a number like any other."""
        kind = next(column.kind for column in self.columns if column.name == name)
        return None if name in self.entities else Kind.NUMBER if kind is Kind.INTEGER else kind


@dataclass(frozen=True, slots=True)
class Use(Node):
    path: str


@dataclass(frozen=True, slots=True)
class Define(Node):
    """A concept if its expression is a condition, else a derived number."""

    name: str
    expression: Expression


@dataclass(frozen=True, slots=True)
class Ban(Verdict):
    """`never outcome if body`."""

    outcome: Label
    body: Condition


@dataclass(frozen=True, slots=True)
class Odds(Verdict):
    """`odds of outcome against other double every doubling`; they are even at 0 points."""

    outcome: Label
    doubling: Constant
    against: Label | None = None


@dataclass(frozen=True, slots=True)
class Score(Node):
    """A named number: `base`, plus the amount of each of its rules that fires, within `bounds`."""

    name: str
    base: Constant
    odds: Odds | None = None
    bounds: tuple[Constant, Constant] | None = None


@dataclass(frozen=True, slots=True)
class ScoreRule(Node):
    """`if body then score += amount`; without a test, the body is `ALWAYS`.

    For `-=` the amount is `negated`. `counts` are as a `Rule`'s, but of all the rows that match.
    """

    body: Condition
    score: str
    amount: Term
    name: str | None = None
    counts: tuple[tuple[Label, float], ...] | None = None
    wrapped: bool = field(default=False, compare=False, repr=False)
    score_at: Position | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Direction(Verdict):
    """`rising outcome with column`, or `falling`. For a number, `outcome` is the target's name."""

    rising: bool
    outcome: Label
    column: str


# How a comment starts that has figures of the model as it was learned.
AS_LEARNED = " As learned, before any edit,"


@dataclass(frozen=True, slots=True)
class Comment(Node):
    """The text after `#`; a trailing comment ends the line of the statement before it."""

    text: str
    trailing: bool = False


@dataclass(frozen=True, slots=True)
class Blank(Node):
    """An empty line between statements."""


Statement = (
    Declaration
    | Relation
    | Use
    | Define
    | Rule
    | Ban
    | Score
    | ScoreRule
    | Direction
    | Comment
    | Blank
)
_S = TypeVar("_S", bound=Statement)


def without_spare_blanks(statements: Iterable[Statement]) -> tuple[Statement, ...]:
    """Keep one blank of a run, and none at either end."""
    kept: list[Statement] = []
    for statement in statements:
        if not isinstance(statement, Blank) or (kept and not isinstance(kept[-1], Blank)):
            kept.append(statement)
    return tuple(kept[:-1] if kept and isinstance(kept[-1], Blank) else kept)


@dataclass(frozen=True)
class RuleFile:
    """The statements of a rule file, in the order written.

    `fingerprint` digests the counts and the logic that they were taken on. `seal` digests the
    whole text as a learner wrote it, so it also reveals an edit to a comment. `format` is the
    version of the language; pickles of the first do not state it.
    """

    target_name: str
    statements: tuple[Statement, ...]
    fingerprint: str | None = None
    seal: str | None = None
    format: int = 1

    def statements_of(self, kind: type[_S]) -> tuple[_S, ...]:
        return tuple(statement for statement in self.statements if isinstance(statement, kind))

    @cached_property
    def declared(self) -> tuple[Column | Target, ...]:
        return tuple(declaration.subject for declaration in self.statements_of(Declaration))

    @cached_property
    def relations(self) -> dict[str, list[Relation]]:
        """The relations by name. As with predicates, those of one name differ in arity."""
        found: dict[str, list[Relation]] = {}
        for relation in dict.fromkeys(self.statements_of(Relation)):
            found.setdefault(relation.name, []).append(relation)
        return found

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """The list's rules in order. A model's last rule is its default.

        With a `target_score` the default is implied. It gives that score, of which its `outcome`
        is only the base.
        """
        written = self.statements_of(Rule)
        if self.target_score is None or any(rule.is_default for rule in written):
            return written
        return *written, Rule(ALWAYS, self.target_score.base.number)

    @cached_property
    def rule_names(self) -> tuple[str, ...]:
        return tuple(
            DEFAULT_NAME if rule.is_default else rule.name or f"r{position}"
            for position, rule in enumerate(self.rules, 1)
        )

    @cached_property
    def bans(self) -> tuple[Ban, ...]:
        return self.statements_of(Ban)

    @cached_property
    def defines(self) -> dict[str, Expression]:
        return {define.name: define.expression for define in self.statements_of(Define)}

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {score.name: score for score in self.statements_of(Score)}

    @cached_property
    def score_rules(self) -> tuple[ScoreRule, ...]:
        return self.statements_of(ScoreRule)

    @cached_property
    def score_rule_names(self) -> tuple[str, ...]:
        return tuple(rule.name or f"s{place}" for place, rule in enumerate(self.score_rules, 1))

    @cached_property
    def directions(self) -> tuple[Direction, ...]:
        return self.statements_of(Direction)

    @cached_property
    def target_score(self) -> Score | None:
        """The score that is named after a numeric target, and so predicts it."""
        return self.scores.get(self.target_name)

    @cached_property
    def odds_score(self) -> Score | None:
        """The score that gives the probabilities."""
        return next((score for score in self.scores.values() if score.odds), None)

    @cached_property
    def main_score(self) -> Score | None:
        """The score whose points are reported with each decision."""
        return self.odds_score or self.target_score or next(iter(self.scores.values()), None)

    @cached_property
    def definitions(self) -> dict[str, list[Expression]]:
        """The expressions that each define and each score is made of."""
        parts: dict[str, list[Expression]] = {name: [] for name in self.scores}
        for rule in self.score_rules:
            parts.setdefault(rule.score, []).extend((rule.body, rule.amount))
        return {name: [expression] for name, expression in self.defines.items()} | parts

    def is_cut(self, rule: Rule) -> bool:
        """Whether a rule only compares a score with constants."""
        if not (self.scores and isinstance(rule.body, Compare | Between)):
            return False
        sides = [side for side in children(rule.body) if not isinstance(side, Constant)]
        return len(sides) == 1 and isinstance(sides[0], Name) and sides[0].name in self.scores

    def conditions_of(self, rule: Rule | ScoreRule) -> int:
        """A cut has none, and an amount that is computed counts as one."""
        if isinstance(rule, ScoreRule):
            is_computed = not isinstance(rule.amount, Constant)
            return self.count_conditions(rule.body) + (
                is_computed and self.count_conditions(rule.amount)
            )
        return 0 if self.is_cut(rule) else self.count_conditions(rule.body)

    @property
    def n_rules(self) -> int:
        is_counted = (not (rule.is_default or self.is_cut(rule)) for rule in self.rules)
        return sum(is_counted) + len(self.score_rules)

    @property
    def n_conditions(self) -> int:
        return sum(map(self.conditions_of, self.rules + self.score_rules))

    def count_conditions(self, expression: Expression) -> int:
        """A range counts two, a set one per value, and a defined concept its tests.

        A comparison counts one for each name in it, so `a > b` counts two. An atom counts one,
        and one more for each test and each constant in it.
        """
        match expression:
            case Compare():
                return max(_count_names(expression), 1) + self._count_in_aggregates(expression)
            case Between():
                halves = (max(_count_names(half), 1) for half in expression.halves)
                return sum(halves) + self._count_in_aggregates(expression)
            case Member():
                return len(expression.values) + self._count_in_aggregates(expression)
            case Atom(_, arguments):
                parts = (each.term if isinstance(each, Binding) else each for each in arguments)
                tests = (part for part in parts if isinstance(part, Constant | Condition))
                return 1 + sum(map(self.count_conditions, tests))
            case Concept(name) if name in self.defines:
                return self.count_conditions(self.defines[name])
            case Not() | And() | Or():
                return sum(map(self.count_conditions, children(expression)))
        return 1 + self._count_in_aggregates(expression)

    def _count_in_aggregates(self, test: Expression) -> int:
        """Testing a lone count is free, as `count of p(x) >= 1` says no more than `p(x)`."""
        found = list(self._aggregates(test)) if self.relations else []
        is_lone_count = len(found) == 1 and found[0].over is None
        return sum(self.count_conditions(each.body) for each in found) - is_lone_count

    def _aggregates(self, expression: Expression) -> Iterator[Aggregate]:
        if isinstance(expression, Aggregate):
            yield expression
        elif isinstance(expression, Name) and expression.name in self.defines:
            yield from self._aggregates(self.defines[expression.name])
        else:
            for part in children(expression):
                yield from self._aggregates(part)
