"""How a row's points and its deciding rule come back from Prolog, which gives one number a row."""

from collections.abc import Callable
from typing import Any

from symrules.engines.prolog import terms
from symrules.engines.prolog.predicates import predicate_for
from symrules.language import core
from symrules.language.lowering import lower
from symrules.program import Program


class Scoring:
    """The `scored` questions of prolog/engine/rows.pl, for a program that has a score."""

    def __init__(self, program: Program) -> None:
        assert program.file.main_score is not None
        scores = lower(program).scores
        main = scores[program.file.main_score.name]
        order = terms.listing(terms.atom(predicate_for(name)) for name in scores)
        opening = f"scored({order},{terms.atom(predicate_for(main.name))}"
        self._n_rules = len(program.rules)
        can_pack = self._n_rules == 1 or _stays_exact(main, self._n_rules)
        factors = [(self._n_rules, 1)] if can_pack else [(0, 1), (1, 0)]
        self._questions = [f"{opening},{points},{index})" for points, index in factors]

    def run(self, answer: Callable[[str], Any]) -> tuple[Any, Any]:
        """The rule and the points, given a way to answer for one row or for an array of them."""
        first, *others = map(answer, self._questions)
        if others:
            return first, others[0]
        if self._n_rules == 1:
            return first * 0, first
        points, rules = divmod(first, self._n_rules)
        return rules, points


def _stays_exact(score: core.Score, factor: int) -> bool:
    """Whether a float can hold any sum times the factor, and a whole number below that on top."""
    if not score.is_whole:
        return False
    amounts = [rule.amount.value for rule in score.rules if isinstance(rule.amount, core.Constant)]
    largest = sum(abs(float(each)) for each in (score.base, *amounts, *(score.bounds or ())))
    return (largest + 1) * factor < terms.EXACT_INTEGERS
