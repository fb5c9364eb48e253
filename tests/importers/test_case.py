import random
from datetime import date
from pathlib import Path

import duckdb
import generated
import pyarrow as pa
import pytest
from hypothesis import given

import symrules
from symrules import Model, RuleError, SymrulesNotice, from_sql

VALUES = {
    "a": [-2.0, 0.0, 0.5, 1.0, 2.0, 7.0],
    "net income": [-1.0, 0.0, 1.0, 2.5],
    "n": [0, 1, 2, 7],
    "city": ["York", "york", " York", "O'Hare", "1", "1.0", "", "Leeds"],
    "opened": [date(2024, 2, 29), date(2024, 3, 1), date(2024, 3, 2)],
    "insured": [True, False],
}
COLUMNS = {
    "number": ["a", "A", '"net income"', "t.n"],
    "text": ["city"],
    "date": ["opened"],
    "truth": ["insured"],
}
LITERALS = {
    "number": ["0", "1", "2", "-2", "0.5", "2.5", "7e0"],
    "text": ["'York'", "'york'", "'O''Hare'", "'1'", "''"],
    "date": ["DATE '2024-03-01'", "'2024-02-29'::DATE", "TIMESTAMP '2024-03-01 09:30:00'"],
    "truth": ["TRUE", "FALSE"],
}


@pytest.fixture(scope="module")
def compare():
    """Check that a saved import gives each row of one table what DuckDB gives it."""
    rng = random.Random(0)
    table = pa.table({name: rng.choices([*each, None], k=400) for name, each in VALUES.items()})
    with duckdb.connect() as connection:
        connection.register("t", table)

        def check(case):
            expected = [row[0] for row in connection.sql(f"SELECT {case} FROM t").fetchall()]
            model = symrules.parse(str(from_sql(case)))
            assert model.predict(table).tolist() == expected, f"{case}\n{model}"

        yield check


class Writer:
    def __init__(self, seed):
        self.pick = random.Random(seed).choice

    def literal(self, kind):
        return self.pick([*LITERALS[kind] * 3, "NULL"])

    def value(self, kind, depth):
        column = self.pick(COLUMNS[kind])
        if depth == 0:
            return column
        inner, literal = self.value(kind, depth - 1), self.pick(LITERALS[kind])
        forms = [column, column, f"COALESCE({inner}, {literal})", f"NULLIF({inner}, {literal})"]
        forms.append(f"CASE WHEN {self.test(0)} THEN {inner} ELSE {self.literal(kind)} END")
        if kind == "number":
            forms += [f"({inner} {self.pick('+-*')} {column})", f"({inner} / NULLIF({column}, 0))"]
            forms += [f"(-{inner})", f"({inner} / 2)"]
        return self.pick(forms)

    def test(self, depth):
        kind, negated = self.pick(["number", *COLUMNS]), self.pick(["", "NOT "])
        value = self.value(kind, depth)
        first, second = self.literal(kind), self.literal(kind)
        forms = [
            f"{value} {self.pick(['=', '<>', '!='])} {first}",
            f"{value} {negated}IN ({first}, {second})",
            f"{value} IS {negated}NULL",
            f"{value} IS {negated}DISTINCT FROM {first}",
        ]
        if kind in ("number", "date"):
            order = self.pick(["<", "<=", ">", ">="])
            forms += [f"{value} {order} {first}", f"{value} {negated}BETWEEN {first} AND {second}"]
        if kind == "number":
            forms += [f"{value} {order} {self.value(kind, 0)}", f"{value} / n {order} {first}"]
        if kind == "truth":
            forms.append(value)
        if depth:
            left, right = self.test(depth - 1), self.test(depth - 1)
            forms += [f"({left} AND {right})", f"({left} OR {right})", f"NOT ({left})"] * 2
            forms.append(f"({left}) IS {negated}{self.pick(['TRUE', 'FALSE', 'NULL'])}")
            forms.append(f"NOT COALESCE({left}, {self.literal('truth')})")
        return self.pick(forms)

    def case(self, depth):
        if depth == 0:
            return f"'{self.pick('abcdefgh')}'"
        kind = self.pick([*COLUMNS, *[None] * 12])
        tests = (self.literal(kind) if kind else self.test(2) for _ in range(3))
        branches = " ".join(f"WHEN {t} THEN {self.case(self.pick(range(depth)))}" for t in tests)
        return f"CASE {self.value(kind, 1) if kind else ''} {branches} ELSE 'z' END"


@pytest.mark.parametrize("seed", range(80))
def test_a_generated_case_decides_as_duckdb(compare, seed):
    compare(Writer(seed).case(2))


@pytest.mark.parametrize(
    "test",
    [
        "NOT a > 1",
        "n NOT IN (1, NULL)",
        "NOT (a > 1 AND insured)",
        "a / n * -100 > 40",
        "n / 2 = 3.5",
        "a / 0 IS NULL",
        "a + 0.1 + 0.2 > 1 AND 0.1 + 0.2 = 0.3",
        "opened >= '2024-03-01' /* a comment */",
        "opened + 1 = DATE '2024-03-01'",
        "DATE '2024-03-03' - opened > 1",
        'COALESCE(a, n, "net income", 0) < 1',
        "insured = 1",
        "insured = 1 OR NOT insured",
        "IF(insured, a, n) > 1",
        "city = 'York'",
    ],
)
def test_a_test_means_what_it_does_in_duckdb(compare, test):
    compare(f"CASE WHEN {test} THEN 1 ELSE 0 END")


def test_the_rules_read_as_the_case_does():
    model = from_sql(
        "SELECT id, CASE -- by the committee\n"
        "  WHEN NOT [net income] > 10 OR `age` BETWEEN 18 AND 21 THEN 'high'\n"
        "  WHEN COALESCE(debt, 0) < 5 THEN 'low'\n"
        "  WHEN debt / age > 2 THEN 'high'\n"
        "  ELSE 'low' END AS risk FROM loans;"
    )
    assert str(model).splitlines()[6:10] == [
        "if `net income` <= 10 or 18 <= age <= 21 then risk = high",
        "if debt < 5 or debt is missing then risk = low",
        "if debt / age > 2 or age = 0 and debt >= 0 then risk = high",
        "otherwise risk = low",
    ]


def test_fractions_as_outcomes_make_the_target_a_number():
    assert from_sql("CASE WHEN a > 1 THEN -1 ELSE 2 END").classes == (-1, 2)
    assert from_sql("CASE WHEN a > 1 THEN -1.5 ELSE 2 END").program.target.is_numeric


def test_a_notice_says_where_databases_disagree():
    with pytest.warns(SymrulesNotice) as notices:
        from_sql("CASE WHEN a / b > 1 THEN 1 ELSE 0 END")
    assert ["7 / 2" in str(each.message) for each in notices] == [True, False]
    assert "NULLIF" in str(notices[1].message)


@pytest.mark.parametrize(
    ("marked", "advice"),
    [
        ("CASE WHEN a > 1 THEN 1\n WHEN ^b LIKE 'x%' THEN 2 ELSE 3 END", "with IN"),
        ("CASE WHEN ^LOWER(b) = 'x' THEN 2 ELSE 3 END", "in a column"),
        ("CASE WHEN a IN (SELECT ^b FROM u) THEN 2 ELSE 3 END", "subquery"),
        ("CASE WHEN a > 1 THEN\n ^CASE WHEN b > 1 THEN 1 END ELSE 3 END", "add an ELSE"),
        ("CASE WHEN a IS NULL THEN ^NULL ELSE 3 END", "cannot give NULL"),
        ("CASE WHEN a IS NULL THEN 1\nELSE ^NULL END", "cannot give NULL"),
        ("CASE WHEN a > 1 THEN ^b ELSE 3 END", "fixed"),
        ("CASE WHEN a > 1 THEN 'x' ELSE ^3 END", "one type"),
        ("CASE WHEN a = 'x' OR ^a = 1 THEN 1 ELSE 3 END", "use quotes"),
        ("CASE WHEN ^a > 'm' THEN 1 ELSE 3 END", "no order"),
        ("CASE WHEN a = ^9007199254740993 THEN 1 ELSE 3 END", "as text"),
        ("CASE WHEN a = ^'x THEN 1 ELSE 3 END", "not closed"),
        ("CASE WHEN t.a > ^u.a THEN 1 ELSE 3 END", "two tables"),
        ("CASE WHEN a > 1 THEN 1 ELSE 3 END AS ^a", "another name"),
        ("SELECT CASE WHEN a THEN 1 ELSE 3 END, ^CASE WHEN b THEN 1 END", "one CASE"),
        ("SELECT CASE WHEN a THEN 1 ELSE 3 END FROM (SELECT NOT ^b AS a FROM t)", "CASE alone"),
        ("^DROP TABLE t", "expected CASE"),
        ("^", "expected CASE"),
    ],
)
def test_what_rules_cannot_say_is_refused_at_its_place(marked, advice):
    lines = marked.partition("^")[0].split("\n")
    with pytest.raises(RuleError, match=advice) as raised:
        from_sql(marked.replace("^", ""))
    at = raised.value.position
    assert (at.line, at.column) == (len(lines), len(lines[-1]) + 1)


@pytest.mark.parametrize(
    "test",
    [
        "(" * 5000 + "a" + ")" * 5000,
        "NOT " * 5000 + "a",
        "+".join("a" * 200) + " > 1",
        " OR ".join(["a > 1"] * 2001),
        "a = '" + "x" * 4_000_000 + "'",
    ],
    ids=["brackets", "negations", "sum", "tests", "length"],
)
def test_sql_past_a_limit_is_refused(test):
    with pytest.raises(RuleError, match="limit"):
        from_sql(f"CASE WHEN {test} THEN 1 ELSE 0 END")


def test_a_long_chain_of_cases_is_one_flat_list():
    opening = "".join(f"CASE WHEN a < {n} THEN {n} ELSE " for n in range(99))
    assert from_sql(f"{opening} -1 {'END ' * 99}").n_conditions == 99


@given(generated.cases(arithmetic=False, gap_codes=True))
def test_our_own_export_imports_to_an_equivalent_model(case):
    model = Model(case[0])
    assert model.diff(symrules.parse(str(from_sql(model.to_sql())))).equivalent


OURS = """\
target risk: low, high
column debt: number (missing -999)
column pay: number
column birthplace: text
column opened: date (day first)
column city: York, york, "*/ it's", ...
if debt / pay > 0.4 and not city = York then risk = high
if opened < 2024-03-01 or city = "*/ it's" then risk = high
if city != `birthplace` then risk = high
otherwise risk = low
"""


def test_our_own_export_imports_from_within_a_query_and_after_an_edit():
    sql = symrules.parse(OURS).to_sql().replace("> 0.4e0", "> 0.5")
    imported = from_sql(f"SELECT id, {sql} AS risk FROM loans")
    expected = symrules.parse(OURS.replace("0.4", "0.5"))
    assert imported.rules == expected.rules
    assert imported.program.columns == expected.program.columns


def test_an_export_whose_steps_were_edited_is_refused():
    with pytest.raises(RuleError, match="CASE alone"):
        from_sql(symrules.parse(OURS).to_sql().replace(", -999)", ", -1)"))


def test_the_command_names_its_file_and_keeps_an_existing_model(run, write):
    write("risk.sql", "CASE WHEN age < 18 THEN 'high' ELSE 'low' END AS risk")
    command = "import", "risk.sql", "--from", "sql"
    run(*command, "-o", "risk.rules")
    assert Path("risk.rules").read_text() == run(*command).stdout
    assert "--force" in run(*command, "-o", "risk.rules", status=2).stderr
    run(*command, "-o", "risk.rules", "--force")
    assert "risk.sql:1:1" in run("import", "risk.sql", "--from", "weka", status=2).stderr
