import subprocess
from pathlib import Path

import loans
import pytest

from symrules import OptionError, PrologError, parse
from symrules.engines.prolog.query import stream_solutions

FLAT = """\
target risk: low, high
column age: integer
column housing: own, rent, free
if age < 21 and housing != own then risk = high
otherwise risk = low
"""
CARD = """\
target risk: low, refer, high
column age: integer
column debt: number
score points = -10, odds of high double every 20
if age < 25 then points += 45
if debt > 5000 then points += 30
if debt > 9000 then points -= 90000
if points >= 50 then risk = high
if points >= 0 then risk = refer
otherwise risk = low
"""
PRICE = """\
target price: number
column age: integer
score price = 200, from 50 to 900
if age > 30 then price += 12.5
"""
KNOWING = """\
use "knowledge.pl"
target risk: low, high
column age: integer
if young then risk = high
otherwise risk = low
"""
# The solver has predicates with these names too.
KNOWLEDGE = """\
concept(young).
young(Case) :- value(Case, age, Age), search(Age, _, _, _).
search(Age, a, b, c) :- region(Limit, _, _), Age < Limit.
region({}, x, y).
"""
TRAINS = """\
target direction: east, west
column train: text
relation has_car(train, car)
relation short(car)
if has_car(train, ?car) and short(?car) then direction = east
otherwise direction = west
"""
FACTS = "has_car(t1, c1).\nhas_car(t2, c2).\nshort(c1).\n"
QUESTIONS = [
    "leads_to(A, B, C)",
    "leads_to([age > 19], A, B, C)",
    "possible([age = 20], A, B)",
    "certain([age = 17], A)",
    "matters([], A, B)",
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(write):
    write("knowledge.pl", KNOWLEDGE.format(30))


def swipl(goal, *files):
    """The lines that a goal writes in a plain SWI-Prolog, which must have no complaint."""
    command = ["swipl", "-f", "none", "-g", goal, "-t", "halt", *files]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (run.stderr, run.returncode) == ("", 0)
    return run.stdout.splitlines()


def export(model, module, **options):
    Path(f"{module}.pl").write_text(model.to_prolog(module=module, **options), encoding="utf-8")
    return f"{module}.pl"


def test_modules_side_by_side_answer_backward_queries_as_their_models_do(write):
    texts = {"flat": FLAT, "ratios": loans.RULES, "card": CARD, "price": PRICE, "first": KNOWING}
    models = {name: parse(text) for name, text in texts.items()}
    write("knowledge.pl", KNOWLEDGE.format(18) + "end_of_file.\nAll the rest is a note.\n")
    models["second"] = parse(KNOWING)
    models["trains"] = parse(TRAINS.replace("text\n", "text\ncolumn age: integer\n"))
    checks = []
    for name, model in models.items():
        for question in QUESTIONS:
            goal, lines = f"findall({question}, {question}, _All), All = _All", []
            stream_solutions(model.program, goal, lines.extend, as_text=True)
            expected = lines[0].partition("All = ")[2]
            checks.append(
                f"check :- findall({question}, {name}:{question}, Found), "
                f"( Found =@= {expected} -> writeln(same) ; print({name}:Found), nl ), fail."
            )
    write("checks.pl", "\n".join([":- encoding(utf8).", *checks, "check.\n"]))
    files = [export(model, name, reasoning=True) for name, model in models.items()]
    assert swipl("check", *files, "checks.pl") == ["same"] * len(checks)


@pytest.mark.parametrize("load", ["consult", "use_module"])
def test_modules_load_twice_over_and_keep_their_knowledge_private(write, load):
    export(parse(KNOWING), "a", reasoning=True)
    write("knowledge.pl", KNOWLEDGE.format(18))
    export(parse(KNOWING), "B's rules", reasoning=True)
    write("own.pl", "region(0, x, y).\nmember(_, _) :- fail.\nclassify(_, mine).\n")
    loads = ", ".join(f"{load}({name})" for name in ["a", "'B\\'s rules'"] * 2)
    goal = (
        f"{loads}, a:classify([age=20], A), 'B\\'s rules':classify([age=20], B), "
        "a_classify([age=20], A), findall(C, a_possible([], C), All), "
        "\\+ current_predicate(young/1), print(A-B-All), nl"
    )
    assert swipl(goal, "own.pl") == ["high-low-[high,low]"]


def test_reasoning_needs_no_module(write, run):
    run("export", write("m.rules", FLAT), "--to", "prolog", "--reasoning", "-o", "m.pl")
    assert swipl("certain([age > 30], Class), print(Class), nl", "m.pl") == ["low"]


def test_set_source_module_keeps_the_solver_of_a_plain_file_out_of_user(write):
    write("m.pl", parse(FLAT).to_prolog(reasoning=True))
    goal = "forall((current_predicate(M:region/3), M:clause(region(_, _, _), _)), writeln(M))"
    homes = swipl(goal, "m.pl")
    assert homes and all(home.startswith("symrules_") for home in homes)


def test_a_module_without_reasoning_does_not_borrow_that_of_another_model(write):
    write("plain.pl", parse(FLAT).to_prolog(reasoning=True))
    goal = "catch(a:certain([], _), error(existence_error(Kind, _), _), writeln(Kind))"
    assert swipl(goal, "plain.pl", export(parse(CARD), "a")) == ["procedure"]


@pytest.mark.parametrize("order", [("a.pl", "b.pl", "facts.pl"), ("facts.pl", "a.pl", "b.pl")])
def test_modules_find_related_facts_in_user(write, order):
    write("facts.pl", FACTS)
    write("cars.pl", ":- dynamic short/1.\nconcept(any).\nany(_) :- short(_).\n")
    export(parse(TRAINS), "a")
    export(parse('use "cars.pl"\n' + TRAINS.replace("if ", "if any and ")), "b")
    goal = "forall((member(M, [a, b]), member(T, [t1, t2]), M:classify([train=T], C)), writeln(C))"
    assert swipl(f"consult(b), {goal}", *order) == ["east", "west"] * 2


def test_facts_in_a_module_are_its_own(write):
    file = export(parse(TRAINS), "a", related=write("facts.pl", FACTS))
    other = write("other.pl", "has_car(t2, c1).\nshort(c1).\n")
    assert swipl("a:classify([train=t2], C), writeln(C)", file, other) == ["west"]


@pytest.mark.parametrize("name", ["user", "system", "lists", "clpq", "symrules_search", "", "a\nb"])
def test_a_name_that_prolog_has_taken_or_cannot_show_is_refused(name):
    with pytest.raises(OptionError, match="give"):
        parse(FLAT).to_prolog(module=name)


def test_an_export_may_not_have_the_name_of_a_define():
    with pytest.raises(OptionError, match="a_classify"):
        parse("define a_classify as age + 1\n" + FLAT).to_prolog(module="a")


def test_the_options_are_not_for_sql(write, run):
    result = run("export", write("m.rules", FLAT), "--to", "sql", "--module", "a", status=2)
    assert "only for --to prolog" in result.stderr


ROWS = [{"age": age, "debt": debt, "housing": "rent"} for age in (20, 40) for debt in (0, 6e3, 1e4)]


@pytest.mark.parametrize("text", [FLAT, CARD], ids=["counts", "odds"])
def test_probabilities_are_those_of_predict_proba_everywhere(write, text):
    model = parse(text)
    if text == FLAT:
        model = model.recount(ROWS, ["high", "high", "low", "low", "low", "low"])
    expected = pytest.approx(model.predict_proba(ROWS).ravel().tolist(), rel=1e-14, abs=0)
    found = model.query("case(_, _Case), probability(_Case, Class, P)", ROWS)
    assert [each["P"] for each in found] == expected
    assert [each["Class"] for each in found] == [*model.program.target.classes] * len(ROWS)

    columns = model.program.columns.keys() & ROWS[0].keys()
    cases = (",".join(f"{name}={row[name]}" for name in columns) for row in ROWS)
    listed = ",".join(f"[{case}]" for case in cases)
    goal = f"forall((member(C, [{listed}]), probability(C, _, P)), (write(P), nl))"
    write("m.pl", model.to_prolog())
    assert [*map(float, swipl(goal, "m.pl"))] == expected
    command = ["gprolog", "--init-goal", f"consult(m), write(start), nl, {goal}, halt"]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert [*map(float, run.stdout.partition("start\n")[2].split())] == expected


def test_probabilities_say_why_there_are_none():
    counted = str(parse(FLAT).recount(ROWS, ["high"] * len(ROWS)))
    for text, reason in [
        (FLAT, "recount"),
        (counted.replace("21", "22"), "recount"),
        (PRICE, "predicts a number"),
    ]:
        with pytest.raises(PrologError, match=reason):
            parse(text).query("probability([], _, _)")
    with pytest.raises(PrologError, match="did you mean high"):
        parse(counted).query("probability([], hihg, _)")


def test_knowledge_takes_the_place_of_probability_and_of_a_question(write):
    write("knowledge.pl", KNOWLEDGE.format(30) + "probability(_, _, mine).\ncertain(_, mine).\n")
    model, goal = parse(KNOWING), "probability([], high, P), certain([], C)"
    assert model.query(goal) == [{"P": "mine", "C": "mine"}]
    assert swipl(f"a:({goal}), print(P-C), nl", export(model, "a", reasoning=True)) == ["mine-mine"]
