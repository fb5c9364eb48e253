"""The text that is imported, and places in it."""

from bisect import bisect_right
from itertools import accumulate

from symrules.errors import Position, RuleError

# Reading takes a few seconds for each megabyte, so more would seem to hang.
MAX_LENGTH = 4_000_000


class SourceText:
    """A text and the `name` that errors call it by."""

    def __init__(self, text: str, name: str) -> None:
        if not isinstance(text, str):
            raise RuleError(f"give the text itself, not a {type(text).__name__}")
        if len(text) > MAX_LENGTH:
            raise RuleError(f"{name} is longer than the limit of {MAX_LENGTH:,} characters")
        self.text, self.name = text.removeprefix("\ufeff"), name
        self.lines = self.text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]
        try:
            self.text.encode()
        except UnicodeEncodeError as error:
            raise RuleError("this is half a character; delete it", self.at(error.start)) from None

    def position(self, line: int, column: int = 1) -> Position:
        return Position(self.name, line, column, self.lines[line - 1])

    def at(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset)
        return self.position(line, offset - self._starts[line - 1] + 1)
