"""The scorecard as a learner: its options, for two classes and for a number."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

from numpy.random import Generator

from symrules.errors import OptionError
from symrules.learners.base import (
    CLASS,
    DIRECTIONS,
    FLAG,
    NONE,
    Allowed,
    Caps,
    Learned,
    Learner,
    between,
    option,
    whole,
)
from symrules.learners.examples import Examples
from symrules.learners.frequencies import as_cases
from symrules.learners.scorecard.card import LearnedScorecard
from symrules.learners.scorecard.scorecard import (
    Settings,
    learn_amounts,
    learn_and_hold_out,
    learn_points,
)
from symrules.learners.widening import widened
from symrules.schema import Label

_HIGHEST = {"share": 1, "precision": 1, "recall": 1, "cost": 1e9}


def _is_goal(cut: Any) -> bool:
    if not isinstance(cut, Mapping):
        return isinstance(cut, str) and cut == "f1"
    return len(cut) == 1 and all(
        isinstance(value, Real) and 0 < float(value) <= _HIGHEST.get(goal, 0)
        for goal, value in cut.items()
    )


_GOAL = Allowed(
    '"f1"; or one of share, precision and recall with a number above 0 and at most 1, as in '
    '{"share": 0.01} (--cut share=0.01); or the cost of a miss in false alarms, as in {"cost": 5}',
    _is_goal,
)

# In nats. The teachers would trust a pair that a few rare rows chose by chance, so points ask for
# more evidence than a list does. Lower finds weaker pairs, and ranks rare classes worse.
_PAIR_MARGIN = 10.0


@dataclass(kw_only=True, eq=False, repr=False)
class ScorecardLearner(Learner):
    """The options that both kinds of scorecard take."""

    detail: float = option(1.0, between(0.001, 1000))
    min_rows: int = option(Settings.min_rows, whole(1))
    monotone: Mapping[str, int] | None = option(None, DIRECTIONS | NONE)
    pairs: bool = option(True, FLAG)

    def prepare(self, examples: Examples, rng: Generator) -> Examples:
        if self.is_regressor:
            return widened(examples, self.monotone, self.pairs, rng, is_numeric=True)
        return widened(examples, self.monotone, self.pairs, rng, margin=_PAIR_MARGIN)

    def _settings(self, caps: Caps) -> Settings:
        return Settings(float(self.detail), caps, int(self.min_rows), self.monotone or {})


@dataclass(kw_only=True, eq=False, repr=False)
class PointsScorecard(ScorecardLearner):
    """For two classes: a few rules whose whole points add up to the odds, and a cut.

    Parameters
    ----------
    detail
        Divides the price of a condition: 2 gives more rules, and 0.5 fewer.
    min_rows
        The fewest training rows that a rule may match, whatever their weights. In a table of
        counts, the fewest cases.
    monotone
        By column, 1 if raising it may never lower the points, or -1 if it may never raise them.
    pairs
        Whether a test may compare two columns, or bound their sum, difference or ratio.
    positive
        The class that the points are for; by default the rarer.
    cut
        Where to flag a row: "f1", or a dict with one of "share", "precision", "recall" and "cost"
        (of a miss, in false alarms). It is chosen on held-out rows, and `cut_` has what it gives.
        By default the cut is at even odds, or where `class_weight` puts it.
    """

    gives_odds: ClassVar[bool] = True

    positive: Label | None = option(None, CLASS | NONE)
    cut: str | Mapping[str, float] | None = option(None, _GOAL | NONE)

    def validate(self) -> None:
        super().validate()
        if self.cut is not None and self.class_weight is not None:
            raise OptionError("cut and class_weight both set a scorecard's cut; give only one")

    def learn(self, examples: Examples, caps: Caps, rng: Generator) -> Learned:
        """Training has set `positive` to one of the examples' classes."""
        assert self.positive is not None
        examples, origins = as_cases(examples) or (examples, None)
        problem = examples, examples.classes.index(self.positive), self._settings(caps), rng
        if self.cut is None:
            return LearnedScorecard(None, card=learn_points(*problem))
        card, held_out = learn_and_hold_out(*problem)
        if origins is not None:
            held_out = held_out._replace(rows=origins[held_out.rows])
        return LearnedScorecard(None, card=card, held_out=held_out)


@dataclass(kw_only=True, eq=False, repr=False)
class AmountsScorecard(ScorecardLearner):
    """For a number: a few rules that each add an amount, or an amount times a column.

    Predictions stay within the range seen in training.

    Parameters
    ----------
    detail
        Divides the price of a condition: 2 gives more rules, and 0.5 fewer.
    min_rows
        The fewest training rows that a rule may match, whatever their weights.
    monotone
        By column, 1 if raising it may never lower the prediction, or -1 if it may never raise it.
    pairs
        Whether a test may compare two columns, or bound their sum, difference or ratio.
    """

    is_regressor: ClassVar[bool] = True

    def learn(self, examples: Examples, caps: Caps, rng: Generator) -> Learned:
        return LearnedScorecard(None, card=learn_amounts(examples, self._settings(caps), rng))
