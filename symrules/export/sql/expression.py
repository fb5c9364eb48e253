"""A program as one SQL expression: a CASE over the row's cells, each of which is read once.

A test on a missing value gives NULL, which WHEN treats as false, even through AND and OR. That is
what the rules mean too. Only NOT needs its operand's NULL turned into false first.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from symrules.data.cells.spelling import TRUTH
from symrules.engines.bans import unproved_bans
from symrules.errors import RuleError, listed, notice, quoted
from symrules.export.sql import values as spell
from symrules.export.sql.categories import read_category, text_column, text_uses
from symrules.export.sql.cells import read_boolean, read_date, read_number
from symrules.export.sql.declarations import write_declarations
from symrules.export.sql.steps import Cell, Steps
from symrules.language import core
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.rules import Ban
from symrules.schema import Kind, Label, label_key

# SQL has no defines, and each use repeats the text of one, so a chain of them can explode.
MAX_EXPRESSION_LENGTH = 16 * 2**20

_HEADING = "/* For SQLite, DuckDB and PostgreSQL. MySQL and MariaDB refuse it. */"
# After an apostrophe in a comment, DuckDB would turn a no-break space in a string into a space.
_READING = "/* The rest reads each cell as symrules does, from a column of any type. */"
_LONGEST_RUN = 100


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
    return f"{_HEADING}\n{expression}{write_declarations(program)}"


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
    lowered, writer = lower(program), _Writer(program, identifier)
    banned = defaultdict(list)
    for ban in bans:
        banned[label_key(ban.outcome)].append(lowered.condition(ban.body))
    *outcomes, default = (
        writer.outcome(result, banned[label_key(rule.outcome)])
        for rule, result in zip(program.rules, results, strict=True)
    )
    tests = zip(map(writer.condition, lowered.rules[:-1]), outcomes, strict=True)
    branches = _joined("\n", (f"  WHEN {test} THEN {outcome}" for test, outcome in tests))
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
        self.program, self.identifier = program, identifier
        self.concept = cache(lambda concept: self.operand(concept.body))
        self.derived = cache(lambda value: self.calculation(value.body))
        # In SQLite, a column of either name hides the constant.
        hidden = any(name.lower() in TRUTH for name in program.columns)
        self.truth = ("(1 = 0)", "(1 = 1)") if hidden else ("FALSE", "TRUE")
        self.steps = Steps(program.columns)
        self.keys: dict[str, str] = {}
        self.read_columns()

    def read_columns(self) -> None:
        """Give each column that is tested its value, under its own name."""
        lowered = lower(self.program)
        nodes = list(core.walk(*lowered.rules, *lowered.bans))
        uses = text_uses(self.program, nodes)
        # Sorted, so that the steps are the same however the rules are arranged.
        names = sorted({node.name for node in nodes if isinstance(node, core.Column)})
        for number, name in enumerate(names, 1):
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

    def outcome(self, result: Label, bans: Sequence[core.Condition]) -> str:
        if isinstance(result, bool):
            text = self.truth[result]
        elif isinstance(result, str):
            text = spell.string(result)
        else:
            text = str(result) if isinstance(result, int) else spell.double(result)
        return f"CASE WHEN {self.chain(' OR ', bans)} THEN NULL ELSE {text} END" if bans else text

    def condition(self, condition: core.Condition) -> str:
        match condition:
            case core.And(operands):
                groups = (o.operands if isinstance(o, core.And) else (o,) for o in operands)
                return self.chain(" AND ", [each for group in groups for each in group])
            case core.Or(operands):
                return self.chain(" OR ", operands)
            case core.Not(operand):
                return f"NOT COALESCE({self.condition(operand)}, {self.truth[False]})"
            case core.Compare(left, comparison, right):
                # Two text columns are compared by their keys, so that spellings do not matter.
                keys = [self.keys[n] for n in map(text_column, (left, right)) if n in self.keys]
                first, second = keys if len(keys) == 2 else map(self.term, (left, right))
                return f"{first} {comparison.replace('!=', '<>')} {second}"
            case core.Member(term, values, negated):
                item, members = self.term(term), ", ".join(map(self.term, values))
                if len(values) == 1:
                    return f"{item} {'<>' if negated else '='} {members}"
                return f"{item} {'NOT ' * negated}IN ({members})"
            case core.Missing(term, negated):
                return f"{self.term(term)} IS {'NOT ' * negated}NULL"
            case core.DefinedConcept():
                return self.concept(condition)
            case core.PrologConcept():
                raise AssertionError("case_expression refuses Prolog predicates")

    def chain(self, connective: str, operands: Sequence[core.Condition]) -> str:
        """In bracketed runs if it is long, since SQLite counts each link as a level of nesting."""
        if len(operands) <= _LONGEST_RUN:
            return _joined(connective, map(self.operand, operands))
        size = max(_LONGEST_RUN, len(operands) // _LONGEST_RUN + 1)
        runs = (operands[start : start + size] for start in range(0, len(operands), size))
        return _joined(connective, (f"({self.chain(connective, run)})" for run in runs))

    def operand(self, condition: core.Condition) -> str:
        text = self.condition(condition)
        return f"({text})" if isinstance(condition, core.And | core.Or) else text

    def term(self, term: core.Term) -> str:
        """A term's value, which is NULL where arithmetic gives no finite number."""
        text = self.calculation(term)
        if not isinstance(core.definition(term), core.Arithmetic):
            return text
        return f"CASE WHEN ABS({text}) <= {sys.float_info.max:.17g} THEN {text} END"

    def calculation(self, term: core.Term) -> str:
        """A term's value, which may be infinite. Only a divisor could make that finite again."""
        match term:
            case core.Column(name):
                return self.value_name(name)
            case core.DerivedValue():
                return self.derived(term)
            case core.Constant(value, kind):
                if isinstance(value, float):
                    return spell.date(value) if kind is Kind.DATE else spell.number(value)
                return self.truth[value == "true"] if kind is Kind.BOOLEAN else spell.string(value)
            case core.Arithmetic(left, operation, right):
                first = self.calculation(left)
                if isinstance(core.definition(left), core.Constant):
                    first = spell.as_double(first)
                divides = operation == "/"
                second = f"NULLIF({self.term(right)}, 0)" if divides else self.calculation(right)
                return f"({_joined(' ', (first, operation, second))})"
            case core.PrologFeature():
                raise AssertionError("case_expression refuses Prolog predicates")
