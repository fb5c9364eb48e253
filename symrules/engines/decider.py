"""Running a program on rows, in either engine."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Table
from symrules.engines.bans import enforce, unproved_bans
from symrules.engines.decisions import Decisions, RuleAnswers
from symrules.engines.inputs import declared_names, input_columns, input_table
from symrules.engines.numpy.evaluator import Evaluator
from symrules.engines.one_row import conform_row
from symrules.engines.probabilities import why_no_probabilities
from symrules.engines.prolog.runner import runner_for, with_concepts
from symrules.engines.related import check_keys, notice_strangers, ready
from symrules.errors import OptionError, RuleError
from symrules.language.ambiguity import refuse_ambiguous_words
from symrules.program import Program
from symrules.rules import Ban
from symrules.schema import Column

EngineName = Literal["prolog", "numpy"]
_PLAIN_CELL = (str, int, float, type(None))


class Decider:
    """Makes a program's `Decisions`. Keep one for many runs: it remembers what they share.

    `run` and `run_table` enforce the bans that no proof covers; `in_prolog` and `in_numpy` do not.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.answers = RuleAnswers(program)

    def run(self, X: Any, engine: EngineName = "prolog") -> Decisions:
        """Type a user's data, and decide its rows."""
        if type(X) is dict and engine == "prolog" and self._is_one_plain_row(X):
            refuse_ambiguous_words(self.program, X)
            names, columns, declared = self._row_layout
            cells = conform_row(X, columns, declared)
            rule, total = runner_for(self.program).decide_row(names, cells)
            points = None if total is None else np.array([total])
            return Decisions(self.answers, np.array([rule]), X.copy(), points=points)
        return self.run_table(input_table(self.program, X), engine)

    def run_table(
        self, table: Table, engine: EngineName = "prolog", *, keep_concepts: bool = False
    ) -> Decisions:
        """Decide the rows of a table that is typed already.

        Bans need the Prolog concepts as columns, and so does a caller who asks to `keep_concepts`.
        The rules then read those columns too, so that Prolog is asked once.
        """
        if engine not in ("prolog", "numpy"):
            raise OptionError(f'engine cannot be {engine!r}; give "prolog" or "numpy"')
        if engine == "numpy" and self.program.knowledge:
            name = self.program.knowledge[0].path.name
            raise OptionError(f"the numpy engine cannot run {name}; use the Prolog engine")
        needs_concepts = self.program.knowledge and (keep_concepts or self.row_bans)
        run = self.in_numpy if engine == "numpy" or needs_concepts else self.in_prolog
        decisions = run(table)
        notice_strangers(self.program, table)
        enforce(self.row_bans, decisions)
        return decisions

    def in_prolog(self, table: Table) -> Decisions:
        program = ready(self.program, table)
        if program.related is not None:
            check_keys(program, table)
        rules, points = runner_for(program).decide_with_points(table)
        return Decisions(self.answers, rules, table, points=points)

    def in_numpy(self, table: Table, *, has_concepts: bool = False) -> Decisions:
        """Prolog first adds a column for each concept and feature, unless the table has them."""
        extended = table if has_concepts else with_concepts(ready(self.program, table), table)
        return Decisions(self.answers, Evaluator(self.program, extended).decide(), table, extended)

    def probabilities(self, X: Any, engine: EngineName = "prolog") -> NDArray[np.float64]:
        """Those of a run, or an error that says why the program has none."""
        if self.answers.probabilities is None and (reason := why_no_probabilities(self.program)):
            raise RuleError(reason)
        probabilities = self.run(X, engine).probabilities
        assert probabilities is not None
        return probabilities

    def points(self, X: Any, engine: EngineName = "prolog") -> NDArray[Any]:
        """Those of a run, or an error if the program has no score."""
        if not self.program.file.scores:
            raise RuleError("this model has no score, so it has no points; a scorecard has them")
        points = self.run(X, engine).points
        assert points is not None
        return points

    @cached_property
    def row_bans(self) -> list[Ban]:
        """The bans that must be tested on each row."""
        return unproved_bans(self.program)

    @cached_property
    def _row_layout(self) -> tuple[tuple[str, ...], list[Column], list[str]]:
        columns = input_columns(self.program)
        return tuple(column.name for column in columns), columns, declared_names(self.program)

    def _is_one_plain_row(self, X: dict[Any, Any]) -> bool:
        is_row = isinstance(next(iter(X.values()), ()), _PLAIN_CELL)
        return is_row and not (
            self.program.knowledge or self.program.file.relations or self.row_bans
        )
