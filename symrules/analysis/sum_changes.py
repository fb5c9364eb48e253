"""What an edit does to the sum of a score: to a predicted number, or to the odds."""

import math
from collections import defaultdict
from fractions import Fraction
from typing import Any

from symrules.analysis.amounts import as_whole_points, decimal, linear_form, never_rounds
from symrules.analysis.cases import case_from, decide_case, doubt_of, print_case
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import ConstraintWriter
from symrules.engines.prolog.engine import Compound, ask
from symrules.language import core
from symrules.language.lowering import lower
from symrules.language.printer import print_label
from symrules.schema import label_key


def sum_difference(first: ConstraintWriter, second: ConstraintWriter) -> Any:
    """The solver's answer on whether two targets' scores differ where the default decides.

    A case is only a lead, since bounds or a value of 0 may hide the change there.
    """
    old, new = (lower(w.program).scores[w.program.target.name] for w in (first, second))
    reached = f"not({_any(*map(first.constraint, lower(first.program).rules[:-1]))})"
    if _steps(first, old) == _steps(second, new):
        # The same amounts in the same order round alike, so only the tests can differ.
        pairs = zip(old.rules, new.rules, strict=True)
        tests = [(_adds(first, before), _adds(second, after)) for before, after in pairs]
        changes = (f"and([{_any(a, b)},not(and([{a},{b}]))])" for a, b in tests if a != b)
        if _example(first, reached, _any(*changes)) == "none":
            return "none"
    if whole := as_whole_points((first, old), (second, new)):
        answer = _example(first, reached, f"test(versus({whole[0]},{whole[1]}),not_in([0]))")
    else:
        answer = _example(first, reached, _multiples_differ((first, old), (second, new)))
        if answer == "none" and old.bounds != new.bounds:
            return Compound("open", ("arithmetic",))
    if answer == "none" and not (never_rounds(old) and never_rounds(new)):
        return Compound("open", ("rounding",))
    return answer


def _steps(writer: ConstraintWriter, score: core.Score) -> list[object]:
    return [score.base, score.bounds, *(writer.term(rule.amount) for rule in score.rules)]


def _adds(writer: ConstraintWriter, rule: core.ScoreRule) -> str:
    """The condition that a rule fires, and that what its amount is made of is known."""
    parts = (part for part in linear_form(rule.amount) if part is not None)
    known = (core.Missing(part, negated=True) for part in parts)
    return writer.constraint(core.And((rule.body, *known)))


def _multiples_differ(*scores: tuple[ConstraintWriter, core.Score]) -> str:
    """Two linear sums are equal if they have the same constant, and as much of each column."""
    gains: defaultdict[object, defaultdict[str, Fraction]]
    gains = defaultdict(lambda: defaultdict(Fraction))
    for sign, (writer, score) in zip((-1, 1), scores, strict=True):
        gains[None]["and([])"] += sign * decimal(score.base)
        for rule in score.rules:
            for part, multiple in linear_form(rule.amount).items():
                gains[part and writer.term(part)][_adds(writer, rule)] += sign * multiple
    changes = []
    for gain in gains.values():
        unit = math.lcm(*(each.denominator for each in gain.values()))
        for way in (unit, -unit):
            addends = (f"'-'({test},{int(each * way)})" for test, each in gain.items() if each)
            changes.append(f"at_least(1,{terms.listing(addends)})")
    return _any(*changes)


def odds_change(first: ConstraintWriter, second: ConstraintWriter) -> str | None:
    """How the probabilities that scores give differ, in words; None if they do not."""
    programs = first.program, second.program
    old, new = (program.file.odds_score for program in programs)
    if not (old and old.odds and new and new.odds):
        side = "old" if old else "new"
        return f"Only the {side} model takes its probabilities from odds." if old or new else None
    classes = [[label_key(p.target.classes[index]) for index in p.odds_classes] for p in programs]
    if classes[0] != classes[1] or old.odds.doubling != new.odds.doubling:
        return "The odds are stated differently, so the probabilities may differ."
    before, after = (
        w.term(lower(w.program).scores[s.name]) for w, s in [(first, old), (second, new)]
    )
    answer = _example(first, f"test(versus({before},{after}),not_in([0]))")
    if answer == "none":
        return None
    if answer.name == "case":
        case = case_from(answer.arguments[0], columns := first.inputs.values())
        runs = [(p, decide_case(p, case, columns)) for p in programs]
        chances = [
            f"{run.probabilities[0, program.odds_classes[0]]:.4g} ({run.points[0]} points)"
            for program, run in runs
            if run and run.probabilities is not None and run.points is not None
        ]
        has_relations = any(program.file.relations for program in programs)
        if len({*chances}) == len(programs):
            return (
                f"The probabilities differ. For {print_case(case, has_relations)},\n"
                f"that of {print_label(old.odds.outcome)} goes from {' to '.join(chances)}."
            )
    return f"It is left open whether the probabilities differ, since {doubt_of(answer, *programs)}."


def _any(*conditions: str) -> str:
    return f"or({terms.listing(conditions)})"


def _example(writer: ConstraintWriter, *conditions: str) -> Any:
    return ask("decisions", "example", writer.columns(), terms.listing(conditions))
