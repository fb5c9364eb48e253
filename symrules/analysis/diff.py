"""What an edit does: to the text, to the meaning, and to the decisions on a table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.analysis.cases import (
    DOUBTS,
    EXCEPT_ROUNDING,
    Case,
    case_from,
    decide_case,
    doubt_of,
    json_case,
    print_case,
    print_rule_name,
)
from symrules.analysis.edits import Edit, edits, recounted_rules
from symrules.analysis.statistics import ClassEvaluation, NumberEvaluation, evaluate
from symrules.data.cells.matching import category_key
from symrules.data.labels import Labels, conform_labels
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions
from symrules.engines.inputs import input_table, labelled_table
from symrules.engines.prolog.constraints import ConstraintWriter, another_spelling, gap_codes
from symrules.engines.prolog.engine import ask
from symrules.errors import quoted
from symrules.language.fingerprint import has_fresh_counts
from symrules.language.printer import print_label
from symrules.program import Program
from symrules.schema import Column, Kind, Label, label_key
from symrules.support.wording import aligned, counted, figure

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
        if self.doubt == DOUBTS["rounding"]:
            return f"The models agree {EXCEPT_ROUNDING}."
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
    """`rows` has each row, from 1, whose outcome changes; it is None without data.

    `counts` says how the counts, and so the probabilities, differ or are stale, if they do.
    """

    edits: tuple[Edit, ...]
    meaning: Meaning
    n_rows: int | None = None
    rows: dict[int, Shift] | None = None
    errors: Errors | None = None
    counts: str | None = None

    @property
    def equivalent(self) -> bool | None:
        return self.meaning.equivalent

    def __repr__(self) -> str:
        text = "\n".join(map(str, self.edits)) or "The statements are the same."
        return "\n\n".join(
            filter(None, [text, str(self.meaning), self.counts, *self._about_rows()])
        )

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
            "counts": self.counts,
            "n_rows": self.n_rows,
            "rows": None if rows is None else [{"row": n, **rows[n]._asdict()} for n in rows],
            "errors": self.errors and asdict(self.errors),
        }


def diff(old: Program, new: Program, X: Any = None, y: Any = None) -> Difference:
    """Compare two programs and, given data, their decisions and errors on it."""
    difference = Difference(
        edits(old, new), _compare_meanings(old, new), counts=_compare_counts(old, new)
    )
    if X is None:
        return difference
    old_table = input_table(old, X)
    new_table, labels = (input_table(new, X), None) if y is None else labelled_table(new, X, y)
    was, now = Decider(old).in_numpy(old_table), Decider(new).in_numpy(new_table)
    numbers, shifts = new_table.row_numbers, _shifts(was, now)
    rows = {int(numbers[index]): shift for index, shift in shifts.items()}
    errors = None
    if labels is not None and old.target.is_numeric == new.target.is_numeric:
        measure = "mae" if new.target.is_numeric else "error"
        errors = Errors(measure, _score(was, labels), _score(now, labels))
    return replace(difference, n_rows=new_table.n_rows, rows=rows, errors=errors)


def _compare_counts(old: Program, new: Program) -> str | None:
    sides = {"old": old, "new": new}
    with_counts = [s for s, each in sides.items() if any(r.counts is not None for r in each.rules)]
    sentences = [f"Only the {side} model has counts." for side in with_counts]
    if len(with_counts) == len(sides):
        names = _first_few(recounted_rules(old, new))
        odds = "" if new.target.is_numeric else ", and so may the probabilities"
        sentences = [f"The counts differ{odds}: see {names}."] if names else []
    sentences += (
        f"The counts of the {side} model are stale; run `symrules recount` on it."
        for side in with_counts
        if not has_fresh_counts(sides[side])
    )
    return "\n".join(sentences) or None


def _compare_meanings(old: Program, new: Program) -> Meaning:
    inputs = _joint_inputs(old, new)
    for column in inputs:
        kinds = {_family(each.columns.get(column.name, column)) for each in (old, new)}
        if len(kinds) > 1:
            return Meaning(None, doubt=f"they give {quoted(column.name)} different types")
    first = ConstraintWriter(old, inputs)
    rules = first.statements(old.rules), ConstraintWriter(new, inputs, first).statements(new.rules)
    answer = ask("decisions", "difference", first.columns(), *rules, "[]")
    if answer == "none":
        for name in (each.name for each in inputs):
            if len({_spelling(p.columns[name]) for p in (old, new) if name in p.columns}) > 1:
                return Meaning(None, doubt=f"they read the cells of {quoted(name)} differently")
        return Meaning(True)
    if answer.name == "case":
        case = case_from(answer.arguments[0], inputs)
        before, after = (decide_case(program, case, inputs) for program in (old, new))
        if before and after and (shifts := _shifts(before, after)):
            return Meaning(False, case, shifts[0])
    return Meaning(None, doubt=doubt_of(answer, old, new))


def _joint_inputs(old: Program, new: Program) -> list[Column]:
    typed = old.columns | new.columns
    read = (column for program in (old, new) for column in program.inputs(list(typed)))
    names = dict.fromkeys(column.name for column in read)
    return [_joint_column(typed.get(n, old.column(n)), old.column(n), new.column(n)) for n in names]


def _joint_column(column: Column, old: Column, new: Column) -> Column:
    """The column with each value that the two models might read differently."""
    shared = tuple(gap for gap in old.reading.gaps if gap in new.reading.gaps)
    if old.reading.convention != new.reading.convention:
        shared = ()
    column = replace(column, reading=replace(column.reading, gaps=shared))
    if column.kind is not Kind.TEXT:
        return column
    gaps = (gap for gap in old.reading.gaps + new.reading.gaps if gap not in shared)
    texts = dict.fromkeys([*old.categories, *new.categories, *gaps])
    texts |= dict.fromkeys(_other_spellings(old, new, list(texts)))
    is_partial = any(each.is_partial or not each.categories for each in (old, new))
    return replace(column, categories=tuple(texts), is_partial=is_partial)


def _other_spellings(old: Column, new: Column, taken: list[str]) -> Iterator[str]:
    """One more spelling wherever only one model heeds the exact one: for twins or a gap code."""
    before, after = (Counter(map(category_key, each.categories)) for each in (old, new))
    gaps = set(old.reading.gaps) ^ set(new.reading.gaps)
    for text in (*old.categories, *new.categories):
        key = category_key(text)
        if text in gaps or (before[key] > 1) != (after[key] > 1):
            yield another_spelling(text, taken)


def _spelling(column: Column) -> tuple[str | None, frozenset[str]]:
    """What bears on a cell's reading, beyond the values that the solver can tell apart."""
    reading = column.reading
    alone = {gap: replace(column, reading=replace(reading, gaps=(gap,))) for gap in reading.gaps}
    return reading.convention, frozenset(gap for gap in alone if not gap_codes(alone[gap]))


def _family(column: Column) -> Kind:
    return Kind.NUMBER if column.kind is Kind.INTEGER else column.kind


def _shifts(was: Decisions, now: Decisions) -> dict[int, Shift]:
    """The rows whose outcome differs, by position. Labels of different types differ."""
    numbers: dict[tuple[type, Label], int] = {}

    def numbered(decisions: Decisions) -> NDArray[np.intp]:
        answers, positions = decisions.distinct()
        keys = map(label_key, answers.predictions.tolist())
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])[positions]

    rows = np.flatnonzero(numbered(was) != numbered(now))
    was, now = was.take(rows), now.take(rows)
    columns = was.predictions, now.predictions, was.rule_names, now.rule_names
    return dict(zip(rows.tolist(), map(Shift, *(each.tolist() for each in columns)), strict=True))


def _score(decisions: Decisions, labels: Labels) -> float:
    evaluation = evaluate(decisions, conform_labels(labels, decisions.program.target))
    if isinstance(evaluation, NumberEvaluation):
        return evaluation.mae
    assert isinstance(evaluation, ClassEvaluation)
    return evaluation.error


def _first_few(items: Iterable[object]) -> str:
    texts = [*map(str, items)]
    return ", ".join(texts[:_LISTED_ROWS]) + ", ..." * (len(texts) > _LISTED_ROWS)
