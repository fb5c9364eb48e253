import random
from pathlib import Path

import pytest
from editor_client import Client
from mangling import mangled_rules

HEAD = """\
target risk: low, high
column age: integer
column `net income`: number
column housing: own, rent, "😀 free"
define senior as age >= 65
"""
TAIL = "otherwise risk = low\n"


@pytest.fixture(scope="module")
def server():
    with Client() as client:
        yield client


@pytest.fixture
def editor(server, write):
    return server


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ('housing = "😀 free" and age == 3', 'housing = "😀 free" and age = 3'),
        ('housing = "😀 free" and agee > 3', 'housing = "😀 free" and age > 3'),
        ("`net incme` > 3", "`net income` > 3"),
        ("housing = free", 'housing = "😀 free"'),
        ("age > 3 and age > 5", "age > 5"),
        ("age > 60 and 3 < age < 70", "age > 60 and age < 70"),
        ("not (age > 3 or age > 5)", "not (age > 3)"),
    ],
)
def test_a_fault_comes_with_the_edit_that_mends_it(editor, wrong, right):
    wrong, right = (f"{HEAD}if {test} then risk = high  # why\n{TAIL}" for test in (wrong, right))
    editor.open("m.rules", wrong)
    [diagnostic] = editor.diagnostics(at_least=1)
    assert editor.fixes(diagnostic) == [right]


def test_every_syntax_error_is_underlined_until_it_is_mended(editor):
    text = f'{HEAD}# \u2028\x0c\nif housing = "😀" && senior then risk = high\notherwise low\n'
    editor.open("m.rules", text.replace("\n", "\r\n"))
    first, second = editor.diagnostics()
    assert first["range"] == {"start": editor.after('"😀" '), "end": editor.after("&&")}
    assert second["range"]["end"] == editor.after("otherwise low")
    editor.change(HEAD + TAIL)
    assert editor.diagnostics() == []


def test_a_dead_rule_can_be_deleted(editor):
    live, dead = "if age > 3 then risk = high\n", "if age > 5\n    then risk = low\n"
    editor.open("m.rules", HEAD + live + dead + TAIL)
    [diagnostic] = editor.diagnostics(at_least=1)
    assert diagnostic["code"] == "shadowed"
    assert editor.fixes(diagnostic) == [HEAD + live + TAIL]


def test_a_rule_that_breaks_a_ban_can_be_narrowed_and_keeps_its_comments(editor):
    rest = f"{TAIL}never high if senior\n"
    editor.open("m.rules", f"{HEAD}if age > 3  # why\n    then risk = high\n{rest}")
    narrowed = "# why\nif age > 3\n    and not senior\n    then risk = high\n"
    assert editor.fixes(editor.diagnostics(at_least=1)[0]) == [HEAD + narrowed + rest]


def test_findings_on_an_older_text_are_never_published(editor):
    dead = "if age > 5 and age < 3 then risk = high\n"
    editor.open("m.rules", HEAD + dead + TAIL)
    assert editor.diagnostics() == []
    older = editor.version
    editor.change(f"{HEAD}\n{dead}{TAIL}")
    assert editor.diagnostics(at_least=1)[0]["range"]["start"]["line"] == 6
    versions = [each.get("version") for each in editor.published]
    assert older not in versions[versions.index(editor.version) :]


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("if se", {"senior", "age", "`net income`", "points", "owns", "not"}, {"own", "risk"}),
        ("if housing = ", {"own", "rent", '"😀 free"'}, {"age"}),
        ('if age > 3 and\n  housing not in {own, "', {"rent"}, {"age"}),
        ("if senior then ", {"risk", "points"}, {"age"}),
        ("if senior then risk = h", {"low", "high"}, {"own"}),
        ("if owns(account: age, ", {"worth"}, {"own"}),
        ("column debt: ", {"number", "date"}, {"age"}),
        ("# if ", set(), {"age"}),
    ],
)
def test_completion_suits_a_line_that_does_not_parse_yet(editor, typed, offered, withheld):
    names = "score points = 0\nrelation owns(account, worth: number)\n"
    editor.open("m.rules", f"{HEAD}{names}{typed}\n{TAIL}")
    items = editor.ask("completion", position=editor.after(f"\n{typed}"))
    assert {item["label"] for item in items} & (offered | withheld) == offered


def test_completion_replaces_a_half_typed_name_with_its_quotes(editor):
    editor.open("m.rules", f"{HEAD}if `net i` > 3")
    items = {
        item["label"]: item for item in editor.ask("completion", position=editor.after("if `net i"))
    }
    assert editor.edited(items["`net income`"]["textEdit"]) == f"{HEAD}if `net income` > 3"


def test_without_declarations_completion_goes_by_the_other_rules(editor):
    editor.open("m.rules", "if job = cook then y = a\nif job != \nif \n")
    assert [item["label"] for item in editor.ask("completion", position=editor.after("!= "))] == [
        "cook"
    ]


def test_hovering_shows_counts_and_declarations(editor):
    editor.open("m.rules", f"{HEAD}old: if senior then risk = high  [high: 30, low: 10]\n{TAIL}")
    shown = editor.ask("hover", position=editor.after("if sen"))["contents"]["value"]
    assert shown.split("\n") == [
        "define senior as age >= 65",
        "",
        "Rule old decided 40 rows when it was counted",
        "high: 30 (75.0%)",
        "low: 10 (25.0%)",
    ]


def test_definitions_are_found_across_files(editor, write):
    write("lib/terms.rules", 'use "family.pl"\n\ndefine `😀` as age < 18\n')
    write("lib/family.pl", "% Families\nretired(C) :- value(C, age, A), A > 66.\n")
    rule = "if `😀` or retired or senior then risk = high\n"
    editor.open("m.rules", f'{HEAD}use "lib/terms.rules"\n{rule}{TAIL}')
    for words, name, line, end in [
        ("if `", "lib/terms.rules", 2, 11),
        ("or ret", "lib/family.pl", 1, 7),
        ("or senior", "m.rules", 4, 13),
        ('use "l', "lib/terms.rules", 0, 0),
    ]:
        found = editor.ask("definition", position=editor.after(words))
        assert found["uri"] == Path(name).resolve().as_uri()
        assert found["range"]["end"] == {"line": line, "character": end}


def test_knowledge_that_needs_trust_is_reported_and_never_run(editor, write):
    write("k.pl", f":- open('{Path('ran').resolve()}', write, S), close(S).\nodd(_).\n")
    editor.open("m.rules", f'{HEAD}use "k.pl"\nif odd then risk = high\n{TAIL}')
    [diagnostic] = editor.diagnostics(at_least=1)
    assert "k.pl:1:" in diagnostic["message"]
    assert diagnostic["range"]["end"] == editor.after('use "k.pl"')
    assert not Path("ran").exists()


def test_knowledge_may_rest_on_names_that_a_model_declares(editor):
    text = "column job: cook, clerk\ndefine rich as pay > 9 and senior\nnever low if rich\n"
    editor.open("k.rules", text)
    assert editor.diagnostics() == []
    editor.change(text + "if job = cok then risk = low\n")
    assert 'did you mean "cook"' in editor.diagnostics()[0]["message"]


def test_formatting_gives_the_standard_layout_but_spares_a_broken_file(editor):
    options = {"tabSize": 4, "insertSpaces": True}
    editor.open("m.rules", "if a>1 then y=b\r\notherwise  y=c #😀")
    [edit] = editor.ask("formatting", options=options)
    tidy = "if a > 1 then y = b\r\notherwise y = c  #😀\r\n\r\nformat 2\r\n"
    assert editor.edited(edit) == tidy
    editor.change("if a>>1 then y=b\notherwise  y=c")
    assert editor.ask("formatting", options=options) == []


def test_any_text_gets_an_answer_to_every_request(editor):
    rng = random.Random(2)
    odd = ["", "\ufeff", "(" * 5_000, 'use "\\u0000"', "x = '\ud83d'", "if " + "not " * 5_000]
    editor.open("m.rules", "")
    for text in [*odd, *(mangled_rules(rng) for _ in range(40))]:
        editor.change(text)
        position = {"line": rng.randrange(20), "character": rng.randrange(40)}
        for feature in ("completion", "hover", "definition"):
            editor.ask(feature, position=position)
        for diagnostic in editor.diagnostics():
            assert diagnostic["range"]["end"]["line"] <= text.count("\n") + text.count("\r")


def test_a_scores_rule_loses_its_redundant_test(editor):
    text = f"{HEAD}score p = 0\nif age > 1 and age > 2 then p += 3\nif p > 1 then risk = high\n"
    editor.open("m.rules", text + TAIL)
    [diagnostic] = editor.diagnostics(at_least=1)
    assert editor.fixes(diagnostic) == [text.replace("age > 1 and ", "") + TAIL]
