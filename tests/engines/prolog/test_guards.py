"""Knowledge and goals give one answer, or an error, whatever terms they build."""

import pickle
import subprocess
import warnings
from datetime import date

import pytest

from symrules import KnowledgeError, PrologError, SymrulesNotice, load, parse

RULES = 'use "k.pl"\nif c then y = yes\notherwise y = no'
GAME = """\
:- table win/1.
win(X) :- move(X, Y), tnot(win(Y)).
move(a, b).  move(b, a).  move(c, d).  move(e, c).  move(f, a).  move(f, d).
"""
EVALUATIONS = [
    "_ is E",
    "_ is 1 + E",
    "E > -1",
    "-1 =\\= E",
    "sum_list([1, E], _)",
    "lists:max_list([1, E], _)",
    "sumlist([E], _)",
    "aggregate_all(sum(V), member(V, [1, E]), _)",
    "S = max(V), aggregate_all(S, member(V, [1, E]), _)",
    "aggregate(r(count, sum(V)), K^member(K-V, [a-1, b-E]), _)",
    "maplist([V, W]>>(W is V), [E], _)",
    "foldl([V, A, B]>>(B is A + V), [E], 0, _)",
    "maplist(is, _, [E])",
    "include(<(-1), [E], _)",
    "maplist(maplist(<(-1)), [[E]])",
    "maplist(sum_list, [[E]], _)",
    "call(is, _, E)",
    "forall(member(V, [E]), V > -1)",
    "setof(W, V^(member(V, [E]), W is V), _)",
    "phrase(([], {_ is E}), [])",
    "freeze(V, _ is V), V = E",
    "limit(E, true)",
    "calculate(E, _)",
    "known_value(date(E, 1, 1), _)",
    "must_be(between(E, 99), 99)",
    "format(atom(_), '~w ~2f', [a, E])",
]


@pytest.fixture
def with_concept(write):
    def make(body, more="", trust=False):
        write("k.pl", f"concept(c).\nc(Case) :- value(Case, x, X), {body}.\n{more}\n")
        return parse(RULES, trust=trust)

    return make


def decisions(model, *cells):
    return model.predict([{"x": cell} for cell in cells]).tolist()


def exported_decisions(model, write, *cells):
    write("out.pl", model.to_prolog())
    goal = f"forall(member(X, {list(cells)}), (classify([x=X], Y), writeln(Y))), halt"
    command = ["swipl", "-f", "none", "-g", goal, "out.pl"]
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return result.stdout.split()


@pytest.mark.parametrize("goal", EVALUATIONS)
def test_a_cell_that_spells_a_varying_function_is_never_evaluated(with_concept, goal):
    model = with_concept(f"member(E, [X]), {goal}")
    assert decisions(model, 2) == ["yes"]
    assert model.query("classify([x=2], Y)") == [{"Y": "yes"}]
    for cell in "cputime", "random_float":
        with pytest.raises(KnowledgeError, match=f"row 1: it evaluates {cell}"):
            decisions(model, cell)


@pytest.mark.parametrize("goal", EVALUATIONS)
def test_a_query_cannot_build_a_random_number(goal):
    model = parse("otherwise y = no")
    assert model.query(f"\\+ \\+ (E =.. [abs, 3], {goal})")
    with pytest.raises(PrologError, match="it evaluates random"):
        model.query(f"E =.. [random, 3], {goal}")


def test_guards_hold_in_a_pickle_a_large_table_and_a_summing_table(with_concept):
    model = pickle.loads(pickle.dumps(with_concept("atom_to_term(X, E, _), E > 2")))
    assert decisions(model, "1+2", "1+1") == ["yes", "no"]
    with pytest.raises(KnowledgeError, match="row 3001: it evaluates random"):
        decisions(model, *["1+2"] * 3_000, "random(9)")
    summing = with_concept("total(X, _)", ":- table total(_, sum).\ntotal(_, 1).\ntotal(X, X).")
    with pytest.raises(KnowledgeError, match="it evaluates cputime"):
        decisions(summing, "cputime")


@pytest.mark.parametrize(
    "body",
    [
        "E = random(3), X is E",
        "sum_list([cputime], X)",
        "date_time_stamp(date(2024, 1, 1, 0, 0, 0, _, _, _), X)",
        "date_time_stamp(date(2024, 1, 1, 0, 0, 0, _, 'UTC', -), X)",
        "date_time_stamp(date(2024, 1, 1), X)",
        "stamp_date_time(X, _, local)",
        "format_time(atom(X), '%H', 0)",
        "format_time(current_output, '%Y', X)",
        "format(atom(_), '~@', [get_time(X)])",
        "convert_time(X, _)",
        "statistics(cputime, X)",
        "current_prolog_flag(pid, X)",
    ],
)
def test_the_clock_and_the_time_zone_are_refused_on_reading(with_concept, body):
    with pytest.raises(KnowledgeError, match=r"k\.pl:2:1: refused: in c/1"):
        with_concept(body)


def test_a_time_zone_from_the_data_is_checked(with_concept):
    model = with_concept("stamp_date_time(0, _, X)")
    assert decisions(model, "UTC") == ["yes"]
    with pytest.raises(KnowledgeError, match="local time zone"):
        decisions(model, "local")


@pytest.mark.parametrize(
    ("body", "more"),
    [
        ("E =.. [+, X, 1], E =:= 2", ""),
        ("date_time_stamp(date(1970, 1, 1, 0, 0, X, 0, -, -), S), S =:= 1", ""),
        ("stamp_date_time(X, D, 'UTC'), format_time(atom('01'), '%S', D)", ""),
        ("parse_time('1970-01-01T00:00:01Z', S), S =:= X", ""),
        ("format(atom('random 1'), '~w ~d', [random, X])", ""),
        ("aggregate_all(max(X, W), member(W, [random]), max(1, random))", ""),
        ("limit(random, X)", "limit(random, 1)."),
        ("q(X, B), B == 1", "q(A, B), A > 0 => B = A.\nq(_, B) => B = none."),
        ("q(Case, X)", "q(C, A), value(C, x, V), V > 0 => A = V.\nq(_, _) => fail."),
        ("get_dict(a, _{a: 1}, X)", ""),
        ("phrase(big, [X])", "big --> [N], { N > 0 }."),
    ],
)
def test_pure_code_runs_and_exports(with_concept, write, body, more):
    model = with_concept(body, more)
    assert decisions(model, 1, 0) == exported_decisions(model, write, 1, 0) == ["yes", "no"]


@pytest.mark.parametrize("value", ["random_float", "random(9)", "pi"])
def test_a_rule_does_not_evaluate_what_a_feature_gives(write, value):
    write("k.pl", f"feature(f).\nf(_, {value}).")
    with pytest.raises(KnowledgeError, match="number"):
        decisions(parse('use "k.pl" if f > 0.5 then y = a otherwise y = b'), 1)


def test_a_long_list_is_respelt(with_concept):
    model = with_concept("rates(L), memberchk(X, L)", f"rates({[*map(float, range(30_000))]}).")
    assert decisions(model, 29_999, 30_000) == ["yes", "no"]


def test_trusted_code_may_draw_random_numbers(with_concept):
    assert decisions(with_concept("E = random(3), E < X", trust=True), 3) == ["yes"]


def test_a_proof_shows_no_checks(with_concept):
    model = with_concept("X > 0, forall(member(V, [X]), V < 9)")
    proof = str(model.explain({"x": 1}))
    assert "1>0" in proof
    assert "check" not in proof


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("win(X)", ["yes", "no", "yes"]),
        ("tnot(win(X))", ["no", "yes", "no"]),
        ("\\+ win(X)", ["no", "yes", "no"]),
        ("findall(1, win(X), [_])", ["yes", "no", "yes"]),
    ],
)
def test_an_undefined_goal_is_an_error(with_concept, body, expected, trust):
    model = with_concept(body, GAME, trust)
    assert decisions(model, "c", "e", "f") == expected
    with pytest.raises(KnowledgeError, match=r"row 2: .*win\(a\).* is undefined"):
        decisions(model, "c", "a")
    with pytest.raises(KnowledgeError, match="is undefined"):
        model.explain({"x": "a"})
    for goal in "classify([x=a], _)", f"X = a, {body}":
        with pytest.raises(PrologError, match="is undefined"):
            model.query(goal)


@pytest.mark.parametrize(
    "goal", ["\\+ \\+ win(X)", "findall(1, win(X), [_])", "setof(1, win(X), _)"]
)
def test_a_table_does_not_hide_an_undefined_goal(with_concept, goal):
    model = with_concept("p(X)", f":- table p/1.\np(X) :- {goal}.\n{GAME}")
    assert decisions(model, "c", "e") == ["yes", "no"]
    with pytest.raises(KnowledgeError, match="is undefined"):
        decisions(model, "a")


def test_a_tabled_concept_that_is_undefined_stops_learning(write, run):
    write("k.pl", f"concept(c).\n:- table c/1.\nc(Case) :- value(Case, x, X), win(X).\n{GAME}")
    write("d.csv", "x,y\n" + "a,p\nc,q\n" * 5)
    assert "is undefined" in run("learn", "d.csv", "--knowledge", "k.pl", status=2).stderr


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize(
    ("line", "name"),
    [("p(D, X) :- X = D.a.", "dot notation"), (":- if(true).", "conditional compilation")],
)
def test_syntax_that_only_the_compiler_knows_is_refused_by_name(with_concept, line, name, trust):
    with pytest.raises(KnowledgeError, match=rf"k\.pl:3:.*{name}"):
        with_concept("X > 0", line, trust)


def test_a_trusted_flag_changes_how_its_file_is_read(with_concept):
    more = ':- set_prolog_flag(double_quotes, codes).\np("a").'
    assert decisions(with_concept("p([X])", more, trust=True), 97) == ["yes"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p(Animal) :- c(Animl).", r"Singleton variables: \[Animal,Animl\]"),
        ("vip(Ann).", r"Singleton variables: \[Ann\]"),
        ("p :- ( c(A) ; c(A), c(A) ).", r"Singleton variables in a branch: \[A\]"),
    ],
)
def test_a_misspelt_variable_gets_a_notice_with_its_line(with_concept, line, message):
    with pytest.warns(SymrulesNotice, match=rf"k\.pl:3: {message}"):
        with_concept("X > 0", line)


def test_sound_variables_get_no_notice(with_concept):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model = with_concept("( X > 0 -> A = 1 ; A = 2 ), A == 1", "p(_Unused).")
    assert decisions(model, 1) == ["yes"]


@pytest.mark.parametrize(
    ("body", "more", "cell"),
    [
        ("vip(X)", 'vip("ann"). % a string\nvip("bob").', "ann"),
        ("rate(X)", "rate(2.0).", 2),
        ('X == "ann"', "", "ann"),
        ("memberchk(X, [2.0, 2.5])", "", 2),
        ("team(T), member(X, T)", 'team(["ann"]).', "ann"),
        (
            'in(X, "top")',
            'in(A, B) :- up(A, B) ; up(A, C), in(C, B).\nup("ann","m"). up("m","top").',
            "ann",
        ),
        ("atom_string(X, S), vip(S)", 'vip("ann").', "ann"),
        ('split_string(X, "n", "", [S|_]), ( vip(S) ; vip(X) )', 'vip("a").', "ann"),
        ("vip(X)", 'vip(A), A == "ann" => true.\nvip(_) => fail.', "ann"),
    ],
)
def test_strings_and_whole_floats_match_cells(with_concept, write, body, more, cell):
    model = with_concept(body, more)
    assert decisions(model, cell, "zed") == ["yes", "no"]
    assert exported_decisions(model, write, cell, "zed") == ["yes", "no"]


def test_respelt_knowledge_is_saved_as_the_file_that_it_came_from(with_concept):
    with_concept("vip(X)", 'vip("ann").').save("m.rules")
    assert 'use "k.pl"' in str(load("m.rules"))


def test_models_that_use_tnot_come_and_go(with_concept):
    for _ in range(30):
        assert decisions(with_concept("win(X)", GAME), "c") == ["yes"]


def test_a_date_in_a_fact_matches_its_cell_unless_the_code_takes_dates_apart(with_concept):
    holiday = "holiday(date(2024, 3, 1))."
    model = with_concept("holiday(X)", holiday)
    assert decisions(model, date(2024, 3, 1), date(2024, 3, 2)) == ["yes", "no"]
    assert decisions(with_concept("holiday(date(X, _, _))", holiday), 2024, 2025) == ["yes", "no"]


def test_an_operator_belongs_to_its_own_model(with_concept):
    model = with_concept("owing(X)", ":- op(700, xfx, owes).\nann owes 5.\nowing(X) :- X owes _.")
    assert decisions(model, "ann", "bob") == ["yes", "no"]
    assert model.query("ann owes N") == [{"N": 5}]
    with pytest.raises(KnowledgeError, match="Syntax error"):
        with_concept("X owes _")
