"""`rising` and `falling` lines: proving that rules keep them, or finding two cases that do not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from symrules.analysis.amounts import as_whole_points, never_rounds
from symrules.analysis.cases import (
    DOUBTS,
    EXCEPT_ROUNDING,
    Case,
    case_from,
    decide_cases,
    doubt_of,
    print_case,
    print_entry,
)
from symrules.analysis.trends import Trends, joined, times
from symrules.analysis.trials import trial_values, variations
from symrules.engines.decisions import Decisions
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import ConstraintWriter, score_operand
from symrules.engines.prolog.engine import ask
from symrules.language import core
from symrules.language.lowering import lower
from symrules.language.printer import print_label, print_statement, print_value
from symrules.program import Program
from symrules.rules import Direction, Name
from symrules.schema import label_key

# More of either would refute a few more claims about a number, and slow each that stays open.
_TRIED_RULES, _SWEEPS_PER_RULE = 8, 20


@dataclass(frozen=True)
class Reversal:
    """Two `cases` go against a direction or, for the reason in `doubt`, some may.

    The second case has the larger value of the column. `results` say what each is given.
    """

    direction: Direction
    cases: tuple[Case, ...] = ()
    results: tuple[str, ...] = ()
    doubt: str | None = None

    @property
    def is_refuted(self) -> bool:
        return bool(self.cases)

    def describe(self, program: Program) -> str:
        claim, column = print_statement(self.direction, program.target.name), self.direction.column
        if self.doubt == DOUBTS["rounding"]:
            return f'the rules keep "{claim}" {EXCEPT_ROUNDING}'
        if not self.cases:
            return f'it is left open whether the rules keep "{claim}", since {self.doubt}'
        first, second = (
            f"{print_entry(column, case[column])} gives {result}"
            for case, result in zip(self.cases, self.results, strict=True)
        )
        shared = {name: value for name, value in self.cases[0].items() if name != column}
        where = f", where {print_case(shared, bool(program.file.relations))}" if shared else ""
        return (
            f'the rules break "{claim}": {first} but {second}{where}; mend them, or drop this line'
        )


def reversals(program: Program) -> list[Reversal]:
    """One for each direction that is not proved. Prolog is asked only if the trends do not tell."""
    found = (_Claim(program, direction).reversal() for direction in program.file.directions)
    return [reversal for reversal in found if reversal is not None]


def keeps_directions(program: Program) -> bool:
    """Whether no direction is refuted, so that the program may predict."""
    return not any(reversal.is_refuted for reversal in reversals(program))


class _Claim:
    """A direction is about the number, or else about both giving the class and its probability."""

    def __init__(self, program: Program, direction: Direction) -> None:
        self._program, self._direction, self._lowered = program, direction, lower(program)
        self._sign = 1 if direction.rising else -1
        column = self._lowered.term(Name(direction.column))
        assert isinstance(column, core.Column)
        self._trends = Trends(program, column)
        self._writer = ConstraintWriter(program)
        self._columns = list(self._writer.inputs.values())
        score = program.file.target_score or program.file.odds_score
        self._score = self._lowered.scores[score.name] if score else None

    def reversal(self) -> Reversal | None:
        found = [each for each in self._questions() if each is not None]
        # One question that is left open leaves the claim open, however the others came out.
        return max(found, key=lambda e: (e.is_refuted, e.doubt != DOUBTS["rounding"]), default=None)

    def _questions(self) -> Iterator[Reversal | None]:
        if self._program.file.target_score:
            yield self._about_number()
            return
        if self._score and self._favour:
            sign = self._sign * self._favour
            if self._trends.of(self._score) not in (0, sign):
                yield self._search(str(self._writer.term(self._score)), sign)
        for is_high in self._levels():
            if (reversal := self._about_rules(is_high)) is not None:
                yield reversal
                if reversal.doubt != DOUBTS["rounding"]:
                    return

    @property
    def _favour(self) -> int:
        """1 if points make the class more likely, -1 if less, and 0 if they have no bearing."""
        if not self._program.file.odds_score:
            return 0
        index = self._program.class_indices[label_key(self._direction.outcome)]
        return dict(zip(self._program.odds_classes, (1, -1), strict=True)).get(index, 0)

    def _levels(self) -> list[list[bool]]:
        """For each level that must not be lost, whether each rule's outcome attains it."""
        outcomes = [rule.outcome for rule in self._program.rules]
        if not self._program.target.is_numeric:
            return [[label_key(each) == label_key(self._direction.outcome) for each in outcomes]]
        numbers = [*map(float, outcomes)]
        return [[each >= level for each in numbers] for level in sorted({*numbers})[1:]]

    def _about_rules(self, is_high: list[bool]) -> Reversal | None:
        rules = zip(is_high, self._lowered.rules, strict=True)
        # The last run of rules gives what the default does, so its tests do not matter.
        *runs, _ = [(high, [r[1] for r in run]) for high, run in groupby(rules, lambda r: r[0])]
        trends = (times(1 if high else -1, self._trends.of(b)) for high, run in runs for b in run)
        if joined(trends) in (0, self._sign):
            return None
        attains = "and([])" if is_high[-1] else "or([])"
        for high, run in reversed(runs):
            fires = f"or({terms.listing(map(self._writer.constraint, run))})"
            attains = f"or([{fires},{attains}])" if high else f"and([not({fires}),{attains}])"
        return self._search(score_operand(0, [(attains, 1)]), self._sign)

    def _about_number(self) -> Reversal | None:
        score, doubt = self._score, DOUBTS["arithmetic"]
        assert score is not None
        rough = Reversal(self._direction, doubt=DOUBTS["rounding"])
        if not any(map(self._trends.reads, self._lowered.rules)):
            if self._trends.of(score) in (0, self._sign):
                return None
            if self._trends.on_paper(score) in (0, self._sign):
                return rough
            if whole := as_whole_points((self._writer, score)):
                if (reversal := self._search(whole[0], self._sign)) is None:
                    return None if never_rounds(score) else rough
                if reversal.is_refuted:
                    return reversal
        rules = [r.body for r in score.rules if any(map(self._trends.reads, (r.body, r.amount)))]
        for body in [*filter(self._trends.reads, self._lowered.rules), *rules][:_TRIED_RULES]:
            if reversal := self._sweep_near(body):
                return reversal
        return Reversal(self._direction, doubt=doubt)

    def _sweep_near(self, body: core.Condition) -> Reversal | None:
        """Run the column through its values, in some cases like one that meets `body`."""
        name, programs = self._direction.column, [self._program]
        wanted = terms.listing([self._writer.constraint(body)])
        answer = ask("decisions", "example", self._writer.columns(), wanted)
        if answer == "none" or answer.name != "case":
            return None
        values = trial_values(self._writer.inputs[name], programs)
        start = case_from(answer.arguments[0], self._columns)
        for case in variations(start, self._columns, programs, _SWEEPS_PER_RULE):
            if reversal := self._among([case | {name: value} for value in values]):
                return reversal
        return None

    def _search(self, measure: str, sign: int) -> Reversal | None:
        name = terms.atom(self._direction.column)
        answer = ask("directions", "reversal", self._writer.columns(), name, str(sign), measure)
        if answer == "none":
            return None
        if answer.name == "cases":
            cases = [case_from(entries, self._columns) for entries in answer.arguments]
            if reversal := self._among(cases):
                return reversal
        return Reversal(self._direction, doubt=doubt_of(answer, self._program))

    def _among(self, cases: Sequence[Case]) -> Reversal | None:
        """Classify cases in which the column grows, and find two neighbours that go against it."""
        if (decisions := decide_cases(self._program, cases, self._columns)) is None:
            return None
        if self._program.target.is_numeric:
            measures = [decisions.predictions.astype(float)]
        else:
            index = self._program.class_indices[label_key(self._direction.outcome)]
            measures = [(decisions.class_indices == index).astype(float)]
            if self._favour and decisions.points is not None:
                measures.append(self._favour * decisions.points)
        known = decisions.inputs.cells[self._direction.column].known
        is_against = (self._sign * np.diff(measures) < 0).any(axis=0) & known[:-1] & known[1:]
        for row in np.flatnonzero(is_against)[:1].tolist():
            results = _result(decisions, row), _result(decisions, row + 1)
            return Reversal(self._direction, (cases[row], cases[row + 1]), results)
        return None


def _result(decisions: Decisions, row: int) -> str:
    outcome = print_label(decisions.predictions.tolist()[row])
    if decisions.points is None or decisions.program.target.is_numeric:
        return outcome
    return f"{outcome} with {print_value(float(decisions.points[row]))} points"
