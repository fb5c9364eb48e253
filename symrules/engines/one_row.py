"""Typing one row for Prolog, without the cost of making a table."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from symrules.data.cells.conversion import cell_reader, lists_all
from symrules.data.cells.matching import categories_of, positions
from symrules.data.cells.origin import Origin
from symrules.data.cells.raw import Style, scalar
from symrules.data.cells.spelling import Misfit
from symrules.data.conform import conform
from symrules.data.table import EXACT_INTEGERS, NUMERIC_KINDS
from symrules.errors import DataError
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind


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
    given, kind = type(value), column.kind
    if not column.reading.gaps:  # Then the commonest cells need no conversion.
        is_exact = given is float or (given is int and abs(value) < EXACT_INTEGERS)
        if is_exact and kind in NUMERIC_KINDS:
            return float(value) if value == value else None
        if given is str and kind is Kind.TEXT and value in categories_of(column.categories).exact:
            return value
        if given is bool and kind is Kind.BOOLEAN:
            return BOOLEAN_CATEGORIES[value]
    origin = Origin(column.name, column.reading)
    with suppress(Misfit, DataError):
        cell = cell_reader(column, origin, Style.TYPED)(scalar(value))
        if cell is None or not lists_all(column) or cell in categories_of(column.categories).exact:
            return cell
    conform({column.name: [value]}, [column])  # for its error, or its notice of a new category
    return cell
