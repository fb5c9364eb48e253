"""Splitting the figures by the values of a column."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symrules.analysis.labelled import LabelledRun
from symrules.analysis.metrics import Metrics, measure
from symrules.data.conform import conform
from symrules.data.frames.tables import is_sequence
from symrules.data.table import MISSING_CODE, Cells
from symrules.errors import DataError, OptionError, quoted
from symrules.schema import Column, Kind

MAX_GROUPS = 50  # A longer table would not be read, and the column is likely an amount or a name.


@dataclass(frozen=True, kw_only=True)
class Group(Metrics):
    """The figures on the rows with one `value`, as text; None stands for a gap."""

    value: str | None
    n_rows: int

    def to_dict(self) -> dict[str, Any]:
        return {"group": self.value, "rows": self.n_rows} | super().to_dict()


def read_groups(by: Any, X: Any, n_rows: int) -> Cells | None:
    """Each row's group: from the column of `X` that `by` names, or from `by` itself."""
    if by is None:
        return None
    if not isinstance(by, str):
        if not is_sequence(by):
            raise OptionError("give by as the name of a column, or a group for each row")
        name = own if isinstance(own := getattr(by, "name", None), str) and own else "group"
        X, by = {name: by}, name
    cells = conform(X, [Column(by, Kind.TEXT)]).cells[by]
    if len(cells.array) != n_rows:
        raise DataError(f"give a group for each of {n_rows:,} rows, not {len(cells.array):,}")
    if (n_groups := len(np.unique(cells.array))) > MAX_GROUPS:
        raise DataError(
            f"{quoted(by)} has {n_groups:,} values, and the figures can be split into at most "
            f"{MAX_GROUPS} groups; add a column that puts them into bands, and name that"
        )
    return cells


def measure_groups(run: LabelledRun, cells: Cells) -> tuple[Group, ...]:
    """The largest group comes first."""
    codes = cells.array[run.kept]
    groups = (
        Group(
            value=None if code == MISSING_CODE else cells.column.categories[code],
            n_rows=int(n_rows),
            **measure(run.predictions.take(codes == code)).figures(),
        )
        for code, n_rows in zip(*np.unique(codes, return_counts=True), strict=True)
    )
    return tuple(sorted(groups, key=lambda group: (-group.n_rows, group.value or "")))
