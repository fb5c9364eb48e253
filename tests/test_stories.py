"""What the stories in examples/ claim of knowledge, for more learners than they show."""

from pathlib import Path

import numpy as np
import pytest

from symrules.data.files.reader import Source
from symrules.learners.registry import make_learner
from symrules.training.fit import train

EXAMPLES = Path(__file__).parents[1] / "examples"
pytestmark = pytest.mark.filterwarnings("ignore::symrules.errors.SymrulesNotice")


def error_and_size(name, data, knowledge=None, n_folds=5):
    table, labels = Source(EXAMPLES / data).training()
    folds, wrong, conditions = np.arange(table.n_rows) % n_folds, 0, 0
    for fold in range(n_folds):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        learner = make_learner(name, knowledge=knowledge)
        model = train(learner, table.take(seen), labels.take(seen)).model
        wrong += model.evaluate(table.take(unseen), labels.take(unseen)).wrong
        conditions += model.n_conditions
    return wrong / table.n_rows, conditions / n_folds


@pytest.mark.parametrize("name", ["ripper", "c45rules"])
def test_recursive_knowledge_reveals_a_concept_that_the_table_hides(name):
    assert error_and_size(name, "services.csv")[0] > 0.2
    assert error_and_size(name, "services.csv", EXAMPLES / "services.pl")[0] < 0.05


@pytest.mark.parametrize("name", ["ripper", "c45rules"])
def test_a_ratio_gives_a_smaller_and_better_model(name, write):
    shape = write("shape.rules", "define bill_shape as bill_length_mm / bill_depth_mm")
    plain, shaped = (error_and_size(name, "penguins.csv", each) for each in (None, shape))
    assert shaped[0] < plain[0] and shaped[1] < plain[1]
