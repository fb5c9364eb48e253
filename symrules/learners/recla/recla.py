"""RECLA: regression by classification, with a search for the intervals that serve as classes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from joblib import Parallel

from symrules.errors import DataError
from symrules.learners.arrays import Floats
from symrules.learners.base import (
    FLAG,
    NONE,
    Allowed,
    Caps,
    Learned,
    Learner,
    one_of,
    option,
    whole,
)
from symrules.learners.c45.c45 import C45
from symrules.learners.copies import distinct_examples
from symrules.learners.examples import Examples
from symrules.learners.recla.intervals import Targets, equal_probability, equal_width, k_means
from symrules.learners.recla.trials import LOSSES, CrossValidator, Trial, by_interval, targets_of
from symrules.learners.recla.wrapped import wrap
from symrules.learners.registry import LEARNERS
from symrules.learners.rule_lists import RuleList
from symrules.learners.weights import with_case_weights

_SPLITTINGS = ("ep", "ew", "km")
_SEARCHES = ("vni", "ini")
_TUNING_INTERVALS = 10  # Trees are tuned once, on a middling number, rather than for each trial.
# Beyond this many rows, trees with small leaves are slow. So tuning starts from a middling leaf,
# and tries smaller ones only if larger ones do no better.
_SMALL_TABLE = 5000
# An unpruned tree keeps rules even for noise, so it must lower the error by this share to win.
_PRUNING_MARGIN = 0.001
_CLASSIFIER = one_of(*(name for name in LEARNERS if name != "recla")) | Allowed(
    "a classifier", lambda value: isinstance(value, Learner) or hasattr(value, "get_params")
)
_JOBS = Allowed("-1 for every core", whole(-1024, -1).admits)

Split = Callable[[Targets, int], Floats]


@dataclass(kw_only=True, eq=False, repr=False)
class Recla(Learner):
    """RECLA, from Torgo and Gama, "Regression by Classification" (1996) and "Search-based Class
    Discretization" (1997).

    The target is cut into intervals, a classifier learns them, and an interval predicts its median.
    Each strategy, a way to split with a way to search, tries ever more intervals; the trial with
    the least cross-validated error wins.

    The details are the winner's `strategy`, `cuts`, `medians` and `estimated_error`, which is
    optimistic; the `trace`, a dict for each trial; and `tuned_options`.

    The handling of equal values and of ties, the folds shared by all trials, the meaning of
    `lookahead`, `tune` and the squared error are ours. Costs are applied once per rule, from the
    training rows that it decides, so that each rule has one value.

    Parameters
    ----------
    classifier
        A learner's name, a symrules classifier, or a scikit-learn classifier. The last gives
        predictions but no rules; it sees categories one-hot, and gaps as the column's median.
    tune
        Whether "c45", given by name, first has its `prune` and `min_cases` chosen on the same
        folds. Its defaults count a near miss as wrong as a far one, and so suit regression poorly.
    splitting
        "ep" (equal probability), "ew" (equal width), "km" (k-means), or "all".
    search
        "vni" varies the number of intervals; "ini" halves those that err most; or "all".
    measure
        The error to minimise: "mae", "mse" or "mape".
    costs
        Whether to predict the median of least expected distance, rather than the likeliest.
    folds
        Of the internal cross-validation.
    lookahead
        How many trials in a row may fail to improve before a strategy ends.
    step, max_intervals
        The intervals that "vni" adds to its first 2, and the most that any trial may have.
    km_start
        The splitting that k-means improves: "ep" as in 1996, or "ew" as in 1997.
    split_median
        Whether "ini" also halves an interval whose error equals the median, not only exceeds it.
    n_jobs
        Folds to fit at once, through joblib. The result does not depend on it.
    """

    is_regressor = True

    classifier: Any = option("c45", _CLASSIFIER)
    tune: bool = option(True, FLAG)
    splitting: str = option("all", one_of(*_SPLITTINGS, "all"))
    search: str = option("all", one_of(*_SEARCHES, "all"))
    measure: str = option("mae", one_of(*LOSSES))
    costs: bool = option(True, FLAG)
    folds: int = option(5, whole(2))
    lookahead: int = option(1, whole(0))
    step: int = option(2, whole(1))
    max_intervals: int = option(50, whole(2))
    km_start: str = option("ep", one_of("ep", "ew"))
    split_median: bool = option(False, FLAG)
    n_jobs: int | None = option(None, whole(1) | _JOBS | NONE)

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        examples = with_case_weights(examples)
        values = np.array(examples.classes)
        targets = self._checked(targets_of(examples, values))
        wrapped = partial(wrap, caps=caps, costs=self.costs, seed=int(rng.integers(2**31)))
        classifier = wrapped(self.classifier)
        options: dict[str, Any] = {}
        if len(targets.values) == 1:
            only = Trial([], [targets.median()], [0.0], 0.0)
            return Learned(
                RuleList([], 0), _details([_trace_entry("", only)], options), (*only.medians,)
            )
        distinct, places = distinct_examples(examples)
        folds = (rng.permutation(len(distinct)) % self.folds)[places]
        with Parallel(self.n_jobs, max_nbytes=None) as parallel:
            validator_of = partial(CrossValidator, examples, folds, self.measure, parallel)
            if self.tune and self.classifier == "c45":
                options = self._tree_options(
                    targets, lambda tree: validator_of(wrapped(tree).predict)
                )
                classifier = wrapped(C45(**options))
            details = _details(
                list(self._trace(validator_of(classifier.predict), targets)), options
            )
        learned = classifier.learn(by_interval(examples, values, np.array(details["cuts"])))
        return replace(learned, details=details | learned.details)

    def _trace(self, validator: CrossValidator, targets: Targets) -> Iterator[dict[str, Any]]:
        for splitting, search in product(_SPLITTINGS, _SEARCHES):
            if self.splitting in (splitting, "all") and self.search in (search, "all"):
                operator = self._vni if search == "vni" else self._ini
                for trial in self._climb(operator(validator, targets, self._splitter(splitting))):
                    yield _trace_entry(f"{splitting}+{search}".upper(), trial)

    def _climb(self, trials: Iterable[Trial]) -> Iterator[Trial]:
        """The trials until more than `lookahead` in a row have failed to improve."""
        least_error, failures = np.inf, 0
        for trial in trials:
            yield trial
            failures = 0 if trial.error < least_error else failures + 1
            least_error = min(least_error, trial.error)
            if failures > self.lookahead:
                return

    def _vni(self, validator: CrossValidator, targets: Targets, split: Split) -> Iterator[Trial]:
        """Split afresh into ever more intervals."""
        for n_intervals in range(2, min(self.max_intervals, len(targets.values)) + 1, self.step):
            yield validator.trial(split(targets, n_intervals))

    def _ini(self, validator: CrossValidator, targets: Targets, split: Split) -> Iterator[Trial]:
        """Halve the intervals that err most, and keep the others."""
        cuts = split(targets, 2)
        while len(cuts) < self.max_intervals:
            yield (trial := validator.trial(cuts))
            if not len(more := self._halve_worst(trial, targets, split)):
                return
            cuts = np.union1d(cuts, more)

    def _tree_options(
        self, targets: Targets, validator_of: Callable[[C45], CrossValidator]
    ) -> dict[str, Any]:
        """Whether to prune, and how large a leaf, judged on one middling set of intervals."""
        cuts = self._splitter("km")(targets, min(_TUNING_INTERVALS, self.max_intervals))
        n_rows = int(targets.weights.sum())
        sizes = [2**power for power in range(1, max(2, n_rows.bit_length()))]
        first = 0 if n_rows <= _SMALL_TABLE else len(sizes) // 2

        @cache
        def trial(prune: bool, size: int) -> Trial:
            return validator_of(C45(prune=prune, min_cases=size)).trial(cuts)

        def best_size(prune: bool, in_order: list[int]) -> int:
            n_tried = len(list(self._climb(trial(prune, size) for size in in_order)))
            return min(in_order[:n_tried], key=lambda size: trial(prune, size).error)

        def tuned(prune: bool) -> int:
            size = best_size(prune, sizes[first:])
            return best_size(prune, sizes[first::-1]) if size == sizes[first] else size

        pruned, unpruned = (trial(prune, tuned(prune)).error for prune in (True, False))
        prune = unpruned >= pruned * (1 - _PRUNING_MARGIN)
        return {"prune": prune, "min_cases": tuned(prune)}

    def _halve_worst(self, trial: Trial, targets: Targets, split: Split) -> Floats:
        """Cuts in the intervals that err more than the median, or else in the worst one."""
        halves = [split(part, 2) for part in targets.parts(np.array(trial.cuts))]
        errors = np.array(trial.interval_errors)
        median, can_split = np.median(errors), np.array([len(cuts) > 0 for cuts in halves])
        chosen = np.flatnonzero(
            can_split & (errors >= median if self.split_median else errors > median)
        )
        if not len(chosen):
            return halves[np.where(can_split, errors, -1).argmax()]
        return np.concatenate([halves[index] for index in chosen])

    def _splitter(self, splitting: str) -> Split:
        if splitting == "km":
            start = self._splitter(self.km_start)
            return lambda targets, n_intervals: k_means(targets, start(targets, n_intervals))
        return equal_probability if splitting == "ep" else equal_width

    def _checked(self, targets: Targets) -> Targets:
        if self.measure == "mape" and (targets.values == 0).any():
            raise DataError('MAPE divides by the target, which is 0 in some row; use measure="mae"')
        if np.abs(targets.values).max() > 1e100:
            raise DataError("a target is beyond 1e100, too large to measure errors on; rescale it")
        return targets


def _trace_entry(strategy: str, trial: Trial) -> dict[str, Any]:
    return {"strategy": strategy, "n_intervals": len(trial.medians), **trial._asdict()}


def _details(trace: list[dict[str, Any]], options: dict[str, Any]) -> dict[str, Any]:
    """The best trial; on a tie, that with fewer intervals, and then the earlier."""
    best = min(trace, key=lambda entry: (entry["error"], entry["n_intervals"]))
    shown = {name: best[name] for name in ("strategy", "cuts", "medians")}
    return shown | {"estimated_error": best["error"], "trace": trace, "tuned_options": options}
