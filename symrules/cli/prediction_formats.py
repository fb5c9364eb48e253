"""Predictions as CSV, which is safe in a spreadsheet, and as JSON and Parquet, which are exact."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from symrules.cli.prediction_columns import Batch, Predictions, label_text
from symrules.data.cells.raw import Scalar
from symrules.errors import listed, notice
from symrules.schema import plain_text
from symrules.support.files import scratch_folder

if TYPE_CHECKING:
    import polars as pl

# Some spreadsheets also take the full-width forms of these signs.
_FORMULA = re.compile(r"[\s\0]*+[=+\-@\uff1d\uff0b\uff0d\uff20]")
_CALL = re.compile(
    r"""(?x)
      \A [\W\d]*+ \w [^(\uff08]*+ [(\uff08]  # a name and then a bracket, as in SUM(
    | \|                                     # another program, as in cmd|'/c calc'!A0
    | ! \s*+ [\w$'] | \] \w | '\#            # another sheet or file
    """
)
# Some spreadsheets split on semicolons or tabs, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_text(predictions: Predictions) -> Iterator[str]:
    """The header comes with the first rows, so that early faults leave no output."""
    altered: dict[str, None] = {}

    def cell(column: str, text: str) -> str:
        if _FORMULA.match(text) and _CALL.search(text):
            text, altered[column] = f"'{text}", None
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    def line(answer: list[Scalar]) -> str:
        texts = map(_csv_field, predictions.answer_names, answer)
        return ",".join(map(cell, predictions.answer_names, texts)) + "\n"

    names = [*predictions.kept_names, *predictions.answer_names]
    header = ",".join(map(cell, names, names)) + "\n"
    empty = "," * (len(predictions.answer_names) - 1) + "\n"
    for batch in predictions:
        kept = (
            ["," if v is None else f"{cell(name, plain_text(v))}," for v in (*coded.values, None)]
            for name, coded in zip(predictions.kept_names, batch.kept, strict=True)
        )
        yield header + _joined(batch, [*kept, [*map(line, batch.answers), empty]])
        header = ""
    yield header
    if altered:
        notice(
            f"cells of {listed(altered)} that a spreadsheet could run now start with an "
            "apostrophe; --json and -o FILE.parquet leave them as they are"
        )


def _csv_field(name: str, value: Scalar) -> str:
    """Probabilities are rounded; all else is exact."""
    if value is None:
        return ""
    is_probability = name == "confidence" or name.startswith("p_")
    return f"{value:.6g}" if is_probability else label_text(value)


def json_text(predictions: Predictions) -> Iterator[str]:
    """A list with an object on each line."""
    names, opening = predictions.answer_names, "[\n"
    for batch in predictions:
        kept = [
            [f"{_member(name, value)}, " for value in (*coded.values, None)]
            for name, coded in zip(predictions.kept_names, batch.kept, strict=True)
        ]
        answers: list[list[Scalar]] = [*batch.answers, [None] * len(names)]
        endings = [", ".join(map(_member, names, answer)) + "},\n{" for answer in answers]
        yield opening + "{" + _joined(batch, [*kept, endings]).removesuffix(",\n{")
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"


def _member(name: str, value: Scalar) -> str:
    # JSON has neither dates nor infinity.
    if isinstance(value, date) or (isinstance(value, float) and math.isinf(value)):
        value = plain_text(value)
    return f"{json.dumps(name)}: {json.dumps(value)}"


def _joined(batch: Batch, texts: Iterable[list[str]]) -> str:
    """The lines, given the text for each kept value and each answer, with that for a gap last."""
    codes = [*(coded.codes for coded in batch.kept), batch.codes]
    columns = [np.array(each, np.object_)[rows] for each, rows in zip(texts, codes, strict=True)]
    return "".join(np.column_stack(columns).ravel().tolist())


def write_parquet(predictions: Predictions, stream: BinaryIO) -> None:
    """Batches wait on disk, since a kept column's type may show only in the last of them."""
    import polars as pl

    model = predictions.model
    outcomes = _series("", model.classes or [rule.outcome for rule in model.rules]).dtype
    types = [outcomes, pl.String(), *[pl.Float64()] * (len(predictions.answer_names) - 2)]
    schema = dict(zip(predictions.answer_names, types, strict=True))
    schema |= dict.fromkeys(predictions.reason_names, pl.String())
    if "points" in schema and not model.program.file.target_score:
        schema["points"] = pl.Int64()
    parts = [pl.LazyFrame(schema=dict.fromkeys(predictions.kept_names, pl.Null()) | schema)]
    with scratch_folder() as folder:
        for number, batch in enumerate(predictions):
            columns = [
                _series(name, [*coded.values, None])[coded.codes.astype(np.int64)]
                for name, coded in zip(predictions.kept_names, batch.kept, strict=True)
            ]
            columns += [
                _series(name, [*(answer[i] for answer in batch.answers), None], dtype)[batch.codes]
                for i, (name, dtype) in enumerate(schema.items())
            ]
            path = folder / f"{number}.parquet"
            with path.open("wb") as part:
                pl.DataFrame(columns).write_parquet(part, compression="lz4")
            parts.append(pl.scan_parquet(path, glob=False, hive_partitioning=False))
        pl.concat(parts, how="vertical_relaxed", parallel=False).sink_parquet(stream)


def _series(name: str, values: Sequence[Scalar], dtype: pl.DataType | None = None) -> pl.Series:
    """A column has one type, so values that no other type can hold exactly become text."""
    import polars as pl

    known = [value for value in values if value is not None]
    kinds = set(map(type, known))
    largest = max((abs(value) for value in known if isinstance(value, int)), default=0)
    fits = (len(kinds) <= 1 and largest < 2**63) or (kinds == {int, float} and largest <= 2**53)
    if dtype == pl.String or not fits:
        values = [None if value is None else label_text(value) for value in values]
    return pl.Series(name, values, dtype, strict=False)
