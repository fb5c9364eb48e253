"""A program as one SQL expression: a CASE over the row's cells, each of which is read once.

WHEN treats an unknown as false, and so do AND and OR beneath it, which is how a test on a gap
fails. Only negation has to settle an unknown first.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache

from symrules.data.cells.spelling import TRUTH
from symrules.engines.bans import unproved_bans
from symrules.errors import RuleError, listed, notice, quoted
from symrules.export.sql import values as spell
from symrules.export.sql.categories import Uses, read_category
from symrules.export.sql.cells import read_boolean, read_date, read_number
from symrules.export.sql.steps import Cell, Steps
from symrules.program import Program
from symrules.rules import (
    And,
    Arithmetic,
    Ban,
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
    Rule,
    Term,
    children,
    walk,
)
from symrules.schema import Kind, Label, label_key

# SQL has no defines, and each use repeats the text of one, so a chain of them can explode.
MAX_EXPRESSION_LENGTH = 16 * 2**20

_HEADING = "/* For SQLite, DuckDB and PostgreSQL. MySQL and MariaDB refuse it. */"
# After an apostrophe in a comment, DuckDB would turn a no-break space in a string into a space.
_READING = "/* The rest reads each cell as symrules does, from a column of any type. */"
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
    expression = case_expression(program, outcomes, spell.identifier, unproved_bans(program))
    _notice_twins(program)
    return f"{_HEADING}\n{expression}"


def case_expression(
    program: Program,
    results: Sequence[Label],
    identifier: Callable[[str], str],
    bans: Sequence[Ban] = (),
) -> str:
    """The expression that gives the deciding rule's entry in `results`, or NULL against a ban."""
    used = program.names_under(program.bodies)
    if predicates := [name for name in used if name in program.prolog_names]:
        raise RuleError(
            f"SQL cannot run {quoted(predicates[0])}, a Prolog predicate from "
            f"{program.prolog_names[predicates[0]].path.name}; write it as a define, "
            "or export to Prolog"
        )
    writer = _Writer(program, identifier)
    *outcomes, default = (
        writer.outcome(rule, result, bans)
        for rule, result in zip(program.rules, results, strict=True)
    )
    branches = _joined(
        "\n",
        (
            f"  WHEN {writer.condition(rule.body)} THEN {outcome}"
            for rule, outcome in zip(program.rules[:-1], outcomes, strict=True)
        ),
    )
    decision = f"CASE\n{branches}\n  ELSE {default}\nEND" if branches else default
    return f"(SELECT {decision}\n{_READING}\nFROM ({writer.steps.query()}) AS cells)\n"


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
        self.program, self.defines, self.identifier = program, program.file.defines, identifier
        self.concept = cache(lambda name: self.operand(self.defines[name]))
        self.derived = cache(lambda name: self.calculation(self.defines[name]))
        # In SQLite, a column of either name hides the constant.
        hidden = any(name.lower() in TRUTH for name in program.columns)
        self.truth = ("(1 = 0)", "(1 = 1)") if hidden else ("FALSE", "TRUE")
        self.steps = Steps(program.columns)
        self.keys: dict[str, str] = {}
        self.read_columns()

    def read_columns(self) -> None:
        """Give each column that is tested its value, under its own name."""
        used = self.program.names_under(self.program.bodies)
        uses = self.text_uses([*self.program.bodies, *filter(None, map(self.defines.get, used))])
        for number, name in enumerate(filter(self.program.columns.__contains__, used), 1):
            column, spelled = self.program.column(name), self.identifier(name)
            cell = Cell(self.steps, spelled, number)
            match column.kind:
                case Kind.TEXT:
                    value, key = read_category(cell, column, uses[name], spelled)
                    if uses[name].compared is not None:
                        value, self.keys[name] = cell.named("text", value), key
                        self.steps.give(f"CASE WHEN {value} IS NOT NULL THEN {key} END", key)
                case Kind.BOOLEAN:
                    value = read_boolean(cell, column, self.truth)
                case Kind.DATE:
                    value = read_date(cell, column)
                case _:
                    value = read_number(cell, column)
            self.steps.give(value, self.value_name(name))

    def value_name(self, column: str) -> str:
        """SQLite lets no subquery give a column the name of a Boolean."""
        name = self.identifier(column)
        return spell.identifier(f"column {column}") if name.strip('"').lower() in TRUTH else name

    def text_uses(self, expressions: Iterable[Expression]) -> dict[str, Uses]:
        uses: dict[str, Uses] = defaultdict(Uses)
        compared: set[str] = set()
        for test in (node for expression in expressions for node in walk(expression)):
            if not isinstance(test, Compare | Member | Missing):
                continue
            sides = [*map(self.unaliased, children(test))]
            names = [name for name in map(self.text_column, sides) if name is not None]
            is_equality = test.comparison == "=" if isinstance(test, Compare) else not test.negated
            for name in names:
                named = (side.category for side in sides if isinstance(side, Constant))
                uses[name].categories |= dict.fromkeys(named)
                uses[name].tells_gaps |= isinstance(test, Missing) or not is_equality
                if len(names) > 1:
                    compared.update(self.program.column(name).categories)
                    uses[name].tells_gaps, uses[name].compared = True, compared
        return uses

    def unaliased(self, term: Expression) -> Expression:
        while isinstance(term, Name) and term.name in self.defines:
            term = self.defines[term.name]
        return term

    def text_column(self, term: Expression) -> str | None:
        term = self.unaliased(term)
        column = self.program.columns.get(term.name) if isinstance(term, Name) else None
        return column.name if column and column.kind is Kind.TEXT else None

    def outcome(self, rule: Rule, result: Label, bans: Sequence[Ban]) -> str:
        banned = [ban.body for ban in bans if label_key(ban.outcome) == label_key(rule.outcome)]
        if not banned:
            return self.label(result)
        return f"CASE WHEN {self.chain(' OR ', banned)} THEN NULL ELSE {self.label(result)} END"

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
                return f"{self.term(term)} IS {'NOT ' * negated}NULL"
            case Member(term, values, negated):
                return (
                    f"{self.term(term)} {'NOT ' * negated}IN ({', '.join(map(self.term, values))})"
                )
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
        symbol = comparison.replace("!=", "<>")
        match self.text_column(left), self.text_column(right):
            case str(first), str(second):
                return f"{self.keys[first]} {symbol} {self.keys[second]}"
        return f"{self.term(left)} {symbol} {self.term(right)}"

    def term(self, term: Term) -> str:
        """A term's value, which is NULL where arithmetic gives no finite number."""
        text = self.calculation(term)
        if not self.can_overflow(term):
            return text
        return f"CASE WHEN ABS({text}) <= {sys.float_info.max:.17g} THEN {text} END"

    def calculation(self, term: Expression) -> str:
        """A term's value, which may be infinite. Only a divisor could make that finite again."""
        match term:
            case Name(name) if name in self.defines:
                return self.derived(name)
            case Name(name):
                return self.value_name(name)
            case Constant(bool(truth)):
                return self.truth[truth]
            case Constant(str(text)):
                return spell.string(text)
            case Constant(datetime() as moment):
                return spell.date(moment)
            case Constant(float(value)):
                return spell.number(value)
            case Negative(operand):
                return f"(- {self.calculation(operand)})"
        assert isinstance(term, Arithmetic)
        left = self.calculation(term.left)
        if not isinstance(self.unaliased(term.left), Name | Arithmetic):
            left = spell.as_double(left)
        divides = term.operation == "/"
        right = f"NULLIF({self.term(term.right)}, 0)" if divides else self.calculation(term.right)
        return f"({_joined(' ', (left, term.operation, right))})"

    def can_overflow(self, term: Expression) -> bool:
        return isinstance(self.unaliased(term), Arithmetic | Negative)
