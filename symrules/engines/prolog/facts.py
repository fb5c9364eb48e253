"""A program's related data as Prolog facts, with one spelling for each key."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import numpy as np

from symrules.engines.prolog import terms
from symrules.engines.prolog.engine import own_engine
from symrules.engines.prolog.goals import Constants
from symrules.engines.prolog.predicates import relation_predicate
from symrules.errors import DataError, quoted
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.relations import query
from symrules.relations.keys import GAP, Keys, Rows, distinct
from symrules.relations.relation import Relation
from symrules.rules import Relation as Declared
from symrules.schema import Kind, category_key

_CHUNK_CELLS = 200_000  # More would save few calls, and Ctrl-C is heard only between them.
# Facts that symrules wrote need no check, and hold dates as days.
_FOR_OWN_FACTS = """\
:- dynamic symrules_spelling/2, symrules_edge/3.
symrules_check_facts.
symrules_days(Days, Days).
"""
_NO_DATA = "the relation ~w has no data; add --related PATH (related=...)"


def embedded_clauses(program: Program) -> str:
    """What a module needs before the rules. A relation without data is an error to call."""
    clauses = [_FOR_OWN_FACTS, _copied("joins")]
    loaded = {(each.name, len(each.columns)) for each in _tables(program)}
    declared = {(each.name, len(each.columns)) for each in _declared(program)}
    for name, arity in loaded | declared:
        predicate = terms.atom(relation_predicate(program, name, arity))
        clauses.append(f":- dynamic(({predicate})/{arity}).")
        if (name, arity) not in loaded:
            error = f"format({terms.string(_NO_DATA)}, [{terms.atom(name)}])"
            clauses.append(f"{predicate}({', '.join('_' * arity)}) :- throw({error}).")
    return "\n".join(clauses) + "\n"


def load_facts(program: Program, module: str) -> None:
    writer = _FactWriter(program)
    # No rule depends on the order of the facts, but knowledge and queries may.
    is_order_free = not (program.knowledge or program.related.is_whole)
    relations = writer.relations(grouped=is_order_free)
    for name, chunks in (*relations, ("symrules_spelling", writer.spellings())):
        for columns in chunks:
            text = terms.listing(map(terms.listing, columns))
            with own_engine() as engine:
                engine.ask("facts", "add_facts", module, name, text)


def exported_clauses(program: Program) -> Iterator[str]:
    """The parts of an exported file that serve its relations, and any facts that it holds."""
    needs = []
    for relation, matched in _matched(program).items():
        if not query.is_derived(relation.name):
            name = relation_predicate(program, relation.name, len(relation.columns))
            # Knowledge declares it dynamic, so being defined is no sign that it was loaded.
            least = int(program.related is None and relation in program.relations_in_knowledge)
            positions = [at + 1 for at in sorted(matched)]
            indicator = f"{terms.operand(terms.atom(name))}/{len(relation.columns)}"
            needs.append(f"symrules_relation({indicator}, {least}, {positions}).")
    constants = (f"symrules_constant({atom})." for atom in _named(program))
    yield _copied("joins")
    yield _copied("fact_checks")
    yield "\n".join([":- dynamic symrules_relation/3.", *needs, *constants])
    if program.related is not None:
        written = zip(_tables(program), _FactWriter(program).relations(), strict=True)
        for table, (name, chunks) in written:
            rows = (row for columns in chunks for row in zip(*columns, strict=True))
            facts = (f"{name}({', '.join(row)})." for row in rows)
            yield "\n".join([f":- dynamic(({name})/{len(table.columns)}).", *facts])


@cache
def _copied(name: str) -> str:
    return files("symrules._prolog.engine").joinpath(f"{name}.pl").read_text(encoding="utf-8")


def _declared(program: Program) -> list[Declared]:
    groups = program.file.relations
    return [each for name in groups if not query.is_derived(name) for each in groups[name]]


def _tables(program: Program) -> list[Relation]:
    return [r for r in program.related.relations if not r.is_derived] if program.related else []


def _named(program: Program) -> list[str]:
    """The constants that clauses match by unification, so that facts must spell them alike."""
    constants, lowered = Constants(program), lower(program)
    in_atoms = (
        constants.term(term.value)
        for atom in lowered.atoms
        for column in lowered.relation(atom).columns
        if isinstance(term := lowered.terms(atom).get(column.name), query.Constant)
        and column.kind not in (Kind.NUMBER, Kind.DATE)
    )
    return list(dict.fromkeys([*constants.atoms.values(), *in_atoms]))


def _matched(program: Program) -> dict[Declared, set[int]]:
    """For each relation that is read, the positions of the columns that are matched as keys."""
    lowered = lower(program)
    matched: dict[Declared, set[int]] = {each: set() for each in program.relations_in_knowledge}
    for part in (part for each in lowered.queries for part in query.with_inner(each)):
        atoms = list(query.atoms(part.body))
        uses = Counter(query.terms(atoms))
        for atom in atoms:
            relation, given = lowered.relation(atom), lowered.terms(atom)
            positions = matched.setdefault(relation, set())
            for at, column in enumerate(relation.columns):
                if (term := given.get(column.name)) and column.kind is not Kind.DATE:
                    is_joined = not isinstance(term, query.Variable) or uses[term] > 1
                    if is_joined or atom.is_closure or not column.kind.is_ordered:
                        positions.add(at)
    return matched


class _FactWriter:
    """Writes keys as terms. One that the rules name is spelt their way; a list is a list again."""

    def __init__(self, program: Program) -> None:
        self._program, self._n_gaps = program, 0
        self._texts = program.related.texts
        self._constants = Constants(program).atoms
        self._matched = {(r.name, len(r.columns)): at for r, at in _matched(program).items()}
        self._takes_terms_apart = any(atom.is_derived for atom in lower(program).atoms)
        self._words: dict[int, str] = {}
        self._parts: dict[int, tuple[str, list[int]]] = {}
        for relation in (each for each in program.related.relations if each.is_derived):
            for whole, *parts in zip(*(keys.tolist() for keys in relation.keys), strict=True):
                self._parts.setdefault(whole, (relation.name, []))[1].extend(parts)

    def relations(self, grouped: bool = False) -> Iterator[tuple[str, Iterator[list[list[str]]]]]:
        """Each predicate, with its columns in chunks. The rows may be `grouped` by their key."""
        for table in _tables(self._program):
            name = relation_predicate(self._program, table.name, len(table.columns))
            yield terms.atom(name), self._chunks(table, grouped)

    def spellings(self) -> Iterator[list[list[str]]]:
        """The columns of `symrules_spelling/2`, for the texts that a case's key may be."""
        found = [
            keys
            for each in self._program.related.relations
            if each.is_derived
            for keys in each.keys
        ]
        for table in _tables(self._program):
            found += map(table.values, self._key_columns(table))
        keys = distinct(np.concatenate([np.empty(0, np.int64), *found]))
        spelt = {
            category_key(self._texts.value(k)): self._word(k) for k in keys[keys > GAP].tolist()
        }
        pairs = list((self._constants | spelt).items())
        for start in range(0, len(pairs), _CHUNK_CELLS):
            names, words = zip(*pairs[start : start + _CHUNK_CELLS], strict=True)
            yield [list(map(terms.atom, names)), list(words)]

    def _key_columns(self, table: Relation) -> list[int]:
        return sorted(self._matched.get((table.name, len(table.columns)), ()))

    def _chunks(self, table: Relation, grouped: bool) -> Iterator[list[list[str]]]:
        """Facts that are looked up together are found much sooner if they are stored together."""
        order = np.arange(table.n_rows)
        if grouped and (columns := self._key_columns(table)):
            most_selective = max(columns, key=lambda at: len(table.values(at)))
            order = np.argsort(table.keys[most_selective])
        size = max(1, _CHUNK_CELLS // len(table.keys))
        for start in range(0, table.n_rows, size):
            yield [self._column(keys, order[start : start + size]) for keys in table.keys]

    def _column(self, column: Keys, rows: Rows) -> list[str]:
        if column.strides == (0,):  # No rule reads this column, so it was not loaded.
            return ["unread"] * len(rows)
        values, codes = np.unique(keys := column[rows], return_inverse=True)
        numbers = values[values < GAP].view(np.float64).tolist()
        others = (self._word(key) for key in values[len(numbers) :].tolist())
        cells: list[str] = np.array([*map(terms.number, numbers), *others], object)[codes].tolist()
        for row in np.flatnonzero(keys == GAP).tolist():
            self._n_gaps += 1
            cells[row] = f"'$gap'({self._n_gaps})"
        return cells

    def _word(self, key: int) -> str:
        if key not in self._words:
            self._words[key] = self._spelling(key)
        return self._words[key]

    def _spelling(self, key: int) -> str:
        if not isinstance(value := self._texts.value(key), str):
            return "'$gap'(0)" if key == GAP else terms.number(value)
        if named := self._constants.get(category_key(value)):
            if key in self._parts and self._takes_terms_apart:
                raise DataError(
                    f"the rules name the term {quoted(value)}, and also take terms apart; "
                    "test its parts instead"
                )
            return named
        if key not in self._parts:
            return terms.atom(value)
        name, parts = self._parts[key]
        inside = ",".join(map(self._word, parts))
        return f"[{inside}]" if name == query.MEMBER else f"{terms.atom(name[1:])}({inside})"
