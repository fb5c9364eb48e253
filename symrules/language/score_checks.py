"""What the checker asks of scores, of their rules and of directions."""

import math

from symrules.errors import Fix, RuleError, quoted, suggestion
from symrules.language.fixes import span_of
from symrules.language.printer import print_expression, print_name
from symrules.language.scope import Scope
from symrules.program import Program
from symrules.rules import Constant, Direction, Name, RuleFile, Score, ScoreRule, Term
from symrules.schema import Kind, Target

# Millions of such points still add up exactly in floats, as they do in Prolog's integers.
MAX_POINTS = 10**9
# No sum of such constants can overflow, so engines may add them without a check.
MAX_AMOUNT = 1e100


def check_score(score: Score, file: RuleFile, target: Target) -> None:
    for constant in (score.base, *(score.bounds or ())):
        _check_amount(constant, is_whole=score is not file.target_score)
    if score.bounds and score.bounds[0].number > score.bounds[1].number:
        raise RuleError("the lower bound comes first; swap the two", score.bounds[0].at)
    if (odds := score.odds) is None:
        return
    if target.is_numeric:
        raise RuleError("odds are of a class, but this target is a number; delete them", odds.at)
    if score is not file.odds_score:
        raise RuleError("only one score may state odds, as they give the probabilities", odds.at)
    if not 0 < odds.doubling.number < math.inf:
        raise RuleError("the odds must double every so many points, above 0", odds.doubling.at)


def check_odds_have_two_classes(program: Program) -> None:
    score = program.file.odds_score
    if score and score.odds and len(set(program.odds_classes)) == 1:
        message = 'name the other class of these odds: "odds of CLASS against OTHER double ..."'
        raise RuleError(message, score.odds.at)


def check_score_rule(rule: ScoreRule, file: RuleFile, target: Target, scope: Scope) -> None:
    if rule.score not in file.scores:
        raise _not_a_score(rule, file, target)
    if scope.kind(rule.amount) is not Kind.NUMBER:
        raise RuleError(f"{print_expression(rule.amount)} is not a number", rule.amount.at)
    _check_amount(rule.amount, is_whole=rule.score != target.name)


def check_direction(direction: Direction, target: Target, scope: Scope) -> None:
    if target.is_numeric and direction.outcome != target.name:
        message = f"this target is a number, so write its name here: {print_name(target.name)}"
        raise RuleError(message, direction.outcome_at)
    if not scope.kind(Name(direction.column, at=direction.at)).is_ordered:
        message = f"{quoted(direction.column)} has no order; a direction needs a number or a date"
        if not target.is_numeric:
            ban = f"never CLASS if {print_name(direction.column)} = VALUE"
            message += f'. To rule out a class for one value, write "{ban}"'
        raise RuleError(message, direction.at)


def _check_amount(amount: Term, is_whole: bool) -> None:
    text, limit = print_expression(amount), MAX_POINTS if is_whole else MAX_AMOUNT
    if isinstance(amount, Constant) and abs(amount.number) > limit:
        raise RuleError(f"{text} is past the limit of {limit:,}; use a smaller scale", amount.at)
    if is_whole and not isinstance(amount, Constant):
        message = "points are whole numbers; only the score of a numeric target may compute them"
        raise RuleError(message, amount.at)
    if is_whole and isinstance(amount, Constant) and not amount.number.is_integer():
        message = f"points are whole numbers, but this is {text}; round it, or scale them all up"
        raise RuleError(message, amount.at)


def _not_a_score(rule: ScoreRule, file: RuleFile, target: Target) -> RuleError:
    name, at = rule.score, rule.score_at or rule.at
    if name == target.name and not target.is_numeric:
        message = (
            f"{quoted(name)} is a class, so nothing adds to it; "
            'start "score points = 0", add to that, and test it in a rule'
        )
        return RuleError(message, at)
    # Only a declaration makes it a column: a rule that tests the name may mean the score.
    if name in file.defines or (name != target.name and name in (c.name for c in file.declared)):
        role = "defined" if name in file.defines else "a column"
        return RuleError(f"{quoted(name)} is {role}, and only a score can be added to", at)
    if file.scores:
        return RuleError(f"no score {quoted(name)}{suggestion(name, file.scores)}", at)
    start = f"score {print_name(name)} = 0"
    fix = Fix(f"Add {start}", span_of(rule.at, 0), f"{start}\n") if rule.at else None
    return RuleError(f'no score {quoted(name)}; start it with "{start}"', at, fix)
