"""The edits that look best on a sample: for each rule, and for each place where one could go."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from symrules.engines.numpy.evaluator import Floats, Mask
from symrules.rules import (
    ALWAYS,
    Arithmetic,
    Constant,
    Rule,
    ScoreRule,
    Statement,
    Term,
    all_of,
    conjuncts,
)
from symrules.updating.changes import Change, Editable
from symrules.updating.growing import Tests, grown
from symrules.updating.losses import Run
from symrules.updating.rounding import roundest
from symrules.updating.thresholds import moved, thresholds

_R = TypeVar("_R", Rule, ScoreRule)

# Each number or test that an edit chooses costs this many standard errors of its gain. It makes
# up for the luck of choosing, and lets the smaller of two edits win when they do the same.
_PRICE_OF_CHOICE = 0.7
# More places and classes would find a few more new rules, and each takes a search.
_PLACES, _CLASSES = 2, 2
# An amount is sought within this many strides of where it is.
_REACH = 10


@dataclass(frozen=True)
class Proposal:
    """`merit` is the fall in loss, less the price of the choices; `aimed`, that on suspect rows."""

    change: Change
    gain: float
    merit: float
    aimed: float


def proposals(
    run: Run, columns: Sequence[Tests], is_kept: Callable[[Statement], bool], suspect: Mask
) -> Iterator[Proposal]:
    """`suspect` has the rows on which the model may have gone wrong."""
    file = run.program.file
    # Odds are judged by the probabilities, on which the list has no bearing.
    if not file.odds_score:
        written = file.statements_of(Rule)
        for index, rule in enumerate(written):
            if not is_kept(rule):
                yield from _InList(run, suspect, index, rule).edits(rule)
        # A new rule never goes above a kept one, whose rows it would take.
        start = max(
            (i + 1 for i, r in enumerate(written) if is_kept(r) and not r.is_default), default=0
        )
        blame = np.bincount(run.first, run.losses * suspect, len(file.rules))
        worst = start + np.argsort(-blame[start:], kind="stable")[:_PLACES]
        for index in dict.fromkeys([len(file.rules) - 1, *worst[blame[worst] > 0].tolist(), start]):
            neighbour = written[index] if index < len(written) else None
            yield from _InList(run, suspect, index, None).additions(columns, neighbour)
    if run.score and not is_kept(run.score):
        parts = [rule for rule in file.score_rules if rule.score == run.score.name]
        for part in parts:
            if not is_kept(part):
                yield from _InScore(run, suspect, part).edits(part)
        end = _InScore(run, suspect, None)
        yield end.new_base()
        own = [
            part
            for part in parts
            if not part.at or not run.score.at or part.at.source == run.score.at.source
        ]
        yield from end.additions(columns, own[-1] if own else run.score)


class _Place(ABC, Generic[_R]):
    """Where a rule stands, or could stand. `without` has the losses if no rule fires there."""

    without: Floats

    def __init__(self, run: Run, suspect: Mask) -> None:
        self.run, self._suspect = run, suspect

    @abstractmethod
    def firing(self, rule: _R) -> Floats:
        """The losses if this rule fired on every row."""

    @abstractmethod
    def retuned(self, rule: _R) -> _R:
        """The rule with the outcome or the amount that suits its rows best."""

    @abstractmethod
    def seeds(self) -> Iterator[tuple[_R, Mask]]:
        """Rules without a body yet, each with the rows that it could reach."""

    def edits(self, rule: _R) -> Iterator[Proposal]:
        if not (isinstance(rule, Rule) and rule.is_default):
            yield self._proposal(Change(rule, None), self.without, 0)
        firing = self.firing(rule)
        for threshold in thresholds(rule.body):
            if body := moved(rule.body, threshold, self.run.evaluator, self.without - firing):
                new = replace(rule, body=body)
                yield self._proposal(Change(rule, new), self._losses(new, firing), 1)
        if (new := self.retuned(rule)) != rule:
            yield self._proposal(Change(rule, new), self._losses(new), 1)

    def additions(self, columns: Sequence[Tests], neighbour: Editable | None) -> Iterator[Proposal]:
        def proposed(rule: _R) -> Proposal:
            n_choices = 2 + self.run.program.file.count_conditions(rule.body)
            return self._proposal(Change(None, rule, neighbour), self._losses(rule), n_choices)

        for seed, reached in self.seeds():
            bodies = grown(columns, self.without - self.firing(seed), np.flatnonzero(reached))
            rules = (
                self.retuned(self._sharpened(self.retuned(replace(seed, body=b)))) for b in bodies
            )
            if best := max(map(proposed, rules), key=lambda each: each.merit, default=None):
                yield best

    def _sharpened(self, rule: _R) -> _R:
        """A new rule with its thresholds in place, and without the tests that then add nothing."""
        gains, body = self.without - self.firing(rule), rule.body
        for threshold in list(thresholds(body)):
            body = moved(body, threshold, self.run.evaluator, gains, afresh=True) or body
        holds = self.run.evaluator.holds
        for test in conjuncts(body):
            rest = [each for each in conjuncts(body) if each is not test]
            if rest and gains[holds(all_of(rest))].sum() >= gains[holds(body)].sum():
                body = all_of(rest)
        return replace(rule, body=body)

    def _losses(self, rule: _R, firing: Floats | None = None) -> Floats:
        firing = self.firing(rule) if firing is None else firing
        return np.where(self.run.evaluator.holds(rule.body), firing, self.without)

    def _proposal(self, change: Change, losses: Floats, n_choices: int) -> Proposal:
        gains = self.run.losses - losses
        price = _PRICE_OF_CHOICE * n_choices * float(np.linalg.norm(gains))
        total = float(gains.sum())
        return Proposal(change, total, total - price, float(gains[self._suspect].sum()))


class _InList(_Place[Rule]):
    """The place of the rule at `index`; or, without a rule, the place just above it."""

    def __init__(self, run: Run, suspect: Mask, index: int, rule: Rule | None) -> None:
        super().__init__(run, suspect)
        self._reached = run.first >= index
        self.without = run.losses
        if rule is not None:
            self.without = run.with_rules(np.where(run.first == index, run.second, run.first))

    def firing(self, rule: Rule) -> Floats:
        given = self.run.with_outcomes(self.run.code(rule.outcome))
        return np.where(self._reached, given, self.without)

    def retuned(self, rule: Rule) -> Rule:
        sample, classes = self.run.sample, self.run.program.target.classes
        rows = np.flatnonzero(self._reached & self.run.evaluator.holds(rule.body))
        actual, weights = sample.actual[rows], sample.weights[rows]
        if not weights.any():
            return rule
        if classes:
            votes = np.bincount(actual, weights, len(classes))[: len(classes)]
            return replace(rule, outcome=classes[votes.argmax()])
        power = 2 if self.run.program.file.target_score else 1

        def gain(number: float) -> float:
            errors = (np.abs(actual - each) ** power for each in (float(rule.outcome), number))
            return float(weights @ np.subtract(*errors))

        median = np.quantile(actual, 0.5, weights=weights, method="inverted_cdf")
        best = float(np.average(actual, weights=weights) if power == 2 else median)
        return replace(rule, outcome=roundest(best, gain, is_whole=False))

    def seeds(self) -> Iterator[tuple[Rule, Mask]]:
        actual, classes = self.run.sample.actual, self.run.program.target.classes
        if not self._reached.any():
            return
        if classes:
            losses = self.without * (self._reached & self._suspect)
            missed = np.bincount(actual, losses, len(classes))[: len(classes)]
            worst = np.argsort(-missed, kind="stable")[:_CLASSES]
            outcomes = [classes[index] for index in worst if missed[index] > 0]
        else:
            outcomes = np.quantile(actual[self._reached], [0.1, 0.9]).tolist()
        yield from ((Rule(ALWAYS, outcome), self._reached) for outcome in outcomes)


class _InScore(_Place[ScoreRule]):
    """The place of a rule of the score, or else of a new one."""

    def __init__(self, run: Run, suspect: Mask, rule: ScoreRule | None) -> None:
        super().__init__(run, suspect)
        assert run.score is not None
        self._score, self._rest = run.score, run.sums
        if rule is not None:
            self._rest = run.sums - self._values(rule.amount) * run.evaluator.holds(rule.body)
        self.without = run.with_sums(self._rest)

    def firing(self, rule: ScoreRule) -> Floats:
        return self.run.with_sums(self._rest + self._values(rule.amount))

    def retuned(self, rule: ScoreRule) -> ScoreRule:
        from scipy.optimize import minimize_scalar

        if (factor := _first_factor(rule.amount)) is None:
            return rule
        fires = self.run.evaluator.holds(rule.body)
        unit = self._values(_with_factor(rule.amount, 1.0)) * fires
        if not unit.any():
            return rule

        def loss(number: float) -> float:
            return float(self.run.with_sums(self._rest + number * unit).sum())

        stride, now = self.run.stride / np.sqrt(np.mean(unit[fires] ** 2)), loss(factor)
        if not 0 < stride < np.inf:
            return rule
        bounds, options = factor + _REACH * stride * np.array([-1, 1]), {"xatol": stride / 50}
        best = float(minimize_scalar(loss, bounds=bounds, options=options).x)
        is_whole = not self.run.program.file.target_score
        number = roundest(best, lambda each: now - loss(each), is_whole)
        return rule if number == factor else replace(rule, amount=_with_factor(rule.amount, number))

    def seeds(self) -> Iterator[tuple[ScoreRule, Mask]]:
        everywhere = np.ones(len(self._rest), np.bool_)
        size = float(f"{self.run.stride:.1g}")
        size = size if self.run.program.file.target_score else max(size, 1.0)
        for amount in size, -size:
            yield ScoreRule(ALWAYS, self._score.name, Constant(amount)), everywhere

    def new_base(self) -> Proposal:
        shift = self.retuned(ScoreRule(ALWAYS, self._score.name, Constant(0.0)))
        base = self._score.base.number + (_first_factor(shift.amount) or 0)
        new = replace(self._score, base=Constant(float(f"{base:.15g}")))
        return self._proposal(Change(self._score, new), self.firing(shift), 1)

    def _values(self, amount: Term) -> Floats:
        return np.nan_to_num(self.run.evaluator.cells(amount).array, posinf=0, neginf=0)


def _first_factor(amount: Term) -> float | None:
    """The number that a constant or a product starts with."""
    match amount:
        case Constant():
            return amount.number
        case Arithmetic(left, "*" | "/"):
            return _first_factor(left)
    return None


def _with_factor(amount: Term, number: float) -> Term:
    if isinstance(amount, Arithmetic):
        return replace(amount, left=_with_factor(amount.left, number))
    return Constant(number)
