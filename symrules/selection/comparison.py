"""Cross-validation of learners: their error, size and time on the same folds."""

import copy
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from symrules.analysis.statistics import residuals
from symrules.data.frames.tables import to_table
from symrules.data.labels import Labels, conform_labels, to_labels
from symrules.data.table import Table
from symrules.errors import DataError, OptionError, notice, quoted
from symrules.learners.base import Learner, whole
from symrules.selection.copies import originals
from symrules.support.files import read_source
from symrules.support.wording import aligned, counted, figure
from symrules.training import train
from symrules.training.identifiers import identifiers, leave_out_identifiers
from symrules.training.task import REGRESSOR, as_list, choose_learner, is_regression_task

# REP, Grow and BruteDL are slow on large tables, so they run only when named.
USUAL_CLASSIFIERS = ("oner", "irep", "irep-star", "ripper", "c45", "c45rules", "compact")


@dataclass(frozen=True)
class Score:
    """One learner's results.

    `error` is pooled over all rows: the share that is wrong, or the mean absolute error in
    regression. `standard_error` comes from the spread of the folds. Sizes are means over the
    folds, and `seconds` is the median time of a fit, so that loading compiled code is left out.
    """

    error: float
    standard_error: float
    n_rules: float
    n_conditions: float
    seconds: float


@dataclass(frozen=True, repr=False)
class Comparison:
    """Scores by learner. `measure` is "error" or "mae"."""

    scores: dict[str, Score]
    measure: str
    n_rows: int
    folds: int

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON; the entry "learners" also makes a data frame."""
        learners = [{"learner": name} | asdict(score) for name, score in self.scores.items()]
        return {
            "rows": self.n_rows,
            "folds": self.folds,
            "measure": self.measure,
            "learners": learners,
        }

    def __repr__(self) -> str:
        heading, shown = error_column(self.measure)
        rows = [["learner", heading, "+/-", "rules", "conditions", "seconds"]]
        for name, score in self.scores.items():
            errors = shown(score.error), shown(score.standard_error)
            sizes = f"{score.n_rules:,.1f}", f"{score.n_conditions:,.1f}"
            rows.append([name, *errors, *sizes, f"{score.seconds:.3f}"])
        title = f"{self.folds}-fold cross-validation on {counted(self.n_rows, 'row')}"
        return f"{title}\n\n{aligned(rows)}"


def error_column(measure: str) -> tuple[str, Callable[[float], str]]:
    """The heading of a column of errors, and how to print one."""
    return ("MAE", figure) if measure == "mae" else ("error", "{:.2%}".format)


class _Fold(NamedTuple):
    error: float
    n_rules: int
    n_conditions: int
    seconds: float
    knowledge: dict[Path, str]


def compare(
    X: Any,
    y: Any,
    learners: str | Iterable[str] | Mapping[str, Learner] | None = None,
    *,
    task: str | None = None,
    folds: int = 10,
    seed: int = 0,
    n_jobs: int | None = None,
    on_fold: Callable[[], object] = lambda: None,
) -> Comparison:
    """Cross-validate learners on the same folds of one table.

    Parameters
    ----------
    X, y
        The table and its target, as for an estimator's `fit`.
    learners
        Names, such as "ripper", or a dict of estimators by the names to show for them.
        By default, the quick learners that suit the target.
    task
        "classification" or "regression", for learners given by name; by default the target
        decides. In regression, a named classifier serves inside RECLA.
    folds, seed
        The number of folds, and the seed that assigns rows to them and starts the named learners.
    n_jobs
        How many folds run at once, through joblib: on threads, or the backend that is active.
    on_fold
        Called as each fold of each learner ends.
    """
    labels = to_labels(y)
    if not isinstance(learners, Mapping):
        learners = named_learners(learners, labels, task, random_state=seed)
    if not all(isinstance(learner, Learner) for learner in learners.values()):
        raise OptionError("only symrules' own estimators can be compared, since size is in rules")
    if len(tasks := {learner.is_regressor for learner in learners.values()}) != 1:
        raise OptionError("give either classifiers or regressors to compare")
    table = to_table(X)
    fold_of = folds_for(learners.values(), table, labels, folds, seed)
    scores = {
        name: cross_validate(learner, table, labels, fold_of, n_jobs=n_jobs, on_fold=on_fold)
        for name, learner in learners.items()
    }
    n_rows = int((labels.indices >= 0).sum())
    if n_rows < table.n_rows:
        notice(f"left out {counted(table.n_rows - n_rows, 'row')} with no {quoted(labels.name)}")
    return Comparison(scores, "mae" if tasks.pop() else "error", n_rows, int(fold_of.max()) + 1)


def named_learners(
    names: str | Iterable[str] | None, labels: Labels, task: str | None, /, **options: Any
) -> dict[str, Learner]:
    """The learners of these names, or else the usual ones for the task."""
    names = [names] if isinstance(names, str) else list(names or ())
    if not all(isinstance(name, str) for name in names):
        raise OptionError('give estimators in a dict, such as {"mine": RipperClassifier()}')
    regression = is_regression_task(labels, task, *names)
    names = names or list((REGRESSOR,) if regression else USUAL_CLASSIFIERS)
    return {name: choose_learner(name, options, regression) for name in names}


def cross_validate(
    learner: Learner,
    table: Table,
    labels: Labels,
    fold_of: NDArray[np.intp],
    *,
    n_jobs: int | None = None,
    on_fold: Callable[[], object] = lambda: None,
) -> Score:
    """Score a learner on rows that it did not see. The options are those of `compare`."""
    if n_jobs == 0:
        raise OptionError("the number of jobs cannot be 0; give 1 or more, or -1 for every core")
    learner = _for_folds(learner, table)
    sizes = np.bincount(fold_of[fold_of >= 0])
    run = Parallel(n_jobs, prefer="threads", return_as="generator")
    results = []
    for result in run(
        delayed(_fold)(learner, table, labels, fold_of, n) for n in range(len(sizes))
    ):
        for path, text in result.knowledge.items():
            if not path.is_file() or read_source(path) != text:
                raise OptionError(f"a worker has another version of {path}; give it the same file")
        results.append(result[:-1])
        on_fold()
    errors, n_rules, n_conditions, seconds = np.array(results).T
    return Score(
        error=float(np.average(errors, weights=sizes)),
        standard_error=float(errors.std(ddof=1) / np.sqrt(len(errors))),
        n_rules=float(n_rules.mean()),
        n_conditions=float(n_conditions.mean()),
        seconds=float(np.median(seconds)),
    )


def folds_for(
    learners: Iterable[Learner], table: Table, labels: Labels, folds: int, seed: int
) -> NDArray[np.intp]:
    """As `assign_folds`, but rows that are equal in all the columns in use share a fold."""
    if len(labels.indices) != table.n_rows:
        raise DataError(f"X has {counted(table.n_rows, 'row')}, but y has {len(labels.indices):,}")
    learners = list(learners)
    for learner in learners:
        learner.validate()
    ignored = {name for learner in learners for name in as_list(learner.ignore)}
    hidden = {*ignored, *identifiers(table, ignored)}
    rows = np.flatnonzero(labels.indices >= 0)
    first = originals(table.select(name for name in table.cells if name not in hidden).take(rows))
    distinct, place = np.unique(first, return_inverse=True)
    if len(distinct) < len(rows):
        notice(f"rows that are copies of others share their folds ({len(rows) - len(distinct):,})")
    stratified = not learners[0].is_regressor
    assigned = assign_folds(labels.take(rows[distinct]), folds, seed, stratified=stratified)
    fold_of = np.full(table.n_rows, -1, np.intp)
    fold_of[rows] = assigned[place]
    return fold_of


def _for_folds(learner: Learner, table: Table) -> Learner:
    """A copy that does on a part of the table, and in any working folder, what it would here."""
    learner, ignored = copy.copy(learner), as_list(learner.ignore)
    if not learner.keep_identifiers:
        learner.ignore = [*ignored, *leave_out_identifiers(table, ignored)]
    learner.knowledge = [Path(path).absolute() for path in as_list(learner.knowledge)] or None
    return learner


def assign_folds(
    labels: Labels, folds: int, seed: int, *, stratified: bool = True
) -> NDArray[np.intp]:
    """Each row's fold, or -1 if it has no target. Fewer rows than folds make a fold each."""
    for name, value, allowed in ("folds", folds, whole(2)), ("seed", seed, whole(0, 2**63 - 1)):
        if not allowed.admits(value):
            raise OptionError(f"{name} cannot be {value!r}; give {allowed.wording}")
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(labels.indices >= 0))
    if len(rows) < 2:
        raise DataError("cross-validation needs at least two rows that have a target")
    if stratified:
        rows = rows[np.argsort(labels.indices[rows], kind="stable")]
    fold_of = np.full(len(labels.indices), -1, np.intp)
    fold_of[rows] = np.arange(len(rows)) % folds
    return fold_of


def _fold(
    learner: Learner, table: Table, labels: Labels, fold_of: NDArray[np.intp], fold: int
) -> _Fold:
    seen = np.flatnonzero((fold_of >= 0) & (fold_of != fold))
    unseen = np.flatnonzero(fold_of == fold)
    training = table.take(seen), labels.take(seen)
    start = time.perf_counter()
    model = train(learner, *training).model
    seconds = time.perf_counter() - start
    if model is None:
        raise OptionError("a scikit-learn classifier gives no rules; use its cross_val_score")
    program = model.program
    decisions = model.decisions(table.take(unseen), "prolog" if program.knowledge else "numpy")
    actual = conform_labels(labels.take(unseen), program.target)
    if program.target.is_numeric:
        losses = np.abs(residuals(decisions, actual))
    else:
        losses = decisions.class_indices != actual.indices
    paths = program.paths if learner.knowledge else ()
    knowledge = {path: read_source(path) for path in paths if path.is_file()}
    return _Fold(float(losses.mean()), model.n_rules, model.n_conditions, seconds, knowledge)
