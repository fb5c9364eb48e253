"""A query that works values out of one row's cells, in named steps.

Naming each value once keeps the SQL short, and within the nesting that SQLite can parse.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import count

from symrules.data.cells.matching import WHITE_SPACE
from symrules.data.cells.spelling import POSSIBLE_GAPS
from symrules.export.sql import values as spell

# The three databases share no escape, so these are written as they are. A return goes just before
# the line feed, where a terminal shows it harmlessly.
_WHITE_SPACE = "".join(sorted(WHITE_SPACE, key=lambda blank: (blank in "\r\n", blank == "\n")))


class Steps:
    """The steps of all columns. `taken` has the names that the table's own columns have."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {name.lower() for name in taken}
        self._steps: list[list[str]] = []
        self._results: list[str] = []
        blanks = spell.as_text(spell.string(_WHITE_SPACE))
        self.white_space = self.add(0, blanks, "white_space")
        self.blanks = [f"SUBSTR({self.white_space}, {n + 1}, 1)" for n in range(len(_WHITE_SPACE))]

    @cached_property
    def gap_words(self) -> str:
        """The words for a gap among numbers, between bars. DuckDB is slow to plan many long INs."""
        words = spell.string(f"|{'|'.join(sorted(POSSIBLE_GAPS))}|")
        return self.add(0, spell.as_text(words), "gap_words")

    def add(self, step: int, expression: str, name: str) -> str:
        """Work out a value in this step. The result is the name by which later steps know it."""
        name = next(free for n in count() if (free := name + "_" * n) not in self._taken)
        if step == len(self._steps):
            self._steps.append([])
        self._steps[step].append(f"{expression} AS {name}")
        return name

    def give(self, expression: str, name: str) -> None:
        """Add a column to the query's result."""
        self._results.append(name if expression == name else f"{expression} AS {name}")

    def query(self) -> str:
        """LIMIT keeps a planner from copying a step's expressions into each of their uses."""
        steps = (
            f"  step{n + 1} AS (SELECT{' *,' * bool(n)}\n    {_listed(values)}\n"
            f"    {f'FROM step{n} ' * bool(n)}LIMIT 1)"
            for n, values in enumerate(self._steps)
        )
        results = _listed(self._results or [self.white_space])
        with_steps = ",\n".join(steps)
        return f"WITH\n{with_steps}\n  SELECT\n    {results}\n  FROM step{len(self._steps)} LIMIT 1"


def _listed(values: list[str]) -> str:
    return ",\n    ".join(values)


class Cell:
    """One column's part in the steps. `stored` is its cell as the table has it."""

    def __init__(self, steps: Steps, column: str, number: int) -> None:
        self.steps, self._number, self._next_step = steps, number, count()
        self.stored = self.named("cell", column)
        self.text = spell.as_text(self.stored)
        self.trimmed = f"TRIM({self.text}, {steps.white_space})"

    def named(self, role: str, expression: str) -> str:
        """A name for a value, which may use all the names that this cell has been given."""
        return self.steps.add(next(self._next_step), expression, f"{role}_{self._number}")
