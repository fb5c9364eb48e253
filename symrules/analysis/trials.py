"""Cases to try where the solver cannot follow a number: variations on one that it found."""

import math
import random
from collections.abc import Iterable, Sequence
from itertools import pairwise

from symrules.analysis.cases import Case, typed_value
from symrules.language import core
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.rules import Value
from symrules.schema import Column, Kind

_SIZES = [0.0, 1.0, 10.0, 100.0, -100.0, 1e4, -1e4, 1e6]  # The large ones reach a score's bounds.
_OFFSETS = [-1, -0.001, 0, 0.001, 1]  # The small ones show a step that a slope soon makes up for.


def thresholds(name: str, nodes: Iterable[core.Node]) -> list[float]:
    """The numbers that a column is compared with, in order."""
    found = set()
    for node in core.walk(*nodes):
        if isinstance(node, core.Compare | core.Member):
            first, *others = map(core.definition, core.children(node))
            for column, constants in (first, others), (others[0], [first]):
                if isinstance(column, core.Column) and column.name == name:
                    found |= {float(c.value) for c in constants if isinstance(c, core.Constant)}
    return sorted(found)


def trial_values(column: Column, programs: Sequence[Program]) -> list[Value]:
    """Known values on each side of every test, in order."""
    if not column.kind.is_ordered:
        return [False, True] if column.kind is Kind.BOOLEAN else [*column.categories, "other"]
    nodes = [n for each in map(lower, programs) for n in (*each.rules, *each.scores.values())]
    cuts = [*filter(math.isfinite, thresholds(column.name, nodes))]
    near = [cut + offset for cut in cuts for offset in _OFFSETS]
    between = [low / 2 + high / 2 for low, high in pairwise(cuts)]
    return [typed_value(number, column.kind) for number in sorted({*near, *between, *_SIZES})]


def variations(
    case: Case, columns: Sequence[Column], programs: Sequence[Program], count: int
) -> list[Case]:
    """The case, and then others with ever more columns changed. They are always the same ones."""
    generator = random.Random(0)
    values = {column.name: trial_values(column, programs) for column in columns}
    return [
        {
            name: generator.choice(each) if generator.random() < number / count else case.get(name)
            for name, each in values.items()
        }
        for number in range(count)
    ]
