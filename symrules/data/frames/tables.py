"""A training table from a frame, an array or a list of rows, and a frame from a table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from symrules.data.cells.conversion import Origin
from symrules.data.cells.inference import infer
from symrules.data.cells.matching import positions
from symrules.data.frames.containers import container, positional_names
from symrules.data.table import MISSING_CODE, Cells, Table
from symrules.schema import MILLISECONDS_PER_DAY, Kind
from symrules.support.threads import map_columns

if TYPE_CHECKING:
    import polars as pl


def to_table(data: Any) -> Table:
    """Type each column by its values. The table may share memory with `data`, which it never
    changes; the columns of a bare array are named x0, x1 and so on.
    """
    if isinstance(data, Table):
        return data
    held = container(data)
    names = positional_names(held.n_columns) if held.names is None else held.names
    columns = zip(held.columns(positions(names, names, "the table"), names), names, strict=True)
    return Table.of((infer(raw, Origin(name)) for raw, name in columns), held.n_rows)


def to_polars(table: Table) -> pl.DataFrame:
    """A frame from which `to_table` gives the same table again."""
    import polars as pl

    columns = map_columns(_series, table.cells.values(), table.n_rows)
    return pl.DataFrame(dict(zip(table.cells, columns, strict=True)))


def _series(cells: Cells) -> pl.Series:
    import polars as pl

    array, kind = cells.array, cells.column.kind
    if not kind.is_ordered:
        names = pl.Series(cells.column.categories, dtype=pl.String)
        values = pl.Series([False, True]) if kind is Kind.BOOLEAN else names.cast(pl.Enum(names))
        codes = pl.Series(array.view(np.uint32))
        if array.min(initial=0) == MISSING_CODE:
            codes = codes.set(pl.Series(array) == MISSING_CODE, None)
        return values.gather(codes)
    if kind is Kind.DATE:
        milliseconds = pl.Series(np.round(array * MILLISECONDS_PER_DAY), nan_to_null=True)
        moments = milliseconds.cast(pl.Int64).cast(pl.Datetime("ms"))
        return moments if np.any(array > np.floor(array)) else moments.cast(pl.Date)
    numbers = pl.Series(array, nan_to_null=True)
    fits = kind is Kind.INTEGER and np.fmax.reduce(np.abs(array), initial=0) < 2**63
    return numbers.cast(pl.Int64, wrap_numerical=True) if fits else numbers
