"""Testing `never` lines on each row, for those that cannot be proved in advance."""

import numpy as np

from symrules.engines.decisions import Decisions
from symrules.errors import RuleError
from symrules.language.printer import print_expression, print_label
from symrules.program import Program
from symrules.rules import Arithmetic, Ban, Negative, walk


def unproved_bans(program: Program) -> list[Ban]:
    """A proof cannot see into Prolog, and takes arithmetic as exact though floats round."""
    if not program.file.bans:
        return []
    if program.file.scores or program.file.relations:  # A proof about these may be left open.
        return list(program.file.bans)
    expressions = *program.bodies, *program.file.defines.values()
    computes = any(isinstance(n, Arithmetic | Negative) for e in expressions for n in walk(e))
    return [ban for ban in program.file.bans if computes or program.rests_on_prolog(ban.body)]


def enforce(bans: list[Ban], decisions: Decisions) -> None:
    """Raise an error if a row was given a class that one of the bans forbids it."""
    for ban in bans:
        for row in np.flatnonzero(decisions.breaking(ban))[:1]:
            raise RuleError(
                f"rule {decisions.rule_names[row]} gives "
                f"{print_label(ban.outcome)} on row {decisions.inputs.row_numbers[row]}, which "
                f'this line bans; add "and not ({print_expression(ban.body)})" to the rule',
                ban.at,
            )
