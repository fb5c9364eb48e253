"""`never` lines: proving that rules keep them, and amending learned rules until they do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symrules.analysis.cases import (
    DOUBTS,
    EXCEPT_ROUNDING,
    Case,
    case_from,
    decide_case,
    doubt_of,
    print_case,
    print_rule_name,
)
from symrules.analysis.directions import reversals
from symrules.engines.decider import Decider
from symrules.engines.prolog import terms
from symrules.engines.prolog.constraints import ConstraintWriter
from symrules.engines.prolog.engine import ask
from symrules.engines.prolog.relational_operands import is_relational
from symrules.errors import RuleError
from symrules.language.lowering import lower
from symrules.language.printer import print_expression, print_label, print_statement
from symrules.program import Program
from symrules.rules import Ban, Not, Rule, all_of
from symrules.schema import Label, label_key


@dataclass(frozen=True)
class Breach:
    """The rule at `index` breaks a ban on `case` or, for the reason in `doubt`, may break it."""

    index: int
    ban: Ban
    case: Case | None = None
    doubt: str | None = None

    def is_refused(self, program: Program) -> bool:
        """Where only rounding, Prolog or related data is in doubt, each row is tested instead."""
        if self.doubt == DOUBTS["rounding"]:
            return False
        is_joined = is_relational(lower(program).condition(self.ban.body))
        return self.case is not None or not (is_joined or program.rests_on_prolog(self.ban.body))

    def describe(self, program: Program) -> str:
        rule = print_rule_name(program.file.rule_names[self.index])
        ban = print_statement(self.ban, program.target.name)
        condition = print_expression(self.ban.body)
        advice = (
            f"put a rule before it that gives another class if {condition}"
            if program.rules[self.index].is_default
            else f'add "and not ({condition})" to it'
        )
        if self.case is not None:
            gives = f"gives {print_label(self.ban.outcome)} for {print_case(self.case)}"
            return f'{rule} breaks "{ban}": it {gives}; {advice}'
        if self.doubt == DOUBTS["rounding"]:
            return f'{rule} keeps "{ban}" {EXCEPT_ROUNDING}; the ban is enforced on each row'
        unproved = f'no proof that {rule} keeps "{ban}", since {self.doubt}'
        if self.is_refused(program):
            return f"{unproved}; {advice}"
        return f"{unproved}; it is enforced on each row"


def breaches(program: Program) -> list[Breach]:
    """Each way in which a rule is not proved to keep a ban, in the order of the rules."""
    if not program.file.bans:
        return []
    writer = ConstraintWriter(program)
    found = _ask("breaches", writer, program.rules)
    return [_confirmed(writer, *breach) for breach in found]


def safe_decider(program: Program) -> Decider:
    """A decider for rules that keep their bans and directions; else a RuleError that shows why."""
    refused = [breach for breach in breaches(program) if breach.is_refused(program)]
    if refused:
        breach = min(refused, key=lambda each: each.case is None)
        raise RuleError(breach.describe(program), program.rules[breach.index].at or breach.ban.at)
    for reversal in reversals(program):
        if reversal.is_refuted:
            raise RuleError(reversal.describe(program), reversal.direction.at)
    return Decider(program)


def meet_bans(program: Program, n_expert: int, preference: Sequence[Label]) -> tuple[Rule, ...]:
    """The rules, amended so that they keep the bans; the first `n_expert` must do so already.

    A rule gives up the banned cases by `and not (...)`, and goes if that leaves it none. The
    default gives them up to new rules for the first permitted class in `preference`.
    """
    if not program.file.bans:
        return program.rules
    writer = ConstraintWriter(program)
    rules = [*program.rules[:-1], *_fallbacks(program, preference)]
    suspects = set(range(len(program.rules) - 1, len(rules)))
    for index, ban_index, _ in _ask("amendments", writer, rules, str(n_expert)):
        exception = Not(program.file.bans[ban_index].body)
        rules[index] = replace(rules[index], body=all_of([rules[index].body, exception]))
        suspects.add(index)
    positions = terms.listing(map(str, sorted(suspects)))
    idle = ask("bans", "idle_rules", writer.columns(), writer.statements(rules), positions)
    kept = [rule for index, rule in enumerate(rules) if index not in idle]
    amended = _with_rules(program, [*kept, program.rules[-1]])
    _require_kept_after_amending(amended, n_expert)
    return amended.rules


def _ask(predicate: str, writer: ConstraintWriter, rules: Sequence[Rule], *more: str) -> list[Any]:
    bans = writer.statements(writer.program.file.bans)
    found = ask("bans", predicate, writer.columns(), writer.statements(rules), bans, *more)
    return [breach.arguments for breach in found]


def _confirmed(writer: ConstraintWriter, index: int, ban_index: int, answer: Any) -> Breach:
    program, columns = writer.program, writer.inputs.values()
    ban = program.file.bans[ban_index]
    if answer.name == "case":
        case = case_from(answer.arguments[0], columns)
        decisions = decide_case(program, case, columns)
        if decisions and decisions.rules[0] == index and decisions.breaking(ban)[0]:
            return Breach(index, ban, case)
    return Breach(index, ban, doubt=doubt_of(answer, program))


def _fallbacks(program: Program, preference: Sequence[Label]) -> Iterator[Rule]:
    """Every rule that might take banned cases from the default; most will decide nothing."""
    default = label_key(program.rules[-1].outcome)
    bans = [ban for ban in program.file.bans if label_key(ban.outcome) == default]
    banned = {label_key(ban.outcome) for ban in program.file.bans}
    for label in preference:
        if label_key(label) != default:
            yield from (Rule(ban.body, label) for ban in bans)
        if label_key(label) not in banned | {default}:
            return


def _with_rules(program: Program, rules: Sequence[Rule]) -> Program:
    others = (each for each in program.file.statements if not isinstance(each, Rule))
    return replace(program, file=replace(program.file, statements=(*others, *rules)))


def _require_kept_after_amending(program: Program, n_expert: int) -> None:
    for breach in breaches(program):
        if not breach.is_refused(program):
            continue
        if breach.index < n_expert:
            message = f"the expert knowledge is at odds with itself: {breach.describe(program)}"
            raise RuleError(message, program.rules[breach.index].at)
        if breach.case is not None:
            message = f'the "never" lines leave no class for {print_case(breach.case)}; relax one'
        else:
            message = f'no proof that the "never" lines always leave a class, since {breach.doubt}'
        raise RuleError(message, breach.ban.at)
