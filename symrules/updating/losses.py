"""What a program loses on each labelled row, and what it would lose if one rule were different."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.engines.numpy.evaluator import Evaluator, Floats
from symrules.program import Program
from symrules.rules import Rule, ScoreRule
from symrules.schema import Column, Kind, Label, label_key


@dataclass(frozen=True)
class Sample:
    """Labelled rows. `actual` has each one's number, or the position of its class."""

    table: Table
    actual: NDArray[Any]
    weights: Floats

    def take(self, rows: NDArray[np.intp]) -> Sample:
        return Sample(self.table.take(rows), self.actual[rows], self.weights[rows])


def measure_of(program: Program) -> str:
    """The name of the loss that `Run` gives."""
    if program.file.odds_score:
        return "log loss"
    if program.target.is_numeric:
        return "mean squared error" if program.file.target_score else "mean absolute error"
    return "error"


class Run:
    """A program on a sample. Losses are weighted, and there is one for each row.

    Attributes
    ----------
    first
        The index of the list's rule that decides each row.
    score
        The one score whose rules may be edited, if there is any.
    """

    def __init__(self, program: Program, sample: Sample) -> None:
        self.program, self.sample = program, sample
        self.evaluator = Evaluator(program, sample.table)
        self.first = self.evaluator.decide()
        self.score = program.file.main_score

    @cached_property
    def losses(self) -> Floats:
        if self.program.file.odds_score:
            return self.with_sums(self.sums)
        return self.with_rules(self.first)

    @cached_property
    def second(self) -> NDArray[np.intp]:
        """The rule that would decide each row if its own were gone."""
        rules = self.program.rules
        second = np.full(len(self.first), len(rules) - 1)
        for index in reversed(range(len(rules) - 1)):
            second[self.evaluator.holds(rules[index].body) & (self.first < index)] = index
        return second

    @cached_property
    def sums(self) -> Floats:
        """The score before its bounds apply."""
        assert self.score is not None
        start = np.full(len(self.first), self.score.base.number)
        return sum(self.evaluator.added(self.score.name), start)

    @cached_property
    def stride(self) -> float:
        """A change of the score that is large enough to tell on the losses."""
        assert self.score is not None
        if self.score.odds:
            return self.score.odds.doubling.number
        spread = self.sums - self.sample.actual if self.program.file.target_score else self.sums
        size = float(
            np.sqrt(np.mean(spread**2)) if self.program.file.target_score else spread.std()
        )
        return size if 0 < size < np.inf else 1.0

    def code(self, outcome: Label) -> float:
        """An outcome as `Sample.actual` would hold it."""
        is_number = self.program.target.is_numeric
        return float(outcome) if is_number else self.program.class_indices[label_key(outcome)]

    def with_outcomes(self, given: Floats | float) -> Floats:
        actual, weights = self.sample.actual, self.sample.weights
        if not self.program.target.is_numeric:
            return weights * (given != actual)
        errors = np.abs(given - actual)
        return weights * (errors**2 if self.program.file.target_score else errors)

    def with_rules(self, rules: NDArray[np.intp], points: Floats | None = None) -> Floats:
        """The losses if these rules of the list decided the rows."""
        given = self._outcomes[rules]
        if self.program.file.target_score:
            points = self._bounded(self.sums) if points is None else points
            given = np.where(rules == len(self._outcomes) - 1, points, given)
        return self.with_outcomes(given)

    def with_sums(self, sums: Floats) -> Floats:
        """The losses if the score's rules added up to these."""
        assert self.score is not None
        points, table = self._bounded(sums), self.sample.table
        if self.score.odds:
            log_odds = points * (np.log(2) / self.score.odds.doubling.number)
            favoured, against = (self.sample.actual == each for each in self.program.odds_classes)
            losses: Floats = np.logaddexp(0, np.where(favoured, -log_odds, log_odds))
            return losses * self.sample.weights * (favoured | against)
        if self._list_alone is None:
            return self.with_rules(self.first, points)
        given = {self.score.name: Cells(self._list_alone.columns[self.score.name], points)}
        rules = Evaluator(self._list_alone, replace(table, cells=table.cells | given)).decide()
        return self.with_rules(rules, points)

    def _bounded(self, sums: Floats) -> Floats:
        assert self.score is not None
        bounds = self.score.bounds
        return sums.clip(bounds[0].number, bounds[1].number) if bounds else sums

    @cached_property
    def _outcomes(self) -> Floats:
        return np.array([self.code(rule.outcome) for rule in self.program.rules], np.float64)

    @cached_property
    def _list_alone(self) -> Program | None:
        """The program with its score as a column; None if the list does not test the score."""
        assert self.score is not None
        program, name = self.program, self.score.name
        if name not in program.names_under(rule.body for rule in program.rules):
            return None
        others = (
            each
            for each in program.file.statements
            if not (each is self.score or (isinstance(each, ScoreRule) and each.score == name))
        )
        statements = (*others, *program.rules[len(program.file.statements_of(Rule)) :])
        columns = program.columns | {name: Column(name, Kind.NUMBER)}
        return replace(program, file=replace(program.file, statements=statements), columns=columns)
