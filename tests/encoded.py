"""Small tables as a learner sees them, and what it learns as text."""

from typing import NamedTuple

import numpy as np
import polars as pl

from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.language.printer import print_rule
from symrules.learners.base import UNLIMITED, Caps, Learned
from symrules.learners.bitsets import pack
from symrules.learners.covering.growing import Grower, Growth
from symrules.learners.covering.holdout import Holdout
from symrules.learners.covering.task import Task
from symrules.learners.decoding import decode
from symrules.learners.examples import encode
from symrules.learners.registry import make_learner
from symrules.learners.weights import row_weights

# Quinlan's weather table, with numbers as in Witten and Frank's "Data Mining".
WEATHER = {
    "outlook": [{"s": "sunny", "o": "overcast", "r": "rainy"}[sky] for sky in "ssorrrossrsoor"],
    "temperature": [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
    "humidity": [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91],
    "windy": [wind == "T" for wind in "FTFFFTTFFFTTFT"],
}
PLAY = ["yes" if answer == "y" else "no" for answer in "nnyyynynyyyyyn"]


class Decoded(NamedTuple):
    rules: tuple
    details: dict


def examples_of(columns, y, weights=None, concepts=None, ordered=()):
    labels = to_labels(y)
    weights = None if weights is None else np.asarray(weights, float)
    table = to_table(pl.DataFrame(columns, nan_to_null=True))
    return encode(table, labels.indices, labels.classes, weights, concepts, ordered)


def learn(name, examples, *, rules=UNLIMITED, conditions=UNLIMITED, seed=0, **options):
    learner = make_learner(name, **options)
    learned = learner.learn(examples, Caps(rules, conditions), np.random.default_rng(seed))
    return Decoded(decode(examples, learned), learned.details)


def decoded(examples, rule_list):
    return Decoded(decode(examples, Learned(rule_list)), {})


def lines(learned):
    return [print_rule(rule, "y") for rule in learned.rules]


def task_of(examples, *, smoothing=0, min_cover=0):
    """The last class against the rest."""
    weights, is_last = row_weights(examples), examples.labels == examples.n_classes - 1
    grower = Grower(examples, weights, Growth(smoothing, min_cover))
    rows, holdout = pack(np.ones(examples.n_rows, bool)), Holdout(np.random.default_rng(0))
    return Task(examples, rows, pack(is_last), is_last.mean(), weights, grower, holdout)


def random_examples(seed, n_rows, n_classes=2):
    """Columns of every sort, with gaps and noisy labels. Odd seeds have weights."""
    rng = np.random.default_rng(seed)
    smooth, steps = rng.normal(size=n_rows), rng.integers(6, size=n_rows)
    columns = {
        "smooth": np.where(rng.random(n_rows) < 0.1, np.nan, smooth),
        "word": [[None, "a", "b", "c"][index] for index in rng.integers(4, size=n_rows)],
        "steps": steps,
        "sparse": np.where(rng.random(n_rows) < 0.6, 0, rng.integers(n_rows, size=n_rows)),
        "ties": rng.integers(n_rows // 4 + 1, size=n_rows),
        "twin": smooth,
    }
    y = ((smooth > 0.4) + (steps == 2) + rng.geometric(0.7, n_rows)) % n_classes
    return examples_of(columns, y, rng.integers(1, 5, n_rows) if seed % 2 else None)


def passing(examples, body):
    """Whether each row passes a body of (column, lowest code, highest code) tests."""
    mask = np.ones(examples.n_rows, bool)
    for column, low, high in body:
        codes = examples.codes[column].astype(np.int64)
        mask &= (low <= codes) & (codes <= high)
    return mask


def weights_of(examples):
    return weights if len(weights := row_weights(examples)) else np.ones(examples.n_rows)
