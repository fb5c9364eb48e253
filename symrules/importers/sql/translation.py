"""SQL's expressions, which may be NULL, as tests that hold or fail.

A condition is true, false or NULL, so `holds(node, True)` and `holds(node, False)` are separate
tests, and NOT swaps them. A value is a list of options: COALESCE(debt, 0) is `debt`, or 0 where
`debt is missing`. At most one option applies and has a known term. Where none does, it is NULL.
"""

import math
import operator
import re
import sys
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import ErrorLevel

from symrules.errors import RuleError
from symrules.importers.sql.logic import (
    NEVER,
    OPPOSITE,
    compared,
    conjunction,
    disjunction,
    is_known,
    negation,
)
from symrules.importers.sql.operands import Operands
from symrules.importers.sql.syntax import Query
from symrules.rules import (
    ALWAYS,
    Arithmetic,
    Between,
    Compare,
    Comparison,
    Condition,
    Constant,
    Member,
    Name,
    Negative,
    Operation,
    Rule,
    Term,
    conjuncts,
)
from symrules.schema import Kind, Label

# Each COALESCE or CASE inside another can double the work. This much takes a few seconds.
MAX_STEPS = 1_000_000

_COMPARISONS: dict[type, Comparison] = {
    exp.EQ: "=",
    exp.LT: "<",
    exp.GT: ">",
    exp.NEQ: "!=",
    exp.GTE: ">=",
    exp.LTE: "<=",
}
_OPERATIONS: dict[type, Operation] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_TESTS = (exp.And, exp.Or, exp.Not, exp.In, exp.Between, exp.Is, exp.NullSafeEQ, exp.NullSafeNEQ)
_ZERO, _TRUE = Constant(0.0), Constant(True)

_DIVISION_BY_ZERO = (
    "dividing by zero gives infinity here, as in DuckDB; if your database gives NULL or stops, "
    "divide by NULLIF(x, 0)"
)
_WHOLE_DIVISION = (
    "7 / 2 is 3.5 here, as in DuckDB; SQLite and PostgreSQL give 3 if both sides are integers"
)
_DECIMALS = "arithmetic is in 64-bit floats; a database's exact decimals may differ on a threshold"


class Option(NamedTuple):
    guard: Condition
    term: Term


class Translator:
    """Reads one query. Literals take the types that `kinds` gives to the columns that they meet.

    `doubts` gathers the points on which databases disagree.
    """

    def __init__(self, query: Query, kinds: Mapping[str, Kind]) -> None:
        self.query, self.operands = query, Operands(query, kinds)
        self.doubts: dict[str, None] = {}
        self._steps = 0

    def rules(self, node: exp.Expr, guard: Condition = ALWAYS) -> Iterator[Rule]:
        """An inner CASE ends with its ELSE, so no row falls out of it into later rules."""
        node = _bare(node)
        self._spend(len(conjuncts(guard)), node)
        if not isinstance(node, exp.Case | exp.If):
            yield Rule(guard, self._outcome(node), at=self.query.at(node))
            return
        for test, result in self._branches(node):
            if test != NEVER:
                yield from self.rules(result, conjunction([guard, test]))
            if test == ALWAYS:
                return
        message = "this gives NULL where no test holds, but a model always decides; add an ELSE"
        raise self.query.error(message, node)

    def _branches(self, node: exp.Case | exp.If) -> Iterator[tuple[Condition, exp.Expr]]:
        is_case = isinstance(node, exp.Case)
        for branch in node.args["ifs"] if is_case else [node]:
            if is_case and node.this:
                yield self._compare(node.this, "=", branch.this), branch.args["true"]
            else:
                yield self.holds(branch.this, True), branch.args["true"]
        if default := node.args.get("default" if is_case else "false"):
            yield ALWAYS, default

    def _outcome(self, node: exp.Expr) -> Label:
        if isinstance(node, exp.Null):
            raise self.query.error("a model cannot give NULL; give a class such as 'unknown'", node)
        number = node.this if isinstance(node, exp.Neg) else node
        is_number = isinstance(number, exp.Literal) and not number.is_string
        if is_number and re.fullmatch("[0-9]{1,99}", number.name):
            return int(number.name) * (1 if number is node else -1)
        match self.options(node):
            case [Option(guard, Constant(str() | float() | bool() as value))] if guard == ALWAYS:
                if not isinstance(value, float) or math.isfinite(value):
                    return value
        raise self.query.error("an outcome must be a fixed text, number, TRUE or FALSE", node)

    def holds(self, node: exp.Expr, truth: bool) -> Condition:
        """The test for the rows on which a condition has this truth, and so is not NULL."""
        node = _bare(node)
        self._spend(1, node)
        if node.args.get("negate"):
            truth = not truth
        match node:
            case exp.Not():
                return self.holds(node.this, not truth)
            case exp.And() | exp.Or():
                join = conjunction if isinstance(node, exp.And) == truth else disjunction
                return join([self.holds(each, truth) for each in node.flatten(unnest=False)])
            case exp.In() if not any(map(node.args.get, ("query", "unnest", "field"))):
                return self._member(node, truth)
            case exp.Between() if not node.args.get("symmetric"):
                return self._between(node, truth)
            case exp.Is() | exp.NullSafeEQ() | exp.NullSafeNEQ():
                same = self._same(node.this, node.expression)
                return negation(same) if isinstance(node, exp.NullSafeNEQ) == truth else same
            case exp.Coalesce(expressions=[exp.Boolean(this=fallback)]):
                if fallback == truth:
                    return negation(self.holds(node.this, not truth))
                return self.holds(node.this, truth)
            case exp.In() | exp.Between():
                raise self._refusal(node.args.get("query") or node)
        if comparison := _COMPARISONS.get(type(node)):
            comparison = comparison if truth else OPPOSITE[comparison]
            return self._compare(node.this, comparison, node.expression)
        return self._tests(self.options(node), "=", [Option(ALWAYS, Constant(truth))], node)

    def _compare(self, left: exp.Expr, comparison: Comparison, right: exp.Expr) -> Condition:
        return self._tests(self.options(left), comparison, self.options(right), left)

    def _tests(
        self, lefts: list[Option], comparison: Comparison, rights: list[Option], node: exp.Expr
    ) -> Condition:
        return disjunction(
            conjunction(
                [guard, compared(self.operands.typed(a, b), comparison, self.operands.typed(b, a))]
            )
            for guard, a, b in self._pairs(lefts, rights, node)
        )

    def _pairs(
        self, lefts: list[Option], rights: list[Option], node: exp.Expr
    ) -> Iterator[tuple[Condition, Term, Term]]:
        for left, right in product(lefts, rights):
            guard = conjunction([left.guard, right.guard])
            self._spend(1 + len(conjuncts(guard)), node)
            yield guard, left.term, right.term

    def _member(self, node: exp.In, truth: bool) -> Condition:
        """`x NOT IN (1, NULL)` is `x <> 1 AND x <> NULL`, which never holds."""
        subject, join = self.options(node.this), disjunction if truth else conjunction
        items = [self.options(item) for item in node.expressions]
        items = [item for item in items if item or not truth]
        constants = [term for item in items for guard, term in item if guard == ALWAYS]
        is_set = len(items) > 1 and all(len(item) == 1 for item in items)
        is_set &= len(constants) == len(items) and all(isinstance(c, Constant) for c in constants)

        def test(term: Term) -> Condition:
            if is_set and isinstance(term, Name):
                self._spend(len(items), node)
                typed = (self.operands.typed(constant, term) for constant in constants)
                values = tuple(each for each in typed if isinstance(each, Constant))
                return Member(term, values, not truth, at=term.at)
            option = [Option(ALWAYS, term)]
            return join(self._tests(option, "=" if truth else "!=", each, node) for each in items)

        if not node.expressions:
            raise self.query.error("IN needs a list of values", node)
        return disjunction(conjunction([guard, test(term)]) for guard, term in subject)

    def _between(self, node: exp.Between, truth: bool) -> Condition:
        low = self._compare(node.this, ">=" if truth else "<", node.args["low"])
        high = self._compare(node.this, "<=" if truth else ">", node.args["high"])
        match low, high:
            case Compare(Name() as name, ">=", start), Compare(other, "<=", end) if name == other:
                return Between(start, "<=", name, "<=", end, at=name.at)
        return (conjunction if truth else disjunction)([low, high])

    def _same(self, left: exp.Expr, right: exp.Expr) -> Condition:
        """Equal, or both NULL. This is what IS means, before NULL, TRUE or anything else."""
        if isinstance(right, exp.Boolean):
            return self.holds(left, right.this)
        lefts, rights = self.options(left), self.options(right)
        both_null = conjunction([_is_null(lefts), _is_null(rights)])
        return disjunction([self._tests(lefts, "=", rights, left), both_null])

    def options(self, node: exp.Expr) -> list[Option]:
        node = _bare(node)
        self._spend(1, node)
        match node:
            case exp.Null():
                return []
            case exp.Column(this=exp.Identifier()):
                return [Option(ALWAYS, self.operands.name(node))]
            case exp.Literal() | exp.Boolean():
                return [Option(ALWAYS, self.operands.constant(node))]
            case exp.Neg():
                return [Option(guard, _negated(term)) for guard, term in self.options(node.this)]
            case exp.Cast() if node.this.is_string:
                return [Option(ALWAYS, self.operands.cast(node))]
            case exp.Cast() if node.to.is_type("double"):
                return self.options(node.this)
            case exp.Coalesce():
                return self._coalesce([node.this, *node.expressions], node)
            case exp.Nullif():
                return self._nullif(node)
            case exp.Case() | exp.If():
                return self._case(node)
        if type(node) in _OPERATIONS:
            return self._arithmetic(node)
        if isinstance(node, _TESTS) or type(node) in _COMPARISONS:
            both = (Option(self.holds(node, truth), Constant(truth)) for truth in (True, False))
            return [option for option in both if option.guard != NEVER]
        raise self._refusal(node)

    def _guarded(self, guard: Condition, options: list[Option], node: exp.Expr) -> list[Option]:
        pairs = self._pairs([Option(guard, _TRUE)], options, node)
        return [Option(both, term) for both, _, term in pairs if both != NEVER]

    def _coalesce(self, values: list[exp.Expr], node: exp.Expr) -> list[Option]:
        options: list[Option] = []
        reached: Condition = ALWAYS
        for value in values:
            options += self._guarded(reached, own := self.options(value), node)
            reached = conjunction([reached, _is_null(own)])
            self._spend(len(conjuncts(reached)), node)
        return options

    def _nullif(self, node: exp.Nullif) -> list[Option]:
        options = self.options(node.this)
        equal = self._tests(options, "=", self.options(node.expression), node)
        return self._guarded(negation(equal), options, node)

    def _case(self, node: exp.Case | exp.If) -> list[Option]:
        options: list[Option] = []
        reached: Condition = ALWAYS
        for test, result in self._branches(node):
            options += self._guarded(conjunction([reached, test]), self.options(result), node)
            reached = conjunction([reached, negation(test)])
            self._spend(len(conjuncts(reached)), node)
        return options

    def _arithmetic(self, node: exp.Expr) -> list[Option]:
        operation, second = _OPERATIONS[type(node)], _bare(node.expression)
        # Our own division gives a gap for a zero divisor, as NULLIF(x, 0) does.
        is_guarded = operation == "/" and _is_nullif_zero(second)
        rights = self.options(second.this if is_guarded else second)
        if operation == "/" and not (self.query.steps or _has_floats(node)):
            self.doubts[_WHOLE_DIVISION] = None
        options: list[Option] = []
        for guard, left, right in self._pairs(self.options(node.this), rights, node):
            if operation == "/" and not is_guarded:
                options += self._over_zero(guard, left, right)
            if operation != "/" or right != _ZERO:
                options.append(Option(guard, self._computed(left, operation, right, node)))
        return sorted(options, key=lambda option: isinstance(option.term, Constant))

    def _over_zero(self, guard: Condition, left: Term, right: Term) -> Iterator[Option]:
        if (is_zero := conjunction([guard, compared(right, "=", _ZERO)])) == NEVER:
            return
        self.doubts[_DIVISION_BY_ZERO] = None
        if isinstance(left, Constant) and isinstance(left.value, float):
            yield Option(is_zero, Constant(left.value * math.inf))
            return
        signs: dict[Comparison, float] = {">": math.inf, "=": math.nan, "<": -math.inf}
        for sign, quotient in signs.items():
            yield Option(conjunction([is_zero, compared(left, sign, _ZERO)]), Constant(quotient))

    def _computed(self, left: Term, operation: Operation, right: Term, node: exp.Expr) -> Term:
        if self.query.steps:  # Our own export computes just as we do.
            return Arithmetic(left, operation, right, at=left.at or right.at)
        constants = [side.value for side in (left, right) if isinstance(side, Constant)]
        numbers = [value for value in constants if isinstance(value, float)]
        is_finite = all(map(math.isfinite, numbers))
        if len(numbers) == 2:
            # To SQL, 0.1 + 0.2 is exactly 0.3.
            exact = is_finite and operation != "/"
            first, second = (Decimal(repr(number)) if exact else number for number in numbers)
            return Constant(float(_OPERATORS[operation](first, second)), at=left.at)
        if not is_finite:
            message = "this may compute with infinity, which rules cannot; divide by NULLIF(x, 0)"
            raise self.query.error(message, node)
        if operation != "/" and any(number % 1 for number in numbers):
            self.doubts[_DECIMALS] = None
        return Arithmetic(left, operation, right, at=left.at or right.at)

    def _spend(self, steps: int, node: exp.Expr) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            message = f"written out, the tests pass the limit of {MAX_STEPS:,} parts; nest fewer"
            raise self.query.error(message, node)

    def _refusal(self, node: exp.Expr) -> RuleError:
        if isinstance(node, exp.Like | exp.ILike | exp.Glob | exp.RegexpLike | exp.SimilarTo):
            message = "rules cannot match a pattern such as LIKE's; list the values with IN"
        elif isinstance(node, exp.Subquery | exp.Select | exp.Exists):
            message = "rules cannot run a subquery; put its result in a column, and test that"
        else:
            shown = node.sql(comments=False, unsupported_level=ErrorLevel.IGNORE)[:60]
            message = f"rules cannot compute {shown}; put its result in a column, and test that"
        return self.query.error(message, node)


def _bare(node: exp.Expr) -> exp.Expr:
    """Without brackets, or the check for overflow with which our export wraps arithmetic."""
    match node:
        case exp.Paren():
            return _bare(node.this)
        case exp.Case(this=None, args={"ifs": [exp.If(this=exp.LTE() as test) as branch]}):
            value, bound = branch.args["true"], f"{sys.float_info.max:.17g}"
            is_check = isinstance(test.this, exp.Abs) and test.expression.name == bound
            if is_check and not node.args.get("default") and test.this.this == value:
                return _bare(value)
    return node


def _is_null(options: list[Option]) -> Condition:
    return negation(disjunction(conjunction([guard, is_known(term)]) for guard, term in options))


def _is_nullif_zero(node: exp.Expr) -> bool:
    zeros = ("0", "0.0")
    return (
        isinstance(node, exp.Nullif) and node.expression.is_number and node.expression.name in zeros
    )


def _has_floats(node: exp.Expr) -> bool:
    """Whether a side of this division is sure to be no integer."""
    return any(
        isinstance(each, exp.Cast) or (isinstance(each, exp.Literal) and not each.name.isdigit())
        for each in node.walk()
    )


def _negated(term: Term) -> Term:
    if isinstance(term, Constant) and isinstance(term.value, float):
        return Constant(0.0 - term.value, at=term.at)
    return Negative(term, at=term.at)
