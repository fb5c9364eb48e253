"""Comparing new rows with the counts in a model, to tell whether the data has moved."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.analysis import baseline, rates
from symrules.analysis.moves import HIT_RATE, MATCH_RATE, MEAN_ERROR, SHARE, Monitoring, Move
from symrules.analysis.rates import Rate
from symrules.analysis.weights import Weights, read_weights
from symrules.data.labels import Labels
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions
from symrules.engines.inputs import input_table, labelled_table
from symrules.engines.probabilities import noted_counts
from symrules.engines.related import notice_strangers
from symrules.errors import DataError, RuleError
from symrules.language.fingerprint import has_fresh_counts
from symrules.language.printer import print_label
from symrules.program import Program
from symrules.rules import ROWS
from symrules.schema import Column

Floats = NDArray[np.float64]

# The chance of any alarm on data that has not moved, which Bonferroni's rule shares among the
# figures. A job that runs daily should seldom cry wolf.
FALSE_ALARMS = 0.01
# A learner picks each condition to suit its rows, and so flatters the counts by about this many
# rows. More would hide real moves in small rules; fewer, and overfitted rules raise alarms.
_FLATTERED_ROWS = 2.0
# A mean error must grow by this factor to matter.
_LEAST_GROWTH = 1.1

RECOUNT = (
    "run `symrules recount MODEL DATA` or model.recount(X, y) on rows that are known as normal"
)
NEEDS_WEIGHTS = "the counts are sums of sample weights; give --weight COL (sample_weight=...)"


def monitor(program: Program, X: Any, y: Any = None, sample_weight: Any = None) -> Monitoring:
    if not has_fresh_counts(program):
        raise RuleError(
            f"the rules have no counts to compare with, or were edited since; {RECOUNT}"
        )
    table, labels = (input_table(program, X), None) if y is None else labelled_table(program, X, y)
    if not table.n_rows:
        raise DataError("the data has no rows, so there is nothing to compare with the counts")
    notice_strangers(program, table)
    weights = read_weights(sample_weight, X, table.n_rows)
    return Comparison(Decider(program).in_numpy(table), labels, weights).result()


@dataclass(frozen=True)
class _Figure:
    """A rate as it was counted and as it is. The former may be off by `slack`."""

    subject: str
    name: str
    measure: str
    before: Rate
    now: Rate
    slack: float
    label: str | None = None

    def move(self, any_size: bool) -> Move | None:
        fair = self.before.towards(self.now, self.slack)
        if not (any_size or rates.matters(fair.value, self.now.value)):
            return None
        values = self.before.value, self.now.value, rates.p_value(fair, self.now)
        return Move(self.subject, self.name, self.measure, *values, self.label)


class Comparison:
    """A run on new rows, beside the counts that its program notes.

    A *tally* of some rows is an array of their weight and the sum of their squared weights.
    """

    def __init__(self, decisions: Decisions, labels: Labels | None, weights: Weights) -> None:
        if weights is not None and not weights.all():
            rows = np.flatnonzero(weights)
            decisions, labels, weights = (
                decisions.take(rows),
                labels and labels.take(rows),
                weights[rows],
            )
        self._decisions, self._labels, self._program = decisions, labels, decisions.program
        self._n_rows, file = len(decisions.rules), decisions.program.file
        self._is_labelled = (
            np.zeros(self._n_rows, np.bool_) if labels is None else labels.indices >= 0
        )
        self._counts = noted_counts(self._program)
        self._declared = {each.name: dict(each.counts) for each in file.declared}
        self._noted = noted = self._declared.get(self._program.target.name, {})
        is_weighted = baseline.WEIGHT in noted or bool((self._counts % 1).any())
        self.lacks_weights = is_weighted and weights is None
        self._total = noted.get(baseline.WEIGHT) or noted.get(ROWS) or float(self._counts.sum())
        mean_weight = 1.0 if weights is None else float(weights.mean())
        self._weights = np.ones(self._n_rows) if weights is None else weights / mean_weight
        # Without a note of their number, the counted rows are taken to have weighed like these.
        guess = self._total / (mean_weight if is_weighted else max(mean_weight, 1))
        self._n_counted = noted.get(ROWS, guess)

    @property
    def is_counted_data(self) -> bool:
        """Whether these look like the very rows that were counted."""
        figures = (*self._shares(), *self._hit_rates(), *self._score_figures())
        return round(self._n_counted) == self._n_rows and all(
            math.isclose(each.before.value, each.now.value, rel_tol=1e-4) for each in figures
        )

    def result(self, any_size: bool = False) -> Monitoring:
        """With `any_size`, moves that are sure but too small to matter are listed too."""
        figures, errors = list(self._column_figures()), []
        if not self.lacks_weights:
            figures += (*self._shares(), *self._hit_rates(), *self._score_figures())
            errors = list(self._error_moves(any_size))
        moves = _sure([*(each.move(any_size) for each in figures), *errors])
        n_labelled = int(np.count_nonzero(self._is_labelled))
        n_figures = len(figures) + len(errors)
        return Monitoring(self._n_rows, n_labelled, n_figures, moves, tuple(self._notes()))

    def worsened_rules(self) -> set[str]:
        """The names of the list's rules whose hit rate has surely fallen, by however little."""
        figures = (each for each in self._hit_rates() if each.subject == "rule")
        moves = _sure([each.move(any_size=True) for each in figures])
        return {move.name for move in moves if move.now < move.before}

    def _notes(self) -> Iterator[str]:
        if self.lacks_weights:
            yield f"The rules were not compared, since {NEEDS_WEIGHTS}."
        if self._program.file.format == 1:
            yield f"A file of format 1 has no counts of gaps and categories; {RECOUNT}."
        elif not self._has_column_counts:
            yield "Gaps and categories are compared only in columns that were declared and counted."
        if self._is_labelled.any() and self._program.target.is_numeric and ROWS not in self._noted:
            yield f"The model notes no error to compare with; {RECOUNT}."

    @property
    def _has_column_counts(self) -> bool:
        file = self._program.file
        knows_rows = ROWS in self._noted or not self.lacks_weights
        is_declared = any(isinstance(each, Column) for each in file.declared)
        return file.format > 1 and knows_rows and is_declared and baseline.TREE not in self._noted

    def _column_figures(self) -> Iterator[_Figure]:
        if not self._has_column_counts:
            return
        for name, counts in baseline.column_counts(self._program, self._decisions.inputs).items():
            for measure, count in counts.items():
                share = min(self._declared[name].get(measure, 0) / self._n_counted, 1)
                before, now = Rate(share, self._n_counted), Rate(count / self._n_rows, self._n_rows)
                yield _Figure("column", name, measure, before, now, 0)

    @cached_property
    def _flattery(self) -> Floats:
        """For each rule of the list, the rows by which its counts may be off.

        Of the rows that earlier rules let slip on new data, a rule may take its share, and the
        default all.
        """
        file = self._program.file
        own = np.array([file.conditions_of(rule) for rule in file.rules], np.float64)
        taken = np.append(self._counts[:-1].sum(axis=1) / self._total, 1)
        in_scores = sum(map(file.conditions_of, file.score_rules))
        return _FLATTERED_ROWS * (own + in_scores + (own.cumsum() - own) * taken)

    def _shares(self) -> Iterator[_Figure]:
        file, everything = self._program.file, np.ones(self._n_rows, np.bool_)
        decided, whole = self._by_rule(everything), self._tally(everything)
        for index, rule in enumerate(file.rules):
            if rule.counts is not None and len(file.rules) > 1:
                subject = "rule", file.rule_names[index], SHARE
                counted = self._counts[index].sum(), self._total
                yield from self._figure(
                    subject, counted, (decided[index], whole), self._flattery[index]
                )

    def _hit_rates(self) -> Iterator[_Figure]:
        program = self._program
        if self._labels is None or program.target.is_numeric:
            return
        # An outcome such as "refer" is never a label, so such a rule is watched for another class.
        is_label = self._counts.sum(axis=0)[program.outcome_indices] > 0
        watched = np.where(is_label, program.outcome_indices, self._counts.argmax(axis=1))
        hits = self._by_rule(self._labels.indices == watched[self._decisions.rules])
        wholes = self._by_rule(self._is_labelled)
        counted = np.column_stack(
            [self._counts[np.arange(len(watched)), watched], self._counts.sum(axis=1)]
        )
        for index, name in enumerate(program.file.rule_names):
            subject = "rule", name, HIT_RATE if is_label[index] else MATCH_RATE
            label = None if is_label[index] else print_label(program.target.classes[watched[index]])
            now = hits[index], wholes[index]
            yield from self._figure(subject, counted[index], now, self._flattery[index], label)
        if len(program.rules) > 1 and is_label.all():
            subject, now = ("model", program.target.name, HIT_RATE), (hits.sum(0), wholes.sum(0))
            flattery = 2 * _FLATTERED_ROWS * program.file.n_conditions  # its own, and the slips
            yield from self._figure(subject, counted.sum(axis=0), now, flattery)

    def _score_figures(self) -> Iterator[_Figure]:
        program, file = self._program, self._program.file
        whole = self._tally(np.ones(self._n_rows, np.bool_))
        noted = noted_counts(program, of_scores=True)
        for name, rule, counts in zip(file.score_rule_names, file.score_rules, noted, strict=True):
            if rule.counts is None:
                continue
            matches = self._decisions.evaluator.holds(rule.body)
            flattery = _FLATTERED_ROWS * file.conditions_of(rule)
            counted, now = (counts.sum(), self._total), (self._tally(matches), whole)
            yield from self._figure(("rule", name, SHARE), counted, now, flattery)
            if self._labels is not None and not program.target.is_numeric:
                watched = program.odds_classes[0] if file.odds_score else int(counts.argmax())
                is_watched = matches & (self._labels.indices == watched)
                counted = counts[watched], counts.sum()
                now = self._tally(is_watched), self._tally(matches & self._is_labelled)
                label = print_label(program.target.classes[watched])
                yield from self._figure(("rule", name, MATCH_RATE), counted, now, flattery, label)

    def _error_moves(self, any_size: bool) -> Iterator[Move | None]:
        """Only growth is tested, and from the error that Akaike's estimate expects on new rows."""
        rows, file = np.flatnonzero(self._is_labelled), self._program.file
        if (
            self._labels is None
            or not self._program.target.is_numeric
            or ROWS not in self._noted
            or len(rows) < 2
        ):
            return
        from scipy.special import stdtr  # Student's t distribution

        errors = baseline.absolute_errors(self._decisions.take(rows), self._labels.take(rows))
        weights = self._weights[rows] / self._weights[rows].sum()
        before, now = self._noted.get(baseline.ERROR, 0.0), float(weights @ errors)
        fitted = min(_FLATTERED_ROWS * (file.n_conditions + file.n_rules) / self._n_counted, 0.9)
        expected = before * (1 + fitted) / (1 - fitted)
        # The noted error has four digits.
        if now <= expected * (1.001 if any_size else _LEAST_GROWTH):
            yield None
            return
        variance = np.sum((weights * (errors - now)) ** 2) * (1 + len(rows) / self._n_counted)
        chance = stdtr(len(rows) - 1, (expected - now) / math.sqrt(variance)) if variance else 0
        yield Move("model", self._program.target.name, MEAN_ERROR, before, now, float(chance))

    def _figure(
        self,
        subject: tuple[str, str, str],
        counted: Sequence[float],
        now: tuple[Floats, Floats],
        flattery: float,
        label: str | None = None,
    ) -> Iterator[_Figure]:
        """`counted` has the weight, and `now` the tally, of a part and of its whole."""
        (part, part_squares), (whole, squares) = now
        if not (counted[1] > 0 and whole > 0 and squares > 0):
            return
        # Uneven weights make a sample worth fewer rows, and the more so if the part has heavy ones.
        rate, worth = min(part / whole, 1), whole**2 / squares
        if spread := part_squares * (1 - rate) ** 2 + (squares - part_squares) * rate**2:
            worth = min(worth, rate * (1 - rate) * whole**2 / spread) or worth
        n_counted = self._n_counted * counted[1] / self._total
        before = Rate(float(min(counted[0] / counted[1], 1)), n_counted * worth / whole)
        yield _Figure(*subject, before, Rate(float(rate), worth), flattery / n_counted, label)

    def _tally(self, rows: NDArray[np.bool_]) -> Floats:
        weights = self._weights[rows]
        return np.array([weights.sum(), np.square(weights).sum()])

    def _by_rule(self, rows: NDArray[np.bool_]) -> Floats:
        """A tally for each rule, of those of these rows that it decides."""
        rules, weights = self._decisions.rules[rows], self._weights[rows]
        return np.column_stack(
            [np.bincount(rules, w, len(self._counts)) for w in (weights, weights**2)]
        )


def _sure(tested: Sequence[Move | None]) -> tuple[Move, ...]:
    """The moves that are not chance, though so many figures were tested."""
    allowed = (replace(move, p_value=move.p_value * len(tested)) for move in tested if move)
    sure = (move for move in allowed if move.p_value < FALSE_ALARMS)
    return tuple(sorted(sure, key=lambda move: move.p_value))
