"""For each row, the rules that weighed most towards its outcome."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.cases import print_default
from symrules.analysis.trends import Trends
from symrules.engines.decisions import Decisions
from symrules.errors import OptionError
from symrules.language import core
from symrules.language.lowering import Lowered, lower
from symrules.language.printer import print_name, print_rule
from symrules.language.queries import separate_tests
from symrules.program import Program
from symrules.rules import Condition, Rule, ScoreRule, all_of
from symrules.support.collector import collector_paused

NO_REASON = -1
_AMOUNTS_AT_ONCE = 2_000_000  # More would save little time, and each takes some 40 bytes.


class Reasons:
    """Finds up to `n` reasons for each row, as positions in `texts`.

    Where a score decides, they are its rules that fired and pushed towards the outcome, heaviest
    first; and then those that would have pushed away from it, but were not met. For a number
    they are the largest amounts. Where no score decides, the reason is the deciding rule.
    """

    def __init__(self, program: Program, n: int) -> None:
        if isinstance(n, bool) or not isinstance(n, int | np.integer) or n < 1:
            raise OptionError(f"the number of reasons cannot be {n!r}; give a whole number from 1")
        self._program: Program = program
        self._lowered: Lowered = lower(program)
        file = program.file
        self.n: int = min(int(n), max(1, len(file.score_rules)))
        rules: list[Rule | ScoreRule] = [*file.rules, *file.score_rules]
        named = [*zip(file.rule_names + file.score_rule_names, rules, strict=True)]
        self._unmet: int = len(named)  # From here on the texts come again, as not met.
        self.texts: list[str] = [self._text(*r, mark) for mark in ("", " not met") for r in named]
        self._pushes: list[tuple[core.Score, int] | None] = [*self._pushes_by_rule()]

    @collector_paused()
    def lists(self, decisions: Decisions) -> list[list[str]]:
        codes = self.codes(decisions)
        rows = np.array(self.texts, np.object_)[codes].tolist()
        counts = (codes != NO_REASON).sum(axis=1).tolist()
        return [row[:count] for row, count in zip(rows, counts, strict=True)]

    def codes(self, decisions: Decisions) -> NDArray[np.intp]:
        """Of shape (n_rows, n). A row with fewer reasons ends in `NO_REASON`."""
        codes = np.full((len(decisions.rules), self.n), NO_REASON)
        codes[:, 0] = decisions.rules
        for index, push in enumerate(self._pushes):
            if push is None or not push[0].rules:
                continue
            decided = np.flatnonzero(decisions.rules == index)
            step = max(1, _AMOUNTS_AT_ONCE // len(push[0].rules))
            for rows in (decided[start : start + step] for start in range(0, len(decided), step)):
                part = decisions.take(rows)
                found = self._heaviest(part, *push)
                found[found[:, 0] == NO_REASON, 0] = index
                for barred, is_barred in self._barred(part, index):
                    found[is_barred] = NO_REASON
                    found[is_barred, 0] = self._unmet + barred
                codes[rows, : found.shape[1]] = found
        return codes

    def _text(self, name: str, rule: Rule | ScoreRule, mark: str) -> str:
        file = self._program.file
        if isinstance(rule, Rule) and rule.is_default:
            return print_default(self._program)
        text = print_rule(rule, file.target_name).removeprefix(f"{print_name(name)}: ")
        return f"{print_name(name)}{mark}: {text}"

    def _pushes_by_rule(self) -> Iterator[tuple[core.Score, int] | None]:
        """For each rule of the list, the score behind it, and the sign of the points that help."""
        last = None
        for body in self._lowered.rules[:-1]:
            score = self._score_in(body)
            if score is None or not score.is_whole:
                yield None
                continue
            # A band is taken to be reached from the side that the odds are against.
            last = score, Trends(self._program, score).of(body) or 1
            yield last
        if target := self._program.file.target_score:
            yield self._lowered.scores[target.name], 0
        else:
            yield last and (last[0], -last[1])

    def _score_in(self, condition: core.Condition) -> core.Score | None:
        return next((node for node in core.walk(condition) if isinstance(node, core.Score)), None)

    def _heaviest(self, decisions: Decisions, score: core.Score, sign: int) -> NDArray[np.intp]:
        file = self._program.file
        own = [i for i, rule in enumerate(file.score_rules) if rule.score == score.name]
        added = np.column_stack([*decisions.evaluator.added(score.name)])
        if sign == 0:
            weights = np.abs(added)
            is_reason = weights > 0
        else:
            amounts = (rule.amount for rule in score.rules)
            points = sign * np.array([a.value for a in amounts if isinstance(a, core.Constant)])
            is_reason = np.where(added != 0, points > 0, points < 0)
            # Any rule that fired ranks above any that was not met.
            weights = np.abs(points) + (added != 0) * np.abs(points).max()
        order = np.argsort(-weights * is_reason, axis=1, kind="stable")[:, : self.n]
        codes = len(file.rules) + np.array(own)[order]
        codes += self._unmet * (np.take_along_axis(added, order, axis=1) == 0)
        return np.where(np.take_along_axis(is_reason, order, axis=1), codes, NO_REASON)

    def _barred(self, decisions: Decisions, index: int) -> Iterator[tuple[int, NDArray[np.bool_]]]:
        """The rows with the points for an earlier rule, which fail it on another test."""
        rules = self._program.rules
        for earlier in reversed(range(index)):
            tests = separate_tests(rules[earlier].body)
            on_score: list[Condition]
            on_score = [t for t in tests if self._score_in(self._lowered.condition(t))]
            if 0 < len(on_score) < len(tests) and rules[earlier].outcome != rules[index].outcome:
                yield earlier, decisions.evaluator.holds(all_of(on_score))
