"""The exported SQL decides as Prolog does, in real databases."""

import math
import re
import sqlite3
from contextlib import closing
from datetime import datetime

import databases
import duckdb
import numpy as np
import pytest
from generated import cases
from hypothesis import assume, given, settings

from symrules import RuleError, SymrulesNotice, load, parse
from symrules.export import sql_values
from symrules.export.sql import case_expression, to_sql
from symrules.export.sql_check import disagreements
from symrules.logic.runner import runner_for

CONNECT = {
    "sqlite": lambda: closing(sqlite3.connect(":memory:")),
    "duckdb": lambda: duckdb.connect(config={"threads": 1}),
    "postgresql": databases.postgresql,
}


@pytest.fixture(
    scope="module",
    params=["sqlite", "duckdb", pytest.param("postgresql", marks=pytest.mark.services)],
)
def database(request):
    with CONNECT[request.param]() as connection:
        yield connection


def answers(database, text, **columns):
    """What the SQL of a rule file gives on these columns, once checked against Prolog."""
    model = parse(text)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    found = databases.select(database, model.to_sql(), model.table(rows))
    assert found == model.predict(rows).tolist()
    return found


@settings(max_examples=100)
@given(case=cases())
def test_sql_decides_and_predicts_as_prolog_does(database, case):
    program, table = case
    assume(not {"age", "Age"} <= table.cells.keys())
    decided = runner_for(program).decide(table).tolist()
    by_rule = case_expression(program, range(len(program.rules)), sql_values.identifier)
    assert databases.select(database, by_rule, table) == decided
    outcomes = [program.rules[index].outcome for index in decided]
    predictions = databases.select(database, to_sql(program), table)
    assert [type(o)(p) for o, p in zip(outcomes, predictions, strict=True)] == outcomes


@settings(max_examples=100)
@given(cases(extremes=True, mixed_labels=True))
def test_the_check_finds_the_rows_that_differ_and_no_others(case):
    program, table = case
    decided = runner_for(program).decide(table).astype(int)
    decided[[3, 17]] += 1
    assert disagreements(program, table, decided).tolist() == [3, 17]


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
    rules = "if x >= 1e999 then y = a\nif x > -1e999 then y = b\notherwise y = c"
    assert answers(database, rules, x=[math.inf, 1e308, -math.inf]) == ["a", "b", "c"]


def test_thousands_of_rules_and_of_alternatives_run(database):
    many = "".join(f"if x = {n} then y = a\n" for n in range(2100))
    long = " or ".join(f"x = -{n}" for n in range(1, 1100))
    rules = f"{many}if {long} then y = b\notherwise y = c"
    assert answers(database, rules, x=[2099, -1099, 0.5]) == ["a", "b", "c"]


def test_a_four_byte_float_is_compared_as_prolog_sees_it(database):
    model, income = parse("if income > 0.1 then y = a\notherwise y = b"), np.float32([0.1])
    row = f"SELECT CAST({float(income[0])!r} AS REAL) AS income"
    (found,) = database.execute(f"SELECT {model.to_sql()} FROM ({row}) AS cases").fetchone()
    assert [found] == model.predict({"income": income}).tolist()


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
    # SQLite has no NaN: it stores NULL when it is given one.
    nan = "NULL" if isinstance(database, sqlite3.Connection) else sql_values.as_double("'NaN'")
    row = f"SELECT {nan} AS x, {nan} AS z, 1 AS w"
    (found,) = database.execute(f"SELECT {model.to_sql()} FROM ({row}) AS cases").fetchone()
    assert [found] == model.predict({"x": math.nan, "z": math.nan, "w": 1}).tolist()


def test_a_model_with_only_a_default_is_still_a_case_expression(database):
    sql = parse("otherwise y = yes").to_sql()
    assert sql.startswith("CASE")
    assert database.execute(f"SELECT {sql}").fetchall() == [("yes",)]


def test_every_number_is_read_back_exactly(database):
    numbers = np.random.default_rng(0).uniform(0, 100, 20_000).round(6).tolist()
    values = ", ".join(f"({sql_values.as_double(sql_values.number(x))})" for x in numbers)
    assert [x for (x,) in database.execute(f"VALUES {values}").fetchall()] == numbers


def test_plain_rules_give_plain_sql():
    model = parse("""
        if 18 <= age < 65.5 and not (`owner's` in {"o'k", b} or d < 2024-03-01) then y = 1
        otherwise y = 0""")
    assert model.to_sql() == (
        "CASE\n  WHEN NULLIF(CAST(\"age\" AS DOUBLE PRECISION), 'NaN') >= 18 "
        'AND "age" < 65.5e0 AND NOT COALESCE("owner\'s" IN '
        "('o''k', 'b') OR \"d\" < '2024-03-01', FALSE) THEN 1\n  ELSE 0\nEND\n"
    )


def test_columns_that_differ_only_in_case_keep_their_names_with_a_notice():
    with pytest.warns(SymrulesNotice, match="differ only in case"):
        sql = parse("if Age > age then y = a\notherwise y = b").to_sql()
    assert re.findall(r'"\w+"', sql) == ['"Age"', '"age"']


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
