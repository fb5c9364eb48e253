"""The labels and weights that --target and --weight name."""

from dataclasses import replace

from symrules.analysis.weights import Weights, read_weights
from symrules.cli.progress import progress
from symrules.data.cells.matching import positions
from symrules.data.files.reader import Source
from symrules.data.labels import Labels
from symrules.data.table import Table
from symrules.engines.inputs import declared_names
from symrules.errors import OptionError, quoted
from symrules.program import Program


@progress("Reading the table")
def training_rows(
    data: Source, target: str | None, weight: str | None
) -> tuple[Table, Labels, Weights]:
    """The inputs, which never include the column of weights, the labels, and the weights."""
    if weight is None:
        return *data.training(target), None
    weight = data.names[positions([weight], data.names, data.name)[0]]
    table, labels = data.training(target)
    if labels.name == weight:
        raise OptionError(
            f"{quoted(weight)} cannot be both the weights and the column to predict; "
            "name that column with --target"
        )
    inputs = table.select(name for name in table.cells if name != weight)
    return inputs, labels, read_weights(weight, data, table.n_rows)


def label_column(data: Source, target: str | None, program: Program) -> Labels | Source:
    """What to give a model as `y`: the column named, or the file, for the model's own target."""
    if target is None:
        return data
    return data.labelled([], replace(program.target, name=target), declared_names(program))[1]
