"""SQL that reads a number, a Boolean or a date from a column of any type, as `conform` does.

Text in any but the plain spelling stops the query, since SQLite would take 1.677,50 for 1.677.
"""

import math

from symrules.data.cells import spelling
from symrules.data.cells.conversion import TRUTH_WORDS
from symrules.export.sql import values as spell
from symrules.export.sql.steps import Cell
from symrules.export.sql.values import DIGITS, as_double, as_text
from symrules.schema import MILLISECONDS_PER_DAY, Column, Kind

_EPOCH = "'1970-01-01 00:00:00+00'"
_MIDNIGHT = "'00:00:00.000'"


def read_number(cell: Cell, column: Column) -> str:
    word = _word(cell)
    marks = cell.named("marks", f"TRIM(LTRIM({word}, '+-'), '{DIGITS}')")
    exponent = f"LTRIM({marks}, '.{DIGITS}') IN ('e', 'e+', 'e-') AND TRIM({word}, 'e') = {word}"
    # DuckDB and PostgreSQL stop at the cast already, and name the cell.
    stop = f"{as_double(word)} + {spell.stop(word, 'not a plain number')}"
    branches = [
        (_is_gap(cell, word, column), "NULL"),
        (f"{word} IN ('inf', 'infinity')", spell.number(math.inf)),
        (f"{word} IN ('-inf', '-infinity')", spell.number(-math.inf)),
        (f"{marks} NOT IN ('', '.') AND NOT ({exponent})", stop),
    ]
    if column.reading.convention == spelling.COMMA:
        has_point = f"REPLACE({word}, '.', '') <> {word}"
        may_be_thousands = f"{has_point} AND {spell.is_stored_as_text(cell.stored)}"
        branches.append((may_be_thousands, spell.stop(word, "the point may mark thousands")))
    # A stored number is taken as it is, since its text may have fewer digits.
    branches.append((f"{word} <> LOWER({cell.text})", as_double(word)))
    return _without_codes(spell.case(branches, as_double(cell.stored)), column)


def read_boolean(cell: Cell, column: Column, truth: tuple[str, str]) -> str:
    word = _word(cell)
    branches = [(_is_gap(cell, word, column), "NULL")]
    for value in (True, False):
        words = (text for text, meaning in TRUTH_WORDS.items() if meaning is value)
        branches.append((f"{word} IN {spell.strings(words)}", truth[value]))
    return spell.case(branches, f"0 = {spell.stop(word, 'not true or false')}")


def read_date(cell: Cell, column: Column) -> str:
    """Days since 1970 in UTC, as `schema.to_days` gives them.

    The databases share no date function, so this counts from the digits of the ISO spelling.
    """
    word, moment = _word(cell), _styled_moment(cell)
    time_alone = f"'1970-01-01 ' || {as_text(f'CAST({moment} AS TIME)')}"
    days_apart = f"COALESCE(CAST({moment} AS DATE) - CAST({_EPOCH} AS DATE), 0)"
    spelled = spell.case([(_is_gap(cell, word, column), "NULL")], f"COALESCE({time_alone}, {word})")
    text = cell.named("text", spelled)
    zone = cell.named("zone", f"LTRIM(SUBSTR({text}, 12), '{DIGITS}:.')")
    iso = _full_spelling(cell, text, zone)

    def field(start: int, size: int = 2, of: str = iso) -> str:
        return as_double(f"SUBSTR({of}, {start}, {size})")

    # Years start in March, which puts leap days last.
    month = cell.named("month", f"{field(6)} + CASE WHEN {field(6)} < 3 THEN 9 ELSE -3 END")
    year = cell.named("year", f"{field(1, 4)} - CASE WHEN {month} > 9 THEN 1 ELSE 0 END")
    leap_days = f"{_quotient(year, 4)} - {_quotient(year, 100)} + {_quotient(year, 400)}"
    days = f"365 * {year} + {leap_days} + {_quotient(f'(153 * {month} + 2)', 5)} + {field(9)}"
    offset = cell.named("offset", f"REPLACE(SUBSTR({zone}, 2), ':', '') || '000000'")
    ahead = f"CASE SUBSTR({zone}, 1, 1) WHEN '-' THEN -1 ELSE 1 END"
    clock = f"({field(12)} * 60 + {field(15)}) * 60 + {field(18)}"
    shift = f"({field(1, of=offset)} * 60 + {field(3, of=offset)}) * 60 + {field(5, of=offset)}"
    # The sum is in whole milliseconds, and so exact.
    milliseconds = (
        f"({days} - 719469\n      + {days_apart}) * {MILLISECONDS_PER_DAY}\n"
        f"      + ({clock}\n      - {ahead} * ({shift})) * 1000 + {field(21, 3)}"
    )
    return _without_codes(f"({milliseconds}) / {MILLISECONDS_PER_DAY}", column)


def _styled_moment(cell: Cell) -> str:
    """The cell as a timestamp in UTC if PostgreSQL's DateStyle hides its ISO spelling, else NULL.

    How the epoch is spelled in the column's type shows the style, and whether there is a zone.
    """
    stored, zoned_epoch = cell.stored, f"CAST({_EPOCH} AS TIMESTAMPTZ)"
    epoch = cell.named("epoch", as_text(f"COALESCE(NULLIF({stored}, {stored}), {_EPOCH})"))
    in_utc = f"CAST({_EPOCH} AS TIMESTAMP) + (CAST({stored} AS TIMESTAMPTZ) - {zoned_epoch})"
    branches = [
        (f"SUBSTR({epoch}, 1, 2) = '19'", "NULL"),
        (f"{epoch} = {as_text(zoned_epoch)}", in_utc),
    ]
    return cell.named("styled", spell.case(branches, f"CAST({stored} AS TIMESTAMP)"))


def _full_spelling(cell: Cell, text: str, zone: str) -> str:
    """The text without its zone, and with a time down to the millisecond."""
    clock = cell.named("clock", f"SUBSTR({text}, 12, LENGTH(SUBSTR({text}, 12)) - LENGTH({zone}))")
    padded = f"SUBSTR({text} || ' ', 1, 11) || {clock} || SUBSTR({_MIDNIGHT}, LENGTH({clock}) + 1)"
    full = cell.named("full", padded)
    marks = " || ".join(f"SUBSTR({full}, {position}, 1)" for position in (5, 8, 11, 14, 17, 20))
    is_iso = "\n        AND ".join(
        [
            f"{marks} IN ('-- ::.', '--t::.')",
            f"LTRIM({text}, '{DIGITS}-t :.+') IN ('', 'z')",
            f"SUBSTR({full}, 6, 2) BETWEEN '01' AND '12'",
            f"SUBSTR({full}, 9, 2) BETWEEN '01' AND '31'",
            f"SUBSTR({zone}, 1, 1) IN ('', 'z', '+', '-')",
        ]
    )
    stop = as_text(spell.stop(text, "not an ISO date"))
    return cell.named("iso", spell.case([(is_iso, full)], stop))


def _quotient(whole: str, divisor: int) -> str:
    """Rounded down, without FLOOR, which some builds of SQLite lack."""
    return f"ROUND({whole} / {divisor}e0 - 0.499e0)"


def _word(cell: Cell) -> str:
    return cell.named("word", f"LOWER({cell.trimmed})")


def _is_gap(cell: Cell, word: str, column: Column) -> str:
    """The words include NaN, which DuckDB and PostgreSQL store, and rank above every number."""
    codes = [
        code
        for code in column.reading.gaps
        if not (column.kind.is_ordered and spelling.readings(code, column.kind))
    ]
    if column.kind is Kind.NUMBER:
        # A four-byte float does not equal a code such as -99.9, but is spelled like it.
        codes += (str(code) for code in spelling.gap_values(column) if float(code) % 1)
    words = cell.steps.gap_words
    tests = [f"{word} = LOWER({spell.string(code)})" for code in codes]
    return " OR ".join([f"REPLACE({words}, '|' || {word} || '|', '') <> {words}", *tests])


def _without_codes(value: str, column: Column) -> str:
    for code in spelling.gap_values(column):
        value = f"NULLIF({value}, {spell.number(float(code))})"
    return value
