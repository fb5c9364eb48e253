"""SQL that matches a cell with the categories of a column, by `schema.category_key`."""

import string
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from symrules.data.cells import spelling
from symrules.data.cells.conversion import lists_all
from symrules.data.cells.matching import categories_of
from symrules.errors import RuleError, quoted
from symrules.export.sql import values as spell
from symrules.export.sql.dialects import SQL_SERVER
from symrules.export.sql.steps import Cell, Steps
from symrules.export.sql.values import DIGITS
from symrules.language import core
from symrules.program import Program
from symrules.schema import Column, Kind, category_key, character_key, plain_text

# Two columns may hold any letter, but each costs a REPLACE. These are the accented Latin letters,
# Greek and Cyrillic.
_COMMON_LETTERS = (
    *(range(0xC0, 0x180), range(0x1A0, 0x1B1), range(0x218, 0x21C), range(0x1EA0, 0x1EFA)),
    *(range(0x386, 0x3CF), range(0x400, 0x460), range(0x490, 0x492)),
)
_PLAIN_CHARACTERS = f"{string.digits}{string.ascii_letters}-_.,:/@+#"
# LOWER follows Unicode in DuckDB, and the locale in PostgreSQL, so they disagree on these letters.
# Each is replaced first. A replacement with a space matches nothing, since no key has one.
_BEFORE_LOWER = {
    "i": {"I": "i", "İ": character_key("İ")},
    "k": {"\N{KELVIN SIGN}": " k"},
    "ß": {"ẞ": " ß"},
}


@dataclass
class Uses:
    """What the rules ask of a text column. The SQL makes only the distinctions that they need."""

    categories: dict[str, None] = field(default_factory=dict)
    tells_gaps: bool = False  # whether a gap must differ from a category that no rule names
    # If the column is compared with another, the categories of all columns that are.
    compared: Collection[str] | None = None


def text_column(node: core.Node) -> str | None:
    """The name of the text column that a node stands for, if it does."""
    node = core.definition(node)
    return node.name if isinstance(node, core.Column) and node.kind is Kind.TEXT else None


def text_uses(program: Program, nodes: Iterable[core.Node]) -> dict[str, Uses]:
    uses: dict[str, Uses] = defaultdict(Uses)
    compared: set[str] = set()
    for test in nodes:
        if not isinstance(test, core.Compare | core.Member | core.Missing):
            continue
        sides = [*map(core.definition, core.children(test))]
        names = [name for name in map(text_column, sides) if name is not None]
        is_equality = test.comparison == "=" if isinstance(test, core.Compare) else not test.negated
        for name in names:
            named = (str(side.value) for side in sides if isinstance(side, core.Constant))
            uses[name].categories |= dict.fromkeys(named)
            uses[name].tells_gaps |= isinstance(test, core.Missing) or not is_equality
            if len(names) > 1:
                compared.update(program.column(name).categories)
                uses[name].tells_gaps, uses[name].compared = True, compared
    return uses


def read_category(cell: Cell, column: Column, uses: Uses, name: str) -> tuple[str, str]:
    """The cell's category, or its own text if no rule names that; and the name of its key."""
    known = categories_of(column.categories)
    keys = {category: category_key(category) for category in sorted(uses.categories)}
    twins = [category for category in keys if keys[category] not in known.by_key]
    if twins and cell.sql.transpiled_to == SQL_SERVER.transpiled_to:
        raise RuleError(
            f"SQL Server cannot tell {quoted(twins[0])} from another category of "
            f"{quoted(column.name)} that differs only in case or spacing; merge them"
        )
    named = [*keys.values()]
    if uses.compared is not None:
        named = _any_keys(cell, uses.compared)
    key = _key(cell, named, is_compared=uses.compared is not None)
    branches = (
        _absence(cell, column, name) + _gaps(cell, column, uses) + _numbers(cell, column, uses)
    )
    # Twins are not in `by_key`, so only the cell's own text can equal them.
    branches += [
        (f"{cell.sql.exact(key)} = {cell.sql.string(keys[category])}", cell.sql.string(category))
        for category in keys
        if category not in twins
    ]
    return spell.case(branches, cell.text), key


def read_entity(cell: Cell, column: Column, texts: Iterable[str]) -> str:
    """The key by which a cell is joined, or matched with one of the `texts`; NULL for a gap."""
    key = _key(cell, _any_keys(cell, texts), is_compared=True)
    return spell.case(_gaps(cell, column, Uses(tells_gaps=True)), key)


def _any_keys(cell: Cell, texts: Iterable[str]) -> list[str]:
    """Keys with the letters of the `texts`, and those that any other cell is likely to have."""
    # Without steps, so many calls would nest too deeply.
    common = "" if cell.sql.naming == "none" else "".join(map(chr, chain(*_COMMON_LETTERS)))
    return [*_BEFORE_LOWER, *map(category_key, (common, *texts))]


def _key(cell: Cell, keys: list[str], is_compared: bool) -> str:
    """`category_key`, as far as is needed to tell whether it is one of `keys`, or another key."""
    sql = cell.sql
    text = sql.without_white_space(cell.text, cell.steps.white_space)
    if is_compared and sql.naming == "with":
        # Most cells have none of the hundreds of letters, and so can skip their steps.
        text, steps = cell.named("bare", text), Steps(sql, ())
        inner = Cell(steps, text, 0)
        folded = steps.alone(_folded(inner, inner.stored, keys), is_text=True)
        is_plain = f"{sql.ltrim(text, sql.string(_PLAIN_CHARACTERS))} = ''"
        text = spell.case([(is_plain, f"REPLACE({text}, 'I', 'i')")], folded)
    else:
        text = _folded(cell, text, keys)
    if not is_compared and not any(key.lstrip("-").isdigit() for key in keys):
        return cell.named("key", f"LOWER({text})")
    lower = cell.named("lower", f"LOWER({text})")
    digits = sql.ltrim(lower, "'-'")
    ending = sql.rtrim(sql.ltrim(digits, f"'{DIGITS}'"), "'0'")
    without_points = sql.trim(digits, "'.'")
    is_whole = f"{ending} = '.' AND {without_points} = {digits}"
    whole = sql.rtrim(sql.rtrim(lower, "'0'"), "'.'")
    return cell.named("key", spell.case([(is_whole, whole)], lower))


def _folded(cell: Cell, text: str, keys: list[str]) -> str:
    """The text with each letter that matters, and that LOWER may miss, replaced by its key."""
    sql = cell.sql
    for index, (letter, replacement) in enumerate(_replacements(keys).items()):
        if index % sql.nested_calls == sql.nested_calls // 2:
            text = cell.named(f"part{index // sql.nested_calls + 1}", text)
        text = f"REPLACE({text}, {sql.string(letter)}, {sql.string(replacement)})"
    return text


def _replacements(keys: Iterable[str]) -> dict[str, str]:
    """The letters that could be part of a cell with one of these keys, and their own keys."""
    joined = " ".join(keys)
    replacements: dict[str, str] = {}
    for letter, troubles in _BEFORE_LOWER.items():
        if letter in joined:
            replacements |= troubles
    if not joined.isascii():
        replacements |= {letter: key for letter, key in _changed_letters() if key in joined}
    return replacements


@cache
def _changed_letters() -> list[tuple[str, str]]:
    """Every character outside ASCII that is not its own key, but for white space."""
    letters = filter(str.isprintable, map(chr, range(128, sys.maxunicode + 1)))
    return [(letter, key) for letter in letters if (key := character_key(letter)) != letter]


def _absence(cell: Cell, column: Column, name: str) -> list[tuple[str, str]]:
    """SQLite reads the name of a column that its table lacks as a string."""
    is_sqlite = cell.sql.absent_column_is_text
    if (
        not is_sqlite
        or name != cell.sql.identifier(column.name)
        or column.name in column.categories
    ):
        return []
    stop = cell.sql.as_text(cell.sql.stop(cell.text, "no such column"))
    return [(f"{cell.text} = {cell.sql.string(column.name)} AND {is_sqlite}", stop)]


def _gaps(cell: Cell, column: Column, uses: Uses) -> list[tuple[str, str]]:
    """The spellings of a gap, as in a file, where a category of the model outranks them."""
    named = set(map(category_key, uses.categories))
    known = set(map(category_key, column.categories))
    exact = spelling.GAPS.difference(column.categories).union(column.reading.gaps)
    words = spelling.POSSIBLE_GAPS if lists_all(column) and uses.tells_gaps else ()
    spellings = {
        cell.trimmed: [gap for gap in exact if uses.tells_gaps or category_key(gap) in named],
        f"LOWER({cell.trimmed})": [word for word in words if category_key(word) not in known],
    }
    tests = [
        f"{cell.sql.exact(text)} IN {cell.sql.strings(gaps)}"
        for text, gaps in spellings.items()
        if gaps
    ]
    if whole := [f"{code}." for code in column.reading.gaps if code.lstrip("-").isdigit()]:
        without_zeros = cell.sql.rtrim(cell.trimmed, "'0'")
        tests.append(f"{without_zeros} IN {cell.sql.strings(whole)}")  # as in -999.0
    return [(test, "NULL") for test in tests]


def _numbers(cell: Cell, column: Column, uses: Uses) -> list[tuple[str, str]]:
    """A stored number has lost the spelling of a code such as 02 or 1.50."""
    known = categories_of(column.categories)
    branches = []
    for category in () if cell.sql.transpiled_to else sorted(uses.categories):
        number = spelling.readings(category, Kind.NUMBER).get(spelling.POINT)
        code = known.exact[category]
        if number is None or known.find(number) != code:
            continue
        if not number.is_integer() or known.by_key.get(plain_text(number)) != code:
            is_text = cell.sql.is_stored_as_text(cell.stored)
            value = f"CASE WHEN NOT {is_text} THEN {cell.sql.as_double(cell.text)} END"
            branches.append((f"{value} = {cell.sql.number(number)}", cell.sql.string(category)))
    return branches
