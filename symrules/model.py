"""Rules with their knowledge: what users load, ask and save. The work is done in other modules."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.bans import safe_decider
from symrules.analysis.counting import recounted
from symrules.engines.decider import Decider
from symrules.engines.decider import EngineName as EngineName
from symrules.engines.decisions import Decisions
from symrules.engines.inputs import whole_table
from symrules.engines.prolog.knowledge import read_knowledge
from symrules.engines.related import with_related
from symrules.errors import quoted
from symrules.language.loader import load_program, parse_program
from symrules.language.pickling import Plain, from_plain, to_plain
from symrules.language.printer import print_file
from symrules.language.saving import save_program
from symrules.program import Program
from symrules.rules import Rule
from symrules.schema import Label
from symrules.support.wording import counted

if TYPE_CHECKING:
    from symrules.analysis.check import Finding
    from symrules.analysis.diff import Difference
    from symrules.analysis.evaluation import Evaluation
    from symrules.analysis.explain import Explanation
    from symrules.analysis.moves import Monitoring
    from symrules.updating.report import UpdateReport


def load(path: str | os.PathLike[str], *, trust: bool = False) -> Model:
    """Read a `.rules` file. With `trust`, Prolog knowledge runs without being vetted."""
    return Model(load_program(path, partial(read_knowledge, trust=trust)))


def parse(text: str, *, trust: bool = False) -> Model:
    """As `load`, from the text itself. `use` lines are relative to the working folder."""
    return Model(parse_program(text, partial(read_knowledge, trust=trust)))


def from_tree(
    tree: Any, *, target: str | None = None, feature_names: Sequence[str] | None = None
) -> Model:
    """The rules of a fitted scikit-learn tree. The options give names that the tree lacks."""
    from symrules.importers.tree import import_tree

    return Model(import_tree(tree, target, feature_names))


def from_sql(text: str, *, source: str = "<text>") -> Model:
    """The rules of a SQL `CASE` expression. `source` names the text in errors."""
    from symrules.importers.sql.case import import_sql

    return Model(import_sql(text, source))


def from_weka(text: str, *, source: str = "<text>") -> Model:
    """The rules that Weka's JRip or PART printed. `source` names the text in errors."""
    from symrules.importers.weka import import_weka

    return Model(import_weka(text, source))


# Dask and joblib send a model with every task. A worker keeps a few, so as to parse each once.
@lru_cache(maxsize=4)
def unpickle_model(text: str, knowledge: Plain, positions: Plain) -> Model:
    """Users' pickles name this function, so it keeps its name, module and parameters."""
    return Model(from_plain(text, knowledge, positions))


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An immutable list of rules, of which the first that fires decides. `str` gives its text."""

    program: Program
    update_report: UpdateReport | None = None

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

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_model, self._plain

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
        """The number of rules, a score's too, without the default and the cuts of a score."""
        return self.program.file.n_rules

    @property
    def n_conditions(self) -> int:
        """The number of tests: a range counts two, a set one per value, a define its own."""
        return self.program.file.n_conditions

    @property
    def size(self) -> str:
        """Both numbers, in words."""
        return f"{counted(self.n_rules, 'rule')}, {counted(self.n_conditions, 'condition')}"

    def predict(
        self, X: Any, *, engine: EngineName = "prolog", related: Any = None
    ) -> NDArray[Any]:
        """The outcome for each row.

        Parameters
        ----------
        X : pandas, polars or Arrow frame, array, list of dicts, or dict
            The rows. They need only the columns that the rules read.
        engine : {"prolog", "numpy"}
            Give "numpy" on a host without SWI-Prolog.
        related : path, list of paths, dict of frames by name, or the result of `load_related`
            The data of the relations that the rules read.
        """
        return self.with_related(related)._decider.run(X, engine).predictions

    def predict_proba(
        self, X: Any, *, engine: EngineName = "prolog", related: Any = None
    ) -> NDArray[np.float64]:
        """The probability of each of `classes` for each row.

        It comes from a score's odds or, without them, from the deciding rule's counts.

        Parameters
        ----------
        X, engine, related
            As for `predict`.
        """
        return self.with_related(related)._decider.probabilities(X, engine)

    def points(self, X: Any, *, engine: EngineName = "prolog", related: Any = None) -> NDArray[Any]:
        """The score of each row. Of several scores: that with odds, the target's, or the first.

        Parameters
        ----------
        X, engine, related
            As for `predict`.
        """
        return self.with_related(related)._decider.points(X, engine)

    def decide(
        self, X: Any, engine: EngineName = "prolog", *, related: Any = None
    ) -> NDArray[np.intp]:
        """The index in `rules` of the rule that decides each row.

        Parameters
        ----------
        X, engine, related
            As for `predict`.
        """
        return self.with_related(related)._decider.run(X, engine).rules

    def decisions(self, X: Any, engine: EngineName = "prolog", *, related: Any = None) -> Decisions:
        """The `rules`, `predictions`, `confidence`, `probabilities` and `points` of one run.

        Parameters
        ----------
        X, engine, related
            As for `predict`.
        """
        return self.with_related(related)._decider.run(X, engine)

    def reasons(
        self, X: Any, n: int = 3, *, engine: EngineName = "prolog", related: Any = None
    ) -> list[list[str]]:
        """For each row, the rules that weighed most towards its outcome, heaviest first.

        Parameters
        ----------
        X, engine, related
            As for `predict`.
        n : int, default 3
            The most reasons for a row. Without a score, the deciding rule is the only one.
        """
        from symrules.analysis.reasons import Reasons

        return Reasons(self.program, n).lists(self.with_related(related)._decider.run(X, engine))

    def query(
        self,
        goal: str,
        X: Any = None,
        *,
        limit: int | None = None,
        trust: bool = False,
        related: Any = None,
    ) -> list[dict[str, Any]]:
        """The solutions of a Prolog goal, each a dict of its variables.

        Parameters
        ----------
        goal : str
            Prolog text, such as "classify([], Class, Rule)".
        X : table, optional
            The rows that `case/2` gives.
        limit : int, optional
            Stop after this many solutions.
        trust : bool, default False
            Run the goal without vetting it.
        related
            As for `predict`.
        """
        from symrules.engines.prolog.query import solutions

        related = self._related if related is None else related
        program = with_related(self.program, related, whole=True, trust=trust)
        table = None if X is None else whole_table(program, X)
        return solutions(program, goal, table, limit=limit, trust=trust)

    def explain(
        self, row: Any, *, want: Label | None = None, fixed: Iterable[str] = (), related: Any = None
    ) -> Explanation:
        """Why one row gets its outcome, why not another, and what would change it.

        Parameters
        ----------
        row : dict, or table of one row
        want : label, optional
            The outcome to ask about; by default any other.
        fixed : str or list of str
            The columns that no suggestion may change.
        related
            As for `predict`.
        """
        from symrules.analysis.explain import explain

        return explain(self.with_related(related)._decider, row, want, fixed)

    def check(self, X: Any = None, *, related: Any = None) -> list[Finding]:
        """The faults in the rules, and then the notes.

        Parameters
        ----------
        X : table, optional
            Rows on which to compare Prolog with the exported SQL, and to seek each tested value.
        related
            As for `predict`.
        """
        from symrules.export.sql.agreement import check_with_sql

        return check_with_sql(self.with_related(related).program, X)

    def diff(
        self,
        new: Model,
        X: Any = None,
        y: Any = None,
        *,
        positive: Label | None = None,
        sample_weight: Any = None,
        related: Any = None,
    ) -> Difference:
        """What changes from this model to another: its rules, its meaning and its decisions.

        Parameters
        ----------
        new : Model
        X : table, optional
            Rows on which to compare the decisions.
        y : array-like, optional
            Their targets, to compare the figures too.
        positive, sample_weight
            As for `evaluate`.
        related
            As for `predict`.
        """
        from symrules.analysis.diff import diff

        return diff(
            self.with_related(related).program,
            new.with_related(related).program,
            X,
            y,
            positive,
            sample_weight,
        )

    def evaluate(
        self,
        X: Any,
        y: Any,
        *,
        engine: EngineName = "prolog",
        positive: Label | None = None,
        sample_weight: Any = None,
        by: Any = None,
        related: Any = None,
    ) -> Evaluation:
        """The figures on labelled rows, beside a baseline: in all, by rule and by group.

        Parameters
        ----------
        X, engine, related
            As for `predict`.
        y : array-like
            The target of each row. Rows without one are left out.
        positive : label, optional
            The class of interest; by default that of a score's odds, or the rarer of two.
        sample_weight : array-like or str, optional
            The weight of each row, or the column of `X` that has it.
        by : array-like or str, optional
            The group of each row, or the column of `X` that has it.
        """
        from symrules.analysis.statistics import evaluate, run_labelled

        return evaluate(
            *run_labelled(
                self.with_related(related)._decider, X, y, engine, positive, sample_weight, by
            )
        )

    def report(
        self,
        X: Any,
        y: Any,
        *,
        samples: int = 0,
        facts: bool = False,
        positive: Label | None = None,
        sample_weight: Any = None,
        by: Any = None,
        related: Any = None,
    ) -> str:
        """One self-contained HTML page on the rules and how they do.

        Parameters
        ----------
        X, y, positive, sample_weight, by
            As for `evaluate`.
        samples : int, default 0
            How many rows to show for each rule.
        facts : bool, default False
            Show knowledge files whole. Otherwise their facts are only counted.
        related
            As for `predict`.
        """
        from symrules.analysis.statistics import run_labelled
        from symrules.report.page import report

        run, groups = run_labelled(
            self.with_related(related)._decider, X, y, "prolog", positive, sample_weight, by
        )
        return report(run, groups, samples=samples, facts=facts)

    def recount(self, X: Any, y: Any, *, sample_weight: Any = None, related: Any = None) -> Model:
        """A model with the same rules, and fresh counts from labelled rows.

        Parameters
        ----------
        X, y, sample_weight
            As for `evaluate`.
        related
            As for `predict`.
        """
        counted = recounted(self.with_related(related).program, X, y, sample_weight)
        return Model(counted).with_related(self._related)

    def monitor(
        self, X: Any, y: Any = None, *, sample_weight: Any = None, related: Any = None
    ) -> Monitoring:
        """Whether new rows differ from those that were counted (`has_moved`), and where.

        Parameters
        ----------
        X, related
            As for `predict`.
        y : array-like, optional
            The targets that are known, to compare hit rates too.
        sample_weight
            As for `evaluate`. Give it if the counts were weighted.
        """
        from symrules.analysis.monitor import monitor

        return monitor(self.with_related(related).program, X, y, sample_weight)

    def update(
        self,
        X: Any,
        y: Any,
        max_edits: int = 3,
        *,
        keep: Iterable[str] = (),
        ignore: Iterable[str] = (),
        sample_weight: Any = None,
        seed: int = 0,
        related: Any = None,
    ) -> Model:
        """A model with the few edits that pay on data that has moved; see its `update_report`.

        Parameters
        ----------
        X, y, sample_weight
            As for `evaluate`.
        max_edits : int, default 3
            The most rules to change, add or remove.
        keep : str or list of str
            The names of rules to leave as they are.
        ignore : str or list of str
            The columns that no new rule may test.
        seed : int, default 0
            Chooses the rows that are held out.
        related
            As for `predict`.
        """
        from symrules.updating.update import update

        program = self.with_related(related)._decider.program
        new, report = update(program, X, y, max_edits, keep, ignore, sample_weight, seed)
        return Model(new if report.changes else self.program, report).with_related(self._related)

    def with_related(self, related: Any) -> Model:
        """This model, reading this related data in every call. It is neither saved nor pickled.

        Parameters
        ----------
        related
            As for `predict`.
        """
        program = with_related(self.program, related)
        if program is self.program:
            return self
        last: Model | None = vars(self).get("_with_related")
        if last is None or last.program is not program:
            last = vars(self)["_with_related"] = Model(program, self.update_report)
        vars(last)["_related"] = related
        return last

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the text atomically.

        Parameters
        ----------
        path : str or path
            The `.rules` file. Prolog knowledge is named relative to its folder.
        """
        save_program(self.program, Path(path))

    def to_prolog(
        self, module: str | None = None, reasoning: bool = False, *, related: Any = None
    ) -> str:
        """A Prolog file that stands alone, with the clauses that `predict` runs.

        Parameters
        ----------
        module : str, optional
            Make the file a module of this name, so that several models load side by side.
        reasoning : bool, default False
            Add `leads_to`, `possible`, `certain` and `matters`, for SWI-Prolog.
        related : optional
            Data to write into the file as facts. Without it, the file only calls the relations.
        """
        from symrules.export.prolog.module import export_prolog

        return export_prolog(self.with_related(related)._decider.program, module, reasoning)

    def to_sql(
        self,
        column: str = "prediction",
        dialect: str | None = None,
        positive: Any = None,
        *,
        exact_keys: bool = False,
    ) -> str:
        """One SQL expression that gives a row's prediction, or another column.

        Parameters
        ----------
        column : {"prediction", "rule", "points", "probability"}
        dialect : str, optional
            sqlite, duckdb, postgresql, mysql, spark, snowflake, bigquery or sqlserver. By default
            the text is one that the first three all run.
        positive : label, optional
            The class of the probability; by default that of the score's odds, or else the rarer.
        exact_keys : bool, default False
            Join only keys that are equal as they are stored, so that the tables' indexes serve.
        """
        from symrules.export.sql.expression import to_sql

        return to_sql(self._decider.program, column, dialect, positive, exact_keys)

    def to_frame(self, backend: Literal["polars", "pandas", "pyarrow"] = "polars") -> Any:
        """A data frame with a row for each rule, those of scores first, and its statistics.

        Parameters
        ----------
        backend : {"polars", "pandas", "pyarrow"}
            The library whose frame to give.
        """
        import narwhals

        from symrules.analysis.score_records import record_columns

        return narwhals.from_dict(record_columns(self.program), backend=backend).to_native()

    @cached_property
    def _related(self) -> Any:
        """What `with_related` was given. The program holds only the part that its rules read."""
        return None

    @cached_property
    def _identity(self) -> tuple[str, ...]:
        return str(self), *(source.text for source in self.program.knowledge)

    @cached_property
    def _plain(self) -> tuple[str, Plain, Plain]:
        return to_plain(self.program)

    @cached_property
    def _decider(self) -> Decider:
        """Raises an error if the rules break a ban or a direction, before any run or export."""
        return safe_decider(self.program)
