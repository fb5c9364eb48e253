"""The points from which to flag a row, chosen in a business's terms on rows that were held out."""

from typing import NamedTuple

import numpy as np

from symrules.errors import OptionError
from symrules.learners.arrays import Flags, Floats, Integers

# A precision must be measured on this many rows. Fewer reach any goal by luck; more refuse goals
# that could be met.
FEWEST_FLAGGED = 10


class HeldOut(NamedTuple):
    """Rows with the points that they got from scorecards that never saw them."""

    points: Floats
    is_positive: Flags
    weights: Floats
    rows: Integers | slice = slice(None)  # Their positions among the examples.

    @property
    def least_share(self) -> float:
        """Of the rows that a cut must flag for its precision to count. Few positives lower it."""
        return min(FEWEST_FLAGGED, int(self.is_positive.sum()) / 2) / len(self.points)


class Cut(NamedTuple):
    """Flagging rows with at least `points`: the share flagged, and how well that should do."""

    points: int
    share: float
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def possible_cuts(points: Floats, weights: Floats, held_out: HeldOut) -> list[Cut]:
    """Every cut of the final scorecard's `points`, from flagging no row to flagging them all.

    Other scorecards gave the held-out points, so the same number need not flag the same rows.
    A cut is therefore credited with what flagging the same share finds among the held-out rows.
    """
    levels, shares = _shares_from_top(points, weights)
    _, held_shares = _shares_from_top(held_out.points, held_out.weights)
    _, held_recalls = _shares_from_top(held_out.points, held_out.weights * held_out.is_positive)
    recalls = np.interp(shares, held_shares, held_recalls)
    rate = np.average(held_out.is_positive, weights=held_out.weights)
    precisions = np.minimum(rate * recalls / np.where(shares, shares, 1), 1)
    # Halfway to the next level, since new rows may get points that no row has had.
    between = np.ceil((levels[:-1] + levels[1:]) / 2)
    lowest = np.concatenate([levels[:1] + 1, between, levels[-1:]]).astype(np.int64)
    return list(map(Cut, lowest.tolist(), shares.tolist(), precisions.tolist(), recalls.tolist()))


def choose_cut(cuts: list[Cut], goal: str, value: float = 0.0, least_share: float = 0.0) -> Cut:
    """Of `possible_cuts`, the best for a goal. Ties go to the cut that flags fewer rows.

    The goals are "f1"; the "cost" of a miss, in false alarms; a "share" not to exceed; and a
    "precision" or "recall" to reach. A precision counts only at `least_share` or more.
    """
    flagging, rate = cuts[1:], cuts[-1].precision
    match goal:
        case "f1":  # Calling every row the rarer class is no decision, whatever its F1.
            return max(cuts if rate > 0.5 else cuts[:-1], key=lambda cut: cut.f1)
        case "cost":
            return min(
                cuts, key=lambda c: value * rate * (1 - c.recall) + c.share * (1 - c.precision)
            )
        case "recall":
            met, nearest = [cut for cut in flagging if cut.recall >= value][:1], cuts[-1].recall
        case "share":
            met, nearest = [cut for cut in flagging if cut.share <= value][-1:], flagging[0].share
        case "precision":
            flagging = [cut for cut in flagging if cut.share >= least_share]
            met = [cut for cut in flagging if cut.precision >= value]
            nearest = max(cut.precision for cut in flagging)
        case _:
            raise OptionError(
                f"a cut cannot go by {goal!r}; give share, precision, recall, cost or f1"
            )
    if not met:
        cause = ", since no rule did better than chance" if len(cuts) == 2 else ""
        raise unmet_goal(goal, value, nearest, cause)
    return max(met, key=lambda cut: cut.recall)


def unmet_goal(goal: str, value: float, nearest: float, cause: str) -> OptionError:
    """The nearest value is rounded towards what can be met, so that it works as shown."""
    shown = (np.ceil if goal == "share" else np.floor)(nearest * 1e4) / 1e4
    return OptionError(f"no cut gives {goal}={value:g}{cause}; the nearest is {goal}={shown:g}")


def _shares_from_top(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The distinct points, highest first; and 0, then the share of the weight down to each."""
    levels, places = np.unique(-points, return_inverse=True)
    totals = np.append(0, np.bincount(places, weights).cumsum())
    return -levels, totals / (totals[-1] or 1)
