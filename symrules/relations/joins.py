"""Solving a conjunction for many cases at once, a bounded number of rows at a time."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from symrules.data.table import Table
from symrules.errors import DataError, quoted, suggestion
from symrules.relations.keys import (
    GAP,
    Flags,
    Floats,
    Keys,
    Rows,
    Texts,
    find,
    number_keys,
    numbers,
    run_starts,
)
from symrules.relations.query import (
    Atom,
    Body,
    CaseColumn,
    Comparison,
    Constant,
    Difference,
    Literal,
    Not,
    OneOf,
    Operand,
    Query,
    Term,
    Variable,
    ordered,
    variables,
)
from symrules.relations.relation import Index, Related, Relation
from symrules.schema import Kind

CHUNK_ROWS = 2**18  # Joined at once. More saves little time, and takes memory for each atom.
MAX_WORK = 10**9  # Rows that one query may join, which take about a minute.

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class TooMuchWork(DataError):
    """A query would join more rows than its limit."""


@dataclass(frozen=True, slots=True)
class Bindings:
    """Partial solutions, as arrays of one length.

    Each grew from the row `origins` of the bindings that the solving began with, and those
    never decrease. `rows` has the rows that atoms matched, if the joiner keeps them.
    """

    cases: Rows
    origins: Rows
    keys: dict[Variable, Keys] = field(default_factory=dict)
    rows: dict[Atom, Rows] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cases)

    def take(self, at: Rows) -> Bindings:
        keys = {variable: keys[at] for variable, keys in self.keys.items()}
        rows = {atom: rows[at] for atom, rows in self.rows.items()}
        return Bindings(self.cases[at], self.origins[at], keys, rows)

    def only(self, wanted: set[Variable]) -> Bindings:
        keys = {variable: keys for variable, keys in self.keys.items() if variable in wanted}
        return Bindings(self.cases, self.origins, keys, self.rows)

    def restarted(self) -> Bindings:
        return Bindings(self.cases, np.arange(len(self)), self.keys)

    def distinct(self) -> Bindings:
        columns = [*self.keys.values(), self.origins]
        order = np.lexsort(columns)
        is_first = np.zeros(len(self), np.bool_)
        for column in columns:
            is_first[run_starts(column[order])] = True
        return self.take(order[is_first])


class Joiner:
    """Runs queries for one table of cases. `work` counts the rows that it has joined."""

    def __init__(self, related: Related, cases: Table, keeps_rows: bool = False) -> None:
        self.related, self.cases, self.keeps_rows = related, cases, keeps_rows
        self.texts = Texts(related.texts)
        self.work, self.max_work = 0, MAX_WORK
        self.max_neighbours: int | None = None  # Set by the search, which needs no exact answer.
        self._keys: dict[CaseColumn | Query, Keys] = {}

    def start(self) -> Bindings:
        return Bindings(np.arange(self.cases.n_rows), np.arange(self.cases.n_rows))

    def column(self, query: Query, max_work: int = MAX_WORK) -> Flags | Floats:
        """The query's answer for each case: a Boolean, or a number that may be NaN."""
        self.work, self.max_work = 0, max_work
        if query.aggregate is None:
            return self.exists(query.body, self.start())
        return self._aggregate(query)

    def exists(self, body: Body, bindings: Bindings) -> Flags:
        """Whether each of the bindings extends to a solution."""
        holds, order = np.zeros(len(bindings), np.bool_), ordered(body, bindings.keys)
        for solved in self.solve(order, bindings.restarted(), set(), counts=False):
            holds[solved.origins] = True
        return holds

    def solve(
        self, order: Body, bindings: Bindings, wanted: set[Variable], counts: bool = True
    ) -> Iterator[Bindings]:
        """The solutions in pieces. Unless it `counts` them, equal ones may be merged."""
        if not order:
            yield bindings
            return
        literal, rest = order[0], order[1:]
        needed = wanted | variables(rest)
        if isinstance(literal, Atom) and (counts or variables([literal]) - set(bindings.keys)):
            pieces = self.join(literal, bindings, needed, counts)
        else:
            pieces = iter([bindings.take(np.flatnonzero(self.holds(literal, bindings)))])
        for piece in pieces:
            narrow = piece.only(needed)
            is_narrower = len(narrow.keys) < len(piece.keys)
            if is_narrower and not counts and any(isinstance(each, Atom) for each in rest):
                narrow = narrow.distinct()
            yield from self.solve(rest, narrow, wanted, counts)

    def holds(self, literal: Literal, bindings: Bindings) -> Flags:
        match literal:
            case Atom():
                holds = np.zeros(len(bindings), np.bool_)
                narrow = bindings.only(variables([literal])).restarted()
                for piece in self.join(literal, narrow, set(), counts=False):
                    holds[piece.origins] = True
                return holds
            case Not():
                return ~self.exists(literal.body, bindings)
            case OneOf():
                keys = self.keys(literal.term, bindings)
                members = np.array([self.texts.key(value) for value in literal.values], np.int64)
                return (keys != GAP) & np.isin(keys, members, invert=literal.is_negated)
            case Comparison():
                left, right = self.keys(literal.left, bindings), self.keys(literal.right, bindings)
                if literal.operator in _ORDERS:
                    return _ORDERS[literal.operator](numbers(left), numbers(right))
                is_known = (left != GAP) & (right != GAP)
                return is_known & ((left == right) == (literal.operator == "="))

    def keys(self, operand: Operand, bindings: Bindings) -> Keys:
        match operand:
            case Variable():
                return bindings.keys[operand]
            case Constant():
                return np.full(len(bindings), self.texts.key(operand.value))
            case Difference():
                left, right = self.keys(operand.left, bindings), self.keys(operand.right, bindings)
                with np.errstate(invalid="ignore", over="ignore"):
                    return number_keys(_finite(numbers(left) - numbers(right)))
        if operand not in self._keys:
            if isinstance(operand, Query):
                self._keys[operand] = number_keys(self._aggregate(operand))
            elif operand.name in self.cases.cells:
                self._keys[operand] = self.texts.keys(self.cases.cells[operand.name])
            else:
                hint = suggestion(operand.name, self.cases.cells)
                raise DataError(f"the cases have no column {quoted(operand.name)}{hint}")
        return self._keys[operand][bindings.cases]

    def join(
        self, atom: Atom, bindings: Bindings, needed: set[Variable], counts: bool = True
    ) -> Iterator[Bindings]:
        """The bindings, each extended by every row that matches the atom."""
        relation, terms = self.related.resolve(atom)
        free = {
            at: term
            for at, term in terms.items()
            if isinstance(term, Variable) and term not in bindings.keys
        }
        known = {at: self.keys(term, bindings) for at, term in terms.items() if at not in free}
        for at, keys in known.items():
            _check_key_type(relation, at, terms[at], keys)
        if atom.is_closure:
            yield from self._close(atom, relation, terms, known, bindings)
            return
        index = relation.index(tuple(known))
        starts, sizes = index.look_up(list(known.values()), len(bindings))
        if not counts and len(set(free.values()) - needed) == len(free):
            sizes = np.minimum(sizes, 1)  # Nothing depends on which row it is.
        elif self.max_neighbours:
            sizes = np.minimum(sizes, self.max_neighbours)
        self._spend(int(sizes.sum()), atom)
        for parents, positions in _spans(starts, sizes):
            piece, rows = bindings.take(parents), index.rows[positions]
            if self.keeps_rows:
                piece.rows[atom] = rows
            for at, variable in free.items():
                if variable in piece.keys:
                    keys = relation.keys[at][rows]
                    same = np.flatnonzero((keys == piece.keys[variable]) & (keys != GAP))
                    piece, rows = piece.take(same), rows[same]
                else:
                    piece.keys[variable] = relation.keys[at][rows]
            yield piece

    def check_keys(self, atom: Atom) -> None:
        """Raise the error that joining the atom would, if the cases' keys are of another type."""
        relation, terms = self.related.resolve(atom)
        for at, term in terms.items():
            if isinstance(term, CaseColumn):
                _check_key_type(relation, at, term, self.keys(term, self.start()))

    def case_keys_met(self, atom: Atom) -> Iterator[tuple[str, bool]]:
        """Each column of the cases that is joined on, and whether a row has any of its keys."""
        relation, terms = self.related.resolve(atom)
        for at, term in terms.items():
            if isinstance(term, CaseColumn):
                positions = find(relation.values(at), self.keys(term, self.start()))
                yield term.name, bool((positions >= 0).any())

    def _close(
        self,
        atom: Atom,
        relation: Relation,
        terms: dict[int, Term],
        known: dict[int, Keys],
        bindings: Bindings,
    ) -> Iterator[Bindings]:
        """Follow the edges from an end that is known, or else from every node."""
        start, end = sorted(terms, key=lambda at: (at not in known, type(terms[at]) is Constant))
        graph, first, last = relation.graph(start, end), terms[start], terms[end]
        if not known:
            assert isinstance(first, Variable)
            sizes = np.full(len(bindings), len(graph.nodes))
            self._spend(int(sizes.sum()), atom)
            for parents, nodes in _spans(np.zeros_like(sizes), sizes):
                piece = bindings.take(parents)
                piece.keys[first] = graph.nodes[nodes]
                yield from self.join(atom, piece, set())
            return
        if end in known:
            # Each start is searched once, however many of the bindings have it.
            starts, start_of = np.unique(known[start], return_inverse=True)
            pairs, holds = (
                Index([start_of, known[end]], len(bindings)),
                np.zeros(len(bindings), bool),
            )
            for origins, reached, n_edges in graph.reach(starts, CHUNK_ROWS):
                self._spend(n_edges, atom)
                for _, at in _spans(*pairs.look_up([origins, reached], len(origins))):
                    holds[pairs.rows[at]] = True
            yield bindings.take(np.flatnonzero(holds))
            return
        assert isinstance(last, Variable)
        for parents, reached, n_edges in graph.reach(known[start], CHUNK_ROWS):
            self._spend(n_edges, atom)
            piece = bindings.take(parents)
            piece.keys[last] = reached
            yield piece

    def _spend(self, n_rows: int, atom: Atom) -> None:
        self.work += n_rows
        if self.work > self.max_work:
            raise TooMuchWork(
                f"{atom} joins more than {self.max_work:,} rows; "
                "narrow it with another test, or give fewer cases at a time"
            )

    def _aggregate(self, query: Query) -> Floats:
        over, n_cases = query.over, self.cases.n_rows
        if over not in (None, *variables(each for each in query.body if isinstance(each, Atom))):
            raise DataError(f"no relation gives {over} a value in {query}")
        pieces = self.solve(ordered(query.body), self.start(), {over} if over else set())
        counts, result = np.zeros(n_cases), np.full(n_cases, np.nan)
        if over is None:
            for piece in pieces:
                np.add.at(counts, piece.cases, 1.0)
            return counts
        found = ((piece.cases, numbers(piece.keys[over])) for piece in pieces)
        if query.aggregate in ("min", "max"):
            for cases, values in found:
                (np.fmin if query.aggregate == "min" else np.fmax).at(result, cases, values)
            return result
        sums = np.zeros(n_cases)
        with np.errstate(invalid="ignore", over="ignore"):
            for cases, values in _whole_cases(found):
                # Adding from the least value up gives the same float for any order of rows.
                order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
                np.add.at(sums, cases[order], values[order])
                np.add.at(counts, cases[order], 1.0)
            return _finite(sums if query.aggregate == "sum" else sums / counts)


def _finite(values: Floats) -> Floats:
    """As in a rule's arithmetic, a result that overflows is missing."""
    return np.where(np.isinf(values), np.nan, values)


def _spans(starts: Rows, sizes: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Every position in these spans, with the number of its span, a chunk at a time."""
    ends = np.cumsum(sizes)
    begins, total = ends - sizes, int(ends[-1]) if len(ends) else 0
    # An empty chunk still comes, so that later atoms are checked whatever the data.
    for low in range(0, max(total, 1), CHUNK_ROWS):
        high = min(low + CHUNK_ROWS, total)
        spans = np.arange(ends.searchsorted(low, "right"), begins.searchsorted(high))
        spans = spans.repeat(np.minimum(ends[spans], high) - np.maximum(begins[spans], low))
        yield spans, np.arange(low, high) + (starts[spans] - begins[spans])


def _whole_cases(pieces: Iterator[tuple[Rows, Floats]]) -> Iterator[tuple[Rows, Floats]]:
    """The same values, cut so that no case is spread over two pieces."""
    held_cases: list[Rows] = [np.empty(0, np.int64)]
    held_values: list[Floats] = [np.empty(0)]
    for cases, values in pieces:
        if len(cases) and (cut := cases.searchsorted(cases[-1])):
            yield np.hstack([*held_cases, cases[:cut]]), np.hstack([*held_values, values[:cut]])
            held_cases, held_values, cases, values = [], [], cases[cut:], values[cut:]
        held_cases.append(cases)
        held_values.append(values)
    yield np.hstack(held_cases), np.hstack(held_values)


def check_joins(
    related: Related, body: Body, outer: Mapping[Term, tuple[Relation, int]] | None = None
) -> None:
    """Raise an error if a variable joins two columns whose keys are of different types."""
    sources = dict(outer or {})
    for atom in (literal for literal in body if isinstance(literal, Atom)):
        relation, terms = related.resolve(atom)
        for at, term in terms.items():
            if isinstance(term, Variable):
                pair = sources.setdefault(term, (relation, at)), (relation, at)
                for texts, others in pair, pair[::-1]:
                    if pair[0] != pair[1] and _holds_text(*texts) and _holds_numbers(*others):
                        raise _mismatch(_named(*texts), _named(*others), has_text=True)
    for literal in body:
        if isinstance(literal, Not):
            check_joins(related, literal.body, sources)


def _check_key_type(relation: Relation, column: int, term: Term, keys: Keys) -> None:
    """Keys of another type would match nothing, which must not pass for having no rows."""
    if not isinstance(term, CaseColumn):
        return
    has_text, has_numbers = bool((keys > GAP).any()), bool((keys < GAP).any())
    holds_other = _holds_numbers if has_text else _holds_text
    if has_text != has_numbers and holds_other(relation, column):
        raise _mismatch(term.name, _named(relation, column), has_text)


def _holds_text(relation: Relation, column: int) -> bool:
    # In facts, a column may mix the two, so a few names are no sign that it holds no numbers.
    is_text = relation.kinds[column] is Kind.TEXT and not relation.is_facts
    return is_text and bool((relation.values(column)[:1] > GAP).any())


def _holds_numbers(relation: Relation, column: int) -> bool:
    return bool((relation.values(column)[-1:] < GAP).any())


def _named(relation: Relation, column: int) -> str:
    return f"{relation.name}.{relation.columns[column]}"


def _mismatch(one: str, other: str, has_text: bool) -> DataError:
    ours, theirs = ("text", "numbers") if has_text else ("numbers", "text")
    return DataError(
        f"column {quoted(one)} holds {ours}, but {quoted(other)} holds {theirs}, "
        "so no row can match; write the keys alike on both sides"
    )
