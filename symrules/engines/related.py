"""Giving a program its related data: read as its `relation` lines say, and once for many calls."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from symrules.data.table import Table
from symrules.errors import DataError, listed, notice
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.relations.query import is_derived, with_inner
from symrules.rules import Relation

if TYPE_CHECKING:
    from symrules.relations.relation import Related

_FEWEST_STRANGERS = 10  # Fewer cases may well all be new, and have no related rows yet.


def load_related(related: Any, *, trust: bool = False) -> Related:
    """Read related data once, to pass as `related=` in any number of calls.

    Parameters
    ----------
    related : path, list of paths, or dict of frames by name
        Tables, Prolog files, or folders of them.
    trust : bool, default False
        Run the clauses of Prolog files without vetting them.
    """
    from symrules.engines.prolog.solutions import solution_lister
    from symrules.relations import loading

    return loading.load_related(related, solution_lister(trust))


def with_related(
    program: Program, related: Any, *, whole: bool = False, trust: bool = False
) -> Program:
    """A copy of the program that holds this data, which is anything that `load_related` takes.

    The last copy is kept, and given again for the same data, so that its indexes and its facts in
    Prolog are too. Only the columns that the rules read are loaded, unless the `whole` is wanted.
    """
    if related is None or related is program.related or not (whole or program.file.relations):
        return program
    from symrules.engines.prolog.solutions import solution_lister
    from symrules.relations.declared import conformed, is_same
    from symrules.relations.joins import check_joins
    from symrules.relations.loading import stamp

    mark = stamp(related), whole, trust
    last_mark, last = vars(program).get("_with_related", (None, None))
    if last and ((mark[0] and mark == last_mark) or related is last.related):
        return last
    loaded = conformed(related, _columns_read(program), solution_lister(trust), whole)
    # A frame may have changed in place, so it is recognised by its cells.
    if not (last and is_same(loaded, last.related)):
        for query in (part for each in lower(program).queries for part in with_inner(each)):
            check_joins(loaded, query.body)
        last = replace(program, related=loaded)
    vars(program)["_with_related"] = mark, last
    return last


def ready(program: Program, table: Table) -> Program:
    """The program with the table's related data or else its own, or an error if that cannot do."""
    if not program.file.relations:
        return program
    program = with_related(program, table.related)
    if program.related is None and (
        read := [
            each.name for each, columns in _columns_read(program).items() if columns is not None
        ]
    ):
        names = listed(name for name in read if not is_derived(name))
        raise DataError(
            f"the rules read related data ({names}), but none was given; "
            "add --related PATH (related=...)"
        )
    return program


def check_keys(program: Program, table: Table) -> None:
    """Raise an error if a column of the cases has keys of a type that its relation never holds."""
    from symrules.relations.joins import Joiner

    joiner = Joiner(program.related, table)
    for atom in lower(program).atoms:
        joiner.check_keys(atom)


def notice_strangers(program: Program, table: Table) -> None:
    """Say so if the related data knows none of the cases, as when it is that of other cases."""
    if not program.file.relations or table.n_rows < _FEWEST_STRANGERS:
        return
    from symrules.relations.joins import Joiner

    if (related := ready(program, table).related) is None:
        return
    joiner = Joiner(related, table)
    met = [pair for atom in lower(program).atoms for pair in joiner.case_keys_met(atom)]
    if met and not any(is_met for _, is_met in met):
        names = listed(dict.fromkeys(name for name, _ in met))
        notice(
            f"no value of {names} is in the related data, so each case is decided as one with no "
            "related rows; is it the data of these cases?"
        )


def _columns_read(program: Program) -> dict[Relation, set[str] | None]:
    """For each declared relation, the columns that are read, or None if nothing needs it."""
    declared = [each for group in program.file.relations.values() for each in group]
    read: dict[Relation, set[str] | None] = dict.fromkeys(declared)
    for atom in lower(program).atoms:
        relation = lower(program).relation(atom)
        read[relation] = {*(read[relation] or ()), *lower(program).terms(atom)}
    for relation in program.relations_in_knowledge:
        read[relation] = {column.name for column in relation.columns}
    return read
