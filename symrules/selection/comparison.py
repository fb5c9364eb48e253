"""Cross-validation of learners: their error, size and time on the same folds."""

import copy
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from symrules.analysis.identifiers import identifiers, leave_out_identifiers
from symrules.analysis.labelled import positive_index, predictions_of
from symrules.analysis.metric_tables import baseline_name
from symrules.analysis.metrics import Baseline
from symrules.analysis.weights import Weights, read_weights
from symrules.data.cells.matching import positions
from symrules.data.frames.tables import to_table
from symrules.data.labels import Labels, to_labels
from symrules.data.table import Table
from symrules.engines.decider import EngineName
from symrules.engines.related import load_related
from symrules.errors import DataError, OptionError, notice, quoted
from symrules.language.printer import print_label
from symrules.learners.base import Learner, whole
from symrules.learners.copies import originals
from symrules.learners.examples import encode
from symrules.learners.frequencies import counted_pairs
from symrules.learners.registry import option_names
from symrules.schema import Label
from symrules.selection.score import Fold, Score, by_class_text, figure_columns, pooled
from symrules.support.files import read_source
from symrules.support.wording import aligned, counted
from symrules.training import train
from symrules.training.classes import with_positive
from symrules.training.fit import related_data
from symrules.training.rows import class_factors
from symrules.training.task import (
    REGRESSOR,
    SCORECARD,
    aimed_at,
    as_list,
    choose_learner,
    default_learner,
    is_regression_task,
)

# REP, Grow and BruteDL are slow on large tables, so they run only when named.
USUAL_CLASSIFIERS = ("oner", "irep", "irep-star", "ripper", "c45", "c45rules", "compact")


@dataclass(frozen=True, repr=False)
class Comparison:
    """Scores by learner. `measure` is "error" or "mae"."""

    scores: dict[str, Score]
    measure: str
    n_rows: int
    folds: int

    @property
    def baseline(self) -> Baseline:
        return next(iter(self.scores.values())).baseline

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON; the entry "learners" also makes a data frame."""
        learners = [{"learner": name} | score.to_dict() for name, score in self.scores.items()]
        return {
            "rows": self.n_rows,
            "folds": self.folds,
            "measure": self.measure,
            "baseline": self.baseline.to_dict(),
            "learners": learners,
        }

    def __repr__(self) -> str:
        scores = list(self.scores.values())
        names = ["learner", *self.scores, baseline_name(self.baseline)]
        costs = [
            [f"{s.n_rules:,.1f}", f"{s.n_conditions:,.1f}", f"{s.seconds:.3f}"] for s in scores
        ]
        costs = [["rules", "conditions", "seconds"], *costs, ["", "", ""]]
        lines = zip(names, figure_columns(scores, self.measure), costs, strict=True)
        table = aligned([name, *figures, *cost] for name, figures, cost in lines)
        title = f"{self.folds}-fold cross-validation on {counted(self.n_rows, 'row')}"
        if self.baseline.positive is not None:
            title += f", finding {print_label(self.baseline.positive)}"
        return "\n\n".join(filter(None, [title, table, by_class_text(self.scores)]))


def compare(
    X: Any,
    y: Any,
    learners: str | Iterable[str] | Mapping[str, Learner] | None = None,
    *,
    task: str | None = None,
    positive: Label | None = None,
    sample_weight: Any = None,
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
    positive
        The class of interest; by default the rarer of two.
    sample_weight
        The weight of each row, in learning and in the figures; or the column of `X` that has it,
        which is then no input.
    folds, seed
        The number of folds, and the seed that assigns rows to them and starts the named learners.
    n_jobs
        How many folds run at once, through joblib: on threads, or the backend that is active.
    on_fold
        Called as each fold of each learner ends.
    """
    labels = to_labels(y)
    table, weights = weighted_table(X, sample_weight)
    if not isinstance(learners, Mapping):
        learners = named_learners(learners, labels, task, weights, random_state=seed)
    if not all(isinstance(learner, Learner) for learner in learners.values()):
        raise OptionError("only symrules' own estimators can be compared, since size is in rules")
    if len(tasks := {learner.is_regressor for learner in learners.values()}) != 1:
        raise OptionError("give either classifiers or regressors to compare")
    fold_of = folds_for(learners.values(), table, labels, folds, seed, weights)
    if positive is None:  # One table has one positive class, though learners may name their own.
        own = (getattr(learner, "positive", None) for learner in learners.values())
        positive = next((label for label in own if label is not None), None)
    shared: dict[str, Any] = {"weights": weights, "positive": positive, "n_jobs": n_jobs}
    scores = {
        name: cross_validate(learner, table, labels, fold_of, on_fold=on_fold, **shared)
        for name, learner in learners.items()
    }
    n_rows = int((labels.indices >= 0).sum())
    if n_rows < table.n_rows:
        notice(f"left out {counted(table.n_rows - n_rows, 'row')} with no {quoted(labels.name)}")
    measure = "mae" if tasks.pop() else "error"
    return Comparison(scores, measure, int((fold_of >= 0).sum()), int(fold_of.max()) + 1)


def weighted_table(X: Any, sample_weight: Any) -> tuple[Table, Weights]:
    """The inputs, without any column that `sample_weight` names, and the weights."""
    table = to_table(X)
    weights = read_weights(sample_weight, table, table.n_rows)
    if isinstance(sample_weight, str):
        names = list(table.cells)
        del names[positions([sample_weight], names, "the table")[0]]
        table = table.select(names)
    return table, weights


def named_learners(
    names: str | Iterable[str] | None,
    labels: Labels,
    task: str | None,
    weights: Weights = None,
    /,
    **options: Any,
) -> dict[str, Learner]:
    """The learners of these names, or else the usual ones for the task."""
    names = [names] if isinstance(names, str) else list(names or ())
    if not all(isinstance(name, str) for name in names):
        raise OptionError('give estimators in a dict, such as {"mine": RipperClassifier()}')
    regression = is_regression_task(labels, task, *names)
    if options.get("related") is not None:
        options["related"] = load_related(options["related"], trust=options.get("trust", False))
    if names:
        # A list has no cut, and may still be compared with a scorecard that has one.
        rest = {key: v for key, v in options.items() if key != "cut" or SCORECARD not in names}
        return {
            name: choose_learner(name, options if name == SCORECARD else rest, regression)
            for name in names
        }
    usual = [SCORECARD, REGRESSOR] if regression else [*USUAL_CLASSIFIERS]
    usual += [SCORECARD] if len(labels.classes) == 2 else []
    own = dict.fromkeys(
        (n for n in usual if options.keys() <= option_names(n, regression)), options
    )
    # The one that `learn` would choose is run as it would be there.
    default, settled = default_learner(labels, regression, options, weights)
    return {
        n: choose_learner(n, each, regression) for n, each in (own | {default: settled}).items()
    }


def cross_validate(
    learner: Learner,
    table: Table,
    labels: Labels,
    fold_of: NDArray[np.intp],
    *,
    weights: Weights = None,
    positive: Label | None = None,
    n_jobs: int | None = None,
    on_fold: Callable[[], object] = lambda: None,
) -> Score:
    """Score a learner on rows that it did not see. The options are those of `compare`."""
    if n_jobs == 0:
        raise OptionError("the number of jobs cannot be 0; give 1 or more, or -1 for every core")
    if learner.is_regressor:
        labels = to_labels(labels, numeric=True)
    if positive is None:
        positive = getattr(with_positive(learner, labels, weights), "positive", None)
    index = positive_index(labels, positive, not learner.is_regressor, weights)
    learner = _for_folds(aimed_at(learner, None if index is None else labels.classes[index]), table)
    run = Parallel(n_jobs, prefer="threads", return_as="generator")
    results = []
    for result, knowledge in run(
        delayed(_fold)(learner, table, labels, weights, index, fold_of, n)
        for n in range(fold_of.max() + 1)
    ):
        for path, text in knowledge.items():
            if not path.is_file() or read_source(path) != text:
                raise OptionError(f"a worker has another version of {path}; give it the same file")
        results.append(result)
        on_fold()
    return pooled(results)


def folds_for(
    learners: Iterable[Learner],
    table: Table,
    labels: Labels,
    folds: int,
    seed: int,
    weights: Weights = None,
) -> NDArray[np.intp]:
    """As `assign_folds`, but rows that are equal in all the columns in use share a fold."""
    if len(labels.indices) != table.n_rows:
        raise DataError(f"X has {counted(table.n_rows, 'row')}, but y has {len(labels.indices):,}")
    learners = list(learners)
    for learner in learners:
        learner.validate()
    ignored = {name for learner in learners for name in as_list(learner.ignore)}
    hidden = {*ignored, *identifiers(table, ignored)}
    rows = np.flatnonzero((labels.indices >= 0) & (True if weights is None else weights > 0))
    inputs = table.select(name for name in table.cells if name not in hidden).take(rows)
    first = originals(inputs)
    if weights is not None:
        # A fold that held out one class of a counted pair would learn just the other.
        pairs = counted_pairs(encode(inputs, labels.indices[rows], labels.classes, weights[rows]))
        if pairs is not None:
            first = np.arange(len(rows))
            first[pairs[:, 1]] = pairs[:, 0]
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
    # With related data an identifier may be a key, which only the links of a fit can tell.
    if not learner.keep_identifiers and learner.related is None:
        learner.ignore = [*ignored, *leave_out_identifiers(table, ignored)]
    learner.knowledge = [Path(path).absolute() for path in as_list(learner.knowledge)] or None
    learner.related = related_data(learner)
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
    learner: Learner,
    table: Table,
    labels: Labels,
    weights: Weights,
    positive: int | None,
    fold_of: NDArray[np.intp],
    fold: int,
) -> tuple[Fold, dict[Path, str]]:
    """The result, and the text of each knowledge file as this worker read it."""

    def part(rows: NDArray[np.intp]) -> tuple[Table, Labels, Weights]:
        return table.take(rows), labels.take(rows), None if weights is None else weights[rows]

    used = np.flatnonzero(fold_of >= 0)
    is_unseen = fold_of[used] == fold
    training = part(used[~is_unseen])
    start = time.perf_counter()
    model = train(learner, *training, is_trial=True).model
    seconds = time.perf_counter() - start
    if model is None:
        raise OptionError("a scikit-learn classifier gives no rules; use its cross_val_score")
    program, (inputs, actual, held_out) = model.program, part(used[is_unseen])
    engine: EngineName = "prolog" if program.knowledge else "numpy"
    decisions = model.decisions(inputs, engine, related=learner.related)
    classes = () if learner.is_regressor else labels.classes
    judged = predictions = predictions_of(decisions, actual, held_out, classes, positive)
    if learner.is_regressor:
        objective = "mse" if program.file.target_score else "mae"
    else:
        objective = "log_loss" if program.file.odds_score else "error"
    # Class weights change what is decided, and never the probabilities.
    used_weights = None if weights is None else weights[used]
    factors = class_factors(learner, labels.take(used), used_weights)
    if objective == "error" and factors is not None:
        judged = replace(predictions, weights=predictions.weights * factors[actual.indices])
    paths = program.paths if learner.knowledge else ()
    knowledge = {path: read_source(path) for path in paths if path.is_file()}
    sizes = model.n_rules, model.n_conditions
    return Fold(predictions, judged, objective, *sizes, seconds), knowledge
