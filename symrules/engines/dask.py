"""Scoring a Dask frame, with a Prolog engine in each worker."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Protocol

from symrules.engines.inputs import input_columns
from symrules.engines.related import with_related
from symrules.errors import DataError

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd

    from symrules.engines.decider import EngineName
    from symrules.engines.decisions import Decisions
    from symrules.program import Program


class Model(Protocol):
    """What is needed here of `symrules.Model`."""

    @property
    def program(self) -> Program: ...

    def decisions(self, X: Any, engine: EngineName, *, related: Any) -> Decisions: ...


def predict_dask(
    model: Model, frame: dd.DataFrame, *, engine: EngineName = "prolog", related: Any = None
) -> dd.DataFrame:
    """A lazy frame of `prediction`, `rule` and `confidence`, with the index and partitions given.

    A model with a score adds `points`. `related` is read here, and each worker gets all of it.

    The model travels to the workers with its knowledge, so they need symrules and SWI-Prolog but
    none of its files. A missing column is reported at once, before any work is sent.
    """
    if not hasattr(frame, "map_partitions"):
        raise DataError("predict_dask takes a Dask data frame; for any other, use model.predict")
    related = with_related(model.program, related).related
    shape = _decisions(frame._meta, model, engine, related)
    needed = [column.name for column in input_columns(model.program, list(frame.columns))]
    if needed and set(needed) <= set(frame.columns):
        # Dask then reads no other column from storage.
        frame = frame[needed]
    return frame.map_partitions(_decisions, model, engine, related, meta=shape)


def _decisions(
    partition: pd.DataFrame, model: Model, engine: EngineName, related: Any
) -> pd.DataFrame:
    import pandas as pd

    decisions = model.decisions(partition, engine, related=related)
    is_text = all(isinstance(rule.outcome, str) for rule in model.program.rules)
    columns = {
        "prediction": pd.Series(decisions.predictions, dtype="string" if is_text else None),
        "rule": pd.Categorical.from_codes(decisions.rules, model.program.file.rule_names),
        "confidence": math.nan if decisions.confidence is None else decisions.confidence,
    }
    if decisions.points is not None:
        columns["points"] = decisions.points
    return pd.DataFrame(columns).set_axis(partition.index)
