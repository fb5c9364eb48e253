"""A bare word after `=` is a value. Where it names a column too, the author must say which."""

from collections.abc import Iterable

from symrules.errors import RuleError, notice, quoted
from symrules.language.printer import print_expression
from symrules.language.words import backticked
from symrules.program import Program


def refuse_ambiguous_words(program: Program, columns: Iterable[str]) -> None:
    """`columns` are those of the rule file, or those of a table that it is about to read."""
    if not program.bare_words:
        return
    for word in columns:
        test = program.bare_words.get(word)
        if test is None or word == program.target.name:
            continue
        start = f"{print_expression(test.left)} {test.comparison}"
        message = (
            f"{quoted(word)} may be a column or a value; write {start} {backticked(word)} "
            f"for the column, or {start} {quoted(word)} for the value"
        )
        if program.file.format > 1:
            raise RuleError(message, test.right.at)
        # Files of the first format must go on deciding as they did.
        notice(f"{test.right.at}: {message}, which is how format 1 reads it")
