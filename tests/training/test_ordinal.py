"""Categories in a given order are tested as ranges."""

import numpy as np
import pandas as pd
import pytest

from symrules import CompactRulesClassifier, RipperClassifier, ScorecardClassifier, load

SIZES = ["tiny", "small", "medium", "large", "huge", "vast"]
SIZE = np.tile(SIZES, 40)
Y = np.where(np.isin(SIZE, SIZES[3:]), "freight", "post")
CSV = "size,by\n" + "".join(f"{size},{by}\n" for size, by in zip(SIZE, Y, strict=True))
RANGES = "size in {tiny, small, medium}", "size in {large, huge, vast}"


@pytest.mark.parametrize("learner", [CompactRulesClassifier, RipperClassifier, ScorecardClassifier])
def test_an_ordered_frame_column_gives_a_range(learner):
    X = pd.DataFrame({"size": pd.Categorical(SIZE, SIZES, ordered=True)})
    model = learner().fit(X, Y).model_
    assert any(text in str(model) for text in RANGES)
    assert model.predict({"size": SIZE}).tolist() == Y.tolist()


@pytest.mark.parametrize("separator", ",<")
def test_the_type_option_lists_the_order(run, write, separator):
    write("t.csv", CSV)
    order = f"size={separator.join(SIZES)}"
    run("learn", "t.csv", "--learner", "ripper", "--type", order, "-o", "m.rules")
    model = load("m.rules")
    assert model.n_rules == 1 and any(text in str(model) for text in RANGES)


@pytest.mark.parametrize(
    ("order", "message"), [("tiny,small", "which its order lacks"), ("ordered", "is unknown")]
)
def test_an_order_that_does_not_cover_the_column_is_refused(run, write, order, message):
    write("t.csv", CSV)
    assert message in run("learn", "t.csv", "--type", f"size={order}", status=2).output
