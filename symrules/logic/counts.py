"""The class counts noted beside rules: taking them, trusting them, and their probabilities."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.labels import Labels
from symrules.errors import DataError, RuleError, listed, quoted
from symrules.language.checker import check_file
from symrules.language.printer import print_expression, print_file, print_label
from symrules.program import Program
from symrules.rules import Rule, RuleFile
from symrules.schema import label_key

_LEAD = 1.01


def with_counts(
    program: Program,
    decided: NDArray[np.integer[Any]],
    labels: NDArray[np.integer[Any]],
    weights: NDArray[np.float64] | None = None,
) -> Program:
    """Note beside each rule the rows that it decides; `labels` index the target's classes."""
    classes, rules = program.target.classes, program.rules
    totals = np.bincount(decided * len(classes) + labels, weights, len(rules) * len(classes))
    rows = iter(totals.reshape(len(rules), len(classes)))

    def counted(rule: Rule) -> Rule:
        row = next(rows)
        present = np.flatnonzero(row)
        order = present[np.argsort(-row[present], kind="stable")].tolist()
        return replace(rule, counts=tuple((classes[i], _rounded(row[i])) for i in order))

    statements = (counted(s) if isinstance(s, Rule) else s for s in program.file.statements)
    file = replace(program.file, statements=tuple(statements))
    return replace(program, file=file)


def recounted(program: Program, decided: NDArray[np.integer[Any]], labels: Labels) -> Program:
    """With fresh counts and their fingerprint. `labels` has the target's classes first."""
    target = program.target
    if target.is_numeric:
        raise RuleError("this model predicts a number, so it has no class counts to take")
    others = labels.classes[len(target.classes) :]
    if others and target in program.file.declared:
        raise DataError(
            f"the data has classes that the model lacks: {listed(map(str, others))}; "
            'add them to its "target" line, or correct the data'
        )
    known = labels.indices >= 0
    if not known.any():
        raise DataError(f"no row has a value of {quoted(target.name)}, so there is none to count")
    widened = replace(program, target=replace(target, classes=labels.classes))
    file = with_counts(widened, decided[known], labels.indices[known]).file
    return check_file(replace(file, fingerprint=fingerprint(program)), program.knowledge)


def _rounded(weight: float) -> float:
    return float(weight) if weight == int(weight) else float(f"{weight:.6g}")


def fingerprint(program: Program) -> str:
    """A digest of all that decides which rule a row meets; names and comments are no part."""
    rules = (f"{print_label(r.outcome)} {print_expression(r.body)}" for r in program.rules)
    defines = (f"{name} {print_expression(e)}" for name, e in program.file.defines.items())
    return _digest([*rules, *sorted(defines), *(source.text for source in program.knowledge)])


def has_fresh_counts(program: Program) -> bool:
    return (
        not program.target.is_numeric
        and all(rule.counts is not None for rule in program.rules)
        and program.file.fingerprint == fingerprint(program)
    )


def sealed(program: Program) -> Program:
    """Marked as a learner's own text, with its counts as fresh."""
    file = replace(program.file, fingerprint=fingerprint(program))
    return replace(program, file=replace(file, seal=_seal(file)))


def is_as_learned(file: RuleFile) -> bool:
    return file.seal is not None and file.seal == _seal(file)


def _seal(file: RuleFile) -> str:
    """A digest of the whole text but the paths, which depend on where the file is saved."""
    lines = print_file(replace(file, seal=None)).split("\n")
    return _digest("use" if line.startswith("use ") else line for line in lines)


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def probabilities(program: Program) -> NDArray[np.float64]:
    """Laplace estimates of shape (n_rules, n_classes), whose largest is the rule's own class."""
    indices = program.class_indices
    table = np.ones((len(program.rules), len(indices)))
    for row, rule in zip(table, program.rules, strict=True):
        for label, count in rule.counts or ():
            row[indices[label_key(label)]] += count
        own = indices[label_key(rule.outcome)]
        if np.count_nonzero(row >= row[own]) > 1:
            row[own] = row.max() * _LEAD
    return table / table.sum(axis=1, keepdims=True)
