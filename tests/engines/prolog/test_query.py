from datetime import datetime
from fractions import Fraction

import loans
import pytest

from symrules import Compound, PrologError, parse
from symrules.engines.prolog.query import stream_solutions

MODEL = parse(loans.RULES)
SENIOR_TENANT = "[age=70, housing=rent]"


def solution_lines(program, goal):
    lines = []
    stream_solutions(program, goal, lines.extend, as_text=True)
    return lines


def test_fires_gives_every_rule_in_order_and_classify_the_first():
    fired = MODEL.query(f"fires(Rule, {SENIOR_TENANT}, _)")
    assert [each["Rule"] for each in fired] == ["r2", "r4", "otherwise"]
    assert MODEL.query(f"classify({SENIOR_TENANT}, C, R)") == [{"C": "high", "R": "r2"}]


def test_binding_the_class_never_lets_a_later_rule_past():
    assert MODEL.query(f"classify({SENIOR_TENANT}, low)") == []
    assert MODEL.query(f"classify({SENIOR_TENANT}, high).") == [{}]


def test_rows_are_cases_from_1_without_their_gaps():
    rows = [loans.ROW, loans.ROW | {"age": 70, "debt": None, "name": "Zoë's"}]
    [found] = MODEL.query("case(N, C), senior(C)", rows)
    assert found == {"N": 2, "C": {"age": 70, "net income": 100, "housing": "own", "name": "Zoë's"}}


def test_answers_are_ordinary_values():
    [found] = MODEL.query(
        'A = \'a"\\\\\\n\\x0\\\', B = "s", C is 2 ** 70, D is 1 rdiv 3, E = f([], x-1), F is inf'
    )
    assert found == {
        "A": 'a"\\\n\0',
        "B": "s",
        "C": 2**70,
        "D": Fraction(1, 3),
        "E": Compound("f", ([], ("x", 1))),
        "F": float("inf"),
    }


@pytest.mark.parametrize(
    ("goal", "line"),
    [
        ("X = (a, b), Y = (a :- b), Z = (a = b)", "X = (a, b), Y = (a:-b), Z = (a=b)"),
        ("X = (-), Y = 'A b', Z = '$VAR'(1)", "X = (-), Y = 'A b', Z = '$VAR'(1)"),
        ("length(_L, 1), append(_L, _L, A), B = [_], _1 = a", "A = [_2, _2], B = [_]"),
        ("X = f(Y), Z = Y", "X = f(Y), Z = Y"),
        ("dif(X, a)", "dif(X, a)"),
        ("_X = 1", "true"),
    ],
)
def test_an_answer_prints_as_text_that_reads_back(goal, line):
    assert solution_lines(MODEL.program, goal) == [line]


def test_a_long_list_prints_whole_and_a_deep_term_is_refused():
    [line] = solution_lines(MODEL.program, "numlist(1, 3000, L)")
    assert line == f"L = {[*range(1, 3001)]}"
    with pytest.raises(PrologError, match="nested"):
        solution_lines(MODEL.program, "numlist(1, 3000, _L), foldl([A, B, B-A]>>true, _L, 0, T)")


def test_constraints_on_an_answer_are_kept_as_text():
    assert MODEL.query("dif(X, a)") == [{"X": None, "_constraints": ["dif(X, a)"]}]


def test_a_trusted_goal_also_gets_the_nearest_predicate():
    with pytest.raises(PrologError, match="did you mean classify/2"):
        MODEL.query("clasify([], C)", trust=True)


def test_dates_go_in_as_terms_and_come_back_as_dates():
    model = parse("if opened >= 2024-03-01 then y = new\notherwise y = old")
    assert model.query("classify([opened=date(2024, 3, 1)], C)") == [{"C": "new"}]
    assert model.query("classify([opened=date(2024, 2, 29)], C)") == [{"C": "old"}]
    row = {"opened": datetime(2024, 3, 1)}
    assert model.query("case(1, C)", [row]) == [{"C": row}]


def test_a_limit_ends_an_endless_goal():
    assert MODEL.query("between(1, inf, N)", limit=2) == [{"N": 1}, {"N": 2}]


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("classify(", "Syntax error"),
        ("true. true.", "more after its full stop"),
        ("clasify([], C)", "unknown predicate clasify/2; did you mean classify/2"),
        ("forall(member(C, [[]]), senoir(C))", "did you mean senior/1"),
        ("lenght([], N)", "did you mean length/2"),
        ("case(N, C)", "none was given"),
        ("halt", "halt/0"),
        ("shell(true)", "shell/1"),
        ("assertz(fires(r0, _, low))", "assertz/1"),
        ("repeat, fail", "does it loop?"),
        ("X = f(X)", "cyclic"),
        ("X is 10 ** 10000", "too long"),
        ("X = " + "f(" * 10_000 + ")" * 10_000, "brackets"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_goal_gives_an_error_and_the_model_still_works(goal, message):
    with pytest.raises(PrologError, match=message):
        MODEL.query(goal)
    assert MODEL.predict(loans.ROW).tolist() == ["low"]


def test_a_misspelt_column_is_an_error_and_not_a_gap():
    with pytest.raises(PrologError, match="no column agee"):
        MODEL.query("case(N, C), value(C, agee, A)", [loans.ROW])
