"""Typing new data as a model declares it, never by what the data looks like."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from symrules.data.cells.conversion import convert
from symrules.data.cells.origin import Origin
from symrules.data.cells.raw import Raw
from symrules.data.cells.unseen import Tally
from symrules.data.files.reader import Source
from symrules.data.frames.tables import container
from symrules.data.table import Table
from symrules.schema import Column


def column_names(data: Any) -> list[str] | None:
    """The names that the data gives its columns; a bare array has none."""
    return (data if isinstance(data, Source) else container(data)).names


def raw_columns(data: Any, names: Sequence[str], order: Sequence[str] = ()) -> list[Raw]:
    """These columns just as `data` has them, in the rows that `conform` gives."""
    return list((data if isinstance(data, Source) else container(data)).raw_columns(names, order))


def conform(data: Any, wanted: Sequence[Column], order: Sequence[str] = ()) -> Table:
    """The wanted columns of `data`, in that order and under those names.

    `order` has all of the model's columns, which are those of a bare array. A text column has
    the wanted categories first, and then any others; a notice counts the rows with those.
    """
    if isinstance(data, Source):
        return data.table(wanted, order)
    names = [column.name for column in wanted]
    if isinstance(data, Table) and all(_is_conformed(data, column) for column in wanted):
        return data.select(names)
    held = container(data)
    cells = (
        convert(raw, column, Origin(column.name, column.reading, raw))
        for raw, column in zip(held.raw_columns(names, order), wanted, strict=True)
    )
    table = Table.of(cells, held.n_rows)
    if isinstance(data, Table):  # its notices were given when it was made
        return replace(data, cells=table.cells)
    Tally(wanted).count(table).report()
    return table


def _is_conformed(table: Table, wanted: Column) -> bool:
    cells = table.cells.get(wanted.name)
    return cells is not None and wanted in (cells.column, cells.declared)
