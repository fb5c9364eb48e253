"""Fitted estimators that version 0.1.0 pickled name these classes by their modules of then."""

import subprocess
import sys

CLASSES = [
    ("symrules.estimators.catalogue", "OneRClassifier"),  # A pickle names its estimator first.
    ("symrules.learners.oner", "Attribute"),
    ("symrules.learners.oner", "Branch"),
    ("symrules.learners.wrapped", "Predictor"),
    ("symrules.search.buckets", "Buckets"),
    ("symrules.search.examples", "Examples"),
    ("symrules.search.regression.features", "Features"),
]


def test_a_fresh_process_finds_the_classes_that_released_pickles_name():
    stored = b"(" + "".join(f"c{module}\n{name}\n" for module, name in CLASSES).encode() + b"l."
    script = f"import pickle; print(*(each.__name__ for each in pickle.loads({stored!r})))"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == [name for _, name in CLASSES]
