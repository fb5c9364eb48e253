"""From a learned scorecard to statements: the score, its rules, and the cut that decides."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symrules.errors import OptionError, notice, quoted
from symrules.learners.base import Learned
from symrules.learners.examples import Examples
from symrules.learners.scorecard.card import DOUBLING, LearnedScorecard, Scorecard, decode_scorecard
from symrules.learners.scorecard.cuts import Cut, HeldOut, choose_cut, possible_cuts, unmet_goal
from symrules.rules import (
    ALWAYS,
    AS_LEARNED,
    Arithmetic,
    Blank,
    Comment,
    Compare,
    Constant,
    Name,
    Odds,
    Rule,
    Score,
    ScoreRule,
    Statement,
)
from symrules.training.prior import Prior

Draft = tuple[tuple[Statement, ...], Learned]


def number_score(prior: Prior, examples: Examples, learned: LearnedScorecard) -> Draft:
    """The score that predicts a numeric target."""
    card, name = learned.card, prior.program.target.name
    low, high = map(Constant, card.bounds)
    score = Score(name, Constant(card.intercept), bounds=(low, high))
    return (score, *_score_rules(examples, card, name)), learned


@dataclass(frozen=True)
class Flagging:
    """How points decide between two classes, which are given by their indices.

    Without a `goal`, a row is flagged once its odds outweigh a miss that costs `miss_cost` false
    alarms. One of many trial fits must not stop the rest, so it flags the fewest rows if no cut
    meets the goal.
    """

    positive: int
    negative: int
    goal: str | Mapping[str, float] | None
    miss_cost: float
    is_weighted: bool
    is_trial: bool = False

    def draft(self, prior: Prior, examples: Examples, learned: LearnedScorecard) -> Draft:
        """The score and the list that tests it. The details get the `cut`, if one was chosen."""
        card, program = learned.card, prior.program
        if theirs := program.file.odds_score:
            raise OptionError(
                f"the knowledge's score {quoted(theirs.name)} states odds, as a learned scorecard "
                "does; delete its odds to keep it beside the learned one"
            )
        positive, negative = examples.classes[self.positive], examples.classes[self.negative]
        against = negative if len(program.target.classes) > 2 else None
        name = prior.unused_name("points")
        odds = Odds(positive, Constant(float(DOUBLING)), against)
        statements: list[Statement] = [Score(name, Constant(card.intercept), odds)]
        statements += [*_score_rules(examples, card, name), Blank()]
        cut = learned.held_out and self._chosen_cut(prior, examples, card, learned.held_out)
        least = cut.points if cut else self._least_points()
        if card.amounts:
            if cut:
                statements.append(_cut_comment(cut, self.is_weighted))
            statements.append(Rule(Compare(Name(name), ">=", Constant(float(least))), positive))
        flags_all = not card.amounts and card.intercept >= least
        statements.append(Rule(ALWAYS, positive if flags_all else negative))
        return tuple(statements), replace(learned, details={"cut": cut, "positive": positive})

    def _least_points(self) -> int:
        """A tie goes to the first class, as the likeliest of equal probabilities does."""
        even = -DOUBLING * math.log2(self.miss_cost)
        return math.ceil(even) if self.positive < self.negative else math.floor(even) + 1

    def _chosen_cut(
        self, prior: Prior, examples: Examples, card: Scorecard, held_out: HeldOut
    ) -> Cut:
        """Rows that the knowledge decides count towards the goal, but no cut moves them."""
        assert self.goal is not None
        forced = prior.forced(examples.classes[self.positive], examples.classes[self.negative])
        held_out = held_out._replace(points=_at_ends(held_out.points, forced[held_out.rows]))
        cuts = possible_cuts(_at_ends(card.scores(examples), forced), examples.weights, held_out)
        reachable = cuts[int((forced > 0).any()) : len(cuts) - int((forced < 0).any())]
        goal = (self.goal, 0.0) if isinstance(self.goal, str) else next(iter(self.goal.items()))
        try:
            chosen = choose_cut(cuts, *goal, held_out.least_share)
        except OptionError:
            if not self.is_trial:
                raise
            notice(f"in some fits no cut gives {goal[0]}={goal[1]:g}, so their points flag no row")
            return reachable[0]
        if chosen in reachable:
            return chosen
        nearest = reachable[0 if chosen is cuts[0] else -1]
        if goal[0] in ("f1", "cost", "share") or self.is_trial:
            return nearest
        if (reached := getattr(nearest, goal[0])) >= goal[1]:
            return nearest
        raise unmet_goal(*goal, reached, " beside the knowledge's rules and bans")


def cut_figures(cut: Cut, is_weighted: bool) -> str:
    """The share that a cut flags, and what it gave on the rows held out."""
    return (
        f"{cut.share:.2%} of {'the weight' if is_weighted else 'rows'}; on held-out rows, "
        f"precision was {cut.precision:.1%} and recall {cut.recall:.1%}"
    )


def _cut_comment(cut: Cut, is_weighted: bool) -> Comment:
    """It outlives edits by hand, so it says when and at which cut its figures were true."""
    return Comment(f"{AS_LEARNED} a cut at {cut.points} flagged {cut_figures(cut, is_weighted)}.")


def _at_ends(points: NDArray[np.float64], forced: NDArray[np.int8]) -> NDArray[np.float64]:
    """The points, with the forced rows above or below all others."""
    return np.select([forced > 0, forced < 0], [points.max() + 1, points.min() - 1], points)


def _score_rules(examples: Examples, card: Scorecard, name: str) -> list[ScoreRule]:
    rules = []
    for body, amount, factor in decode_scorecard(examples, card):
        constant = Constant(float(amount))
        term = constant if factor is None else Arithmetic(constant, "*", factor)
        rules.append(ScoreRule(body, name, term))
    return rules
