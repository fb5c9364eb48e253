import pickle

import loans
import pytest
from generated import cases
from hypothesis import given
from hypothesis import strategies as st

from symrules import parse
from symrules.language.parser import parse_file
from symrules.language.printer import print_file
from symrules.language.words import print_label, print_name


def formatted(text):
    return print_file(parse_file(text))


@given(
    st.booleans().flatmap(lambda s: cases(extremes=True, mixed_labels=True, scores=s, directions=s))
)
def test_parsing_what_was_printed_gives_the_same_program(case):
    program, _ = case
    text = print_file(program.file)
    reread = parse(text).program
    assert reread == program
    assert print_file(reread.file) == text


@given(st.text(), st.text())
def test_any_name_and_value_survive(name, value):
    column = print_name(name + "_")
    model = parse(f"if {column} = {print_label(value)} then y = a\notherwise y = b")
    test = model.rules[0].body
    assert (test.left.name, test.right.value) == (name + "_", value)


def test_the_standard_layout_is_left_alone():
    assert str(parse(loans.RULES)) == loans.RULES


def test_fmt_changes_layout_only_and_is_idempotent():
    messy = (
        "\ufeff\r\n\r\n#top\r\nif x>1.50   and(x<=3)and x>0 then y=a #why\r\n\r\n\r\n"
        "otherwise\ty = b\r\n# end"
    )
    tidy = formatted(messy)
    assert tidy == (
        "#top\nif x > 1.50 and x <= 3 and x > 0 then y = a  #why\n\notherwise y = b\n# end\n"
        "\nformat 2\n"
    )
    assert formatted(tidy) == tidy


def test_a_rule_that_spans_lines_stays_so_and_keeps_its_comments():
    text = 'if x > 1  # first\n  # second\n and c = "#1"\nthen y = a\notherwise y = b'
    assert formatted(text).startswith(
        '# first\n# second\nif x > 1\n    and c = "#1"\n    then y = a\n'
    )


@pytest.mark.parametrize("label", [1, 1.0, "1", True, "true", "True", -2, 1e-7, 2**70])
def test_a_label_keeps_its_value_and_type(label):
    model = parse(str(parse(f"otherwise y = {print_label(label)}")))
    for engine in ("prolog", "numpy"):
        [predicted] = model.predict([{"x": 1}], engine=engine).tolist()
        assert (predicted, type(predicted)) == (label, type(label))


def test_five_labels_that_look_alike_are_five_classes():
    model = parse('target y: 1, 1.0, "1", true, "true"\notherwise y = 1')
    assert [type(label) for label in model.classes] == [int, float, str, bool, str]


def test_words_that_are_not_reserved_need_no_quotes():
    text = "if format > 1 and fingerprint = number and date is missing then y = a\notherwise y = b"
    assert str(parse(text)).startswith(text)


def test_a_pickle_is_the_same_before_and_after_use():
    model = parse(loans.RULES)
    before = pickle.dumps(model)
    model.predict(loans.ROW)
    assert pickle.dumps(model) == before
    assert pickle.loads(before) == model


def test_sizes_count_ranges_sets_and_defines():
    model = parse(loans.RULES)
    assert (model.n_rules, model.n_conditions) == (4, 1 + 3 + 4 + 1)


@pytest.mark.parametrize(
    "line",
    [
        'column x: number (decimal comma, missing -999, missing "n.d.")',
        'column x: date (month first, missing "1900-01-01")',
        "column x: London, Paris, ... (missing NA)",
        'column x: "text", ...',
        "target y: a, b (missing unknown)",
    ],
)
def test_a_declaration_keeps_its_reading_and_its_dots(line):
    assert formatted(f"{line}\notherwise y = a").startswith(f"{line}\n")


def test_quotes_around_a_word_stay_unless_its_column_lists_it():
    rule = 'if x = "own" then y = a'
    assert rule in formatted(rule)
    assert "x = own " in formatted(f"column x: own, rent\n{rule}")
