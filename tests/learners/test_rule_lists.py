import numpy as np
import pytest
from encoded import decoded, examples_of, lines, random_examples

from symrules import parse
from symrules.learners import examples as coded
from symrules.learners.base import Caps
from symrules.learners.c45.paths import as_rule_list
from symrules.learners.c45.tree import grow_tree
from symrules.learners.examples import Operator
from symrules.learners.rule_lists import (
    CodedRule,
    RuleList,
    tightest,
    with_default,
)
from symrules.learners.tables import table_of
from symrules.learners.trimming import within_caps, without_harmful


def random_rules(examples, seed):
    rng = np.random.default_rng(seed)

    def random_test():
        column = int(rng.integers(len(examples.columns)))
        operators = [2, 3, 3, 4] if examples.is_ordered[column] else [0, 1, 1, 4]
        code = int(rng.integers(1, examples.n_levels[column] + 1))
        return coded.Test(column, Operator(rng.choice(operators)), code)

    return [CodedRule((random_test(), random_test()), int(rng.integers(2))) for _ in range(20)]


def errors(examples, rule_list):
    predicted = rule_list.predict(examples)
    return examples.weights @ (predicted != examples.labels)


def size(rules):
    return sum(len(tightest(rule.body)) for rule in rules)


def word_is(code, label):
    return CodedRule((coded.Test(0, Operator.EQUAL, code),), label)


@pytest.mark.parametrize("seed", range(6))
def test_the_first_harmful_rule_goes_until_none_is_left(seed):
    examples = random_examples(seed, 200)
    whole = expected = RuleList(random_rules(examples, seed), 0)
    while True:
        rules = expected.rules
        shorter = (RuleList(rules[:i] + rules[i + 1 :], 0) for i in range(len(rules)))
        better = [each for each in shorter if errors(examples, each) < errors(examples, expected)]
        if not better:
            break
        expected = better[0]
    assert without_harmful(examples, whole) == expected != whole


@pytest.mark.parametrize("seed", range(6))
def test_decoded_rules_decide_the_rows_that_coded_ones_do(seed):
    examples = random_examples(seed, 200)
    is_known = CodedRule((coded.Test(0, Operator.NOT_EQUAL, coded.MISSING),), 1)
    rule_list = RuleList([*random_rules(examples, seed), is_known], 0)
    model = parse("\n".join(["target y: 0, 1", *lines(decoded(examples, rule_list))]))
    decided = model.decide(table_of(examples), "numpy")
    assert decided.tolist() == rule_list.decide(examples).tolist()


def test_the_default_is_the_commonest_class_left_and_then_overall():
    examples = examples_of({"word": list("aaabbcc")}, [1, 1, 1, 0, 0, 0, 1])
    assert with_default(examples, [word_is(1, 1)]).default == 0
    assert with_default(examples, [word_is(1, 1), word_is(2, 0)]).default == 1


def test_a_cap_keeps_the_rules_that_differ_from_the_best_default():
    examples = examples_of({"word": list("aaaabbbbccccddd")}, [0] * 12 + [1] * 3)
    rule_list = RuleList([word_is(1, 0), word_is(2, 0), word_is(3, 0), word_is(4, 1)], 1)
    assert within_caps(examples, rule_list, Caps(4, 4)) is rule_list
    assert within_caps(examples, rule_list, Caps(2, 4)) == RuleList([word_is(4, 1)], 0)


@pytest.mark.parametrize("seed", range(6))
def test_a_list_one_condition_too_long_gets_the_best_deletion_or_shortening(seed):
    examples = random_examples(seed, 200)
    rules, default = within_caps(examples, as_rule_list(grow_tree(examples, 5)), Caps(rules=4))
    edits = (
        RuleList([*rules[:i], *kept, *rules[i + 1 :]], default)
        for i, (body, label) in enumerate(rules)
        for kept in ([], *([CodedRule(body[:n], label)] for n in range(1, len(body))))
    )
    cap = size(rules) - 1
    trimmed = within_caps(examples, RuleList(rules, default), Caps(conditions=cap))
    assert size(trimmed.rules) <= cap
    fitting = (each for each in edits if size(each.rules) <= cap)
    assert errors(examples, trimmed) <= min(errors(examples, each) for each in fitting)
