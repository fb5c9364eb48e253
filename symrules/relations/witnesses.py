"""Why a conjunction holds for one case, or why it does not."""

from dataclasses import dataclass

from symrules.data.table import Table
from symrules.relations.joins import Joiner
from symrules.relations.keys import GAP
from symrules.relations.query import Atom, Body, Literal, Variable, ordered, variables
from symrules.relations.relation import Related


@dataclass(frozen=True)
class Witness:
    """A solution of the literals that were `met`, and the next one, if no row met that.

    `rows` has the position of the row that each atom matched, closures aside.
    """

    met: Body
    unmet: Literal | None
    values: dict[Variable, str | float | None]
    rows: dict[Atom, int]


def witness(body: Body, related: Related, cases: Table, row: int) -> Witness:
    """The first solution for the case at this position, or how far the body gets."""
    joiner = Joiner(related, cases.take(slice(row, row + 1)), keeps_rows=True)
    order = ordered(body)
    n_met = len(order)
    while not joiner.exists(order[:n_met], joiner.start())[0]:
        n_met -= 1
    met = order[:n_met]
    solved = next(filter(len, joiner.solve(met, joiner.start(), variables(met))))
    return Witness(
        met,
        order[n_met] if n_met < len(order) else None,
        {
            variable: None if keys[0] == GAP else joiner.texts.value(int(keys[0]))
            for variable, keys in solved.keys.items()
        },
        {atom: int(rows[0]) for atom, rows in solved.rows.items()},
    )
