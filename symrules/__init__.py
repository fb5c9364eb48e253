"""Learn rules from a table, edit them as text, and classify with them in Prolog."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symrules.errors import SymrulesError as SymrulesError

__version__ = "0.1.0"

# Names load on first use, so that predicting needs neither scikit-learn nor numba.
_EXPORTS = {
    "symrules.errors": (
        "DataError",
        "KnowledgeError",
        "OptionError",
        "PrologError",
        "RuleError",
        "SymrulesError",
        "SymrulesNotice",
    ),
    "symrules.selection.comparison": ("compare",),
    "symrules.data.files.reader": ("read_table",),
    "symrules.estimators.fixed": ("as_estimator",),
    "symrules.engines.dask": ("predict_dask",),
    "symrules.engines.related": ("load_related",),
    "symrules.selection.tradeoff": ("trade_off",),
    "symrules.language.printer": ("print_expression",),
    "symrules.engines.prolog.engine": ("Compound",),
    "symrules.model": ("Model", "from_sql", "from_tree", "from_weka", "load", "parse"),
    "symrules.estimators.catalogue": (
        "BruteDLClassifier",
        "C45Classifier",
        "C45RulesClassifier",
        "CompactRulesClassifier",
        "GrowClassifier",
        "IREPClassifier",
        "IREPStarClassifier",
        "OneRClassifier",
        "REPClassifier",
        "ReclaRegressor",
        "RipperClassifier",
        "ScorecardClassifier",
        "ScorecardRegressor",
    ),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'symrules' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
