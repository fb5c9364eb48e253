"""What an edit does: to the text, to the meaning, and to the decisions on a table."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.cases import (
    Case,
    case_from,
    doubt_of,
    evaluator_for,
    json_case,
    print_case,
    print_rule_name,
)
from symrules.analysis.edits import Edit, edits
from symrules.analysis.statistics import ClassEvaluation, NumberEvaluation, evaluate
from symrules.data.labels import Labels, conform_labels
from symrules.data.table import Table
from symrules.errors import quoted
from symrules.export.text import aligned, counted, figure
from symrules.language.printer import print_label
from symrules.logic.engine import ask
from symrules.logic.reify import Reifier
from symrules.logic.runner import evaluator_of
from symrules.program import Program
from symrules.schema import Column, Kind, Label, label_key

_LISTED_ROWS = 8


class Shift(NamedTuple):
    """What each model gives to one case, and by which rule."""

    old: Label
    new: Label
    old_rule: str
    new_rule: str


@dataclass(frozen=True)
class Errors:
    """A score before and after: the "error" rate for classes, the "mae" for numbers."""

    measure: str
    old: float
    new: float

    def __str__(self) -> str:
        if self.measure == "mae":
            return f"The mean absolute error goes from {figure(self.old)} to {figure(self.new)}."
        return f"The error goes from {self.old:.2%} to {self.new:.2%}."


@dataclass(frozen=True)
class Meaning:
    """Whether two models agree on every input; None if that is left open, by `doubt`."""

    equivalent: bool | None
    case: Case | None = None
    shift: Shift | None = None
    doubt: str | None = None

    def __str__(self) -> str:
        if self.equivalent:
            return "The models are equivalent: they give the same outcome for every input."
        if self.case is None or self.shift is None:
            return f"It is left open whether the models are equivalent, since {self.doubt}."
        old, new, old_rule, new_rule = self.shift
        return (
            f"The models are not equivalent. For {print_case(self.case)},\n"
            f"the old gives {print_label(old)} by {print_rule_name(old_rule)}, "
            f"and the new gives {print_label(new)} by {print_rule_name(new_rule)}."
        )


@dataclass(frozen=True, repr=False)
class Difference:
    """`rows` has each row, from 1, whose outcome changes; it is None without data."""

    edits: tuple[Edit, ...]
    meaning: Meaning
    n_rows: int | None = None
    rows: dict[int, Shift] | None = None
    errors: Errors | None = None

    @property
    def equivalent(self) -> bool | None:
        return self.meaning.equivalent

    def __repr__(self) -> str:
        text = "\n".join(map(str, self.edits)) or "The statements are the same."
        return "\n\n".join([text, str(self.meaning), *self._about_rows()])

    def _about_rows(self) -> Iterator[str]:
        if self.rows is None or self.n_rows is None:
            return
        summary = f"The outcome changes on {len(self.rows):,} of {counted(self.n_rows, 'row')}."
        yield f"{summary} {self.errors}" if self.errors else summary
        groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for row, (old, new, old_rule, new_rule) in self.rows.items():
            groups[f"{print_label(old)} ({old_rule})", f"{print_label(new)} ({new_rule})"] += [row]
        lines = [
            [old, new, f"{len(rows):,}", _first_few(rows)]
            for (old, new), rows in sorted(groups.items(), key=lambda group: -len(group[1]))
        ]
        if lines:
            yield aligned([["was", "becomes", "rows", "which"], *lines], left=(0, 1, 3))

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        case, shift, rows = self.meaning.case, self.meaning.shift, self.rows
        return {
            "edits": [asdict(edit) for edit in self.edits],
            "equivalent": self.equivalent,
            "doubt": self.meaning.doubt,
            "witness": shift and {"case": json_case(case or {}), **shift._asdict()},
            "n_rows": self.n_rows,
            "rows": None if rows is None else [{"row": n, **rows[n]._asdict()} for n in rows],
            "errors": self.errors and asdict(self.errors),
        }


def diff(
    old: Program,
    new: Program,
    old_table: Table | None = None,
    new_table: Table | None = None,
    labels: Labels | None = None,
) -> Difference:
    """Compare two programs. The tables are the same rows, typed for each."""
    changes, meaning = edits(old, new), _compare_meanings(old, new)
    if old_table is None or new_table is None:
        return Difference(changes, meaning)
    was, now = evaluator_of(old, old_table).decide(), evaluator_of(new, new_table).decide()
    shifts = _shifts(old, new, was, now)
    errors = None
    if labels is not None and old.target.is_numeric == new.target.is_numeric:
        measure = "mae" if new.target.is_numeric else "error"
        errors = Errors(measure, _score(old, was, labels), _score(new, now, labels))
    return Difference(changes, meaning, new_table.n_rows, shifts, errors)


def _compare_meanings(old: Program, new: Program) -> Meaning:
    inputs = _joint_inputs(old, new)
    for column in inputs:
        kinds = {_family(each.columns.get(column.name, column)) for each in (old, new)}
        if len(kinds) > 1:
            return Meaning(None, doubt=f"they give {quoted(column.name)} different types")
    first = Reifier(old, inputs)
    rules = first.statements(old.rules), Reifier(new, inputs, first).statements(new.rules)
    answer = ask("decisions", "difference", first.columns(), *rules, "[]")
    if answer == "none":
        return Meaning(True)
    if answer.name == "case":
        case = case_from(answer.arguments[0], inputs)
        before, after = (evaluator_for(program, case, inputs) for program in (old, new))
        if before and after and (shifts := _shifts(old, new, before.decide(), after.decide())):
            return Meaning(False, case, shifts[1])
    return Meaning(None, doubt=doubt_of(answer, old, new))


def _joint_inputs(old: Program, new: Program) -> list[Column]:
    typed = old.columns | new.columns
    read = (column for program in (old, new) for column in program.inputs(list(typed)))
    return list({column.name: typed.get(column.name, column) for column in read}.values())


def _family(column: Column) -> Kind:
    return Kind.NUMBER if column.kind is Kind.INTEGER else column.kind


def _shifts(
    old: Program, new: Program, was: NDArray[np.intp], now: NDArray[np.intp]
) -> dict[int, Shift]:
    numbers: dict[tuple[type, Label], int] = {}
    before, after = (
        np.array([numbers.setdefault(label_key(r.outcome), len(numbers)) for r in program.rules])
        for program in (old, new)
    )
    rows = np.flatnonzero(before[was] != after[now])
    old_names, new_names = old.file.rule_names, new.file.rule_names
    return {
        row + 1: Shift(old.rules[i].outcome, new.rules[j].outcome, old_names[i], new_names[j])
        for row, i, j in zip(rows.tolist(), was[rows].tolist(), now[rows].tolist(), strict=True)
    }


def _score(program: Program, decided: NDArray[np.intp], labels: Labels) -> float:
    evaluation = evaluate(program, decided, conform_labels(labels, program.target))
    if isinstance(evaluation, NumberEvaluation):
        return evaluation.mae
    assert isinstance(evaluation, ClassEvaluation)
    return evaluation.error


def _first_few(rows: list[int]) -> str:
    return ", ".join(map(str, rows[:_LISTED_ROWS])) + ", ..." * (len(rows) > _LISTED_ROWS)
