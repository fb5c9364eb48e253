"""A score's amounts in exact arithmetic, with each float as the decimal that it prints as."""

import math
from collections import defaultdict
from fractions import Fraction

from symrules.engines.prolog.constraints import ConstraintWriter, Operand, score_operand
from symrules.language import core

# The multiple of each term that is not linear in others; that of None is the constant.
Linear = dict[core.Term | None, Fraction]

_EXACT_INTEGERS = 2**53


def decimal(number: float) -> Fraction:
    return Fraction(repr(float(number)))


def linear_form(term: core.Term) -> Linear:
    match term:
        case core.Constant(float(value)) if math.isfinite(value):
            return {None: decimal(value)}
        case core.DerivedValue(_, body):
            return linear_form(body)
        case core.Arithmetic(left, operation, right):
            first, second = linear_form(left), linear_form(right)
            if operation in "+-":
                total = defaultdict(Fraction, first)
                for part, multiple in second.items():
                    total[part] += multiple if operation == "+" else -multiple
                return dict(total)
            if operation == "*" and list(first) == [None]:
                first, second = second, first
            if list(second) == [None] and second[None]:
                factor = second[None] if operation == "*" else 1 / second[None]
                return {part: multiple * factor for part, multiple in first.items()}
    return {term: Fraction(1)}


def constants(score: core.Score) -> list[float] | None:
    """The base, the amounts and the bounds; None if an amount is computed."""
    amounts = [rule.amount for rule in score.rules]
    values = [float(each.value) for each in amounts if isinstance(each, core.Constant)]
    return [score.base, *values, *(score.bounds or ())] if len(values) == len(amounts) else None


def never_rounds(score: core.Score) -> bool:
    """Whether floats hold every sum exactly, as they do for 12.5 but not for 0.1."""
    if (numbers := constants(score)) is None:
        return False
    exact = [*map(Fraction, numbers)]
    size = sum(map(abs, exact)) * max(each.denominator for each in exact)
    return size < _EXACT_INTEGERS and exact == [*map(decimal, numbers)]


def as_whole_points(*scores: tuple[ConstraintWriter, core.Score]) -> list[Operand] | None:
    """Scores in one unit that makes them whole, for the solver; None if an amount is computed."""
    numbers = [found for _, score in scores if (found := constants(score)) is not None]
    if len(numbers) < len(scores):
        return None
    unit = math.lcm(*(decimal(number).denominator for each in numbers for number in each))
    operands = []
    for (writer, score), each in zip(scores, numbers, strict=True):
        base, *rest = (int(decimal(number) * unit) for number in each)
        if max(map(abs, [base, *rest])) > _EXACT_INTEGERS:
            return None
        adds = zip((writer.constraint(rule.body) for rule in score.rules), rest, strict=False)
        operands.append(score_operand(base, adds, score.bounds and (rest[-2], rest[-1])))
    return operands
