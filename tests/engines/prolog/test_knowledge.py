import pickle
import random
import subprocess
from datetime import date
from pathlib import Path

import pytest
from mangling import mangled_knowledge

from symrules import (
    DataError,
    KnowledgeError,
    OptionError,
    RuleError,
    SymrulesError,
    SymrulesNotice,
    load,
    parse,
)

TAXONOMY = """\
concept(edible).
feature(depth).
:- table is_a/2.
kind_of(apple, fruit).
kind_of(fruit, food).
kind_of(7, food).
is_a(X, Z) :- is_a(X, Y), kind_of(Y, Z).
is_a(X, Y) :- kind_of(X, Y).
edible(Case) :- value(Case, item, Item), is_a(Item, food).
depth(Case, N) :- value(Case, item, Item), aggregate_all(count, is_a(Item, _), N), N > 0.
"""
RULES = """\
use "k.pl"
if depth > 1 then y = deep
if edible then y = food
otherwise y = other
"""
ROWS = [{"item": "apple"}, {"item": "fruit"}, {"item": "7"}, {"item": "nail"}, {"item": None}]
EXPECTED = ["deep", "food", "food", "other", "other"]


@pytest.fixture
def model(write):
    write("k.pl", ":- module(goods, [edible/1]).\n:- op(700, xfx, is_a).\n" + TAXONOMY)
    return load(write("m.rules", RULES))


@pytest.fixture
def with_concept(write):
    def make(body, more="", trust=False):
        write("k.pl", f"concept(c).\nc(Case) :- {body}.\n{more}\n")
        return parse('use "k.pl"\nif c then y = yes\notherwise y = no', trust=trust)

    return make


@pytest.mark.parametrize("copies", [1, 1_000])
def test_concepts_and_features_rest_on_facts_and_recursion(model, copies):
    assert model.predict(ROWS * copies).tolist() == EXPECTED * copies


def test_a_case_may_be_a_list_at_every_way_in(model):
    goal = "_C = [item=apple], edible(_C), depth(_C, N), classify(_C, Y)"
    assert model.query(goal) == [{"N": 2, "Y": "deep"}]


def test_a_model_saved_elsewhere_finds_its_knowledge(model, write):
    write("deep/er/note.txt", "")
    model.save("deep/er/m.rules")
    assert 'use "../../k.pl"' in Path("deep/er/m.rules").read_text()
    assert load("deep/er/m.rules").predict(ROWS).tolist() == EXPECTED


def test_a_pickle_carries_its_knowledge_and_can_be_saved_without_the_file(model):
    pickled = pickle.dumps(model)
    Path("k.pl").unlink()
    restored = pickle.loads(pickled)
    assert restored.predict(ROWS).tolist() == EXPECTED
    with pytest.warns(SymrulesNotice, match="gone"):
        restored.save("again.rules")
    assert load("again.rules").predict(ROWS).tolist() == EXPECTED


def test_a_model_whose_knowledge_has_changed_is_saved_with_its_own(model, write):
    write("k.pl", TAXONOMY.replace("apple", "pear"))
    with pytest.warns(SymrulesNotice, match=r"k-2\.pl"):
        model.save("again.rules")
    assert load("again.rules").predict(ROWS).tolist() == EXPECTED
    assert "pear" in Path("k.pl").read_text()


@pytest.mark.parametrize(
    ("body", "more"), [("member(x=1, Case)", ""), ("has(1, Case)", "has(X, [x=X|_]).")]
)
def test_taking_a_case_for_a_list_is_refused(with_concept, body, more):
    with pytest.raises(KnowledgeError, match="takes its case for a list"):
        with_concept(body, more)


@pytest.mark.parametrize(
    ("fact", "cell"), [("'1234'", "1234"), ("1234", "1234"), ("19783", date(2024, 3, 1))]
)
def test_an_untyped_cell_matches_the_fact_about_it(with_concept, fact, cell):
    model = with_concept("value(Case, id, Id), listed(Id)", f"listed({fact}).")
    assert model.predict([{"id": cell}, {"id": None}]).tolist() == ["yes", "no"]


def test_an_export_carries_its_knowledge(model, write):
    write("out.pl", model.to_prolog())
    Path("k.pl").unlink()
    command = ["swipl", "-g", "classify([item=fruit], Y), write(Y), halt", "out.pl"]
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (result.stdout, result.stderr) == ("food", "")


def test_numpy_refuses_prolog_knowledge(model):
    with pytest.raises(OptionError, match=r"k\.pl"):
        model.predict(ROWS, engine="numpy")


def test_editing_the_knowledge_makes_counts_stale(model, write):
    model.recount(ROWS, EXPECTED).save("m.rules")
    assert load("m.rules").predict_proba(ROWS).shape == (5, 3)
    write("k.pl", TAXONOMY.replace("apple", "pear"))
    with pytest.raises(RuleError, match="recount"):
        load("m.rules").predict_proba(ROWS)


def test_rule_files_are_inlined_once_and_a_cycle_is_refused(write):
    write("lib/base.rules", "define old as age > 65\n")
    write("lib/more.rules", 'use "base.rules"\nif old then y = a\n')
    text = 'use "lib/more.rules"\nuse "lib/base.rules"\notherwise y = b\n'
    assert str(parse(text)).startswith("define old as age > 65\nif old then y = a\notherwise")
    write("lib/base.rules", 'use "more.rules"\n')
    with pytest.raises(RuleError, match=r"more\.rules uses base\.rules uses more\.rules"):
        parse(text)


def test_a_column_that_the_table_lacks_is_an_error(with_concept):
    with pytest.raises(DataError, match="incme"):
        with_concept("value(Case, incme, _)").predict([{"income": 1}])
    with pytest.raises(KnowledgeError, match="incme"):
        with_concept("atom_concat(inc, me, C), value(Case, C, _)").predict([{"income": 1}])


def test_knowledge_never_sees_the_target(with_concept):
    with pytest.raises(KnowledgeError, match=r"k\.pl:2:.*is the target"):
        with_concept("value(Case, y, yes)")
    prying = with_concept("value(Case, _, secret)")
    assert prying.predict([{"x": "a", "y": "secret"}, {"x": "secret"}]).tolist() == ["no", "yes"]


@pytest.mark.parametrize(
    "body",
    [
        "shell('touch ran')",
        "open(ran, write, _)",
        "findall(_, tell(ran), _)",
        "G = shell('touch ran'), call(G)",
        "G =.. [shell, 'touch ran'], G",
        "maplist([F]>>tell(F), [ran])",
        "system:shell('touch ran')",
        "format(atom(_), '~@', [tell(ran)])",
        "halt",
        "abort",
        "sleep(9)",
        "writeln(Case)",
        "format('~w', [Case])",
        "get_time(_)",
        "random(_)",
        "_ is random(6)",
        "assertz(seen(Case))",
        "nb_setval(k, 1)",
        "catch(true, _, true)",
    ],
)
def test_code_that_does_more_than_compute_is_refused(with_concept, body):
    with pytest.raises(KnowledgeError, match=r"k\.pl:2:1: refused: in c/1"):
        with_concept(body)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (":- shell('touch ran').", "refused"),
        (":- if(shell('touch ran')).", "refused"),
        (":- initialization(shell('touch ran')).", "refused"),
        (":- use_module(library(process)).", "refused"),
        (":- table p(_, lattice(shell/2)).", "refused"),
        ("user:p(1).", "another module"),
        ("term_expansion(_, _).", "choose another name"),
        ("length(_, 1).", "length/2 is built into Prolog"),
        ("classify(_, yes).", "choose another name"),
        ("p :- q(1).", "unknown predicate q/1"),
        ("p :- (.", "Syntax error"),
        ("concept(absent).", "has no clauses"),
    ],
)
def test_a_fault_gives_its_file_and_line(with_concept, line, message):
    with pytest.raises(KnowledgeError, match=rf"k\.pl:3:.*{message}"):
        with_concept("true", line)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "body",
    [
        "value(Case, x, X), member(X, [sleep, 1]), format(atom(_), '~w', [X])",
        "value(Case, x, X), sumlist([X, X], 2)",
        "setof(V, K^value(Case, K, V), [1])",
        "value(Case, x, X), maplist([A, B]>>(B is A * 2), [X], [2])",
        "value(Case, x, X), catch(1 is 1 / X, error(_, _), fail)",
        "value(Case, x, X), ( X > 0 *-> true ; fail )",
        "value(Case, x, X), X > 0, !",
    ],
)
def test_ordinary_prolog_passes(with_concept, body):
    assert with_concept(body).predict([{"x": 1}, {"x": 0}]).tolist() == ["yes", "no"]


def test_trust_lifts_the_vetting(with_concept):
    model = with_concept("seen(1)", ":- assertz(seen(1)).", trust=True)
    assert model.predict([{"x": 1}]).tolist() == ["yes"]


@pytest.mark.parametrize(
    ("body", "more"),
    [
        ("value(Case, x, 2), spin", "spin :- spin."),
        ("value(Case, x, 2), length(_, 2000000000)", ""),
        ("value(Case, x, 2), halt", ""),
        ("value(Case, x, X), 1 / (X - 2) > 0", ""),
    ],
)
def test_runaway_code_is_named_with_its_row_and_the_process_lives(with_concept, body, more):
    model = with_concept(body, more, trust=True)
    with pytest.raises(KnowledgeError, match=r"c/1 in k\.pl failed on row 2"):
        model.predict([{"x": 1}, {"x": 2}])
    assert model.predict([{"x": 1}]).tolist() == ["no"]


def test_rows_that_exhaust_a_chunk_pass_one_by_one(with_concept):
    model = with_concept("value(Case, x, 1), forall(between(1, 1500000, N), atomic(N))")
    assert model.predict([{"x": 1}] * 12).tolist() == ["yes"] * 12


def test_mangled_knowledge_gives_answers_or_our_own_error(write):
    rng, refused = random.Random(0), 0
    for _ in range(60):
        write("k.pl", mangled_knowledge(rng))
        try:
            model = parse('use "k.pl"\nif overextended then y = a\notherwise y = b')
            model.predict([{"debt": 1, "housing": "rent"}])
        except SymrulesError:
            refused += 1
    assert 0 < refused < 60
