"""A user's data, typed as a program declares it: the table that rules run on, and its labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from symrules.data.conform import column_names, conform
from symrules.data.files.reader import Source
from symrules.data.labels import Labels, conform_labels
from symrules.data.table import Table
from symrules.errors import DataError
from symrules.language.ambiguity import refuse_ambiguous_words
from symrules.program import Program
from symrules.schema import Column


def declared_names(program: Program) -> list[str]:
    """The columns of a bare array, in order. Without declarations their order is unknown."""
    return [each.name for each in program.file.declared if isinstance(each, Column)]


def input_columns(program: Program, available: Sequence[str] = ()) -> list[Column]:
    """The columns that the program reads from a table that has those `available`."""
    refuse_ambiguous_words(program, available)
    return program.inputs(available)


def input_table(program: Program, X: Any) -> Table:
    """The columns of `X` that the program reads."""
    declared = declared_names(program)
    needs_names = program.bare_words or program.knowledge_reads_any
    available = (column_names(X) or declared) if needs_names else ()
    return _related(program, conform(X, input_columns(program, available), declared))


def whole_table(program: Program, X: Any) -> Table:
    """Every column of `X`, for a query; but not the target, if knowledge could read it."""
    names = column_names(X) or declared_names(program)
    if program.knowledge_reads_any:
        names = [name for name in names if name != program.target.name]
    columns = {name: program.column(name) for name in names}
    columns |= {column.name: column for column in input_columns(program, names)}
    return _related(program, conform(X, list(columns.values()), declared_names(program)))


def labelled_table(program: Program, X: Any, y: Any) -> tuple[Table, Labels]:
    """The input table, and a label or a gap for each row. One file may be both `X` and `y`."""
    if isinstance(X, Source) and y is X:
        columns = input_columns(program, X.names)
        table, labels = X.labelled(columns, program.target, declared_names(program))
        return _related(program, table), labels
    table, labels = input_table(program, X), conform_labels(y, program.target)
    if len(labels.indices) != table.n_rows:
        raise DataError(f"X has {table.n_rows} rows, but y has {len(labels.indices)}")
    return table, labels


def _related(program: Program, table: Table) -> Table:
    return table if program.related is None else replace(table, related=program.related)
