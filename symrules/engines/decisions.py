"""The result of running rules on a table: what each row gets, and by which rule."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Table
from symrules.engines.inputs import input_table
from symrules.engines.numpy.evaluator import Evaluator
from symrules.engines.probabilities import odds_probabilities, rule_probabilities
from symrules.engines.prolog.runner import with_concepts
from symrules.program import Program
from symrules.rules import Ban, Name
from symrules.schema import label_key


@dataclass(eq=False)
class RuleAnswers:
    """What each rule says of the rows that it decides; worked out once, for many runs."""

    program: Program

    @cached_property
    def outcomes(self) -> NDArray[Any]:
        """An array of objects wherever numpy would change a label's type."""
        outcomes = [rule.outcome for rule in self.program.rules]
        kinds = set(map(type, self.program.target.classes or outcomes))
        array = np.array(outcomes, dtype=None if len(kinds) == 1 and str not in kinds else object)
        return array if array.tolist() == outcomes else np.array(outcomes, dtype=object)

    @cached_property
    def probabilities(self) -> NDArray[np.float64] | None:
        return rule_probabilities(self.program)


class Decisions:
    """An entry for each row. The run gives `rules`, and Prolog `points` too; the rest is lazy.

    Attributes
    ----------
    rules
        The index in `program.rules` of the rule that decides each row.
    """

    def __init__(
        self,
        answers: RuleAnswers,
        rules: NDArray[np.intp],
        data: Any,
        table: Table | None = None,
        points: NDArray[Any] | None = None,
    ) -> None:
        self.program, self.rules = answers.program, rules
        self._answers, self._data, self._table = answers, data, table
        self._points = points

    @cached_property
    def inputs(self) -> Table:
        """The typed columns that the rules read. A lone dict is decided without building them."""
        is_typed = isinstance(self._data, Table)
        return self._data if is_typed else input_table(self.program, self._data)

    @property
    def table(self) -> Table:
        """`inputs`, with a column for each Prolog concept and feature in use."""
        if self._table is None:
            self._table = with_concepts(self.program, self.inputs)
        return self._table

    @cached_property
    def evaluator(self) -> Evaluator:
        """For the value of any of the program's expressions on these rows."""
        return Evaluator(self.program, self.table)

    @property
    def rule_names(self) -> NDArray[np.object_]:
        return np.array(self.program.file.rule_names, object).take(self.rules)

    @cached_property
    def points(self) -> NDArray[Any] | None:
        """Each row's value of the main score: integers, unless it predicts a number."""
        file = self.program.file
        if file.main_score is None:
            return None
        if self._points is None:
            self._points = self.evaluator.cells(Name(file.main_score.name)).array
        return self._points.astype(np.float64 if file.target_score else np.int64, copy=False)

    @property
    def predictions(self) -> NDArray[Any]:
        """Each row's outcome: a class or a number."""
        outcomes = self._answers.outcomes.take(self.rules)
        if self.program.file.target_score and self.points is not None:
            return np.where(self.rules == len(self.program.rules) - 1, self.points, outcomes)
        return outcomes

    @property
    def class_indices(self) -> NDArray[np.intp]:
        """Each row's class, as a position in the target's classes."""
        return self.program.outcome_indices.take(self.rules)

    def spelled_as(self, classes: NDArray[Any]) -> NDArray[Any]:
        """`classes[class_indices]`, in one pass over the rows."""
        return classes[self.program.outcome_indices].take(self.rules)

    @cached_property
    def probabilities(self) -> NDArray[np.float64] | None:
        """Of shape (n_rows, n_classes); None for a numeric target, or without odds or counts."""
        if self.program.file.odds_score and self.points is not None:
            return odds_probabilities(self.program, self.points)
        by_rule = self._answers.probabilities
        return None if by_rule is None else by_rule.take(self.rules, axis=0)

    @cached_property
    def confidence(self) -> NDArray[np.float64] | None:
        """The probability of the class that each row is given."""
        if self.program.file.odds_score and self.probabilities is not None:
            return self.probabilities[np.arange(len(self.rules)), self.class_indices]
        by_rule = self._answers.probabilities
        return None if by_rule is None else by_rule[self.rules, self.class_indices]

    def breaking(self, ban: Ban) -> NDArray[np.bool_]:
        """Whether each row is given a class that the ban forbids it."""
        is_given = self.class_indices == self.program.class_indices[label_key(ban.outcome)]
        return is_given & self.evaluator.holds(ban.body) if is_given.any() else is_given

    def take(self, rows: NDArray[np.intp]) -> Decisions:
        """The decisions on the rows at these positions."""
        table = None if self._table is None else self._table.take(rows)
        points = None if self._points is None else self._points[rows]
        return Decisions(self._answers, self.rules[rows], self.inputs.take(rows), table, points)

    def distinct(self) -> tuple[Decisions, NDArray[np.intp]]:
        """A row for each different answer, and every row's position among those."""
        if self.points is not None:
            _, levels = np.unique(self.points, return_inverse=True)
            answers = levels * len(self.program.rules) + self.rules
            _, rows, positions = np.unique(answers, return_index=True, return_inverse=True)
            return self.take(rows), positions
        row_of = np.full(len(self.program.rules), -1)
        row_of[self.rules] = np.arange(len(self.rules))
        is_used = row_of >= 0
        return self.take(row_of[is_used]), (is_used.cumsum() - 1)[self.rules]
