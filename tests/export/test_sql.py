"""The exported SQL decides as Prolog does, in real databases."""

import math
import re
from datetime import UTC, date, datetime

import databases
import duckdb
import numpy as np
import pytest
import sqlglot
from databases import CONNECT, FAILURES, Target, assert_agreement, storable
from generated import cases, raw_cases
from hypothesis import assume, given, settings

from symrules import Model, RuleError, SymrulesNotice, from_sql, load, parse
from symrules.data.files.reader import Source
from symrules.engines.inputs import input_table
from symrules.engines.prolog.runner import runner_for
from symrules.export.sql.agreement import compare
from symrules.export.sql.dialects import DIALECTS, dialect_named
from symrules.export.sql.expression import to_sql

PLAIN = ["own", "rent", "owner's", "a\\b", "two words", "refusé", "01"]
SQL_TYPES = {str: "TEXT", float: "DOUBLE PRECISION", bool: "BOOLEAN", datetime: "TIMESTAMP"}


def answers(database, text, **columns):
    """What the SQL of a rule file gives on these columns, once checked against Prolog."""
    model = parse(text)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    found = database.select(database.sql(model), input_table(model.program, rows))
    assert found == model.predict(rows).tolist()
    return found


@settings(max_examples=30)
@given(case=cases() | cases(scores=True))
def test_sql_decides_and_predicts_as_prolog_does(database, case):
    program, table = case = storable(database, case)
    assert_agreement(case, lambda c: database.select(to_sql(program, c, database.dialect), table))


@pytest.mark.parametrize("dialect", ["spark", "snowflake", "bigquery", "tsql"])
@settings(max_examples=8)
@given(case=cases(categories=PLAIN) | cases(categories=PLAIN, scores=True))
def test_a_warehouse_dialect_decides_alike_once_transpiled_back(dialect, case):
    program, table = case
    assume(not {"age", "Age"} <= table.cells.keys())

    def values_of(column):
        sql = to_sql(program, column, dialect)
        assert "Untested on a server" in sql.splitlines()[0]
        tree = sqlglot.parse_one(sql, read=dialect)
        return databases.select(connection, tree.sql("duckdb"), table)

    with CONNECT["duckdb"]() as connection:
        assert_agreement(case, values_of)


@settings(max_examples=50)
@given(cases(extremes=True, mixed_labels=True) | cases(scores=True))
def test_the_check_finds_the_rows_that_differ_and_no_others(case):
    program, table = case
    decided = runner_for(program).decide(table).astype(int)
    decided[[3, 17]] += 1
    assert compare(program, table, decided).differing.tolist() == [3, 17]


def stored_answers(database, text, sql_type, cells, *, read_as=None):
    """As `answers`, for a column x of this type. Prolog is given the cells that come back."""
    model = parse(text)
    found = database.select_from(database.sql(model), {"x": (sql_type, cells)})
    if read_as is None:
        read_as = [x for (x,) in database.execute("SELECT x FROM cases ORDER BY place").fetchall()]
    assert found == model.predict({"x": read_as}).tolist()
    return "".join(found)


def either(test, declaration="number"):
    rules = f"if x is missing then y = g\nif {test} then y = a\notherwise y = b"
    return f"target y: a, b, g\ncolumn x: {declaration}\n{rules}"


@settings(max_examples=40)
@given(case=raw_cases())
def test_sql_decides_as_prolog_does_on_cells_that_nobody_cleaned(database, case):
    program, columns = case
    assume(not {"age", "Age"} <= columns.keys())
    if database.name == "mysql":
        assume("🙂" not in columns)
        columns = {
            name: [None if "inf" in str(cell).lower() else cell for cell in cells]
            for name, cells in columns.items()
        }
    stored = {
        name: (
            next((SQL_TYPES[type(cell)] for cell in cells if cell is not None), "TEXT"),
            [str(cell) if isinstance(cell, datetime) else cell for cell in cells],
        )
        for name, cells in columns.items()
    }
    by_rule = database.by_rule(program)
    decided = Model(program).decide(columns).tolist()
    assert database.select_from(by_rule, stored) == decided


@pytest.mark.parametrize("declaration", ["", "text", "Iran, Iraq", "Iraq, ..."])
def test_a_ban_holds_in_any_case_and_spacing(database, declaration):
    head = f"target y: allow, block\ncolumn x: {declaration}\n" * bool(declaration)
    rules = "if x = Iran then y = block\notherwise y = allow\nnever y = allow if x = Iran"
    cells = ["iran", "IRAN", " Iran ", "Iran\r", "Iraq", "İran"]
    assert stored_answers(database, head + rules, "TEXT", cells) == "block" * 4 + "allow" * 2


def test_twins_match_only_their_own_spelling(database):
    assert stored_answers(database, either("x = a", "a, A"), "TEXT", ["a", "A", "a "]) == "abb"


def test_a_whole_alphabet_is_blind_to_case(database):
    word = "".join(map(chr, range(0x561, 0x587)))  # Armenian
    rules = either(f'x = "{word}"', "text")
    assert stored_answers(database, rules, "TEXT", [word.upper(), word[1:]]) == "ab"


def test_two_text_columns_are_equal_where_their_keys_are(database):
    pairs = [("KÖLN", "ko\u0308ln "), ("Київ", "КИЇВ"), ("1.0", "1"), ("é", "e"), ("a", None)]
    model = parse(either("x != `z`", "text\ncolumn z: text"))
    x, z = zip(*pairs, strict=True)
    found = database.select_from(database.sql(model), {"x": ("TEXT", x), "z": ("TEXT", z)})
    assert found == model.predict({"x": x, "z": z}).tolist() == list("bbbab")


def test_text_spells_a_gap_as_in_a_file(database, write):
    model, cells = parse(either("x != own", 'own, "?"')), ["", "N/A", " na", "?", "own"]
    data = Source(write("d.csv", "n,x\n" + "".join(f"1,{cell}\n" for cell in cells)))
    found = database.select_from(database.sql(model), {"x": ("TEXT", cells)})
    assert found == model.predict(data).tolist() == list("gggab")


@pytest.mark.parametrize(
    ("test", "declaration", "sql_type", "cells", "expected"),
    [
        ("x <= 20", "number", "TEXT", ["3", "100", " 20 ", "2e1", "", "NA"], "abaagg"),
        ("x = 0.0797", "number", "NUMERIC(8, 4)", [0.0797, 0.0798], "ab"),
        ("x in {0.0797, 1}", "number", "NUMERIC(8, 4)", [0.0797, 0.0798], "ab"),
        ("x < 2.5", "integer", "INTEGER", [2, 3], "ab"),
        ("x = 9007199254740992", "integer", "BIGINT", [2**53 + 1, 1], "ab"),
        ("x < 0", "number (missing -999)", "INTEGER", [-999, -1], "ga"),
        ("x < 0", "number (missing -999)", "TEXT", ["-999.0", "-1"], "ga"),
        ("x = 2.5", "number (decimal comma)", "NUMERIC(8, 3)", [2.5, 2500], "ab"),
        ('x = "02"', "text", "INTEGER", [2, 3], "ab"),
        ('x = "02"', "text", "TEXT", ["02", "2"], "ab"),
        ('x = "2"', "text", "NUMERIC(8, 2)", [2, 20], "ab"),
        ('x = "1.5"', "text", "NUMERIC(8, 2)", [1.5, 15], "ab"),
        ('x = "2"', "text (missing -9)", "DOUBLE PRECISION", [2, -9], "ag"),
        ("x = true", "boolean", "INTEGER", [1, 0, None], "abg"),
        ("x = true", "boolean", "TEXT", ["TRUE", " no", "1", ""], "abag"),
        ("x > 2024-03-01", "date (missing 9999-12-31)", "DATE", ["9999-12-31", "2024-03-02"], "ga"),
        ("x = 2024-03-01", "date", "TEXT", ["2024-03-01T00:00", "2024-02-29 19:00-05", ""], "aag"),
    ],
)
def test_a_column_may_have_any_type(database, test, declaration, sql_type, cells, expected):
    assert stored_answers(database, either(test, declaration), sql_type, cells) == expected


def test_an_enum_may_lack_a_category(database):
    sql_type = "ENUM ('Own', 'rent')" if database.name == "mysql" else "TEXT"
    if database.name in ("duckdb", "postgresql"):
        sql_type = f"tenure_{database.dialect}"
        database.execute(f"CREATE TYPE {sql_type} AS ENUM ('Own', 'rent')")
    rules = either("x in {own, free}", "text")
    assert stored_answers(database, rules, sql_type, ["Own", "rent", None]) == "abg"


@pytest.mark.parametrize("test", ["x = 0.1", "x in {0.1, 0.2}", "x > 0.1", "x <= 0.1"])
def test_a_four_byte_float_is_compared_as_prolog_sees_it(database, test):
    cells = np.float32([0.1, 0.2]).tolist()
    assert stored_answers(database, either(test), "REAL", cells, read_as=cells) in ("aa", "bb")


def test_a_gap_code_is_found_among_four_byte_floats(database):
    rules, cells = either("x < 0", "number (missing -99.9)"), [-99.9, -1.5]
    assert stored_answers(database, rules, "REAL", cells, read_as=np.float32(cells)) == "ga"


@pytest.mark.parametrize("style", ["ISO", "German", "SQL, DMY", "Postgres, MDY"])
@pytest.mark.parametrize("sql_type", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TEXT"])
def test_dates_do_not_depend_on_the_session(database, style, sql_type):
    cells = ["2024-07-01 00:00:00+00", "2024-07-02 00:00:00+00", "1950-01-07 00:00:00+00"]
    moments = [datetime(2024, 7, 1, tzinfo=UTC), date(2024, 7, 2), date(1950, 1, 7)]
    rules = either("x = 2024-07-01 or x + 1 = 1950-01-08", "date")
    if sql_type != "TEXT":
        database.skip_if_mysql("type with a zone")
    if database.name in ("duckdb", "postgresql"):
        database.execute("SET TimeZone = 'America/St_Johns'")
    if database.name == "postgresql":
        database.execute(f"SET DateStyle = '{style}'")
    assert stored_answers(database, rules, sql_type, cells, read_as=moments) == "aba"


@pytest.mark.parametrize(
    ("test", "declaration", "cell"),
    [
        *(("x > 1", "number", cell) for cell in ("1.677,50", "$5", "12 kg", "2024-03-01", "e5")),
        ("x > 1", "number (decimal comma)", "2.500"),
        ("x = true", "boolean", "maybe"),
        *(
            ("x > 2024-01-01", "date", cell)
            for cell in ("03/04/2024", "2024-3-1", "0000-00-00", "2024-03-01 01:00 PM", "17000")
        ),
    ],
)
def test_text_that_sql_cannot_read_stops_the_query(database, test, declaration, cell):
    databases.fill(database.connection, {"x": ("TEXT", [cell])})
    with pytest.raises(
        FAILURES, match=r"(?i)overflow|out of range|convert|invalid input|JSON path"
    ):
        database.execute(
            f"SELECT {database.sql(parse(either(test, declaration)))} FROM cases"
        ).fetchall()


@pytest.mark.parametrize("test", ["x > 1", "x != own", "x = true", "x < 2024-03-01"])
def test_an_absent_column_stops_the_query(database, test):
    sql = database.sql(parse(f"if {test} then y = a\notherwise y = b"))
    assert len(database.select_from(sql, {"x": ("TEXT", [None])})) == 1
    with pytest.raises(FAILURES):
        database.select_from(sql, {"z": ("TEXT", [None])})


def test_a_column_may_be_named_like_a_step(database):
    rules = "if cell_2 > 1 and cell_1 > 5 and white_space = a then y = a\notherwise y = b"
    found = answers(database, rules, cell_2=[2, 6], cell_1=[6, 2], white_space=["a", "a"])
    assert found == ["a", "b"]


def test_a_row_that_breaks_a_ban_by_rounding_gets_null(database):
    model = parse("""
        if x > 0 then y = b
        if x + 1 > 0 then y = a
        otherwise y = b
        never y = a if x + 1 >= 1 and x != 0""")
    with pytest.raises(RuleError, match="bans"):
        model.predict({"x": [-1e-30]})
    columns = {"x": ("DOUBLE PRECISION", [-1e-30, -0.5, 1.0])}
    assert database.select_from(database.sql(model), columns) == [None, "a", "b"]


def test_the_check_runs_on_the_cells_as_the_file_has_them(write):
    model = parse(either("x > 2", "number (decimal comma)"))
    data = Source(write("d.tsv", "n\tx\n1\t3\n2\t1.677,50\n3\tNA\n4\t2.500\n"))
    found = compare(model.program, data, model.decide(data))
    assert (found.differing.tolist(), found.refused.tolist()) == ([], [1, 3])
    assert found.first_refused == '"1.677,50" in column "x"'


def test_the_check_finds_a_gap_code_that_the_model_does_not_record(write):
    model, data = parse(either("x < 0")), Source(write("d.csv", "n,x\n1,5\n2,-9\n"), missing="-9")
    assert compare(model.program, data, model.decide(data)).differing.tolist() == [1]


def test_check_names_a_cell_that_stops_the_sql():
    (note,) = parse(either("x > 2")).check({"x": ["3", "$5", None]})
    assert not note.is_fault and '"$5" in column "x"' in note.message


def test_the_help_names_the_databases(run):
    assert "SQLite, DuckDB and PostgreSQL" in " ".join(run("export", "--help").output.split())


def test_a_gap_fails_a_test_but_passes_its_negation(database):
    rules = "if job != none then y = a\nif not job = none then y = b\notherwise y = c"
    assert answers(database, rules, job=["cook", None, "none"]) == ["a", "b", "c"]


def test_whole_numbers_divide_as_floats_and_by_zero_into_a_gap(database):
    rules = """target y: a, b, c
        column p: integer
        column q: integer
        define ratio as p / q
        if ratio is missing then y = a
        if ratio = 0.5 then y = b
        otherwise y = c"""
    assert answers(database, rules, p=[1, 0, 1, 2], q=[0, 0, 2, 1]) == ["a", "a", "b", "c"]


def test_dates_without_a_time_compare_with_a_time_of_day(database):
    rules = "if d >= 2024-03-01T12:00 then y = a\nif d = 2024-03-01 then y = b\notherwise y = c"
    days = [datetime(2024, 3, 2), datetime(2024, 3, 1), datetime(2024, 2, 29)]
    assert answers(database, rules, d=days) == ["a", "b", "c"]


def test_a_threshold_may_be_infinite(database):
    database.skip_if_mysql("infinity")
    rules = "if x >= 1e999 then y = a\nif x > -1e999 then y = b\notherwise y = c"
    assert answers(database, rules, x=[math.inf, 1e308, -math.inf]) == ["a", "b", "c"]
    assert stored_answers(database, rules, "TEXT", ["Inf", "1", " -infinity"]) == "abc"


def test_thousands_of_rules_and_of_alternatives_run(database):
    many = "".join(f"if x = {n} then y = a\n" for n in range(2100))
    long = " or ".join(f"x = -{n}" for n in range(1, 1100))
    rules = f"{many}if {long} then y = b\notherwise y = c"
    assert answers(database, rules, x=[2099, -1099, 0.5]) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "test",
    [
        *(f"x {comparison} 1" for comparison in ("<", "<=", "=", "!=", ">=", ">")),
        *("1 < x", "0 <= x < 9", "not x > 1", "x in {1, 2}", "x not in {1, 2}", "x is missing"),
        *("x is not missing", "x = `z`", "x <= z", "w < x", "same > 1", "x + 1 > 1", "-x < 1"),
        *("1 / x = 0", "w / x is missing"),
    ],
)
def test_a_stored_nan_is_a_gap(database, test):
    columns = "target y: a, b\n" + "".join(f"column {name}: number\n" for name in "xzw")
    model = parse(f"{columns}define same as x\nif {test} then y = a\notherwise y = b")
    # SQLite and MySQL have no NaN.
    nan = "NULL" if database.name in ("sqlite", "mysql") else "CAST('NaN' AS FLOAT8)"
    row = f"SELECT {nan} AS x, {nan} AS z, 1 AS w"
    (found,) = database.execute(f"SELECT {database.sql(model)} FROM ({row}) AS cases").fetchone()
    assert [found] == model.predict({"x": math.nan, "z": math.nan, "w": 1}).tolist()


def test_a_model_with_only_a_default_is_still_an_expression(database):
    sql = database.sql(parse("otherwise y = yes"))
    assert database.execute(f"SELECT {sql}").fetchone() == ("yes",)


def test_every_number_is_read_back_exactly(server):
    database = Target(*server, server[1])
    numbers = np.random.default_rng(0).uniform(0, 100, 20_000).round(6).tolist()
    sql = dialect_named(database.dialect)
    values = ", ".join(f"({sql.as_double(sql.number(x))})" for x in numbers)
    assert [x for (x,) in database.execute(f"VALUES {values}").fetchall()] == numbers


def test_plain_rules_give_plain_sql():
    model = parse("""
        if 18 <= age < 65.5 and not (`owner's` in {"o'k", b} or d < 2024-03-01) then y = 1
        otherwise y = 0""")
    assert model.to_sql().splitlines()[:5] == [
        "/* For SQLite, DuckDB and PostgreSQL. MySQL and MariaDB refuse it. */",
        "(SELECT CASE",
        '  WHEN "age" >= 18 AND "age" < 65.5e0 AND NOT COALESCE("owner\'s" IN '
        "('o''k', 'b') OR \"d\" < 19783 /* 2024-03-01 */, FALSE) THEN 1",
        "  ELSE 0",
        "END",
    ]


def test_columns_that_differ_only_in_case_keep_their_names_with_a_notice():
    with pytest.warns(SymrulesNotice, match="differ only in case"):
        sql = parse("if Age > age then y = a\notherwise y = b").to_sql()
    assert re.findall(r'"\w+"', sql)[:2] == ['"Age"', '"age"']


@pytest.mark.parametrize(
    "lines",
    [
        "define risky as rich\nif risky then y = a\notherwise y = b",
        "if not rich then y = a\notherwise y = b\nnever y = a if rich",
    ],
)
def test_a_prolog_predicate_is_refused_by_name(tmp_path, lines):
    (tmp_path / "k.pl").write_text("concept(rich).\nrich(C) :- value(C, pay, P), P > 9.\n")
    (tmp_path / "m.rules").write_text(f'use "k.pl"\n{lines}\n')
    with pytest.raises(RuleError, match=r'"rich", a Prolog predicate from k\.pl'):
        load(tmp_path / "m.rules").to_sql()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('if x > 1 then y = 1\notherwise y = "1"', "one type"),
        ('if x = "a\\u0000" then y = a\notherwise y = b', "NUL"),
        (f"if {'1 / (' * 40}x{')' * 40} > 1 then y = a\notherwise y = b", "limit of 16 MB"),
    ],
)
def test_what_sql_cannot_say_is_refused(rules, message):
    with pytest.raises(RuleError, match=message):
        parse(rules).to_sql()


SCORECARD = """\
target default: no, yes, refer
score points = -20, odds of yes against no double every 20
if late >= 2 then points += 40
if paid > 5000 then points -= 20
if points >= 20 then default = yes
if points >= 0 then default = refer
otherwise default = no
"""
LOANS = {"late": ("INTEGER", [2, 2, None]), "paid": ("INTEGER", [0, 6000, 0])}


@pytest.mark.parametrize(
    ("column", "positive", "expected"),
    [
        ("rule", None, ["r1", "r2", "otherwise"]),
        ("points", None, [20, 0, -20]),
        ("probability", None, pytest.approx([2 / 3, 1 / 2, 1 / 3])),
        ("probability", "no", pytest.approx([1 / 3, 1 / 2, 2 / 3])),
        ("probability", "refer", [0, 0, 0]),
    ],
)
def test_a_scorecard_gives_each_column(database, column, positive, expected):
    sql = database.sql(parse(SCORECARD), column, positive=positive)
    assert database.select_from(sql, LOANS) == expected


def test_a_score_is_summed_once_however_many_rules_test_it(database):
    assert database.sql(parse(SCORECARD)).count("THEN 40") == 1


def test_a_score_may_have_thousands_of_rules(database):
    rules = "".join(f"if x > {n} then points += 1\n" for n in range(1100))
    model = parse(f"score points = 0\n{rules}if points > 5 then y = a\notherwise y = b")
    sql = database.sql(model, "points")
    assert database.select_from(sql, {"x": ("INTEGER", [7, 2000])}) == [7, 1100]


@pytest.mark.parametrize(("positive", "expected"), [(None, [3 / 4, 1 / 6]), ("0", [1 / 4, 5 / 6])])
def test_a_list_gives_the_probability_of_the_rarer_class(database, positive, expected):
    rows = {"x": [2, 2, 0, 0, 0, 0]}
    model = parse("if x > 1 then y = 1\notherwise y = 0").recount(rows, [1, 1, 0, 0, 0, 0])
    sql = database.sql(model, "probability", positive=positive)
    found = database.select_from(sql, {"x": ("INTEGER", [2, 0])})
    assert list(map(float, found)) == pytest.approx(expected)


def test_the_check_compares_points():
    model, rows = parse(SCORECARD), {"late": [2, 0], "paid": [0, 0]}
    found = compare(model.program, rows, model.decide(rows), np.array([20, -21]))
    assert found.differing.tolist() == [1]


@pytest.mark.services
@pytest.mark.parametrize("mode", ["", "ANSI", "NO_BACKSLASH_ESCAPES", "TRADITIONAL"])
def test_mysql_heeds_neither_the_collation_nor_the_session(server, mode):
    if server[1] != "mysql":
        pytest.skip("only MySQL has these modes")
    database = Target(*server, "mysql")
    database.execute(f"SET sql_mode = '{mode}'")
    rules = either('x in {"café", "a\\\\", a}', '"café", "a\\\\", a, A')
    cells = ["CAFÉ", "cafe", "a\\", "a", "a ", "A"]
    assert stored_answers(database, rules, "TEXT", cells) == "abaabb"
    database.execute("SET sql_mode = DEFAULT")


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres"])
def test_a_named_dialect_is_shorter_and_can_be_imported(dialect):
    model = parse("if d > 2024-03-01 and x > 1 and city = York then y = a\notherwise y = b")
    sql = model.to_sql(dialect=dialect)
    assert len(sql) < 0.6 * len(model.to_sql())
    assert from_sql(sql).rules == model.rules


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        ("otherwise y = a", {"column": "points"}, "no score"),
        ("otherwise y = a", {"column": "score"}, "use one of prediction, rule"),
        ("otherwise y = a", {"dialect": "oracle"}, "use one of sqlite, duckdb"),
        ("target y: a, b\notherwise y = a", {"column": "probability"}, "recount"),
        ("target y: number\notherwise y = 1", {"column": "probability"}, "predict a number"),
        (SCORECARD, {"column": "probability", "positive": "maybe"}, "is no class"),
        (SCORECARD, {"positive": "yes"}, "only for the column probability"),
        (either("x = a", "a, A"), {"dialect": "sqlserver"}, "cannot tell"),
    ],
)
def test_a_column_that_cannot_be_given_is_refused(rules, options, message):
    with pytest.raises(RuleError, match=message):
        parse(rules).to_sql(**options)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_command_takes_a_column_and_a_dialect(run, write, dialect):
    path = write("m.rules", SCORECARD)
    printed = run("export", path, "--to", "sql", "--column", "points", "--dialect", dialect).stdout
    assert printed == load(path).to_sql("points", dialect)


def test_the_options_of_sql_are_refused_for_prolog(run, write):
    arguments = "export", write("m.rules", SCORECARD), "--to", "prolog", "--column", "rule"
    assert "only for --to sql" in run(*arguments, status=2).stderr


@pytest.mark.parametrize(("high", "low"), [("1", "0"), ("true", "false")])
def test_a_refer_band_makes_text_of_the_other_classes(high, low):
    model = parse(f"if x > 2 then y = {high}\nif x > 1 then y = refer\notherwise y = {low}")
    rows = duckdb.sql(f"SELECT {model.to_sql()} FROM (VALUES (3), (2), (1)) t(x) ORDER BY x DESC")
    assert rows.fetchall() == [(high,), ("refer",), (low,)]
