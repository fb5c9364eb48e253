"""The counts beside declarations: what `monitor` needs to know beyond the counts of the rules."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.weights import Weights
from symrules.data.labels import Labels
from symrules.data.table import Cells, Table
from symrules.engines.decisions import Decisions
from symrules.program import Program
from symrules.rules import ROWS, Declaration
from symrules.schema import Column, Kind

MISSING, OTHER = "missing", "other"
WEIGHT, ERROR = "weight", "error"
# Marks counts that came with an imported tree, which knows nothing of its rows' gaps.
TREE = "tree_leaves"


def with_baseline(
    program: Program, decisions: Decisions, labels: Labels, weights: Weights
) -> Program:
    """The program with counts beside its declarations. No label may be missing."""
    table = decisions.inputs
    if weights is not None and not weights.all():
        table = table.take(np.flatnonzero(weights))
    noted = column_counts(program, table)
    noted[program.target.name] = _target_counts(decisions, labels, weights, table.n_rows)
    return with_declared_counts(program, noted)


def with_declared_counts(program: Program, noted: dict[str, dict[str, float]]) -> Program:
    """The program with these counts, by the name that is declared, and no others."""

    def renewed(declaration: Declaration) -> Declaration:
        subject = declaration.subject
        counts = tuple((word, float(n)) for word, n in noted.get(subject.name, {}).items() if n)
        if counts == subject.counts:
            return declaration
        return replace(declaration, subject=replace(subject, counts=counts))

    statements = (renewed(s) if isinstance(s, Declaration) else s for s in program.file.statements)
    return replace(program, file=replace(program.file, statements=tuple(statements)))


def column_counts(program: Program, table: Table) -> dict[str, dict[str, float]]:
    """The rows with a gap, or an unlisted category, in each declared column that is read."""
    read = table.cells.keys() & program.input_names(list(table.cells))
    return {
        each.name: _counts(each, table.cells[each.name])
        for each in program.file.declared
        if isinstance(each, Column) and each.name in read
    }


def absolute_errors(decisions: Decisions, labels: Labels) -> NDArray[np.float64]:
    actual = np.array(labels.classes, np.float64)[labels.indices]
    return np.abs(decisions.predictions.astype(np.float64) - actual)


def _counts(declared: Column, cells: Cells) -> dict[str, float]:
    counts = {MISSING: float(len(cells.array) - np.count_nonzero(cells.known))}
    if declared.kind is Kind.TEXT and declared.categories:
        listed = set(declared.categories)
        # A gap's code is -1, so it reads the last entry.
        is_other = np.array([*(each not in listed for each in cells.column.categories), False])
        counts[OTHER] = float(np.count_nonzero(is_other[cells.array])) if is_other.any() else 0.0
    return counts


def _target_counts(
    decisions: Decisions, labels: Labels, weights: Weights, n_rows: int
) -> dict[str, float]:
    """The number of rows is noted only where the rules' counts may not add up to it."""
    counts: dict[str, float] = {}
    if weights is not None and not np.isin(weights, (0, 1)).all():
        counts = {ROWS: n_rows, WEIGHT: float(f"{weights.sum():.6g}")}
    if decisions.program.target.is_numeric:
        with np.errstate(over="ignore", invalid="ignore"):
            error = np.average(absolute_errors(decisions, labels), weights=weights)
        counts = {ROWS: n_rows, **counts, ERROR: float(f"{error:.4g}") if error < 1e300 else 1e300}
    return counts
