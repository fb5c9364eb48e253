"""Which values of the training table a model may show.

Models get committed, mailed and exported. So a category is written only if a rule or the knowledge
names it, or if it is common in a column that a rule reads.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from symrules.data.matching import category_key
from symrules.data.table import Cells, Table
from symrules.program import Program
from symrules.rules import Declaration
from symrules.schema import Column, Kind

# Higher figures hide more people, but let `check` catch fewer misspellings in an edited rule.
COMMON_ROWS, COMMON_SHARE = 10, 0.01
# On a small table, this much is common too.
SMALL_ROWS, SMALL_SHARE = 3, 0.1


def without_private_values(
    program: Program, table: Table, hidden: Collection[str], known: Mapping[str, Collection[str]]
) -> Program:
    """The program with shorter lists of categories.

    No category of a `hidden` column counts as common. Those `known` are listed by the knowledge.
    """
    named = {name: set(categories) for name, categories in known.items()}
    for name, category, _ in program.tested_categories():
        named.setdefault(name, set()).add(category)
    read = set(program.names_under(program.bodies))
    if not read.isdisjoint(program.prolog_names):
        read.update(column.name for column in program.inputs(list(program.columns)))
    columns = dict(program.columns)
    for name, column in program.columns.items():
        if column.kind is Kind.TEXT:
            cells = table.cells[name]
            common = _common(cells) if name in read and name not in hidden else []
            columns[name] = _listing(column, cells, {*common, *named.get(name, ())})
    statements = (
        Declaration(columns[each.subject.name])
        if isinstance(each, Declaration) and isinstance(each.subject, Column)
        else each
        for each in program.file.statements
    )
    file = replace(program.file, statements=tuple(statements))
    return replace(program, file=file, columns=columns)


def _common(cells: Cells) -> list[str]:
    n_rows = len(cells.array)
    least = max(COMMON_ROWS, COMMON_SHARE * n_rows)
    least = min(least, max(SMALL_ROWS, SMALL_SHARE * n_rows))
    counts = np.bincount(cells.array + 1)[1:]  # A gap's code is -1.
    return [cells.column.categories[code] for code in np.flatnonzero(counts >= least)]


def _listing(column: Column, cells: Cells, shown: set[str]) -> Column:
    """Another spelling of a shown category is shown too, or it would match that category."""
    if not shown:
        return replace(column, categories=())
    categories = tuple(dict.fromkeys((*cells.column.categories, *column.categories)))
    if not shown.issuperset(categories):
        keys = set(map(category_key, shown))
        shown = shown.union(each for each in categories if category_key(each) in keys)
    listed = [each for each in categories if each in shown]
    is_partial = len(listed) < len(categories) or len(listed) < len(shown)
    listed += sorted(shown.difference(listed))
    return replace(column, categories=tuple(listed), is_partial=is_partial)
