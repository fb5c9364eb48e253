"""From DuckDB's SQL to that of a warehouse, through sqlglot."""

import sys

from sqlglot import ErrorLevel, exp, parse_one
from sqlglot.errors import SqlglotError

from symrules.errors import RuleError

# sqlglot's parser goes down through some 25 calls for each level of nesting.
_PARSER_CALLS = 6000
_LINE_WIDTH = 400  # Narrower would put each word of a list on a line of its own.
# SQL Server's plain text keeps only one code page. Its FLOAT is a double too, but few know it.
_SQL_SERVER_TYPES = {"TEXT": "NVARCHAR(MAX)", "DOUBLE": "DOUBLE PRECISION"}


def transpiled(expression: str, dialect: str) -> str:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _PARSER_CALLS))
    try:
        tree = parse_one(expression, read="duckdb")
        for quotient in tree.find_all(exp.Div):
            # Each division is of doubles, and has its NULLIF already.
            quotient.set("safe", False)
            quotient.set("typed", dialect == "tsql")
        if dialect == "tsql":
            _adapt_to_sql_server(tree)
        if dialect == "spark":  # There, DATEDIFF is known for dropping the time of day.
            for difference in list(tree.find_all(exp.DateDiff)):
                difference.replace(exp.TimestampDiff(**difference.args))
        return tree.sql(
            dialect, pretty=True, max_text_width=_LINE_WIDTH, unsupported_level=ErrorLevel.RAISE
        )
    except (SqlglotError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise RuleError(f"sqlglot cannot write these rules in that dialect: {reason}") from None
    finally:
        sys.setrecursionlimit(limit)


def _adapt_to_sql_server(tree: exp.Expr) -> None:
    for node in list(tree.walk()):
        if isinstance(node, exp.DateDiff):
            node.set("big_int", True)  # A plain DATEDIFF overflows in 25 days of milliseconds.
        elif isinstance(node, exp.Literal) and not node.name.isascii():
            node.replace(exp.National(this=node.name))
        elif isinstance(node, exp.DataType) and (name := _SQL_SERVER_TYPES.get(node.this.name)):
            node.replace(exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=name))
