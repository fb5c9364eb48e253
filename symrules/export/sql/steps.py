"""A query that works values out of one row's cells, in named steps.

Naming each value once keeps the SQL short, and within the nesting that SQLite can parse.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count
from typing import NamedTuple

from symrules.data.cells.spelling import POSSIBLE_GAPS
from symrules.export.sql.dialects import Dialect

# After an apostrophe in a comment, DuckDB would turn a no-break space in a string into a space.
_READING = "/* The rest reads each cell as symrules does, from a column of any type. */"
# The types of a JSON_TABLE's columns. Bytes compare exactly, whatever the collation.
_TEXT, _BYTES, _NUMBER = "LONGTEXT CHARACTER SET utf8mb4", "LONGBLOB", "DOUBLE"


class _Value(NamedTuple):
    expression: str
    name: str
    type: str


class Steps:
    """The steps of all columns, then their values, and then a step for each score.

    `taken` has the names that the table's own columns have. In a dialect that cannot name a
    value, each method returns the expression in place of a name.
    """

    def __init__(self, dialect: Dialect, taken: Iterable[str]) -> None:
        self.dialect = dialect
        self._taken = {name.lower() for name in taken}
        self._steps: list[list[_Value]] = []
        self._results: list[_Value] = []
        self._scores: list[_Value] = []
        self._views: dict[str, Callable[[], str]] = {}
        self.white_space = self.add(0, dialect.white_space, "white_space")

    @cached_property
    def gap_words(self) -> str:
        """The words for a gap among numbers, between bars. DuckDB is slow to plan many long INs."""
        words = self.dialect.string(f"|{'|'.join(sorted(POSSIBLE_GAPS))}|")
        return self.add(0, self.dialect.as_text(words), "gap_words")

    def free(self, name: str) -> str:
        """The name, lengthened until no column has it."""
        return next(free for n in count() if (free := name + "_" * n).lower() not in self._taken)

    def reserve(self, names: Iterable[str]) -> None:
        self._taken.update(name.lower() for name in names)

    def unique(self, name: str) -> str:
        """A free name, which is then taken."""
        self.reserve([name := self.free(name)])
        return name

    def view(self, name: str, select: Callable[[], str]) -> None:
        """Define a table at the top, out of the way of the rules. It is written last."""
        self._views[name] = select

    def add(self, step: int, expression: str, name: str) -> str:
        """Work out a value in this step. The result is the name by which later steps know it."""
        if step == len(self._steps):
            self._steps.append([])
        return self._named(self._steps[step], _Value(expression, self.free(name), _TEXT))

    def give(self, expression: str, name: str, is_text: bool = False) -> str:
        """Hand the rules a value. `name` is spelled as SQL already."""
        return self._named(self._results, _Value(expression, name, _BYTES if is_text else _NUMBER))

    def derive(self, expression: str, name: str) -> str:
        """Work out a number from the values given, and from the numbers derived before it."""
        value = _Value(f"({expression})", self.dialect.identifier(self.unique(name)), _NUMBER)
        return self._named(self._scores, value)

    def _named(self, step: list[_Value], value: _Value) -> str:
        step.append(value)
        return value.expression if self.dialect.naming == "none" else value.name

    def around(self, expression: str) -> str:
        """The expression, with all the steps that it needs."""
        if self.dialect.naming == "none":
            return expression
        is_json = self.dialect.naming == "json"
        source = self._json_tables() if is_json else f"{self._subquery()} AS cells"
        defined = (
            f"  {name} AS {self.dialect.view(select())}" for name, select in self._views.items()
        )
        views = "WITH\n{}\n".format(",\n".join(defined)) if self._views else ""
        return f"({views}SELECT {expression}\n{_READING}\nFROM {source})"

    def alone(self, expression: str, is_text: bool) -> str:
        """One value with its steps, in as few levels of nesting as can be."""
        name = self.give(expression, "result", is_text)
        if self.dialect.naming == "json":
            return f"(SELECT {name} FROM {self._json_tables()})"
        return self._subquery() if self.dialect.naming == "with" else expression

    def _subquery(self) -> str:
        """LIMIT keeps a planner from copying a step's expressions into each of their uses."""
        results = self._results or [_Value(self.white_space, self.white_space, _TEXT)]
        selects = [
            f"SELECT{' *,' * (n > 0 and step is not results)}\n    {_listed(step)}"
            for n, step in enumerate([*self._steps, results, *([s] for s in self._scores)])
        ]
        steps = ",\n".join(
            f"  step{n + 1} AS ({select}\n    {f'FROM step{n} ' * bool(n)}LIMIT 1)"
            for n, select in enumerate(selects[:-1])
        )
        return f"(WITH\n{steps}\n  {selects[-1]}\n  FROM step{len(selects) - 1} LIMIT 1)"

    def _json_tables(self) -> str:
        """MariaDB lets no subquery in FROM see the row outside, but a JSON_TABLE may."""
        tables: list[str] = []
        for step in filter(None, [*self._steps, self._results, *([s] for s in self._scores)]):
            values = ",\n    ".join(value.expression for value in step)
            columns = ",\n    ".join(f"{v.name} {v.type} PATH '$[{n}]'" for n, v in enumerate(step))
            table = f"JSON_TABLE(JSON_ARRAY(\n    {values}\n  ), '$' COLUMNS (\n    {columns}))"
            tables.append(f"{table} AS step{len(tables) + 1}")
        return ",\n  ".join(tables)


def _listed(step: list[_Value]) -> str:
    return ",\n    ".join(name if text == name else f"{text} AS {name}" for text, name, _ in step)


class Cell:
    """One column's part in the steps. `stored` is its cell as the table has it."""

    def __init__(self, steps: Steps, column: str, number: int) -> None:
        self.steps, self.sql = steps, steps.dialect
        self._number, self._next_step = number, count(1)
        # JSON would lose the cell's type.
        is_named = self.sql.naming == "with"
        self.stored = steps.add(0, column, f"cell_{number}") if is_named else column
        self.text = self.sql.as_text(self.stored)
        self.trimmed = self.sql.trim(self.text, steps.white_space)

    def named(self, role: str, expression: str) -> str:
        """A name for a value, which may use all the names that this cell has been given."""
        return self.steps.add(next(self._next_step), expression, f"{role}_{self._number}")
