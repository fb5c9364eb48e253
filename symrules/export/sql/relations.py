"""Queries on related tables, as EXISTS, aggregates and recursive queries.

Each atom reads a view of its table whose columns have new names. So no related column can hide
a column of the case, which the expression can only call by its bare name. The view is worked
out once, since no index of the table serves keys that match whatever their case or spacing.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from typing import Literal

from symrules.errors import RuleError, quoted
from symrules.export.sql.categories import read_entity
from symrules.export.sql.cells import read_value
from symrules.export.sql.dialects import LARGEST
from symrules.export.sql.steps import Cell, Steps
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.relations import query
from symrules.rules import Relation
from symrules.schema import Column, Kind, category_key, plain_text

# A cell as the table has it, as a number or a date, or as the text by which it is matched.
Form = Literal["stored", "value", "key"]


@dataclass(frozen=True)
class _Operand:
    """`spell` writes it in a form, and arranges for that form to be read."""

    kind: Kind
    spell: Callable[[Form], str]
    is_cell: bool = True


@dataclass(frozen=True)
class _View:
    """The cells of one relation that any atom reads. `cells` has the SQL of each, by name."""

    name: str
    cells: dict[str, str] = field(default_factory=dict)
    names: dict[tuple[str, Form], str] = field(default_factory=dict)


_Bound = dict[query.Variable, list[_Operand]]
# Writes a table for FROM. It may be told of one of its cells, and of what that must equal.
_Source = Callable[[tuple[_Operand, _Operand] | None], str]


def table_name(program: Program, relation: Relation) -> str:
    """Predicates that share a name are told apart by their arity."""
    is_shared = len(program.file.relations[relation.name]) > 1
    return f"{relation.name}_{len(relation.columns)}" if is_shared else relation.name


class QueryWriter:
    """`values` has the SQL of the case's columns, which `identifier` names in their table."""

    def __init__(
        self,
        program: Program,
        steps: Steps,
        values: dict[str, str],
        identifier: Callable[[str], str],
        truth: tuple[str, str],
    ) -> None:
        self.program, self.steps, self.sql = program, steps, steps.dialect
        self.values, self.identifier, self.truth = values, identifier, truth
        self.lowered, self.numbers = lower(program), count(len(values) + 1)
        self.case_cell, self.view = cache(self._case_cell), cache(self._view)
        self.grouped = cache(self._grouped)
        self.texts = sorted({t for each in self.lowered.queries for t in _texts(each.body)})
        relations = (each for group in program.file.relations.values() for each in group)
        steps.reserve(table_name(program, each) for each in relations)

    def exists(self, body: query.Body, bound: _Bound | None = None) -> str:
        bound = dict(bound or {})
        sources, tests = self._solve(body, bound)
        if not sources:
            return f"({' AND '.join(tests)})"
        return f"EXISTS (SELECT 1{_from(sources, tests)})"

    def aggregate(self, asked: query.Query) -> str:
        bound: _Bound = {}
        sources, tests = self._solve(asked.body, bound)
        if asked.over is None:
            result = self.sql.as_double("COUNT(*)")
        else:
            value = self._operand(asked.over, bound).spell("value")
            total = f"CASE WHEN ABS(SUM({value})) <= {LARGEST} THEN SUM({value}) END"
            n_values = f"COUNT({value})"
            result = {
                "min": f"MIN({value})",
                "max": f"MAX({value})",
                "sum": f"CASE WHEN {n_values} = 0 THEN 0 ELSE {total} END",
                "mean": f"{total} / NULLIF({n_values}, 0)",
            }[str(asked.aggregate)]
        return f"(SELECT {result}{_from(sources, tests)})"

    def _solve(self, body: query.Body, bound: _Bound) -> tuple[list[Callable[[], str]], list[str]]:
        """The tables to join and the tests on them. `bound` gains the atoms' variables.

        A table is written last, once it is known which forms of its cells are needed.
        """
        sources: list[Callable[[], str]] = []
        tests = []
        for atom in (each for each in query.ordered(body, bound) if isinstance(each, query.Atom)):
            source, cells = self._closure(atom) if atom.is_closure else self._rows(atom)
            pairs = [*zip(cells, self.lowered.terms(atom).values(), strict=True)]
            known = [
                (cell, self._operand(term, bound))
                for cell, term in pairs
                if isinstance(term, query.CaseColumn) or term in bound
            ]
            sources.append(partial(source, known[0] if known else None))
            for cell, term in pairs:
                if not isinstance(term, query.Variable) or term in bound:
                    tests.append(self._join(cell, self._operand(term, bound)))
                if isinstance(term, query.Variable):
                    bound[term] = [*bound.get(term, ()), cell]
        tests += (self._test(each, bound) for each in body if not isinstance(each, query.Atom))
        return sources, tests

    def _rows(self, atom: query.Atom) -> tuple[_Source, list[_Operand]]:
        """The view for an atom, and the cells that its terms stand for."""
        if atom.is_derived:
            raise RuleError(
                f"SQL cannot run {quoted(atom.relation)}, which looks inside a list or a compound "
                "term; put the parts in a table of their own, or export to Prolog"
            )
        relation = self.lowered.relation(atom)
        view = self.view(relation)
        alias = self.steps.unique(f"{_plain(relation.name)}_{next(self.numbers)}")
        used: dict[str, Form] = {}

        def spell(column: Column, form: Form) -> str:
            if (column.name, form) not in view.names:
                name = self.steps.unique(f"{_plain(column.name)}_{form}")
                cell = f"related.{self.sql.identifier(column.name)}"
                view.names[column.name, form] = name
                view.cells[name] = self._related_cell(cell, column, form)
            used[name := view.names[column.name, form]] = form
            return f"{alias}.{name}"

        def source(equal: tuple[_Operand, _Operand] | None) -> str:
            if equal and self.sql.looks_up_in_json:
                return f"{self._looked_up(view, used, *equal)} AS {alias}"
            # In MariaDB, the WITH of a closure hides the one around it.
            if self.sql.naming == "none" or (self.sql.naming == "json" and atom.is_closure):
                return f"({self._select(relation, view)}) AS {alias}"
            return f"{view.name} AS {alias}"

        by_name = {column.name: column for column in relation.columns}
        columns = (by_name[name] for name in self.lowered.terms(atom))
        return source, [_Operand(column.kind, partial(spell, column)) for column in columns]

    def _view(self, relation: Relation) -> _View:
        if relation.is_by_position:
            raise RuleError(
                f"SQL needs the names of the columns of {quoted(relation.name)}; "
                'give them in a "relation" line'
            )
        view = _View(self.steps.unique(f"{_plain(relation.name)}_rows"))
        self.steps.view(view.name, partial(self._select, relation, view))
        return view

    def _select(self, relation: Relation, view: _View) -> str:
        table = self.sql.identifier(table_name(self.program, relation))
        columns = ",\n    ".join(f"{cell} AS {name}" for name, cell in view.cells.items())
        return f"SELECT\n    {columns or '1 AS present'}\n    FROM {table} AS related"

    def _looked_up(
        self, view: _View, used: dict[str, Form], cell: _Operand, wanted: _Operand
    ) -> str:
        """The view's rows with one key. PostgreSQL would scan the whole view for each case."""
        form = _shared_form(cell, wanted)
        # Adding turns -0 into 0.
        as_key = "CAST({} + 0 AS TEXT)".format if form == "value" else str
        key = cell.spell(form).partition(".")[2]
        grouped = self.grouped(view.name, as_key(key), tuple(used))
        columns = ", ".join(
            f"{(self.sql.as_double if used[name] == 'value' else str)(f'found ->> {at}')} AS {name}"
            for at, name in enumerate(used)
        )
        rows = f"JSONB_ARRAY_ELEMENTS((TABLE {grouped}) -> {as_key(wanted.spell(form))})"
        return f"LATERAL (SELECT {columns}\n      FROM {rows} AS matches (found))"

    def _grouped(self, view: str, key: str, names: tuple[str, ...]) -> str:
        """A view of one JSON object, which has a list of rows for each key."""
        rows = f"JSONB_AGG(JSONB_BUILD_ARRAY({', '.join(names)}))"
        select = (
            f"SELECT JSONB_OBJECT_AGG(key, rows) AS by_key FROM (\n    SELECT {key}, {rows}\n"
            f"    FROM {view} WHERE {key} IS NOT NULL GROUP BY 1) AS groups (key, rows)"
        )
        self.steps.view(name := self.steps.unique(f"{view}_{next(self.numbers)}"), lambda: select)
        return name

    def _closure(self, atom: query.Atom) -> tuple[_Source, list[_Operand]]:
        """The pairs that paths lead between. UNION drops those seen before, so cycles end."""
        if self.sql.transpiled_to:
            raise RuleError(
                f"this dialect has no recursion inside an expression, which {atom.relation}+ "
                "needs; store the closure as a table, and test that"
            )
        edges, ends = self._rows(atom)
        terms, number = [*self.lowered.terms(atom).values()], next(self.numbers)
        # Paths grow from an end that is known, except in MariaDB, where they cannot see the case.
        known = query.Constant if self.sql.naming == "json" else query.Constant | query.CaseColumn
        start = next((end for end in (0, 1) if isinstance(terms[end], known)), None)
        near = start or 0
        carried: list[dict[str, str]] = [{}, {}]

        @cache
        def spell(end: int, form: Form) -> str:
            name = self.steps.unique(f"{('start', 'end')[end]}_{form}_{number}")
            carried[end][name] = ends[end].spell(form)
            return name

        cells = [_Operand(ends[end].kind, partial(spell, end)) for end in (0, 1)]
        # Both ends are always carried, so that each pair counts once, and a gap is no node.
        forms: list[Form] = ["value" if cell.kind.is_ordered else "key" for cell in cells]
        first = [f"{ends[end].spell(forms[end])} IS NOT NULL" for end in (0, 1)]
        for end in (0, 1):
            spell(end, forms[end])
        onward = ends[near], cells[1 - near]
        further = [self._join(*onward), first[1 - near]]
        origin = None if start is None else (ends[start], self._operand(terms[start], {}))
        if origin:
            first[near] = self._join(*origin)

        def source(_: object) -> str:
            paths, kept, reached = (
                self.steps.unique(f"paths_{number}"),
                carried[near],
                carried[1 - near],
            )
            one_step = ", ".join(f"{cell} AS {name}" for name, cell in (kept | reached).items())
            next_step = ", ".join([*kept, *reached.values()])
            first_edges, next_edges = partial(edges, origin), partial(edges, onward)
            return (
                f"(WITH RECURSIVE {paths} AS (\n"
                f"      SELECT {one_step}{_from([first_edges], first)}\n"
                f"      UNION SELECT {next_step}{_from([lambda: paths, next_edges], further)})\n"
                f"    SELECT * FROM {paths}) AS {paths}"
            )

        return source, cells

    def _related_cell(self, stored: str, column: Column, form: Form) -> str:
        if form == "stored":
            return stored
        steps = Steps(self.sql, ())
        return steps.alone(self._read(Cell(steps, stored, 1), column, form), form == "key")

    def _case_cell(self, column: Column, form: Form) -> str:
        if form == "value":
            return self.values[column.name]
        cell = Cell(self.steps, self.identifier(column.name), number := next(self.numbers))
        name = self.steps.unique(f"{_plain(column.name)}_{form}_{number}")
        return self.steps.give(self._read(cell, column, form), name, is_text=True)

    def _read(self, cell: Cell, column: Column, form: Form) -> str:
        if form == "stored":
            return cell.stored
        if form == "value":
            return read_value(cell, column, self.truth)
        if column.kind is not Kind.BOOLEAN:
            return read_entity(cell, column, self.texts)
        false, true = self.truth
        value = read_value(cell, column, self.truth)
        return f"CASE {value} WHEN {true} THEN 'true' WHEN {false} THEN 'false' END"

    def _test(self, literal: query.Comparison | query.OneOf | query.Not, bound: _Bound) -> str:
        match literal:
            case query.Not(body) if any(isinstance(each, query.Atom) for each in body):
                return f"NOT {self.exists(body, bound)}"
            case query.Not(body):
                return self.sql.fails(self.exists(body, bound), self.truth[False])
            case query.OneOf(term, values, is_negated):
                item = self._operand(term, bound)
                members = [self._operand(query.Constant(value), bound) for value in values]
                form = _shared_form(item, *members)
                listed = ", ".join(member.spell(form) for member in members)
                return f"{item.spell(form)} {'NOT ' * is_negated}IN ({listed})"
            case query.Comparison(left, operator, right):
                first, second = self._operand(left, bound), self._operand(right, bound)
                return _compared(first, operator.replace("!=", "<>"), second)

    def _join(self, first: _Operand, second: _Operand) -> str:
        """Equal keys. An index can only serve if the cells are equal as they are stored, too."""
        test = _compared(first, "=", second)
        are_keys = {first.kind, second.kind}.isdisjoint({Kind.DATE, Kind.BOOLEAN})
        if self.sql.has_exact_keys and first.is_cell and second.is_cell and are_keys:
            return f"{first.spell('stored')} = {second.spell('stored')} AND {test}"
        return test

    def _operand(self, operand: query.Operand, bound: _Bound) -> _Operand:
        match operand:
            case query.Variable():
                return max(bound[operand], key=lambda cell: cell.kind.is_ordered)
            case query.CaseColumn(name):
                column = self.program.column(name)
                return _Operand(column.kind, partial(self.case_cell, column))
            case query.Constant(value):
                key = self.sql.string(category_key(plain_text(value)))
                if isinstance(value, str):
                    return _Operand(Kind.TEXT, lambda _: key, is_cell=False)
                return self._number(self.sql.number(value), key)
            case query.Difference(left, right):
                first, second = (self._operand(s, bound).spell("value") for s in (left, right))
                # Infinities that cancel give NaN, which DuckDB and PostgreSQL rank above infinity.
                is_number = f"{first} - {second} <= {self.sql.infinity}"
                return self._number(f"CASE WHEN {is_number} THEN {first} - {second} END")
            case query.Query():
                return self._number(self.aggregate(operand))

    def _number(self, value: str, key: str | None = None) -> _Operand:
        def spell(form: Form) -> str:
            if form == "value":
                return value
            return key or self._related_cell(value, Column("", Kind.NUMBER), "key")

        return _Operand(Kind.NUMBER, spell, is_cell=False)


def _shared_form(*operands: _Operand) -> Form:
    return "value" if all(each.kind.is_ordered for each in operands) else "key"


def _compared(first: _Operand, operator: str, second: _Operand) -> str:
    form = _shared_form(first, second)
    return f"{first.spell(form)} {operator} {second.spell(form)}"


def _from(sources: Iterable[Callable[[], str]], tests: list[str]) -> str:
    where = "\n      AND ".join(tests)
    tables = ", ".join(source() for source in sources)
    return f" FROM {tables}" + (f"\n    WHERE {where}" if where else "")


def _plain(name: str) -> str:
    """As much of a name as needs no quotes, and leaves room within PostgreSQL's 63 bytes."""
    return re.sub(r"^[^a-z]+|[^a-z0-9_]", "", name.lower())[:30] or "column"


def _texts(parts: Iterable[query.Literal | query.Operand | None]) -> Iterator[str]:
    """The constants that are text. A key needs only the letters that they have."""
    for part in parts:
        match part:
            case query.Constant(str(text)):
                yield text
            case query.OneOf():
                yield from (value for value in part.values if isinstance(value, str))
            case query.Atom():
                yield from _texts(part.terms)
            case query.Comparison():
                yield from _texts((part.left, part.right))
            case query.Not() | query.Query():
                yield from _texts(part.body)
