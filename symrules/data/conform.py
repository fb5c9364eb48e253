"""Typing new data as a model declares it, never by what the data looks like."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symrules.data.cells.conversion import Origin, cell_reader, convert, lists_all
from symrules.data.cells.matching import categories_of, positions
from symrules.data.cells.raw import Raw, Style, scalar
from symrules.data.cells.spelling import Misfit, gap_values
from symrules.data.cells.unseen import note_surprises
from symrules.data.files.reader import Source
from symrules.data.frames.containers import Container, container, positional_names
from symrules.data.table import EXACT_INTEGERS, NUMERIC_KINDS, Table
from symrules.errors import DataError
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind


def column_names(data: Any) -> list[str] | None:
    """The names that the data gives its columns; a bare array has none."""
    return data.names if isinstance(data, Source) else container(data).names


def conform(data: Any, wanted: Sequence[Column], order: Sequence[str] = ()) -> Table:
    """The wanted columns of `data`, in that order and under those names.

    `order` has all of the model's columns, which are those of a bare array. A text column has
    the wanted categories first, and then any others; a notice counts the rows with those.
    """
    if isinstance(data, Source):
        return data.table(wanted, order)
    if isinstance(data, Table) and all(_is_conformed(data, column) for column in wanted):
        return data.select(column.name for column in wanted)
    held, raws = _fetched(data, [column.name for column in wanted], order)
    cells = (
        convert(raw, column, Origin.in_memory(column.name, column.reading, raw))
        for raw, column in zip(raws, wanted, strict=True)
    )
    table = Table.of(cells, held.n_rows)
    if isinstance(data, Table):  # its notices were given when it was made
        return replace(data, cells=table.cells)
    note_surprises(table, wanted)
    return table


def raw_columns(data: Any, names: Sequence[str], order: Sequence[str] = ()) -> list[Raw]:
    """These columns just as `data` has them, in the rows that `conform` gives."""
    if isinstance(data, Source):
        return data.raw_columns(names, order)
    return list(_fetched(data, names, order)[1])


def _fetched(
    data: Any, names: Sequence[str], order: Sequence[str]
) -> tuple[Container, Iterator[Raw]]:
    held = container(data)
    if held.n_rows == 0 and held.n_columns == 0:
        held = container({name: [] for name in names} or {"": []})
    return held, held.columns(positions(names, _names(held, order), "the table", order), names)


def _is_conformed(table: Table, wanted: Column) -> bool:
    cells = table.cells.get(wanted.name)
    return cells is not None and wanted in (cells.column, cells.declared)


def _names(held: Container, order: Sequence[str]) -> Sequence[str]:
    if held.names is not None:
        return held.names
    if order and len(order) != held.n_columns:
        raise DataError(
            f"the array has {held.n_columns} columns, but the model has {len(order)}; "
            "pass them all in the model's order, or pass a data frame"
        )
    return order or positional_names(held.n_columns)


def conform_row(
    row: Mapping[Any, Any], wanted: Sequence[Column], order: Sequence[str] = ()
) -> list[float | str | None]:
    """One row as `conform` would type it: floats, category text, and None for a gap."""
    try:
        return [_cell(row[column.name], column) for column in wanted]
    except KeyError:
        names, values = list(map(str, row)), list(row.values())
        found = positions([column.name for column in wanted], names, "the row", order)
        return [_cell(values[index], column) for index, column in zip(found, wanted, strict=True)]


def _cell(value: Any, column: Column) -> float | str | None:
    """The commonest cells need no conversion."""
    given, kind = type(value), column.kind
    if column.reading.gaps and (given not in (float, int) or value in gap_values(column)):
        return _converted(value, column)
    if given is float and kind in NUMERIC_KINDS:
        return value if value == value else None
    if given is int and kind in NUMERIC_KINDS and abs(value) < EXACT_INTEGERS:
        return float(value)
    if given is str and kind is Kind.TEXT and value in categories_of(column.categories).exact:
        return value
    if given is bool and kind is Kind.BOOLEAN:
        return BOOLEAN_CATEGORIES[value]
    return _converted(value, column)


def _converted(value: Any, column: Column) -> float | str | None:
    origin = Origin.in_memory(column.name, column.reading)
    with suppress(Misfit, DataError):
        cell = cell_reader(column, origin, Style.TYPED)(scalar(value))
        if cell is None or not lists_all(column) or cell in categories_of(column.categories).exact:
            return cell
    conform({column.name: [value]}, [column])  # for its error, or its notice of a new category
    return cell
