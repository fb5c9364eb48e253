"""A program as one CASE expression of standard SQL.

WHEN treats an unknown as false, and so do AND and OR beneath it, which is how a test on a gap
fails. Only negation has to settle an unknown first.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache

from symrules.data.table import NUMERIC_KINDS
from symrules.errors import RuleError, listed, notice, quoted
from symrules.export import sql_values as spell
from symrules.program import Program
from symrules.rules import (
    And,
    Arithmetic,
    Between,
    Compare,
    Comparison,
    Concept,
    Constant,
    Expression,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Term,
)
from symrules.schema import Kind, Label, to_days

# SQL has no defines, and each use repeats the text of one, so a chain of them can explode.
MAX_EXPRESSION_LENGTH = 16 * 2**20

_LONGEST_RUN = 100
_MIRRORED: dict[Comparison, Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def to_sql(program: Program) -> str:
    """The expression that gives a row's prediction."""
    outcomes = [rule.outcome for rule in program.rules]
    if len({float if type(outcome) is int else type(outcome) for outcome in outcomes}) > 1:
        raise RuleError(
            "an SQL expression has one type, but the rules mix text, numbers or Booleans as "
            "outcomes; put the classes in double quotes to make them all text"
        )
    expression = case_expression(program, outcomes, spell.identifier)
    _notice_twins(program)
    return expression


def case_expression(
    program: Program, results: Sequence[Label], identifier: Callable[[str], str]
) -> str:
    """The expression that gives the deciding rule's entry in `results`."""
    used = program.names_under(program.bodies)
    if predicates := [name for name in used if name in program.prolog_names]:
        raise RuleError(
            f"SQL cannot run {quoted(predicates[0])}, a Prolog predicate from "
            f"{program.prolog_names[predicates[0]].path.name}; write it as a define, "
            "or export to Prolog"
        )
    writer = _Writer(program, identifier)
    *outcomes, default = map(writer.label, results)
    branches = _joined(
        "\n",
        (
            f"  WHEN {writer.condition(rule.body)} THEN {outcome}"
            for rule, outcome in zip(program.rules[:-1], outcomes, strict=True)
        ),
    )
    if not branches:
        return f"CASE WHEN 1 = 1 THEN {default} END\n"
    return f"CASE\n{branches}\n  ELSE {default}\nEND\n"


def _notice_twins(program: Program) -> None:
    used = program.names_under(program.bodies)
    twins: dict[bytes, list[str]] = {}
    for name in program.columns:
        twins.setdefault(name.encode(errors="replace").lower(), []).append(name)
    for names in twins.values():
        if len(names) > 1 and any(name in used for name in names):
            notice(
                f"the columns {listed(names)} differ only in case; PostgreSQL tells them apart, "
                "but for SQLite or DuckDB one must be renamed"
            )


def _joined(separator: str, parts: Iterable[str]) -> str:
    kept, length = [], 0
    for part in parts:
        kept.append(part)
        if (length := length + len(part)) > MAX_EXPRESSION_LENGTH:
            raise RuleError(
                "with its defines written out, the SQL would pass the limit of "
                f"{MAX_EXPRESSION_LENGTH >> 20} MB; nest fewer defines"
            )
    return separator.join(kept)


class _Writer:
    def __init__(self, program: Program, identifier: Callable[[str], str]) -> None:
        self.defines, self.identifier = program.file.defines, identifier
        self.dates = {name for name, column in program.columns.items() if column.kind is Kind.DATE}
        self.numbers = {name for name, c in program.columns.items() if c.kind in NUMERIC_KINDS}
        self.concept = cache(lambda name: self.operand(self.defines[name]))
        self.derived = cache(lambda name: self.calculation(self.defines[name]))
        # In SQLite, a column of either name hides the constant.
        hidden = any(name.lower() in ("true", "false") for name in program.columns)
        self.truth = ("(1 = 0)", "(1 = 1)") if hidden else ("FALSE", "TRUE")

    def label(self, label: Label) -> str:
        if isinstance(label, str | bool):
            return self.term(Constant(label))
        return str(label) if isinstance(label, int) else spell.double(label)

    def condition(self, condition: Expression) -> str:
        match condition:
            case And(operands):
                return self.chain(" AND ", operands)
            case Or(operands):
                return self.chain(" OR ", operands)
            case Not(operand):
                return f"NOT COALESCE({self.condition(operand)}, {self.truth[False]})"
            case Concept(name):
                return self.concept(name)
            case Between():
                return self.condition(And(condition.halves))
            case Missing(term, negated):
                subject = self.date_column(term) or self.term(term)
                return f"{subject} IS {'NOT ' * negated}NULL"
            case Member(term, values, negated) if self.date_column(term):
                tests = tuple(Compare(term, "!=" if negated else "=", value) for value in values)
                return self.operand(And(tests) if negated else Or(tests))
            case Member(term, values, negated):
                members = ", ".join(map(self.term, values))
                return f"{self.term(term, may_be_nan=not negated)} {'NOT ' * negated}IN ({members})"
        assert isinstance(condition, Compare)
        return self.comparison(condition.left, condition.comparison, condition.right)

    def chain(self, connective: str, operands: Sequence[Expression]) -> str:
        """In bracketed runs if it is long, since SQLite counts each link as a level of nesting."""
        if len(operands) <= _LONGEST_RUN:
            return _joined(connective, map(self.operand, operands))
        size = max(_LONGEST_RUN, len(operands) // _LONGEST_RUN + 1)
        runs = (operands[start : start + size] for start in range(0, len(operands), size))
        return _joined(connective, (f"({self.chain(connective, run)})" for run in runs))

    def operand(self, condition: Expression) -> str:
        text = self.condition(condition)
        return f"({text})" if isinstance(condition, And | Or) else text

    def comparison(self, left: Term, comparison: Comparison, right: Term) -> str:
        if isinstance(left, Constant):
            left, comparison, right = right, _MIRRORED.get(comparison, comparison), left
        match self.date_column(left), right:
            case str(column), Constant(datetime() as moment):
                return spell.date_test(column, comparison, moment)
        # NaN ranks above every number, so these tests fail on it as they stand.
        is_safe = isinstance(right, Constant) and comparison in ("<", "<=", "=")
        subject = self.term(left, may_be_nan=is_safe)
        return f"{subject} {comparison.replace('!=', '<>')} {self.term(right)}"

    def date_column(self, term: Expression) -> str | None:
        if isinstance(term, Name) and term.name in self.dates:
            return self.identifier(term.name)
        return None

    def is_number_column(self, term: Expression) -> bool:
        if isinstance(term, Name) and term.name in self.defines:
            return self.is_number_column(self.defines[term.name])
        return isinstance(term, Name) and term.name in self.numbers

    def term(self, term: Term, *, may_be_nan: bool = False) -> str:
        """A term's value, which is NULL for a NaN, and where arithmetic gives no finite number."""
        text = self.calculation(term)
        if self.is_number_column(term) and not may_be_nan:
            return spell.without_nan(text)
        if not self.can_overflow(term):
            return text
        return f"CASE WHEN ABS({text}) <= {sys.float_info.max:.17g} THEN {text} END"

    def calculation(self, term: Expression) -> str:
        """A term's value, which may be infinite. Only a divisor could make that finite again."""
        match term:
            case Name(name) if name in self.defines:
                return self.derived(name)
            case Name(name) if name in self.dates:
                return spell.days(self.identifier(name))
            case Name(name):
                return self.identifier(name)
            case Constant(bool(truth)):
                return self.truth[truth]
            case Constant(str(text)):
                return spell.string(text)
            case Constant(datetime() as moment):
                return spell.number(to_days(moment))
            case Constant(float(value)):
                return spell.number(value)
            case Negative(operand):
                return f"(- {self.calculation(operand)})"
        assert isinstance(term, Arithmetic)
        left = self.calculation(term.left)
        if not isinstance(term.left, Arithmetic):
            left = spell.as_double(left)
        divides = term.operation == "/"
        right = f"NULLIF({self.term(term.right)}, 0)" if divides else self.calculation(term.right)
        return f"({_joined(' ', (left, term.operation, right))})"

    def can_overflow(self, term: Expression) -> bool:
        match term:
            case Name(name) if name in self.defines:
                return self.can_overflow(self.defines[name])
            case Arithmetic(left, _, right) if self.date_column(left):
                return not (isinstance(right, Constant) or self.date_column(right))
        return isinstance(term, Arithmetic | Negative)
