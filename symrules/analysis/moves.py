"""What `monitor` finds: the figures that have moved, as text and as plain values."""

from dataclasses import asdict, dataclass
from typing import Any

from symrules.support.wording import aligned, counted, figure

SHARE, HIT_RATE, MATCH_RATE = "share", "hit_rate", "class_rate"
GAPS, UNLISTED, MEAN_ERROR = "missing", "other", "error"
_WORDS = {
    SHARE: "share of rows",
    HIT_RATE: "hit rate",
    MATCH_RATE: "rate of {label}",
    GAPS: "gaps",
    UNLISTED: "unlisted categories",
    MEAN_ERROR: "mean absolute error",
}
_PRINTED = 20


@dataclass(frozen=True)
class Move:
    """A figure of a "rule", a "column" or the whole "model", as counted and as it is now.

    `p_value` allows for the number of figures. `label` is the class that a `class_rate` is of.
    """

    subject: str
    name: str
    measure: str
    before: float
    now: float
    p_value: float
    label: str | None = None

    def cells(self) -> list[str]:
        """Its line of a table."""
        shown = figure if self.measure == MEAN_ERROR else _percentage
        where = "all rules" if self.subject == "model" else f"{self.subject} {self.name}"
        what = _WORDS[self.measure].format(label=self.label)
        return [where, what, shown(self.before), shown(self.now)]


@dataclass(frozen=True, repr=False)
class Monitoring:
    """The `moves` among `n_figures` that were compared, surest first.

    `notes` say what could not be compared.
    """

    n_rows: int
    n_labelled: int
    n_figures: int
    moves: tuple[Move, ...]
    notes: tuple[str, ...]

    HEADINGS = ("where", "what", "counted", "now")

    @property
    def has_moved(self) -> bool:
        return bool(self.moves)

    @property
    def summary(self) -> str:
        labels = f"{self.n_labelled:,} with labels" if self.n_labelled else "no labels"
        rows = f"{counted(self.n_rows, 'row')} ({labels})"
        figures = counted(self.n_figures, "figure")
        if self.moves:
            return f"The data has moved: {len(self.moves):,} of {figures}, on {rows}."
        return f"No move found in {figures}, on {rows}."

    def __repr__(self) -> str:
        parts = [self.summary]
        if self.moves:
            lines = [self.HEADINGS, *(move.cells() for move in self.moves[:_PRINTED])]
            parts.append(aligned(lines, left=(0, 1)))
        if len(self.moves) > _PRINTED:
            parts.append(f"--json (to_dict) has the other {len(self.moves) - _PRINTED:,}.")
        return "\n\n".join([*parts, *self.notes])

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        listed = {"moves": list(map(asdict, self.moves)), "notes": list(self.notes)}
        return {"has_moved": self.has_moved} | asdict(self) | listed


def _percentage(rate: float) -> str:
    return f"{rate:.2%}" if 0 < rate < 0.01 else f"{rate:.1%}"
