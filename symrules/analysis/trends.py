"""Which way conditions and scores move as one value grows, read off the rules without a search."""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

import numpy as np

from symrules.analysis.amounts import decimal, linear_form, never_rounds
from symrules.analysis.trials import thresholds
from symrules.data.table import Cells, Table
from symrules.engines.numpy.evaluator import Evaluator
from symrules.language import core
from symrules.language.lowering import lower
from symrules.language.queries import separate_tests
from symrules.program import Program
from symrules.rules import Condition, ScoreRule, all_of

# 1 if it never falls, -1 if it never rises, 0 if it stays, and None if that is not evident.
Trend = int | None

_FROM_PROLOG = core.PrologConcept | core.PrologFeature
_TESTS = core.Compare | core.Member | core.Missing | core.Not | core.And | core.Or
_PLAIN = _TESTS | core.Constant | core.DerivedValue | core.DefinedConcept


class Trends:
    """The trends as `subject`, a column or a score, grows from one known value to another."""

    def __init__(self, program: Program, subject: core.Column | core.Score) -> None:
        self._program, self._lowered, self._subject = program, lower(program), subject
        self._is_read_by_prolog = subject.name in program.read_by_knowledge(program.columns)

    def reads(self, node: core.Node) -> bool:
        return any(
            part == self._subject or (self._is_read_by_prolog and isinstance(part, _FROM_PROLOG))
            for part in core.walk(node)
        )

    def of(self, node: core.Node) -> Trend:
        """A condition rises by coming to hold. The answer is true of floats."""
        if node == self._subject:
            return 1
        if not self.reads(node):
            return 0
        match node:
            case core.DerivedValue(_, body) | core.DefinedConcept(_, body):
                return self.of(body)
            case core.Missing(term) if term == self._subject:
                return 0
            case core.Not(operand):
                return times(-1, self.of(operand))
            case core.And(operands) | core.Or(operands):
                return joined(map(self.of, operands))
            case core.Compare(left, "<" | "<=" | ">" | ">=" as comparison, right):
                lead = joined([self.of(left), times(-1, self.of(right))])
                return times(1 if ">" in comparison else -1, lead)
            case core.Score(_, _, rules):
                trend = joined(map(self._of_rule, rules))
                return self.on_paper(node) if trend is None and never_rounds(node) else trend
        return None

    def _of_rule(self, rule: core.ScoreRule) -> Trend:
        if isinstance(rule.amount, core.Constant):
            return times(int(np.sign(float(rule.amount.value))), self.of(rule.body))
        return None if self.reads(rule.body) or self.reads(rule.amount) else 0

    def on_paper(self, score: core.Score) -> Trend:
        """The trend in exact arithmetic. Rules that differ only about the column are summed."""
        written = (rule for rule in self._program.file.score_rules if rule.score == score.name)
        groups: defaultdict[object, list[tuple[Condition, Fraction, Fraction]]] = defaultdict(list)
        trends = []
        for rule, lowered in zip(written, score.rules, strict=True):
            if (trend := self._of_rule(lowered)) != 0 and (split := self._split(rule)):
                groups[split[0]].append(split[1])
            else:
                trends.append(trend)
        return joined([*trends, *map(self._of_lines, groups.values())])

    def _split(self, rule: ScoreRule) -> tuple[object, tuple[Condition, Fraction, Fraction]] | None:
        """What else a rule needs; then its tests on the column, its constant and its slope."""
        tests = {test: self._lowered.condition(test) for test in separate_tests(rule.body)}
        own = [test for test, lowered in tests.items() if self.reads(lowered)]
        form = linear_form(self._lowered.term(rule.amount))
        constant, slope = form.pop(None, Fraction()), form.pop(self._subject, Fraction())
        is_plain = all(self._is_against_constants(tests[test]) for test in own)
        if not is_plain or any(own or self.reads(part) for part in form if part is not None):
            return None
        return frozenset({*tests, *form} - {*own}), (all_of(own), constant, slope)

    def _is_against_constants(self, test: core.Condition) -> bool:
        parts = (part for part in core.walk(test) if not isinstance(part, _PLAIN))
        return isinstance(self._subject, core.Column) and all(p == self._subject for p in parts)

    def _of_lines(self, lines: list[tuple[Condition, Fraction, Fraction]]) -> Trend:
        """The sum is straight between thresholds, so its values beside them tell its trend."""
        tests = (self._lowered.condition(test) for test, _, _ in lines)
        cuts = thresholds(self._subject.name, tests) or [0.0]
        points = {math.nextafter(cut, way) for cut in cuts for way in (-math.inf, cut, math.inf)}
        beyond = 2 * max(map(abs, cuts)) + 1
        if math.isinf(beyond):
            return None
        values = sorted({-beyond, *points, beyond})
        cells = Cells(self._program.column(self._subject.name), np.array(values))
        evaluator = Evaluator(self._program, Table.of([cells], len(values)))
        exact, sums = [*map(decimal, values)], [Fraction()] * len(values)
        for test, constant, slope in lines:
            for row in np.flatnonzero(evaluator.holds(test)):
                sums[row] += constant + slope * exact[row]
        return joined((after > before) - (after < before) for before, after in pairwise(sums))


def times(sign: int, trend: Trend) -> Trend:
    return None if trend is None else sign * trend


def joined(trends: Iterable[Trend]) -> Trend:
    """The trend of a sum, an `and` or an `or` of things with these trends."""
    moving = {*trends} - {0}
    return None if len(moving) > 1 else next(iter(moving), 0)
