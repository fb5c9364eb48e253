"""Rules on related tables decide in SQL as they do in Prolog."""

import databases
import pytest
import sqlglot
from generated import to_frame
from generated_relations import relational_cases
from hypothesis import given, settings

from symrules import Model, RuleError, parse

HEAD = """\
target y: a, b
column who: text
column amount: number
column opened: date
relation parent(elder, younger)
relation payments(who, day: date, amount: number, kind: text)
"""
CASES = {
    "who": ("TEXT", ["ann", "bob", "cy", "dee", "", None]),
    "amount": ("INTEGER", [100, 5, 0, 0, 0, 0]),
    "opened": ("DATE", ["2024-03-01"] * 6),
}
RELATED = {
    # A cycle, a duplicate, and gaps on either side.
    "parent": {
        "elder": ("TEXT", ["ann", "bob", "bob", "cy", "dee", "", None]),
        "younger": ("TEXT", ["bob", "cy", "cy", "bob", None, "ann", "ann"]),
    },
    "payments": {
        "who": ("TEXT", ["ann", "ann", "ann", "bob", "cy", ""]),
        "day": ("DATE", ["2024-02-20", "2023-01-01", "2024-04-01", "2024-02-29", None, None]),
        "amount": ("INTEGER", [50, 50, 200, 5, None, 1]),
        "kind": ("TEXT", ["cash", " CASH", "card", "Café", None, "cash"]),
    },
}
JOINS = [
    ("parent(who, _)", "aaaabb"),
    ("not parent(_, who)", "bbbaaa"),
    ('parent(who, ?z) and parent(?z, "cy")', "ababbb"),
    ("parent(who, ?z) and not payments(who: ?z, amount > 1)", "bababb"),
    ('payments(who: who, kind = "CAFÉ")', "babbbb"),
    ("payments(who: who, kind != cash)", "aabbbb"),
    ("payments(who: who, kind is missing or amount > 100)", "ababbb"),
    ("payments(who: who, amount: ?paid) and ?paid > amount", "abbbbb"),
    ("payments(who: who, amount: amount)", "babbbb"),
    ("count of payments(who: who, kind = cash) = 2", "abbbbb"),
    ("count of parent(who, _) > count of payments(who: who)", "bababb"),
    ("sum amount of payments(who: who) = 0", "bbaaaa"),
    ("mean amount of payments(who: who) = 100", "abbbbb"),
    ("min amount of payments(who: who) is missing", "bbaaaa"),
    ("max amount of payments(who: who, day < opened, opened - day <= 30) = 50", "abbbbb"),
    ("max day of payments(who: who) > opened", "abbbbb"),
]
CLOSURES = [
    ('parent+(who, "cy")', "aaabbb"),
    ("parent+(who, who)", "baabbb"),
    ("count of parent+(who, ?z) = 2", "aaabbb"),
    ("count of parent+(?z, who) = 3", "baabbb"),
    ("parent(who, ?z) and parent+(?z, ?z)", "aaabbb"),
]


def model_of(test):
    return parse(f"{HEAD}if {test} then y = a\notherwise y = b")


def cells(columns):
    return {
        name: [None if cell == "" else cell for cell in values]
        for name, (_, values) in columns.items()
    }


def frames():
    return {name: cells(columns) for name, columns in RELATED.items()}


def answers(connection, sql, related=RELATED, cases=CASES):
    for name, columns in related.items():
        databases.fill(connection, columns, name)
    return "".join(databases.select_from(connection, sql, cases))


@pytest.mark.parametrize(("test", "expected"), JOINS + CLOSURES)
def test_a_relational_test_holds_where_it_does_for_predict(database, test, expected):
    model = model_of(test)
    assert "".join(model.predict(cells(CASES), engine="numpy", related=frames())) == expected
    assert answers(database.connection, database.sql(model)) == expected


@settings(max_examples=8)
@given(case=relational_cases())
def test_generated_relations_decide_and_score_as_in_prolog(database, case):
    program, table, tables = case
    model = Model(program).with_related({name: to_frame(each) for name, each in tables.items()})
    for name, each in tables.items():
        databases.fill(database.connection, databases.typed_columns(each), name)
    cases = databases.typed_columns(table)
    expected = model.decisions(table)
    for column, values in ("prediction", expected.predictions), ("points", expected.points):
        assert database.select_from(database.sql(model, column), cases) == values.tolist()


@pytest.mark.parametrize("dialect", ["spark", "snowflake", "bigquery", "tsql"])
def test_a_warehouse_joins_alike_but_refuses_a_closure(dialect):
    with databases.CONNECT["duckdb"]() as connection:
        for test, expected in JOINS[::3]:
            (sql,) = sqlglot.transpile(model_of(test).to_sql(dialect=dialect), dialect, "duckdb")
            assert answers(connection, sql) == expected
    with pytest.raises(RuleError, match=r"parent\+"):
        model_of("parent+(who, who)").to_sql(dialect=dialect)


def test_a_column_that_a_related_table_lacks_is_not_taken_from_the_case(database):
    sql = database.sql(model_of("payments(who: who, amount > 1)"))
    with pytest.raises(databases.FAILURES):
        answers(database.connection, sql, {"payments": {"who": RELATED["payments"]["who"]}})


@pytest.mark.parametrize("test", ["parent(who, _)", 'parent+(who, "cy")'])
def test_keys_join_however_they_are_spelt(database, test):
    elders = ["Ann", " bob ", "ÉMILE", "Иван", "7.0", "007"]
    related = {"parent": {"elder": ("TEXT", elders), "younger": ("TEXT", ["CY"] * 6)}}
    cases = {"who": ("TEXT", [" ann", "B OB", "e\u0301mile", "ИВАН", "7", "07", "emile"])}
    model = model_of(test)
    predicted = model.predict(cells(cases), related={"parent": cells(related["parent"])})
    assert answers(database.connection, database.sql(model), related, cases) == "aaaaabb"
    assert "".join(predicted) == "aaaaabb"


def test_a_key_stored_as_a_number_joins_one_stored_as_text(database):
    related = {"parent": {"elder": ("INTEGER", [7, 8]), "younger": ("INTEGER", [1, 1])}}
    sql, cases = database.sql(model_of("parent(who, _)")), {"who": ("TEXT", ["7", " 8", "9"])}
    assert answers(database.connection, sql, related, cases) == "aab"


def test_exact_keys_join_only_what_is_stored_alike(database):
    sql = database.sql(model_of("parent(who, _)"), exact_keys=True)
    assert answers(database.connection, sql, cases={"who": ("TEXT", ["ann", " ann"])}) == "ab"


def test_sqlite_indexes_the_keys_itself():
    sql = model_of("count of parent(who, _) > 1").to_sql()
    with databases.CONNECT["sqlite"]() as connection:
        answers(connection, sql)
        plan = str(connection.execute(f"EXPLAIN QUERY PLAN SELECT {sql} FROM cases").fetchall())
    assert "AUTOMATIC" in plan


@pytest.mark.parametrize("dialect", [None, "sqlite"])
@pytest.mark.parametrize("test", ["count of parent(who, _) > 1", "parent+(who, who)"])
def test_an_index_serves_exact_keys(dialect, test):
    sql = model_of(test).to_sql(dialect=dialect, exact_keys=True)
    with databases.CONNECT["sqlite"]() as connection:
        answers(connection, sql)
        connection.execute("CREATE INDEX by_elder ON parent (elder)")
        plan = str(connection.execute(f"EXPLAIN QUERY PLAN SELECT {sql} FROM cases").fetchall())
    assert "INDEX by_elder" in plan
    assert "SCAN related" not in plan


def test_check_runs_the_joins_and_finds_a_key_that_sql_does_not_match():
    model, rows = model_of("count of payments(who: who, day < opened) = 2"), cells(CASES)
    related = frames()

    def about_sql():
        return [each for each in model.check(rows, related=related) if "SQL" in each.message]

    rows["who"][0] = "ANN"
    assert about_sql() == []
    # SQLite does not know the case of Armenian letters.
    rows["who"][0], related["payments"]["who"][:3] = "Ֆ", ["ֆ"] * 3
    (fault,) = about_sql()
    assert "disagree on 1 row" in fault.message


def test_check_says_when_it_does_not_run_the_joins():
    model = parse(f"{model_of('parent(who, _)')}\nnever y = a if amount > 1")
    findings = model.check(cells(CASES), related=frames())
    assert "not run in SQL" in findings[-1].message


def test_a_test_inside_a_list_is_refused_by_name():
    rules = "relation has(who, items)\nrelation `[member]`(list, item)\n"
    rules += 'if has(who, ?l) and `[member]`(?l, "x") then y = a\notherwise y = b'
    with pytest.raises(RuleError, match=r'"\[member\]", which looks inside a list'):
        parse(rules).to_sql()
