"""The learners by their command-line names, imported only when asked for."""

from __future__ import annotations

from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from symrules.errors import OptionError, quoted, suggestion

if TYPE_CHECKING:
    from symrules.learners.base import Learner

# Name: module, class, and the options that the name implies.
LEARNERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "oner": ("oner.oner", "OneR", {}),
    "rep": ("covering.rep", "REP", {}),
    "grow": ("covering.rep", "Grow", {}),
    "irep": ("covering.irep", "IREP", {}),
    "irep-star": ("covering.irep", "IREPStar", {}),
    "ripper": ("covering.ripper", "Ripper", {}),
    "c45": ("c45.c45", "C45", {}),
    "c45rules": ("c45.c45rules", "C45Rules", {}),
    "brutedl": ("brutedl.brutedl", "BruteDL", {}),
    "brutedl-all": ("brutedl.brutedl", "BruteDL", {"store": "all"}),
    "compact": ("compact.compact", "CompactRules", {}),
    "recla": ("recla.recla", "Recla", {}),
}


def make_learner(name: str, /, **options: Any) -> Learner:
    """The learner of this name, with its options checked."""
    if name not in LEARNERS:
        raise OptionError(f"no learner {quoted(name)}{suggestion(name, LEARNERS)}")
    module, class_name, implied = LEARNERS[name]
    kind = getattr(import_module(f"symrules.learners.{module}"), class_name)
    valid = sorted(each.name for each in fields(kind))
    for option in options:
        if option not in valid:
            raise OptionError(
                f"{name} has no option {quoted(option)}; its options are {', '.join(valid)}"
            )
    learner: Learner = kind(**implied | options)
    learner.validate()
    return learner
