"""What differs between databases. The defaults are the text that three of them share."""

import math
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from symrules.errors import RuleError, quoted
from symrules.export.sql.values import enclosed, finite
from symrules.schema import WHITE_SPACE

Template = Callable[..., str]

# A return goes just before the line feed, where a terminal shows it harmlessly.
_BLANKS = "".join(sorted(WHITE_SPACE, key=lambda blank: (blank in "\r\n", blank == "\n")))
_BLANK_CODES = [*map(ord, _BLANKS)]
LARGEST = f"{sys.float_info.max:.17g}"


def _string(text: str) -> str:
    return enclosed(text, "'")


def _mysql_string(text: str) -> str:
    """A backslash goes in hexadecimal, since what it means depends on the session's sql_mode."""
    parts = [
        f"_utf8mb4 X'{part.encode().hex()}'"
        if index % 2
        else "_utf8mb4" * (not part.isascii()) + _string(part)
        for index, part in enumerate(re.split(r"([\\\x01-\x1f\xa0]+)", text))
        if part or not text
    ]
    return f"CONCAT({', '.join(parts)})" if parts[1:] else parts[0]


def _without(text: str, blanks: Iterable[str]) -> str:
    return reduce(lambda inner, blank: f"REPLACE({inner}, {blank}, '')", blanks, text)


def _is_stored_as_text(cell: str) -> str:
    """DuckDB and PostgreSQL give '00' the column's type.

    SQLite ranks all numbers below all text, once COALESCE keeps it from converting one side.
    """
    zero = f"CAST(COALESCE(NULLIF({cell}, {cell}), '00') AS TEXT)"
    ranks_as_text = f"COALESCE({cell}, NULL) >= ' 0' OR CAST({cell} AS TEXT) < ' 0'"
    return f"({zero} = '00' AND ({ranks_as_text}))"


@dataclass(frozen=True)
class Dialect:
    """Each template takes pieces of SQL, and gives SQL."""

    heading: str = "For SQLite, DuckDB and PostgreSQL. MySQL and MariaDB refuse it."
    # How a value is worked out once and named: in a WITH, in a JSON_TABLE, or not at all.
    naming: Literal["with", "json", "none"] = "with"
    # The name that sqlglot has for a dialect which it writes. Columns then have proper types.
    transpiled_to: str | None = None
    quote: str = '"'
    string: Callable[[str], str] = _string
    truth: tuple[str, str] = ("FALSE", "TRUE")
    # SQLite reads the first spelling as 0, and PostgreSQL never reaches the second.
    infinity: str = "COALESCE(NULLIF(CAST('Infinity' AS DOUBLE PRECISION), 0), 9e999)"
    # More makes fewer steps, but SQLite parses only some 25 calls inside one another.
    nested_calls: int = 10
    # Whether keys must also be equal as they are stored, which lets a table's indexes serve.
    has_exact_keys: bool = False
    view: Template = "MATERIALIZED ({})".format  # of a related table, worked out once
    looks_up_in_json: bool = False  # where the database neither hashes nor indexes such a view
    absent_column_is_text: str | None = "CAST('1970-01-01' AS DATE) < '1970-01-01'"

    as_double: Template = "CAST({} AS DOUBLE PRECISION)".format
    as_integer: Template = "CAST({} AS BIGINT)".format
    as_boolean: Template = "CAST({} AS BOOLEAN)".format
    # MySQL and MariaDB refuse this cast. They must, since to them a quoted name is a string.
    as_text: Template = "CAST({} AS TEXT)".format
    as_iso_text: Template | None = None  # where the text of a date follows the session's style
    exact: Template = str  # text that compares by its characters, whatever its collation
    is_stored_as_text: Template = _is_stored_as_text
    fails: Template = "NOT COALESCE({}, {})".format  # of a test and of false
    clip: Template = "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END".format

    concat: Template = lambda *parts: " || ".join(parts)
    trim: Template = "TRIM({}, {})".format
    ltrim: Template = "LTRIM({}, {})".format
    rtrim: Template = "RTRIM({}, {})".format
    contains: Template = "REPLACE({0}, {1}, '') <> {0}".format
    # The three databases share no escape, so these are written as they are.
    white_space: str = f"CAST({_string(_BLANKS)} AS TEXT)"
    without_white_space: Template = lambda text, blanks: _without(
        text, (f"SUBSTR({blanks}, {n + 1}, 1)" for n in range(len(_BLANKS)))
    )

    is_number: Template | None = None  # where a cast lets other text pass
    without_nan: Template = str  # of a column that is known to hold numbers
    milliseconds: Template | None = None  # since 1970, of a date and time without a zone
    # A number that stops the query, unless the text is NULL. The three databases share no way to
    # raise an error but an overflow. It depends on a cell, so that no planner works it out early.
    stop: Template = (
        "ABS(-9223372036854775807 - LENGTH(SUBSTR({} || '.', 1, 1))) /* stop: {} */".format
    )

    @property
    def is_portable(self) -> bool:
        return self.heading == Dialect.heading

    def identifier(self, name: str) -> str:
        if not name:
            raise RuleError("SQL cannot name a column whose name is empty; rename the column")
        return enclosed(name, self.quote)

    def strings(self, texts: Iterable[str]) -> str:
        """The list after IN."""
        return f"({', '.join(map(self.string, sorted(texts)))})"

    def number(self, value: float) -> str:
        return "-" * (value < 0) + self.infinity if math.isinf(value) else finite(value)


PORTABLE = Dialect()
SQLITE = Dialect(
    heading="For SQLite.",
    infinity="9e999",
    absent_column_is_text="1",
    as_double="CAST({} AS REAL)".format,
    is_stored_as_text="TYPEOF({}) = 'text'".format,
    clip="MIN(MAX({}, {}), {})".format,
    contains="INSTR({}, {}) > 0".format,
    white_space=f"CHAR({', '.join(map(str, _BLANK_CODES))})",
    without_white_space=lambda text, _: _without(text, map("CHAR({})".format, _BLANK_CODES)),
    # The comparison turns text into a number only if all of it is one.
    is_number="CAST({0} AS NUMERIC) = {0}".format,
    milliseconds="ROUND((JULIANDAY({}) - 2440587.5) * 86400000)".format,
    stop="JSON_EXTRACT('0', '{1}: ' || {0})".format,
)
DUCKDB = Dialect(
    heading="For DuckDB.",
    infinity="CAST('Infinity' AS DOUBLE)",
    nested_calls=50,
    absent_column_is_text=None,
    as_double="CAST({} AS DOUBLE)".format,
    clip="LEAST(GREATEST({}, {}), {})".format,
    contains="STRPOS({}, {}) > 0".format,
    white_space=" || ".join(map("CHR({})".format, _BLANK_CODES)),
    without_white_space="TRANSLATE({}, {}, '')".format,
    milliseconds="EPOCH_MS(CAST({} AS TIMESTAMP))".format,
    stop="ERROR('{1}: ' || {0})".format,
)
POSTGRESQL = replace(
    DUCKDB,
    heading="For PostgreSQL.",
    looks_up_in_json=True,
    infinity="CAST('Infinity' AS FLOAT8)",
    as_double="CAST({} AS FLOAT8)".format,
    as_iso_text="(TO_JSON({}) #>> '{{}}')".format,
    milliseconds="ROUND(EXTRACT(EPOCH FROM CAST({} AS TIMESTAMP)) * 1000)".format,
    stop="CAST('{1}: ' || {0} AS INTEGER)".format,
)
MYSQL = replace(
    DUCKDB,
    heading="For MySQL and MariaDB.",
    naming="json",
    view="({} LIMIT 18446744073709551615)".format,
    quote="`",
    string=_mysql_string,
    infinity=LARGEST,
    as_integer="CAST({} AS SIGNED)".format,
    as_text="CONVERT({} USING utf8mb4)".format,
    exact="CAST({} AS BINARY)".format,
    is_stored_as_text="CHARSET({}) <> 'binary'".format,
    concat=lambda *parts: f"CONCAT({', '.join(parts)})",
    trim="REGEXP_REPLACE({0}, CONCAT('^[', {1}, ']+|[', {1}, ']+$'), '')".format,
    ltrim="REGEXP_REPLACE({}, CONCAT('^[', {}, ']+'), '')".format,
    rtrim="REGEXP_REPLACE({}, CONCAT('[', {}, ']+$'), '')".format,
    contains="INSTR(CAST({} AS BINARY), {}) > 0".format,
    white_space=f"_utf8mb4 X'{_BLANKS.encode().hex()}'",
    without_white_space="REGEXP_REPLACE({}, CONCAT('[', {}, ']'), '')".format,
    is_number="{} REGEXP '^[-+]?([0-9]+[.]?|[.][0-9])[0-9]*(e[-+]?[0-9]+)?$'".format,
    milliseconds="TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {}) DIV 1000".format,
    stop="EXP(710 + LENGTH(CONCAT('{1}', {0})))".format,
)


def _warehouse(title: str, transpiled_to: str) -> Dialect:
    """Written for DuckDB, and then transpiled. It is a bare CASE, which all of them can run."""
    return replace(
        DUCKDB,
        heading=f"For {title}, through sqlglot. Untested on a server.",
        naming="none",
        transpiled_to=transpiled_to,
        white_space=_string(_BLANKS),
        without_nan="NULLIF({}, CAST('NaN' AS DOUBLE))".format,
        milliseconds="DATE_DIFF('millisecond', TIMESTAMP '1970-01-01', {})".format,
    )


SQL_SERVER = replace(
    _warehouse("SQL Server", "tsql"),
    truth=("0", "1"),
    as_boolean="CAST({} AS INTEGER)".format,
    infinity=LARGEST,
    fails="CASE WHEN {} THEN 1 ELSE 0 END = 0".format,
    without_white_space=lambda text, _: _without(text, map(_string, _BLANKS)),
    without_nan=str,
)
DIALECTS = {
    "sqlite": SQLITE,
    "duckdb": DUCKDB,
    "postgresql": POSTGRESQL,
    "mysql": MYSQL,
    "spark": _warehouse("Spark", "spark"),
    "snowflake": _warehouse("Snowflake", "snowflake"),
    "bigquery": replace(
        _warehouse("BigQuery", "bigquery"),
        without_nan="CASE WHEN NOT ISNAN({0}) THEN {0} END".format,
    ),
    "sqlserver": SQL_SERVER,
}
_OTHER_NAMES = {"postgres": "postgresql", "mariadb": "mysql", "tsql": "sqlserver"}


def with_exact_keys(dialect: Dialect) -> Dialect:
    """The dialect with joins that a table's indexes can serve."""
    view = "({})" if dialect.naming == "json" else "NOT MATERIALIZED ({})"
    return replace(dialect, has_exact_keys=True, view=view.format, looks_up_in_json=False)


def dialect_named(name: str | None) -> Dialect:
    if name is None:
        return PORTABLE
    key = str(name).lower()
    if dialect := DIALECTS.get(_OTHER_NAMES.get(key, key)):
        return dialect
    raise RuleError(f"there is no SQL dialect {quoted(key)}; use one of {', '.join(DIALECTS)}")
