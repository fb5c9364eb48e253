"""Rules with their knowledge: what users load, ask and save."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from symrules.data.conform import column_names, conform, conform_row
from symrules.data.files.reader import Source
from symrules.data.labels import Labels, conform_labels
from symrules.data.names import is_named_like_an_id
from symrules.data.table import Table
from symrules.engines import bans as row_bans
from symrules.engines.numpy.evaluator import Evaluator
from symrules.engines.prolog.runner import evaluator_of, runner_for
from symrules.engines.prolog.standalone import to_prolog
from symrules.errors import DataError, OptionError, RuleError, quoted
from symrules.language import counts
from symrules.language.ambiguity import refuse_ambiguous_words
from symrules.language.loader import load_program, parse_program
from symrules.language.printer import print_file
from symrules.language.saving import save_program
from symrules.program import Program
from symrules.rules import Ban, Rule
from symrules.schema import Column, Label
from symrules.support.wording import counted

if TYPE_CHECKING:
    from symrules.analysis.check import Finding
    from symrules.analysis.diff import Difference
    from symrules.analysis.explain import Explanation
    from symrules.analysis.statistics import Evaluation

EngineName = Literal["prolog", "numpy"]
_PLAIN_CELL = (str, int, float, type(None))


def load(path: str | os.PathLike[str], *, trust: bool = False) -> Model:
    """Read a `.rules` file. With `trust`, Prolog knowledge runs without being vetted."""
    return Model(load_program(path, trust))


def parse(text: str, *, trust: bool = False) -> Model:
    """As `load`, from the text itself. `use` lines are relative to the working folder."""
    return Model(parse_program(text, trust))


@dataclass(frozen=True)
class Decisions:
    """An entry for each row: the deciding rule's index, and what that rule says.

    `confidence` is the probability of the class given. Without fresh counts, it and
    `probabilities` are None.
    """

    rules: NDArray[np.intp]
    predictions: NDArray[Any]
    confidence: NDArray[np.float64] | None
    probabilities: NDArray[np.float64] | None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An immutable list of rules, of which the first that fires decides. `str` gives its text.

    `X` is a pandas, polars or Arrow frame, an array, a list of dicts, or one dict, and needs only
    the columns that the rules read. `engine` is "prolog", or "numpy" for a host without it.
    """

    program: Program

    def __str__(self) -> str:
        return print_file(self.program.file)

    def __repr__(self) -> str:
        return f"<Model of {quoted(self.program.target.name)}: {self.size}>"

    def _repr_html_(self) -> str:
        from symrules.report.notebook import rules_html

        return rules_html(self.program)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[type[Model], tuple[Program]]:
        # Copies without the cached values, so that using a model leaves its pickle unchanged.
        return Model, (replace(self.program, file=replace(self.program.file)),)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules in order, ending with the default."""
        return self.program.rules

    @property
    def classes(self) -> tuple[Label, ...]:
        """The labels, in the order of the columns of `predict_proba`; empty in regression."""
        return self.program.target.classes

    @property
    def n_rules(self) -> int:
        """The number of rules, without the default."""
        return len(self.rules) - 1

    @property
    def n_conditions(self) -> int:
        """The number of tests: a range counts two, a set one per value, a define its own."""
        return sum(self.program.file.count_conditions(rule.body) for rule in self.rules)

    @property
    def size(self) -> str:
        """Both numbers, in words."""
        return f"{counted(self.n_rules, 'rule')}, {counted(self.n_conditions, 'condition')}"

    def predict(self, X: Any, *, engine: EngineName = "prolog") -> NDArray[Any]:
        """The outcome for each row."""
        return self._outcomes.take(self.decide(X, engine))

    def predict_proba(self, X: Any, *, engine: EngineName = "prolog") -> NDArray[np.float64]:
        """The probability of each of `classes` for each row, from the deciding rule's counts."""
        if self.program.target.is_numeric:
            raise RuleError("this model predicts a number, so it has no probabilities")
        if self._probabilities is None:
            raise RuleError(
                "the rules have no counts, or were edited since they were counted; "
                "run `symrules recount MODEL DATA` or model.recount(X, y)"
            )
        probabilities = self.decisions(X, engine).probabilities
        assert probabilities is not None
        return probabilities

    def decide(self, X: Any, engine: EngineName = "prolog") -> NDArray[np.intp]:
        """The index in `rules` of the rule that decides each row."""
        if type(X) is dict and engine == "prolog" and self._is_one_plain_row(X):
            refuse_ambiguous_words(self.program, X)
            names, columns = self._row_layout
            cells = conform_row(X, columns, self._declared)
            return np.array([runner_for(self.program).decide_row(names, cells)])
        return self._decide(self._table_to_classify(X, engine), engine)

    def _decide(self, table: Table, engine: EngineName) -> NDArray[np.intp]:
        if engine == "numpy":
            decided = Evaluator(self.program, table).decide()
        else:
            decided = runner_for(self.program).decide(table)
        if self._row_bans:
            row_bans.enforce(self._row_bans, self.program, table, decided)
        return decided

    def decisions(self, X: Any, engine: EngineName = "prolog") -> Decisions:
        """The deciding rule, outcome, confidence and probabilities of each row."""
        table = self._table_to_classify(X, engine)
        decided = self._decide(table, engine)
        predictions = self._outcomes.take(decided)
        if self._probabilities is None:
            return Decisions(decided, predictions, None, None)
        probabilities = self._probabilities.take(decided, axis=0)
        confidence = self._probabilities[decided, self.program.outcome_indices.take(decided)]
        return Decisions(decided, predictions, confidence, probabilities)

    def query(
        self, goal: str, X: Any = None, *, limit: int | None = None, trust: bool = False
    ) -> list[dict[str, Any]]:
        """The solutions of a Prolog goal, each a dict of its variables; `case/2` reads `X`."""
        from symrules.engines.prolog.query import solutions

        table = None if X is None else self.whole_table(X)
        return solutions(self.program, goal, table, limit=limit, trust=trust)

    def explain(
        self, row: Any, *, want: Label | None = None, fixed: Iterable[str] = ()
    ) -> Explanation:
        """Why one row gets its outcome; with `want`, why not that, and what would change it."""
        from symrules.analysis.explain import explain

        table = self.table(row)
        if table.n_rows != 1:
            raise DataError(f"explain takes one row, not {table.n_rows}")
        self.decide(table)  # Refuses a model that breaks a ban.
        # A column that the model does not know can never change, so fixing it says nothing.
        unread = {*(column_names(row) or ())} - {*self.program.columns, *table.cells}
        names = [fixed] if isinstance(fixed, str) else [*fixed]
        # Nobody can take another's identity, so the ids that knowledge looks up stay as they are.
        names += [n for s in self.program.knowledge for n in s.reads if is_named_like_an_id(n)]
        held = dict.fromkeys(name for name in names if name not in unread)
        return explain(self.program, table, want, tuple(held))

    def check(self, X: Any = None) -> list[Finding]:
        """Faults in the rules. With data, also any row on which Prolog and SQL disagree."""
        from symrules.analysis.check import check

        return check(self.program, None if X is None else self.table(X), X)

    def diff(self, new: Model, X: Any = None, y: Any = None) -> Difference:
        """What changes from this model to `new`: rules, meaning and, with data, decisions."""
        from symrules.analysis.diff import diff

        if X is None:
            return diff(self.program, new.program)
        before, after = self.table(X), new.table(X)
        labels = None if y is None else new.labels(y, after)
        return diff(self.program, new.program, before, after, labels)

    def evaluate(self, X: Any, y: Any, *, engine: EngineName = "prolog") -> Evaluation:
        """The errors on labelled rows, in all and by rule."""
        from symrules.analysis.statistics import evaluate

        table = self.table(X)
        return evaluate(self.program, self.decide(table, engine), self.labels(y, table))

    def report(self, X: Any, y: Any, *, samples: int = 0, facts: bool = False) -> str:
        """One HTML page, with `samples` rows for each rule and, if asked, the knowledge's facts."""
        from symrules.report.page import report

        table = self.table(X)
        decided, labels = self.decide(table), self.labels(y, table)
        return report(self.program, table, decided, labels, samples=samples, facts=facts)

    def recount(self, X: Any, y: Any) -> Model:
        """The same rules with fresh counts from labelled rows."""
        table = self.table(X)
        labels = self.labels(y, table)
        decided = evaluator_of(self.program, table).decide()
        return Model(counts.recounted(self.program, decided, labels))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the text atomically, naming Prolog knowledge relative to the new file."""
        save_program(self.program, Path(path))

    def to_prolog(self) -> str:
        """A Prolog file that stands alone, with the clauses that `predict` runs."""
        self._require_kept_bans()
        return to_prolog(self.program)

    def to_sql(self) -> str:
        """One SQL expression that gives the prediction."""
        from symrules.export.sql.expression import to_sql

        self._require_kept_bans()
        return to_sql(self.program)

    def to_frame(self, backend: Literal["polars", "pandas", "pyarrow"] = "polars") -> Any:
        """A row for each rule with its statistics, as a data frame."""
        import narwhals

        from symrules.analysis.statistics import rule_records

        return narwhals.from_dicts(rule_records(self.program), backend=backend).to_native()

    def wanted(self, available: Sequence[str] = ()) -> list[Column]:
        """The columns that the model reads, of a table that has those `available`."""
        refuse_ambiguous_words(self.program, available)
        return self.program.inputs(available)

    def table(self, X: Any) -> Table:
        """The columns of `X` that the model reads, typed as it declares them."""
        reads_any = any(source.reads_any for source in self.program.knowledge)
        needs_names = reads_any or self.program.bare_words
        available = (column_names(X) or self._declared) if needs_names else ()
        return conform(X, self.wanted(available), self._declared)

    def whole_table(self, X: Any) -> Table:
        """Every column of `X`, for a query; but not the target, if knowledge could read it."""
        program = self.program
        names = [*(column_names(X) or self._declared)]
        if any(source.reads_any for source in program.knowledge):
            names = [name for name in names if name != program.target.name]
        columns = {name: program.column(name) for name in names}
        columns |= {column.name: column for column in self.wanted(names)}
        return conform(X, list(columns.values()), self._declared)

    def labels(self, y: Any, table: Table) -> Labels:
        """`y` in the model's classes, with a label or a gap for each row of the table."""
        target = self.program.target
        labels = y.labelled([], target)[1] if isinstance(y, Source) else conform_labels(y, target)
        if len(labels.indices) != table.n_rows:
            raise DataError(f"X has {table.n_rows} rows, but y has {len(labels.indices)}")
        return labels

    @cached_property
    def _identity(self) -> tuple[str, ...]:
        return str(self), *(source.text for source in self.program.knowledge)

    @cached_property
    def _declared(self) -> tuple[str, ...]:
        """The columns of a bare array. Without declarations their order is unknown."""
        subjects = self.program.file.declared
        return tuple(subject.name for subject in subjects if isinstance(subject, Column))

    @cached_property
    def _outcomes(self) -> NDArray[Any]:
        """Each rule's outcome; as objects where numpy would change a label's type."""
        outcomes = [rule.outcome for rule in self.rules]
        kinds = set(map(type, self.classes or outcomes))
        array = np.array(outcomes, dtype=None if len(kinds) == 1 and str not in kinds else object)
        return array if array.tolist() == outcomes else np.array(outcomes, dtype=object)

    @cached_property
    def _probabilities(self) -> NDArray[np.float64] | None:
        if self.program.target.is_numeric or not counts.has_fresh_counts(self.program):
            return None
        return counts.probabilities(self.program)

    @cached_property
    def _row_layout(self) -> tuple[tuple[str, ...], list[Column]]:
        columns = self.wanted()
        return tuple(column.name for column in columns), columns

    def _is_one_plain_row(self, X: dict[Any, Any]) -> bool:
        is_row = isinstance(next(iter(X.values()), ()), _PLAIN_CELL)
        return is_row and not (self.program.knowledge or self._row_bans)

    def _table_to_classify(self, X: Any, engine: str) -> Table:
        if engine not in ("prolog", "numpy"):
            raise OptionError(f'engine cannot be {engine!r}; give "prolog" or "numpy"')
        if engine == "numpy" and self.program.knowledge:
            name = self.program.knowledge[0].path.name
            raise OptionError(f"the numpy engine cannot run {name}; use the Prolog engine")
        self._require_kept_bans()
        return self.table(X)

    @cached_property
    def _row_bans(self) -> list[Ban]:
        """The bans left to test on each row. Raises an error if the rules can break any ban."""
        if self.program.file.bans:
            from symrules.analysis.bans import require_kept

            require_kept(self.program)
        return row_bans.unproved_bans(self.program)

    def _require_kept_bans(self) -> None:
        _ = self._row_bans
