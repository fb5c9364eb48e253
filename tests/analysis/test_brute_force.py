"""Each kind of reasoning against enumeration of every region, missing values included."""

import operator
import os
from dataclasses import replace

import numpy as np
import pytest
from small_models import CASES, DOMAINS, HEADER, Writer, decided, holds, model_of, outcomes, values

from symrules import parse
from symrules.analysis.bans import meet_bans, safe_decider
from symrules.errors import RuleError
from symrules.language.printer import print_rule
from symrules.model import Model
from symrules.rules import And, all_of, conjuncts

# Set SYMRULES_SEEDS for a longer run.
each_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("SYMRULES_SEEDS", 40))))
with_and_without_scores = pytest.mark.parametrize("scores", [False, True])
each_kind = pytest.mark.parametrize(
    ("arithmetic", "scores"), [(False, False), (True, False), (False, True)]
)
pytestmark = pytest.mark.filterwarnings("ignore::symrules.errors.SymrulesNotice")


def with_rules(model, rules):
    file = replace(model.program.file, statements=tuple(rules))
    return Model(replace(model.program, file=file))


def without(model, *indices):
    return with_rules(model, (r for i, r in enumerate(model.rules) if i not in indices))


def flagged(model, findings, *kinds):
    names = model.program.file.rule_names
    return {names.index(f.rule) for f in findings if f.kind in kinds and f.rule in names}


@each_seed
@with_and_without_scores
def test_check_finds_exactly_the_rules_that_decide_nothing(seed, scores):
    writer = Writer(seed, scores=scores)
    model = model_of(writer.rules(7), *writer.score_lines)
    findings, proper = model.check(), set(range(len(model.rules) - 1))
    impossible = {i for i in proper if not holds(model, model.rules[i].body).any()}
    assert flagged(model, findings, "impossible") == impossible
    left_open = flagged(model, findings, "open")
    shadowed, found = (
        proper - set(decided(model)) - impossible,
        flagged(model, findings, "shadowed"),
    )
    assert shadowed - left_open <= found <= shadowed
    # A sum of two bounded scores, one of which tests the other, can use up a question's budget.
    assert not left_open or "".join(writer.score_lines).count(", from") == 2


@each_seed
@pytest.mark.parametrize("arithmetic", [False, True])
def test_the_rules_that_check_reports_can_go_singly_or_together(seed, arithmetic):
    model = model_of(Writer(seed, arithmetic=arithmetic).rules(7))
    needless = flagged(model, model.check(), "impossible", "shadowed", "no_effect")
    for indices in [needless, *({index} for index in needless)]:
        assert (outcomes(without(model, *indices)) == outcomes(model)).all()


@each_seed
def test_a_model_that_check_passes_has_nothing_to_spare(seed):
    model = model_of(Writer(seed).rules(7))
    while needless := flagged(model, model.check(), "impossible", "shadowed", "no_effect"):
        model = without(model, *needless)
    redundant = flagged(model, model.check(), "redundant_test")
    for index, rule in enumerate(model.rules[:-1]):
        assert (outcomes(without(model, index)) != outcomes(model)).any()
        tests, spare = conjuncts(rule.body), False
        for position in range(len(tests) * isinstance(rule.body, And)):
            shorter = replace(rule, body=all_of(tests[:position] + tests[position + 1 :]))
            rules = [*model.rules[:index], shorter, *model.rules[index + 1 :]]
            spare |= (decided(with_rules(model, rules)) == decided(model)).all()
        is_flat = all(type(test).__name__ in ("Compare", "Member", "Missing") for test in tests)
        assert (index in redundant) == spare if is_flat else (index in redundant) >= spare


@each_seed
@each_kind
def test_equivalence_is_agreement_on_every_case(seed, arithmetic, scores):
    writer = Writer(seed, arithmetic=arithmetic, scores=scores)
    rules = writer.rules()
    edited = rules[:-1]
    edited.insert(writer.randint(0, len(edited)), writer.choice([*edited, writer.rules(1)[0]]))
    edited.pop(writer.randrange(len(edited)))
    old, new = (
        model_of(rules, *writer.score_lines),
        model_of(edited, rules[-1], *writer.score_lines),
    )
    meaning, agree = old.diff(new).meaning, (outcomes(old) == outcomes(new)).all()
    if not arithmetic:
        assert meaning.equivalent == agree
    if meaning.equivalent:
        assert agree
    elif meaning.equivalent is False:
        assert old.predict(meaning.case)[0] != new.predict(meaning.case)[0]


def is_broken(model):
    bans = model.program.file.bans
    return any((holds(model, ban.body) & (outcomes(model) == ban.outcome)).any() for ban in bans)


@each_seed
@with_and_without_scores
def test_a_model_is_refused_just_when_it_can_break_a_ban(seed, scores):
    writer = Writer(seed, scores=scores)
    model = model_of(writer.rules(), *writer.score_lines, writer.ban())
    if is_broken(model):
        with pytest.raises(RuleError, match="breaks"):
            safe_decider(model.program)
    else:
        safe_decider(model.program)


@each_seed
@with_and_without_scores
def test_amended_rules_keep_the_bans_and_every_permitted_outcome(seed, scores):
    writer = Writer(seed, scores=scores)
    bans = [writer.ban() for _ in range(writer.randint(1, 4))]
    model = model_of(writer.rules(), *writer.score_lines, *bans)
    banned = {label: np.zeros(len(CASES), bool) for label in "abc"}
    for ban in model.program.file.bans:
        banned[ban.outcome] |= holds(model, ban.body)
    if np.all([*banned.values()], axis=0).any():
        with pytest.raises(RuleError, match="leave no class"):
            meet_bans(model.program, 0, "cab")
        return
    amended = model_of(
        [print_rule(r, "y") for r in meet_bans(model.program, 0, "cab")], *writer.score_lines, *bans
    )
    assert not is_broken(amended)
    permitted = ~np.any([(outcomes(model) == label) & banned[label] for label in banned], axis=0)
    assert (outcomes(amended) == outcomes(model))[permitted].all()


PERMITTED = {
    "n": [-1, 0, 1, 2, 3, 4, 5],
    "x": DOMAINS["x"][1:],
    "home": ["own", "rent", "free"],
    "flag": [False, True],
}


@each_seed
@each_kind
def test_suggestions_make_the_fewest_changes(seed, arithmetic, scores):
    writer = Writer(seed, arithmetic=arithmetic, scores=scores)
    model = model_of(writer.rules(7), *writer.score_lines)
    row = {name: writer.choice([None, 0, 1, 2, 3, 4]) for name in "nx"}
    row |= {name: writer.choice(DOMAINS[name]) for name in ("home", "flag")}
    fixed = writer.sample(list(row), writer.randint(0, 1))
    want = writer.choice([label for label in "abc" if label != model.predict(row)[0]])

    def is_permitted(changes):
        return all(name not in fixed and changes[name] in PERMITTED[name] for name in changes)

    reached = (case for case, got in zip(CASES, outcomes(model), strict=True) if got == want)
    changes = ({name: case[name] for name in row if case[name] != row[name]} for case in reached)
    # A zero divisor would make a value missing, which no suggestion does.
    ways = [w for w in changes if not (arithmetic and (w.get("n") == 0 or w.get("x") == 1))]
    fewest = min((len(way) for way in ways if is_permitted(way)), default=None)

    explanation = model.explain(row, want=want, fixed=fixed)
    sizes = {len(suggestion.changes) for suggestion in explanation.suggestions}
    if not arithmetic:
        assert (sizes, explanation.doubt) == ({fewest} - {None}, None)
    elif fewest is not None and explanation.doubt is None:
        assert min(sizes) <= fewest
    for suggestion in explanation.suggestions:
        new = {name: value for name, (_, value) in suggestion.changes.items()}
        assert model.predict(row | new)[0] == want
        assert new.keys().isdisjoint(fixed) and new.get("n", 0) % 1 == 0


RELATIONS = {"<": operator.lt, "=<": operator.le, ">": operator.gt, ">=": operator.ge}
RELATIONS |= {"in": lambda value, values: value in values, "known": lambda value: True}
RELATIONS |= {"not_in": lambda value, values: value not in values}
RELATIONS |= {"=:=": operator.eq, "=\\=": operator.ne}


def meets(case, phrase):
    first = phrase.arguments[0]
    match phrase.name:
        case "and" | "or":
            return (all if phrase.name == "and" else any)(meets(case, part) for part in first)
        case "not":
            return not meets(case, first)
    value, *others = (case[each] if isinstance(each, str) else each for each in phrase.arguments)
    if None in (value, *others) or phrase.name == "missing":
        return value is None and phrase.name == "missing"
    return RELATIONS[phrase.name](value, *others)


@each_seed
@with_and_without_scores
def test_each_case_meets_one_solution_of_leads_to(seed, scores):
    writer = Writer(seed, scores=scores)
    model = model_of(writer.rules(4), *writer.score_lines)
    regions, names = model.query("leads_to(Class, Rule, If)"), model.program.file.rule_names
    for case, index in writer.sample([*zip(CASES, decided(model), strict=True)], 150):
        met = [r for r in regions if all(meets(case, phrase) for phrase in r["If"])]
        assert [(r["Class"], r["Rule"]) for r in met] == [
            (model.rules[index].outcome, names[index])
        ]


@each_seed
@with_and_without_scores
def test_partial_queries_range_over_every_completion(seed, scores):
    writer = Writer(seed, scores=scores)
    model = model_of(writer.rules(), *writer.score_lines)
    choices = {
        "n": [None, 1, 2],
        "x": [None, 2, 3],
        "home": [None, "own", "free"],
        "flag": [None, True],
    }
    known = {name: writer.choice(choices[name]) for name in writer.sample([*choices], 2)}
    phrases = [f"missing({k})" if v is None else f"{k} = {v}".lower() for k, v in known.items()]
    cube = outcomes(model).reshape([len(values) for values in DOMAINS.values()])
    for axis, name in enumerate(DOMAINS):
        if name in known:
            cube = cube.take([DOMAINS[name].index(known[name])], axis)
    varying = {name for axis, name in enumerate(DOMAINS) if (cube != cube.take([0], axis)).any()}

    def answers(question):
        return {each["X"] for each in model.query(f"{question}([{', '.join(phrases)}], X)")}

    assert answers("possible") == set(cube.flat)
    assert answers("certain") == (set() if varying else set(cube.flat))
    assert answers("matters") == varying


@each_seed
def test_check_finds_exactly_the_score_rules_and_cuts_that_never_vary(seed):
    writer = Writer(seed, scores=True)
    cuts = [f"if points >= {writer.randint(-8, 8)} then y = a", "otherwise y = b"]
    model = model_of(cuts, *writer.score_lines)
    file, findings = model.program.file, model.check()
    named = zip(("r1", *file.score_rule_names), (file.rules[0], *file.score_rules), strict=True)
    never = {name for name, rule in named if not holds(model, rule.body).any()}
    assert {f.rule for f in findings if f.kind == "impossible"} == never
    assert any(f.kind == "always_fires" for f in findings) == (decided(model) == 0).all()


def goes_against(numbers, sign):
    """Whether numbers on the grid move against `sign` as a known x grows."""
    cube = numbers.astype(float).reshape([len(each) for each in DOMAINS.values()])
    return (sign * np.diff(cube[:, 1:], axis=1) < 0).any()


@each_seed
@pytest.mark.parametrize("kind", ["list", "sums", "odds", "numbers", "amounts"])
def test_a_direction_is_broken_just_when_two_cases_go_against_it(seed, kind):
    writer = Writer(seed, scores=kind == "sums")
    sign, word = writer.choice([(1, "rising"), (-1, "falling")])
    header = HEADER.replace("a, b, c", "number")
    if kind == "amounts":
        lines = writer.score("y", writer.choice(["", ", from -2 to 1.5"]), (0.5, 1, 2.25))
        model = parse(header + "\n".join([*lines, f"{word} y with x"]))
        measures = [values(model, "y")]
    elif kind == "numbers":
        lines = [rule[:-1] + str("abc".index(rule[-1])) for rule in writer.rules(3)]
        model = parse(header + "\n".join([*lines, f"{word} y with x"]))
        measures = [outcomes(model)]
    elif kind == "odds":
        lines = writer.score("points", ", odds of a double every 2")
        model = model_of(
            ["if points > 0 then y = a", "otherwise y = b"], *lines, f"{word} b with x"
        )
        measures = [-values(model, "points")]
    else:
        model = model_of(writer.rules(3), *writer.score_lines, f"{word} a with x")
        measures = [outcomes(model) == "a"]
    found = [f for f in model.check() if word in f.message]
    is_broken = any(goes_against(each, sign) for each in measures)
    assert [f.kind for f in found] == ["broken_direction"] * is_broken
    for finding in found:
        first, second = finding.case, finding.second_case
        assert first["x"] < second["x"] and first | {"x": second["x"]} == second


@each_seed
def test_a_change_to_a_sum_is_found_in_the_number_and_in_the_odds(seed):
    writer = Writer(seed)
    lines = writer.score("y", writer.choice(["", ", from -2 to 1"]))
    edited = [*lines[1:], *writer.score("y")[1 : writer.randint(1, 2)]]
    edited = [lines[0], *writer.sample(edited, len(edited) - writer.randint(0, 1))]
    old, new = (parse(HEADER.replace("a, b, c", "number") + "\n".join(t)) for t in (lines, edited))
    agree = (values(old, "y") == values(new, "y")).all()
    assert old.diff(new).equivalent == agree

    def with_odds(first, *rest):
        texts = [f"{first}, odds of a double every 5", *rest]
        return model_of([t.replace(" y ", " points ") for t in texts], "otherwise y = b")

    meaning = with_odds(*lines).diff(with_odds(*edited)).meaning
    assert meaning.equivalent
    assert meaning.odds is None if agree else meaning.odds.startswith("The probabilities differ")
