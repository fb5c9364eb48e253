"""No row refutes a proof: not one on a line, nor one with huge, tiny or infinite values."""

import math
import os
import random
import sys
from itertools import product

import numpy as np
import pytest

from symrules import parse
from symrules.data.conform import conform
from symrules.engines.numpy.evaluator import Evaluator
from symrules.errors import RuleError
from symrules.schema import Column, Kind

each_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("SYMRULES_SEEDS", 25))))

LINES = [0, 0.1, 0.3, 0.7, 1, 3]
BESIDE = [math.nextafter(line, side) for line in LINES for side in (-math.inf, math.inf)]
SIZES = [*LINES, *BESIDE, 0.2, 0.5, 2, 10, 63, 90, 1e17, 1e308, sys.float_info.max, math.inf]
VALUES = [None, *SIZES, *(-size for size in SIZES)]
ROWS = conform(
    [{"x": x, "z": z} for x, z in product(VALUES, repeat=2)],
    [Column(name, Kind.NUMBER) for name in "xz"],
)
# In each group, the tests are one and the same in exact arithmetic, for positive z.
PARAPHRASES = [
    ["x / z {} {c}", "x {} {c} * z", "x - z * {c} {} 0"],
    ["x + z {} {c}", "z + x {} {c}", "x {} {c} - z", "x + 1 + z - 1 {} {c}"],
    ["x {} {c}", "x + 1 {} {c} + 1", "2 * x {} 2 * {c}", "x / 3 * 3 {} {c}", "x + z {} z + {c}"],
    ["x {} `z`", "x - z {} 0", "x / z {} 1", "-z {} -x"],
]
BOUNDS = ["z > 0", "z >= 1", "1 <= z <= 90 and 0 <= x <= 90", "z = 3 and x < 99", "z = 1e999"]


def model(*bodies, more=""):
    rules = (f"if {body} then y = c{index}\n" for index, body in enumerate(bodies))
    return parse(f"column x: number\ncolumn z: number\n{''.join(rules)}otherwise y = none\n{more}")


def decided(model):
    return Evaluator(model.program, ROWS).decide()


def paraphrases(seed):
    """Two tests that say nearly the same, and bounds for them."""
    rng = random.Random(seed)
    comparison, line = rng.choice(["<", "<=", ">", ">=", "=", "!="]), rng.choice(LINES)
    first, second = rng.sample(rng.choice(PARAPHRASES), 2)
    other = rng.choice([line, line, rng.choice(LINES)])
    return first.format(comparison, c=line), second.format(comparison, c=other), rng.choice(BOUNDS)


@each_seed
def test_no_row_tells_equivalent_models_apart(seed):
    first, second, bounds = paraphrases(seed)
    old, new = model(f"{bounds} and {first}"), model(f"{bounds} and {second}")
    meaning = old.diff(new).meaning
    if meaning.equivalent is False:
        assert old.predict(meaning.case)[0] != new.predict(meaning.case)[0]
    else:
        assert meaning.equivalent is None or (decided(old) == decided(new)).all()


@each_seed
def test_no_row_meets_a_dead_rule_or_an_impossible_class(seed):
    first, second, bounds = paraphrases(seed)
    both = model(first, f"{bounds} and {second}")
    is_met = (decided(both) == 1).any()
    is_dead = any(f.rule == "r2" and f.kind in ("shadowed", "impossible") for f in both.check())
    assert not (is_met and is_dead)
    assert not is_met or both.query("possible([], c1)")


@each_seed
def test_no_row_breaks_a_ban_that_check_passes_in_silence(seed):
    first, second, bounds = paraphrases(seed)
    banned = model(first, more=f"never y = none if {bounds} and {second}")
    holds = Evaluator(banned.program, ROWS).holds(banned.program.file.bans[0].body)
    is_doubted = any('"never' in finding.message for finding in banned.check())
    assert is_doubted or not (holds & (decided(banned) == 1)).any()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("z > 0 and x / z > 0.7", "z > 0 and x > 0.7 * z"),
        ("1 < z < 99 and 1 < x < 99 and x / z > 0.7", "1 < z < 99 and 1 < x < 99 and x > 0.7 * z"),
        ("x + z + 0.1 > 0.6", "x + (z + 0.1) > 0.6"),
        ("x * 2 > 10", "x > 5"),
        ("x - z > 0", "x > z"),
        ("0 < x < 1 and x / 4 > 0", "0 < x < 1"),
        ("0 < x < 1e20 and x + 1 > x", "0 < x < 1e20"),
        ("x + z is missing", "x is missing or z is missing"),
        ("x = 1 and z > 0 and x / z > 0", "x = 1 and z > 0"),
        ("x = 1e999 and x > z", "x > 1 and x < 1"),
    ],
)
def test_rounding_overflow_and_infinities_tell_models_apart(old, new):
    old, new = model(old), model(new)
    meaning = old.diff(new).meaning
    if meaning.equivalent is None:
        assert "agree except for rounding at the line" in str(meaning)
    else:
        assert meaning.equivalent is False
        assert old.predict(meaning.case)[0] != new.predict(meaning.case)[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x / z > 0.7 or x / z > 0.8", "0.7 < x / z"),
        ("x * z > 1", "not x * z <= 1 and x * z is not missing"),
        ("x + z > 1", "z + x > 1"),
        ("x > z and z > 5", "x > z and z > 5 and x > 5"),
        ("0 < x < 9 and 0 < z < 9 and x - z > 0", "0 < x < 9 and 0 < z < 9 and x > z"),
        ("0 < x < 9 and 20 < z < 99 and x / z + 1 < 2", "0 < x < 9 and 20 < z < 99"),
        ("0 < x <= 700 and 1000 <= z < 1e9 and x <= 0.7 * z", "0 < x <= 700 and 1000 <= z < 1e9"),
        ("0 < x < 9 and -x < -3", "3 < x < 9"),
    ],
)
def test_proofs_that_hold_for_floats_are_conclusive(old, new):
    assert model(old).diff(model(new)).equivalent is True


def test_a_rule_that_only_rounding_reaches_is_no_fault():
    both = model("x / z > 0.7", "1 < z < 99 and 1 < x < 99 and x > 0.7 * z")
    assert both.predict({"x": 63, "z": 90})[0] == "c1"
    (note,) = both.check()
    assert not note.is_fault and "r2 decides no case, except for rounding" in note.message
    assert both.query("possible([x > 60, z = 90], c1)") == [{}]


def test_a_ban_that_only_rounding_breaks_is_enforced_on_each_row():
    banned = model("x / z > 0.7", more="never y = none if z > 0 and x > 0.7 * z")
    notes = [finding for finding in banned.check() if finding.kind == "open"]
    assert not any(finding.is_fault for finding in banned.check())
    assert "enforced on each row" in notes[0].message
    assert np.array_equal(banned.predict({"x": 64, "z": 90}), ["c0"])
    with pytest.raises(RuleError, match="bans"):
        banned.predict({"x": 63, "z": 90})


def test_a_ban_that_an_infinite_cell_breaks_is_refused():
    with pytest.raises(RuleError, match="breaks"):
        model("x > z", more="never y = c0 if x = 1e999").predict({"x": 1, "z": 2})


def test_a_change_that_works_only_by_rounding_leaves_a_doubt():
    explanation = model("x + 1 <= x").explain({"x": 1, "z": 0}, want="c0")
    assert not explanation.suggestions and "round" in explanation.doubt
