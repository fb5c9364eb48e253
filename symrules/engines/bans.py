"""`never` lines applied to rows, where no proof reaches."""

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Table
from symrules.engines.prolog.runner import evaluator_of
from symrules.errors import RuleError
from symrules.language.printer import print_expression, print_label
from symrules.program import Program
from symrules.rules import Arithmetic, Ban, Negative, walk
from symrules.schema import label_key


def unproved_bans(program: Program) -> list[Ban]:
    """A proof cannot see into Prolog, and takes arithmetic as exact though floats round."""
    if not program.file.bans:
        return []
    expressions = *program.bodies, *program.file.defines.values()
    computes = any(isinstance(n, Arithmetic | Negative) for e in expressions for n in walk(e))
    return [ban for ban in program.file.bans if computes or program.rests_on_prolog(ban.body)]


def enforce(bans: list[Ban], program: Program, table: Table, decided: NDArray[np.intp]) -> None:
    """Raise an error if a row was given a class that one of the bans forbids it."""
    evaluator = evaluator_of(program, table)
    for ban in bans:
        gives = np.array([label_key(r.outcome) == label_key(ban.outcome) for r in program.rules])
        broken = np.flatnonzero(gives[decided] & evaluator.holds(ban.body))
        if len(broken):
            raise RuleError(
                f"rule {program.file.rule_names[decided[broken[0]]]} gives "
                f"{print_label(ban.outcome)} on row {table.row_numbers[broken[0]]}, which this "
                f'line bans; add "and not ({print_expression(ban.body)})" to the rule',
                ban.at,
            )
