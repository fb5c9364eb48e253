"""A comment that declares the target and the columns, so that exported SQL can be imported."""

import re

from symrules.data.cells.spelling import TRUTH
from symrules.errors import RuleError
from symrules.language.parser import parse_file
from symrules.language.printer import print_statement
from symrules.program import Program
from symrules.rules import Declaration
from symrules.schema import Column, Target

_OPENING = "/* For symrules import:\n"
# What could end a comment, or what DuckDB or a driver acts on even inside one.
_UNSAFE = re.compile(r"""[\\*'"$%?;]|-(?=-)""")
_ESCAPE = re.compile(r"\\x([0-9a-f]{2})")


def write_declarations(program: Program) -> str:
    read = program.names_under(program.expressions)
    # A column called true or false changes how the SQL spells Booleans, even if no rule reads it.
    columns = (program.column(n) for n in program.columns if n in read or n.lower() in TRUTH)
    subjects: list[Column | Target] = [program.target, *columns]
    text = "\n".join(print_statement(Declaration(each), "") for each in subjects)
    escaped = _UNSAFE.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
    return f"{_OPENING}{escaped} */\n"


def read_declarations(sql: str) -> tuple[Column | Target, ...]:
    """What the comment declares; nothing if there is none."""
    _, opening, rest = sql.replace("\r\n", "\n").rpartition(_OPENING)
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), rest.partition("*/")[0])
    try:
        return parse_file(text).declared if opening else ()
    except RuleError as error:
        raise RuleError(f"the comment for symrules import is damaged: {error.message}") from None
