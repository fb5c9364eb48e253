"""Random models on four columns, and a grid with a case for every region that they can name."""

import random
from itertools import product

import numpy as np

from symrules import parse
from symrules.data.conform import conform
from symrules.engines.numpy.evaluator import Evaluator
from symrules.rules import Name
from symrules.schema import Column, Kind

HEADER = """\
target y: a, b, c
column n: integer
column x: number
column home: own, rent, free
column flag: boolean
"""
# Two numbers between any two thresholds, so that n and x can lie there in either order.
NUMBERS = [-1, 0, 0.5, 1, 1.25, 1.75, 2, 2.25, 2.75, 3, 3.5, 4, 5]
DOMAINS = {
    "n": [None, *NUMBERS],
    "x": [None, *NUMBERS],
    "home": [None, "own", "rent", "free", "unseen"],
    "flag": [None, False, True],
}
CASES = [dict(zip(DOMAINS, values, strict=True)) for values in product(*DOMAINS.values())]
_KINDS = {"n": Kind.NUMBER, "x": Kind.NUMBER, "home": Kind.TEXT, "flag": Kind.BOOLEAN}
GRID = conform(CASES, [Column(name, kind) for name, kind in _KINDS.items()])


def decided(model):
    """The index of the deciding rule for each case of the grid."""
    return Evaluator(model.program, GRID).decide()


def outcomes(model):
    return np.array([rule.outcome for rule in model.rules])[decided(model)]


def values(model, name):
    return Evaluator(model.program, GRID).cells(Name(name)).array


def holds(model, condition):
    return Evaluator(model.program, GRID).holds(condition)


def model_of(rules, *more):
    return parse(HEADER + "\n".join([*rules, *more]))


class Writer(random.Random):
    """With `arithmetic`, the grid no longer has every region, so it can only refute a proof.

    With `scores`, tests may name the two scores that `score_lines` declare.
    """

    def __init__(self, seed, *, arithmetic=False, scores=False):
        super().__init__(seed)
        self.arithmetic, self.sums, self.score_lines = arithmetic, [], []
        for name in ("bonus", "points") if scores else ():
            self.score_lines += self.score(name, self.choice(["", "", ", from -2 to 4"]))
            self.sums.append(name)

    def score(self, name, more="", amounts=(1, 2, 2, 3, 4)):
        lines = [f"score {name} = {self.randint(-2, 2)}{more}"]
        for _ in range(self.randint(2, 6)):
            amount = f"{self.choice('+-')}= {self.choice(amounts)}"
            lines.append(f"if {self.condition(self.randint(0, 1))} then {name} {amount}")
        return lines

    def rules(self, most=5):
        bodies = [self.condition() for _ in range(self.randint(1, most))]
        rules = [f"if {body} then y = {self.choice('abc')}" for body in bodies]
        return [*rules, f"otherwise y = {self.choice('abc')}"]

    def ban(self):
        return f"never y = {self.choice('abc')} if {self.condition(1)}"

    def condition(self, depth=2):
        shape = self.choice(["test", "and", "and", "or", "not"]) if depth else "test"
        if shape == "test":
            return self.test()
        if shape == "not":
            return f"not ({self.condition(depth - 1)})"
        parts = [self.condition(self.randrange(depth)) for _ in range(self.randint(2, 3))]
        return f" {shape} ".join(f"({part})" for part in parts)

    def test(self):
        if self.sums and self.random() < 0.25 * len(self.sums):
            first, last = self.sums[0], self.sums[-1]
            left = self.choice([first, last, last, f"{first} + {last}"])
            right = self.choice([-3, -1, 0, 0.5, 2, 4, f"`{first}`"])
            return f"{left} {self.choice(['<', '<=', '>', '>=', '>=', '=', '!='])} {right}"
        sums = ["n + x", "n - 2 * x", "x / n", "n / (x - 1)", "n * x"] * self.arithmetic
        number, threshold = self.choice(["n", "x", "n", "x", *sums]), self.randint(1, 3)
        comparison = self.choice(["<", "<=", ">", ">=", "=", "!="])
        return self.choice(
            [
                *[f"{number} {comparison} {threshold}"] * 5,
                f"1 <{self.choice(['', '='])} {number} <{self.choice(['', '='])} {threshold}",
                f"{self.choice([number, 'home', 'flag'])} is {self.choice(['', 'not '])}missing",
                f"home {self.choice(['=', '!='])} {self.choice(['own', 'rent'])}",
                f"home {self.choice(['in', 'not in'])} {{own, {self.choice(['rent', 'free'])}}}",
                f"flag {self.choice(['=', '!='])} {self.choice(['true', 'false'])}",
                f"n {comparison} `x`",
            ]
        )
