"""The columns that a new rule may test."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from symrules.analysis.identifiers import identifiers
from symrules.data.cells.spelling import folded
from symrules.data.conform import conform
from symrules.data.files.reader import Source
from symrules.data.frames.tables import to_table
from symrules.data.table import Cells, Table
from symrules.engines.inputs import declared_names
from symrules.errors import DataError
from symrules.program import Program
from symrules.rules import Atom, Binding, Name, names_in, walk
from symrules.schema import Reading


def testable(program: Program, X: Any, read: Table, hidden: Collection[str]) -> dict[str, Cells]:
    """Those declared, or else those of `X`, but no identifier. Some are `read` already."""
    declared = declared_names(program)
    found = {name: read.cells[name] for name in program.columns if name in read.cells}
    others = _declared(program, X, declared, found) if declared else _undeclared(program, X)
    found = {each.column.name: each for each in others} | found
    left_out = {*hidden, *_keys(program)}
    left_out.update(identifiers(Table(found, read.n_rows), left_out, program.knowledge))
    return {name: cells for name, cells in found.items() if name not in left_out}


def _declared(program: Program, X: Any, names: list[str], read: Collection[str]) -> Iterator[Cells]:
    """The model needs none of these, so one that is absent or unreadable is only passed over."""
    if isinstance(X, Source):
        X.load(names)
    for name in names:
        if name not in read:
            with suppress(DataError):
                yield conform(X, [program.column(name)], names).cells[name]


def _undeclared(program: Program, X: Any) -> Iterator[Cells]:
    """Without a declaration, nothing could record a gap code or a decimal comma."""
    taken = {*program.file.definitions, *program.prolog_names, *program.bare_words}
    spoken_for = {folded(name) for name in (*taken, *program.columns, program.target.name)}
    for name, cells in (X.whole() if isinstance(X, Source) else to_table(X)).cells.items():
        if folded(name) not in spoken_for and cells.column.reading == Reading():
            yield cells


def _keys(program: Program) -> Iterator[str]:
    """The columns that are joined on name entities, and are never compared with a constant."""
    for expression in (
        *program.bodies,
        *(e for each in program.file.definitions.values() for e in each),
    ):
        for atom in walk(expression):
            for argument in atom.arguments if isinstance(atom, Atom) else ():
                if isinstance(argument, Name | Binding):
                    yield from names_in(argument)
