"""The columns that `predict` writes: a line for each line of input, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.reasons import Reasons
from symrules.data.cells.raw import Coded, Scalar, as_coded
from symrules.data.conform import conform
from symrules.data.files.reader import Source
from symrules.data.table import MISSING_CODE
from symrules.engines.decisions import Decisions
from symrules.engines.inputs import input_columns
from symrules.errors import OptionError, quoted
from symrules.model import EngineName, Model
from symrules.schema import plain_text

_ROWS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Batch:
    """Some lines of output. Where the input had an empty row, every code is `MISSING_CODE`.

    Many rows share an answer, so each is formatted once, and `codes` points into `answers`.
    """

    kept: list[Coded]
    codes: NDArray[np.intp]
    answers: list[list[Scalar]]


class Predictions:
    """The kept columns; then the prediction, rule, confidence, points, probabilities, reasons."""

    def __init__(
        self,
        model: Model,
        source: Source,
        engine: EngineName,
        keep: Sequence[str],
        proba: bool,
        n_reasons: int,
        on_rows: Callable[[int], None],
    ) -> None:
        self._on_rows = on_rows
        self.model, self._source, self._engine, self._proba = model, source, engine, proba
        self._wanted = input_columns(model.program, source.names)
        self.kept_names = list(dict.fromkeys(keep))
        self.answer_names = ["prediction", "rule", "confidence"]
        if model.program.file.scores:
            self.answer_names.append("points")
        if proba:
            # If the model has no probabilities, this raises the error before any output.
            model.predict_proba(conform([], self._wanted), engine=engine)
            self.answer_names += [f"p_{label_text(label)}" for label in model.classes]
        self.reason_names = [f"reason_{rank}" for rank in range(1, n_reasons + 1)]
        self._reasons = Reasons(model.program, n_reasons) if n_reasons else None
        self.answer_names += self.reason_names
        if clashes := [name for name in keep if name in self.answer_names]:
            raise OptionError(f"cannot keep {quoted(clashes[0])}: the output has such a column")

    def __iter__(self) -> Iterator[Batch]:
        declared, last_line = self.model.program.columns, 0
        for table, raws in self._source.batches(self._wanted, self.kept_names, declared):
            kept, numbers = list(map(as_coded, raws)), table.row_numbers
            while len(numbers) and last_line < numbers[-1]:
                n_lines = min(_ROWS_AT_ONCE, numbers[-1] - last_line)
                rows = slice(*np.searchsorted(numbers, [last_line, last_line + n_lines], "right"))
                lines = numbers[rows] - last_line - 1
                codes, answers = self._answers(self.model.decisions(table.take(rows), self._engine))
                cells = [replace(c, codes=_spread(c.codes[rows], lines, n_lines)) for c in kept]
                self._on_rows(len(lines))
                yield Batch(cells, _spread(codes, lines, n_lines), answers)
                last_line += n_lines

    def _answers(self, decisions: Decisions) -> tuple[NDArray[np.intp], list[list[Scalar]]]:
        """Each row's position among the different answers, and those answers."""
        distinct, codes = decisions.distinct()
        reasons: list[NDArray[np.object_]] = []
        if self._reasons:
            found = self._reasons.codes(decisions)
            texts = np.array([*self._reasons.texts, None], np.object_)
            for ranked in found.T:
                keys = codes * len(texts) + ranked
                _, rows, codes = np.unique(keys, return_index=True, return_inverse=True)
            distinct, reasons = decisions.take(rows), [*texts[found[rows].T]]
            reasons += [np.full(len(rows), None)] * (len(self.reason_names) - len(reasons))
        confidence = distinct.confidence
        columns = [distinct.predictions, distinct.rule_names]
        columns.append(np.full(len(distinct.rules), None) if confidence is None else confidence)
        if distinct.points is not None:
            columns.append(distinct.points)
        if self._proba and distinct.probabilities is not None:
            columns += [*distinct.probabilities.T]
        columns += reasons
        return codes, [list(each) for each in zip(*(c.tolist() for c in columns), strict=True)]


def label_text(label: Scalar) -> str:
    return repr(label) if isinstance(label, float) else plain_text(label)


def _spread(codes: NDArray[np.intp], lines: NDArray[np.int64], n_lines: int) -> NDArray[np.intp]:
    if len(codes) == n_lines:
        return codes
    spread = np.full(n_lines, MISSING_CODE)
    spread[lines] = codes
    return spread
