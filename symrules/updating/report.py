"""What `update` did, and what that gains on the rows that it held out."""

from dataclasses import asdict, dataclass, field
from typing import Any

from symrules.analysis.edits import Edit
from symrules.support.wording import counted, figure
from symrules.updating.changes import Change


@dataclass(frozen=True)
class HeldOut:
    """A `measure` of loss before and after the edits, on rows that proposed none of them."""

    n_rows: int
    measure: str
    old: float
    new: float

    def __str__(self) -> str:
        is_rate = self.measure in ("error", "weighted error")
        old, new = (f"{each:.2%}" if is_rate else figure(each) for each in (self.old, self.new))
        rows = counted(self.n_rows, "row")
        return f"On {rows} held out, the {self.measure} goes from {old} to {new}."


@dataclass(frozen=True, repr=False)
class UpdateReport:
    """`edits` are as in `diff`. If there are none, `note` says why."""

    edits: tuple[Edit, ...] = ()
    held_out: HeldOut | None = None
    note: str | None = None
    changes: tuple[Change, ...] = field(default=(), compare=False)

    def __repr__(self) -> str:
        parts = "\n".join(map(str, self.edits)), self.held_out, self.note
        return "\n\n".join(str(part) for part in parts if part)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return {
            "edits": [asdict(edit) for edit in self.edits],
            "held_out": self.held_out and asdict(self.held_out),
            "note": self.note,
        }
