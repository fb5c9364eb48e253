"""Which values of the training table a model may show.

Models get committed, mailed and exported. So a category is written only if a rule or the knowledge
names it, or if it is common in a column that a rule reads.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from symrules.data.cells.matching import categories_of
from symrules.data.table import Table
from symrules.engines.prolog.categories import is_read_by_knowledge, knowledge_spellings, twin_keys
from symrules.learners.common_categories import common_codes
from symrules.program import Program
from symrules.rules import Declaration
from symrules.schema import Column, Kind, category_key


def without_private_values(
    program: Program, table: Table, hidden: Collection[str], known: Mapping[str, Collection[str]]
) -> Program:
    """The program with shorter lists of categories.

    No category of a `hidden` column counts as common. Those `known` are listed by the knowledge.
    """
    if all(column.kind is not Kind.TEXT for column in program.columns.values()):
        return program
    named = {name: set(categories) for name, categories in known.items()}
    for name, categories in program.categories_tested.items():
        named.setdefault(name, set()).update(categories)
    read = set(program.names_under(program.expressions))
    if not read.isdisjoint(program.prolog_names):
        read.update(column.name for column in program.inputs(list(program.columns)))
    columns = dict(program.columns)
    for name, column in program.columns.items():
        if column.kind is Kind.TEXT:
            shown = named.get(name, set())
            if name in hidden:
                columns[name] = replace(
                    column, categories=tuple(sorted(shown)), is_partial=bool(shown)
                )
                continue
            if name in read:
                cells = table.cells[name]
                shown.update(cells.column.categories[code] for code in common_codes(cells))
            if is_read_by_knowledge(program, name):
                keys = (
                    twin_keys(categories_of(column.categories))
                    & knowledge_spellings(program).keys()
                )
                shown.update(each for each in column.categories if category_key(each) in keys)
            columns[name] = listing(column, shown)
    statements = (
        Declaration(columns[each.subject.name])
        if isinstance(each, Declaration) and isinstance(each.subject, Column)
        else each
        for each in program.file.statements
    )
    file = replace(program.file, statements=tuple(statements))
    return replace(program, file=file, columns=columns)


def listing(column: Column, shown: set[str]) -> Column:
    """A twin of a shown category is shown too, or it would come to match that category."""
    listed = column.categories if shown else ()
    if not shown.issuperset(listed):
        keys = set(map(category_key, shown))
        listed = tuple(each for each in listed if category_key(each) in keys)
    return replace(column, categories=listed, is_partial=0 < len(listed) < len(column.categories))
