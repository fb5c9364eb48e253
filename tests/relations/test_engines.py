"""Rules with relations mean the same in numpy, in the embedded Prolog and in plain swipl."""

import os
import pickle
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from generated import to_frame, to_rows
from generated_relations import relational_cases
from hypothesis import given, settings

import symrules
from symrules.engines.numpy.evaluator import Evaluator
from symrules.engines.prolog import terms
from symrules.engines.prolog.runner import runner_for
from symrules.language.lowering import lower
from symrules.language.phrasing import Phrasing
from symrules.language.printer import print_expression, print_statement
from symrules.language.relation_names import all_apart
from symrules.relations.joins import Joiner
from symrules.relations.loading import load_related
from symrules.rules import Concept, Declaration, Name

both_engines = pytest.mark.parametrize("engine", ["prolog", "numpy"])

FAMILY = symrules.parse("""\
relation parent(older, younger)
if parent(x, ?z) and parent(?z, y) then link = grandparent
if parent+(x, y) then link = ancestor
otherwise link = none
""")
PARENTS = "parent('Ann', bob).\nparent(bob, 7).\nparent(7, dee).\nparent(dee, bob).\n"
PAIRS = {"x": ["ann", "ANN", "bob", "bob", "eve"], "y": ["7", "dee", "bob", "Ann", "eve"]}
LINKS = ["grandparent", "ancestor", "ancestor", "none", "none"]

RISK = symrules.parse("""\
relation payments(account, day: date (day first), amount: number (missing -999))
if sum amount of payments(account: id, day < opened) > 10 then risk = high
otherwise risk = low
""")
ACCOUNTS = {"id": [1, 2, 3], "opened": ["2024-03-01"] * 3}
PAYMENTS = "day,amount,account\n01/02/2024,11,1\n01/02/2024,-999,1\n02/03/2024,11,2\n"


@pytest.fixture
def parents(tmp_path):
    (path := tmp_path / "facts.pl").write_text(PARENTS)
    return path


@pytest.fixture
def payments(tmp_path):
    (path := tmp_path / "payments.csv").write_text(PAYMENTS)
    return path


def as_list(row):
    known = {name: value for name, value in row.items() if value is not None}
    return terms.listing(f"{terms.atom(n)}=({terms.value(v)})" for n, v in known.items())


def swipl(folder, text, rows, *files, goal="classify(Case, Out)"):
    """What an exported file prints for each row, and its errors."""
    (path := folder / "model.pl").write_text(text, encoding="utf-8")
    main = f"forall(member(Case, {terms.listing(map(as_list, rows))}), ({goal}, writeln(Out)))"
    command = ["swipl", "-q", "-f", "none", "-g", main, "-t", "halt", path, *files]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return done.stdout.split(), done.stderr


def rows_of(columns):
    return pd.DataFrame(columns).to_dict("records")


@settings(max_examples=60)
@given(relational_cases())
def test_generated_relations_read_back_and_agree_in_prolog_and_numpy(case):
    program, table, tables = case
    model = symrules.parse(str(symrules.Model(program)))
    assert model.program.file.statements == program.file.statements
    related = {name: to_frame(each) for name, each in tables.items()}
    ours, theirs = (
        model.decisions(table, engine, related=related) for engine in ("prolog", "numpy")
    )
    assert ours.rules.tolist() == theirs.rules.tolist()
    assert ours.points.tolist() == theirs.points.tolist()


@settings(max_examples=10)
@given(relational_cases())
def test_generated_relations_agree_in_plain_swipl(tmp_path_factory, case):
    program, table, tables = case
    model = symrules.Model(program).with_related({n: to_frame(t) for n, t in tables.items()})
    expected = model.decisions(table, "numpy")
    goal = "classify(Case, Class), points(Case, Points), Out = Class/Points"
    lines, errors = swipl(
        tmp_path_factory.mktemp("pl"), model.to_prolog(), to_rows(table), goal=goal
    )
    assert errors == ""
    pairs = zip(expected.predictions, expected.points, strict=True)
    assert lines == [f"{label}/{points:g}" for label, points in pairs]


@settings(max_examples=25)
@given(relational_cases())
def test_a_query_that_is_phrased_and_read_back_means_the_same(case):
    program, table, tables = case
    related = load_related(tables, read=lambda _, typed: typed)
    queries = lower(program).queries
    phrasing = Phrasing(queries, related, table.columns)
    for query in queries:
        expression = phrasing.expression(query)
        statements = [
            *map(Declaration, program.columns.values()),
            *phrasing.declarations([expression]),
        ]
        lines = [print_statement(each, "") for each in statements]
        text = "\n".join([*lines, f"define q as {print_expression(expression)}", "otherwise c = 0"])
        read = symrules.parse(text).with_related(related).program
        evaluator = Evaluator(read, table)
        found = (
            evaluator.cells(Name("q")).array if query.aggregate else evaluator.holds(Concept("q"))
        )
        np.testing.assert_array_equal(found, Joiner(related, table).column(query), str(query))


def test_conditions_joined_apart_share_no_variable():
    body = FAMILY.rules[0].body
    assert print_expression(all_apart([body, body])).endswith("parent(x, ?z2) and parent(?z2, y)")


@both_engines
def test_keys_match_whatever_their_spelling_and_closure_ends_on_a_cycle(parents, engine):
    assert FAMILY.predict(PAIRS, related=parents, engine=engine).tolist() == LINKS


def test_the_export_runs_on_untouched_facts_and_holds_none(parents, tmp_path):
    text = FAMILY.to_prolog()
    assert "parent(X, Z),\n           parent(Z, Y)" in text and "dee" not in text
    assert swipl(tmp_path, text, rows_of(PAIRS), parents) == (LINKS, "")
    assert swipl(tmp_path, FAMILY.to_prolog(related=parents), rows_of(PAIRS)) == (LINKS, "")


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ("", "parent/2.* does not exist"),
        ("parent(ann, bob). parent('Bob', cy).", "spell them alike"),
    ],
)
def test_the_export_stops_on_absent_facts_and_on_two_spellings(tmp_path, facts, message):
    (path := tmp_path / "facts.pl").write_text(facts)
    lines, errors = swipl(tmp_path, FAMILY.to_prolog(), rows_of(PAIRS), path)
    assert lines == []
    assert re.search(message, errors)


def test_lists_terms_and_dates_in_untouched_facts(tmp_path):
    (path := tmp_path / "facts.pl").write_text(
        "bag(a, [f(1, red), f(2, blue)], '2024-02-29T12:00').\n"
        "bag(b, [f(1, blue)], '2024-02-29').\nbag(c, [f(3, blue)], '2024-03-01').\n"
        "bag(d, [], '2020-01-01').\n"
    )
    model = symrules.parse("""
        relation bag(owner, items, day: date)
        relation `[member]`(list, item)
        relation `=f`(term, size: number, colour: text)
        if `=f`(?i, ?n, "blue") and `[member]`(?l, ?i) and bag(x, ?l, ?d)
            and ?n > 1 and ?d < 2024-03-01 then c = yes
        otherwise c = no""")
    cases, expected = {"x": list("abcd")}, ["yes", "no", "no", "no"]
    for engine in ("prolog", "numpy"):
        assert model.predict(cases, related=path, engine=engine).tolist() == expected
    assert swipl(tmp_path, model.to_prolog(), rows_of(cases), path) == (expected, "")


@pytest.mark.parametrize("name", ["length", "member", "succ", "name", "last", "never", "a b", ":-"])
def test_a_relation_may_have_the_name_of_a_built_in(tmp_path, name):
    model = symrules.parse(
        f"relation `{name}`(a, b)\nif `{name}`(x, 9) then c = 1\notherwise c = 0"
    )
    related, cases = {name: {"a": [1, 8], "b": [9, 3]}}, {"x": [1, 8]}
    assert model.predict(cases, related=related).tolist() == [1, 0]
    assert swipl(tmp_path, model.to_prolog(related=related), rows_of(cases)) == (["1", "0"], "")
    assert swipl(tmp_path, model.to_prolog(), rows_of(cases))[0] == []


@both_engines
def test_the_relation_line_says_how_cells_are_read(payments, engine):
    assert RISK.predict(ACCOUNTS, related=payments, engine=engine).tolist() == [
        "high",
        "low",
        "low",
    ]


@both_engines
@pytest.mark.parametrize(
    ("related", "message"),
    [
        (None, r'read related data \("payments"\), but none was given'),
        ({"payment": {"account": [1]}}, 'no relation "payments"; did you mean "payment"'),
        ({"payments": {"account": [1], "amount": [1]}}, 'no column "day"'),
        ({"payments": {"account": ["A1"], "day": [None], "amount": [1]}}, "no row can match"),
    ],
)
def test_absent_data_never_passes_for_no_rows(related, message, engine):
    model = symrules.parse(f"column id: integer\ncolumn opened: date\n{RISK}")
    with pytest.raises(symrules.DataError, match=message):
        model.predict(ACCOUNTS, related=related, engine=engine)


def test_data_is_loaded_once_and_a_change_is_noticed(payments):
    assert RISK.with_related(payments) is RISK.with_related(os.fspath(payments))
    payments.write_text(PAYMENTS + "01/02/2024,12,3\n")
    assert RISK.predict(ACCOUNTS, related=payments)[2] == "high"
    frame = pd.DataFrame({"account": [1], "day": [pd.Timestamp(2020, 1, 1)], "amount": [11]})
    runner = runner_for(RISK.with_related({"payments": frame}).program)
    assert runner_for(RISK.with_related({"payments": frame}).program) is runner
    frame.loc[0, "account"] = 2
    assert RISK.predict(ACCOUNTS, related={"payments": frame}).tolist() == ["low", "high", "low"]


def test_a_pickle_holds_no_related_data(parents):
    assert b"dee" not in pickle.dumps(FAMILY.with_related(parents))


def test_a_query_sees_the_relations(parents, payments):
    goal = "parent(bob, Child), once(payments(_, Amount, 2)), classify([x=ann, y=Child], Link)"
    payments.write_text("day,amount,account\n2024-01-31,11,2\n")
    found = FAMILY.query(goal, related=[parents, payments])
    assert found == [{"Child": 7, "Amount": 11, "Link": "grandparent"}]
    with pytest.raises(symrules.PrologError, match="parent has no data"):
        FAMILY.query("parent(X, Y)")


def test_knowledge_may_call_a_relation(parents, tmp_path):
    (tmp_path / "k.pl").write_text(
        ":- dynamic parent/2.\nconcept(has_child).\nhas_child(C) :- value(C, x, X), parent(X, _).\n"
    )
    (path := tmp_path / "m.rules").write_text(
        'use "k.pl"\nrelation parent(a, b)\nif has_child then c = 1\notherwise c = 0'
    )
    model, cases = symrules.load(path), {"x": ["bob", "eve"]}
    assert model.predict(cases, related=parents).tolist() == [1, 0]
    assert swipl(tmp_path, model.to_prolog(), rows_of(cases), parents) == (["1", "0"], "")
    assert "does not exist" in swipl(tmp_path, model.to_prolog(), rows_of(cases))[1]
    with pytest.raises(symrules.DataError, match="none was given"):
        model.predict(cases)


def test_queries_and_knowledge_see_the_facts_in_their_own_order(tmp_path):
    related = {"parent": {"older": [3, 1, 2, 1], "younger": [7, 6, 5, 4]}}
    FAMILY.predict({"x": [3], "y": [7]}, related=related)
    found = FAMILY.query("parent(_, Y)", related=related)
    assert [each["Y"] for each in found] == [7, 6, 5, 4]
    (tmp_path / "k.pl").write_text(
        ":- dynamic parent/2.\nconcept(is_first).\n"
        "is_first(C) :- once(parent(X, _)), value(C, x, X).\n"
    )
    (path := tmp_path / "m.rules").write_text(
        'use "k.pl"\ncolumn x: integer\nrelation parent(older, younger)\n'
        "if is_first and parent(x, _) then c = 1\notherwise c = 0"
    )
    assert symrules.load(path).predict({"x": [1, 2, 3]}, related=related).tolist() == [0, 0, 1]


def test_a_query_on_data_that_a_model_holds_sees_what_no_rule_reads():
    model = symrules.parse("relation p(a, b)\nif p(a: x) then y = 1\notherwise y = 0")
    held = model.with_related({"p": {"a": [2, 1], "b": [5, 6]}, "other": {"c": [7]}})
    assert held.query("p(_, B), other(C)") == [{"B": 5, "C": 7}, {"B": 6, "C": 7}]


def test_the_solutions_of_clauses_are_a_relation(parents):
    parents.write_text(
        PARENTS.replace("parent", "mother")
        + "parent(X, Y) :- mother(X, Y).\nnext(X, Y) :- Y is X + 1.\n"
    )
    assert FAMILY.predict(PAIRS, related=parents).tolist() == LINKS


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("parent(X, Y) :- shell(X, Y).", "refused"),
        ("parent(X, Y) :- parent(X, Z), parent(Z, Y).", "does not end"),
    ],
)
def test_clauses_that_are_impure_or_endless_are_refused(parents, clause, message):
    parents.write_text(f"{clause}\n{PARENTS}")
    with pytest.raises(symrules.KnowledgeError, match=message):
        symrules.load_related(parents)


def test_an_estimator_and_dask_take_related_data(parents):
    frame = pd.DataFrame(PAIRS)
    assert symrules.as_estimator(FAMILY, related=parents).predict(frame).tolist() == LINKS
    parts = pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=2)
    found = symrules.predict_dask(FAMILY, parts, related=parents).compute(scheduler="sync")
    assert found["prediction"].tolist() == LINKS


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("predict m.rules pairs.csv", "grandparent,r1"),
        ("evaluate m.rules pairs.csv", "r2"),
        ("recount m.rules pairs.csv", "[ancestor: 2]"),
        ("query m.rules parent(bob,X)", "X = 7"),
        ("export m.rules --to prolog", "parent(dee, bob)."),
    ],
)
def test_commands_take_related_data(run, parents, tmp_path, monkeypatch, command, expected):
    monkeypatch.chdir(tmp_path)
    FAMILY.save("m.rules")
    pd.DataFrame(PAIRS | {"link": LINKS}).to_csv("pairs.csv", index=False)
    result = run(*command.split(), "--related", "facts.pl")
    assert expected in result.output


def test_a_cross_product_is_stopped_in_prolog(monkeypatch):
    monkeypatch.setattr("symrules.engines.prolog.jobs.MAX_JOIN_SECONDS", 0.2)
    model = symrules.parse(
        "relation p(n: number)\nif count of (p(?a) and p(?b) and p(?c)) > x then y = a\n"
        "otherwise y = b"
    )
    with pytest.raises(symrules.DataError, match="gave up on the joins"):
        model.predict({"x": 1}, related={"p": {"n": list(range(10_000))}})
    assert model.predict({"x": 1}, related={"p": {"n": [1, 2]}}).tolist() == ["a"]


def test_a_relation_may_not_be_a_wide_predicate_of_the_knowledge(tmp_path):
    (tmp_path / "known.pl").write_text("trip(a, b, c).\n")
    rules = tmp_path / "model.rules"
    text = 'use "known.pl"\nrelation trip({})\nif trip(a: x) then y = a\notherwise y = b'
    rules.write_text(text.format("a, b, c"))
    with pytest.raises(symrules.RuleError, match=r'"trip" is defined in .*known.pl already'):
        symrules.load(rules)
    rules.write_text(text.format("a, b, c, d"))
    related = {"trip": {name: ["k"] for name in "abcd"}}
    assert symrules.load(rules).predict({"x": "k"}, related=related).tolist() == ["a"]


UNDECLARED = """\
if parent(x, ?z) and parent(?z, y) then link = grandparent
if parent+(x, y) then link = ancestor
otherwise link = none
"""


@both_engines
def test_a_relation_used_with_variables_needs_no_declaration(engine, tmp_path):
    model = symrules.parse(UNDECLARED)
    assert "relation parent(arg1, arg2)" in str(model)
    (tmp_path / "family.pl").write_text("parent(a, b). parent(b, c).")
    table = {"parent": {"elder": ["a", "b"], "child": ["b", "c"]}}
    pairs = {"x": ["a", "a", "c"], "y": ["c", "b", "a"]}
    for related in tmp_path / "family.pl", table, symrules.load_related(table):
        links = symrules.parse(str(model)).predict(pairs, engine=engine, related=related)
        assert links.tolist() == ["grandparent", "ancestor", "none"]


def test_an_undeclared_relation_must_be_there_and_as_wide_as_its_atoms():
    model, pair = symrules.parse(UNDECLARED), {"x": "a", "y": "b"}
    with pytest.raises(symrules.DataError, match='no relation "parent"'):
        model.predict(pair, related={"friend": {"a": ["a"], "b": ["b"]}})
    with pytest.raises(symrules.DataError, match='2 arguments, but it has the columns "a", "b"'):
        model.predict(pair, related={"parent": {name: ["k"] for name in "abc"}})
    with pytest.raises(symrules.RuleError, match="SQL needs the names"):
        model.to_sql()


@both_engines
def test_related_data_that_knows_none_of_the_cases_is_noticed(engine, recwarn):
    model, related = symrules.parse(UNDECLARED), {"parent": {"a": ["ann"], "b": ["bob"]}}
    strangers = [f"p{number}" for number in range(12)]
    model.predict({"x": ["ann", *strangers[1:]], "y": strangers}, engine=engine, related=related)
    assert not recwarn.list
    with pytest.warns(symrules.SymrulesNotice, match='no value of "x", "y" is in the related'):
        model.predict({"x": strangers, "y": strangers}, engine=engine, related=related)


@both_engines
@pytest.mark.parametrize("second", ["items(?order)", "not items(?order)"])
def test_keys_of_another_type_between_two_relations_are_an_error(engine, second):
    model = symrules.parse(
        f"if orders(id, ?order) and {second} then buyer = yes\notherwise buyer = no"
    )
    related = {"orders": {"customer": [1], "order": ["o7"]}, "items": {"order": [7]}}
    message = r'"orders\.arg2" holds text, but "items\.arg1" holds numbers'
    with pytest.raises(symrules.DataError, match=message):
        model.predict({"id": [1]}, related=related, engine=engine)


def test_recount_update_and_monitor_notice_related_data_of_other_cases():
    strangers = [f"p{number}" for number in range(12)]
    X, y = {"x": strangers, "y": strangers}, ["none"] * 12
    model = symrules.parse(UNDECLARED).with_related({"parent": {"a": ["ann"], "b": ["bob"]}})
    for method in "recount", "update", "monitor":
        with pytest.warns(symrules.SymrulesNotice, match="no value of"):
            result = getattr(model, method)(X, y)
        model = result if method == "recount" else model


def test_a_recounted_or_updated_model_keeps_the_data_that_it_held(parents):
    held = FAMILY.with_related(parents)
    assert held.recount(PAIRS, LINKS).predict(PAIRS).tolist() == LINKS
    updated = held.update(PAIRS, LINKS)
    assert updated.update_report
    assert updated.query("parent(bob, Child)") == [{"Child": 7}]


@pytest.mark.filterwarnings("ignore::symrules.SymrulesNotice")
@pytest.mark.parametrize("columns", ["elder, child", "child, elder", "elder"])
def test_knowledge_must_declare_a_table_as_the_learned_rules_read_it(tmp_path, columns):
    people = [f"p{number}" for number in range(40)]
    pairs = [(people[at], people[at + gap], gap == 2) for gap in (1, 2, 3) for at in range(37)]
    X, y = [{"x": one, "y": other} for one, other, _ in pairs], [each[2] for each in pairs]
    (path := tmp_path / "k.rules").write_text(
        f"relation parent({columns})\ndefine has_child as parent(elder: x)\n"
    )
    related = {"parent": {"elder": people[:-1], "child": people[1:]}}
    learner = symrules.CompactRulesClassifier(related=related, knowledge=path)
    if columns == "elder, child":
        assert learner.fit(X, y).predict(X).tolist() == y
    else:
        with pytest.raises(symrules.RuleError, match=r"k.rules:1.*parent\(elder, child\)"):
            learner.fit(X, y)
