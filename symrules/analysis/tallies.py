"""How a score adds up on one row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symrules.analysis.cases import Case, json_case, json_value, print_entry
from symrules.analysis.proofs import Prover
from symrules.analysis.steps import Step
from symrules.engines.decisions import Decisions
from symrules.language.printer import print_label, print_name, print_rule
from symrules.rules import Constant, Name, Score, Term, children, names_in
from symrules.schema import Label


@dataclass(frozen=True)
class Addend:
    """A score rule that fires, with what it adds and the values and related rows that it read."""

    rule: str
    text: str
    amount: float
    values: Case
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Tally:
    """`total` is `base` and the `addends`, unless it `is_clipped` to the score's bounds.

    `cuts` are the numbers that the list compares the score with. `probability` is that of
    `outcome`, if the score states odds.
    """

    score: str
    base: float
    addends: tuple[Addend, ...]
    total: float
    is_clipped: bool
    cuts: tuple[float, ...]
    outcome: Label | None = None
    probability: float | None = None

    def lines(self) -> Iterator[str]:
        rows = [(f"{self.base:.10g}", "to start with")]
        for each in self.addends:
            values = ", ".join(print_entry(name, value) for name, value in each.values.items())
            rows.append((f"{each.amount:+.10g}", each.text + f"  ({values})" * bool(values)))
            rows += (("", f"  {line}") for step in each.steps for line in step.lines())
        remarks = ["in all, held at the score's bound" if self.is_clipped else "in all"]
        remarks += map(self._against, self.cuts)
        if self.outcome is not None:
            remarks.append(f"{print_label(self.outcome)} has probability {self.probability:.3g}")
        rows.append((f"{self.total:.10g}", "; ".join(remarks)))
        width = max(len(number) for number, _ in rows)
        return (f"  {number:>{width}}  {text}" for number, text in rows)

    def _against(self, cut: float) -> str:
        lead = self.total - cut
        side = f"{abs(lead):.10g} {'above' if lead > 0 else 'below'}" if lead else "just on"
        return f"{side} the cut at {cut:.10g}"

    def to_dict(self) -> dict[str, Any]:
        addends = [
            vars(each)
            | {
                "amount": json_value(each.amount),
                "values": json_case(each.values),
                "steps": [step.to_dict() for step in each.steps],
            }
            for each in self.addends
        ]
        numbers = {"base": json_value(self.base), "total": json_value(self.total)}
        return vars(self) | numbers | {"addends": addends, "cuts": [*map(json_value, self.cuts)]}


def tallies(decisions: Decisions) -> tuple[Tally, ...]:
    """Each score of a program, on a table of one row."""
    return tuple(_tally(decisions, score) for score in decisions.program.file.scores.values())


def _tally(decisions: Decisions, score: Score) -> Tally:
    program, evaluator, file = decisions.program, decisions.evaluator, decisions.program.file
    named = zip(file.score_rule_names, file.score_rules, strict=True)
    own = [(name, rule) for name, rule in named if rule.score == score.name]
    addends, running, prover = [], score.base.number, Prover(decisions)
    for (name, rule), amounts in zip(own, evaluator.added(score.name), strict=True):
        if evaluator.holds(rule.body)[0]:
            read = [*names_in(rule.body), *names_in(rule.amount)]
            values = {n: evaluator.cells(Name(n)).value(0) for n in read if _is_value(decisions, n)}
            text = f"{print_name(name)}: " * (not rule.name) + print_rule(rule, file.target_name)
            steps = prover.relational_steps(rule.body)
            steps += prover.related.aggregates(rule.amount) if file.relations else ()
            addends.append(Addend(name, text, amounts.item() + 0.0, values, steps))
            running += amounts.item()
    total = evaluator.cells(Name(score.name)).array.item()
    bodies = (r.body for r in file.rules if file.is_cut(r) and score.name in names_in(r.body))
    cuts = {side.number for b in bodies for side in children(b) if isinstance(side, Constant)}
    outcome = probability = None
    if score.odds and decisions.probabilities is not None:
        outcome = score.odds.outcome
        probability = decisions.probabilities[0, program.odds_classes[0]].item()
    parts = score.name, score.base.number, tuple(addends), total, total != running
    return Tally(*parts, tuple(sorted(cuts)), outcome, probability)


def _is_value(decisions: Decisions, name: str) -> bool:
    """Whether a name is not that of a concept."""
    program = decisions.program
    if name in program.file.defines:
        return isinstance(program.file.defines[name], Term)
    return name not in program.prolog_names or name in program.features
