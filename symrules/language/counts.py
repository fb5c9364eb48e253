"""The class counts noted beside rules: taking them, trusting them, and their probabilities."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.labels import Labels
from symrules.errors import DataError, listed, quoted
from symrules.language.checker import check_file
from symrules.language.printer import print_expression, print_label, print_statement
from symrules.program import Program
from symrules.rules import FORMAT_VERSION, ROWS, Blank, Rule, RuleFile, Use
from symrules.schema import Column, Label, Target, label_key
from symrules.support.collector import collector_paused


@collector_paused()
def with_counts(
    program: Program,
    decided: NDArray[np.integer[Any]],
    labels: NDArray[np.integer[Any]],
    weights: NDArray[np.float64] | None = None,
) -> Program:
    """Note beside each rule the rows that it decides; `labels` index the target's classes."""
    classes, rules = program.target.classes or (ROWS,), program.rules
    totals = tally(program, decided, labels, weights).ravel()
    cells = np.flatnonzero(totals)
    cells = cells[np.argsort(-totals[cells], kind="stable")]
    noted: list[list[tuple[Label, float]]] = [[] for _ in rules]
    for cell, total in zip(cells.tolist(), totals[cells].tolist(), strict=True):
        rule, label = divmod(cell, len(classes))
        noted[rule].append((classes[label], _rounded(total)))
    remaining = iter(noted)

    def counted(rule: Rule) -> Rule:
        return replace(rule, counts=tuple(next(remaining)))

    statements = (counted(s) if isinstance(s, Rule) else s for s in program.file.statements)
    file = replace(program.file, statements=tuple(statements))
    return replace(program, file=file)


def recounted(program: Program, decided: NDArray[np.integer[Any]], labels: Labels) -> Program:
    """With fresh counts and their fingerprint. `labels` has the target's classes first."""
    target = program.target
    others = () if target.is_numeric else labels.classes[len(target.classes) :]
    if others and target in program.file.declared:
        raise DataError(
            f"the data has classes that the model lacks: {listed(map(str, others))}; "
            'add them to its "target" line, or correct the data'
        )
    known = labels.indices >= 0
    if not known.any():
        raise DataError(f"no row has a value of {quoted(target.name)}, so there is none to count")
    widened = replace(program, target=replace(target, classes=target.classes + others))
    file = with_counts(widened, decided[known], labels.indices[known]).file
    counted = check_file(replace(file, format=FORMAT_VERSION), program.knowledge)
    return replace(counted, file=replace(counted.file, fingerprint=fingerprint(counted)))


def _rounded(weight: float) -> float:
    return float(weight) if weight == int(weight) else float(f"{weight:.6g}")


def fingerprint(program: Program) -> str:
    """A digest of the rules, their counts and the knowledge as they now stand."""
    return _fingerprint(program, _logic(program.file))


def has_fresh_counts(program: Program) -> bool:
    is_counted = all(rule.counts is not None for rule in program.rules)
    return is_counted and program.file.fingerprint == fingerprint(program)


def sealed(program: Program) -> Program:
    """Marked as a learner's own text, with its counts as fresh."""
    file, logic = program.file, _logic(program.file)
    marked = replace(file, fingerprint=_fingerprint(program, logic), seal=_seal(file, logic))
    return replace(program, file=marked)


def is_as_learned(file: RuleFile) -> bool:
    return file.seal == _seal(file, _logic(file))


def _logic(file: RuleFile) -> str:
    """A digest of what decides which rule a row meets; names and comments are no part."""
    rules = (f"{print_label(rule.outcome)} {print_expression(rule.body)}" for rule in file.rules)
    defines = (f"{name} {print_expression(body)}" for name, body in file.defines.items())
    return _digest([*rules, *sorted(defines)])


def _fingerprint(program: Program, logic: str) -> str:
    parts = [logic, *(source.text for source in program.knowledge)]
    if program.file.format > 1:
        # Gap codes move rows between rules, and each class has a share in Laplace's estimate.
        subjects: list[Column | Target] = [program.target, *program.columns.values()]
        parts += sorted(f"{each.name} {code}" for each in subjects for code in each.reading.gaps)
        parts += sorted(map(print_label, program.target.classes))
        parts += (" ".join(sorted(map(repr, rule.counts or ()))) for rule in program.rules)
    return _digest(parts)


def _seal(file: RuleFile, logic: str) -> str:
    """A digest of all but the layout, and the paths, which depend on where the file is saved."""
    rest = (
        repr((each.name, each.counts)) if isinstance(each, Rule) else print_statement(each, "")
        for each in file.statements
        if not isinstance(each, Use | Blank)
    )
    return _digest([logic, *rest])


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def tallies(program: Program) -> NDArray[np.float64]:
    """The counts, of shape (n_rules, n_classes); for a numeric target, (n_rules, 1)."""
    table = np.zeros((len(program.rules), len(program.target.classes) or 1))
    for row, rule in zip(table, program.rules, strict=True):
        for label, count in rule.counts or ():
            row[program.class_indices.get(label_key(label), 0)] += count
    return table


def probabilities(program: Program) -> NDArray[np.float64]:
    """Laplace's estimates from the counts, of shape (n_rules, n_classes)."""
    table = tallies(program) + 1
    return table / table.sum(axis=1, keepdims=True)


def tally(
    program: Program,
    decided: NDArray[np.integer[Any]],
    labels: NDArray[np.integer[Any]],
    weights: NDArray[np.float64] | None = None,
) -> NDArray[Any]:
    """As `tallies`, from rows. `labels` index the target's classes, if it has any."""
    n_rules, n_classes = len(program.rules), len(program.target.classes)
    cells = decided * n_classes + labels if n_classes else decided
    return np.bincount(cells, weights, n_rules * (n_classes or 1)).reshape(n_rules, -1)
