"""Every estimator passes scikit-learn's own checks."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import symrules

WEIGHTS_AS_REPEATS = {
    "check_sample_weight_equivalence_on_dense_data": (
        "a random split can part the copies of a repeated row, but not a weighted row"
    )
}
LIKELIEST_CLASS = {"check_classifiers_train": "BruteDL rates a rule on all the rows that it covers"}
NAMES = [name for name in symrules.__all__ if name.endswith(("Classifier", "Regressor"))]
DETERMINISTIC = {"OneRClassifier", "C45Classifier", "C45RulesClassifier", "BruteDLClassifier"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
def test_estimator_checks_pass(name):
    exempt = {} if name in DETERMINISTIC else WEIGHTS_AS_REPEATS
    exempt = LIKELIEST_CLASS if name == "BruteDLClassifier" else exempt
    check_estimator(getattr(symrules, name)(), expected_failed_checks=exempt)
