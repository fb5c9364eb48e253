"""A pickle holds a model's text and knowledge, and not the classes that they are parsed into."""

import os
import pickle
import pickletools
import subprocess
import sys
from pathlib import Path

import loans

from symrules import RipperClassifier, load, parse

KNOWLEDGE = "concept(big).\nbig(Case) :- value(Case, x, X), X > 5.\n"


def names_in(stored):
    texts = (argument for _, argument, _ in pickletools.genops(stored))
    return {text for text in texts if isinstance(text, str) and text.startswith("symrules.")}


def test_a_model_names_one_module_of_ours(write):
    write("k.pl", KNOWLEDGE)
    model = parse('use "k.pl"\nif big then y = a\notherwise y = b')
    assert names_in(pickle.dumps(model)) == {"symrules.model"}


def test_an_estimator_names_only_modules_that_stay_put():
    fitted = RipperClassifier().fit({"x": range(40)}, [n > 20 for n in range(40)])
    expected = {"symrules.estimators.catalogue", "symrules.model", "symrules.schema"}
    assert names_in(pickle.dumps(fitted)) == expected


def test_unpickling_needs_neither_the_files_nor_prolog(write):
    write("k.pl", KNOWLEDGE)
    model = parse('use "k.pl"\nif big then y = a\notherwise y = b')
    Path("k.pl").unlink()
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer), 'pyswip' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(model))
    assert printed.decode().replace(os.linesep, "\n") == f"{model} False\n"


def test_findings_still_point_into_the_files_as_they_were_written(write):
    write("expert.rules", "\n\n\nif x>5   and x>1 then y = a\n")
    write("m.rules", 'use "expert.rules"\n\n\n\nif x > 9 then y = c\notherwise y = b\n')
    model = load("m.rules")
    places = [str(each.position) for each in pickle.loads(pickle.dumps(model)).check()]
    assert places == [str(each.position) for each in model.check()]
    assert places == ["expert.rules:4:14", "m.rules:5:1"]


def test_a_process_parses_a_model_once_however_often_it_is_sent():
    stored = pickle.dumps(parse(loans.RULES))
    assert pickle.loads(stored) is pickle.loads(stored)
