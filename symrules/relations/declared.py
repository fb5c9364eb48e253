"""Related data as a model's `relation` lines declare it, whatever it looks like."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from symrules import rules
from symrules.data.cells.matching import positions
from symrules.data.cells.spelling import gap_values
from symrules.data.conform import column_names, conform
from symrules.data.table import Table
from symrules.errors import DataError, listed, quoted, suggestion
from symrules.relations.keys import GAP, Keys, Texts
from symrules.relations.loading import inferred, load_related
from symrules.relations.query import Atom
from symrules.relations.relation import Related, Relation
from symrules.schema import Column, Kind
from symrules.support.wording import counted


def conformed(
    given: Any,
    needed: Mapping[rules.Relation, set[str] | None],
    list_solutions: Callable[[Path], str],
    whole: bool,
) -> Related:
    """The declared relations, with their columns in the declared order and under those names.

    `needed` has the columns that must be there, or None if the relation may be absent. The rest
    hold gaps and other tables are left out, unless the `whole` is wanted.
    """
    by_name = {each.name: each for each in needed}
    table_names: list[str] = []

    def read(name: str, data: Any) -> Table | None:
        table_names.append(name)
        if name not in by_name:
            return inferred(name, data) if whole else None
        if needed[declared := by_name[name]] is None and not whole:
            return None
        try:
            return typed(declared, data)
        except DataError as error:
            raise DataError(f"in the relation {quoted(name)}: {error}") from None

    def typed(declared: rules.Relation, data: Any) -> Table:
        names = column_names(data) or ()
        wanted = {*(needed[declared] or ()), *(names if whole else ())}
        columns = [column for column in declared.columns if column.name in wanted]
        order = [column.name for column in declared.columns]
        if declared.is_by_position and names:
            _check_width(declared, names)
            order = list(names)
            columns = [replace(c, name=own) for c, own in zip(declared.columns, order, strict=True)]
        return conform(data, columns, order)

    related = load_related(given, list_solutions, read)
    relations = [r for r in related.relations if r.name not in by_name and (whole or r.is_derived)]
    for declared, columns in needed.items():
        is_there = any(each.name == declared.name for each in related.relations)
        if columns is not None or (whole and is_there):
            found = _found(related, declared, table_names)
            relations.append(_as_declared(found, declared, columns or set(), whole, related.texts))
    return Related(tuple(relations), related.texts, whole)


def is_same(one: Related, other: Related) -> bool:
    def outline(related: Related) -> list[object]:
        return [related.is_whole, *((r.name, r.columns, r.n_rows) for r in related.relations)]

    if outline(one) != outline(other) or one.texts.spellings != other.texts.spellings:
        return False
    pairs = zip(one.relations, other.relations, strict=True)
    return all(all(map(np.array_equal, first.keys, second.keys)) for first, second in pairs)


def _found(related: Related, declared: rules.Relation, table_names: list[str]) -> Relation:
    for relation in related.relations:
        if relation.name == declared.name and not relation.is_facts:
            return relation
    atom = Atom(declared.name, (None,) * len(declared.columns))
    names = [each.name for each in related.relations if not each.is_derived]
    if table_names and declared.name not in names and declared.name.isidentifier():
        hint = suggestion(declared.name, dict.fromkeys([*table_names, *names]))
        raise DataError(f"the related data has no relation {quoted(declared.name)}{hint}")
    return related.resolve(atom)[0]


def _as_declared(
    found: Relation, declared: rules.Relation, needed: set[str], whole: bool, texts: Texts
) -> Relation:
    names = [column.name for column in declared.columns]
    if found.is_facts or declared.is_by_position:
        _check_width(declared, found.columns)
        places = {
            name: at for at, name in enumerate(names) if whole or found.is_derived or name in needed
        }
    else:
        read = [name for name in names if name in needed or (whole and name in found.columns)]
        where = f"the relation {quoted(found.name)}"
        places = dict(zip(read, positions(read, found.columns, where, names), strict=True))
    keys = tuple(
        _keys(found, places[column.name], column, texts)
        if column.name in places
        else np.broadcast_to(np.int64(GAP), found.n_rows)
        for column in declared.columns
    )
    kinds = tuple(column.kind for column in declared.columns)
    return replace(
        found, columns=tuple(names), kinds=kinds, keys=keys, _indexes={}, _graphs={}, _values={}
    )


def _check_width(declared: rules.Relation, names: Sequence[str]) -> None:
    if len(names) != len(declared.columns):
        raise DataError(
            f"the rules give {quoted(declared.name)} {counted(len(declared.columns), 'argument')}, "
            f'but it has the columns {listed(names)}; name those meant in a "relation" line'
        )


def _keys(found: Relation, at: int, column: Column, texts: Texts) -> Keys:
    """A column's keys. Facts, and tables that were loaded beforehand, were typed by their cells."""
    keys = found.keys[at]
    if codes := [Texts(texts).key(code) for code in gap_values(column)]:
        keys = np.where(np.isin(keys, codes), GAP, keys)
    has_text, has_numbers = (keys > GAP).any(), (keys < GAP).any()
    # Facts may mix names with numbers in one column.
    is_text = has_text and not (found.is_facts and has_numbers)
    is_misread = has_numbers and (found.kinds[at] is Kind.DATE) != (column.kind is Kind.DATE)
    if (column.kind.is_ordered and is_text) or is_misread:
        raise DataError(
            f"the model declares {quoted(f'{found.name}.{column.name}')} as {column.kind}, but "
            f'the related data has {found.kinds[at]} there; mend the data or the "relation" line'
        )
    return keys
