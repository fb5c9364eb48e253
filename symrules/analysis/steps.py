"""A line of a proof."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from symrules.analysis.cases import Case, json_case, print_entry


@dataclass(frozen=True)
class Step:
    """A test, a calculation or a Prolog goal, with the values it read and the steps under it.

    `holds` is None for a calculation.
    """

    text: str
    holds: bool | None
    values: Case = field(default_factory=dict)
    steps: tuple[Step, ...] = ()

    def lines(self, indent: str = "") -> Iterator[str]:
        mark = {True: "yes", False: "no", None: ""}[self.holds]
        values = ", ".join(print_entry(name, value) for name, value in self.values.items())
        yield f"{mark:<4} {indent}{self.text}" + (f"  ({values})" if values else "")
        for step in self.steps:
            yield from step.lines(f"{indent}  ")

    def to_dict(self) -> dict[str, Any]:
        steps = [step.to_dict() for step in self.steps]
        values = json_case(self.values)
        return {"text": self.text, "holds": self.holds, "values": values, "steps": steps}
