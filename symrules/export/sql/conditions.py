"""The core's conditions and terms as SQL, over cells that are each read once.

A test on a missing value gives NULL, which WHEN treats as false, even through AND and OR. That is
what the rules mean too. Only NOT needs its operand's NULL turned into false first.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

from symrules.data.cells.spelling import TRUTH
from symrules.errors import RuleError, quoted
from symrules.export.sql import values as spell
from symrules.export.sql.categories import read_category, text_column, text_uses
from symrules.export.sql.cells import read_value
from symrules.export.sql.dialects import LARGEST, Dialect
from symrules.export.sql.relations import QueryWriter
from symrules.export.sql.steps import Cell, Steps
from symrules.language import core
from symrules.program import Program
from symrules.schema import Kind, Label, from_days, plain_text

# SQL has no defines, and each use repeats the text of one, so a chain of them can explode.
MAX_EXPRESSION_LENGTH = 16 * 2**20

# SQLite counts each link of a chain as a level of nesting, and allows 1,000.
_LONGEST_RUN = 100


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


class Writer:
    """Writes the `roots`, or parts of them. `identifier` spells the name of a table's column."""

    def __init__(
        self,
        program: Program,
        roots: Iterable[core.Node],
        dialect: Dialect,
        identifier: Callable[[str], str] | None = None,
    ) -> None:
        self.program, self.sql = program, dialect
        self.identifier = identifier or dialect.identifier
        self.concept = cache(lambda concept: self.operand(concept.body))
        self.derived = cache(lambda value: self.calculation(value.body))
        self.score = cache(self.total)
        self.exists = cache(lambda query: self.queries.exists(query.body))
        self.aggregate = cache(lambda query: self.queries.aggregate(query))
        # In SQLite, a column of either name hides the constant.
        hidden = any(name.lower() in TRUTH for name in program.columns)
        is_sqlite = dialect.absent_column_is_text
        self.truth = ("(1 = 0)", "(1 = 1)") if hidden and is_sqlite else dialect.truth
        self.steps = Steps(dialect, program.columns)
        self.values: dict[str, str] = {}
        self.keys: dict[str, str] = {}
        nodes = list(core.walk(*roots))
        self.refuse_prolog(nodes)
        self.read_columns(nodes)

    @cached_property
    def queries(self) -> QueryWriter:
        return QueryWriter(self.program, self.steps, self.values, self.identifier, self.truth)

    def refuse_prolog(self, nodes: list[core.Node]) -> None:
        for node in nodes:
            if isinstance(node, core.PrologConcept | core.PrologFeature):
                raise RuleError(
                    f"SQL cannot run {quoted(node.name)}, a Prolog predicate from "
                    f"{self.program.prolog_names[node.name].path.name}; write it as a define, "
                    "or export to Prolog"
                )

    def read_columns(self, nodes: list[core.Node]) -> None:
        """Give each column that is tested its value, under its own name."""
        uses = text_uses(self.program, nodes)
        # Sorted, so that the steps are the same however the rules are arranged.
        names = sorted({node.name for node in nodes if isinstance(node, core.Column)})
        for number, name in enumerate(names, 1):
            column, spelled = self.program.column(name), self.identifier(name)
            cell, is_text = Cell(self.steps, spelled, number), column.kind is Kind.TEXT
            if is_text:
                value, key = read_category(cell, column, uses[name], spelled)
                if uses[name].compared is not None:
                    value = cell.named("text", value)
                    known = f"CASE WHEN {value} IS NOT NULL THEN {key} END"
                    alias = key if self.sql.naming == "with" else self.steps.free(f"known_{number}")
                    self.keys[name] = self.steps.give(known, alias, is_text)
            else:
                value = read_value(cell, column, self.truth)
            self.values[name] = self.steps.give(value, self.value_name(name), is_text)

    def value_name(self, column: str) -> str:
        """SQLite lets no subquery give a column the name of a Boolean."""
        name = self.identifier(column)
        return self.sql.identifier(f"column {column}") if name.strip('"').lower() in TRUTH else name

    def decision(self, bodies: Sequence[core.Condition], results: Sequence[str]) -> str:
        """The result of the first body that holds. The last body is the default's."""
        tests = zip(map(self.condition, bodies[:-1]), results, strict=False)
        branches = _joined("\n", (f"  WHEN {test} THEN {result}" for test, result in tests))
        return f"CASE\n{branches}\n  ELSE {results[-1]}\nEND" if branches else results[-1]

    def total(self, score: core.Score) -> str:
        """The sum is in doubles and in file order, so that it rounds as in the other engines."""
        name = f"score {score.name}" if score.name.lower() in TRUTH else score.name
        parts = [self.sql.as_double(self.sql.number(score.base))]
        for rule in score.rules:
            if len(parts) > _LONGEST_RUN:
                parts = [self.steps.derive(_joined("\n      + ", parts), f"{name} so far")]
            parts.append(self.amount(rule))
        total = _joined("\n      + ", parts)
        if score.bounds:
            total = self.steps.derive(total, f"{name} unbounded")
            total = self.sql.as_double(self.sql.clip(total, *map(self.sql.number, score.bounds)))
        return self.steps.derive(total, name)

    def amount(self, rule: core.ScoreRule) -> str:
        """What a rule adds: nothing if it does not fire, or if its amount is no finite number."""
        amount = self.calculation(rule.amount)
        tests = [] if rule.body == core.And(()) else [self.operand(rule.body)]
        if not isinstance(rule.amount, core.Constant):
            tests.append(f"ABS({amount}) <= {LARGEST}")
        return f"CASE WHEN {' AND '.join(tests)} THEN {amount} ELSE 0 END" if tests else amount

    def label(self, label: Label) -> str:
        if isinstance(label, bool):
            return self.truth[label]
        if isinstance(label, str):
            return self.sql.string(label)
        return str(label) if isinstance(label, int) else spell.double(label)

    def unless(self, bans: Sequence[core.Condition], text: str) -> str:
        return f"CASE WHEN {self.chain(' OR ', bans)} THEN NULL ELSE {text} END" if bans else text

    def condition(self, condition: core.Condition) -> str:
        match condition:
            case core.And(operands):
                groups = (o.operands if isinstance(o, core.And) else (o,) for o in operands)
                return self.chain(" AND ", [each for group in groups for each in group])
            case core.Or(operands):
                return self.chain(" OR ", operands)
            case core.Not(core.Exists(query)) if self.exists(query).startswith("EXISTS"):
                return f"NOT {self.exists(query)}"
            case core.Exists(query):
                return self.exists(query)
            case core.Not(operand):
                return self.sql.fails(self.condition(operand), self.truth[False])
            case core.Compare(left, comparison, right):
                # Two text columns are compared by their keys, so that spellings do not matter.
                keys = [self.keys[n] for n in map(text_column, (left, right)) if n in self.keys]
                first, second = keys if len(keys) == 2 else map(self.term, (left, right))
                return f"{first} {comparison.replace('!=', '<>')} {second}"
            case core.Member(term, values, negated):
                item, members = self.tested(condition), ", ".join(map(self.term, values))
                if len(values) == 1:
                    return f"{item} {'<>' if negated else '='} {members}"
                return f"{item} {'NOT ' * negated}IN ({members})"
            case core.Missing(term, negated):
                return f"{self.term(term)} IS {'NOT ' * negated}NULL"
            case core.DefinedConcept():
                return self.concept(condition)
            case core.PrologConcept():
                raise AssertionError("Prolog predicates were refused")

    def tested(self, test: core.Member) -> str:
        """Where each test reads its cell afresh, it need only tell its own categories apart."""
        name = text_column(test.term)
        if name is None or self.sql.naming != "none":
            return self.term(test.term)
        uses, spelled = text_uses(self.program, [test])[name], self.identifier(name)
        cell = Cell(self.steps, spelled, 0)
        return read_category(cell, self.program.column(name), uses, spelled)[0]

    def chain(self, connective: str, operands: Sequence[core.Condition]) -> str:
        """In bracketed runs, if it is long."""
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
        return f"CASE WHEN ABS({text}) <= {LARGEST} THEN {text} END"

    def calculation(self, term: core.Term) -> str:
        """A term's value, which may be infinite. Only a divisor could make that finite again."""
        match term:
            case core.Column(name):
                return self.values[name]
            case core.Aggregate(query):
                return self.aggregate(query)
            case core.Score():
                return self.score(term)
            case core.DerivedValue():
                return self.derived(term)
            case core.Constant(value, kind):
                if isinstance(value, float) and kind is Kind.DATE:
                    return f"{self.sql.number(value)} /* {plain_text(from_days(value))} */"
                if isinstance(value, float):
                    return self.sql.number(value)
                return (
                    self.truth[value == "true"] if kind is Kind.BOOLEAN else self.sql.string(value)
                )
            case core.Arithmetic(left, operation, right):
                first = self.calculation(left)
                if isinstance(core.definition(left), core.Constant):
                    first = self.sql.as_double(first)
                divides = operation == "/"
                second = f"NULLIF({self.term(right)}, 0)" if divides else self.calculation(right)
                return f"({_joined(' ', (first, operation, second))})"
            case core.PrologFeature():
                raise AssertionError("Prolog predicates were refused")
