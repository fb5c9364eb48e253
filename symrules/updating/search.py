"""Choosing the few edits that pay: proposed on some rows, and judged on the others."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import compress, islice

import numpy as np

from symrules.analysis.bans import breaches
from symrules.analysis.directions import reversals
from symrules.analysis.monitor import Comparison
from symrules.analysis.weights import Weights
from symrules.data.labels import Labels
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions
from symrules.engines.numpy.evaluator import Floats, Mask
from symrules.errors import RuleError
from symrules.language.checker import check_file
from symrules.language.fingerprint import has_fresh_counts
from symrules.program import Program
from symrules.rules import Statement
from symrules.schema import label_key
from symrules.updating import intent
from symrules.updating.changes import Change, Editable
from symrules.updating.growing import tests_on
from symrules.updating.losses import Run, Sample, measure_of
from symrules.updating.proposals import Proposal, proposals
from symrules.updating.report import HeldOut

# Half of the rows propose edits, up to this many. More would be slower, and hardly better.
_MOST_PROPOSING_ROWS = 25_000
# The standard errors by which an edit must gain on the rows held out: a 1% chance if it is useless.
_SURE = 2.33
# Each edit that is put to those rows is another chance to be lucky.
_JUDGED = 4
# Proofs are slow, so only this many edits are checked against bans and directions in a round.
_CHECKED = 20
# An edit must add this share to what the earlier ones gained, or it is not worth a review.
_LEAST_FURTHER_GAIN = 0.1
# Without counts to show a move, only a large gain does: this share of the loss, and this surely.
_LEAST_BLIND_GAIN, _BLINDLY_SURE = 0.05, 3.1


class Search:
    """Makes the best edit that pays, again and again. Every row has a label and some weight."""

    def __init__(
        self,
        decisions: Decisions,
        labels: Labels,
        weights: Weights,
        columns: Collection[str],
        kept: list[Statement],
        seed: int,
    ) -> None:
        self._start = self.checked = start = decisions.program
        self._labels, self._weights, self._has_counts = labels, weights, has_fresh_counts(start)
        policies = intent.policies(start, labels)
        self._kept = [*kept, *intent.knowledge(start), *compress(start.rules, policies)]
        self.changes: list[Change] = []
        table = decisions.table
        typed = {name: start.columns.get(name) or table.cells[name].column for name in columns}
        self._program = replace(start, columns=start.columns | typed)
        costs = intent.class_costs(start, labels) if self._has_counts else None
        self._is_weighted = weights is not None or costs is not None
        worth = np.ones(table.n_rows) if weights is None else weights / weights.mean()
        worth = worth if costs is None else worth * costs[labels.indices]
        # The rows of a policy count as wrong, but must not tempt another rule to take them.
        worth = worth * ~policies[decisions.rules]
        is_numeric = start.target.is_numeric
        actual = np.array(labels.classes)[labels.indices] if is_numeric else labels.indices
        self.sample = Sample(table, actual, worth)
        order = np.random.default_rng(seed).permutation(table.n_rows)
        halves = np.split(order, [min(table.n_rows // 2, _MOST_PROPOSING_ROWS)])
        self._proposing_rows = np.sort(halves[0])
        self._proposing, self._held = (
            self.sample.take(self._proposing_rows),
            self.sample.take(np.sort(halves[1])),
        )
        names = {*self._program.columns, *table.cells}
        self._tests = [
            tests_on(self._proposing.table.cells[name], typed[name], names) for name in typed
        ]
        self._first_losses = self._losses = Run(self._program, self._held).losses

    def run(self, max_edits: int) -> None:
        touched: list[Editable | None] = []
        # A rule may be edited again at no cost, as when both ends of a range have moved.
        for _ in range(2 * max_edits):
            if not (suspect := self._suspect_rows()).any():
                return
            found = proposals(
                Run(self._program, self._proposing), self._tests, self._is_kept, suspect
            )
            allowed = (
                each
                for each in found
                if len(touched) < max_edits
                or (each.change.old and any(each.change.old is t for t in touched))
            )
            if (change := self._make_best(allowed)) is None:
                return
            touched = [each for each in touched if each is None or each is not change.old] + [
                change.new
            ]

    def held_out(self) -> HeldOut:
        measure, total = measure_of(self._start), self._held.weights.sum()
        old, new = (float(each.sum() / total) for each in (self._first_losses, self._losses))
        return HeldOut(
            len(self._losses), f"weighted {measure}" if self._is_weighted else measure, old, new
        )

    def _is_kept(self, statement: Statement) -> bool:
        return any(statement is each for each in self._kept)

    def _suspect_rows(self) -> Mask:
        """The proposing rows; in a counted list, those whose rule still does worse than it did."""
        program = self._program
        if not self._has_counts or program.file.odds_score or program.target.is_numeric:
            return np.ones(len(self._proposing_rows), np.bool_)
        decisions = Decider(program).in_numpy(self.sample.table, has_concepts=True)
        worse = Comparison(decisions, self._labels, self._weights).worsened_rules()
        is_worse = np.array([name in worse for name in program.file.rule_names])
        return is_worse[decisions.rules[self._proposing_rows]]

    def _make_best(self, found: Iterable[Proposal]) -> Change | None:
        # An edit that gains mostly elsewhere would improve the model, not mend it.
        worthy = (each for each in found if each.merit > 0 and each.aimed >= each.gain / 2)
        ranked = sorted(worthy, key=lambda each: -each.merit)[:_CHECKED]
        valid = (
            (each.change, checked) for each in ranked if (checked := self._checked(each.change))
        )
        for change, checked in islice(valid, _JUDGED):
            program = replace(self._program, file=change.applied(self._program.file))
            losses = Run(program, self._held).losses
            if self._pays(self._losses - losses):
                self._program, self.checked, self._losses = program, checked, losses
                self.changes.append(change)
                return change
        return None

    def _pays(self, gains: Floats) -> bool:
        least = _LEAST_FURTHER_GAIN * (self._first_losses.sum() - self._losses.sum())
        if not self._has_counts:
            least = max(least, _LEAST_BLIND_GAIN * self._losses.sum())
        sure = (_SURE if self._has_counts else _BLINDLY_SURE) * np.linalg.norm(gains)
        return bool(gains.sum() > max(least, sure))

    def _checked(self, change: Change) -> Program | None:
        """The edited program, if it is valid and its claims are proved as well as they were."""
        try:
            program = check_file(change.applied(self._program.file), self._start.knowledge)
        except RuleError:
            return None
        if set(map(label_key, program.target.classes)) != set(self._start.class_indices):
            return None
        program = replace(program, related=self._start.related)
        if program.file.bans:  # One that no proof covers must hold on the rows at least.
            decisions = Decider(program).in_numpy(self.sample.table, has_concepts=True)
            if any(decisions.breaking(ban).any() for ban in program.file.bans):
                return None
        return program if _doubts(program) <= self._first_doubts else None

    @cached_property
    def _first_doubts(self) -> set[object]:
        return _doubts(self._start)


def _doubts(program: Program) -> set[object]:
    """The bans and directions that are not proved, each with the reason."""
    return {
        *((each.ban, each.doubt) for each in breaches(program)),
        *((each.direction, each.doubt) for each in reversals(program)),
    }
