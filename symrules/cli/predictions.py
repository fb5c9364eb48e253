"""A model's decisions as CSV text, a batch at a time, so that memory stays flat."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.conform import conform
from symrules.data.raw import Raw, as_coded
from symrules.data.reader import Source
from symrules.data.spelling import plain_text
from symrules.errors import OptionError, quoted
from symrules.model import Decisions, EngineName, Model

_ROWS_AT_ONCE = 100_000

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# A number, or signs with nothing to act on, cannot call anything.
_HARMLESS = re.compile(r"[+-]?[0-9.,]+(?:[eE][+-]?[0-9]+|%)?|[=+\-@]+")
# Some spreadsheets split on semicolons or tabs, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def prediction_csv(
    model: Model, source: Source, engine: EngineName, keep: Sequence[str], proba: bool
) -> Iterator[str]:
    """The header comes with the first rows, so that early faults leave no output."""
    wanted = model.wanted(source.names)
    names = ["prediction", "rule", "confidence"]
    if proba:
        model.predict_proba(conform([], wanted), engine=engine)  # says why, if there are none
        names += [f"p_{_text(label)}" for label in model.classes]
    if clashes := [name for name in keep if name in names]:
        raise OptionError(f"cannot keep {quoted(clashes[0])}: the output has such a column")
    header = _line([*keep, *names])
    for table, kept in source.batches(wanted, keep, model.program.columns):
        columns = list(map(_kept_cells, kept))
        for start in range(0, table.n_rows, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            decided = _decided_lines(model, model.decisions(table.take(rows), engine), proba)
            cells = np.column_stack([*(column[rows] for column in columns), decided])
            yield header + "".join(cells.ravel().tolist())
            header = ""
    yield header


def _kept_cells(raw: Raw) -> NDArray[np.object_]:
    """Each row's cell, with the comma that follows it."""
    coded = as_coded(raw)
    texts = ["" if value is None else plain_text(value).strip(" ") for value in coded.values]
    return coded.mapped([f"{_cell(text)}," for text in texts], ",", np.object_)


def _decided_lines(model: Model, decisions: Decisions, proba: bool) -> NDArray[np.object_]:
    """Each row's line. Only a ban sets apart the rows of one rule, so few need formatting."""
    groups, chances = decisions.rules, decisions.probabilities
    if chances is not None and model.program.file.bans:
        for is_banned in (chances == 0).T:
            groups = np.unique(2 * groups + is_banned, return_inverse=True)[1]
    row_of = np.full(groups.max() + 1, -1)
    row_of[groups] = np.arange(len(groups))

    def line(row: int) -> str:
        rule = decisions.rules[row]
        outcome, name = model.rules[rule].outcome, model.program.file.rule_names[rule]
        if chances is None:
            return _line([_text(outcome), name, ""])
        numbers = [chances[row].max(), *(chances[row] if proba else ())]
        return _line([_text(outcome), name, *(f"{number:.6g}" for number in numbers)])

    return np.array([line(row) if row >= 0 else "" for row in row_of], np.object_)[groups]


def _text(label: Any) -> str:
    return repr(label) if isinstance(label, float) else plain_text(label)


def _line(texts: Iterable[str]) -> str:
    return ",".join(map(_cell, texts)) + "\n"


def _cell(text: str) -> str:
    """Text as CSV, with an apostrophe before what a spreadsheet would run."""
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
