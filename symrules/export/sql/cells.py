"""SQL that reads a number, a Boolean or a date from a column of any type, as `conform` does.

Text in any but the plain spelling stops the query, since SQLite would take 1.677,50 for 1.677.
"""

import math

from symrules.data.cells import spelling
from symrules.data.cells.conversion import TRUTH_WORDS
from symrules.export.sql import values as spell
from symrules.export.sql.dialects import LARGEST
from symrules.export.sql.steps import Cell
from symrules.export.sql.values import DIGITS
from symrules.schema import MILLISECONDS_PER_DAY, Column, Kind

_EPOCH = "'1970-01-01 00:00:00+00'"
_MIDNIGHT = "'00:00:00.000'"


def read_value(cell: Cell, column: Column, truth: tuple[str, str]) -> str:
    """A column that is not text. A date is its days since 1970 in UTC, as in `schema.to_days`."""
    if cell.sql.transpiled_to:
        value = _typed_value(cell, column)
    elif column.kind is Kind.BOOLEAN:
        value = _boolean(cell, column, truth)
    elif column.kind is Kind.DATE:
        value = _portable_date(cell, column) if cell.sql.is_portable else _date(cell, column)
    else:
        value = _number(cell, column)
    for code in spelling.gap_values(column) if column.kind.is_ordered else ():
        value = f"NULLIF({value}, {cell.sql.number(float(code))})"
    return value


def _typed_value(cell: Cell, column: Column) -> str:
    sql = cell.sql
    if column.kind is Kind.BOOLEAN:
        return sql.as_boolean(cell.stored)
    if column.kind is Kind.DATE:
        assert sql.milliseconds
        since = sql.milliseconds(f"CAST({cell.stored} AS TIMESTAMP)")
        return f"({sql.as_double(since)} / {MILLISECONDS_PER_DAY})"
    return sql.without_nan(sql.as_double(cell.stored))


def _number(cell: Cell, column: Column) -> str:
    sql, word = cell.sql, _word(cell)
    branches = [(_is_gap(cell, word, column), "NULL")]
    stop = sql.stop(word, "not a plain number")
    # The casts of DuckDB and PostgreSQL read infinity, and stop at other text by themselves.
    if (sql.is_portable or sql.is_number) and sql.infinity != LARGEST:
        branches.append((f"{word} IN ('inf', 'infinity')", sql.number(math.inf)))
        branches.append((f"{word} IN ('-inf', '-infinity')", sql.number(-math.inf)))
    if sql.is_portable:
        branches.append((_is_no_number(cell, word), f"{sql.as_double(word)} + {stop}"))
    elif sql.is_number:
        branches.append((f"NOT {sql.is_number(word)}", stop))
    if column.reading.convention == spelling.COMMA:
        has_point = f"REPLACE({word}, '.', '') <> {word}"
        may_be_thousands = f"{has_point} AND {sql.is_stored_as_text(cell.stored)}"
        branches.append((may_be_thousands, sql.stop(word, "the point may mark thousands")))
    # A stored number is taken as it is, since its text may have fewer digits.
    branches.append((f"{sql.exact(word)} <> LOWER({cell.text})", sql.as_double(word)))
    return spell.case(branches, sql.as_double(cell.stored))


def _is_no_number(cell: Cell, word: str) -> str:
    marks = cell.named("marks", f"TRIM(LTRIM({word}, '+-'), '{DIGITS}')")
    exponent = f"LTRIM({marks}, '.{DIGITS}') IN ('e', 'e+', 'e-') AND TRIM({word}, 'e') = {word}"
    return f"{marks} NOT IN ('', '.') AND NOT ({exponent})"


def _boolean(cell: Cell, column: Column, truth: tuple[str, str]) -> str:
    word = _word(cell)
    branches = [(_is_gap(cell, word, column), "NULL")]
    for value in (True, False):
        words = (text for text, meaning in TRUTH_WORDS.items() if meaning is value)
        branches.append((f"{cell.sql.exact(word)} IN {cell.sql.strings(words)}", truth[value]))
    return spell.case(branches, f"0 = {cell.sql.stop(word, 'not true or false')}")


def _date(cell: Cell, column: Column) -> str:
    """The zone is taken off by hand, since the databases read it in the session's own."""
    sql = cell.sql
    assert sql.milliseconds
    iso = (sql.as_iso_text or sql.as_text)(cell.stored)
    word = cell.named("word", f"LOWER({sql.trim(iso, cell.steps.white_space)})")
    zone = _zone(cell, word)
    local = f"UPPER(SUBSTR(SUBSTR({word}, 1, LENGTH({word}) - LENGTH({zone})), 1, 23))"
    sign = sql.exact(f"SUBSTR({zone}, 1, 1)")
    is_iso = f"{word} LIKE '____-__-__%' AND {sign} IN ('', 'z', '+', '-')"
    since = f"{sql.milliseconds(local)}\n        - {_seconds_ahead(cell, zone)} * 1000"
    stop = sql.stop(word, "not an ISO date")
    days = f"COALESCE(({since}) / {MILLISECONDS_PER_DAY}, {stop})"
    return spell.case([(_is_gap(cell, word, column), "NULL"), (is_iso, days)], stop)


def _zone(cell: Cell, text: str) -> str:
    return cell.named("zone", cell.sql.ltrim(f"SUBSTR({text}, 12)", f"'{DIGITS}:.'"))


def _seconds_ahead(cell: Cell, zone: str) -> str:
    digits = cell.sql.concat(f"REPLACE(SUBSTR({zone}, 2), ':', '')", "'000000'")
    offset = cell.named("offset", digits)
    hours, minutes, seconds = (cell.sql.as_double(f"SUBSTR({offset}, {n}, 2)") for n in (1, 3, 5))
    sign = f"CASE SUBSTR({zone}, 1, 1) WHEN '-' THEN -1 ELSE 1 END"
    return f"{sign} * (({hours} * 60 + {minutes}) * 60 + {seconds})"


def _portable_date(cell: Cell, column: Column) -> str:
    """The databases share no date function, so this counts from the digits of the ISO spelling."""
    word, moment = _word(cell), _styled_moment(cell)
    time_alone = f"'1970-01-01 ' || {cell.sql.as_text(f'CAST({moment} AS TIME)')}"
    days_apart = f"COALESCE(CAST({moment} AS DATE) - CAST({_EPOCH} AS DATE), 0)"
    spelled = spell.case([(_is_gap(cell, word, column), "NULL")], f"COALESCE({time_alone}, {word})")
    text = cell.named("text", spelled)
    zone = _zone(cell, text)
    iso = _full_spelling(cell, text, zone)

    def field(start: int, size: int = 2) -> str:
        return cell.sql.as_double(f"SUBSTR({iso}, {start}, {size})")

    # Years start in March, which puts leap days last.
    month = cell.named("month", f"{field(6)} + CASE WHEN {field(6)} < 3 THEN 9 ELSE -3 END")
    year = cell.named("year", f"{field(1, 4)} - CASE WHEN {month} > 9 THEN 1 ELSE 0 END")
    leap_days = f"{_quotient(year, 4)} - {_quotient(year, 100)} + {_quotient(year, 400)}"
    days = f"365 * {year} + {leap_days} + {_quotient(f'(153 * {month} + 2)', 5)} + {field(9)}"
    clock = f"({field(12)} * 60 + {field(15)}) * 60 + {field(18)}"
    # The sum is in whole milliseconds, and so exact.
    milliseconds = (
        f"({days} - 719469\n      + {days_apart}) * {MILLISECONDS_PER_DAY}\n"
        f"      + ({clock}\n      - {_seconds_ahead(cell, zone)}) * 1000 + {field(21, 3)}"
    )
    return f"({milliseconds}) / {MILLISECONDS_PER_DAY}"


def _styled_moment(cell: Cell) -> str:
    """The cell as a timestamp in UTC if PostgreSQL's DateStyle hides its ISO spelling, else NULL.

    How the epoch is spelled in the column's type shows the style, and whether there is a zone.
    """
    stored, zoned_epoch = cell.stored, f"CAST({_EPOCH} AS TIMESTAMPTZ)"
    epoch = cell.named("epoch", cell.sql.as_text(f"COALESCE(NULLIF({stored}, {stored}), {_EPOCH})"))
    in_utc = f"CAST({_EPOCH} AS TIMESTAMP) + (CAST({stored} AS TIMESTAMPTZ) - {zoned_epoch})"
    branches = [
        (f"SUBSTR({epoch}, 1, 2) = '19'", "NULL"),
        (f"{epoch} = {cell.sql.as_text(zoned_epoch)}", in_utc),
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
    stop = cell.sql.as_text(cell.sql.stop(text, "not an ISO date"))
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
    sql = cell.sql
    is_word = sql.contains(cell.steps.gap_words, sql.concat("'|'", word, "'|'"))
    tests = [f"{sql.exact(word)} = LOWER({sql.string(code)})" for code in codes]
    return " OR ".join([is_word, *tests])
