"""What an edit does: to the text, to the meaning, and to the decisions on a table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from symrules.analysis.cases import (
    json_case,
)
from symrules.analysis.edits import Edit, edits, recounted_rules
from symrules.analysis.figure_changes import Errors, Figures, compare_figures
from symrules.analysis.meaning import Meaning, Shift, compare_meanings, shifts_between
from symrules.analysis.weights import read_weights
from symrules.engines.decider import Decider
from symrules.engines.inputs import input_table, labelled_table
from symrules.language.fingerprint import has_fresh_counts
from symrules.language.printer import print_label
from symrules.program import Program
from symrules.schema import Label
from symrules.support.wording import aligned, counted

_LISTED_ROWS = 8


@dataclass(frozen=True, repr=False)
class Difference:
    """`rows` has each row, from 1, whose outcome changes; it is None without data.

    `is_sum` is whether either model predicts by a score, and so has no few outcomes to list.
    `counts` says how the counts, and so the probabilities, differ or are stale, if they do.
    """

    edits: tuple[Edit, ...]
    meaning: Meaning
    n_rows: int | None = None
    rows: dict[int, Shift] | None = None
    figures: Figures | None = None
    counts: str | None = None
    is_sum: bool = False

    @property
    def equivalent(self) -> bool | None:
        return self.meaning.equivalent

    @property
    def errors(self) -> Errors | None:
        return self.figures.errors if self.figures else None

    def __repr__(self) -> str:
        text = "\n".join(map(str, self.edits)) or "The statements are the same."
        return "\n\n".join(
            filter(
                None, [text, str(self.meaning), self.meaning.odds, self.counts, *self._about_rows()]
            )
        )

    def _about_rows(self) -> Iterator[str]:
        if self.rows is None or self.n_rows is None:
            return
        summary = f"The outcome changes on {len(self.rows):,} of {counted(self.n_rows, 'row')}."
        yield f"{summary} {self.errors}" if self.errors else summary
        yield str(self.figures or "")
        if self.rows:
            yield (_changes_by_rule if self.is_sum else _changes_by_outcome)(self.rows)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        case, shift, rows = self.meaning.case, self.meaning.shift, self.rows
        return {
            "edits": [asdict(edit) for edit in self.edits],
            "equivalent": self.equivalent,
            "doubt": self.meaning.doubt,
            "odds": self.meaning.odds,
            "witness": shift and {"case": json_case(case or {}), **shift._asdict()},
            "counts": self.counts,
            "n_rows": self.n_rows,
            "rows": None if rows is None else [{"row": n, **rows[n]._asdict()} for n in rows],
            "errors": self.errors and asdict(self.errors),
            "figures": self.figures and self.figures.to_dict(),
        }


def diff(
    old: Program,
    new: Program,
    X: Any = None,
    y: Any = None,
    positive: Label | None = None,
    sample_weight: Any = None,
) -> Difference:
    """Compare two programs and, given data, their decisions and errors on it."""
    is_sum = all(each.target.is_numeric for each in (old, new)) and any(
        each.file.target_score for each in (old, new)
    )
    difference = Difference(
        edits(old, new), compare_meanings(old, new), counts=_compare_counts(old, new), is_sum=is_sum
    )
    if X is None:
        return difference
    old_table = input_table(old, X)
    new_table, labels = (input_table(new, X), None) if y is None else labelled_table(new, X, y)
    was, now = Decider(old).in_numpy(old_table), Decider(new).in_numpy(new_table)
    numbers, shifts = new_table.row_numbers, shifts_between(was, now)
    rows = {int(numbers[index]): shift for index, shift in shifts.items()}
    weights = read_weights(sample_weight, X, new_table.n_rows)
    figures = None if labels is None else compare_figures(was, now, labels, weights, positive)
    return replace(difference, n_rows=new_table.n_rows, rows=rows, figures=figures)


def _changes_by_outcome(shifts: dict[int, Shift]) -> str:
    def sides(shift: Shift) -> tuple[str, str]:
        old, new, old_rule, new_rule = shift
        return f"{print_label(old)} ({old_rule})", f"{print_label(new)} ({new_rule})"

    lines = ([*key, f"{len(rows):,}", _first_few(rows)] for key, rows in _grouped(shifts, sides))
    return aligned([["was", "becomes", "rows", "which"], *lines], left=(0, 1, 3))


def _changes_by_rule(shifts: dict[int, Shift]) -> str:
    """How far the numbers move, for each old and new deciding rule."""
    lines = [["old rule", "new rule", "rows", "mean change", "lowest", "highest", "which"]]
    for key, rows in _grouped(shifts, lambda shift: shift[2:]):
        changes = [float(shifts[row][1]) - float(shifts[row][0]) for row in rows]
        figures = sum(changes) / len(changes), min(changes), max(changes)
        lines.append([*key, f"{len(rows):,}", *(f"{x:+,.6g}" for x in figures), _first_few(rows)])
    return aligned(lines, left=(0, 1, 6))


def _grouped(
    shifts: dict[int, Shift], key: Callable[[Shift], tuple[str, str]]
) -> list[tuple[tuple[str, str], list[int]]]:
    """The rows by their key, the largest group first."""
    groups = defaultdict(list)
    for row, shift in shifts.items():
        groups[key(shift)].append(row)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


def _compare_counts(old: Program, new: Program) -> str | None:
    sides = {"old": old, "new": new}
    with_counts = [s for s, each in sides.items() if any(r.counts is not None for r in each.rules)]
    sentences = [f"Only the {side} model has counts." for side in with_counts]
    if len(with_counts) == len(sides):
        names = _first_few(recounted_rules(old, new))
        uses_counts = not (new.target.is_numeric or (old.file.odds_score and new.file.odds_score))
        odds = ", and so may the probabilities" if uses_counts else ""
        stop = "" if names.endswith("...") else "."
        sentences = [f"The counts differ{odds}: see {names}{stop}"] if names else []
    sentences += (
        f"The counts of the {side} model are stale; run `symrules recount` on it."
        for side in with_counts
        if not has_fresh_counts(sides[side])
    )
    return "\n".join(sentences) or None


def _first_few(items: Iterable[object]) -> str:
    texts = [*map(str, items)]
    return ", ".join(texts[:_LISTED_ROWS]) + ", ..." * (len(texts) > _LISTED_ROWS)
