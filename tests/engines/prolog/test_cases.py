"""A case written as a list is typed as a row is, in queries and in exported files."""

import subprocess
import unicodedata

import pytest

from symrules import PrologError, RipperClassifier, SymrulesError, parse
from symrules.engines.prolog import terms
from symrules.schema import category_key

RULES = """\
target y: allow, block, review
column country: Iran, "New Zealand", ...
column zip: 1234, 02, 1.50, ...
column grade: a, A, ...
column age: number (missing -999)
column vip: boolean
column opened: date
column note: text (missing unknown)

define minor as age < 18

sanctioned: if country in {Iran, "New Zealand"} then y = block
local: if zip in {1234, 02, 1.50} then y = review
top: if grade = A then y = review
young: if minor then y = review
favoured: if vip = true then y = review
recent: if opened >= 2024-03-01 then y = review
noted: if note is not missing then y = review
otherwise y = allow
"""
MODEL = parse(RULES)

# As Prolog text, as Python values, and the rule that decides.
CASES = [
    ("country=iran", {"country": "iran"}, "sanctioned"),
    ("country=' IRAN '", {"country": " IRAN "}, "sanctioned"),
    ("country=newzealand", {"country": "newzealand"}, "sanctioned"),
    ("country=iraq", {"country": "iraq"}, "otherwise"),
    ("zip=1234", {"zip": 1234}, "local"),
    ("zip=1234.0", {"zip": 1234.0}, "local"),
    ("zip='1234.00'", {"zip": "1234.00"}, "local"),
    ("zip=2", {"zip": 2}, "local"),
    ("zip='2'", {"zip": "2"}, "otherwise"),
    ("zip=1.5", {"zip": 1.5}, "local"),
    ("grade='A'", {"grade": "A"}, "top"),
    ("grade=a", {"grade": "a"}, "otherwise"),
    ("grade=' A'", {"grade": " A"}, "otherwise"),
    ("age=10", {"age": 10}, "young"),
    ("age= -999.0", {"age": -999.0}, "otherwise"),
    ("vip='TRUE'", {"vip": "TRUE"}, "favoured"),
    ("opened=date(2024,12,31)", {"opened": "2024-12-31"}, "recent"),
    ("note=late", {"note": "late"}, "noted"),
    ("note=unknown", {"note": "unknown"}, "otherwise"),
    ("note=' unknown '", {"note": " unknown "}, "otherwise"),
    ("note='Unknown'", {"note": "Unknown"}, "noted"),
    ("y=block", {"y": "block"}, "otherwise"),
]
# A goal, its error term in an export, and its message in a query.
FAULTS = [
    ("classify([agee=10], _)", "existence_error(column, agee)", "agee; did you mean age?"),
    ("minor([agee=10])", "existence_error(column, agee)", "did you mean age?"),
    ("fires(_, [contry=iran], _)", "existence_error(column, contry)", "did you mean country?"),
    ("value([age=1], agee, _)", "existence_error(column, agee)", "did you mean age?"),
    ("classify([age-10], _)", "type_error(_, age-10)", "Column=Value"),
    ("classify(age=10, _)", "type_error(list, _)", "a list of Column=Value"),
    ("classify([age=10|_], _)", "instantiation_error", "a list of Column=Value"),
    ("classify([age=ten], _)", "type_error(number, ten)", "in column age"),
    ("classify([age=date(2024,1,1)], _)", "type_error(number, _)", "in column age"),
    ("classify([vip=maybe], _)", "type_error(boolean, maybe)", "in column vip"),
    ("classify([country=f(x)], _)", "type_error(text, _)", "in column country"),
    ("classify([opened=date(2024,2,30)], _)", "domain_error(date, _)", "date"),
    ("classify([age=A], _), A = 10", "instantiation_error", "possible/2"),
    ("minor([age=A]), A = 10", "instantiation_error", "possible/2"),
    ("classify([], 'Allow')", "existence_error(class, 'Allow')", "did you mean allow?"),
    ("classify([], _, yuong)", "existence_error(rule, yuong)", "did you mean young?"),
]


def lines_from_export(system, model, goals, folder):
    """What each goal writes, in another Prolog process."""
    (folder / "model.pl").write_text(model.to_prolog(), encoding="utf-8")
    clauses = "".join(f"main :- {goal}, nl, fail.\n" for goal in goals)
    (folder / "main.pl").write_text(f"{clauses}main.\n", encoding="utf-8")
    goal = "consult(model),consult(main),write(start),nl,main,halt"
    start = ["swipl", "-f", "none", "-g"] if system == "swipl" else ["gprolog", "--init-goal"]
    run = subprocess.run(
        [*start, goal], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert run.stderr == "" and "warning" not in run.stdout
    return run.stdout.partition("start\n")[2].splitlines()


@pytest.mark.parametrize(("entry", "cells", "rule"), CASES, ids=[case[0] for case in CASES])
def test_a_list_gets_the_rule_that_its_row_gets(entry, cells, rule):
    assert MODEL.query(f"classify([{entry}], _, R)") == [{"R": rule}]
    row = dict.fromkeys(MODEL.program.columns) | cells
    for engine in ("prolog", "numpy"):
        assert MODEL.program.file.rule_names[MODEL.decide([row], engine)[0]] == rule


@pytest.mark.parametrize(("goal", "_", "message"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_faulty_case_or_name_is_an_error(goal, _, message):
    with pytest.raises(PrologError) as caught:
        MODEL.query(goal)
    assert message in str(caught.value).partition('": ')[2]


@pytest.mark.parametrize("system", ["swipl", "gprolog"])
def test_an_export_types_and_refuses_cases_as_a_query_does(system, tmp_path):
    goals = [f"classify([{entry}], _, R), write(R)" for entry, _, _ in CASES]
    goals += [f"catch(({goal}), error({term}, _), write(refused))" for goal, term, _ in FAULTS]
    expected = [rule for _, _, rule in CASES] + ["refused"] * len(FAULTS)
    assert lines_from_export(system, MODEL, goals, tmp_path) == expected


def test_a_string_is_text():
    assert MODEL.query('classify([country="iran"], C)') == [{"C": "block"}]


@pytest.mark.parametrize("goal", ["fires(yuong, [], _)", "fires(_, [], alow)", "never([], alow)"])
def test_a_misspelt_rule_or_class_is_an_error_wherever_it_is_written(goal):
    with pytest.raises(PrologError, match="did you mean"):
        MODEL.query(goal)


def test_a_query_finds_rows_by_any_spelling_and_may_pass_on_their_other_columns():
    blank = dict.fromkeys(MODEL.program.columns) | {"id": 7}
    rows = [blank | {"country": "Peru"}, blank | {"country": "IRAN"}]
    goal = "case(N, _C), value(_C, country, iran), classify(_C, Y)"
    assert MODEL.query(goal, rows) == [{"N": 2, "Y": "block"}]


def test_an_undeclared_model_lets_other_columns_pass_only_beside_all_of_its_own():
    model = parse("if age < 18 then y = high\notherwise y = low")
    assert model.query("classify([age=10, name=ann], C)") == [{"C": "high"}]
    with pytest.raises(PrologError, match="no column years"):
        model.query("classify([years=10], C)")


def test_a_numeric_outcome_is_compared_as_a_number():
    model = parse("target y: number\nif x > 0 then y = 5\notherwise y = 0.5")
    assert model.query("classify([x=1], 5), classify([x=1], 5.0)") == [{}]
    assert model.query("classify([x=0], 5)") == []


def test_prolog_and_python_compute_the_same_key():
    codes = [*range(1, 0x180), *range(0x386, 0x3CF), *range(0x400, 0x460), *range(0x1EA0, 0x1EFA)]
    texts = [chr(code) for code in codes if unicodedata.category(chr(code)) != "Cn"]
    texts += [
        "한국",
        "\N{KELVIN SIGN}",
        "ﬁ",
        "-12.00",
        "1.0.0",
        ".0",
        "-.0",
        "1.",
        "1.01",
        "A 1.0",
        "",
    ]
    goal = f"member(_T, {terms.listing(map(terms.atom, texts))}), symrules_category_key(_T, K)"
    assert [each["K"] for each in MODEL.query(goal)] == [*map(category_key, texts)]


def with_knowledge(folder, knowledge, rules):
    (folder / "facts.pl").write_text(knowledge, encoding="utf-8")
    return parse(f'use "{folder / "facts.pl"}"\n{rules}')


@pytest.mark.parametrize("declaration", ["", "column name: text", "column name: ANN, Bob, Cy"])
def test_knowledge_and_rules_may_spell_one_category_differently(declaration, tmp_path):
    model = with_knowledge(
        tmp_path,
        "concept(known).\n% Not bob.\nvip(ann).\nvip('BOB').\n"
        "known(Case) :- value(Case, name, Name), vip(Name).\n",
        f"{declaration}\nif known and name = ANN then y = first\nif known then y = other\n"
        "otherwise y = none",
    )
    names, expected = ["Ann", " ann", "bob", "Cy"], ["first", "first", "other", "none"]
    assert model.predict({"name": names}).tolist() == expected
    goals = [f"classify([name={terms.atom(name)}], Y)" for name in names]
    assert [model.query(goal)[0]["Y"] for goal in goals] == expected
    writing = [f"{goal}, write(Y)" for goal in goals]
    assert lines_from_export("swipl", model, writing, tmp_path) == expected


def test_a_column_that_only_knowledge_reads_is_typed_cell_by_cell(tmp_path):
    model = with_knowledge(
        tmp_path,
        "concept(known).\nvip(ann). vip(12). vip('34').\n"
        "known(Case) :- value(Case, id, Id), vip(Id).\n",
        "if known then y = yes\notherwise y = no",
    )
    expected = ["yes"] * 5 + ["no"]
    assert model.predict({"id": ["ANN", 12, "12", 34, "34", "012"]}).tolist() == expected
    found = model.query("member(_I, ['ANN', 12, '12', 34, '34', '012']), classify([id=_I], Y)")
    assert [each["Y"] for each in found] == expected


def test_a_whole_number_in_a_list_matches_a_fact_about_the_integer(tmp_path):
    model = with_knowledge(
        tmp_path,
        "concept(usual).\nusual(Case) :- value(Case, rate, 2).\n",
        "column rate: number\nif usual then y = yes\notherwise y = no",
    )
    assert model.query("classify([rate=2.0], Y)") == [{"Y": "yes"}]


def test_a_learned_model_matches_its_knowledge_as_it_did_in_training(tmp_path):
    path = tmp_path / "facts.pl"
    path.write_text(
        "concept(asian).\nasia(iran). asia(iraq). asia(laos).\n"
        "asian(Case) :- value(Case, country, Country), asia(Country).\n"
    )
    countries = ["Iran", "Iraq", "Laos", "Peru", "Cuba", "Chad"] * 10
    labels = ["east"] * 3 + ["west"] * 3
    model = RipperClassifier(knowledge=[path]).fit({"country": countries}, labels * 10).model_
    assert "asian" in str(model)
    assert model.predict({"country": [*map(str.upper, countries[:6])]}).tolist() == labels


def test_a_feature_is_matched_with_the_categories_that_rules_name(tmp_path):
    model = with_knowledge(
        tmp_path,
        "feature(band).\nlevel(1, 'HIGH'). level(2, high). level(3, low).\n"
        "band(Case, Band) :- value(Case, x, X), level(X, Band).\n",
        "if band = High then y = yes\notherwise y = no",
    )
    rows = {"x": [1, 2, 3, 4]}
    assert model.predict(rows).tolist() == ["yes", "yes", "no", "no"]
    assert [model.explain({"x": x}).outcome for x in rows["x"]] == ["yes", "yes", "no", "no"]


def test_an_undefined_concept_is_an_error_in_every_way_in(tmp_path):
    model = with_knowledge(
        tmp_path,
        ":- table wins/1.\nconcept(winning).\nmove(a, a). move(b, c).\n"
        "wins(X) :- move(X, Y), tnot(wins(Y)).\n"
        "winning(Case) :- value(Case, at, X), wins(X).\n",
        "if not winning then y = no\notherwise y = yes",
    )
    assert model.predict({"at": ["b", "c"]}).tolist() == ["yes", "no"]
    with pytest.raises(SymrulesError, match="undefined"):
        model.predict({"at": ["a"]})
    for goal in ("classify([at=a], Y)", "wins(a)", "\\+ wins(a)"):
        with pytest.raises(PrologError, match="undefined"):
            model.query(goal)
    goal = "catch(classify([at=a], _), error(undefined_goal(G), _), write(G))"
    assert lines_from_export("swipl", model, [goal], tmp_path) == ["winning"]


def test_knowledge_may_use_the_names_of_the_runtime_s_helpers(tmp_path):
    model = with_knowledge(
        tmp_path,
        "concept(c).\nsame_text(_, _).\nc(Case) :- value(Case, x, X), same_text(X, b).\n",
        "if c and x != `z` then y = yes\notherwise y = no",
    )
    assert model.predict({"x": ["a", "a"], "z": ["A", "b"]}).tolist() == ["no", "yes"]
